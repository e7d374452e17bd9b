"""Dates, times and amounts as the user reads them, in replies and in the window alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from icalendar import vRecur

from integrations.calendar.series import WEEKDAYS
from integrations.clock import Clock, Moment, day_of
from integrations.settings import Settings

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_UNITS = {"HOURLY": "hour", "DAILY": "day", "WEEKLY": "week", "MONTHLY": "month", "YEARLY": "year"}
_NTH = {"1": "first", "2": "second", "3": "third", "4": "fourth", "5": "fifth", "-1": "last"}


def count(amount: float, noun: str, plural: str = "") -> str:
    return f"{number(amount)} {noun if amount == 1 else plural or noun + 's'}"


def number(value: float, places: int = 1) -> str:
    text = f"{value:,.{places}f}"
    return text.rstrip("0").rstrip(".") if places else text


def listing(things: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(things[:-1])} {last} {things[-1]}" if len(things) > 1 else "".join(things)


def dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def duration(length: timedelta) -> str:
    days, minutes = divmod(round(length.total_seconds() / 60), 1440)
    if days and not minutes:
        return count(days, "day")
    hours, minutes = divmod(minutes + 1440 * days, 60)
    return " ".join(filter(None, (f"{hours} h" if hours else "", f"{minutes} min" if minutes or not hours else "")))


def alert(before: timedelta) -> str:
    return f"{duration(abs(before))} {'before' if before > timedelta() else 'after'}" if before else "at the time"


@dataclass(frozen=True)
class Wording:
    clock: Clock
    settings: Settings

    def date(self, day: date) -> str:
        month, year = MONTHS[day.month - 1][:3], "" if day.year == self.clock.today().year else f" {day.year}"
        return f"{day.day} {month}{year}" if self.settings.day_first else f"{month} {day.day}{year and ','}{year}"

    def day(self, moment: Moment) -> str:
        day = day_of(moment)
        return f"{DAYS[day.weekday()][:3]}{'' if self.settings.day_first else ','} {self.date(day)}"

    def relative(self, moment: Moment) -> str:
        """Today, tomorrow or yesterday; otherwise nothing."""
        return {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((day_of(moment) - self.clock.today()).days, "")

    def on(self, first: Moment, last: Moment | None = None) -> str:
        """A day or days, to end a sentence with."""
        if last and day_of(last) != day_of(first):
            return f"from {self.day(first)} to {self.day(last)}"
        return f"{near} ({self.day(first)})" if (near := self.relative(first)) else f"on {self.day(first)}"

    def time(self, at: "datetime | time") -> str:
        if not self.settings.twelve_hours:
            return f"{at.hour:02}:{at.minute:02}"
        return f"{at.hour % 12 or 12}:{at.minute:02} {'AM' if at.hour < 12 else 'PM'}"

    def moment(self, moment: Moment) -> str:
        return f"{self.day(moment)}, {self.time(moment)}" if isinstance(moment, datetime) else self.day(moment)

    def hours(self, start: datetime, end: datetime) -> str:
        if start == end:
            return self.time(start)
        shared = self.settings.twelve_hours and (start.hour < 12) == (end.hour < 12) and start.date() == end.date()
        return f"{self.time(start)[:-3] if shared else self.time(start)}–{self.time(end)}"

    def span(self, start: Moment, end: Moment) -> str:
        if not (isinstance(start, datetime) and isinstance(end, datetime)):
            last = end - timedelta(days=1)
            return f"{self.day(start)}, all day" if last <= start else f"{self.day(start)} – {self.day(last)}"
        if end - start < timedelta(days=1):
            return f"{self.day(start)}, {self.hours(start, end)}"
        return f"{self.moment(start)} – {self.moment(end)}"

    def rule(self, rule: str) -> str:
        if not rule:
            return ""
        recur = vRecur.from_ical(rule)
        unit, every = _UNITS.get(recur["FREQ"][0], "so often"), recur.get("INTERVAL", [1])[0]
        text = f"every {unit}" if every == 1 else f"every {every} {unit}s"
        days = [(str(day)[:-2].lstrip("+"), WEEKDAYS.index(day[-2:])) for day in recur.get("BYDAY", [])]
        names = [f"{_NTH.get(nth, '')} {DAYS[day][: 3 if len(days) > 1 else None]}".strip() for nth, day in days]
        if days and every == 1 and unit in ("day", "week"):
            text = "every weekday" if sorted(day for _, day in days) == [0, 1, 2, 3, 4] else f"every {listing(names)}"
        elif days and "BYSETPOS" not in recur:
            text += f" on {'the ' * bool(days[0][0])}{listing(names)}"
        if "COUNT" in recur:
            return f"{text}, {count(recur['COUNT'][0], 'time')}"
        if "UNTIL" in recur:
            return f"{text} until {self.date(self.clock.local(recur['UNTIL'][0]).date())}"
        return text
