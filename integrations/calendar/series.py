"""Surgery on a repeating event: its exceptions, splitting it in two, and moving it as a whole.

A `turn` is the start that an occurrence has by the rule, which is its RECURRENCE-ID.
"""

import copy
from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any

from icalendar import Calendar, Component

from integrations.calendar import ical
from integrations.calendar.index import span
from integrations.clock import Moment, later, length

WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")


def put_times(part: Component, start: Moment, duration: timedelta) -> None:
    if old := ical.moment(part, "DTSTART"):
        ical.move_fixed_alerts(part, old, start)
    ical.put(part, "DTSTART", start)
    ical.put(part, "DTEND", later(start, duration))
    ical.put(part, "DURATION", None)


def _wall(calendar: Calendar, moment: Moment) -> datetime:
    return ical.wall(moment, ical.when(ical.master(calendar), "DTSTART"))


def _exceptions(calendar: Calendar) -> list[tuple[datetime, Component]]:
    return [(_wall(calendar, ical.when(p, "RECURRENCE-ID")), p) for p in ical.parts(calendar) if "RECURRENCE-ID" in p]


def _drop(calendar: Calendar, parts: list[Component]) -> None:
    calendar.subcomponents = [part for part in calendar.subcomponents if not any(part is gone for gone in parts)]


def _edit_dates(master: Component, edit: Callable[[Moment], Moment | None]) -> None:
    """Replace or drop each EXDATE and RDATE."""
    for name in ("EXDATE", "RDATE"):
        values: list[Any] = [value.dt for group in ical.every(master, name) for value in group.dts]
        master.pop(name, None)
        for value in values:
            if not isinstance(value, tuple):
                value = edit(value)
            elif start := edit(value[0]):  # a period: a start, and an end or a length
                value = (start, value[1] if isinstance(value[1], timedelta) else value[1] - value[0])
            else:
                value = None
            if value:
                master.add(name, [value])


def is_first(master: Component, turn: Moment) -> bool:
    start = ical.when(master, "DTSTART")
    return ical.wall(turn, start) <= ical.wall(start, start)


def override(calendar: Calendar, occurrence: Component) -> Component:
    """The component that holds this occurrence alone, added if there is none."""
    turn = _wall(calendar, ical.when(occurrence, "RECURRENCE-ID"))
    if found := [part for at, part in _exceptions(calendar) if at == turn]:
        return max(found, key=lambda part: int(part.get("SEQUENCE", 0)))
    calendar.add_component(part := copy.deepcopy(occurrence))
    return part


def exclude(calendar: Calendar, turn: Moment, now: datetime) -> None:
    master, at = ical.master(calendar), _wall(calendar, turn)
    own = [part for when, part in _exceptions(calendar) if when == at]
    if "RECURRENCE-ID" in master:  # no series to take it from
        _drop(calendar, own)
        return
    # An exception that also governs the occurrences after it has to stay.
    _drop(calendar, [part for part in own if "RANGE" not in ical.every(part, "RECURRENCE-ID")[0].params])
    master.add("EXDATE", [ical.unwall(at, ical.when(master, "DTSTART"))])
    ical.touch(master, now)


def split(calendar: Calendar, turn: Moment, now: datetime) -> Calendar:
    """End the series before `turn`, and return the rest of it as a series with a new UID."""
    at, tail = _wall(calendar, turn), copy.deepcopy(calendar)
    old, new = ical.master(calendar), ical.master(tail)
    start, end = span(old)
    _drop(tail, [part for t, part in _exceptions(tail) if t < at])
    _drop(calendar, [part for t, part in _exceptions(calendar) if t >= at])
    _edit_dates(old, lambda moment: moment if ical.wall(moment, start) < at else None)
    _edit_dates(new, lambda moment: moment if ical.wall(moment, start) >= at else None)
    put_times(new, ical.unwall(at, start), length(start, end))
    for before, after in zip(ical.every(old, "RRULE"), ical.every(new, "RRULE"), strict=True):
        if "COUNT" in after:
            past = takewhile(lambda t: t < at, ical.repeats(before.to_ical().decode(), start))
            after["COUNT"] = [max(1, after["COUNT"][0] - sum(1 for _ in past))]
        before.pop("COUNT", None)
        hourly = before["FREQ"][0] == "HOURLY" or "BYHOUR" in before
        last = (at if hourly else at.replace(hour=0, minute=0, second=0)) - timedelta(seconds=1)
        before["UNTIL"] = [ical.until(ical.unwall(last, start), start)]
    uid = ical.new_uid()
    for part in ical.parts(tail):
        ical.put(part, "UID", uid)
    ical.touch(old, now)
    return tail


