"""Other apps' CSV files, as data, and the few kinds of row that they have."""

from contextlib import suppress
from typing import Any

from integrations.fitness.exercises import canonical
from integrations.fitness.records import MEALS, Serving, Workout
from integrations.importers.batch import NeedsChoice
from integrations.importers.fitness import cells
from integrations.importers.fitness.haul import Skip, Unreadable, is_nap
from integrations.importers.fitness.table import Layout, Row

SET_LOGGERS = ("Strong", "Hevy")
DAY_TOTAL = "Day's total"
NUTRIENTS = {"protein_g": "Protein (g)", "carbs_g": "Carbs (g)|Carbohydrates (g)", "fat_g": "Fat (g)"}
_ENERGY = "Energy (kcal)|Calories|Kilojoules (kJ)|kcal"


def effort(row: Row) -> dict[str, Any]:
    """The measures of a set. Apps write 0 for those that do not apply."""
    (weight, weight_unit), (distance, distance_unit) = row.quantity("weight"), row.quantity("distance")
    weight_unit = weight_unit or row.haul.batch.options.unit or ""
    distance_unit = distance_unit or {"kg": "km", "lb": "mi"}.get(weight_unit, "")
    if (weight and not weight_unit) or (distance and not distance_unit):
        raise NeedsChoice("It doesn't say whether its weights are in kilograms or pounds.", "unit", ("kg", "lb"))
    measures: dict[str, Any] = {"reps": row.number("reps") or None, "minutes": row.number("minutes", "min") or None}
    if weight:
        measures |= {"weight": weight, "weight_unit": weight_unit}
    if distance:
        measures |= {"distance": distance, "distance_unit": distance_unit}
    return measures


def meal_name(row: Row) -> str:
    name = row.word("meal").removesuffix("s")
    if name in MEALS:
        return name
    if name not in ("", "uncategorized"):
        return row.text("meal")
    with suppress(ValueError):
        hour = cells.moment(f"2000-01-01 {row.word('time') or '?'}").hour
        return (
            "breakfast" if 4 <= hour < 11 else "lunch" if 11 <= hour < 15 else "dinner" if 17 <= hour < 22 else "snack"
        )
    return "snack"


def _set(row: Row) -> None:
    if row.word("kind") in ("rest timer", "note") or row.word("exercise") == "rest timer":
        raise Skip("rest timer or note")
    start, name, measures = row.moment("start"), row.text("exercise"), effort(row)
    id = row.haul.numbered("set", row.source, f"{start:%Y-%m-%d %H:%M}", name)
    if not any(measures.values()):
        raise Skip("empty set")
    measures |= {"exercise": canonical(name), "warm_up": row.word("kind") in ("w", "warmup")}
    row.haul.records.append(Workout(id=id, day=start.date(), start=start, source=row.source, **measures))


def _activity(row: Row) -> None:
    distance, unit = row.quantity("distance")
    row.haul.activity(row.source, row.text("sport"), row.moment("start"), row.number("minutes", "min"), distance, unit)


def _nap(row: Row) -> bool:
    if row.word("nap") not in ("", "sleep"):
        return row.flag("nap")
    minutes = row.number("asleep", "min")
    return bool(minutes and is_nap(minutes, row.moment("start")))


def _sleep(row: Row) -> None:
    minutes = row.number("asleep", "min")
    if not minutes or row.word("nap") in ("deleted", "rest"):
        raise Skip("no sleep recorded")
    row.haul.sleep(row.source, row.moment("start"), row.moment("end"), minutes, _nap(row))


def _readings(row: Row) -> None:
    values = {"rmssd": row.number("rmssd", "ms"), "resting_hr": row.number("resting_hr", "bpm")}
    if not any(values.values()) and "asleep" not in row.values:
        raise Skip("no value recorded")
    if any(values.values()) and not _nap(row) and row.word("nap") not in ("deleted", "rest"):
        day = row.moment("end").date() if row.word("end") else row.day()
        for metric, value in values.items():
            if value:
                row.haul.reading(row.source, day, metric, value)


