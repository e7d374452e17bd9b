"""Rules for named time zones."""

from collections.abc import Callable
from functools import lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from integrations.dates.chart import Rule, same
from integrations.dates.values import Context, Said

# People write "PST" all year round, so an abbreviation means its region and not a fixed offset.
_SHORT = {
    "UTC": "utc|gmt|z|zulu",
    "America/Los_Angeles": "pt|pst|pdt|pacific",
    "America/Denver": "mt|mst|mdt|mountain",
    "America/Chicago": "ct|cst|cdt|central",
    "America/New_York": "et|est|edt|eastern",
    "America/Anchorage": "akst|akdt",
    "Pacific/Honolulu": "hst",
    "Europe/London": "bst",
    "Europe/Paris": "cet|cest",
    "Europe/Athens": "eet|eest",
    "Asia/Kolkata": "ist",
    "Asia/Singapore": "sgt",
    "Asia/Hong_Kong": "hkt",
    "Asia/Tokyo": "jst",
    "Asia/Seoul": "kst",
    "Australia/Sydney": "aest|aedt|aet",
    "Pacific/Auckland": "nzst|nzdt|nzt",
}
_PLACES = {
    "America/Los_Angeles": "la|sf|san francisco|seattle|california|west coast",
    "America/New_York": "ny|nyc|boston|miami|washington dc|dc|atlanta|east coast",
    "America/Chicago": "dallas|houston|austin|texas",
    "America/Phoenix": "arizona",
    "America/Anchorage": "alaska",
    "Pacific/Honolulu": "hawaii",
    "Europe/London": "uk|british|england",
    "Europe/Dublin": "irish|ireland",
    "Europe/Paris": "france|french|central european",
    "Europe/Berlin": "germany|german|munich",
    "Europe/Madrid": "spain|spanish|barcelona",
    "Europe/Rome": "italy|italian|milan",
    "Asia/Kolkata": "india|indian|delhi|mumbai|bangalore",
    "Asia/Shanghai": "china|beijing",
    "Asia/Tokyo": "japan",
    "Asia/Seoul": "korea",
    "Pacific/Auckland": "nz|new zealand",
}
_REGIONS = ("Europe", "America", "Asia", "Australia", "Africa", "Pacific", "Atlantic", "America/Argentina")


@lru_cache(maxsize=256)
def _zone(name: str) -> Said | None:
    known = [key for key, names in (*_SHORT.items(), *_PLACES.items()) if name in names.split("|")]
    for key in known or [f"{region}/{name.title().replace(' ', '_')}" for region in _REGIONS]:
        try:
            return Said(zone=ZoneInfo(key))
        except (ZoneInfoNotFoundError, OSError, ValueError):
            continue
    return None


def _place(_: Context, *words: str | None) -> Said | None:
    return _zone(" ".join(filter(None, words)))


def _named(name: str) -> Callable[[Context], Said | None]:
    return lambda _: _zone(name)


def _offset(sign: int, hours: int) -> Said | None:
    # The Etc zones count westwards, the opposite way to UTC offsets.
    return Said(zone=ZoneInfo(f"Etc/GMT{-sign * hours:+}")) if -12 <= sign * hours <= 14 else None


RULES: list[Rule] = [
    *(("ZONE", names, _named(names.split("|")[0])) for names in _SHORT.values()),
    ("PIECE", "in? ZONE standard|daylight? time|timezone? zone?", same),
    ("PIECE", "in? WORD WORD? time|timezone zone?", _place),
    ("PIECE", "utc|gmt and N", lambda c, n: _offset(1, n)),
    ("PIECE", "utc|gmt - N", lambda c, n: _offset(-1, n)),
    ("PIECE", "my|local time", lambda c: Said()),
]
