"""Events, reminders and notes as rows of a list."""

import re
from datetime import datetime

from desktop_app.ui.kit.rows import Row
from desktop_app.ui.kit.widgets import tr
from desktop_app.wording import Wording, dotted
from integrations.calendar.events import Event
from integrations.calendar.reminders import Reminder
from integrations.notes.notebook import Heading


def event_row(say: Wording, event: Event, *, dated: bool = False) -> Row:
    if not dated and isinstance(event.start, datetime) and isinstance(event.end, datetime):
        when = say.hours(event.start, event.end)
    else:
        when = say.span(event.start, event.end) if dated else tr("All day")
    key = f"{event.id} {event.start}"
    return Row(event.title or tr("Untitled"), dotted(when, event.place), event, key, colour=event.calendar.colour)


def reminder_row(say: Wording, reminder: Reminder, *, with_list: bool = False) -> Row:
    due = ""
    if reminder.due:
        clock = f", {say.time(reminder.due)}" if isinstance(reminder.due, datetime) else ""
        due = (say.relative(reminder.due).capitalize() or say.day(reminder.due)) + clock
    return Row(
        reminder.title or tr("Untitled"),
        dotted(
            tr("High priority") * reminder.urgent,
            due,
            say.rule(reminder.rule),
            reminder.list.name * with_list,
            reminder.notes,
        ),
        reminder,
        reminder.id,
        colour=reminder.list.colour,
        ticked=reminder.done,
        alarming=reminder.overdue(say.clock.now()),
    )


def note_row(heading: Heading) -> Row:
    start = re.sub(r"(?m)^\s*(?:#+|[-*+](?: \[.\])?|>) |\*\*|`", "", heading.start)
    return Row(heading.title, start or tr("No text"), heading, heading.id, icon="pin" * heading.pinned)
