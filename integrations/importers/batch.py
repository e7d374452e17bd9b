"""What one import has gathered so far. Importers add to it; it is committed as one step."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import BinaryIO, Literal

from integrations.errors import UserError
from integrations.store import Change, Record, add
from integrations.userdata import UserData

Progress = Callable[[str, float], None]  # what is being read, and how much of it is done; it may raise to cancel


class BadFile(UserError):
    """The file cannot be imported; the message names the cause."""


class NeedsChoice(BadFile):
    """The file can be read in two ways, and the user has to say which: a field of Options, and its values."""

    def __init__(self, message: str, option: str, values: tuple[str, ...]) -> None:
        super().__init__(message)
        self.option, self.values = option, values


def decode(content: bytes) -> str:
    from charset_normalizer import from_bytes  # slow to import

    readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    if (text := min(readings, key=lambda one: "utf_8" not in one.could_be_from_charset, default=None)) is None:
        raise BadFile("It is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(text)


@dataclass(frozen=True)
class Options:
    unit: Literal["kg", "lb"] | None = None  # for weights in a file that names no unit; distances follow it
    dates: Literal["dmy", "mdy"] | None = None  # for dates such as 03/04/2027, when no row decides it


@dataclass(frozen=True)
class Source:
    """A file, on disk or in an archive."""

    name: str  # its path below the folder or archive that was given, with forward slashes
    size: int
    head: bytes  # its first 16 KB
    open: Callable[[], BinaryIO]
    location: str = ""  # where it is on this machine
    modified: float = 0

    def read(self, limit: int) -> bytes:
        if self.size > limit:
            raise BadFile(
                f"It is {self.size / 1e6:,.0f} MB, and files of this kind can be up to {limit / 1e6:,.0f} MB."
            )
        with self.open() as content:
            return content.read(limit)


@dataclass
class Batch:
    data: UserData
    options: Options = field(default_factory=Options)
    progress: Progress = lambda _name, _done: None
    changes: list[Change] = field(default_factory=list)
    taken: Counter[str] = field(default_factory=Counter)  # by singular noun: "event", "set", "night"
    skipped: Counter[str] = field(default_factory=Counter)  # by reason: "already here"
    remarks: list[str] = field(default_factory=list)  # whole sentences, such as what could not be carried over

    def add(self, record: Record, noun: str) -> None:
        self.changes.append(add(record))
        self.taken[noun] += 1


class Importer:
    """Reads one family of formats. One is made for each import."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.data = batch, batch.data

    def recognises(self, source: Source) -> bool:
        """Whether this is a file of its own, by `source.head`."""
        raise NotImplementedError

    def read(self, source: Source) -> None:
        """Take in a file that it recognises. On BadFile, nothing of that file may have been taken."""
        raise NotImplementedError

    def finish(self) -> None:
        """Called after the last file, for records that have to be compared across files."""
