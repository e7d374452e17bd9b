"""Import notes: Markdown and plain text files, Evernote's ENEX and Google Keep's JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from integrations.importers.batch import BadFile, Batch, Importer, Source, decode
from integrations.notes.notebook import LARGEST_NOTE, Note, split_tags, title_from
from integrations.store import new_id, stable_id, update

SIDECAR = ".retinue-notes.json"  # what an export's files cannot say: exact titles, tags, pins and dates
KEPT_APART = {"title", "folder", "tags", "pinned", "trashed", "created", "modified"}
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(?:.*?\r?\n)??---[ \t]*(?:\r?\n|\Z)", re.S)


def _tags_in(front_matter: str) -> str:
    found = re.search(r"^tags?:(.*(?:\n[ \t]*- .*)*)", front_matter, re.M | re.I)
    return ",".join(split_tags(re.sub(r"""\n[ \t]*- |[\[\]"']""", ",", found[1]))) if found else ""


def markdown_fields(text: str) -> dict[str, Any]:
    front = found[0] if (found := _FRONT_MATTER.match(text)) else ""
    return {"body": text[len(front) :], "front_matter": front, "tags": _tags_in(front)}


class NotesImporter(Importer):
    def __init__(self, batch: Batch) -> None:
        super().__init__(batch)
        self._notes: list[tuple[str, Note]] = []
        self._extras: dict[str, dict[str, Any]] = {}
        self._lost: Counter[str] = Counter()

    def recognises(self, source: Source) -> bool:
        text = source.name.lower().endswith((".md", ".markdown", ".txt", SIDECAR))
        return text or _is_keep(source) or b"<en-export" in source.head

    def read(self, source: Source) -> None:
        path = PurePosixPath(source.name)
        try:
            if path.name == SIDECAR:
                for name, fields in json.loads(source.read(100_000_000)).items():
                    self._extras[str(path.parent / name)] = {key: fields[key] for key in KEPT_APART}
            elif path.suffix.lower() in (".md", ".markdown", ".txt") and not source.head.startswith((b"<?xml", b'{"')):
                self._notes.append((source.name, self._markdown(source)))
            elif _is_keep(source):
                self._notes.append(("", self._keep(json.loads(source.read(LARGEST_NOTE)))))
            elif b"<en-export" in source.head:
                self._notes += [("", note) for note in self._evernote(source)]
            else:
                self._notes.append((source.name, self._markdown(source)))
        except (ValueError, KeyError, TypeError, AttributeError, SyntaxError, RecursionError) as error:
            readable = isinstance(error, json.JSONDecodeError | SyntaxError)
            cause = str(error).splitlines()[0] if readable else "a note's fields are missing or of the wrong kind"
            raise BadFile(f"It is damaged: {cause}.") from error

    def _markdown(self, source: Source) -> Note:
        text, path = decode(source.read(LARGEST_NOTE)), PurePosixPath(source.name)
        if "\0" in text:
            raise BadFile("It is not a text file.")
        written = datetime.fromtimestamp(int(source.modified), UTC) if source.modified else self.data.clock.now()
        return Note(
            id=stable_id(source.location or source.name),
            title=path.stem,
            **markdown_fields(text),
            folder="/".join(path.parts[:-1]),
            created=written,
            modified=written,
        )

    def _keep(self, fields: dict[str, Any]) -> Note:
        lines = [f"- [{'x' if item['isChecked'] else ' '}] {item['text']}" for item in fields.get("listContent", [])]
        links = [link["url"] for link in fields.get("annotations", []) if "url" in link]
        body = "\n".join(filter(None, [fields.get("textContent"), *lines, *links])) + "\n"
        self._lost["attachments"] += len(fields.get("attachments", []))
        self._lost["note colours"] += fields.get("color", "DEFAULT") != "DEFAULT"
        self._lost["collaborators"] += len(fields.get("sharees", []))
        edited = fields["userEditedTimestampUsec"]
        tags = [label["name"].replace(",", " ") for label in fields.get("labels", [])]
        return Note(
            id=stable_id("keep", fields.get("createdTimestampUsec", new_id()), fields.get("title")),
            title=fields.get("title") or title_from(re.sub(r"- \[.\] ", "", body)),
            body=body,
            tags=",".join(tags + ["archived"] * fields.get("isArchived", False)),
            pinned=fields.get("isPinned", False),
            trashed=fields.get("isTrashed", False),
            created=datetime.fromtimestamp(fields.get("createdTimestampUsec", edited) // 10**6, UTC),
            modified=datetime.fromtimestamp(edited // 10**6, UTC),
        )

    def _evernote(self, source: Source) -> Iterator[Note]:
        from integrations.importers.evernote import read_enex  # brings lxml, which is slow to import

        with source.open() as content:
            for note in read_enex(content, self.data.clock.now(), self._lost):
                self.batch.progress(source.name, content.tell() / source.size)
                yield note

    @cached_property
    def _present(self) -> Counter[str]:
        """How many stored notes have, or were imported with, each title and text."""
        rows = self.data.store.sql.execute("SELECT title, front_matter, body, origin FROM notes")
        return Counter(digest for *text, origin in rows for digest in {_digest(*text), origin})

    def finish(self) -> None:
        ids = set()
        for name, note in self._notes:
            note = Note.model_validate(dict(note) | self._extras.get(name, {}))
            origin, old = _digest(note.title, note.front_matter, note.body), self.data.notes.get(note.id)
            if self._present[origin] > 0:
                self._present[origin] -= 1
                self.batch.skipped["already here"] += 1
            elif old and old.id not in ids and old.origin == _digest(old.title, old.front_matter, old.body):
                fields = note.model_dump(include={"title", "body", "front_matter", "tags", "modified"})
                self.batch.changes.append(update(old, **fields, origin=origin))
                self.batch.taken["updated note"] += 1
            else:  # new, or edited both here and in the file, and then both texts are kept
                id = new_id() if old or note.id in ids else note.id
                self.batch.add(note.model_copy(update={"id": id, "origin": origin}), "note")
            ids.add(note.id)
        if lost := ", ".join(f"{what} ({number})" for what, number in self._lost.items() if number):
            self.batch.remarks.append(f"Not carried over from the notes: {lost}.")


def _is_keep(source: Source) -> bool:
    return source.head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{") and b'"isTrashed"' in source.head


def _digest(title: str, front_matter: str, body: str) -> str:
    return stable_id(title, (front_matter + body).replace("\r\n", "\n").rstrip())
