"""The one reader of CSV files. A Layout says which columns hold what."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from functools import cache, cached_property
from itertools import islice

from integrations.importers.batch import BadFile, NeedsChoice, decode
from integrations.importers.fitness import cells
from integrations.importers.fitness.haul import Haul, Unreadable, tidy

SIZE_LIMIT = 100_000_000
TITLE_LINES = 30
_DATES = ("day", "start", "end")
_BLANKS = {"", "-", "--", "n/a", "na", "nan", "null", "none"}


@dataclass(frozen=True)
class Layout:
    """`needs` and `may` map fields to column names, with "|" between choices. A unit in a name is the usual one."""

    source: str
    builds: Sequence[Callable[["Row"], None]]
    needs: Mapping[str, str]
    may: Mapping[str, str] = field(default_factory=dict)
    unless: str = ""  # columns that show the file to be something else
    # A layout whose columns any table might have takes others beside them only from a file with this in its name.
    named: str = ""


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    unit: str


@dataclass(frozen=True)
class Header:
    layout: Layout
    columns: dict[str, Column]
    line: int
    separator: str
    width: int


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip()


def _name(title: str) -> tuple[str, str]:
    """Both "weight_lbs" and "Weight (lb)" are ("weight", "lb")."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", _plain(title)).casefold())
    unit = cells.UNITS[words.pop()] if len(words) > 1 and words[-1] in cells.UNITS else ""
    return "".join(words), unit


@cache
def _choices(titles: str) -> list[tuple[str, str]]:
    return [_name(title) for title in titles.split("|")]


def _columns(layout: Layout, present: Mapping[str, Column]) -> dict[str, Column]:
    return {
        key: Column(column.index, column.title, column.unit or usual)
        for key, titles in {**layout.needs, **layout.may}.items()
        for name, usual in reversed(_choices(titles))
        if (column := present.get(name))
    }


