"""Actions that more than one view offers. Each returns an operation for `Backend.act`."""

from collections.abc import Sequence

from desktop_app.ui.backend import Operation
from desktop_app.ui.kit.widgets import tr
from integrations.calendar.reminders import Reminder
from integrations.store import Change
from integrations.userdata import UserData


def tick(reminder: Reminder) -> Operation:
    def operation(data: UserData) -> tuple[str, Sequence[Change]]:
        if data.reminders.get(reminder.id) != reminder:
            return "", []  # ticked or changed elsewhere meanwhile; a repeating one must not skip a turn
        change, _ = (data.reminders.reopen if reminder.done else data.reminders.complete)(reminder)
        return (tr("Reopened: {}") if reminder.done else tr("Ticked off: {}")).format(reminder.title), [change]

    return operation
