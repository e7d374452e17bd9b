"""What sync leaves to the user: a field edited in both places, and a server that is suddenly empty."""

import json
from dataclasses import dataclass
from typing import Any

from integrations.calendar import ical
from integrations.calendar.records import Collection, Collections, Item
from integrations.store import Store, remove, update
from integrations.sync import merge
from integrations.sync.accounts import GONE
from integrations.sync.links import Link, links


@dataclass(frozen=True)
class Clash:
    link: str
    item: Item
    theirs: str
    keys: list[merge.Key]

    @property
    def title(self) -> str:
        return ical.text(ical.master(ical.parse(self.item.ics)), "SUMMARY")

    def versions(self) -> list[tuple[str, Any, Any]]:
        """Each field with our value and theirs."""
        return [(key[1], merge.shown(self.item.ics, key), merge.shown(self.theirs, key)) for key in self.keys]


def clashes(store: Store) -> list[Clash]:
    rows = store.sql.execute(
        """SELECT link, items.id, base, conflict FROM synced JOIN links ON links.id = link
        JOIN items ON items.uid = synced.uid AND +collection IN (calendar, list) WHERE conflict != '' ORDER BY href"""
    )
    found = []
    for link, id, theirs, conflict in rows.fetchall():
        if (item := store.get(Item, id)) and (keys := merge.differing(item.ics, theirs, json.loads(conflict))):
            found.append(Clash(link, item, theirs, keys))
    return found


def settle(store: Store, clash: Clash, *, keep_mine: bool) -> None:
    with store.transaction():
        changes = [] if keep_mine else [update(clash.item, ics=merge.take(clash.item.ics, clash.theirs, clash.keys))]
        store.commit(changes, f"Took the server's version of {clash.title}", by_user=not keep_mine)
        unchanged = "link = ? AND uid = ? AND base = ?"
        store.sql.execute(
            f"UPDATE synced SET conflict = '' WHERE {unchanged}", [clash.link, clash.item.uid, clash.theirs]
        )


def halted(store: Store) -> list[Link]:
    return [link for link in links(store, "halted") if not link.paused(store)]


def resume(store: Store, link: Link, *, keep_mine: bool) -> None:
    """Keeping ours uploads them again or, where that cannot be, leaves them as a local calendar."""
    homes = list(filter(None, (store.get(Collection, id or "") for id in (link.calendar, link.list))))
    ends = link.tag == GONE or (keep_mine and link.read_only)
    with store.transaction():
        store.sql.execute("DELETE FROM synced WHERE link = ?", [link.id])
        link.halted, link.token, link.tag = False, "", ""
        link.save(store)
        if ends:
            store.sql.execute("DELETE FROM links WHERE id = ?", [link.id])
        changes = []
        for home in homes * (not keep_mine):
            items = store.select(Item, "collection = ?", home.id)
            changes += Collections(store, home.kind).delete(home) if ends else list(map(remove, items))
        undoable = bool(changes) and (ends or not link.read_only)
        store.commit(changes, f"Emptied {link.name}, as its server is", by_user=undoable)
