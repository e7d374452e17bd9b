"""Changes that create, edit and delete events: one occurrence, the following ones, or the series."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from typing import Literal

import recurring_ical_events
from icalendar import Calendar, Component
from icalendar import Event as VEvent

from integrations.calendar import ical, series
from integrations.calendar.events import Event, Events
from integrations.calendar.index import is_series, span
from integrations.calendar.records import Item, load_item
from integrations.clock import Moment, later, length
from integrations.errors import UserError
from integrations.store import Change, add, remove, update

Scope = Literal["one", "following", "all"]


@dataclass(frozen=True)
class Details:
    """What an event holds beyond its index. In an edit, None leaves a field as it is."""

    notes: str | None = None
    zone: tzinfo | None = None


class Editor:
    def __init__(self, events: Events) -> None:
        self.events, self.store, self.clock = events, events.store, events.clock

    def details(self, event: Event) -> Details:
        part = self._occurrence(ical.parse(load_item(self.store, event.id).ics), event)
        return Details(ical.text(part, "DESCRIPTION"), getattr(ical.when(part, "DTSTART"), "tzinfo", None))

    def create(self, draft: Event, details: Details | None = None) -> tuple[list[Change], Event]:
        _check(draft)
        part, details = VEvent(), details or Details()
        start = self._as_stored(draft.start, self.clock.now(), details)
        series.put_times(part, start, length(draft.start, draft.end))
        ical.put_rule(part, draft.rule, start)
        _describe(part, Event("", draft.calendar, draft.start, draft.end), draft, details)
        ical.touch(part, self.clock.now())
        item = Item(collection=draft.calendar.id, uid=ical.text(part, "UID"), ics=ical.document([ical.dump(part)]))
        created = replace(draft, id=item.id, series=bool(draft.rule))
        return [*self.events.calendars.ensure(draft.calendar), add(item)], created

    def edit(self, old: Event, new: Event, scope: Scope, details: Details | None = None) -> tuple[list[Change], Event]:
        """Write the fields in which `new` differs from `old`."""
        _check(new)
        item, now, details = load_item(self.store, old.id), self.clock.now(), details or Details()
        calendar = ical.parse(item.ics)
        occurrence, master = self._occurrence(calendar, old), ical.master(calendar)
        start = self._as_stored(new.start, ical.when(occurrence, "DTSTART"), details)
        duration = length(new.start, new.end)
        moved = new.start != old.start or details.zone is not None
        resized = duration != length(old.start, old.end)
        changes = self.events.calendars.ensure(new.calendar)
        if scope == "one" and old.series and (new.rule != old.rule or new.calendar != old.calendar):
            raise UserError("The calendar and the repetition belong to the whole series, not to one occurrence.")

        if not is_series(calendar) or scope == "one" or "RECURRENCE-ID" in master:
            part = series.override(calendar, occurrence) if is_series(calendar) else master
            if moved or resized:
                series.put_times(part, start, duration)
            if new.rule != old.rule:
                ical.put_rule(part, new.rule, start)
            edited = [part]
        else:
            turn = ical.when(occurrence, "RECURRENCE-ID")
            if (moved or resized) and "THISANDFUTURE" in item.ics:
                raise UserError("Another app changed this series part-way through, so I can only move one at a time.")
            # A new pattern cannot be laid over the past, so it starts here.
            repatterned = new.rule != old.rule or (moved and not series.can_shift(master, turn, start))
            if (scope == "following" or repatterned) and not series.is_first(master, turn):
                tail = series.split(calendar, turn, now)
                changes.append(update(item, ics=ical.dump(calendar)))
                calendar, item = tail, Item(collection=item.collection, uid=ical.text(ical.master(tail), "UID"), ics="")
            if moved or resized or repatterned:
                rule = new.rule if new.rule != old.rule else None
                series.retime(calendar, turn, start if moved or repatterned else None, duration, rule)
            edited = ical.parts(calendar)
        for part in edited:
            _describe(part, old, new, details, exception=len(edited) > 1 and part is not ical.master(calendar))
            ical.touch(part, now)
        fields = {"ics": ical.dump(calendar), "collection": new.calendar.id}
        changes.append(update(item, **fields) if item.ics else add(item.model_copy(update=fields)))
        return changes, replace(new, id=item.id, series=is_series(calendar), rule=ical.rule_text(ical.master(calendar)))

    def delete(self, events: list[Event], scope: Scope) -> list[Change]:
        """Several occurrences of one series make one change."""
        changes, now = [], self.clock.now()
        for id in dict.fromkeys(event.id for event in events):
            item = load_item(self.store, id)
            calendar, gone = ical.parse(item.ics), scope == "all"
            for event in (event for event in events if event.id == id):
                if gone := gone or not is_series(calendar):
                    break
                turn = ical.when(self._occurrence(calendar, event), "RECURRENCE-ID")
                if scope == "one":
                    series.exclude(calendar, turn, now)
                elif not (gone := series.is_first(ical.master(calendar), turn)):
                    series.split(calendar, turn, now)
            changes.append(remove(item) if gone or not ical.parts(calendar) else update(item, ics=ical.dump(calendar)))
        return changes

    def _occurrence(self, calendar: Calendar, event: Event) -> Component:
        if not is_series(calendar):
            return ical.master(calendar)
        day, start = timedelta(days=2), self.clock.local(event.start)
        for part in recurring_ical_events.of(calendar, skip_bad_series=True).between(start - day, start + day):
            if self.clock.local(span(part)[0]) == start:
                found: Component = part
                return found
        raise UserError("That occurrence has been changed in the meantime.")

    def _as_stored(self, start: Moment, old: Moment, details: Details) -> Moment:
        """An event keeps its own zone, or stays floating, unless it is given another."""
        if not isinstance(start, datetime):
            return start
        if details.zone or not isinstance(old, datetime):
            return start.astimezone(details.zone or self.clock.zone)
        return start.astimezone(old.tzinfo) if old.tzinfo else self.clock.local(start).replace(tzinfo=None)


def _check(event: Event) -> None:
    if not event.title.strip() and not event.id:
        raise UserError("An event needs a title.")
    if event.end < later(event.start, timedelta(days=event.all_day)):
        raise UserError("An event cannot end before it starts.")


def _describe(part: Component, old: Event, new: Event, details: Details, *, exception: bool = False) -> None:
    """An `exception` of the series keeps a title or place that was its own."""
    for name, before, after in (("SUMMARY", old.title, new.title), ("LOCATION", old.place, new.place)):
        if after != before and (not exception or ical.text(part, name) == before):
            ical.put(part, name, after.strip())
    if new.alerts != old.alerts:
        ical.put_alerts(part, new.alerts)
    if details.notes is not None:
        ical.put(part, "DESCRIPTION", details.notes)
