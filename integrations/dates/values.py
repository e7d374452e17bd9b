"""The result of reading a phrase, and the partial values it is built from."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo

from integrations.errors import UserError

DAY = timedelta(days=1)
WEEK = timedelta(weeks=1)


class DateError(UserError):
    """A date phrase that cannot be read with confidence."""


@dataclass(frozen=True)
class When:
    """What a phrase says; whatever it leaves out is None."""

    day: date | None = None  # of a repetition, the first occurrence that is not past
    last_day: date | None = None  # inclusive
    start: time | None = None  # wall time in `zone`, or in the user's zone
    end: time | None = None  # on `last_day` if there is one; otherwise end <= start means the next day
    zone: ZoneInfo | None = None
    length: timedelta | None = None
    rule: str | None = None  # an RRULE value without UNTIL
    until: date | None = None  # inclusive end of the repetition
    all_day: bool = False
    part: tuple[time, time] | None = None  # a part of the day named without a clock time
    guessed: bool = False  # am or pm of `start` was not said

    @property
    def full_rule(self) -> str:
        """The RRULE value with its end; empty if it does not repeat."""
        rule = self.rule or ""
        if "MONTHLY" in rule and self.day and self.day.day == 31 and "BY" not in rule.replace(";BYMONTHDAY=31", ""):
            rule = rule.replace(";BYMONTHDAY=31", "") + ";BYMONTHDAY=-1"  # or shorter months would have none
        return f"{rule};UNTIL={self.until:%Y%m%d}" if rule and self.until else rule


class Context(NamedTuple):
    now: datetime
    day_first: bool = False
    week_start: int = 0
    past: bool = False
    near: datetime | None = None

    @property
    def today(self) -> date:
        return self.now.date()

    @property
    def base(self) -> date:
        return (self.near or self.now).date()


class Clock(NamedTuple):
    minutes: int  # since 00:00; the word "midnight" is 1440
    form: Literal["bare", "12h", "24h"]


class Part(NamedTuple):
    """A part of the day, in hours."""

    opens: float
    closes: float
    usual: float


class Length(NamedTuple):
    """Months and days are kept apart from hours because neither has a fixed size."""

    months: int = 0
    days: int = 0
    seconds: float = 0

    @property
    def delta(self) -> timedelta:
        return timedelta(self.days, round(self.seconds))


class Said(NamedTuple):
    """The facts in some of a phrase. They merge in any order and are resolved once all are known."""

    span: tuple[date, date] | None = None
    weekday: int | None = None
    lean: str | None = None  # the word before the weekday: this, next, last or coming
    nth: int | None = None  # which such weekday of the month; -1 is the last
    number: int | None = None  # day of the month; -1 is the last
    month: int | None = None
    year: int | None = None
    rough: bool | None = None  # "in two weeks" lets a weekday pick another day of that week
    starting: bool | None = None  # a period only opens a repetition, and does not close it
    till: "Said | None" = None
    start: Clock | None = None
    end: Clock | None = None
    instant: datetime | None = None  # counted from now, so exact in any zone
    crosses: bool | None = None  # `start` is on the first day and `end` on the last
    needs_start: bool | None = None
    part: Part | None = None
    all_day: bool | None = None
    zone: ZoneInfo | None = None
    length: Length | None = None  # in hours and minutes
    stay: Length | None = None  # in days or more
    freq: str | None = None
    interval: int | None = None
    weekdays: frozenset[int] | None = None
    skipped: frozenset[int] | None = None
    recurs: bool | None = None  # repeats, though no frequency was named
    numbers: frozenset[int] | None = None
    times: int | None = None

    def merge(self, *others: "Said | None") -> "Said":
        facts: dict[str, Any] = self._asdict()
        for other in filter(None, others):
            for name, new in zip(self._fields, other, strict=True):
                if new is not None:
                    facts[name] = new if facts[name] in (None, new) else _reconcile(name, facts[name], new)
        return Said(**facts)


def _reconcile(name: str, old: Any, new: Any) -> Any:
    if name == "part" and max(old.opens, new.opens) < min(old.closes, new.closes):
        return min(old, new, key=lambda part: part.closes - part.opens)
    if name == "span":
        inner, outer = sorted((old, new), key=lambda span: span[1] - span[0])
        if outer[0] <= inner[0] and inner[1] <= outer[1]:
            return inner
    if name in ("start", "end") and {old.form, new.form} > {"bare"} and old.minutes % 720 == new.minutes % 720:
        return new if old.form == "bare" else old
    kinds = {
        "times": "start end part instant",
        "lengths": "length stay",
        "time zones": "zone",
        "repetitions": "freq interval",
    }
    kind = next((kind for kind, names in kinds.items() if name in names.split()), "days")
    raise DateError(f"That names two different {kind}, and I need just one.")


def refuse(message: str) -> Any:
    """Raise from inside an expression."""
    raise DateError(message)
