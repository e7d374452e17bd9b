"""The editable logs. Each is described as data: how its records are listed, and the fields of their form."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from PySide6.QtWidgets import QComboBox, QLineEdit

from desktop_app.specialists import fitness_cards as shown
from desktop_app.swarm import Card
from desktop_app.ui import phrases
from desktop_app.ui.backend import Backend, Operation
from desktop_app.ui.kit.forms import Invalid, Panel, checking, choice, number_in, select
from desktop_app.ui.kit.rows import Row, RowList
from desktop_app.ui.kit.view import View
from desktop_app.ui.kit.widgets import column, frame, row, tr
from desktop_app.wording import Wording, dotted, number
from integrations import foods
from integrations.dates import read_length
from integrations.fitness import diet
from integrations.fitness.exercises import canonical
from integrations.fitness.records import MEALS, OwnFood, Serving, Sleep, Soreness, Workout
from integrations.store import Change, Record, add, remove, update
from integrations.userdata import UserData

PAGE = 300
Values = dict[str, Any]


@dataclass(frozen=True)
class Field:
    title: str
    kind: str = "number"  # or text, day, or length
    options: Mapping[Any, str] = field(default_factory=dict)
    hint: str = ""


@dataclass(frozen=True)
class Log:
    title: str
    noun: str
    empty: str
    record: type[Record]
    fields: Mapping[str, Field]
    line: Callable[[Wording, Any], tuple[str, str]]
    # From the form's values and the record being edited, if any, to the fields of each record to store.
    complete: Callable[[UserData, Values, Any], list[Values]] = lambda _data, values, _old: [values]
    order: str = "day DESC"


def _sets(data: UserData, values: Values, old: Workout | None) -> list[Values]:
    if not (values["reps"] or values["distance"] or values["minutes"]):
        raise Invalid("reps", tr("Enter reps, a distance or a time."))
    sets = values.pop("sets") or 1
    if sets not in range(1, 51):
        raise Invalid("sets", tr("Enter a whole number from 1 to 50."))
    position = old.position if old else data.training.next_position(values["day"])
    return [values | {"exercise": canonical(values["exercise"]), "position": position}] * int(sets)


def _serving(data: UserData, values: Values, old: Serving | None) -> list[Values]:
    """Figures that the user left alone follow the food and its amount."""
    typed = {name: values[name] for name in diet.NUTRIENTS if values[name] != (getattr(old, name) if old else None)}
    same_food = old and old.food == values["food"]
    if old and same_food and old.amount != values["amount"]:
        with checking("amount"):
            values |= data.diet.reweighed(old, values["amount"])
    elif not same_food and "kcal" not in typed and values["food"]:
        try:
            values |= data.diet.figures(
                foods.read_helping(f"{values['amount']} {values['food']}", data.diet.own_foods())
            )
        except foods.UnknownFood as error:
            raise Invalid("food", tr("{} Enter its calories below.").format(error)) from error
        except foods.FoodError as error:
            raise Invalid("amount", str(error)) from error
    return [values | typed | {"position": old.position if old else data.diet.next_position(values["day"])}]


def _sleep(data: UserData, values: Values, old: Sleep | None) -> list[Values]:
    if not (old or values["nap"]) and data.recovery.nights(values["day"], values["day"]):
        raise Invalid("day", tr("That night is logged already. Edit it in the list."))
    kept = old and (old.day, old.minutes) == (values["day"], values["minutes"])
    return [values if kept else values | {"start": None, "end": None}]


def _line(card: Card) -> tuple[str, str]:
    return card.title, card.detail


_DAY = Field(tr("Day"), "day", hint=tr("Today"))
_FIGURES = {"kcal": tr("Calories"), "protein_g": tr("Protein (g)"), "carbs_g": tr("Carbs (g)"), "fat_g": tr("Fat (g)")}
LOGS = {
    "workout": Log(
        tr("Workouts"),
        tr("Set or activity"),
        tr("No workouts yet. Press Ctrl+N, say “bench 3x8 at 60” in the chat, or drop a Strong or Hevy export here."),
        Workout,
        {
            "exercise": Field(tr("Exercise"), "text"),
            "day": _DAY,
            "sets": Field(tr("Sets"), hint="1"),
            "reps": Field(tr("Reps")),
            "weight": Field(tr("Weight"), options={"kg": "kg", "lb": "lb"}),
            "distance": Field(tr("Distance"), options={unit: unit for unit in ("km", "mi", "m", "yd")}),
            "minutes": Field(tr("Time"), "length", hint=tr("Such as “45 min”")),
        },
        lambda say, one: (one.exercise, shown.effort(say, one)),
        _sets,
        "day DESC, position, rowid",
    ),
    "serving": Log(
        tr("Meals"),
        tr("Food"),
        tr("No meals yet. Press Ctrl+N, or say “two eggs and toast” in the chat."),
        Serving,
        {
            "food": Field(tr("Food"), "text"),
            "amount": Field(tr("Amount"), "text", hint=tr("Such as “150 g” or “2 slices”")),
            "meal": Field(tr("Meal"), "choice", {meal: tr(meal.capitalize()) for meal in MEALS}),
            "day": _DAY,
            **{name: Field(title, hint=tr("From the food table")) for name, title in _FIGURES.items()},
        },
        lambda _say, one: (
            one.food,
            dotted(one.meal.capitalize(), shown.portion(one.amount, one.grams), f"{number(one.kcal, 0)} kcal"),
        ),
        _serving,
        f"day DESC, instr('{' '.join(MEALS)}', meal), position",
    ),
    "sleep": Log(
        tr("Sleep"),
        tr("Sleep"),
        tr("No sleep yet. Press Ctrl+N, or drop an export from Apple Health, Fitbit, Oura or WHOOP here."),
        Sleep,
        {
            "minutes": Field(tr("Time asleep"), "length", hint=tr("Such as “7h 30”")),
            "day": Field(tr("Day of waking"), "day", hint=tr("Today")),
            "nap": Field(tr("Kind"), "choice", {False: tr("Night"), True: tr("Nap")}),
        },
        lambda say, one: _line(shown.sleep_card(say, one)),
        _sleep,
    ),
    "soreness": Log(
        tr("Soreness"),
        tr("Soreness"),
        tr("No soreness logged. It counts towards the day's advice."),
        Soreness,
        {"part": Field(tr("Where"), "text"), "day": _DAY},
        lambda _say, one: (one.part.capitalize(), ""),
    ),
    "own": Log(
        tr("My foods"),
        tr("Food, by the serving"),
        tr("Press Ctrl+N to save a food of your own. It is then found before those of the food table."),
        OwnFood,
        {
            "name": Field(tr("Name"), "text"),
            "grams": Field(tr("Serving (g)")),
            **{name: Field(title) for name, title in _FIGURES.items()},
        },
        lambda _say, one: (one.name, shown.nutrients(foods.Nutrients(one.kcal, one.protein_g, one.carbs_g, one.fat_g))),
        lambda _data, values, _old: [values | {name: values[name] or 0 for name in diet.NUTRIENTS[1:]}],
        "name COLLATE NOCASE",
    ),
}


class LogEditor(Panel):
    def __init__(self, backend: Backend, log: Log) -> None:
        super().__init__(backend)
        self.log = log
        self.boxes: dict[str, QLineEdit] = {}
        self.choices: dict[str, QComboBox] = {}
        for name, spec in log.fields.items():
            if spec.kind == "choice":
                self.choices[name] = self.form.add(name, spec.title, choice(spec.options))
                continue
            if unit := choice(spec.options) if spec.options else None:
                self.choices[f"{name}_unit"] = unit
                unit.setAccessibleName(tr("Unit of {}").format(spec.title))
                unit.setFixedWidth(70)
            self.boxes[name] = self.form.add(name, spec.title, QLineEdit(), unit, spec.hint)

    def _written(self, name: str) -> str:
        value, kind = getattr(self._old, name, None), self.log.fields[name].kind
        if value is None or kind == "text":
            return value or ""
        return (
            phrases.written(self.backend.say, value)
            if kind == "day"
            else shown.minutes(value)
            if kind == "length"
            else f"{value:g}"
        )

    def edit(self, record: Record | None) -> None:
        self._old, metric = record, self.backend.say.settings.metric
        usual = {
            "weight_unit": "kg" if metric else "lb",
            "distance_unit": "km" if metric else "mi",
            "meal": diet.meal_at(self.backend.clock.now()),
        }
        for name, box in self.boxes.items():
            box.setText(self._written(name))
        for name, options in self.choices.items():
            value = getattr(record, name) if record else usual.get(name, False)
            if options.findData(value) < 0:  # an imported app's own name for a meal
                options.addItem(str(value), value)
            select(options, value)
        if "sets" in self.boxes:
            self.form.blocks["sets"].setVisible(not record)
        self.present(self.log.noun, stored=bool(record))

    def _value(self, name: str, text: str) -> Any:
        kind = self.log.fields[name].kind
        if self._old and text == self._written(name):
            return getattr(self._old, name, None)
        if kind == "day":
            return phrases.past_day_in(self.backend.say, name, text)
        if kind == "length" and text:
            with checking(name):
                return (
                    float(text)
                    if text.isdecimal() and self.log.record is Workout
                    else read_length(text) / timedelta(minutes=1)
                )
        return text if kind == "text" else number_in(name, text)

    def saving(self) -> Operation:
        log, old, say = self.log, self._old, self.backend.say
        values = {name: self._value(name, box.text().strip()) for name, box in self.boxes.items()}
        values |= {name: options.currentData() for name, options in self.choices.items()}

        def operation(data: UserData) -> tuple[str, list[Change]]:
            with checking(""):
                records = [
                    log.record.model_validate((dict(old) if old else {}) | one)
                    for one in log.complete(data, values, old)
                ]
            label = (tr("Changed: {}") if old else tr("Logged: {}")).format(log.line(say, records[0])[0])
            return label, [update(old, **dict(records[0]))] * (records[0] != old) if old else list(map(add, records))

        return operation

    def deleting(self) -> Operation:
        assert self._old
        return deletion(self.log, self.backend.say, self._old)


def deletion(log: Log, say: Wording, record: Record) -> Operation:
    return lambda _data: (tr("Deleted: {}").format(log.line(say, record)[0]), [remove(record)])


class LogView(View):
    def __init__(self, backend: Backend, log: Log) -> None:
        super().__init__(backend)
        self.log, self._limit = log, PAGE
        self.list, self.editor = RowList(log.title, log.empty), LogEditor(backend, log)
        self.setLayout(row(frame(column(self.list, margins=(12, 0, 12, 8))), self.editor, gap=0))
        self.setFocusProxy(self.list)
        self.list.opened.connect(self.editor.edit)
        self.list.removed.connect(lambda record: backend.act(deletion(log, backend.say, record)))
        self.list.near_end.connect(self._more)

    def new(self) -> None:
        self.editor.edit(None)

    def reveal(self, _kind: str, key: str, _at: str) -> None:
        self.backend.read(
            lambda data: data.store.get(self.log.record, key.split(",")[0]),
            lambda found: self.editor.edit(found) if found else None,
        )

    def _more(self) -> None:
        if len(self.list.rows) >= self._limit:
            self._limit += PAGE
            self.reload()

    def reload(self) -> None:
        self.backend.read(self._rows, self.list.fill)

    def _rows(self, data: UserData) -> list[Row]:
        say, rows, last = self.backend.say, [], date.min
        for record in data.store.select(self.log.record, f"1 ORDER BY {self.log.order} LIMIT ?", self._limit):
            if (day := getattr(record, "day", last)) != last:
                rows.append(Row(dotted(say.relative(last := day).capitalize(), say.day(day))))
            rows.append(Row(*self.log.line(say, record), record, record.id))
        return rows
