"""Calendar arithmetic: from what was said about a day to the day itself."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from integrations.dates.values import DAY, WEEK, Context, DateError, Length, Said
from integrations.dates.words import MONTHS, WEEKDAYS

Span = tuple[date, date]


def on(day: date) -> Said:
    return Said(span=(day, day))


def shift(day: date, length: Length, sign: int = 1) -> date:
    if length.months:
        first, last = month_of(day, sign * length.months)
        day = first.replace(day=min(day.day, last.day))
    return day + sign * timedelta(length.days)


def week_of(day: date, ahead: int = 0, week_start: int = 0) -> Span:
    first = day - timedelta((day.weekday() - week_start) % 7) + ahead * WEEK
    return first, first + 6 * DAY


def month_of(day: date, ahead: int = 0) -> Span:
    year, month = divmod(day.year * 12 + day.month - 1 + ahead, 12)
    first = date(year, month + 1, 1)
    return first, (first + 31 * DAY).replace(day=1) - DAY


def after(day: date, weekday: int) -> date:
    return day + timedelta((weekday - day.weekday() - 1) % 7 + 1)


def leaning(context: Context, day: date, *, past: bool = False) -> Context:
    """A context in which bare days are counted from `day`."""
    return context._replace(now=datetime.combine(day, time(), context.now.tzinfo), past=past, near=None)


def names_day(said: Said) -> bool:
    return any(fact is not None for fact in (said.span, said.weekday, said.number, said.month, said.year))


def settle(context: Context, said: Said, *, today_counts: bool = False) -> Span:
    """The first and last day meant. `today_counts` lets a bare weekday be today."""
    if said.span:
        return _within(said, week_of(said.span[0]) if said.rough and said.weekday is not None else said.span)
    if said.number is None and said.month is None and said.year is None:
        if said.weekday is None or said.nth:
            raise DateError("I need to know which month that is in." if said.nth else "That names no day.")
        day = _weekday(context, said.weekday, said.lean, today_counts)
        return day, day
    if said.month is None and said.year is not None:
        year = date(said.year, 1, 1), date(said.year, 12, 31)
        return _within(said, year)
    first, last = _dated(context, said)
    if said.weekday is not None and first != last:
        return _within(said, (first, last))
    if said.weekday not in (None, first.weekday()):
        raise _disagreement(first, said)
    return first, last


def _weekday(context: Context, weekday: int, lean: str | None, today_counts: bool) -> date:
    today = context.today
    if lean == "next":
        return week_of(today, 1)[0] + weekday * DAY
    if lean == "last":
        return after(today - 8 * DAY, weekday)
    if lean == "coming":
        return after(today, weekday)
    if context.past:
        return after(today - WEEK, weekday)
    if context.near and not lean:
        day = week_of(context.base)[0] + weekday * DAY
        if day > today or (day == today and today_counts):
            return day
        return after(max(context.base, today), weekday)
    return after(today - DAY if lean or today_counts else today, weekday)


def _dated(context: Context, said: Said) -> Span:
    today, past = context.today, context.past or (said.lean == "last" and not said.nth)
    if said.year:
        origin = date(said.year, 1, 1)
    else:
        origin = max(context.base, today) if said.month is None and not past else today
    # Eight years always hold a February 29th.
    for ahead in range(12) if said.year else range(0, -97, -1) if past else range(97):
        month = month_of(origin, ahead)
        if said.month not in (None, month[0].month):
            continue
        days = list(_matching(said if said.nth else Said(number=said.number), month))
        if days and (said.year or (days[0] <= today if past else days[-1] >= today)):
            return days[0], days[-1]
    name = MONTHS[said.month - 1].title() if said.month else "A month"
    year = f" {said.year}" if said.year else ""
    raise DateError(f"{name}{year} has no {ordinal(said.number) if said.number is not None else 'such day'}.")


def _matching(said: Said, span: Span) -> Iterator[date]:
    for n in range(span[0].toordinal(), span[1].toordinal() + 1):
        day = date.fromordinal(n)
        if (
            said.weekday in (None, day.weekday())
            and said.month in (None, day.month)
            and said.year in (None, day.year)
            and (said.number in (None, day.day) or (said.number == -1 and (day + DAY).day == 1))
            and (said.nth in (None, (day.day + 6) // 7) or (said.nth == -1 and (day + WEEK).day < 8))
        ):
            yield day


def _within(said: Said, span: Span) -> Span:
    if said.weekday is None and said.number is None and said.month is None and said.year is None:
        return span
    days = list(_matching(said, span))
    if not days:
        if span[0] == span[1]:
            raise _disagreement(span[0], said)
        raise DateError(f"There is no such day between {spoken(span[0])} and {spoken(span[1])}.")
    if (days[-1] - days[0]).days >= len(days):
        raise DateError("That could be several days, and I need just one.")
    return days[0], days[-1]


def _disagreement(day: date, said: Said) -> DateError:
    if said.weekday is None or said.weekday == day.weekday():
        return DateError("That names two different days, and I need just one.")
    return DateError(f"{spoken(day)} is a {WEEKDAYS[day.weekday()].title()}, not a {WEEKDAYS[said.weekday].title()}.")


def between(context: Context, left: Said, right: Said) -> Span:
    """A range of days, whose vaguer end is counted from the other."""
    if not left.span and not left.year and (right.year or (right.number and right.month and not left.month)):
        last = settle(context, right)[1]
        first = settle(leaning(context, last, past=True), left)[0]
    else:
        first = settle(context, left)[0]
        last = closing(context, first, right)
        if left.month and left.weekday is None and first > context.today:
            begun = settle(context._replace(past=True), left)[0]
            if (ends := closing(context, begun, right)) >= context.today and ends != last:
                first, last = begun, ends  # a range that is under way is this year's
    if last < first:
        raise DateError("That range ends before it starts.")
    return first, last


def closing(context: Context, first: date, said: Said) -> date:
    if said.lean in ("next", "last"):
        last = settle(context, said)[1]
        return last + WEEK if said.lean == "next" and last <= first else last
    return settle(leaning(context, first), said)[1]


def spoken(day: date) -> str:
    return f"{MONTHS[day.month - 1].title()} {day.day}"


def ordinal(n: int) -> str:
    return f"{n}{'th' if n // 10 == 1 else {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 10, 'th')}"
