"""A CalDAV server, through the caldav library's client. Requests are spelled out, so that each is conditional."""

import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote, unquote, urljoin, urlsplit
from xml.sax.saxutils import escape

import niquests
from caldav.davclient import DAVClient
from caldav.lib import error as dav_errors

from integrations.sync.remote import Folder, Listing, Malformed, Refused, Stale, SyncError, checked_url

TIMEOUT = 120
MOST_PAGES = 1000
_SPACES = {
    "d": "DAV:",
    "c": "urn:ietf:params:xml:ns:caldav",
    "a": "http://apple.com/ns/ical/",
    "s": "http://calendarserver.org/ns/",
}
_XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in _SPACES.items())
_COMPONENTS = {"calendar": "VEVENT", "list": "VTODO"}


def _xml(root: str, inner: str) -> str:
    return f'<?xml version="1.0" encoding="utf-8"?><{root} {_XMLNS}>{inner}</{root}>'


def _find(node: Any, path: str) -> list[Any]:
    return list(node.xpath(path, namespaces=_SPACES))


def _text(node: Any, path: str) -> str:
    return str(next(iter(_find(node, f"{path}/text()")), "")).strip()


def _path(url: str) -> str:
    """Servers spell the same href in different ways."""
    return unquote(urlsplit(url).path)


def _spelled(path: str) -> str:
    return quote(path, safe="/@:+=,")


