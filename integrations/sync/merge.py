"""Compare and merge two versions of an item, field by field, against the one that both started from. Pure."""

from collections import defaultdict
from typing import Any

from icalendar import Calendar, Component

from integrations.calendar import ical

_BOOKKEEPING = {"DTSTAMP", "LAST-MODIFIED", "SEQUENCE", "CREATED", "UID", "RECURRENCE-ID", "X-MOZ-GENERATION"}
# Properties that only make sense together are one field.
_TOGETHER = {
    **dict.fromkeys(("DTSTART", "DTEND", "DURATION", "DUE"), "DTSTART"),
    **dict.fromkeys(("STATUS", "COMPLETED", "PERCENT-COMPLETE"), "STATUS"),
}
Key = tuple[str, str]  # which occurrence (empty for the series or a single item), and which field


def _turn(part: Component) -> str:
    return str(ical.seconds(ical.when(part, "RECURRENCE-ID"))) if "RECURRENCE-ID" in part else ""


def _parts(ics: str | None) -> dict[str, Component]:
    return {_turn(part): part for part in ical.parts(ical.parse(ics))} if ics else {}


def _spelled(name: str, value: Any) -> list[str]:
    """Servers rewrite what they store, so values are compared by meaning."""
    if name in ("EXDATE", "RDATE"):
        return [str(one.dt if isinstance(one.dt, tuple) else ical.seconds(one.dt)) for one in value.dts]
    parameters = sorted((key, str(text)) for key, text in getattr(value, "params", {}).items() if key != "VALUE")
    text = value.to_ical() if hasattr(value, "to_ical") else value
    return [f"{name}{parameters}{sorted(text.split(b';')) if name == 'RRULE' else text!r}"]


def _fields(part: Component | None) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = defaultdict(list)
    if part is not None:
        for name in part.keys() - _BOOKKEEPING:
            fields[_TOGETHER.get(name, name)] += [
                text for one in ical.every(part, name) for text in _spelled(name, one)
            ]
        for child in part.subcomponents:
            fields[str(child.name)].append(str(sorted(_fields(child).items())))
    return {name: sorted(values) for name, values in fields.items()}


def same(one: str | None, other: str | None) -> bool:
    if one == other or not (one and other):
        return one == other
    first, second = ({turn: _fields(part) for turn, part in _parts(ics).items()} for ics in (one, other))
    return first == second


def _copy(field: str, source: Component, target: Component) -> None:
    for name in [name for name, group in _TOGETHER.items() if group == field] or [field]:
        target.pop(name, None)
        if name in source:
            target[name] = source[name]
    others = [child for child in target.subcomponents if child.name != field]
    target.subcomponents = others + [child for child in source.subcomponents if child.name == field]


def _merge_exdates(base: Component | None, ours: Component, theirs: Component) -> None:
    """Occurrences deleted on either side are deleted, and those put back on either are back."""
    old, mine, other = (
        {ical.seconds(one.dt): one.dt for group in ical.every(part, "EXDATE") for one in group.dts} if part else {}
        for part in (base, ours, theirs)
    )
    ours.pop("EXDATE", None)
    for key, moment in sorted((mine | other).items()):
        if key not in old or (key in mine and key in other):
            ours.add("EXDATE", [moment])


def _document(parts: dict[str, Component], *versions: str) -> str:
    zones = {ical.text(z, "TZID"): z for ics in versions for z in ical.parse(ics).walk("VTIMEZONE")}
    return ical.document(map(ical.dump, [*zones.values(), *parts.values()]))


def merge(base: str | None, ours: str, theirs: str) -> tuple[str, list[Key]]:
    """Both sides' changes, and the fields that both changed differently. Those keep our value."""
    old, mine, other = _parts(base), _parts(ours), _parts(theirs)
    clashes = []
    for turn in sorted(mine.keys() | other.keys()):
        was, here, there = (_fields(parts.get(turn)) for parts in (old, mine, other))
        if here and there:
            for field in sorted(here.keys() | there.keys()):
                if there.get(field) in (was.get(field), here.get(field)):
                    continue
                if here.get(field) == was.get(field):
                    _copy(field, other[turn], mine[turn])
                elif field == "EXDATE":
                    _merge_exdates(old.get(turn), mine[turn], other[turn])
                else:
                    clashes.append((turn, field))
            ical.put(mine[turn], "SEQUENCE", max(int(part[turn].get("SEQUENCE", 0)) for part in (mine, other)))
        elif there and there != was:  # theirs is new, or their edit beats our delete
            mine[turn] = other[turn]
        elif here and here == was:
            del mine[turn]
    return _document(mine, ours, theirs), clashes


def differing(ours: str, theirs: str, keys: list[Key]) -> list[Key]:
    mine, other = _parts(ours), _parts(theirs)
    both = [(turn, field) for turn, field in keys if turn in mine and turn in other]
    return [(turn, field) for turn, field in both if _fields(mine[turn]).get(field) != _fields(other[turn]).get(field)]


def take(ours: str, theirs: str, keys: list[Key]) -> str:
    """Ours, with these fields as they have them."""
    mine, other = _parts(ours), _parts(theirs)
    for turn, field in differing(ours, theirs, keys):
        _copy(field, other[turn], mine[turn])
    return _document(mine, ours, theirs)


def shown(ics: str, key: Key) -> Any:
    """A field's value, for the user to choose between."""
    part = _parts(ics)[key[0]]
    return ical.moment(part, "DUE") or ical.moment(part, "DTSTART") if key[1] == "DTSTART" else ical.text(part, key[1])


def not_older(ours: str, base: str | None) -> str:
    """Undo brings back an earlier SEQUENCE, which servers and other apps would take for stale."""
    calendar: Calendar = ical.parse(ours)
    known, raised = _parts(base), False
    for part in ical.parts(calendar):
        if (turn := _turn(part)) in known and int(part.get("SEQUENCE", 0)) < int(known[turn].get("SEQUENCE", 0)):
            ical.put(part, "SEQUENCE", int(known[turn].get("SEQUENCE", 0)) + 1)
            raised = True
    return ical.dump(calendar) if raised else ours


def with_series(text: str) -> str | None:
    """For occurrences that came without their series, the same with a series of just those. Some servers need one."""
    calendar = ical.parse(text)
    parts = ical.parts(calendar)
    if not all("RECURRENCE-ID" in part and part.name == "VEVENT" for part in parts):
        return None
    series = parts[0].copy()
    for name in ("RECURRENCE-ID", "RRULE", "RDATE", "EXDATE", "DTSTART", "DTEND", "SEQUENCE"):
        series.pop(name, None)
    first, *rest = sorted((ical.when(part, "RECURRENCE-ID") for part in parts), key=ical.seconds)
    series.add("DTSTART", first)
    for turn in (first, *rest):
        series.add("RDATE", turn)
    calendar.subcomponents.insert(len(calendar.subcomponents) - len(parts), series)
    return ical.dump(calendar)
