"""Sync one collection both ways. State is saved with each item, so it can be killed at any point."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from integrations.calendar import files, ical
from integrations.calendar.records import Item, Kind
from integrations.errors import UserError
from integrations.store import Change, Store, add, remove, stable_id, update
from integrations.sync import merge
from integrations.sync.links import Link
from integrations.sync.remote import Folder, Malformed, Refused, Remote, Stale

CHUNK = 500
SUSPICIOUS = 2  # a server that had this many items and now has none may have lost them
ROUNDS = 3


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)  # "sent", "received", "deleted"
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Known:
    """A row of `synced`."""

    href: str
    uid: str
    etag: str | None = None
    base: str | None = None
    sent: str | None = None
    conflict: str = ""


def reconcile(known: Known | None, ours: str | None, theirs: str) -> tuple[str | None, str, list[merge.Key]]:
    """Given the server's new text: the local text (None to stay deleted), the new base, and fields in conflict."""
    base = known.base if known else None
    if known and known.sent and (merge.same(known.sent, theirs) or base is None):
        base = known.sent  # our upload arrived, though its reply did not
    clashes: list[merge.Key] = []
    if merge.same(base, theirs):
        theirs = base or theirs  # only respelled; keeping our text keeps Undo possible
        merged = ours
    elif ours is None or merge.same(base, ours):
        return theirs, theirs, []  # an edit beats a delete
    else:
        merged, clashes = merge.merge(base, ours, theirs)
    if merged and merge.same(merged, theirs):
        agreed = ours if ours and merge.same(ours, theirs) else theirs
        return agreed, agreed, []
    earlier = [(turn, name) for turn, name in json.loads(known.conflict or "[]")] if known else []
    return merged, theirs, merge.differing(merged, theirs, sorted({*clashes, *earlier})) if merged else []


