"""Import files, folders and zip archives as one step that can be undone."""

import os
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import partial
from pathlib import Path, PurePosixPath
from typing import BinaryIO, cast

from integrations.importers.batch import BadFile, Batch, Importer, NeedsChoice, Options, Progress, Source
from integrations.importers.fitness import FitnessImporter
from integrations.importers.ics import IcsImporter
from integrations.importers.notes import SIDECAR, NotesImporter
from integrations.userdata import UserData

HEAD = 16_384
MOST_FILES = 200_000
LARGEST_ARCHIVE = 50_000_000_000  # unpacked
_READ_ERRORS = (BadFile, OSError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


@dataclass
class Report:
    batch: Batch
    problems: list[str] = field(default_factory=list)  # one for each file that could not be read
    choice: NeedsChoice | None = None
    commit: int | None = None

    @property
    def headline(self) -> str:
        taken = [f"{number:,} {_plural(noun, number)}" for noun, number in self.batch.taken.items() if number]
        return f"Imported {', '.join(taken)}" if taken else "Nothing new was imported"

    @property
    def text(self) -> str:
        skipped = [f"Skipped {number:,}: {reason}." for reason, number in self.batch.skipped.most_common(12) if number]
        return "\n".join([f"{self.headline}.", *skipped, *dict.fromkeys(self.batch.remarks)])


def _plural(noun: str, number: int) -> str:
    return (
        noun
        if number == 1
        else f"{noun[:-1]}ies"
        if noun.endswith("ty")
        else noun
        if noun.endswith("s")
        else f"{noun}s"
    )


def import_paths(
    data: UserData, paths: Sequence[Path], options: Options | None = None, progress: Progress | None = None
) -> Report:
    """A file that cannot be read stops no other. If one needs a choice, nothing is imported until it is made."""
    batch = Batch(data, options or Options(), progress or (lambda _name, _done: None))
    importers: list[Importer] = [IcsImporter(batch), FitnessImporter(batch), NotesImporter(batch)]
    report = Report(batch)
    for path in paths:
        try:
            for source in _sources(path, report):
                _read(source, importers, report, given=source.location == str(path.resolve()))
        except _READ_ERRORS as error:
            report.problems.append(f"{path}: {_cause(error)}")
    if report.choice:
        return replace(report, batch=Batch(data))
    for importer in importers:
        importer.finish()
    if batch.changes:
        batch.progress("Saving", 1.0)
        report.commit = data.store.commit(batch.changes, report.headline)
        # Expand series now, so that the first look at the calendar does not have to.
        data.events.between(data.clock.today() - timedelta(days=45), data.clock.today() + timedelta(days=100))
    return report


def _cause(error: Exception) -> str:
    return f"{error.strerror}." if isinstance(error, OSError) and error.strerror else str(error)


def _read(source: Source, importers: list[Importer], report: Report, *, given: bool) -> None:
    report.batch.progress(source.name, 0.0)
    try:
        if importer := next((importer for importer in importers if importer.recognises(source)), None):
            importer.read(source)
        elif given:
            raise BadFile(
                "It is empty." if not source.size else "It is not a calendar, notes or fitness file that Retinue knows."
            )
        else:
            report.batch.skipped["file of another kind"] += 1
    except _READ_ERRORS as error:
        report.choice = report.choice or (error if isinstance(error, NeedsChoice) else None)
        report.problems.append(f"{source.name}: {_cause(error)}")


def _wanted(name: str) -> bool:
    """Hidden files are other apps' settings, and __MACOSX is a copy of each file's attributes."""
    return not any(part.startswith((".", "__MACOSX")) and part != SIDECAR for part in PurePosixPath(name).parts)


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _sources(path: Path, report: Report) -> Iterator[Source]:
    if not path.is_dir():
        yield from _file(path, path.name)
        return
    seen = 0
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(filter(_wanted, folders))
        for name in sorted(filter(_wanted, names)):
            if (seen := seen + 1) > MOST_FILES:
                raise BadFile(f"It has more than {MOST_FILES:,} files, and the rest were not read.")
            inner = Path(folder, name).relative_to(path).as_posix()
            try:
                yield from _file(path / inner, inner)
            except _READ_ERRORS as error:
                report.problems.append(f"{_printable(inner)}: {_cause(error)}")


def _file(path: Path, name: str) -> Iterator[Source]:
    status = path.stat()
    if not path.is_file():
        raise BadFile("It is not an ordinary file.")
    with path.open("rb") as content:
        head = content.read(HEAD)
    if not head.startswith(b"PK\x03\x04"):
        yield Source(
            _printable(name), status.st_size, head, lambda: path.open("rb"), str(path.resolve()), status.st_mtime
        )
        return
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir() and _wanted(member.filename)]
        if len(members) > MOST_FILES or sum(member.file_size for member in members) > LARGEST_ARCHIVE:
            raise BadFile(f"An archive can hold up to {MOST_FILES:,} files and {LARGEST_ARCHIVE / 1e9:.0f} GB.")
        if any(member.flag_bits & 1 for member in members):
            raise BadFile("The archive has a password. Unpack it first.")
        if any(member.filename == "[Content_Types].xml" for member in members):
            raise BadFile("It is an Office document. Save it as CSV or plain text first.")
        for member in members:
            with archive.open(member) as content:
                head = content.read(HEAD)
            yield Source(member.filename, member.file_size, head, partial(_open, archive, member))


def _open(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> BinaryIO:
    return cast(BinaryIO, archive.open(member))
