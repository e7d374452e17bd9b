"""The calendar: day, week, month and agenda, with the editor beside them."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial

from dateutil.relativedelta import relativedelta
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QCursor
from PySide6.QtWidgets import QMenu, QStackedWidget

from desktop_app.ui import collections_menu
from desktop_app.ui.backend import Backend, Operation
from desktop_app.ui.calendar import layout
from desktop_app.ui.calendar.canvas import DAY
from desktop_app.ui.calendar.days import Month, Strip
from desktop_app.ui.calendar.editor import EventEditor, deletion, scopes
from desktop_app.ui.calendar.hours import HOUR, Hours
from desktop_app.ui.item_rows import event_row
from desktop_app.ui.kit import theme
from desktop_app.ui.kit.rows import Row, RowList
from desktop_app.ui.kit.view import View
from desktop_app.ui.kit.widgets import Elided, Tabs, button, column, frame, literal, menu, row, scrolling, shortcut, tr
from desktop_app.wording import MONTHS, dotted
from integrations.calendar.editing import Scope
from integrations.calendar.events import Event
from integrations.calendar.records import Collection
from integrations.clock import Moment, day_of
from integrations.errors import UserError
from integrations.store import update
from integrations.userdata import UserData

AGENDA_DAYS = 30
_STEPS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "agenda": relativedelta(days=AGENDA_DAYS),
}


class CalendarView(View):
    def __init__(self, backend: Backend, mode: str) -> None:
        super().__init__(backend)
        self.day = backend.clock.today()
        self.calendars: list[Collection] = []
        self.title = Elided(role="title")
        self.modes = Tabs({"day": tr("Day"), "week": tr("Week"), "month": tr("Month"), "agenda": tr("Agenda")})
        self.modes.choose(mode if mode in _STEPS else "week")
        self.strip, self.hours, self.month = Strip(backend), Hours(backend), Month(backend)
        self.agenda = RowList(tr("Agenda"), tr("Nothing in these 30 days. Press Ctrl+N to add an event."))
        self.editor, self.stack, self.area = EventEditor(backend), QStackedWidget(), scrolling(self.hours)
        self.area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        for page in (
            column(self.strip, self.area, gap=0),
            column(self.month),
            column(self.agenda, margins=(12, 0, 12, 0)),
        ):
            self.stack.addWidget(frame(page))
        self.picker = button(tr("Calendars"), role="icon", icon="calendar")
        self.picker.setMenu(picks := QMenu(self))
        picks.aboutToShow.connect(partial(self._fill_picker, picks))
        top = row(
            self.title,
            button(tr("Earlier"), partial(self.turn, -1), "icon", "left"),
            button(tr("Today"), lambda: self.go(backend.clock.today()), "tab"),
            button(tr("Later"), partial(self.turn, 1), "icon", "right"),
            *(10, self.modes, 10, self.picker, button(tr("New event"), self.new, "icon", "add")),
            gap=2,
            margins=(22, 14, 12, 10),
            grow=self.title,
        )
        self.setLayout(column(top, row(self.stack, self.editor, gap=0), gap=0))
        self.setFocusProxy(self.hours)
        self._settled = QTimer(self, singleShot=True, interval=60)
        self._settled.timeout.connect(self._look_ahead)
        self._connect()

    def _connect(self) -> None:
        self.modes.chosen.connect(lambda: self.reload())
        for canvas in (self.strip, self.hours, self.month):
            canvas.drawn.connect(self._draft)
            canvas.retimed.connect(self._retime)
            canvas.day_chosen.connect(self._zoom)
            for keys, pages in (("Left", -1), ("Right", 1), ("PgUp", -1), ("PgDown", 1)):
                shortcut(canvas, keys, partial(self.turn, pages))
            shortcut(canvas, "T", lambda: self.go(self.backend.clock.today()))
        for source in (self.strip, self.hours, self.month, self.agenda):
            source.opened.connect(self.editor.edit)
            source.removed.connect(lambda event: self._with_scope(event, tr("Delete"), partial(deletion, event)))
        self.editor.opened.connect(self._mark_draft)
        self.editor.closed.connect(lambda: self._mark_draft(None))
        self.hours.wants_visible.connect(lambda y: self.area.ensureVisible(0, y, 0, 60))
        morning = (self.backend.say.settings.day_starts - 1.3) * HOUR
        QTimer.singleShot(0, self, lambda: self.area.verticalScrollBar().setValue(int(morning)))

    def go(self, day: date) -> None:
        self.day = day
        self.reload()

    def _mark_draft(self, event: Event | None) -> None:
        for canvas in (self.hours, self.month):
            canvas.draft = (event.start, event.end) if event and not event.id else None
            canvas.select(None if canvas.draft else canvas.selected)

    def _zoom(self, day: date) -> None:
        self.day = day
        self.modes.choose("day")

    def turn(self, pages: int) -> None:
        self.go(self.day + pages * _STEPS[self.modes.current])

    def _range(self) -> tuple[date, int]:
        mode, week_start = self.modes.current, self.backend.say.settings.week_start
        if mode in ("day", "agenda"):
            return self.day, 1 if mode == "day" else AGENDA_DAYS
        anchor = self.day if mode == "week" else self.day.replace(day=1)
        first = anchor - (anchor.weekday() - week_start) % 7 * DAY
        return first, 7 if mode == "week" else -((first - (anchor + _STEPS["month"])).days // 7) * 7

    def reload(self) -> None:
        first, days = self._range()

        def query(data: UserData) -> tuple[list[Event], list[Collection]]:
            events = [event for event in data.events.between(first, first + days * DAY) if not event.calendar.hidden]
            return events, data.events.calendars.all()

        self.backend.read(query, self._show)

    def _show(self, found: tuple[list[Event], list[Collection]]) -> None:
        (events, self.calendars), (first, days), mode = found, self._range(), self.modes.current
        named = first + 3 * DAY if mode == "week" else self.day
        self.title.setText(
            self.backend.say.day(named) if mode == "day" else f"{tr(MONTHS[named.month - 1])} {named.year}"
        )
        self.stack.setCurrentIndex({"month": 1, "agenda": 2}.get(mode, 0))
        self.setFocusProxy({"month": self.month, "agenda": self.agenda}.get(mode, self.hours))
        if mode == "agenda":
            self.agenda.fill(self._agenda(events, first))
        for canvas in {"month": [self.month], "agenda": []}.get(mode, [self.strip, self.hours]):
            canvas.show_events(events, first, days)
        self._settled.start()

    def _look_ahead(self) -> None:
        """Series are expanded when first looked at; doing so now keeps the next turn of the page instant."""
        first, days = self._range()
        for edge in (first + (days + 40) * DAY, first - 40 * DAY):
            self.backend.look_ahead(edge)

    def _agenda(self, events: list[Event], first: date) -> list[Row]:
        say, days = self.backend.say, dict[date, list[Row]]()
        for event in events:
            start = max(day_of(event.start), first)
            for offset in range(
                min((layout.last_day(event.start, event.end) - start).days + 1, AGENDA_DAYS - (start - first).days)
            ):
                days.setdefault(start + offset * DAY, []).append(event_row(say, event))
        return [
            row
            for day in sorted(days)
            for row in (Row(dotted(say.relative(day).capitalize(), say.day(day))), *days[day])
        ]

    def _fill_picker(self, picks: QMenu) -> None:
        picks.clear()
        for one in self.calendars:
            shown = picks.addAction(
                theme.swatch("border" if one.hidden else one.colour),
                literal((tr("Show {}") if one.hidden else tr("Hide {}")).format(one.name)),
            )
            shown.triggered.connect(partial(self._toggle, one))
        picks.addSeparator()
        if self.calendars:
            manage = picks.addMenu(tr("Edit"))
            for one in self.calendars:
                collections_menu.fill(manage.addMenu(literal(one.name)), self.backend, self.picker, one)
        picks.addAction(tr("New calendar"), lambda: collections_menu.create(self.backend, self.picker, "calendar"))

    def _toggle(self, one: Collection, _checked: bool = False) -> None:
        label = (tr("Showing {}") if one.hidden else tr("Hid {}")).format(one.name)
        self.backend.act(lambda _data: (label, [update(one, hidden=not one.hidden)]))

    def new(self) -> None:
        now = self.backend.clock.now()
        hour = now.hour + 1 if self.day == now.date() else self.backend.say.settings.day_starts
        start = self.backend.clock.local(self.day) + timedelta(hours=hour)
        self._draft(start, start + timedelta(minutes=self.backend.say.settings.event_minutes))

    def _draft(self, start: Moment, end: Moment) -> None:
        self.backend.read(
            lambda data: Event("", data.events.calendars.default(data.settings.default_calendar), start, end),
            self.editor.edit,
        )

    def reveal(self, kind: str, key: str, at: str) -> None:
        start = self.backend.clock.parse(at)
        self.go(day_of(start))
        if kind == "slot":
            self._draft(start, start + timedelta(minutes=int(key)))
            return

        def find(data: UserData) -> Event:
            if not (
                event := data.events.at(key, start) or data.events.nearest(key) or data.events.nearest(key, past=True)
            ):
                raise UserError(tr("That event is no longer in your calendar."))
            return event

        self.backend.read(find, self._revealed)

    def _revealed(self, event: Event) -> None:
        self.go(day_of(event.start))
        self.editor.edit(event)
        if isinstance(event.start, datetime):
            self.area.ensureVisible(0, event.start.hour * HOUR, 0, 120)

    def _retime(self, event: Event, start: Moment, end: Moment) -> None:
        def operation(scope: Scope) -> Operation:
            label = tr("Moved: {}") if start != event.start else tr("Changed the length of {}")
            moved = replace(event, start=start, end=end)
            return lambda data: (label.format(event.title), data.editor.edit(event, moved, scope)[0])

        self._with_scope(event, self.backend.say.span(start, end), operation)

    def _with_scope(self, event: Event, heading: str, operation: Callable[[Scope], Operation]) -> None:
        self.editor.dismiss()
        if not event.series:
            self.backend.act(operation("all"))
            return
        choices = {title: partial(self.backend.act, operation(scope)) for scope, title in scopes().items()}
        inside = self.rect().contains(self.mapFromGlobal(QCursor.pos()))
        asking = menu(self, choices)
        asking.insertAction(asking.actions()[0], QAction(literal(f"{heading}:"), asking, enabled=False))
        asking.popup(QCursor.pos() if inside else self.mapToGlobal(self.rect().center()))
