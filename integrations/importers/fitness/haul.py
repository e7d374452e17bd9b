"""What one file holds, as records whose ids depend on what they say and not on how the file spells it."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from typing import Any

from pydantic import ValidationError

from integrations.fitness.exercises import canonical
from integrations.fitness.records import Reading, Sleep, Workout
from integrations.importers.batch import Batch, Source
from integrations.store import Record, stable_id

UNNAMED = "Workout"
STRENGTH = "Strength Training"
NAP_MINUTES = 180
_SPORTS = {
    "Running": "run|indoor running|trail running|treadmill running|street running",
    "Walking": "walk",
    "Hiking": "hike",
    "Cycling": "bike|biking|outdoor bike|ride|road biking|road cycling",
    "Swimming": "swim|lap swimming|open water swimming",
    STRENGTH: "strength training|traditional strength training|functional strength training|weightlifting|weights"
    "|powerlifting|strength trainer",
    UNNAMED: "|other|generic|activity|sport|training|workout",
}
_SPORT_NAMES = {alias: name for name, aliases in _SPORTS.items() for alias in aliases.split("|")}


class Skip(Exception):
    """This row is left out. The message is the reason, and rows are counted by it."""


class Unreadable(Skip):
    """A row that is left out for a fault which the user could mend."""


def tidy(text: str) -> str:
    """One spelling of a name, whichever apostrophe, spaces and accents it came with."""
    words = unicodedata.normalize("NFC", text).replace("’", "'").split()
    return "".join(letter for letter in " ".join(words) if letter >= " ")


def is_nap(minutes: float, start: datetime | None) -> bool:
    return minutes < NAP_MINUTES and (start is None or 7 <= start.hour < 21)


def _minute(moment: datetime) -> int:
    return int(moment.timestamp() // 60)  # spreadsheets drop the seconds


@dataclass
class Haul:
    batch: Batch
    file: Source
    records: list[Record] = field(default_factory=list)
    restored: set[str] = field(default_factory=set)  # ids that came with their rows, from Retinue's own tables
    skipped: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)
    _seen: Counter[str] = field(default_factory=Counter)

    @contextmanager
    def row(self, line: int = 0) -> Iterator[None]:
        """Count a row that fails, and go on."""
        try:
            yield
        except ValidationError as error:
            self._fault(f"{error.errors()[0]['loc'][0]} missing or out of range", line)
        except Unreadable as error:
            self._fault(str(error), line)
        except Skip as error:
            self.skipped[str(error)] += 1
        except (ValueError, LookupError, TypeError, OverflowError):
            self._fault("damaged or incomplete", line)

    def _fault(self, reason: str, line: int) -> None:
        if line and reason not in self.skipped:
            self.remarks.append(f"{self.file.name}, line {line:,}: {reason}.")
        self.skipped[reason] += 1

    def progress(self, done: float) -> None:
        self.batch.progress(self.file.name, min(done, 1))

    def local(self, moment: datetime) -> datetime:
        """A time with an offset stays as it is. One in UTC or with none says nothing of where the user was."""
        if not 1970 < moment.year < 2200:
            raise Unreadable("date out of range")
        return self.batch.data.clock.local(moment) if moment.tzinfo in (None, UTC) else moment

    def numbered(self, *key: object) -> str:
        """An id for one of several rows that may well be alike, such as sets."""
        id = stable_id(*(tidy(str(part)).casefold() for part in key))
        self._seen[id] += 1
        return stable_id(id, self._seen[id])

    def activity(
        self, source: str, sport: str, start: datetime, minutes: float | None, distance: float | None, unit: Any = "km"
    ) -> None:
        if not minutes and not distance:
            raise Skip("no duration or distance")
        sport = tidy(unicodedata.normalize("NFKC", sport).replace("_", " "))
        sport = _SPORT_NAMES.get(sport.lower(), sport.title() if sport.islower() else sport)
        self.records.append(
            Workout(
                id=stable_id("activity", source, _minute(start), sport.casefold()),
                day=start.date(),
                exercise=canonical(sport),
                start=start,
                reps=None,
                weight=None,
                minutes=round(minutes, 2) if minutes else None,
                distance=round(distance, 4) if distance else None,
                distance_unit=unit if distance else "km",
                source=source,
            )
        )

    def sleep(self, source: str, start: datetime, end: datetime, minutes: float, nap: bool | None = None) -> None:
        if not timedelta() < end - start < timedelta(days=2):
            raise Unreadable("start and end don't fit together")
        self.records.append(
            Sleep(
                id=stable_id("sleep", source, _minute(start)),
                day=end.date(),
                minutes=round(minutes, 2),
                start=start,
                end=end,
                nap=is_nap(minutes, start) if nap is None else nap,
                source=source,
            )
        )

    def reading(self, source: str, day: date, metric: Any, value: float) -> None:
        id = stable_id("reading", source.casefold(), day, metric)
        self.records.append(Reading(id=id, day=day, metric=metric, value=round(value, 2), source=source))
