"""Which reminders and event alarms are due, so that each is delivered once, even after sleep or shutdown."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta

from integrations.calendar import ical
from integrations.calendar.events import Event, Events
from integrations.calendar.reminders import Reminder, Reminders
from integrations.clock import later

LOOK_BACK = timedelta(days=30)
LONGEST_NOTICE = timedelta(days=32)
LATE = timedelta(minutes=2)


@dataclass(frozen=True)
class Alert:
    subject: Event | Reminder
    at: datetime  # when it was set for
    rings: datetime  # later than that, once snoozed


class Alerts:
    def __init__(self, events: Events, reminders: Reminders) -> None:
        self.events, self.reminders = events, reminders
        self.store, self.clock = events.store, events.clock

    def last_checked(self) -> datetime:
        row = self.store.sql.execute("SELECT at FROM alerts_checked").fetchone()
        return datetime.fromtimestamp(row[0], self.clock.zone) if row else self.clock.now()

    def pending(self, since: datetime, until: datetime, morning: time) -> list[Alert]:
        """Undelivered alerts in the range, and snoozed ones. A reminder with no time of day rings at `morning`."""
        rows = self.store.sql.execute("SELECT item, at, snoozed_to FROM alerts")
        state = {(item, at): snoozed for item, at, snoozed in rows}
        snoozed = [datetime.fromtimestamp(at, self.clock.zone) for (_, at), to in state.items() if to]
        first = max(min([since, *snoozed]), self.clock.now() - LOOK_BACK)
        found = []
        for alert in self._between(first, until, morning):
            if to := state.get(key := (alert.subject.id, alert.at.timestamp())):
                found.append(replace(alert, rings=datetime.fromtimestamp(to, self.clock.zone)))
            elif key not in state and alert.at > since:
                found.append(alert)
        return sorted(found, key=lambda alert: alert.rings)

    def _between(self, first: datetime, last: datetime, morning: time) -> Iterator[Alert]:
        for event in self.events.between(first - timedelta(days=1), last + LONGEST_NOTICE):
            for at in (self.clock.local(later(self.clock.local(event.start), -ahead)) for ahead in event.alerts):
                if first <= at <= last:
                    yield Alert(event, at, at)
        for reminder in self.reminders.open():
            if not (due := reminder.due):
                continue
            turns = [ical.wall(due, due)]
            if reminder.rule:  # it rings at each turn, whether or not the one before was ticked off
                low, high = (edge.replace(tzinfo=None) for edge in (first - timedelta(days=1), last + LONGEST_NOTICE))
                turns += ical.repeats(reminder.rule, due).between(low, high)
            for turn in map(self.clock.local, dict.fromkeys(turns)):
                usual = turn if isinstance(due, datetime) else turn.replace(hour=morning.hour)
                for at in {usual, *(self.clock.local(later(turn, -ahead)) for ahead in reminder.alerts if ahead)}:
                    if first <= at <= last:
                        yield Alert(reminder, at, at)

    def mark(self, delivered: list[Alert], checked: datetime) -> None:
        with self.store.transaction():
            rows = [(alert.subject.id, alert.at.timestamp()) for alert in delivered]
            self.store.sql.executemany("INSERT OR REPLACE INTO alerts VALUES (?, ?, NULL)", rows)
            self.store.sql.execute("INSERT OR REPLACE INTO alerts_checked VALUES (1, ?)", [checked.timestamp()])
            self.store.sql.execute("DELETE FROM alerts WHERE at < ?", [(checked - 2 * LOOK_BACK).timestamp()])

    def snooze(self, alert: Alert, length: timedelta) -> None:
        values = [alert.subject.id, alert.at.timestamp(), self.clock.now().timestamp() + length.total_seconds()]
        with self.store.transaction():
            self.store.sql.execute("INSERT OR REPLACE INTO alerts VALUES (?, ?, ?)", values)
