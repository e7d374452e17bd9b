"""Reading and editing iCalendar components in place, so that properties Retinue does not know survive."""

import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from dateutil.rrule import rrule, rrulestr
from icalendar import Alarm, Calendar, Component, vRecur

from integrations.clock import Moment, day_of

PRODUCT = "-//Retinue//Retinue//EN"


def document(texts: Iterable[str]) -> str:
    """A VCALENDAR around the text of components."""
    return f"BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:{PRODUCT}\r\n{''.join(texts)}END:VCALENDAR\r\n"


def parse(text: str) -> Calendar:
    return Calendar.from_ical(text.encode())


@lru_cache(maxsize=512)
def parse_shared(text: str) -> Calendar:
    """For reading only. It lets an item that was just checked be indexed without a second parse."""
    return parse(text)


def dump(calendar: Component) -> str:
    return str(calendar.to_ical().decode())


def parts(calendar: Component) -> list[Component]:
    return [part for part in calendar.subcomponents if part.name in ("VEVENT", "VTODO")]


def master(calendar: Component) -> Component:
    """The component that defines the item. An invitation to single occurrences has none, and its first stands in."""
    return max(parts(calendar), key=lambda part: ("RECURRENCE-ID" not in part, int(part.get("SEQUENCE", 0))))


def every(part: Component, name: str) -> list[Any]:
    value = part.get(name, [])
    return value if isinstance(value, list) else [value]


def text(part: Component, name: str) -> str:
    return str(next(iter(every(part, name)), ""))


def moment(part: Component, name: str) -> Moment | None:
    return next((value.dt for value in every(part, name)), None)


def when(part: Component, name: str) -> Moment:
    """A time that the component must have."""
    if not isinstance(value := moment(part, name), date):
        raise ValueError(f"no {name}")
    return value


def stamp(part: Component, *names: str) -> Moment:
    """The first of these bookkeeping times that is there and readable. They are not worth refusing an item for."""
    for name in names:
        with suppress(ValueError):
            return when(part, name)
    return date(1970, 1, 1)


def put(part: Component, name: str, value: object) -> None:
    """Set a property, or remove it when `value` is empty. An equal value is left alone, with its parameters."""
    if isinstance(value, str) and value and text(part, name) == value:
        return
    part.pop(name, None)
    if value is not None and value != "":
        part.add(name, value)


def new_uid() -> str:
    return str(uuid.uuid4())


def touch(part: Component, now: datetime) -> None:
    if "UID" in part:
        put(part, "SEQUENCE", int(part.get("SEQUENCE", 0)) + 1)
    else:
        part.add("UID", new_uid())
        part.add("CREATED", now.astimezone(UTC))
    put(part, "DTSTAMP", now.astimezone(UTC))
    put(part, "LAST-MODIFIED", now.astimezone(UTC))


def rule_text(part: Component) -> str:
    return next((rule.to_ical().decode() for rule in every(part, "RRULE")), "")


def put_rule(part: Component, rule: str, start: Moment) -> None:
    recur = vRecur.from_ical(rule) if rule else None
    if recur and "UNTIL" in recur:
        recur["UNTIL"] = [until(recur["UNTIL"][0], start)]
    put(part, "RRULE", recur)


def until(last: Moment, start: Moment) -> Moment:
    """`last` as the type that RFC 5545 wants for the UNTIL of a series beginning at `start`."""
    if not isinstance(start, datetime):
        return day_of(last)
    if not isinstance(last, datetime):
        last = datetime.combine(last, time(23, 59, 59), start.tzinfo)
    if not start.tzinfo:
        return last.replace(tzinfo=None)
    return (last if last.tzinfo else last.replace(tzinfo=start.tzinfo)).astimezone(UTC)


def wall(value: Moment, like: Moment) -> datetime:
    """The naive wall time of `value` in the zone of `like`: the terms in which a series repeats."""
    if not isinstance(value, datetime):
        return datetime.combine(value, like.time() if isinstance(like, datetime) else time.min)
    if not isinstance(like, datetime):
        return datetime.combine(value.date(), time.min)
    return (value.astimezone(like.tzinfo) if value.tzinfo and like.tzinfo else value).replace(tzinfo=None)


def unwall(value: datetime, like: Moment) -> Moment:
    return value.replace(tzinfo=like.tzinfo) if isinstance(like, datetime) else value.date()


def repeats(rule: str, start: Moment) -> rrule:
    """The wall times of a rule."""
    recur = vRecur.from_ical(rule)
    last = recur.pop("UNTIL", None)
    times = rrulestr(recur.to_ical().decode(), dtstart=wall(start, start))
    assert isinstance(times, rrule)
    return times.replace(until=wall(until(last[0], start), start), count=None) if last else times


def seconds(value: Moment) -> float:
    """The index's number for a time: a day or a floating time counts as UTC."""
    value = value if isinstance(value, datetime) else datetime.combine(value, time.min)
    return (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()


def alerts(part: Component, start: Moment, end: Moment) -> list[timedelta]:
    """How long before `start` each alarm goes off."""
    found = set()
    for alarm in part.walk("VALARM"):
        trigger = getattr(alarm.get("TRIGGER"), "dt", None)
        if text(alarm, "ACTION") == "NONE":
            continue
        if isinstance(trigger, timedelta):
            anchor = end if every(alarm, "TRIGGER")[0].params.get("RELATED") == "END" else start
            found.add(timedelta(seconds=seconds(start) - seconds(anchor)) - trigger)
        elif isinstance(trigger, datetime):
            found.add(timedelta(seconds=seconds(start) - seconds(trigger)))
    return sorted(found)


def put_alerts(part: Component, before: Sequence[timedelta], related: str = "START") -> None:
    part.subcomponents = [child for child in part.subcomponents if child.name != "VALARM"]
    for offset in before:
        alarm = Alarm()
        alarm.add("ACTION", "DISPLAY")
        alarm.add("DESCRIPTION", "Reminder")
        alarm.add("TRIGGER", -offset, {"RELATED": related})
        part.add_component(alarm)


def move_fixed_alerts(part: Component, old: Moment, new: Moment) -> None:
    """Alarms set for a moment, rather than relative to the item, move with it."""
    for alarm in part.walk("VALARM"):
        if isinstance(trigger := getattr(alarm.get("TRIGGER"), "dt", None), datetime):
            every(alarm, "TRIGGER")[0].dt = trigger + timedelta(seconds=seconds(new) - seconds(old))