def find_header(text: str, file_name: str, layouts: Sequence[Layout]) -> Header:
    """The first line that has all that some layout needs, whatever the separator."""
    nearest: tuple[float, int, list[str], str] = (0, 0, [], "")
    for number, line in enumerate(islice(io.StringIO(text[:100_000], newline=None), TITLE_LINES), 1):
        separator = max(",;\t|", key=line.count)
        titles = [title.strip() for title in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
        named = [(*_name(title), index) for index, title in enumerate(titles) if title]
        present = {name: Column(index, titles[index], unit) for name, unit, index in reversed(named)}
        for layout in layouts:
            if layout.unless and any(name in present for name, _ in _choices(layout.unless)):
                continue
            columns = _columns(layout, present)
            if layout.named not in file_name.rpartition("/")[2].lower() and len(columns) < len(present):
                continue
            missing = [choices.partition("|")[0] for key, choices in layout.needs.items() if key not in columns]
            if not missing:
                return Header(layout, columns, number, separator, len(titles))
            advice = f"To be read as {layout.source or 'Retinue'} data, it needs {_listed(missing)} too."
            score = len(columns) / len(missing) if len(columns) > 1 else 0
            if (score, len(present)) > nearest[:2]:
                nearest = score, len(present), titles, advice
    score, count, titles, advice = nearest
    if not count:
        raise BadFile("It has no row of column names.")
    if not score:
        advice = "It needs “date” and either “exercise” and “reps”, or “food” and “kcal”, or “minutes” of sleep."
    raise BadFile(f"Its columns are {_listed([title for title in titles if title])}, which I don't know. {advice}")


def _listed(titles: Sequence[str]) -> str:
    more = f" and {len(titles) - 20} more" if len(titles) > 20 else ""
    return ", ".join(f"“{tidy(title)[:40]}”" for title in titles[:20]) + more


def read_table(haul: Haul, layouts: Sequence[Layout]) -> None:
    table = Table(haul, decode(haul.file.read(SIZE_LIMIT)), layouts)
    if not table.rows:
        haul.remarks.append(f"{haul.file.name} has column names but no rows.")
    for count, (line, values) in enumerate(table.rows, 1):
        if count % 2000 == 0:
            haul.progress(count / len(table.rows))
        if values is None:
            with haul.row(line):
                raise Unreadable("cells that don't fit the columns")
            continue
        for build in table.header.layout.builds:
            with haul.row(line):
                build(Row(table, line, values))


class Table:
    def __init__(self, haul: Haul, text: str, layouts: Sequence[Layout]) -> None:
        self.haul, self.header = haul, find_header(text, haul.file.name, layouts)
        self.rows = list(self._split(io.StringIO(text, newline="").readlines()))

    def _split(self, lines: list[str]) -> Iterator[tuple[int, dict[str, str] | None]]:
        header, at = self.header, self.header.line
        while at < len(lines):
            rest = (lines[index] for index in range(at, len(lines)))
            reader = csv.reader(rest, delimiter=header.separator, skipinitialspace=True, strict=True)
            try:
                values, length = next(reader), reader.line_num
                fits = not any(value.strip() for value in values[header.width :])
            except csv.Error:  # a stray quote must not swallow the rows below it
                line = lines[at][: csv.field_size_limit()]
                values, length = next(csv.reader([line], delimiter=header.separator, skipinitialspace=True)), 1
                fits = len(values) == header.width
            if any(value.strip() for value in values):
                values += [""] * (header.width - len(values))
                yield at + 1, {key: values[column.index] for key, column in header.columns.items()} if fits else None
            at += length

    def _cells(self, *, dates: bool) -> set[str]:
        rows = (values for _, values in self.rows if values)
        return {_plain(cell) for values in rows for key, cell in values.items() if (key in _DATES) == dates}

    @cached_property
    def mark(self) -> str:
        return cells.decimal_mark(self._cells(dates=False)) or ("." if self.header.separator == "," else "")

    @cached_property
    def order(self) -> str | None:
        return cells.date_order(self._cells(dates=True)) or self.haul.batch.options.dates


class Row:
    """A row's cells, by the layout's fields. A field that the file lacks is empty."""

    def __init__(self, table: Table, line: int, values: dict[str, str]) -> None:
        self.table, self.line, self.values = table, line, values
        self.haul, self.source = table.haul, table.header.layout.source

    def text(self, key: str) -> str:
        return tidy(self.values.get(key, ""))

    def word(self, key: str) -> str:
        return _plain(self.values.get(key, "")).casefold().rstrip(".")

    def flag(self, key: str) -> bool:
        return self.word(key) in ("1", "1.0", "true", "yes", "wahr", "vrai", "verdadero", "late_nap")

    def unit(self, key: str) -> str:
        """What the column's name, or else the row's own cell for the purpose, says."""
        column, word = self.table.header.columns.get(key), self.word(f"{key}_unit")
        if word and word not in cells.UNITS:
            raise self.unreadable(f"{key}_unit")
        return (column.unit if column else "") or cells.UNITS.get(word, "")

    def quantity(self, key: str, usual: str = "") -> tuple[float | None, str]:
        text, unit = self.word(key), self.unit(key) or usual
        if text in _BLANKS:
            return None, unit
        try:
            return cells.quantity(text, unit, self.table.mark)
        except cells.TwoWays:
            raise BadFile(
                f"“{text}” on line {self.line:,} could be a decimal or thousands. "
                "Save the file without thousands separators, or with fewer than three decimals."
            ) from None
        except (ValueError, KeyError):
            raise self.unreadable(key) from None

    def number(self, key: str, unit: str = "") -> float | None:
        value, given = self.quantity(key, unit)
        if value is None or not unit or given == unit:
            return value
        try:
            return round(cells.convert(value, given, unit), 4)
        except ValueError:
            raise self.unreadable(key) from None

    def written(self, key: str) -> datetime:
        text = _plain(self.values[key])
        try:
            return cells.moment(text, self.table.order)
        except cells.TwoWays:
            message = f"In “{text}” on line {self.line:,}, either the day or the month could come first."
            raise NeedsChoice(message, "dates", ("dmy", "mdy")) from None
        except (ValueError, OverflowError):
            raise self.unreadable(key) from None

    def day(self, key: str = "day") -> date:
        return self.written(key).date()

    def moment(self, key: str) -> datetime:
        moment = self.written(key)
        if not moment.tzinfo and (zone := re.fullmatch(r"utc(?:z|([-+])(\d\d?):?(\d\d))?", self.word("zone"))):
            offset = timedelta(hours=int(zone[2] or 0), minutes=int(zone[3] or 0))
            return moment.replace(tzinfo=timezone(-offset if zone[1] == "-" else offset))
        return self.haul.local(moment)

    def unreadable(self, key: str) -> Unreadable:
        return Unreadable(f"no readable “{self.table.header.columns[key].title}”")
