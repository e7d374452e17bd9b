"""The JSON files of a Fitbit archive: sleep, exercise and resting heart rate."""

import json
from datetime import UTC
from typing import Any

from integrations.importers.batch import BadFile
from integrations.importers.fitness import cells
from integrations.importers.fitness.haul import Haul, Skip, is_nap

SIZE_LIMIT = 100_000_000
FITBIT = "Fitbit"


def is_fitbit(head: str) -> bool:
    marks = ('"dateOfSleep"', '"minutesAsleep"'), ('"activityName"', '"logId"'), ('"dateTime"', '"date"', '"error"')
    return head.lstrip().startswith(("[", "{")) and any(all(key in head for key in keys) for keys in marks)


def read_fitbit(haul: Haul) -> None:
    try:
        content = json.loads(haul.file.read(SIZE_LIMIT))
    except (ValueError, RecursionError) as error:
        raise BadFile(f"It looks like Fitbit data, but it is not valid JSON: {error}.") from error
    if isinstance(content, dict):
        content = next((value for value in content.values() if isinstance(value, list)), [content])
    for entry in content:
        with haul.row():
            _entry(haul, entry)


def _entry(haul: Haul, entry: dict[str, Any]) -> None:
    if "dateOfSleep" in entry:
        start, end = (haul.local(cells.moment(entry[key])) for key in ("startTime", "endTime"))
        minutes = float(entry["minutesAsleep"])
        haul.sleep(FITBIT, start, end, minutes, not entry.get("mainSleep") and is_nap(minutes, start))
    elif "activityName" in entry:
        start = cells.moment(entry["startTime"], "mdy")
        start = haul.local(start.replace(tzinfo=start.tzinfo or UTC))  # unlike sleep, which is in local time
        minutes = float(entry.get("activeDuration") or entry["duration"]) / 60_000
        distance = float(entry.get("distance") or 0)
        unit = cells.UNITS[str(entry["distanceUnit"]).lower()] if distance else "km"
        haul.activity(FITBIT, str(entry["activityName"]), start, minutes, distance, unit)
    elif value := entry["value"]["value"]:
        haul.reading(FITBIT, cells.moment(entry["dateTime"], "mdy").date(), "resting_hr", float(value))
    else:
        raise Skip("no value recorded")