class Dav:
    def __init__(self, home: str, user: str, password: str, auth: str = "", ca_file: str = "") -> None:
        self.home, self.host = home, urlsplit(home).hostname or ""
        options: dict[str, Any] = {"ssl_verify_cert": ca_file or True, "auth_type": auth or None}
        self._client: Any = DAVClient(
            home, username=user, password=password, timeout=TIMEOUT, enable_rfc6764=False, require_tls=False, **options
        )
        # By default niquests would ask certificate authorities about the server, and take a proxy from the environment.
        self._client.session = niquests.Session(revocation_configuration=None, disable_http3=True)
        self._client.session.trust_env = home.startswith("https")

    @property
    def auth(self) -> str:
        """The scheme that the server asked for. Knowing it saves a request each time."""
        return "digest" if "digest" in type(self._client.auth).__name__.lower() else "basic"

    def _request(self, method: str, url: str, body: str | bytes = "", **headers: str) -> Any:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        try:
            response = self._client.request(url, method, body, named)
        except dav_errors.AuthorizationError as error:
            if "Forbidden" in str(error.reason) and method != "PROPFIND":
                raise Refused("the server forbids it") from error
            raise SyncError(f"{self.host} did not accept the user name and password.") from error
        except dav_errors.RateLimitError as error:
            raise SyncError(f"{self.host} is busy and asks to wait. Changes are kept for the next sync.") from error
        except niquests.exceptions.SSLError as error:
            raise SyncError(
                f"The certificate of {self.host} is not trusted. If it is your own, give its CA file."
            ) from error
        except (OSError, dav_errors.DAVError, SyntaxError) as error:
            raise SyncError(f"{self.host} could not be reached, or did not answer as a CalDAV server.") from error
        if response.status in (301, 302, 303, 307, 308):
            target = urlsplit(urljoin(url, response.headers.get("Location", "")))
            raise SyncError(f"{self.host} redirects to {target.netloc}, which was not given the password.")
        if response.status == 412:
            raise Stale("it has changed on the server")
        if response.status >= 400 and (method, response.status) != ("DELETE", 404):
            raise (Malformed if response.status == 400 else Refused)(f"the server answered {response.status}")
        return response

    def _multi(self, method: str, url: str, body: str, depth: str) -> Any:
        response = self._request(method, url, body, Depth=depth)
        if response.status != 207 or response.tree is None or not _find(response.tree, "/d:multistatus"):
            raise Refused("the server's answer is not CalDAV")
        return response.tree

    def _properties(self, url: str, names: str, depth: str = "0") -> Any:
        inner = "".join(f"<{name}/>" for name in names.split())
        return self._multi("PROPFIND", url, _xml("d:propfind", f"<d:prop>{inner}</d:prop>"), depth)

    def _follow(self, base: str, href: str) -> str:
        """The password goes to the host that the user named; iCloud alone moves each account to a host of its own."""
        old, new = urlsplit(base), urlsplit(url := checked_url(urljoin(base, href)))
        icloud = all((part.hostname or "").endswith(".icloud.com") for part in (old, new))
        if not icloud and (old.scheme, old.netloc.removesuffix(":443")) != (
            new.scheme,
            new.netloc.removesuffix(":443"),
        ):
            raise SyncError(f"{self.host} keeps the calendars at {new.netloc}. If you trust that, add {url} instead.")
        return url

    def discover(self) -> str:
        """The address that holds the user's calendars."""
        for url in (self.home, urljoin(self.home, "/.well-known/caldav")):
            try:
                principal = _text(
                    self._properties(url, "d:current-user-principal"), "//d:current-user-principal/d:href"
                )
                url = self._follow(url, principal)
                if home := _text(self._properties(url, "c:calendar-home-set"), "//c:calendar-home-set/d:href"):
                    return self._follow(url, home)
            except Refused:
                continue
        raise SyncError(f"No CalDAV calendars were found at {self.home}.")

    def folders(self) -> list[Folder]:
        """A ctag can cost the server a pass over every item, so it is asked for only where tokens are missing."""
        names = "d:resourcetype d:displayname a:calendar-color c:supported-calendar-component-set d:sync-token"
        for more in ("", "s:getctag"):
            tree = self._properties(self.home, f"{names} d:current-user-privilege-set {more}", "1")
            found = [self._folder(node) for node in _find(tree, "//d:response[.//d:resourcetype/c:calendar]")]
            if all(folder.tag for folder in found):
                break
        return found

    def _folder(self, node: Any) -> Folder:
        url, components = self._follow(self.home, _text(node, "d:href")), _find(node, ".//c:comp/@name")
        rights = {right.tag.rpartition("}")[2] for right in _find(node, ".//d:privilege/*")}
        colour = re.match("#[0-9a-fA-F]{6}", _text(node, ".//a:calendar-color"))
        return Folder(
            url.rstrip("/") + "/",
            _text(node, ".//d:displayname") or _path(url).rstrip("/").rpartition("/")[2],
            colour[0] if colour else "",
            tuple(kind for kind, name in _COMPONENTS.items() if name in components or not components),
            bool(rights) and rights.isdisjoint({"all", "write", "write-content"}),
            _text(node, ".//d:sync-token") or _text(node, ".//s:getctag"),
        )

    def create(self, slug: str, name: str, colour: str, kind: str) -> str:
        url = f"{self.home.rstrip('/')}/{slug}/"
        properties = (
            f"<d:displayname>{escape(name)}</d:displayname><a:calendar-color>{escape(colour)}FF</a:calendar-color>"
            f'<c:supported-calendar-component-set><c:comp name="{_COMPONENTS[kind]}"/>'
            "</c:supported-calendar-component-set>"
        )
        self._request("MKCALENDAR", url, _xml("c:mkcalendar", f"<d:set><d:prop>{properties}</d:prop></d:set>"))
        return url

    def _members(self, tree: Any, url: str) -> Iterator[tuple[str, Any]]:
        for node in _find(tree, "//d:response"):
            if (href := _path(_text(node, "d:href"))).rstrip("/") != _path(url).rstrip("/") and not href.endswith("/"):
                yield href, node

    def listing(self, url: str, token: str) -> Listing:
        """A token that has expired, or that the server never supported, gives way to a full listing."""
        try:
            return self._changes(url, token)
        except Refused:
            tree = self._properties(url, "d:getetag d:sync-token", "1")
            etags: dict[str, str | None] = {
                href: _text(node, ".//d:getetag") for href, node in self._members(tree, url)
            }
            return Listing(etags, _text(tree, "//d:sync-token"), complete=True)

    def _changes(self, url: str, since: str) -> Listing:
        etags: dict[str, str | None] = {}
        token = since
        for _ in range(MOST_PAGES):
            query = f"<d:sync-token>{escape(token)}</d:sync-token>"
            query += "<d:sync-level>1</d:sync-level><d:prop><d:getetag/></d:prop>"
            tree = self._multi("REPORT", url, _xml("d:sync-collection", query), "0")
            for href, node in self._members(tree, url):
                etags[href] = None if " 404" in _text(node, "d:status") else _text(node, ".//d:getetag")
            if not (token := _text(tree, "/*/d:sync-token")):
                break
            if not _find(tree, "//d:response/d:status[contains(., ' 507')]"):
                return Listing(etags, token, complete=not since)
        raise Refused("the server gives no sync token")

    def fetch(self, url: str, hrefs: Sequence[str]) -> dict[str, tuple[str, str]]:
        wanted = "".join(f"<d:href>{escape(_spelled(href))}</d:href>" for href in hrefs)
        tree = self._multi(
            "REPORT", url, _xml("c:calendar-multiget", f"<d:prop><d:getetag/><c:calendar-data/></d:prop>{wanted}"), "1"
        )
        found = {}
        for href, node in self._members(tree, url):
            if not re.search(" 4(04|10)", _text(node, "d:status")):
                found[href] = _text(node, ".//d:getetag"), "".join(_find(node, ".//c:calendar-data/text()"))
        return found

    def put(self, url: str, href: str, body: bytes, etag: str | None) -> str | None:
        condition = {"If_Match": etag} if etag else {"If_None_Match": "*"}
        response = self._request(
            "PUT", urljoin(url, _spelled(href)), body, Content_Type="text/calendar; charset=utf-8", **condition
        )
        given = response.headers.get("ETag")
        return str(given) if given and not given.startswith("W/") else None

    def delete(self, url: str, href: str, etag: str) -> None:
        self._request("DELETE", urljoin(url, _spelled(href)), If_Match=etag)
