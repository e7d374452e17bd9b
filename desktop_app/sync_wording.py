"""What sync has done and what it asks, as the user reads it."""

from datetime import date, datetime

from desktop_app.wording import Wording
from integrations.sync.choices import Clash
from integrations.sync.engine import Tally
from integrations.sync.links import Link

_FIELDS = {
    "SUMMARY": "title",
    "DTSTART": "time",
    "LOCATION": "place",
    "DESCRIPTION": "notes",
    "RRULE": "repetition",
    "VALARM": "alerts",
}


def summary(tally: Tally) -> str:
    done = ", ".join(f"{number:,} {what}" for what, number in tally.counts.items() if number)
    return f"Synced: {done}." if done else "Nothing was synced." if tally.problems else "Everything is up to date."


def clash(say: Wording, found: Clash) -> str:
    def value(shown: object) -> str:
        if isinstance(shown, date):
            return say.moment(say.clock.local(shown) if isinstance(shown, datetime) else shown)
        return f"“{str(shown)[:80]}”" if shown else "none"

    fields = [
        f"The {_FIELDS.get(name, name.lower())}"
        + (f" is {value(ours)} here and {value(theirs)} there." if ours != theirs and name != "RRULE" else " differs.")
        for name, ours, theirs in found.versions()
    ]
    return f"“{found.title}” was changed both here and on the server. {' '.join(fields)}"


def halt(link: Link) -> str:
    return f"{link.name} is suddenly empty or gone on its server, so its sync has stopped and nothing was deleted here."
