"""iCalendar files, split into items and put together again: for import, export and sync alike."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from zoneinfo import available_timezones

import recurring_ical_events
import x_wr_timezone
from icalendar import Calendar, Timezone
from icalendar.parser import Contentline

from integrations.calendar import ical, index
from integrations.calendar.records import Kind
from integrations.errors import UserError
from integrations.store import stable_id

MOST_TURNS = 50_000  # in a rule's COUNT
KINDS: dict[str, Kind] = {"VEVENT": "calendar", "VTODO": "list"}
_PART = re.compile(r"^BEGIN:(VEVENT|VTODO|VTIMEZONE)\r\n.*?^END:\1\r\n", re.S | re.M)
_known_zones = cache(available_timezones)


class BadItem(UserError):
    """Its message completes "an event ..."."""


class _TooOften(ValueError):
    """A rule that would take too long to expand."""


@dataclass
class Document:
    """One VCALENDAR: its own lines, and the text of its components by name."""

    lines: list[str] = field(default_factory=list)
    parts: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def property(self, name: str) -> str:
        return re.sub(r"\\([,;\\])", r"\1", value("\n".join(self.lines), name))

    def items(self) -> list[tuple[Kind, str, list[str]]]:
        """The kind, UID and components of each event and to-do. One with no UID gets one made of its text."""
        found = defaultdict(list)
        for component, kind in KINDS.items():
            for text in self.parts.get(component, []):
                if not (uid := value(text, "UID")):
                    uid = stable_id(re.sub(r"(?im)^(DTSTAMP|UID)[:;].*\n", "", text))
                    text = re.sub(r"(?im)^UID:.*\n", "", text).replace("\r\n", f"\r\nUID:{uid}\r\n", 1)
                found[kind, uid].append(text)
        return [(kind, uid, texts) for (kind, uid), texts in found.items()]

    def read(self, texts: list[str]) -> tuple[str, Calendar]:
        """An item as it is stored, and parsed. Raises BadItem unless it can be indexed and expanded."""
        zones = {value(text, "TZID"): text for text in self.parts.get("VTIMEZONE", [])}
        own_zones = {id: text for id, text in zones.items() if id not in _known_zones()}
        try:
            with warnings.catch_warnings(action="ignore"):
                return _checked(texts, own_zones, self.property("X-WR-TIMEZONE"))
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError, AssertionError) as error:
            raise BadItem(_fault(error)) from error


def documents(text: str) -> Iterator[Document]:
    """Split without parsing, so that one broken item spoils no other."""
    document, inside, lines, wrapped = Document(), "", [], False
    for line in filter(None, map(str.rstrip, re.split(r"[\r\n]", re.sub(r"\r?\n[ \t]", "", text)))):
        word, _, name = line[:40].strip().upper().partition(":")
        if name == "VCALENDAR" and word in ("BEGIN", "END"):
            wrapped = word == "BEGIN"
            if word == "END" and not inside:
                yield document
                document = Document()
        elif inside or word == "BEGIN":
            inside = inside or name
            lines.append(f"{word}:{name}" if word in ("BEGIN", "END") else line)
            if (word, name) == ("END", inside):
                document.parts[inside].append("\r\n".join([*lines, ""]))
                inside, lines = "", []
        elif wrapped and ":" in line:
            document.lines.append(line)
    if inside or wrapped:
        raise UserError(f"It is cut off or damaged: END:{inside or 'VCALENDAR'} is missing.")
    if document.parts:
        yield document


def value(text: str, name: str) -> str:
    found = re.search(rf"^{name}(?:;[^:\r\n]*)?:(.*?)\s*$", text, re.M | re.I)
    return found[1] if found else ""


def age(calendar: Calendar) -> tuple[float, int]:
    parts = ical.parts(calendar)
    stamps = [ical.stamp(part, "LAST-MODIFIED", "DTSTAMP") for part in parts]
    return max(map(ical.seconds, stamps)), sum(int(part.get("SEQUENCE", 0)) for part in parts)


def _fault(error: Exception) -> str:
    if isinstance(error, _TooOften):
        return f"that repeats more often than hourly, or over {MOST_TURNS:,} times"
    if named := re.search(r"DTSTART|DTEND|DURATION|DUE|RECURRENCE-ID|EXDATE|RDATE|PRIORITY|SEQUENCE", str(error)):
        return f"whose {named[0]} is missing or unreadable"
    return "whose times or repetition are unreadable"


def _checked(parts: list[str], zones: dict[str, str], default_zone: str) -> tuple[str, Calendar]:
    """An item's text, once it is known to index and expand."""
    # Slips that real apps make: two versions of one component, spaces in a rule's lists, and a stray T after a time.
    if len(parts) > 1:
        versions = sorted(parts, key=lambda text: int(value(text, "SEQUENCE") or 0))
        latest = {tuple(re.findall(r"(?im)^RECURRENCE-ID.*", text)): text for text in versions}
        parts = sorted(latest.values(), key=parts.index)
    body = re.sub(r"(?m)^RRULE:.*", lambda rule: rule[0].replace(" ", ""), "".join(parts))
    body = re.sub(r"(?m)^((?:DTSTART|DTEND|DUE)\b.*\dT\d{6})T(?=\r)", r"\1", body)
    used = {id: text for id, text in zones.items() if id.replace("\\", "") in body.replace("\\", "")}
    ics = ical.document([*used.values(), body])
    for id, text in used.items():
        # Exchange gives different zones this same name, and icalendar remembers the first that it sees.
        if re.search(r"custom(ized time zone)?$", id, re.I):
            ics = re.sub(rf'(TZID[:=]"?{re.escape(id)})(?=["\r:;])', rf"\1 {stable_id(text)[:6]}", ics)
    calendar = ical.parse(ics) if default_zone else ical.parse_shared(ics)
    if default_zone:
        calendar["X-WR-TIMEZONE"] = default_zone
        with suppress(KeyError, ValueError):  # a zone that nobody knows leaves the times as they are
            calendar = x_wr_timezone.to_standard(calendar, add_timezone_component=False)
        calendar.pop("X-WR-TIMEZONE")
        ics = ical.dump(calendar)
    for part in ical.parts(calendar):
        for rule in ical.every(part, "RRULE"):
            if (
                rule["FREQ"][0] in ("SECONDLY", "MINUTELY")
                or rule.get("COUNT", [0])[0] > MOST_TURNS
                or rule.get("INTERVAL", [1])[0] < 1
            ):
                raise _TooOften
    list(index.rows_of(calendar))
    age(calendar)
    if (master := ical.master(calendar)).name == "VEVENT" and index.is_series(calendar):
        start = index.span(master)[0]
        recurring_ical_events.of(calendar).between(start, start + timedelta(days=1))
    return ics, calendar


