"""Apple Health's XML. Elements of use are cut from the stream and parsed one by one, so damage stays where it is."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime
from functools import partial
from itertools import groupby
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from integrations.importers.fitness import cells
from integrations.importers.fitness.haul import Haul, Skip, Unreadable, tidy

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

APPLE = "Apple Health"
CHUNK = 1 << 20
LONGEST_ELEMENT = 16 << 20
LONGEST_WAKING = 2 * 3600  # seconds; a longer gap parts two sleeps

_METRICS = {"HeartRateVariabilitySDNN": ("sdnn", "ms"), "RestingHeartRate": ("resting_hr", "bpm")}
_WANTED = re.compile(rf"Identifier(SleepAnalysis|{'|'.join(_METRICS)})[\"']")
_TAG = re.compile(r"""<Record\s(?:[^<>"']|"[^"]*"|'[^']*')*+>""")
_WORKOUT = re.compile(r"<Workout\s")
_WORKOUT_END = re.compile(r"</Workout>|<(?:Workout|Record|ActivitySummary)\s|\Z")
_NOISE = re.compile(r'\sdevice="[^"]*"|[\x00-\x08\x0b\x0c\x0e-\x1f]')  # where exports are known to be malformed


class Span(NamedTuple):
    start: datetime
    end: datetime
    source: str


def read_apple(haul: Haul) -> None:
    _Export(haul).read()


class _Export:
    def __init__(self, haul: Haul) -> None:
        from lxml import etree

        parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
        self.haul, self.parse = haul, partial(etree.fromstring, parser=parser)
        self.asleep: list[Span] = []
        self.values: dict[tuple[str, date, str], list[float]] = defaultdict(list)

    def read(self) -> None:
        haul = self.haul
        for text in self._pieces():
            others = text.count("<Record")
            for match in _WANTED.finditer(text):
                tag = _TAG.match(text, text.rfind("<Record", 0, match.start()))
                if tag and tag.end() < match.end():
                    continue  # a mention in some other element
                others -= 1
                with haul.row():
                    self._record(self._element(tag[0] if tag else ""), match[1])
            if others > 0:
                haul.skipped["a kind of data that Retinue doesn't keep"] += others
            for match in _WORKOUT.finditer(text):
                end = _WORKOUT_END.search(text, match.end())
                with haul.row():
                    self._workout(self._element(text[match.start() : end.start() if end else None]))
        for (source, day, metric), values in self.values.items():
            with haul.row():
                haul.reading(source, day, metric, fmean(values))
        for spans in _sleeps(self.asleep):
            by_source = groupby(sorted(spans, key=lambda span: span.source), lambda span: span.source)
            _, source = max((_minutes(list(own)), name) for name, own in by_source)
            with haul.row():
                haul.sleep(source, spans[0].start, max(span.end for span in spans), _minutes(spans))

    def _pieces(self) -> Iterator[str]:
        """The text without comments, in pieces that end between records."""
        file, rest, unclosed = self.haul.file, "", False
        with file.open() as raw, io.TextIOWrapper(raw, json.detect_encoding(file.head), "replace", "") as stream:
            while chunk := stream.read(CHUNK):
                text = re.sub(
                    r"(?s)<!--.*?(?:-->|(\Z))", lambda found: "" if found[1] is None else found[0], rest + chunk
                )
                unclosed = unclosed or "<HealthData" in text
                end = comment if (comment := text.find("<!--")) >= 0 else len(text)
                cut = max(text.rfind("<Record", 0, end), text.rfind("<Workout ", 0, end), 0)
                if len(text) - cut > LONGEST_ELEMENT:
                    cut = len(text)
                yield text[:cut]
                rest = text[cut:]
                self.haul.progress(raw.tell() / max(file.size, 1))
        yield rest
        if unclosed and "</HealthData" not in rest:
            self.haul.remarks.append(f"{file.name} ends early. What it holds was read; export again for the rest.")

    def _element(self, text: str) -> "Element":
        element: Element | None = self.parse(_NOISE.sub("", text)) if ">" in text else None
        if element is None:
            raise Unreadable("damaged or incomplete")
        return element

    def _record(self, record: "Element", kind: str) -> None:
        source, value = tidy(record.get("sourceName", "")) or APPLE, str(record.attrib["value"])
        if kind in _METRICS:
            metric, usual = _METRICS[kind]
            number = cells.convert(float(value), cells.UNITS[record.get("unit", usual).lower()], usual)
            if not 0 < number <= 1000:
                raise Unreadable("value missing or out of range")
            self.values[source, self._time(record, "startDate").date(), metric].append(number)
        elif "asleep" in value.lower():
            span = Span(self._time(record, "startDate"), self._time(record, "endDate"), source)
            if not 0 <= (span.end - span.start).total_seconds() <= 86400:
                raise Unreadable("minutes missing or out of range")
            self.asleep.append(span)
        else:
            raise Skip("in bed or awake, not asleep")

    def _workout(self, workout: "Element") -> None:
        start = self._time(workout, "startDate")
        if duration := workout.get("duration"):
            minutes = cells.convert(float(duration), cells.UNITS[workout.get("durationUnit", "min").lower()], "min")
        else:
            minutes = (self._time(workout, "endDate") - start).total_seconds() / 60
        distances = [(workout.get("totalDistance"), workout.get("totalDistanceUnit", ""))]
        # Deeper ones belong to the parts of the workout, and would repeat its totals.
        for total in workout.findall("WorkoutStatistics") or workout.findall("*/WorkoutStatistics"):
            if "IdentifierDistance" in total.get("type", ""):
                distances.append((total.get("sum"), total.get("unit", "")))
        given = [(float(value), cells.UNITS[unit.lower()]) for value, unit in distances if value and float(value)]
        if given and not float(distances[0][0] or 0):
            given = [(sum(cells.convert(*part, given[0][1]) for part in given), given[0][1])]
        distance, unit = given[0] if given else (None, "km")
        sport = workout.get("workoutActivityType", "").removeprefix("HKWorkoutActivityType")
        self.haul.activity(APPLE, re.sub(r"(?<=[a-z])(?=[A-Z])", " ", sport), start, minutes, distance, unit)

    def _time(self, element: "Element", name: str) -> datetime:
        try:
            moment = cells.moment(element.get(name, "").strip())
        except ValueError:
            raise Unreadable(f"no readable “{name}”") from None
        return moment if moment.tzinfo else self.haul.local(moment)


def _sleeps(spans: list[Span]) -> Iterator[list[Span]]:
    group: list[Span] = []
    end = 0.0
    for span in sorted(spans):
        if group and span.start.timestamp() - end > LONGEST_WAKING:
            yield group
            group = []
        group.append(span)
        end = max(end, span.end.timestamp())
    if group:
        yield group


def _minutes(spans: list[Span]) -> float:
    """Time covered by any of these, which come in order of starting."""
    total = reached = 0.0
    for span in spans:
        start, end = span.start.timestamp(), span.end.timestamp()
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total / 60
