"""Keep the notes and a folder of Markdown files, such as an Obsidian vault, the same."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from integrations.errors import UserError
from integrations.importers.batch import decode
from integrations.importers.export import safe_name, unused_name
from integrations.importers.notes import markdown_fields
from integrations.notes.notebook import LARGEST_NOTE, Note
from integrations.store import add, new_id, stable_id
from integrations.sync.engine import Tally
from integrations.sync.remote import SyncError
from integrations.userdata import UserData


@dataclass(frozen=True)
class _Pair:
    """A row of `note_files`: a note and its file as they were when they last agreed."""

    note: str
    path: str
    stamp: str  # the file's size and time
    digest: str  # of the text
    place: str  # the note's folder and title


def link(data: UserData, folder: Path | None) -> None:
    """None unlinks. Either way the notes and the files both stay."""
    if folder and not folder.is_dir():
        raise SyncError(f"{folder} is not a folder.")
    if (name := str(folder.resolve()) if folder else "") != data.settings.notes_folder:
        with data.store.transaction():
            data.store.sql.execute("DELETE FROM note_files")
            data.configure(notes_folder=name)


def _digest(note: Note) -> str:
    return stable_id(note.front_matter + note.body)


def _place(note: Note) -> str:
    return f"{note.folder}/{note.title}"


def _stamp(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def _scan(root: Path) -> dict[str, str]:
    def stop(error: OSError) -> None:
        raise error  # a subfolder that cannot be listed is not an empty one

    found = {}
    for folder, folders, names in os.walk(root, onerror=stop):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (Path(folder, name) for name in names if name.lower().endswith(".md") and name[0] != "."):
            if path.is_file() and path.name.isprintable():
                found[path.relative_to(root).as_posix()] = _stamp(path)
    return found


class FolderSync:
    def __init__(self, data: UserData, tally: Tally) -> None:
        self.data, self.store, self.tally = data, data.store, tally
        self.root = Path(data.settings.notes_folder)

    def run(self) -> None:
        pairs = {row[1]: _Pair(*row) for row in self.store.sql.execute("SELECT * FROM note_files")}
        try:
            self.files = _scan(self.root)
        except OSError as error:
            raise SyncError(f"The notes folder {self.root} cannot be read, so no note was changed.") from error
        if pairs and not self.files and not any(self.root.iterdir()):
            raise SyncError(f"The notes folder {self.root} is empty, as an unmounted disk is, so no note was changed.")
        self.taken = {name.casefold() for name in self.files}
        self.missing = {path: pair for path, pair in pairs.items() if path not in self.files}
        edited = self._edited_notes(pairs)
        for path, stamp in self.files.items():
            if not (pair := pairs.get(path)) or pair.stamp != stamp or pair.note in edited:
                self._guarded(path, self._compare, path, pair)
        for path, pair in self.missing.items():
            self._guarded(path, self._file_gone, pair)
        for note in self.store.select(Note, "NOT trashed AND id NOT IN (SELECT note FROM note_files)"):
            self._guarded(note.title, self._write, note, None)

    def _edited_notes(self, pairs: dict[str, _Pair]) -> set[str]:
        rows = self.store.sql.execute(
            "SELECT id, front_matter || body, folder || '/' || title FROM notes WHERE NOT trashed"
        )
        now = {id: (stable_id(text), place) for id, text, place in rows}
        return {pair.note for pair in pairs.values() if now.get(pair.note) != (pair.digest, pair.place)}

    def _guarded(self, name: str, step: Callable[..., None], *arguments: object) -> None:
        """One bad file stops no other, and a step's database half is kept only if its file half worked."""
        try:
            with self.store.transaction(durable=False):
                step(*arguments)
        except (OSError, UserError) as error:
            self.tally.problems.append(f"{name} was not synced: {getattr(error, 'strerror', None) or error}")

    def _pair(self, note: Note, path: str, stamp: str) -> None:
        values = [note.id, path, stamp, _digest(note), _place(note)]
        self.store.sql.execute("INSERT OR REPLACE INTO note_files VALUES (?, ?, ?, ?, ?)", values)

    def _unpair(self, pair: _Pair) -> None:
        self.store.sql.execute("DELETE FROM note_files WHERE note = ?", [pair.note])

    def _receive(self, note: Note | None, path: str, text: str | None, *, renamed: bool = False) -> Note:
        where = PurePosixPath(path)
        fields = markdown_fields(text) if text is not None else {}
        if renamed or not note:
            fields |= {"title": where.stem, "folder": "/".join(where.parts[:-1])}
        if note:
            tags = fields.pop("tags", "") if fields.get("front_matter") != note.front_matter else None
            change, note = self.data.notes.edit(note, **(fields | {"tags": tags or note.tags, "trashed": False}))
        else:
            written = datetime.fromtimestamp(int((self.root / path).stat().st_mtime), UTC)
            change = add(note := Note(created=written, modified=written, **fields))
        self.store.commit([change], "Synced", by_user=False)
        self.tally.counts["received"] += 1
        return note

    def _compare(self, path: str, pair: _Pair | None) -> None:
        if (self.root / path).stat().st_size > LARGEST_NOTE:
            raise UserError(f"It is over {LARGEST_NOTE // 10**6} MB.")
        stamp, text = _stamp(self.root / path), decode((self.root / path).read_bytes())
        if not pair:
            self._pair(self._adopt(path, text), path, stamp)
            return
        note, file_changed = self.data.notes.get(pair.note), stable_id(text) != pair.digest
        if not file_changed and (not note or note.trashed):
            self._unpair(pair)
            (self.root / path).unlink()
            self.tally.counts["sent"] += 1
        elif not note or (file_changed and _digest(note) != stable_id(text)):
            if note and _digest(note) != pair.digest:  # edited in both places: ours goes on as a note of its own
                copy = note.model_copy(update={"id": new_id(), "title": f"{note.title} (conflict)", "trashed": False})
                self.store.commit([add(copy)], "Synced", by_user=False)
                self.tally.problems.append(f"“{note.title}” was edited in both places. Both texts are kept.")
            self._unpair(pair)
            received = self._receive(note, path, text)
            self._pair(received, path, stamp) if not note or _place(note) == pair.place else self._write(received, pair)
        elif _digest(note) != stable_id(text) or _place(note) != pair.place:
            self._write(note, replace(pair, digest=stable_id(text)))
        else:
            self._pair(note, path, stamp)

    def _adopt(self, path: str, text: str) -> Note:
        """A file that is new here may be one that was renamed, or a note that Retinue has already."""
        for old, pair in self.missing.items():
            if (
                pair.digest == stable_id(text)
                and (note := self.data.notes.get(pair.note))
                and _digest(note) == pair.digest
            ):
                del self.missing[old]
                return self._receive(note, path, None, renamed=True)
        unpaired = "title = ? AND NOT trashed AND id NOT IN (SELECT note FROM note_files)"
        same = (
            one
            for one in self.store.select(Note, unpaired, PurePosixPath(path).stem)
            if _digest(one) == stable_id(text)
        )
        return next(same, None) or self._receive(None, path, text)

    def _file_gone(self, pair: _Pair) -> None:
        """A note that was edited meanwhile stays, and is written again."""
        self._unpair(pair)
        if (note := self.data.notes.get(pair.note)) and not note.trashed and _digest(note) == pair.digest:
            self.store.commit([self.data.notes.edit(note, trashed=True)[0]], "Synced", by_user=False)
            self.tally.counts["deleted"] += 1

    def _write(self, note: Note, pair: _Pair | None) -> None:
        if pair and _place(note) == pair.place:
            path = pair.path
        else:
            self.taken.discard(pair.path.casefold() if pair else "")
            folders = [
                part if (self.root / part).is_dir() and part[0] != "." else safe_name(part)
                for part in note.folder.split("/")
                if part
            ]
            path = unused_name("/".join([*folders, safe_name(note.title)]), ".md", self.taken)
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            if pair:
                (self.root / pair.path).rename(self.root / path)
        if not pair or pair.digest != _digest(note):
            _write_whole((self.root / path).resolve(), (note.front_matter + note.body).encode())
        self._pair(note, path, _stamp(self.root / path))
        self.tally.counts["sent"] += 1


def _write_whole(target: Path, content: bytes) -> None:
    partial = target.with_name(f".{new_id()}.part")
    try:
        with partial.open("wb") as out:
            out.write(content)
            out.flush()
            os.fsync(out.fileno())
        partial.chmod(target.stat().st_mode if target.exists() else 0o600)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
