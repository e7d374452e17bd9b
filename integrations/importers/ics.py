"""Import iCalendar files. Each item keeps the text that it came with."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from pathlib import PurePosixPath
from zoneinfo import available_timezones

import recurring_ical_events
import x_wr_timezone
from icalendar import Calendar

from integrations.calendar import ical, index
from integrations.calendar.records import Collection, Collections, Item, Kind
from integrations.importers.batch import BadFile, Batch, Importer, Source, decode
from integrations.store import add, stable_id, update

LARGEST_FILE = 200_000_000
MOST_TURNS = 50_000  # in a rule's COUNT
_KINDS: dict[str, Kind] = {"VEVENT": "calendar", "VTODO": "list"}
_NOUNS = {"calendar": "event", "list": "reminder"}


class _TooOften(ValueError):
    """A rule that would take too long to expand."""


@dataclass
class _Document:
    """One VCALENDAR: its own lines, and the text of its components by name."""

    lines: list[str] = field(default_factory=list)
    parts: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def _documents(text: str) -> Iterator[_Document]:
    """Split without parsing, so that one broken item spoils no other."""
    document, inside, lines, wrapped = _Document(), "", [], False
    for line in filter(None, map(str.rstrip, re.split(r"[\r\n]", text))):
        word, _, name = line[:40].strip().upper().partition(":")
        if name == "VCALENDAR" and word in ("BEGIN", "END"):
            wrapped = word == "BEGIN"
            if word == "END" and not inside:
                yield document
                document = _Document()
        elif inside or word == "BEGIN":
            inside = inside or name
            lines.append(f"{word}:{name}" if word in ("BEGIN", "END") else line)
            if (word, name) == ("END", inside):
                document.parts[inside].append("\r\n".join([*lines, ""]))
                inside, lines = "", []
        elif wrapped and ":" in line:
            document.lines.append(line)
    if inside or wrapped:
        raise BadFile(f"It is cut off or damaged: END:{inside or 'VCALENDAR'} is missing.")
    if document.parts:
        yield document


def _value(text: str, name: str) -> str:
    found = re.search(rf"^{name}(?:;[^:\r\n]*)?:(.*?)\s*$", text, re.M | re.I)
    return found[1] if found else ""


def _age(calendar: Calendar) -> tuple[float, int]:
    parts = ical.parts(calendar)
    stamps = [ical.stamp(part, "LAST-MODIFIED", "DTSTAMP") for part in parts]
    return max(map(ical.seconds, stamps)), sum(int(part.get("SEQUENCE", 0)) for part in parts)


def _fault(error: Exception) -> str:
    if isinstance(error, _TooOften):
        return f"that repeats more often than hourly, or over {MOST_TURNS:,} times"
    if named := re.search(r"DTSTART|DTEND|DURATION|DUE|RECURRENCE-ID|EXDATE|RDATE|PRIORITY|SEQUENCE", str(error)):
        return f"whose {named[0]} is missing or unreadable"
    return "whose times or repetition are unreadable"


class IcsImporter(Importer):
    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self._collections: dict[tuple[Kind, str], Collection] = {}
        self._taken: dict[str, tuple[int, tuple[float, int]]] = {}  # by id: the place of its change, and its age

    @cached_property
    def _known_zones(self) -> set[str]:
        return available_timezones()

    def recognises(self, source: Source) -> bool:
        start = re.search(rb"^\W{0,4}BEGIN:V(CALENDAR|EVENT|TODO)", source.head.replace(b"\0", b""), re.I | re.M)
        name = source.name.lower()
        return name.endswith((".ics", ".ical")) or bool(start and (start.start() < 4 or not name.endswith(".md")))

    def read(self, source: Source) -> None:
        # A fold may fall inside a character, so the bytes are unfolded first.
        text = re.sub(r"\r?\n[ \t]", "", decode(re.sub(rb"\r?\n[ \t](?!\0)", b"", source.read(LARGEST_FILE))))
        if not (documents := list(_documents(text))):
            raise BadFile("It is not an iCalendar file: there is no BEGIN:VCALENDAR in it.")
        with warnings.catch_warnings(action="ignore"):
            for document in documents:
                self._read_document(source, document)

    def _read_document(self, source: Source, document: _Document) -> None:
        header = "\n".join(document.lines)
        name = re.sub(r"\\([,;\\])", r"\1", _value(header, "X-WR-CALNAME") or _value(header, "NAME"))
        zones = {_value(text, "TZID"): text for text in document.parts.pop("VTIMEZONE", [])}
        zones = {id: text for id, text in zones.items() if id not in self._known_zones}
        if (own := _value(header, "X-RETINUE-KIND")) in _NOUNS and name:
            self._collection(_KINDS["VEVENT" if own == "calendar" else "VTODO"], name, header)
        for component, texts in document.parts.items():
            if not (kind := _KINDS.get(component)):
                self.batch.skipped[f"{component} is neither an event nor a reminder"] += len(texts)
                continue
            items = defaultdict(list)
            for text in texts:
                if not (uid := _value(text, "UID")):
                    uid = stable_id(re.sub(r"(?im)^(DTSTAMP|UID)[:;].*\n", "", text))
                    text = re.sub(r"(?im)^UID:.*\n", "", text).replace("\r\n", f"\r\nUID:{uid}\r\n", 1)
                items[uid].append(text)
            # A lone invitation goes to the usual calendar, and a nameless export to one named after its file.
            title = name or (PurePosixPath(source.name).stem if len(items) > 1 else "")
            for done, (uid, parts) in enumerate(items.items()):
                self.batch.progress(source.name, done / len(items))
                try:
                    ics, calendar = _checked(parts, zones, _value(header, "X-WR-TIMEZONE"))
                except (ValueError, TypeError, KeyError, AttributeError, OverflowError, AssertionError) as error:
                    self.batch.skipped[f"{_NOUNS[kind]} {_fault(error)}"] += 1
                    continue
                self._take(kind, title, header, Item(collection="", uid=uid, ics=ics), calendar, named=bool(name))

    def _take(self, kind: Kind, title: str, header: str, item: Item, calendar: Calendar, *, named: bool) -> None:
        """The same UID in another calendar is another item, unless it was moved there or its file names none."""
        store, summary = self.data.store, ical.text(ical.master(calendar), "SUMMARY")
        id = stable_id(kind, title.casefold(), item.uid)
        home = (
            Collections(store, kind).exact(title)
            if (twins := store.select(Item, "uid = ? ORDER BY id != ?", item.uid, id))
            else None
        )
        stored = ((old, ical.parse(old.ics)) for old in twins)
        old, current = next(
            (
                (old, parsed)
                for old, parsed in stored
                if old.id == id
                or (home and old.collection == home.id)
                or (not named and ical.text(ical.master(parsed), "SUMMARY") == summary)
            ),
            (None, None),
        )
        id, changes = old.id if old else id, self.batch.changes
        at, known = self._taken.get(id, (None, _age(current) if current else None))
        if known and _age(calendar) <= known:
            self.batch.skipped["already here"] += 1
            return
        if old:
            change = update(old, ics=item.ics)
        else:
            change = add(item.model_copy(update={"id": id, "collection": self._collection(kind, title, header).id}))
        if at is None:
            at = len(changes)
            changes.append(change)
            self.batch.taken[f"{'updated ' * bool(old)}{_NOUNS[kind]}"] += 1
        else:  # another file of this import had an older copy
            changes[at] = change
            self.batch.skipped["older copy"] += 1
        self._taken[id] = at, _age(calendar)

    def _collection(self, kind: Kind, name: str, header: str) -> Collection:
        collections, settings = Collections(self.data.store, kind), self.data.settings
        name = (
            name or collections.default(settings.default_calendar if kind == "calendar" else settings.default_list).name
        )
        if (key := (kind, name.casefold())) not in self._collections:
            if not (found := collections.exact(name)):
                found = collections.new(name, len(self._collections))
                if colour := re.match(r"#[0-9a-fA-F]{6}", _value(header, "X-APPLE-CALENDAR-COLOR")):
                    found = found.model_copy(update={"colour": colour[0]})
                found = found.model_copy(update={"hidden": bool(_value(header, "X-RETINUE-HIDDEN"))})
                self.batch.changes.append(add(found))
            self._collections[key] = found
        return self._collections[key]


def _checked(parts: list[str], zones: dict[str, str], default_zone: str) -> tuple[str, Calendar]:
    """An item's text, once it is known to index and expand."""
    # Slips that real apps make: spaces in a rule's lists, and a stray T after a time.
    body = re.sub(r"(?m)^RRULE:.*", lambda rule: rule[0].replace(" ", ""), "".join(parts))
    body = re.sub(r"(?m)^((?:DTSTART|DTEND|DUE)\b.*\dT\d{6})T(?=\r)", r"\1", body)
    used = {id: text for id, text in zones.items() if id.replace("\\", "") in body.replace("\\", "")}
    ics = ical.document([*used.values(), body])
    for id, text in used.items():
        # Exchange gives different zones this same name, and icalendar remembers the first that it sees.
        if re.search(r"custom(ized time zone)?$", id, re.I):
            ics = re.sub(rf'(TZID[:=]"?{re.escape(id)})(?=["\r:;])', rf"\1 {stable_id(text)[:6]}", ics)
    calendar = ical.parse(ics)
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
    _age(calendar)
    if (master := ical.master(calendar)).name == "VEVENT" and index.is_series(calendar):
        start = index.span(master)[0]
        recurring_ical_events.of(calendar).between(start, start + timedelta(days=1))
    return ics, calendar
