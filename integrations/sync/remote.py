"""What the sync needs of a server, and how that can fail."""

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import urlsplit

from integrations.errors import UserError


class SyncError(UserError):
    """This server cannot be synced with now. Local changes wait."""


class Refused(SyncError):
    """The server would not take one request; others may still work."""


class Malformed(Refused):
    """The server does not accept what was sent as calendar data."""


class Stale(Refused):
    """The item has changed on the server since it was last fetched."""


@dataclass(frozen=True)
class Folder:
    """A collection on the server. `tag` changes whenever its contents do, and is empty if the server has none."""

    url: str
    name: str
    colour: str = ""
    kinds: tuple[str, ...] = ("calendar", "list")
    read_only: bool = False
    tag: str = ""


@dataclass(frozen=True)
class Listing:
    etags: dict[str, str | None]  # by href; None for a deleted item
    token: str
    complete: bool  # everything that is there, rather than what has changed


class Remote(Protocol):
    def folders(self) -> list[Folder]: ...

    def listing(self, url: str, token: str) -> Listing: ...

    def fetch(self, url: str, hrefs: Sequence[str]) -> dict[str, tuple[str, str]]:
        """The ETag and text of those that exist."""

    def put(self, url: str, href: str, body: bytes, etag: str | None) -> str | None:
        """Replace the version `etag`, or with None create. Returns the new ETag if the server gives one."""

    def delete(self, url: str, href: str, etag: str) -> None: ...


def checked_url(url: str) -> str:
    """HTTPS, or plain HTTP on this machine only."""
    try:
        parts = urlsplit(url := url.strip() if "://" in url else f"https://{url.strip()}")
        host, _ = parts.hostname or "", parts.port
    except ValueError as error:
        raise SyncError("That is not a web address.") from error
    if not host or parts.scheme not in ("http", "https"):
        raise SyncError("That is not an https:// address.")
    if parts.username or parts.password:
        raise SyncError("Leave the name and password out of the address.")
    if parts.scheme == "http" and not _is_loopback(host):
        raise SyncError(f"Plain HTTP would send your data to {host} unprotected. Use https://.")
    return url


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
