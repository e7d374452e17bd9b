"""Decides between am and pm."""

from datetime import time

from integrations.dates.values import Clock, Context, DateError, Part, Said

_HALF, _FULL = 720, 1440
_WAKING = range(7 * 60, 23 * 60 + 31)


def wall(minutes: float) -> time:
    return time(*divmod(int(minutes) % _FULL, 60))


def settle_clocks(context: Context, said: Said, *, today: bool) -> tuple[int | None, int | None, bool]:
    """Start and end in minutes, and whether the start is a guess. A start of 1440 or more is on the next day."""
    start, end, part = said.start, said.end, said.part
    if start is None:
        return None, end and _alone(context, end, part, today), False
    if start.form == "bare" and end and end.form != "bare" and not said.crosses:
        first = end.minutes - ((end.minutes - start.minutes) % _HALF or _HALF)
        literal = end.form == "24h" and end.minutes > start.minutes and start.minutes >= 6 * 60
        return start.minutes if literal else first % _FULL, end.minutes, False
    first = _alone(context, start, part, today)
    guessed = start.form == "bare" and not part
    if end is None or end.form != "bare":
        return first, end and end.minutes, guessed
    if said.crosses and said.span and (said.span[1] - said.span[0]).days > (first >= 18 * 60):
        return first, _usual(end), guessed
    last = first + ((end.minutes - first) % _HALF or _HALF)
    if guessed and last > _FULL and 5 * 60 <= first - _HALF < 7 * 60:
        return first - _HALF, last - _HALF, True  # "6 to 2" is an early shift, not a late night
    return first, last, guessed


def _usual(clock: Clock) -> int:
    am = clock.minutes % _HALF
    return am if am >= 7 * 60 else am + _HALF


def _alone(context: Context, clock: Clock, part: Part | None, today: bool) -> int:
    if part:
        return _in_part(clock, part)
    if clock.form != "bare":
        return clock.minutes
    am = clock.minutes % _HALF
    pm, now = am + _HALF, context.now.hour * 60 + context.now.minute
    if today and context.past and 4 * 60 <= am <= now < pm:
        return am
    if today and not context.past and am < now:
        return pm
    if context.near:
        near = context.near.hour * 60 + context.near.minute
        readings = [m for m in (_usual(clock), am, pm) if m in _WAKING or abs(m - near) <= 90]
        return min(readings or [pm], key=lambda m: abs(m - near))
    return _usual(clock)


def _in_part(clock: Clock, part: Part) -> int:
    """Each part claims twelve hours; a night's run on past midnight."""
    opens = 0 if part.closes <= 12 else 11 * 60
    if part.opens >= 17:
        opens = 16 * 60 if part.closes == 24 else 13 * 60
    if clock.form == "bare":
        return opens + (clock.minutes - opens) % _HALF
    if part.opens >= 17 and _HALF < clock.minutes < opens:
        return clock.minutes
    minutes = opens + (clock.minutes - opens) % _FULL
    if minutes > opens + _HALF + (180 if part.closes == 24 else 0):
        raise DateError("That time is not in that part of the day.")
    return minutes
