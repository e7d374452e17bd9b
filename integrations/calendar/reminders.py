"""Reminders: reading them, and the changes that add, edit and complete them."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from icalendar import Calendar, Component, Todo

from integrations.calendar import ical, todo
from integrations.calendar.index import sort_order
from integrations.calendar.records import Collection, Collections, Item, load_item
from integrations.clock import Moment
from integrations.errors import UserError
from integrations.store import Change, Store, add, remove, update

PRIORITIES = {"none": 0, "high": 1, "medium": 5, "low": 9}


@dataclass(frozen=True)
class Reminder:
    title: str
    list: Collection
    due: Moment | None = None
    rule: str = ""
    priority: int = 0
    notes: str = ""
    position: float = 0
    id: str = ""
    done: bool = False
    alerts: tuple[timedelta, ...] = ()

    @property
    def urgent(self) -> bool:
        return 0 < self.priority < PRIORITIES["medium"]

    def overdue(self, now: datetime) -> bool:
        limit = now if isinstance(self.due, datetime) else now.date()
        return not self.done and self.due is not None and self.due < limit


class Reminders:
    def __init__(self, store: Store) -> None:
        self.store, self.clock = store, store.clock
        self.lists = Collections(store, "list")

    def open(self) -> list[Reminder]:
        return self._select("done IS NULL ORDER BY position, todos.rowid")

    def completed(self, limit: int = -1) -> list[Reminder]:
        return self._select("done IS NOT NULL ORDER BY done DESC LIMIT ?", limit)

    def containing(self, text: str, limit: int) -> list[Reminder]:
        words = text.lower().split()[:8]
        tests = " AND ".join(["instr(lower(title || ' ' || notes), ?)"] * len(words)) or "0"
        return self._select(f"{tests} ORDER BY done IS NOT NULL, done DESC LIMIT ?", *words, limit)

    def get(self, id: str) -> Reminder | None:
        return next(iter(self._select("item = ?", id)), None)

    def by_due(self, reminders: Sequence[Reminder]) -> list[Reminder]:
        return sorted(reminders, key=lambda one: self.clock.local(one.due).timestamp() if one.due else float("inf"))

    def _select(self, where: str, *values: object) -> list[Reminder]:
        lists = {found.id: found for found in self.lists.all()}
        rows = self.store.sql.execute(
            f"""SELECT title, collection, due, rule, priority, notes, position, item, done, alerts
            FROM todos JOIN items ON id = item WHERE {where}""",
            values,
        )
        return [
            Reminder(
                *(title, lists[collection], self._due(due), rule, priority, notes, position, id, done is not None),
                tuple(timedelta(seconds=offset) for offset in json.loads(alerts)) if alerts != "[]" else (),
            )
            for title, collection, due, rule, priority, notes, position, id, done, alerts in rows
        ]

    def _due(self, text: str | None) -> Moment | None:
        return self.clock.parse(text) if text else None

    def add(self, drafts: Sequence[Reminder]) -> tuple[list[Change], list[Reminder]]:
        """The changes that add `drafts`, which share a list, at its end; and the drafts with their ids."""
        changes, added, now = self.lists.ensure(drafts[0].list), [], self.clock.now()
        (last,) = self.store.sql.execute("SELECT coalesce(max(position), 0) FROM todos WHERE done IS NULL").fetchone()
        for position, draft in enumerate(drafts, max(int(last) + 1, sort_order(now))):
            part, draft = Todo(), replace(draft, position=position)
            todo.reopen(part)
            _write(part, Reminder("", draft.list), draft)
            ical.touch(part, now)
            item = Item(collection=draft.list.id, uid=ical.text(part, "UID"), ics=ical.document([ical.dump(part)]))
            changes.append(add(item))
            added.append(replace(draft, id=item.id))
        return changes, added

    def edit(self, old: Reminder, new: Reminder) -> list[Change]:
        """Write the fields in which `new` differs."""
        change, _ = self._rewrite(old, lambda calendar: _write(ical.master(calendar), old, new), new.list)
        return [*self.lists.ensure(new.list), change]

    def complete(self, reminder: Reminder) -> tuple[Change, Reminder]:
        change, calendar = self._rewrite(reminder, lambda found: todo.complete(found, self.clock.now()), reminder.list)
        if "COMPLETED" in ical.master(calendar) or not (due := todo.current_due(calendar)):
            return change, replace(reminder, done=True)
        return change, replace(reminder, due=self._due(due.isoformat()))

    def reopen(self, reminder: Reminder) -> tuple[Change, Reminder]:
        change, _ = self._rewrite(reminder, lambda calendar: todo.reopen(ical.master(calendar)), reminder.list)
        return change, replace(reminder, done=False)

    def reorder(self, reminders: Sequence[Reminder]) -> list[Change]:
        """Put `reminders` in this order, in the places that they hold between them."""
        changes, position = [], float("-inf")
        for reminder, place in zip(reminders, sorted(one.position for one in reminders), strict=True):
            position = max(place, position + 1)
            if position != reminder.position:
                changes += self.edit(reminder, replace(reminder, position=position))
        return changes

    def delete(self, reminder: Reminder) -> Change:
        return remove(load_item(self.store, reminder.id))

    def _rewrite(self, old: Reminder, edit: Callable[[Calendar], None], into: Collection) -> tuple[Change, Calendar]:
        item = load_item(self.store, old.id)
        calendar = ical.parse(item.ics)
        edit(calendar)
        ical.touch(ical.master(calendar), self.clock.now())
        return update(item, ics=ical.dump(calendar), collection=into.id), calendar


def _write(part: Component, old: Reminder, new: Reminder) -> None:
    if new.title != old.title:
        ical.put(part, "SUMMARY", new.title.strip())
    if "SUMMARY" not in part and (old.title or not old.id):
        raise UserError("A reminder needs a title.")
    if new.rule and not new.due:
        raise UserError("A reminder that repeats needs a date.")
    if new.rule != old.rule and new.due:
        ical.put_rule(part, new.rule, new.due)
    if (new.due, new.rule) != (old.due, old.rule):
        todo.put_due(part, new.due)
    if new.priority != old.priority:
        ical.put(part, "PRIORITY", new.priority or None)
    if new.notes != old.notes:
        ical.put(part, "DESCRIPTION", new.notes)
    if new.position != old.position:
        ical.put(part, "X-APPLE-SORT-ORDER", str(int(new.position)))
