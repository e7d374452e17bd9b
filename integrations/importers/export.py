"""Write all of the user's data to a folder, in formats that other apps read and that import back whole."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from icalendar import vText
from pathvalidate import sanitize_filename

from integrations.calendar.files import write_file
from integrations.calendar.records import Collection
from integrations.errors import UserError
from integrations.importers.fitness import export_tables
from integrations.importers.notes import KEPT_APART, SIDECAR
from integrations.notes.notebook import Note
from integrations.userdata import UserData

MANIFEST = ".retinue-export.json"  # the files written and their digests, so that only those are ever replaced


def export(data: UserData, folder: Path) -> int:
    """The number of files written. An earlier export in `folder` is replaced; no other file is touched."""
    data.store.sql.execute("BEGIN")  # one moment's data, whatever other processes do meanwhile
    try:
        files = dict(_calendars(data)) | dict(_notes(data)) | export_tables(data)
    finally:
        data.store.sql.rollback()
    try:
        _write(folder, files)
    except OSError as error:
        raise UserError(f"The export to {folder} failed: {error.strerror}.") from error
    return sum(not name.endswith(SIDECAR) for name in files)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _write(folder: Path, files: dict[str, bytes]) -> None:
    earlier: dict[str, str] = {}
    with suppress(FileNotFoundError, ValueError):
        earlier = json.loads((folder / MANIFEST).read_bytes())
    found = {name: _digest((folder / name).read_bytes()) for name in {*earlier, *files} if (folder / name).is_file()}
    digests = {name: _digest(content) for name, content in files.items()}
    for name in files.keys() & found.keys():
        if found[name] not in (earlier.get(name), digests[name]):
            raise UserError(
                f"{folder / name} is not from an earlier export, or was edited since. Choose another folder."
            )
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Everything is written before anything is replaced, so a full disk leaves the earlier export whole.
    staged = {name: (folder / name).with_name(f".{_digest(name.encode())[:16]}.part") for name in [*files, MANIFEST]}
    try:
        for name, path in staged.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(files[name] if name in files else json.dumps(digests).encode())
        for name in earlier.keys() - files.keys():
            if found.get(name) == earlier[name] and (folder / name).resolve().is_relative_to(folder.resolve()):
                (folder / name).unlink()
        for name, path in staged.items():
            path.replace(folder / name)
    finally:
        for path in staged.values():
            path.unlink(missing_ok=True)


def safe_name(name: str) -> str:
    return str(sanitize_filename(name, "-", platform="universal", max_len=150)).lstrip(". ") or "Untitled"


def unused_name(stem: str, suffix: str, taken: set[str]) -> str:
    """A name that no other has, even where file names ignore case."""
    name, number = f"{stem}{suffix}", 1
    while name.casefold() in taken:
        name = f"{stem} ({(number := number + 1)}){suffix}"
    taken.add(name.casefold())
    return name


def _calendars(data: UserData) -> Iterator[tuple[str, bytes]]:
    taken: set[str] = set()
    for collection in data.store.select(Collection, "1 ORDER BY kind, name"):
        rows = data.store.sql.execute("SELECT ics FROM items WHERE collection = ? ORDER BY rowid", [collection.id])
        header = [
            f"X-WR-CALNAME:{vText(collection.name).to_ical().decode()}",
            f"X-APPLE-CALENDAR-COLOR:{collection.colour}",
            f"X-RETINUE-KIND:{collection.kind}",
            *["X-RETINUE-HIDDEN:1"] * collection.hidden,
        ]
        yield (
            unused_name(safe_name(collection.name), ".ics", taken),
            write_file([ics for (ics,) in rows], data.clock.today(), header),
        )


def _notes(data: UserData) -> Iterator[tuple[str, bytes]]:
    taken: set[str] = set()
    extras: dict[str, dict[str, object]] = {}
    for note in data.store.select(Note, "1 ORDER BY created, body"):
        root = "trash" if note.trashed else "notes"
        stem = PurePosixPath(root, *map(safe_name, filter(None, note.folder.split("/"))), safe_name(note.title))
        name = unused_name(str(stem), ".md", taken)
        extras.setdefault(root, {})[name.partition("/")[2]] = note.model_dump(mode="json", include=KEPT_APART)
        yield name, (note.front_matter + note.body).encode()
    for root, fields in extras.items():
        yield f"{root}/{SIDECAR}", json.dumps(fields, indent=1, sort_keys=True).encode()
