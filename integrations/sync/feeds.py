"""Read-only subscriptions to an .ics or webcal address."""

import re
import ssl
from urllib.parse import urlsplit

import httpx

from integrations.calendar import files
from integrations.calendar.records import Item
from integrations.errors import UserError
from integrations.importers.batch import decode
from integrations.store import Store, add, new_id, remove, update
from integrations.sync import secrets
from integrations.sync.engine import SUSPICIOUS, Tally
from integrations.sync.links import Link, links
from integrations.sync.remote import SyncError, checked_url

LARGEST = 50_000_000
_PRIVATE = re.compile(r"\?|private|secret|token|[A-Za-z0-9]{24}", re.I)  # an address that is itself the password
_IN_KEYRING = "keyring:"


def subscribe(store: Store, address: str, name: str = "") -> Link:
    url, id = checked_url(re.sub(r"^webcals?://", "https://", address.strip(), flags=re.I)), new_id()
    if links(store, "url = ?", url):
        raise SyncError("You already subscribe to that address.")
    document, tag = _download(url, "")
    assert document
    if private := _PRIVATE.search(url):
        secrets.keep(id, url)
    name = name or document.property("X-WR-CALNAME") or urlsplit(url).hostname or "Subscription"
    link = Link(id, None, _IN_KEYRING if private else url, name, read_only=True)
    link.mirror(store, "calendar")
    _mirror(store, link, document, tag, Tally())
    return link


def refresh(store: Store, link: Link, tally: Tally) -> None:
    document, tag = _download(secrets.recall(link.id, link.name) if link.url == _IN_KEYRING else link.url, link.tag)
    if document:
        _mirror(store, link, document, tag, tally)


def _download(url: str, tag: str) -> tuple[files.Document | None, str]:
    """No document if it has not changed since `tag`."""
    host, content = urlsplit(url).hostname, bytearray()
    hooks = {"request": [lambda request: checked_url(str(request.url))]}  # each redirect is checked too
    try:
        with (
            httpx.Client(
                follow_redirects=True, timeout=60, event_hooks=hooks, verify=ssl.create_default_context()
            ) as client,
            client.stream("GET", url, headers={"If-None-Match": tag} if tag else {}) as response,
        ):
            if tag and response.status_code == 304:
                return None, tag
            if response.status_code != 200:
                raise SyncError(f"{host} answered {response.status_code} for the subscription.")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > LARGEST:
                    raise SyncError(f"The calendar at {host} is over {LARGEST // 10**6} MB.")
    except httpx.HTTPError as error:
        raise SyncError(f"{host} could not be reached.") from error
    try:
        (document, *_) = files.documents(decode(re.sub(rb"\r?\n[ \t]", b"", content)))
    except (UserError, ValueError) as error:
        raise SyncError(f"What {host} sent is not a whole iCalendar file.") from error
    return document, response.headers.get("ETag", "")


def _unstamped(ics: str) -> str:
    """Many feeds stamp every event with the time of the download."""
    return re.sub(r"(?m)^DTSTAMP.*\n", "", ics)


def _mirror(store: Store, link: Link, document: files.Document, tag: str, tally: Tally) -> None:
    stored = {item.uid: item for item in store.select(Item, "collection IN (?, ?)", link.calendar, link.list)}
    link.halted = not document.items() and len(stored) >= SUSPICIOUS
    changes = []
    for kind, uid, texts in document.items():
        old = stored.pop(uid, None)
        if old and _unstamped("".join(texts)) in _unstamped(old.ics):
            continue
        try:
            ics, _ = document.read(texts)
        except files.BadItem as fault:
            tally.problems.append(f"{link.name}: skipped an item {fault}.")
            continue
        if not old or _unstamped(ics) != _unstamped(old.ics):
            changes.append(
                update(old, ics=ics) if old else add(Item(collection=link.mirror(store, kind), uid=uid, ics=ics))
            )
    with store.transaction():
        if not link.halted:
            link.tag = tag
            if changes := [*changes, *map(remove, stored.values())]:
                store.commit(changes, "Synced", by_user=False)
        link.save(store)
    tally.counts["received"] += len(changes)