class Syncer:
    def __init__(self, store: Store, remote: Remote, link: Link, tally: Tally) -> None:
        self.store, self.sql, self.remote, self.link, self.tally = store, store.sql, remote, link, tally
        self._token = link.token
        self._touched: set[str] = set()  # what was sent since that token
        self._refused: set[str] = set()

    def run(self, folder: Folder) -> None:
        unchanged = bool(folder.tag) and folder.tag == self.link.tag and not self.link.halted
        tag = folder.tag
        for _ in range(ROUNDS):
            self._pull(listing=not unchanged, tag=tag)
            if self.link.halted or self.link.read_only or (self._push() and not self._touched):
                return
            unchanged, tag = False, ""

    def _known(self, where: str = "1", *values: object) -> list[Known]:
        query = f"SELECT href, uid, etag, base, sent, conflict FROM synced WHERE link = ? AND {where}"
        return [Known(*row) for row in self.sql.execute(query, [self.link.id, *values])]

    def _remember(self, known: Known) -> None:
        values = [self.link.id, known.href, known.uid, known.etag, known.base, known.sent, known.conflict]
        self.sql.execute("INSERT OR REPLACE INTO synced VALUES (?, ?, ?, ?, ?, ?, ?)", values)

    def _forget(self, href: str) -> None:
        self.sql.execute("DELETE FROM synced WHERE link = ? AND href = ?", [self.link.id, href])

    def _local(self, uid: str) -> Item | None:
        found = self.store.select(Item, "uid = ? AND +collection IN (?, ?)", uid, self.link.calendar, self.link.list)
        return found[0] if found else None

    def _pull(self, *, listing: bool, tag: str) -> None:
        link = self.link
        unsure = {known.href for known in self._known("(etag IS NULL OR sent IS NOT NULL)")}
        if not (listing or unsure):
            return
        found = self.remote.listing(link.url, self._token)
        unsure |= self._touched - found.etags.keys()
        rows = self.sql.execute("SELECT href, etag, base IS NOT NULL FROM synced WHERE link = ?", [link.id]).fetchall()
        etags = {href: etag for href, etag, _ in rows}
        gone = {href for href in etags if found.etags.get(href, None if found.complete else "") is None}
        wanted = sorted(
            {href for href, etag in found.etags.items() if etag is not None and (not etag or etag != etags.get(href))}
            | (unsure - gone)
        )
        agreed = {href for href, _, synced in rows if synced}
        link.halted = len(agreed) >= SUSPICIOUS and agreed <= gone and not wanted
        if not link.halted:
            for first in range(0, len(wanted), CHUNK):
                fetched = self.remote.fetch(link.url, chunk := wanted[first : first + CHUNK])
                gone |= set(chunk) - fetched.keys()
                self._receive(fetched)
            self._drop(gone)
            link.token, link.tag = found.token, tag or found.token
            self._token, self._touched = found.token, set()
        link.save(self.store)

    def _receive(self, fetched: dict[str, tuple[str, str]]) -> None:
        readable = list(self._readable(fetched))
        homes = {kind: self.link.mirror(self.store, kind) for kind in {kind for _, _, kind, _, _ in readable}}
        with self.store.transaction():
            changes: dict[str, Change] = {}
            for href, etag, kind, uid, theirs in readable:
                known, item = next(iter(self._known("uid = ?", uid)), None), self._local(uid)
                if uid in changes:
                    continue  # the server has it twice
                text, base, clashes = reconcile(known, item.ics if item else None, theirs)
                if text and item and text != item.ics:
                    changes[uid] = update(item, ics=text)
                elif text and not item:
                    changes[uid] = add(Item(collection=homes[kind], uid=uid, ics=text))
                if known:
                    self._forget(known.href)
                self._remember(Known(href, uid, etag, base, None, json.dumps(clashes) if clashes else ""))
            self._commit(list(changes.values()), "received")

    def _readable(self, fetched: dict[str, tuple[str, str]]) -> Iterator[tuple[str, str, Kind, str, str]]:
        """One that cannot be read is noted, so that it is neither fetched again nor overwritten."""
        for href, (etag, text) in fetched.items():
            try:
                documents = list(files.documents(text))
                if not (items := documents[0].items() if documents else []):
                    raise files.BadItem("that is neither an event nor a to-do")
                kind, uid, texts = items[0]
                yield href, etag, kind, uid, documents[0].read(texts)[0]
            except UserError as fault:
                if "VJOURNAL" not in text:
                    cause = fault if isinstance(fault, files.BadItem) else "that is cut off"
                    self.tally.problems.append(f"{self.link.name}: skipped an item {cause}.")
                with self.store.transaction(durable=False):
                    if not self._known("href = ? AND base IS NOT NULL", href):
                        self._remember(Known(href, "", etag))

    def _drop(self, hrefs: set[str]) -> None:
        """An item that was edited here meanwhile stays, and is uploaded afresh."""
        with self.store.transaction():
            changes = []
            for known in (known for href in hrefs for known in self._known("href = ?", href)):
                if (item := self._local(known.uid)) and not known.conflict and merge.same(item.ics, known.base):
                    changes.append(remove(item))
                self._forget(known.href)
            self._commit(changes, "deleted")

    def _commit(self, changes: list[Change], counted_as: str) -> None:
        if changes:
            self.store.commit(changes, "Synced", by_user=False)
            self.tally.counts[counted_as] += len(changes)

    def _push(self) -> bool:
        """False if the server had moved on, so that another round is needed."""
        homes = [self.link.id, self.link.calendar, self.link.list]
        changed = self.sql.execute(
            """SELECT items.uid FROM items LEFT JOIN synced ON link = ?1 AND synced.uid = items.uid
            WHERE collection IN (?2, ?3) AND base IS NOT ics
            UNION SELECT uid FROM synced WHERE link = ?1 AND base IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM items WHERE items.uid = synced.uid AND +collection IN (?2, ?3))""",
            homes,
        ).fetchall()
        settled = True
        for (uid,) in changed:
            known, item = next(iter(self._known("uid = ?", uid)), None), self._local(uid)
            if self.link.paused(self.store):
                break
            if uid in self._refused:
                continue
            try:
                settled &= self._send(known, item)
            except Stale:
                settled = False
            except Refused as refusal:
                if item and isinstance(refusal, Malformed) and (mended := merge.with_series(item.ics)):
                    self.store.commit([update(item, ics=mended)], "Synced", by_user=False)
                    settled = False
                    continue
                self._refused.add(uid)
                title = ical.text(
                    ical.master(ical.parse(item.ics if item else (known and known.base) or "")), "SUMMARY"
                )
                self.tally.problems.append(f"{self.link.name}: “{title}” was not synced, because {refusal}.")
        return settled

    def _touch(self, href: str) -> None:
        """Some servers compare states, so an older token would hide that another device took back what is sent now.

        It is therefore kept only for the listing that follows the upload.
        """
        if not self._touched:
            self.link.token = self.link.tag = ""
            self.link.save(self.store)
        self._touched.add(href)

    def _send(self, known: Known | None, item: Item | None) -> bool:
        """False if the item has to be fetched before its ETag is known."""
        if known and not known.etag:
            return False
        if not item:
            if known and known.etag:
                self._touch(known.href)
                self.remote.delete(self.link.url, known.href, known.etag)
                with self.store.transaction(durable=False):
                    self._forget(known.href)
                self.tally.counts["sent"] += 1
            return True
        if known and known.conflict and merge.differing(item.ics, known.base or "", json.loads(known.conflict)):
            return True  # it waits for the user's choice
        known = known or Known(f"{unquote(urlsplit(self.link.url).path)}{stable_id(item.uid)}.ics", item.uid)
        body = files.write_file(
            [merge.not_older(item.ics, known.base) if known.base else item.ics], self.store.clock.today()
        )
        with self.store.transaction(durable=False):
            self._remember(Known(known.href, item.uid, known.etag, known.base, item.ics))
        self._touch(known.href)
        try:
            etag = self.remote.put(self.link.url, known.href, body, known.etag)
        except Stale:
            with self.store.transaction(durable=False):  # it did not arrive, and the server's version is wanted
                self._remember(Known(known.href, item.uid, None, known.base))
            raise
        with self.store.transaction(durable=False):
            self._remember(Known(known.href, item.uid, etag, item.ics))
        self.tally.counts["sent"] += 1
        return etag is not None
