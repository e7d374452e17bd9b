"""The conversation, with the composer under it and the Today panel beside it."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame

from desktop_app.chat.examples import EXAMPLES
from desktop_app.chat.journal import Journal
from desktop_app.chat.runs import Run
from desktop_app.swarm import Card
from desktop_app.ui.brain import Brain
from desktop_app.ui.chat.cards import CardView, RunView, bubble
from desktop_app.ui.chat.composer import Composer
from desktop_app.ui.chat.today import Today
from desktop_app.ui.kit.view import View
from desktop_app.ui.kit.widgets import button, centred, column, discard, empty, frame, label, row, scrolling, tr
from integrations.store import new_id

PAGE = 8  # runs shown at first, and added by each "Show earlier"
WIDTH = 780
PATIENT_MS = 120  # a request that takes less shows no "Working"


class ChatView(View):
    switched = Signal(str)

    def __init__(self, brain: Brain) -> None:
        super().__init__(brain.backend)
        self.brain, self.chat = brain, new_id()
        self.runs: dict[int, RunView] = {}
        self._limit, self._from_bottom = PAGE, 0
        self.composer, self.today = Composer(brain, lambda: self.chat), Today(self.backend)
        self.earlier = button(tr("Show earlier"), self._show_earlier, "link")
        self.welcome, self._log, self._passing = self._welcome(), column(gap=20), column()
        self.area = scrolling(
            centred(
                column(self.earlier, self.welcome, self._log, self._passing, None, gap=20, margins=(24, 20, 24, 8)),
                WIDTH,
            )
        )
        talk = column(self.area, centred(column(self.composer, margins=(24, 4, 24, 8)), WIDTH), gap=0, grow=self.area)
        self.setLayout(row(talk, self.today, gap=0, grow=talk))
        self.setFocusProxy(self.composer)
        self.earlier.hide()
        self._slow = QTimer(self, singleShot=True, interval=PATIENT_MS)
        self._slow.timeout.connect(self._show_working)
        bar = self.area.verticalScrollBar()
        bar.rangeChanged.connect(lambda _low, high: bar.setValue(high - self._from_bottom))
        bar.actionTriggered.connect(lambda: setattr(self, "_from_bottom", bar.maximum() - bar.sliderPosition()))
        self.composer.started.connect(lambda: self._slow.start())
        self.composer.finished.connect(self._finished)
        self.backend.chats_changed.connect(self._changed)

    def _welcome(self) -> QFrame:
        cards = [
            CardView(Card(kind=agent, title=text), self.backend.say, partial(self.suggest, text))
            for agent, text in EXAMPLES.items()
        ]
        note = label(tr("Everything stays on this computer, and anything can be undone. Try:"), "muted")
        return frame(
            column(
                24,
                label(tr("What can I do for you?"), "title"),
                note,
                6,
                frame(column(*cards, gap=2, margins=8), "card"),
            )
        )

    def suggest(self, text: str) -> None:
        self.composer.put(text)
        self.composer.setFocus()

    def new(self) -> None:
        self.reveal("chat", new_id(), "")

    def reveal(self, _kind: str, key: str, _at: str) -> None:
        if key != self.chat:
            self.chat, self._limit, self._from_bottom = key, PAGE, 0
            self.composer.history = []
            empty(self._passing)
            self._show([])
            self.reload()
            self.switched.emit(key)

    def reload(self) -> None:
        chat, limit = self.chat, self._limit
        self.backend.read(lambda data: Journal(data.store).runs(chat, limit + 1), self._loaded)

    def _loaded(self, runs: list[Run]) -> None:
        self.earlier.setVisible(len(runs) > self._limit)
        if runs and runs[-1].ms is None and self.composer.working:
            runs.pop()  # still under way
        self.composer.history = self.composer.history or [run.request for run in runs]
        self._show(runs[-self._limit :])

    def _show(self, runs: list[Run]) -> None:
        """Only the runs that have changed are built again."""
        old, self.runs = self.runs, {}
        for at, run in enumerate(runs):
            open = run is runs[-1] and bool(run.questions)
            if run.id in old and (old[run.id].run, old[run.id].open) == (run, open):
                self.runs[run.id] = old.pop(run.id)
            else:
                self.runs[run.id] = RunView(run, self.brain, self.suggest, open=open)
            if self._log.indexOf(self.runs[run.id]) != at:
                self._log.insertWidget(at, self.runs[run.id])
        for view in old.values():
            self._log.removeWidget(view)
            discard(view)
        self.welcome.setVisible(not (runs or self._passing.count()))

    def _show_earlier(self) -> None:
        self._limit += 2 * PAGE
        self.reload()

    def _show_working(self) -> None:
        empty(self._passing)
        for ticket in self.composer.working:
            self._passing.addWidget(frame(column(bubble(ticket.text), label(tr("Working… Esc stops it."), "muted"))))
        self.welcome.hide()
        self._scroll_down()

    def _finished(self, run: Run | None) -> None:
        self._slow.stop()
        empty(self._passing)
        runs = [view.run for view in self.runs.values() if not run or view.run.id != run.id]
        if run and run.chat == self.chat:
            if run.id:
                runs.append(run)
                self._limit = min(self._limit + 1, max(self._limit, 5 * PAGE))
            else:  # refused, or the store could not take it
                self._passing.addWidget(RunView(run, self.brain, self.suggest, open=False))
        self._show(runs[-self._limit :])
        self._scroll_down()

    def _scroll_down(self) -> None:
        self._from_bottom = 0
        self.area.verticalScrollBar().setValue(self.area.verticalScrollBar().maximum())