def can_shift(master: Component, turn: Moment, start: Moment) -> bool:
    """Whether moving one turn to `start` moves every turn by the same number of days."""
    first = ical.when(master, "DTSTART")
    same_day = ical.wall(turn, first).date() == ical.wall(start, start).date()
    return same_day or all(rule["FREQ"][0] not in ("MONTHLY", "YEARLY") for rule in ical.every(master, "RRULE"))


def retime(calendar: Calendar, turn: Moment, start: Moment | None, duration: timedelta, rule: str | None) -> None:
    """Give the series a length and, if given, a rule, and move it so that `turn` falls on `start`."""
    master = ical.master(calendar)
    first, first_end = span(master)
    start = start or ical.unwall(ical.wall(turn, first), first)
    origin, target = ical.wall(turn, first), ical.wall(start, start)
    days = (target.date() - origin.date()).days
    uniform = rule is None and can_shift(master, turn, start)

    def moved(moment: Moment) -> Moment:
        """Under a new pattern, exceptions stay on their days."""
        return ical.unwall(ical.wall(moment, first) + (target - origin) - timedelta(0 if uniform else days), start)

    for at, part in _exceptions(calendar):
        own_start, own_end = span(part)
        if at == origin or (
            ical.wall(own_start, first) == at and length(own_start, own_end) == length(first, first_end)
        ):
            put_times(part, start if at == origin else moved(own_start), duration)
        scope = ical.every(part, "RECURRENCE-ID")[0].params.get("RANGE")
        new_turn = start if at == origin else moved(ical.when(part, "RECURRENCE-ID"))
        ical.put(part, "RECURRENCE-ID", new_turn)
        if scope:
            ical.every(part, "RECURRENCE-ID")[0].params["RANGE"] = scope
    _edit_dates(master, moved)
    if rule is not None:
        ical.put_rule(master, rule, start)
    else:
        for recur in ical.every(master, "RRULE"):
            _move_rule(recur, days, target)
            if "UNTIL" in recur:
                last = ical.wall(ical.until(recur["UNTIL"][0], first), first) + (target - origin)
                recur["UNTIL"] = [ical.until(ical.unwall(last, start), start)]
    put_times(master, moved(first) if uniform else start, duration)


def _move_rule(recur: Any, days: int, target: datetime) -> None:
    if "BYHOUR" in recur and len(recur["BYHOUR"]) == 1:
        for name in ("BYHOUR", "BYMINUTE", "BYSECOND"):
            recur.pop(name, None)  # the start says the same
    if not days:
        return
    if recur["FREQ"][0] not in ("MONTHLY", "YEARLY"):
        if "BYDAY" in recur:
            recur["BYDAY"] = [WEEKDAYS[(WEEKDAYS.index(day[-2:]) + days) % 7] for day in recur["BYDAY"]]
            if recur.get("INTERVAL", [1])[0] > 1:
                recur["WKST"] = [WEEKDAYS[(WEEKDAYS.index(recur.get("WKST", ["MO"])[0]) + days) % 7]]
        return
    if "BYDAY" in recur:
        from_end = "-" in f"{recur['BYDAY'][0]}{recur.get('BYSETPOS')}" or target.day > 28
        last = from_end and (target + timedelta(7)).month != target.month
        recur["BYDAY"] = [f"{-1 if last else (target.day + 6) // 7}{WEEKDAYS[target.weekday()]}"]
    if "BYMONTH" in recur and recur["FREQ"][0] == "YEARLY":
        recur["BYMONTH"] = [target.month]
    for name in ("BYSETPOS", "BYMONTHDAY", "BYYEARDAY"):
        recur.pop(name, None)
