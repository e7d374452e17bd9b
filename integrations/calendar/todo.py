"""Due dates of VTODO components, repeating ones included."""

from datetime import UTC, datetime, timedelta

from icalendar import Calendar, Component

from integrations.calendar import ical
from integrations.clock import Moment


def current_due(calendar: Calendar) -> Moment | None:
    """Some apps complete a repeating to-do by moving DUE on, others by adding a completed copy of that turn."""
    todo = ical.master(calendar)
    due, rule = ical.moment(todo, "DUE"), ical.rule_text(todo)
    start = ical.moment(todo, "DTSTART") or due
    if not (rule and start):
        return due
    finished = {
        ical.wall(ical.when(part, "RECURRENCE-ID"), start)
        for part in ical.parts(calendar)
        if "RECURRENCE-ID" in part and ical.text(part, "STATUS").upper() in ("COMPLETED", "CANCELLED")
    }
    due = due or start
    if ical.wall(start, start) not in finished:
        return due
    turn = next((turn for turn in ical.repeats(rule, start) if turn not in finished), None)
    return ical.unwall(turn + (ical.wall(due, start) - ical.wall(start, start)), start) if turn else due


def put_due(todo: Component, due: Moment | None) -> None:
    """Move DUE, with the start and alarms that hang on it. A timed to-do gets an alarm, so that phones ring too."""
    old, start = ical.moment(todo, "DUE"), ical.moment(todo, "DTSTART")
    ical.put(todo, "DUE", due)
    ical.put(todo, "DURATION", None)
    if not due:
        ical.put(todo, "RRULE", None)
        ical.put(todo, "DTSTART", None)
        ical.put_alerts(todo, [])
        return
    if start or "RRULE" in todo:
        lead = timedelta(seconds=max(0, ical.seconds(old) - ical.seconds(start))) if old and start else timedelta()
        ical.put(todo, "DTSTART", due - lead)
    if old:
        ical.move_fixed_alerts(todo, old, due)
    if isinstance(due, datetime) and not todo.walk("VALARM"):
        ical.put_alerts(todo, [timedelta()], "END")


def complete(calendar: Calendar, now: datetime) -> None:
    """Tick it off. A repeating to-do moves on to its next turn that is still ahead."""
    todo, due = ical.master(calendar), current_due(calendar)
    if due and (rule := ical.rule_text(todo)):
        turns = ical.repeats(rule, ical.moment(todo, "DUE") or due)
        if following := turns.after(max(ical.wall(due, due), ical.wall(now, due))):
            recur = ical.every(todo, "RRULE")[0]
            if "COUNT" in recur:
                recur["COUNT"] = [sum(turn >= following for turn in turns)]
            put_due(todo, ical.unwall(following, due))
            return
    ical.put(todo, "STATUS", "COMPLETED")
    ical.put(todo, "COMPLETED", now.astimezone(UTC))
    ical.put(todo, "PERCENT-COMPLETE", 100)


def reopen(todo: Component) -> None:
    ical.put(todo, "STATUS", "NEEDS-ACTION")
    ical.put(todo, "COMPLETED", None)
    ical.put(todo, "PERCENT-COMPLETE", None)
