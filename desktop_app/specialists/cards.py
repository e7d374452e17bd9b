"""Cards for events, reminders and notes."""

from desktop_app.swarm import Card
from desktop_app.wording import Wording, alert, dotted
from integrations.calendar.events import Event
from integrations.calendar.reminders import Reminder
from integrations.notes.notebook import Heading, Note

MOST_CARDS = 60
EXCERPT = 2000


def event_card(
    say: Wording, event: Event, *, whole: bool = False, gone: bool = False, old: Event | None = None
) -> Card:
    """With `whole` the card stands for the series rather than for this occurrence."""
    before = []
    if old:
        before = [
            old.title * (old.title != event.title),
            say.span(old.start, old.end) * ((old.start, old.end) != (event.start, event.end)),
            old.place * (old.place != event.place),
            old.calendar.name * (old.calendar != event.calendar),
        ]
    alerts = ", ".join(f"alert {alert(offset)}" for offset in event.alerts)
    repeats = say.rule(event.rule) if whole else ""
    return Card(
        kind="series" if whole and event.series else "event",
        title=event.title or "Untitled",
        detail=dotted(say.span(event.start, event.end), repeats, event.place, alerts, event.calendar.name),
        before=dotted(*before),
        key=event.id,
        at=event.start.isoformat(),
        colour=event.calendar.colour,
        gone=gone,
    )


def reminder_card(say: Wording, reminder: Reminder, *, gone: bool = False, old: Reminder | None = None) -> Card:
    before = []
    if old:
        before = [
            old.title * (old.title != reminder.title),
            say.moment(old.due) if old.due and old.due != reminder.due else "",
            old.list.name * (old.list != reminder.list),
        ]
    late = reminder.overdue(say.clock.now())
    due = f"{'overdue since' if late else 'due'} {say.moment(reminder.due)}" if reminder.due else ""
    priority = "high priority" if reminder.urgent else "low priority" * (reminder.priority > 5)
    return Card(
        kind="reminder",
        title=reminder.title or "Untitled",
        detail=dotted("done" * reminder.done, due, say.rule(reminder.rule), priority, reminder.list.name),
        before=dotted(*before),
        key=reminder.id,
        at=reminder.due.isoformat() if reminder.due else "",
        colour=reminder.list.colour,
        gone=gone or reminder.done,
    )


def note_card(note: Note | Heading, quote: str = "", *, gone: bool = False) -> Card:
    body = quote.strip()[:EXCERPT] + "…" * (len(quote.strip()) > EXCERPT)
    return Card(kind="note", title=note.title, body=body, key=note.id, gone=gone)


def at_most(cards: list[Card]) -> list[Card]:
    if len(cards) <= MOST_CARDS:
        return cards
    return [*cards[:MOST_CARDS], Card(kind="more", title=f"and {len(cards) - MOST_CARDS:,} more")]
