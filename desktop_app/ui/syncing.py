"""Sync and back up in the background, show how that stands, and put its questions to the user."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from shiboken6 import isValid

from desktop_app import jobs, sync_wording
from desktop_app.ui.backend import Backend
from desktop_app.ui.kit.notices import Notice, Notices
from desktop_app.ui.kit.widgets import discard, tr
from desktop_app.ui.workers import Job
from integrations.store import backups
from integrations.sync import choices
from integrations.sync.engine import Tally
from integrations.userdata import DATABASE, UserData

AFTER_CHANGE_MS, EVERY_MS, BACKUP_MS = 3000, 300_000, 3_600_000
MOST_QUESTIONS = 3  # shown at once; the next appear as these are settled
Settle = Callable[..., None]


class Syncing(QObject):
    status = Signal(str, str)  # a few words, and the details; empty when nothing is set up

    def __init__(self, backend: Backend, notices: Notices) -> None:
        super().__init__()
        self.backend, self.notices = backend, notices
        self.job: Job | None = None
        self._backup: Job | None = None
        self._asked: dict[str, Notice] = {}
        self._seen: object = None
        self._again = False
        self._soon, self._regular = (
            QTimer(self, singleShot=True, interval=AFTER_CHANGE_MS),
            QTimer(self, interval=EVERY_MS),
        )
        self._hourly = QTimer(self, interval=BACKUP_MS)
        self._soon.timeout.connect(self.now)
        self._regular.timeout.connect(self.now)
        self._hourly.timeout.connect(self.back_up)
        backend.changed.connect(self._look)

    def start(self) -> None:
        self._regular.start()
        self._hourly.start()
        self._look()
        self.back_up()

    def close(self) -> None:
        for timer in (self._soon, self._regular, self._hourly):
            timer.stop()
        for job in filter(None, (self.job, self._backup)):
            job.cancel()

    def back_up(self) -> None:
        if backups.is_due(self.backend.home / DATABASE):
            self._backup = Job(
                jobs.back_up, (self.backend.home,), lambda *_: None, lambda _: None, self.backend.complain
            )

    def now(self) -> None:
        self.backend.read(_is_set_up, self._begin)

    def _begin(self, set_up: bool) -> None:
        if self.job:
            self._again = True
        elif set_up:
            self.status.emit(tr("Syncing…"), "")
            self.job = Job(
                jobs.sync,
                (self.backend.home, self.backend.clock),
                lambda *_: None,
                self._ended,
                lambda error: self._ended(Tally(problems=[str(error)])),
            )

    def _ended(self, tally: Tally) -> None:
        self.job = None
        time = self.backend.say.time(self.backend.clock.now())
        self.status.emit(
            tr("Sync problem") if tally.problems else tr("Synced {}").format(time), "\n".join(tally.problems[:5])
        )
        self.backend.poll()
        self._look()
        if self._again:
            self._again = False
            self._soon.start()

    def _look(self) -> None:
        self.backend.read(self._state, self._show)

    def _state(self, data: UserData) -> tuple[object, dict[str, Settle]]:
        """What the user has done so far, and the open questions."""
        if not _is_set_up(data):
            return None, {}
        store = data.store
        mark = store.sql.execute("SELECT max(id), (SELECT count(*) FROM links) FROM commits WHERE by_user").fetchone()
        questions: dict[str, Settle] = {
            sync_wording.halt(link): partial(choices.resume, link=link) for link in choices.halted(store)
        }
        for clash in choices.clashes(store)[:MOST_QUESTIONS]:
            questions[sync_wording.clash(self.backend.say, clash)] = partial(choices.settle, clash=clash)
        return (*mark, data.settings.notes_folder), questions

    def _show(self, state: tuple[object, dict[str, Settle]]) -> None:
        mark, questions = state
        if mark is None:
            self.status.emit("", "")
        elif mark != self._seen:
            self._soon.start()
        self._seen = mark
        for text in self._asked.keys() - questions.keys():
            if isValid(notice := self._asked.pop(text)):
                discard(notice)
        for text, settle in questions.items():
            if text not in self._asked:
                actions = {
                    tr("Keep mine"): partial(self._choose, settle, True),
                    tr("Take the server's"): partial(self._choose, settle, False),
                }
                self._asked[text] = self.notices.post("flag", text, actions)

    def _choose(self, settle: Settle, mine: bool) -> None:
        self.backend.write(lambda data: settle(data.store, keep_mine=mine), lambda _: self.now())


def _is_set_up(data: UserData) -> bool:
    linked = data.store.sql.execute("SELECT 1 FROM accounts UNION SELECT 1 FROM links").fetchone()
    return bool(linked or data.settings.notes_folder)
