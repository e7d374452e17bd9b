"""Recorded activities in FIT, TCX and GPX. Only the sport, start, duration and distance are kept."""

import io
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone
from itertools import pairwise
from math import asin, cos, radians, sin, sqrt
from typing import TYPE_CHECKING, Any

from integrations.importers.batch import BadFile
from integrations.importers.fitness.haul import Haul, Skip

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

SIZE_LIMIT = 100_000_000
EARTH_KM = 6371.0088
NO_ACTIVITY = "no recorded activity"


def read_fit(haul: Haul) -> None:
    messages = list(_messages(haul))
    activity = next((fields for name, fields in messages if name == "activity"), {})
    sessions = [fields for name, fields in messages if name == "session"]
    if not sessions:
        haul.skipped[NO_ACTIVITY] += 1
    for session in sessions:
        with haul.row():
            start = _fit_start(haul, session["start_time"], activity.get("timestamp"), activity.get("local_timestamp"))
            sport = session.get("sport")
            if sport in ("training", "fitness_equipment"):
                sport = session.get("sub_sport")
            seconds = session.get("total_timer_time") or session.get("total_elapsed_time") or 0
            metres = session.get("total_distance") or 0
            haul.activity("FIT", sport if isinstance(sport, str) else "", start, seconds / 60, metres / 1000)


def _messages(haul: Haul) -> Iterator[tuple[str, dict[str, Any]]]:
    import fitdecode  # type: ignore[import-untyped]

    content = io.BytesIO(haul.file.read(SIZE_LIMIT))
    frames = iter(
        fitdecode.FitReader(
            content, check_crc=fitdecode.CrcCheck.DISABLED, error_handling=fitdecode.ErrorHandling.IGNORE
        )
    )
    count, found = 0, False
    while True:
        try:
            frame = next(frames, None)
        except Exception as error:  # fitdecode meets damaged bytes with errors of many kinds
            if found:
                return
            raise BadFile("It is a FIT file, but it is damaged or cut short.") from error
        if frame is None:
            return
        if (count := count + 1) % 5000 == 0:
            haul.progress(content.tell() / haul.file.size)
        if frame.frame_type == fitdecode.FIT_FRAME_DATA and frame.name in ("session", "activity"):
            found = True
            yield frame.name, {field.name: field.value for field in frame.fields}


def _fit_start(haul: Haul, start: Any, end: Any, local_end: Any) -> datetime:
    if not isinstance(start, datetime):  # an old watch counts seconds from when it was switched on
        return haul.local((local_end - timedelta(seconds=end - start)).replace(tzinfo=None))
    if isinstance(end, datetime) and isinstance(local_end, datetime) and abs(local_end - end) <= timedelta(hours=14):
        quarters = round((local_end - end) / timedelta(minutes=15))
        return start.astimezone(timezone(timedelta(minutes=15 * quarters)))
    return haul.local(start)


def read_tcx(haul: Haul) -> None:
    for activity in _elements(haul, "Activity"):
        with haul.row():
            laps = activity.findall("{*}Lap")
            seconds, metres = (
                sum(float(lap.findtext(f"{{*}}{name}") or 0) for lap in laps)
                for name in ("TotalTimeSeconds", "DistanceMeters")
            )
            start = haul.local(_time(laps[0].get("StartTime") or activity.findtext("{*}Id") or ""))
            haul.activity("TCX", activity.get("Sport", ""), start, seconds / 60, metres / 1000)


def read_gpx(haul: Haul) -> None:
    for track in _elements(haul, "trk"):
        with haul.row():
            # Each segment is measured alone, since the gap between two is a pause.
            segments = [points for part in track.findall("{*}trkseg") if len(points := list(_points(part))) > 1]
            if not segments:
                raise Skip(NO_ACTIVITY)
            minutes = sum((points[-1][0] - points[0][0]).total_seconds() for points in segments) / 60
            km = sum(_km(*one[1:], *other[1:]) for points in segments for one, other in pairwise(points))
            sport = track.findtext("{*}type") or ""
            haul.activity("GPX", "" if sport.isdigit() else sport, haul.local(segments[0][0][0]), minutes, km)


def _elements(haul: Haul, name: str) -> list["Element"]:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(haul.file.read(SIZE_LIMIT).lstrip(), parser)
    except etree.XMLSyntaxError as error:  # half a track would pass for a shorter workout
        raise BadFile(f"Its XML is damaged or cut short: {error.msg}.") from error
    if not (found := root.findall(f".//{{*}}{name}")):
        haul.skipped[NO_ACTIVITY] += 1
    return found


def _time(text: str) -> datetime:
    moment = datetime.fromisoformat(text.strip())
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def _points(segment: "Element") -> Iterator[tuple[datetime, float, float]]:
    for point in segment.findall("{*}trkpt"):
        try:
            time = _time(point.findtext("{*}time") or "")
            yield time, radians(float(point.get("lat", ""))), radians(float(point.get("lon", "")))
        except ValueError:
            continue


def _km(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    haversine = sin((lat2 - lat1) / 2) ** 2 + cos(lat1) * cos(lat2) * sin((lon2 - lon1) / 2) ** 2
    return 2 * EARTH_KM * asin(min(1, sqrt(haversine)))
