"""Numbers, units and dates, as apps and spreadsheets spell them."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache, lru_cache

from integrations.fitness.records import KILOGRAMS, KILOMETRES

MINUTES = {"min": 1, "s": 1 / 60, "ms": 1 / 60_000, "h": 60}
SCALES = (KILOGRAMS, KILOMETRES, MINUTES, {"kcal": 1, "kj": 1 / 4.184}, {"g": 1, "oz": 28.349523125}, {"bpm": 1})
_SPELLINGS = {
    "kg": "kgs kilogram kilograms",
    "lb": "lbs pound pounds",
    "km": "kilometer kilometers kilometre kilometres",
    "mi": "mile miles",
    "m": "meter meters metre metres",
    "yd": "yard yards",
    "min": "mins minute minutes",
    "s": "sec secs second seconds",
    "h": "hr hrs hour hours",
    "kcal": "cal calories",
    "g": "gram grams",
    "bpm": "count/min",
}
UNITS = {word: unit for scale in SCALES for unit in scale for word in [unit, *_SPELLINGS.get(unit, "").split()]}

_QUANTITY = re.compile(r"([-+]?[\d.,](?:[\d.,' ]*\d)?(?:e[-+]?\d+)?)\.? ?([a-z]*)\.?")
_TWO_WAYS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_DAY_AND_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-]) ?(\d\d?)\2 ?(?:\d{4}|\d\d)(?!\d)")
_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl", "tr", "ru")


class TwoWays(ValueError):
    """The value has two readings, and nothing decides between them."""


def convert(value: float, unit: str, to: str) -> float:
    for scale in SCALES:
        if unit in scale and to in scale:
            return value * scale[unit] / scale[to]
    raise ValueError(unit)


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that these cells show to be the decimal one, if they agree."""
    found = (re.fullmatch(r"-?[\d.,' ]*([.,])\d+", cell) for cell in cells if not _TWO_WAYS.fullmatch(cell))
    marks = {match[1] for match in found if match and match[0].count(match[1]) == 1}
    return marks.pop() if len(marks) == 1 else ""


def quantity(text: str, unit: str, mark: str) -> tuple[float, str]:
    """Read "1.050,5", "72.5 kg" or "1:05:00". `unit` is the column's, and `mark` the file's decimal mark if known."""
    text = text.lower().replace("−", "-").replace("’", "'")
    if unit in MINUTES and (clock := re.fullmatch(r"(\d+):(\d\d):(\d\d)|(\d+) ?h ?(\d+) ?m(?:in)?", text)):
        hours, minutes, seconds = (int(part) for part in [*filter(None, clock.groups()), "0"][:3])
        return hours * 60 + minutes + seconds / 60, "min"
    if not (match := _QUANTITY.fullmatch(text)):
        raise ValueError(text)
    digits, unit = re.sub(r"[' ](?=\d{3})", "", match[1]), UNITS[match[2]] if match[2] else unit
    if two_ways := _TWO_WAYS.fullmatch(digits):
        # Nobody lifts or runs thousands of the first units, or writes thousandths of the second.
        if unit in ("kg", "km", "mi", "h"):
            mark = two_ways[1]
        elif not mark and unit not in ("kcal", "kj", "s", "m", "yd"):
            raise TwoWays(text)
    else:
        mark = next((sign for sign in reversed(digits) if sign in ".," and digits.count(sign) == 1), "")
    whole, _, fraction = digits.partition(mark or "|")
    return float(re.sub(r"[.,](?=\d{3}(?!\d))", "", whole) + (f".{fraction}" if fraction else "")), unit


def date_order(cells: Iterable[str]) -> str | None:
    """Whether these dates show themselves to be "dmy" or "mdy"."""
    found = [(int(match[1]), match[2], int(match[3])) for match in map(_DAY_AND_MONTH.search, cells) if match]
    orders = {"dmy" if a > b else "mdy" for a, _, b in found if min(a, b) <= 12 < max(a, b) <= 31}
    if not orders and any(separator == "." for _, separator, _ in found):
        return "dmy"
    return orders.pop() if len(orders) == 1 else None


@lru_cache(256)  # the sets of a session share their date
def moment(text: str, order: str | None = None) -> datetime:
    """A date or a time, with an offset only if it has one."""
    if re.fullmatch(r"[2-7]\d{4}([.,]\d+)?", text):  # a spreadsheet's count of days
        seconds = round(float(text.replace(",", ".")) * 86400)
        return datetime.fromisoformat("1899-12-30") + timedelta(seconds=seconds)
    text = re.sub(r" ?(?:UTC|GMT)?(?=[-+]\d\d:?\d\d$)", "", text)
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _spelled(text, order)


def _spelled(text: str, order: str | None) -> datetime:
    from dateutil import parser

    day_first = False
    if match := _DAY_AND_MONTH.search(text):
        first, second = int(match[1]), int(match[3])
        if not order and first != second and max(first, second) <= 12:
            raise TwoWays(text)
        day_first = order == "dmy"
    text = re.sub(r"(?<=\d)\.(?= [^\W\d])| de(?= )", "", text)
    text = re.sub(r"([^\W\d]{3,})\.?", lambda word: _english(word[1]), text)
    # Whatever the text leaves out is filled from the default, so two defaults expose half a date.
    one, other = (
        parser.parse(text, default=datetime.fromisoformat(default), dayfirst=day_first, tzinfos=_offset)
        for default in ("2000-01-01", "2004-03-03")
    )
    if one != other:
        raise ValueError(text)
    return one


def _offset(_name: str | None, seconds: int | None) -> int | None:
    return seconds  # an abbreviation such as IST names several zones


@lru_cache(256)
def _english(word: str) -> str:
    names = (_months(language).get(word.lower()) for language in _LANGUAGES)
    return next(filter(None, names), word)


@cache
def _months(language: str) -> dict[str, str]:
    from babel.dates import get_month_names

    english = get_month_names("abbreviated", locale="en")
    spellings = get_month_names("abbreviated", locale=language), get_month_names("wide", locale=language)
    return {name.lower().rstrip("."): english[month] for names in spellings for month, name in names.items()}
