"""Messages that need no dialog: bars at the top of the window, and a passing toast at the bottom."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from desktop_app.ui.kit.widgets import Action, Glyph, button, column, discard, label, row, tr

TOAST_MS, GUARD_MS = 7000, 700


class Notice(QFrame):
    def __init__(self, icon: str, text: str, actions: Mapping[str, Action], *, progress: bool) -> None:
        super().__init__()
        self.setObjectName("notice")
        self.text, self.bar = label(text), QProgressBar(maximum=1000, textVisible=False)
        self.bar.setAccessibleName(text)
        self.buttons = {title: button(title, partial(self._chosen, action)) for title, action in actions.items()}
        close = [] if progress else [button(tr("Dismiss"), partial(discard, self), "icon", "close")]
        middle = column(self.text, self.bar, gap=6)
        self.setLayout(
            row(
                Glyph(icon, "accent"),
                middle,
                *self.buttons.values(),
                *close,
                gap=10,
                margins=(16, 8, 10, 8),
                grow=middle,
            )
        )
        self.bar.setVisible(progress)
        # A click that was meant for whatever stood here a moment ago must not press these.
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        QTimer.singleShot(
            GUARD_MS, self, lambda: self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, False)
        )

    def _chosen(self, action: Action) -> None:
        discard(self)
        action()


class Notices(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self._stack = column(gap=0)
        self.setLayout(self._stack)

    @property
    def shown(self) -> list[Notice]:
        return [notice for notice in self.findChildren(Notice) if not notice.isHidden()]

    def post(
        self, icon: str, text: str, actions: Mapping[str, Action] | None = None, *, progress: bool = False
    ) -> Notice:
        """Choosing an action also dismisses the notice."""
        self._stack.addWidget(notice := Notice(icon, text, actions or {}, progress=progress))
        notice.show()
        return notice


class Toast(QFrame):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("floating")
        self.clearance = 0  # pixels to leave free below it
        self.text = label(wrap=False)
        self._action: Action | None = None
        self.button = button(tr("Undo"), self._chosen, "link")
        self._timer = QTimer(self, singleShot=True, interval=TOAST_MS)
        self._timer.timeout.connect(self.hide)
        self.setLayout(row(self.text, self.button, margins=(16, 8, 12, 8)))
        self.hide()

    def say(self, text: str, title: str = "", action: Action | None = None) -> None:
        parent = self.parentWidget()
        assert parent
        self._action = action
        room = parent.width() - 160
        self.text.setText(self.fontMetrics().elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, room))
        self.button.setText(title)
        self.button.setAccessibleName(title)
        self.button.setVisible(bool(action))
        self.show()
        self.adjustSize()
        self.move((parent.width() - self.width()) // 2, parent.height() - self.height() - self.clearance)
        self.raise_()
        self._timer.start()

    def _chosen(self) -> None:
        self.hide()
        if self._action:
            self._action()
