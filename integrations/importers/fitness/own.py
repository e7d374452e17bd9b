"""Retinue's own tables: written so that reading them back loses nothing, and read also when made by hand."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime
from math import isclose
from typing import Any

from integrations.fitness.exercises import canonical
from integrations.fitness.records import Goal, OwnFood, Reading, Serving, Sleep, Soreness, Workout
from integrations.importers.fitness import cells
from integrations.importers.fitness.haul import Skip, is_nap
from integrations.importers.fitness.layouts import NUTRIENTS, effort, meal_name
from integrations.importers.fitness.table import Layout, Row
from integrations.store import Record
from integrations.userdata import UserData

_ALWAYS = (Workout, Serving, Sleep)
_TABLES: dict[str, tuple[type[Record], str]] = {
    "workouts.csv": (
        Workout,
        "date exercise reps weight_kg distance_km minutes start warm_up "
        "given_weight given_weight_unit given_distance given_distance_unit position source id",
    ),
    "meals.csv": (Serving, "date meal food grams kcal protein_g carbs_g fat_g amount position source id"),
    "sleep.csv": (Sleep, "date minutes start end nap source id"),
    "readings.csv": (Reading, "date metric value source id"),
    "soreness.csv": (Soreness, "date sore_part id"),
    "own-foods.csv": (OwnFood, "own_food grams kcal protein_g carbs_g fat_g id"),
    "goals.csv": (Goal, "goal value"),
}
_FIELDS = {"date": "day", "sore_part": "part", "own_food": "name", "goal": "id"}
_MOST_SETS = 100


def export_tables(data: UserData) -> dict[str, bytes]:
    tables = {}
    for name, (kind, titles) in _TABLES.items():
        order = [field for field in ("day", "position") if field in kind.model_fields]
        records = data.store.select(kind, f"1 ORDER BY {', '.join([*order, 'rowid'])}")
        if records or kind in _ALWAYS:
            tables[name] = _written(titles.split(), records)
    return tables


def _written(titles: list[str], records: Iterable[Record]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(titles)
    for record in records:
        values = record.row()
        if isinstance(record, Workout):
            values["weight_kg"] = record.weight and round(record.kg, 4)
            values["distance_km"] = record.distance and round(record.km, 4)
        writer.writerow(_cell(values[_FIELDS.get(title, title.removeprefix("given_"))]) for title in titles)
    return text.getvalue().encode()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return f"'{value}" if isinstance(value, str) and _needs_guard(value) else value


def _needs_guard(text: str) -> bool:
    """Whether a spreadsheet might run it. An apostrophe is guarded too, so that taking one off is always right."""
    return bool(re.match(r"[-=+@'\s\x00-\x1f]", unicodedata.normalize("NFKC", text[:1])))


def _text(row: Row, key: str) -> str:
    text = row.values.get(key, "") if row.word("id") else row.text(key)
    return text[1:] if text.startswith("'") and _needs_guard(text[1:]) else text


def _moment(row: Row, key: str) -> datetime | None:
    return (row.written(key) if row.written(key).tzinfo else row.moment(key)) if row.word(key) else None


def _add(row: Row, kind: type[Record], **fields: Any) -> None:
    key = [fields[name] for name in ("day", "exercise", "meal", "food", "metric", "part", "name") if name in fields]
    fields |= {"source": _text(row, "source"), "position": row.number("position") or 0}
    id = _text(row, "id").strip()
    if id and id not in row.haul.restored:
        row.haul.restored.add(id)
    else:  # made by hand, or a copy of another row
        amounts = [fields.get(name) for name in ("reps", "weight", "distance", "minutes", "kcal", "value")]
        id = row.haul.numbered(kind.TABLE, *key, *amounts)
    row.haul.records.append(kind(id=id, **fields))


def _workout(row: Row) -> None:
    day, name, fields = row.day(), _text(row, "exercise"), effort(row)
    if row.word("id"):
        fields |= {"reps": row.number("reps"), "minutes": row.number("minutes", "min")}
    elif not any(fields.values()):
        raise Skip("empty set")
    else:
        name = canonical(name)
    for measure, usual in ("weight", "kg"), ("distance", "km"):
        if f"given_{measure}" in row.values:
            (given, unit), shown = row.quantity(f"given_{measure}"), row.number(measure, usual)
            # If the two disagree, the first columns were edited, and they are the ones that people edit.
            if isclose(cells.convert(given or 0, unit or usual, usual), shown or 0, abs_tol=0.006):
                fields |= {measure: given, f"{measure}_unit": unit or usual}
    sets = row.number("sets") or 1
    if not 1 <= sets <= _MOST_SETS:
        raise row.unreadable("sets")
    for _ in range(int(sets)):
        _add(row, Workout, day=day, exercise=name, start=_moment(row, "start"), warm_up=row.flag("warm_up"), **fields)


def _nutrients(row: Row) -> dict[str, float]:
    values = {name: row.number(name, "g") for name in ("grams", *NUTRIENTS)} | {"kcal": row.number("kcal", "kcal")}
    return {name: value for name, value in values.items() if value is not None}


def _serving(row: Row) -> None:
    meal = _text(row, "meal") if row.word("id") else meal_name(row)
    _add(
        row, Serving, day=row.day(), meal=meal, food=_text(row, "food"), amount=_text(row, "amount"), **_nutrients(row)
    )


def _sleep(row: Row) -> None:
    day, minutes, start = row.day(), row.number("minutes", "min"), _moment(row, "start")
    nap = row.flag("nap") if row.word("nap") else is_nap(minutes or 0, start)
    _add(row, Sleep, day=day, minutes=minutes, start=start, end=_moment(row, "end"), nap=nap)


def _reading(row: Row) -> None:
    _add(row, Reading, day=row.day(), metric=row.word("metric"), value=row.number("value"))


def _soreness(row: Row) -> None:
    _add(row, Soreness, day=row.day(), part=_text(row, "part"))


def _own_food(row: Row) -> None:
    _add(row, OwnFood, name=_text(row, "name"), **_nutrients(row))


def _goal(row: Row) -> None:
    if row.word("goal") not in ("kcal", *NUTRIENTS):
        raise row.unreadable("goal")
    value = row.number("value", "kcal" if row.word("goal") == "kcal" else "g")
    row.haul.records.append(Goal.model_validate({"id": row.word("goal"), "value": value}))


def _same(titles: str) -> dict[str, str]:
    return {title: title for title in [*titles.split(), "source", "id"]}


_DAY = {"day": "date|day"}
OWN_LAYOUTS = (
    Layout(
        "",
        [_workout],
        _DAY | {"exercise": "exercise", "measure": "reps|distance|minutes"},
        _same(
            "sets reps weight weight_unit distance distance_unit minutes start warm_up position "
            "given_weight given_weight_unit given_distance given_distance_unit"
        ),
    ),
    Layout(
        "",
        [_serving],
        _DAY | {"food": "food", "kcal": "kcal|calories|energy"},
        NUTRIENTS | _same("meal grams amount position"),
    ),
    Layout("", [_sleep], _DAY | {"minutes": "minutes"}, _same("start end nap"), named="sleep"),
    Layout("", [_reading], _DAY | {"metric": "metric", "value": "value"}, _same("")),
    Layout("", [_soreness], _DAY | {"part": "sore_part"}, _same("")),
    Layout("", [_own_food], {"name": "own_food", "kcal": "kcal"}, NUTRIENTS | _same("grams")),
    Layout("", [_goal], {"goal": "goal", "value": "value"}, named="goal"),
)
