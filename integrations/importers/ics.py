"""Import iCalendar files. Each item keeps the text that it came with."""

import re
from pathlib import PurePosixPath

from icalendar import Calendar

from integrations.calendar import files, ical
from integrations.calendar.records import Collection, Collections, Item, Kind
from integrations.errors import UserError
from integrations.importers.batch import BadFile, Batch, Importer, Source, decode
from integrations.store import add, stable_id, update

LARGEST_FILE = 200_000_000
_NOUNS = {"calendar": "event", "list": "reminder"}


class IcsImporter(Importer):
    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self._collections: dict[tuple[Kind, str], Collection] = {}
        self._taken: dict[str, tuple[int, tuple[float, int]]] = {}  # by id: the place of its change, and its age

    def recognises(self, source: Source) -> bool:
        start = re.search(rb"^\W{0,4}BEGIN:V(CALENDAR|EVENT|TODO)", source.head.replace(b"\0", b""), re.I | re.M)
        name = source.name.lower()
        return name.endswith((".ics", ".ical")) or bool(start and (start.start() < 4 or not name.endswith(".md")))

    def read(self, source: Source) -> None:
        # A fold may fall inside a character, so the bytes are unfolded first.
        text = decode(re.sub(rb"\r?\n[ \t](?!\0)", b"", source.read(LARGEST_FILE)))
        try:
            documents = list(files.documents(text))
        except UserError as error:
            raise BadFile(str(error)) from error
        if not documents:
            raise BadFile("It is not an iCalendar file: there is no BEGIN:VCALENDAR in it.")
        for document in documents:
            self._read_document(source, document)

    def _read_document(self, source: Source, document: files.Document) -> None:
        header, name = "\n".join(document.lines), document.property("X-WR-CALNAME") or document.property("NAME")
        for kind in files.KINDS.values():
            if name and document.property("X-RETINUE-KIND") == kind:
                self._collection(kind, name, header)
        for component in document.parts.keys() - {*files.KINDS, "VTIMEZONE"}:
            self.batch.skipped[f"{component} is neither an event nor a reminder"] += len(document.parts[component])
        items = document.items()
        # A lone invitation goes to the usual calendar, and a nameless export to one named after its file.
        title = name or (PurePosixPath(source.name).stem if len(items) > 1 else "")
        for done, (kind, uid, texts) in enumerate(items):
            self.batch.progress(source.name, done / len(items))
            try:
                ics, calendar = document.read(texts)
            except files.BadItem as fault:
                self.batch.skipped[f"{_NOUNS[kind]} {fault}"] += 1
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
        at, known = self._taken.get(id, (None, files.age(current) if current else None))
        if known and files.age(calendar) <= known:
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
        self._taken[id] = at, files.age(calendar)

    def _collection(self, kind: Kind, name: str, header: str) -> Collection:
        collections, settings = Collections(self.data.store, kind), self.data.settings
        name = (
            name or collections.default(settings.default_calendar if kind == "calendar" else settings.default_list).name
        )
        if (key := (kind, name.casefold())) not in self._collections:
            if not (found := collections.exact(name)):
                found = collections.new(name, len(self._collections))
                if colour := re.match(r"#[0-9a-fA-F]{6}", files.value(header, "X-APPLE-CALENDAR-COLOR")):
                    found = found.model_copy(update={"colour": colour[0]})
                found = found.model_copy(update={"hidden": bool(files.value(header, "X-RETINUE-HIDDEN"))})
                self.batch.changes.append(add(found))
            self._collections[key] = found
        return self._collections[key]
