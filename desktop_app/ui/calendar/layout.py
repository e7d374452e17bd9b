"""Where events go on a grid: side by side when they overlap, and in lanes when they span days. No Qt here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from integrations.calendar.events import Event
from integrations.clock import Moment, day_of

DAY_MINUTES = 1440
SHORTEST = 24  # minutes that an event is drawn as lasting, at least


@dataclass(frozen=True)
class Block:
    """A day's part of a timed event: minutes of the wall clock, and shares of the day's width."""

    event: Event
    top: int
    bottom: int
    left: float
    right: float


@dataclass(frozen=True)
class Bar:
    event: Event
    first: int
    last: int
    lane: int


def last_day(start: Moment, end: Moment) -> date:
    if isinstance(end, datetime):
        return max(day_of(start), (end - timedelta(seconds=1)).date())
    return end - timedelta(days=1)


def is_long(event: Event) -> bool:
    """Shown above the hours rather than among them."""
    return (
        not (isinstance(event.start, datetime) and isinstance(event.end, datetime))
        or (event.end - event.start).days > 0
    )


def _minute(moment: date, day: date) -> int:
    assert isinstance(moment, datetime)
    return min(max((moment.date() - day).days * DAY_MINUTES + moment.hour * 60 + moment.minute, 0), DAY_MINUTES)


def blocks(events: Sequence[Event], day: date) -> list[Block]:
    spans = []
    for event in events:
        if not is_long(event) and day_of(event.start) <= day <= last_day(event.start, event.end):
            top = min(_minute(event.start, day), DAY_MINUTES - SHORTEST)
            spans.append((top, max(_minute(event.end, day), top + SHORTEST), event))
    placed: list[Block] = []
    columns: list[list[tuple[int, int, Event]]] = []
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if all(column[-1][1] <= span[0] for column in columns):  # a gap ends a cluster of overlapping events
            placed += _spread(columns)
            columns = []
        if free := next((column for column in columns if column[-1][1] <= span[0]), None):
            free.append(span)
        else:
            columns.append([span])
    return sorted(placed + _spread(columns), key=lambda block: (block.top, block.left))


def _spread(columns: list[list[tuple[int, int, Event]]]) -> list[Block]:
    """Each event widens over the columns to its right that are free while it lasts."""
    placed = []
    for at, column in enumerate(columns):
        for top, bottom, event in column:
            taken = (n for n in range(at + 1, len(columns)) if any(t < bottom and b > top for t, b, _ in columns[n]))
            placed.append(Block(event, top, bottom, at / len(columns), next(taken, len(columns)) / len(columns)))
    return placed


def bars(events: Sequence[Event], first: date, days: int) -> list[Bar]:
    spans = [
        (
            max((day_of(event.start) - first).days, 0),
            min((last_day(event.start, event.end) - first).days, days - 1),
            event,
        )
        for event in events
    ]
    placed, taken = [], [set[int]() for _ in range(days)]
    for start, stop, event in sorted(spans, key=lambda span: (span[0] - span[1], not is_long(span[2]))):
        if start <= stop:
            used = set[int]().union(*taken[start : stop + 1])
            lane = next(lane for lane in range(len(used) + 1) if lane not in used)
            for lanes in taken[start : stop + 1]:
                lanes.add(lane)
            placed.append(Bar(event, start, stop, lane))
    return sorted(placed, key=lambda bar: (bar.first, bar.lane))
