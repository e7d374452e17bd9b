"""The Today panel: today's events, and the reminders that are due."""

from datetime import timedelta

from desktop_app.ui import operations
from desktop_app.ui.backend import Backend
from desktop_app.ui.item_rows import event_row, reminder_row
from desktop_app.ui.kit.rows import Row, RowList
from desktop_app.ui.kit.view import View
from desktop_app.ui.kit.widgets import column, label, tr
from integrations.calendar.events import Event
from integrations.calendar.reminders import Reminder
from integrations.clock import day_of
from integrations.userdata import UserData


class Today(View):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.setObjectName("panel")
        self.setFixedWidth(236)
        self.day = label(role="muted")
        self.list = RowList(tr("Today"), tr("Nothing is planned or due today."))
        top = column(label(tr("Today"), "heading"), self.day, gap=2, margins=(10, 0, 0, 0))
        self.setLayout(column(top, self.list, gap=0, margins=(8, 16, 8, 8)))
        self.list.opened.connect(self._open)
        self.list.ticked.connect(
            lambda value: backend.act(operations.tick(value)) if isinstance(value, Reminder) else None
        )

    def reload(self) -> None:
        self.day.setText(self.backend.say.day(self.backend.clock.today()))
        self.backend.read(self._rows, self.list.fill)

    def _rows(self, data: UserData) -> list[Row]:
        today, say = data.clock.today(), self.backend.say
        events = [one for one in data.events.between(today, today + timedelta(days=1)) if not one.calendar.hidden]
        due = data.reminders.by_due([one for one in data.reminders.open() if one.due and day_of(one.due) <= today])
        return [
            *[Row(tr("Events"))] * bool(events),
            *(event_row(say, event) for event in events),
            *[Row(tr("Due"))] * bool(due),
            *(reminder_row(say, reminder) for reminder in due),
        ]

    def _open(self, value: Event | Reminder) -> None:
        is_event = isinstance(value, Event)
        at = value.start.isoformat() if isinstance(value, Event) else ""
        self.backend.reveal.emit("event" if is_event else "reminder", value.id, at)
