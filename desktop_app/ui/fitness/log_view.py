"""A fitness log as a list with its editor."""

from datetime import date, timedelta
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QComboBox, QLineEdit

from desktop_app.specialists import fitness_cards as shown
from desktop_app.ui import phrases
from desktop_app.ui.backend import Backend, Operation
from desktop_app.ui.fitness.logs import Log
from desktop_app.ui.kit.forms import Panel, checking, choice, number_in, select
from desktop_app.ui.kit.rows import Row, RowList
from desktop_app.ui.kit.view import View
from desktop_app.ui.kit.widgets import column, frame, menu, row, tr
from desktop_app.wording import Wording, dotted
from integrations.dates import read_length
from integrations.fitness import diet
from integrations.fitness.records import Serving, Workout
from integrations.store import Change, Record, add, remove, update
from integrations.userdata import UserData

PAGE = 300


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
        if not self.may_leave():
            return
        self._old, metric = record, self.backend.say.settings.metric
        usual = {
            "weight_unit": "kg" if metric else "lb",
            "distance_unit": "km" if metric else "mi",
            "meal": diet.meal_at(self.backend.clock.now()),
        }
        for name, box in self.boxes.items():
            box.setText(self._written(name))
        for name, options in self.choices.items():
            value = (
                getattr(record, name)
                if record and getattr(record, name.removesuffix("_unit")) is not None
                else usual.get(name, False)
            )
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
        self.list.menu_wanted.connect(self._menu)

    def new(self) -> None:
        self.editor.edit(None)

    def reveal(self, _kind: str, key: str, _at: str) -> None:
        self.backend.read(
            lambda data: data.store.get(self.log.record, key.split(",")[0]),
            lambda found: self.editor.edit(found) if found else None,
        )

    def _menu(self, record: Record, place: QPoint) -> None:
        say, today = self.backend.say, self.backend.clock.today()
        actions = {tr("Delete"): partial(self.backend.act, deletion(self.log, say, record))}
        if isinstance(record, Serving | Workout):
            copy = record.model_validate(record.model_dump(exclude={"id", "source", "start"}) | {"day": today})
            label = tr("Logged: {}").format(self.log.line(say, copy)[0])
            actions = {tr("Log again today"): partial(self.backend.act, lambda _data: (label, [add(copy)])), **actions}
        menu(self, actions).popup(place)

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
