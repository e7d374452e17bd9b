"""Calendars and lists, and the items in them."""

import sqlite3
from itertools import chain, count
from typing import ClassVar, Literal

from integrations.errors import UserError
from integrations.matching import key_words, match
from integrations.store import Change, Conflict, Record, Store, add, remove, update

Kind = Literal["calendar", "list"]
COLOURS = ("#4f7df3", "#e8833a", "#2fa36b", "#c257c9", "#d9534f", "#1e9fb3", "#b8901f", "#7b6fe0")
_USUAL = {"calendar": ("Personal", "Home", "Calendar"), "list": ("Reminders", "Tasks", "To do", "Inbox")}


class Collection(Record):
    TABLE: ClassVar = "collections"

    kind: Kind
    name: str
    colour: str
    hidden: bool = False


class Item(Record):
    """All components with one UID, as a VCALENDAR of their own."""

    TABLE: ClassVar = "items"

    collection: str
    uid: str
    ics: str


class Collections:
    """The calendars, or the lists."""

    def __init__(self, store: Store, kind: Kind) -> None:
        self.store, self.kind = store, kind

    def all(self) -> list[Collection]:
        return self.store.select(Collection, "kind = ? ORDER BY name COLLATE NOCASE", self.kind)

    def exact(self, name: str) -> Collection | None:
        return next((found for found in self.all() if found.name.casefold() == name.casefold()), None)

    def named(self, phrase: str) -> list[Collection]:
        if found := self.exact(phrase):
            return [found]
        return match(phrase, self.all(), lambda found: found.name).sure if key_words(phrase) else []

    def new(self, name: str, offset: int = 0) -> Collection:
        """A collection that is not stored yet."""
        if not (name := name.strip()):
            raise UserError(f"A {self.kind} needs a name.")
        if self.exact(name):
            raise UserError(f"There is already a {self.kind} called {name}.")
        return Collection(kind=self.kind, name=name, colour=COLOURS[(len(self.all()) + offset) % len(COLOURS)])

    def default(self, preferred: str) -> Collection:
        """Where things go when the user names no place; not stored yet if there is none."""
        locked = {id for (id,) in self.store.sql.execute(f"SELECT {self.kind} FROM links WHERE read_only")}
        usable = [one for one in self.all() if one.id not in locked]
        chosen = [one for one in usable if one.id == preferred]
        usual = [one for name in _USUAL[self.kind] for one in usable if one.name.casefold() == name.casefold()]
        # An unnamed event fits the only calendar, but an unnamed reminder does not belong among the groceries.
        only = usable * (self.kind == "calendar" and len(usable) == 1)
        return next(iter(chosen + usual + only), None) or self.new(self.free_name(_USUAL[self.kind][0]))

    def free_name(self, name: str) -> str:
        return next(one for one in chain([name], (f"{name} {n}" for n in count(2))) if not self.exact(one))

    def ensure(self, collection: Collection) -> list[Change]:
        return [] if self.store.get(Collection, collection.id) else [add(collection)]

    def rename(self, collection: Collection, name: str) -> Change:
        same = name.strip().casefold() == collection.name.casefold()
        return update(collection, name=name.strip() if same else self.new(name).name)

    def delete(self, collection: Collection) -> list[Change]:
        return [*map(remove, self.store.select(Item, "collection = ?", collection.id)), remove(collection)]


def load_item(store: Store, id: str) -> Item:
    if not (item := store.get(Item, id)):
        raise UserError("That has been deleted in the meantime.")
    return item


def refuse_read_only(sql: sqlite3.Connection, change: Change) -> None:
    query = """SELECT name FROM links WHERE read_only
        AND (?1 IN (calendar, list) OR (SELECT collection FROM items WHERE id = ?2) IN (calendar, list))"""
    if found := sql.execute(query, [(change.after or {}).get("collection"), change.id]).fetchone():
        raise Conflict(f"{found[0]} is read-only, so nothing was changed.")
