"""One note: its title, tags and text, with pin, checklist, preview and trash."""

from functools import partial

from PySide6.QtWidgets import QFrame, QStackedWidget

from desktop_app.ui.backend import Backend
from desktop_app.ui.kit.widgets import button, column, frame, label, line_edit, menu, row, shortcut, tr
from desktop_app.ui.notes.autosave import Autosave
from desktop_app.ui.notes.markdown import Preview, Source
from integrations.notes.notebook import Note
from integrations.store import Change
from integrations.store.erasing import erase_notes
from integrations.userdata import UserData


class NoteEditor(QFrame):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend, self.autosave = backend, Autosave(backend)
        self.note: Note | None = None
        self._filling = False
        self.title, self.tags = line_edit(tr("Title"), "headline"), line_edit(tr("Tags, with commas between"), "tags")
        self.source, self.preview, self.pages = Source(), Preview(), QStackedWidget()
        self.pages.addWidget(self.source)
        self.pages.addWidget(self.preview)
        self.state, self.problem = label(role="small", wrap=False), label(role="problem")
        self.pin = button(tr("Pin"), self._pin, "icon", "pin")
        self.previewing = button(tr("Preview (Ctrl+E)"), self._show_page, "icon", "preview")
        self.checklist = button(tr("Checklist item (Ctrl+L)"), self.source.toggle, "icon", "checklist")
        self.trash = button(tr("Move to the trash"), self.move_to_trash, "icon", "trash")
        self.restore = button(tr("Restore"), lambda: self._set(tr("Restored: {}"), trashed=False))
        self.erase = button(tr("Erase…"), self._offer_erasing, "danger")
        self._tools = frame(row(self.checklist, self.previewing, self.pin, self.trash, gap=2))
        self._trash_tools = frame(row(self.restore, self.erase))
        top = row(3, self.state, None, self._tools, self._trash_tools, gap=0)
        self.setLayout(column(top, self.problem, self.title, self.tags, 6, self.pages, gap=2, margins=(20, 12, 14, 12)))
        self.problem.hide()
        for toggle in (self.pin, self.previewing):
            toggle.setCheckable(True)
        for signal in (self.title.textEdited, self.tags.textEdited, self.source.textChanged):
            signal.connect(lambda *_: self._typed())
        self.title.returnPressed.connect(self.source.setFocus)
        self.preview.toggled.connect(self.source.toggle)
        self.autosave.saved.connect(self._saved)
        self.autosave.failed.connect(self._failed)
        shortcut(self, "Ctrl+E", self.previewing.click)
        shortcut(self, "Ctrl+L", self.checklist.click)

    def show_note(self, note: Note) -> None:
        """Text that is not saved yet stays as typed, and so does the cursor when nothing has changed."""
        same = bool(self.note and self.note.id == note.id)
        if not same:
            self.autosave.flush()
        draft = self.autosave.drafts.get(note.id)
        fields = draft.fields if draft else {"title": note.title, "tags": ", ".join(note.tag_list), "body": note.body}
        self.note, self._filling = note, True
        for box, text in ((self.title, fields["title"]), (self.tags, fields["tags"])):
            if box.text() != text and not (same and box.hasFocus()):
                box.setText(text)
                box.setCursorPosition(0)
        if not same or self.source.text != fields["body"].replace("\r\n", "\n"):
            position = self.source.textCursor().position() * same
            self.source.setPlainText(fields["body"])
            cursor = self.source.textCursor()
            cursor.setPosition(min(position, self.source.document().characterCount() - 1))
            self.source.setTextCursor(cursor)
            self._render()
        self._filling = False
        self.pin.setChecked(note.pinned)
        self.state.setText(tr("Edited {}").format(self.backend.say.moment(self.backend.clock.local(note.modified))))
        self._tools.setVisible(not note.trashed)
        self._trash_tools.setVisible(note.trashed)
        for editable in (self.title, self.tags, self.source):
            editable.setReadOnly(note.trashed)

    def move_to_trash(self) -> None:
        self._set(tr("Moved to the trash: {}"), trashed=True)

    def _offer_erasing(self) -> None:
        ids = [self.note.id] if self.note else []
        erase = partial(self.backend.write, lambda data: erase_notes(data.store, ids))
        menu(self, {tr("Erase this note for good"): erase}).popup(
            self.erase.mapToGlobal(self.erase.rect().bottomLeft())
        )

    def _typed(self) -> None:
        if self.note and not self._filling:
            body = self.source.text.replace("\n", "\r\n") if "\r\n" in self.note.body else self.source.text
            self.autosave.keep(self.note, {"title": self.title.text(), "tags": self.tags.text(), "body": body})
            self._render()

    def _saved(self, note: Note) -> None:
        self.problem.hide()
        if self.note and self.note.id == note.id:
            self.show_note(note)

    def _failed(self, message: str) -> None:
        self.problem.setText(tr("Not saved yet. Your text is kept here, and Retinue keeps trying. {}").format(message))
        self.problem.show()

    def _render(self) -> None:
        if self.previewing.isChecked():
            self.preview.show_markdown(self.source.text)

    def _show_page(self) -> None:
        self._render()
        self.pages.setCurrentIndex(int(self.previewing.isChecked()))
        (self.preview if self.previewing.isChecked() else self.source).setFocus()

    def _pin(self) -> None:
        self._set(tr("Pinned: {}") if self.pin.isChecked() else tr("Unpinned: {}"), pinned=self.pin.isChecked())

    def _set(self, label: str, **fields: bool) -> None:
        assert self.note
        id = self.note.id

        def operation(data: UserData) -> tuple[str, list[Change]]:
            if not (note := data.notes.get(id)):
                return "", []
            return label.format(note.title), [data.notes.edit(note, **fields)[0]]

        self.autosave.flush()
        self.backend.act(operation)
