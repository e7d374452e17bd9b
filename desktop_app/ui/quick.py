"""Quick entry: a small floating box for one request, from the tray or `retinue --quick`."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCursor, QGuiApplication
from PySide6.QtWidgets import QFrame, QLayout

from desktop_app.chat.journal import Journal
from desktop_app.chat.runs import Run
from desktop_app.ui.brain import Brain
from desktop_app.ui.chat.cards import RunView
from desktop_app.ui.chat.composer import Composer
from desktop_app.ui.kit.widgets import column, empty, frame, scrolling, shortcut, tr
from integrations.store import new_id

WIDTH, MOST_HEIGHT = 600, 420


class QuickEntry(QFrame):
    def __init__(self, brain: Brain) -> None:
        super().__init__(
            None, Qt.WindowType.Tool | Qt.WindowType.FramelessWindowHint | Qt.WindowType.WindowStaysOnTopHint
        )
        self.brain, self.chat = brain, new_id()
        self.result: RunView | None = None
        self.composer, self._results = Composer(brain, lambda: self.chat), column(margins=(0, 0, 0, 4))
        self._area = scrolling(frame(self._results))
        self.setObjectName("floating")
        self.setWindowTitle(tr("Quick entry"))
        self.setLayout(layout := column(self.composer, self._area, gap=4, margins=(12, 12, 12, 8)))
        self.composer.setFixedWidth(WIDTH - 26)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self.composer.escaped.connect(self.hide)
        self.composer.finished.connect(self._show)
        shortcut(self._area, "Escape", self.hide)
        brain.backend.changed.connect(self._reload)
        brain.backend.chats_changed.connect(self._reload)
        brain.backend.reveal.connect(lambda: self.hide())

    def summon(self) -> None:
        if not self.isVisible():
            self.chat = new_id()
            self._show(None)
        screen = (QGuiApplication.screenAt(QCursor.pos()) or self.screen()).availableGeometry()
        self.move(screen.center().x() - WIDTH // 2, screen.top() + screen.height() // 5)
        self.show()
        self.raise_()
        self.activateWindow()
        self.composer.setFocus()
        self.brain.prepare(self.chat)

    def _reload(self) -> None:
        if self.isVisible() and not self.composer.working:
            self.brain.backend.read(lambda data: Journal(data.store).runs(self.chat, 1), self._loaded)

    def _loaded(self, runs: list[Run]) -> None:
        if runs and runs[0].ms is not None and (not self.result or (self.result.run.id and self.result.run != runs[0])):
            self._show(runs[0])

    def _show(self, run: Run | None) -> None:
        empty(self._results)
        self.result = RunView(run, self.brain, self.composer.put, open=True) if run else None
        self._area.setVisible(bool(run))
        if self.result:
            self._results.addWidget(self.result)
            self.result.show()
            self._area.setFixedHeight(min(self.result.heightForWidth(WIDTH - 36) + 8, MOST_HEIGHT))
