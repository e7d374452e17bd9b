"""Ctrl+K: search everything, and run any command."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtWidgets import QApplication, QFrame, QGraphicsDropShadowEffect, QWidget
from shiboken6 import isValid

from desktop_app.chat.journal import Journal
from desktop_app.specialists import fitness_cards
from desktop_app.ui.backend import Backend
from desktop_app.ui.commands import Command
from desktop_app.ui.item_rows import event_row, note_row, reminder_row
from desktop_app.ui.kit.rows import Row, RowList
from desktop_app.ui.kit.widgets import Action, column, line_edit, shortcut, tr
from desktop_app.wording import dotted
from integrations.fitness.records import Serving
from integrations.userdata import UserData

EACH = 6  # results of each kind
WIDTH = 580


class Palette(QFrame):
    def __init__(
        self, parent: QWidget, backend: Backend, commands: Sequence[Command], ask: Callable[[str], object]
    ) -> None:
        super().__init__(parent)
        self.backend, self._commands, self._ask = backend, commands, ask
        self._before: QWidget | None = None
        self._listed, self._entered = "", False
        self.setObjectName("floating")
        self.box, self.list = (
            line_edit(tr("Search everything, or run a command"), icon="search"),
            RowList(tr("Results"), lines=1),
        )
        self.setLayout(column(self.box, self.list, margins=10))
        self.setGraphicsEffect(
            QGraphicsDropShadowEffect(self, blurRadius=36, offset=QPointF(0, 6), color=QColor(0, 0, 0, 70))
        )
        self.hide()
        self.box.textChanged.connect(self._search)
        self.box.returnPressed.connect(self._enter)
        self.list.opened.connect(self._run)
        shortcut(self, "Escape", self._dismiss)
        shortcut(self.box, "Down", partial(self.list.step, 1))
        shortcut(self.box, "Up", partial(self.list.step, -1))
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._focus_moved)

    def summon(self) -> None:
        parent = self.parentWidget()
        assert parent
        self._before = QApplication.focusWidget()
        self.setGeometry((parent.width() - WIDTH) // 2, 70, WIDTH, min(440, parent.height() - 110))
        self.box.clear()
        self._search("")
        self.show()
        self.raise_()
        self.box.setFocus()

    def _focus_moved(self, _old: QWidget | None, new: QWidget | None) -> None:
        if new and not self.isAncestorOf(new):
            self.hide()

    def _dismiss(self) -> None:
        if self._before and isValid(self._before):
            self._before.setFocus()
        self.hide()

    def _enter(self) -> None:
        """Enter that comes before the results waits for them."""
        self._entered = self._listed != self.box.text()
        if not self._entered and self.list.value:
            self._run(self.list.value)

    def _run(self, action: Action) -> None:
        self._dismiss()
        action()

    def _search(self, text: str) -> None:
        self.backend.read(lambda data: (text, self._rows(text.strip(), data)), self._show)

    def _show(self, found: tuple[str, list[Row]]) -> None:
        self._listed, rows = found
        self.list.fill(rows, "")
        self.list.step(1)
        if self._entered:
            self._enter()

    def _rows(self, text: str, data: UserData) -> list[Row]:
        say, words = self.backend.say, text.casefold().split()

        def link(row: Row, kind: str, key: str, at: str = "", icon: str = "") -> Row:
            opens = partial(self.backend.reveal.emit, kind, key, at)
            return replace(
                row,
                value=opens,
                icon=icon,
                ticked=None,
                trailing=row.detail.partition(" · ")[0][:40] * (kind != "note"),
            )

        groups = {
            tr("Commands"): [
                Row(
                    one.title,
                    value=one.run,
                    trailing=QKeySequence(one.keys).toString(QKeySequence.SequenceFormat.NativeText),
                    icon="right",
                )
                for one in self._commands
                if all(word in one.title.casefold() for word in words)
            ]
        }
        if text:
            exercises = [name for name in data.training.exercises() if text.casefold() in name.casefold()][:2]
            sets = [data.training.last(name)[-1] for name in exercises]
            meals = data.store.select(Serving, "instr(lower(food), ?) ORDER BY day DESC LIMIT 2", text.lower())
            groups |= {
                tr("Events"): [
                    link(event_row(say, one, dated=True), "event", one.id, one.start.isoformat(), "calendar")
                    for one in data.events.containing(text, EACH)
                ],
                tr("Reminders"): [
                    link(reminder_row(say, one), "reminder", one.id, icon="reminders")
                    for one in data.reminders.containing(text, EACH)
                ],
                tr("Notes"): [
                    link(note_row(one), "note", one.id, icon="notes")
                    for one in data.note_search.as_typed(text, limit=EACH)
                ],
                tr("Fitness"): [
                    *(
                        link(
                            Row(one.exercise, dotted(say.day(one.day), fitness_cards.effort(say, one))),
                            "workout",
                            one.id,
                            icon="workout",
                        )
                        for one in sets
                    ),
                    *(link(Row(one.food, say.day(one.day)), "serving", one.id, icon="nutrition") for one in meals),
                ],
                tr("Chats"): [
                    link(Row(one.title), "chat", one.id, icon="chat") for one in Journal(data.store).chats(text, EACH)
                ],
                tr("Assistant"): [Row(tr("Ask: {}").format(text), value=partial(self._ask, text), icon="send")],
            }
        return [row for title, rows in groups.items() if rows for row in (Row(title), *rows)]