def write_file(items: Sequence[str], today: date, header: Sequence[str] = ()) -> bytes:
    """One VCALENDAR of stored items, with a definition of each zone that they use."""
    parts = [(found[1], found[0]) for ics in items for found in _PART.finditer(ics)]
    zones = "".join(dict.fromkeys(text for name, text in parts if name == "VTIMEZONE"))
    body = "".join(text for name, text in parts if name != "VTIMEZONE")
    first = max(min(map(int, re.findall(r";TZID=[^:\r]+:(\d{4})", body)), default=1970), 1970)
    for id in sorted(set(re.findall(r';TZID="?([\w/+. -]+)"?[:;]', body))):
        if f"TZID:{id}\r" not in zones:
            with suppress(ValueError):  # one that the item's own file did not define either
                zones += _zone(id, date(first, 1, 1), date(max(first, today.year) + 15, 1, 1))
    text = ical.document([*(f"{line}\r\n" for line in header), zones, body])
    return "\r\n".join(map(_folded, text.split("\r\n"))).encode()


@cache
def _zone(id: str, first: date, last: date) -> str:
    return ical.dump(Timezone.from_tzid(id, first_date=first, last_date=last))


def _folded(line: str) -> str:
    return line if len(line.encode()) <= 75 else Contentline(line).to_ical().decode()  # type: ignore[no-untyped-call]