def _serving(row: Row) -> None:
    meal = meal_name(row)
    food = row.text("food") if "food" in row.values else f"{meal.capitalize()} total"
    grams = None
    with suppress(Unreadable):  # "1 cup" has no weight
        if row.quantity("amount")[1] in ("g", "oz"):
            grams = row.number("amount", "g")
    _add_serving(row, meal, food, amount=row.text("amount"), grams=grams)


def _day_total(row: Row) -> None:
    _add_serving(row, "all day", DAY_TOTAL)


def _add_serving(row: Row, meal: str, food: str, **fields: Any) -> None:
    day = row.day()
    fields |= {name: row.number(name, "g") for name in NUTRIENTS} | {"kcal": row.number("kcal", "kcal")}
    id = row.haul.numbered("serving", row.source, day, meal, food)
    row.haul.records.append(Serving(id=id, day=day, meal=meal, food=food, source=row.source, **fields))


def _unused(_row: Row) -> None:
    raise Skip("a kind of data that Retinue doesn't keep")


_WHOOP_SLEEP = {"start": "Sleep onset", "end": "Wake onset", "asleep": "Asleep duration (min)"}
_WHOOP_ZONE = {"zone": "Cycle timezone"}

LAYOUTS = (
    Layout(
        "Strong",
        [_set],
        {"start": "Date", "exercise": "Exercise Name", "kind": "Set Order", "weight": "Weight", "reps": "Reps"},
        {
            "weight_unit": "Weight Unit",
            "distance": "Distance",
            "distance_unit": "Distance Unit",
            "minutes": "Seconds (s)",
        },
    ),
    Layout(
        "Hevy",
        [_set],
        {"start": "start_time", "exercise": "exercise_title", "weight": "weight", "reps": "reps"},
        {"kind": "set_type", "distance": "distance", "minutes": "duration_seconds"},
    ),
    Layout(
        "WHOOP",
        [_sleep, _readings],
        _WHOOP_SLEEP | {"day": "Cycle start time", "rmssd": "Heart rate variability (ms)"},
        _WHOOP_ZONE | {"resting_hr": "Resting heart rate (bpm)"},
    ),
    Layout("WHOOP", [_sleep], _WHOOP_SLEEP, _WHOOP_ZONE | {"nap": "Nap"}),
    Layout(
        "WHOOP",
        [_activity],
        {"start": "Workout start time", "sport": "Activity name", "minutes": "Duration (min)"},
        _WHOOP_ZONE | {"distance": "Distance (meters)"},
    ),
    Layout("WHOOP", [_unused], {"day": "Cycle start time", "question": "Question text"}),
    Layout(
        "Oura",
        [_sleep, _readings],
        {"start": "Bedtime Start", "end": "Bedtime End", "asleep": "Total Sleep Duration (s)"},
        {
            "day": "date|day",
            "nap": "type",
            "rmssd": "Average HRV",
            "resting_hr": "Lowest Resting Heart Rate|lowest_heart_rate",
        },
    ),
    Layout("Fitbit", [_readings], {"day": "timestamp", "rmssd": "rmssd", "nightly": "nremhr"}),
    Layout("Fitbit", [_readings], {"day": "timestamp", "resting_hr": "resting_heart_rate", "score": "overall_score"}),
    Layout(
        "Cronometer",
        [_serving],
        {"day": "Day|Date", "food": "Food Name", "kcal": _ENERGY},
        NUTRIENTS | {"meal": "Group|Meal", "time": "Time", "amount": "Amount"},
    ),
    Layout("Cronometer", [_unused], {"day": "Day|Date", "metric": "Metric", "amount": "Amount", "unit": "Unit"}),
    Layout(
        "MyFitnessPal",
        [_serving],
        {"day": "Date", "meal": "Meal", "kcal": _ENERGY, "carbs_g": "Carbohydrates (g)"},
        NUTRIENTS,
        unless="Food|Food Name",
    ),
    Layout(
        "Cronometer",
        [_day_total],
        {"day": "Day|Date", "kcal": "Energy (kcal)"} | NUTRIENTS,
        unless="Food|Food Name|Amount|Time|Group|Meal",
    ),
)
