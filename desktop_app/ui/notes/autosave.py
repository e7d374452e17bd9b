"""Saves notes as they are typed. What could not be saved is kept and tried again, so no text is lost."""

from dataclasses import dataclass

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QTimer, Signal

from desktop_app.ui.backend import Backend
from desktop_app.ui.kit.widgets import tr
from integrations.notes.notebook import Note
from integrations.userdata import UserData

DELAY_MS, RETRY_MS = 400, 5000
Fields = dict[str, str]


@dataclass
class Draft:
    base: Note  # the note as it was before these edits
    fields: Fields


class Autosave(QObject):
    saved = Signal(object)  # the stored note, once nothing newer is waiting
    failed = Signal(str)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend = backend
        self.drafts: dict[str, Draft] = {}
        self.saving = self._refused = False
        self._commit: int | None = None
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.flush)

    def keep(self, base: Note, fields: Fields) -> None:
        self.drafts.setdefault(base.id, Draft(base, fields)).fields = fields
        if not self._timer.isActive():  # not restarted, so that steady typing is saved too
            self._timer.start(DELAY_MS)

    def flush(self) -> None:
        if self.saving or not self.drafts:
            return
        self.saving = True
        draft = next(iter(self.drafts.values()))
        base, fields, continuing = draft.base, draft.fields, self._commit

        def save(data: UserData) -> tuple[Note, int]:
            with data.store.transaction():
                change, note = data.notes.save(base, **fields)
                return note, data.store.commit([change], tr("Edited: {}").format(note.title), continuing)

        self.backend.write(save, lambda result: self._stored(draft, fields, *result), self._failed)

    def finish(self) -> bool:
        """Save everything now, waiting for it. False if some could not be saved."""
        self._refused = False
        while self.drafts and not self._refused:
            self.flush()
            QCoreApplication.processEvents(
                QEventLoop.ProcessEventsFlag.WaitForMoreEvents | QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents
            )
        return not self.drafts

    def _stored(self, draft: Draft, fields: Fields, note: Note, commit: int) -> None:
        self.saving, self._commit = False, commit
        if draft.fields is fields:
            del self.drafts[note.id]
            self.saved.emit(note)
        else:  # typed on meanwhile: the next save starts from what was typed, so that a merge is found again
            draft.base = note.model_copy(update=fields)
        if self.drafts:
            self._timer.start(DELAY_MS)

    def _failed(self, error: Exception) -> None:
        self.saving, self._refused = False, True
        first = next(iter(self.drafts))
        self.drafts[first] = self.drafts.pop(first)  # the others get their turn
        self._timer.start(RETRY_MS)
        self.failed.emit(str(error))
