"""Keep the tables that answer queries in step with each item's iCalendar text.

A series is expanded a block of days at a time, the first time that those days are looked at.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta

import recurring_ical_events
from icalendar import Calendar, Component

from integrations.calendar import ical
from integrations.calendar.todo import current_due
from integrations.clock import Moment

DAY = 86400
BLOCK = 64 * DAY
FOREVER = 1e12
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


Rows = Iterator[tuple[str, list[object]]]  # table and values


def index_item(sql: sqlite3.Connection, id: str) -> None:
    for table in ("event_names", "series", "expansions", "occurrences", "todos"):
        sql.execute(f"DELETE FROM {table} WHERE item = ?", [id])
    _insert(sql, id, rows_of(_load(sql, id)))


def rows_of(calendar: Calendar) -> Rows:
    master, parts = ical.master(calendar), ical.parts(calendar)
    if master.name == "VTODO":
        yield "todos", _todo_row(calendar)
        return
    times = [ical.seconds(moment) for part in parts for moment in span(part)]
    first, last = min(times), max(times)
    if is_series(calendar):
        rule = ical.rule_text(master)
        last = FOREVER if "RDATE" in master else max(last, _last_end(rule, *span(master)))
        yield "series", [rule, first, last]
    else:
        yield from _occurrence_rows(parts)
    for name in {(ical.text(part, "SUMMARY"), ical.text(part, "LOCATION")) for part in parts}:
        yield "event_names", [*name, first, last]


def _insert(sql: sqlite3.Connection, id: str, rows: Rows) -> None:
    for table, values in rows:
        sql.execute(f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * len(values)})", [id, *values])


def is_series(calendar: Calendar) -> bool:
    parts = ical.parts(calendar)
    return len(parts) > 1 or any(name in parts[0] for name in ("RRULE", "RDATE"))


def span(event: Component) -> tuple[Moment, Moment]:
    """Start and exclusive end. A whole-day event with a missing or equal end lasts one day."""
    start: Moment = ical.when(event, "DTSTART")
    end = ical.moment(event, "DTEND") or start + (
        ical.every(event, "DURATION")[0].dt if "DURATION" in event else timedelta()
    )
    if not isinstance(start, datetime):
        return start, max(ical.unwall(ical.wall(end, start), start), start + timedelta(days=1))
    if not (isinstance(end, datetime) and end.tzinfo and start.tzinfo):
        end = ical.unwall(ical.wall(end, start), start)
    return start, max(end, start)


def unexpanded(sql: sqlite3.Connection, low: float, high: float, only: str | None) -> list[tuple[str, int]]:
    return [
        (id, block)
        for block in range(int(low // BLOCK), int(high // BLOCK) + 1)
        for (id,) in sql.execute(
            f"""SELECT item FROM series WHERE first < :high AND last >= :low {"AND item = :only" if only else ""}
            AND NOT EXISTS (SELECT 1 FROM expansions WHERE item = series.item AND block = :block)""",
            {"block": block, "low": block * BLOCK, "high": (block + 1) * BLOCK, "only": only},
        )
    ]


def expand(sql: sqlite3.Connection, id: str, blocks: list[int]) -> None:
    if not sql.execute("SELECT 1 FROM series WHERE item = ?", [id]).fetchone():
        return  # changed by another process since it was listed
    edges = (EPOCH + timedelta(seconds=edge) for edge in (min(blocks) * BLOCK - DAY, (max(blocks) + 1) * BLOCK + DAY))
    _insert(sql, id, _occurrence_rows(recurring_ical_events.of(_load(sql, id), skip_bad_series=True).between(*edges)))
    sql.executemany("INSERT OR IGNORE INTO expansions VALUES (?, ?)", [(id, block) for block in blocks])


def _load(sql: sqlite3.Connection, id: str) -> Calendar:
    return ical.parse_shared(sql.execute("SELECT ics FROM items WHERE id = ?", [id]).fetchone()[0])


def _last_end(rule: str, start: Moment, end: Moment) -> float:
    """A time by which the series is over; later than the truth does no harm."""
    if rule and "UNTIL=" not in rule and "COUNT=" not in rule:
        return FOREVER
    last: Moment = start
    if "UNTIL=" in rule:
        last = datetime.strptime(rule.partition("UNTIL=")[2][:8], "%Y%m%d").replace(tzinfo=UTC)
    elif rule:
        last = max(ical.repeats(rule, start), default=start)
    return ical.seconds(last) + ical.seconds(end) - ical.seconds(start) + 2 * DAY


def _offsets(part: Component, start: Moment, end: Moment) -> str:
    return json.dumps([offset.total_seconds() for offset in ical.alerts(part, start, end)])


def _occurrence_rows(events: Iterable[Component]) -> Rows:
    for event in events:
        if ical.text(event, "STATUS").upper() == "CANCELLED":
            continue
        start, end = span(event)
        timing = "day" if not isinstance(start, datetime) else "zoned" if start.tzinfo else "floating"
        names = ical.text(event, "SUMMARY"), ical.text(event, "LOCATION")
        busy = ical.text(event, "TRANSP").upper() != "TRANSPARENT"
        yield "occurrences", [ical.seconds(start), ical.seconds(end), timing, *names, busy, _offsets(event, start, end)]


def _todo_row(calendar: Calendar) -> list[object]:
    todo, due = ical.master(calendar), current_due(calendar)
    stamp = ical.stamp(todo, "COMPLETED", "LAST-MODIFIED", "DTSTAMP")
    done = ical.text(todo, "STATUS").upper() in ("COMPLETED", "CANCELLED") or "COMPLETED" in todo
    order, created = ical.text(todo, "X-APPLE-SORT-ORDER"), ical.stamp(todo, "CREATED")
    return [
        ical.text(todo, "SUMMARY"),
        due and due.isoformat(),
        ical.seconds(stamp) if done else None,
        int(todo.get("PRIORITY", 0)),
        ical.rule_text(todo),
        int(order) if order.lstrip("-").isdecimal() and len(order) < 18 else sort_order(created),
        ical.text(todo, "DESCRIPTION"),
        _offsets(todo, due, due) if due else "[]",
    ]


def sort_order(created: Moment) -> int:
    """Where Apple's and Nextcloud's apps put a to-do that has no order of its own: its seconds since 2001."""
    return int(ical.seconds(created)) - 978307200
