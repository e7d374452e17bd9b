"""The event editor."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta, tzinfo
from typing import cast
from zoneinfo import ZoneInfo, available_timezones

from PySide6.QtCore import QDate, Qt, QTime
from PySide6.QtWidgets import QCheckBox, QCompleter, QDateEdit, QLineEdit, QTimeEdit

from desktop_app.ui import phrases
from desktop_app.ui.backend import Backend, Operation
from desktop_app.ui.kit.forms import Invalid, Panel, choice, offer, select, text_area
from desktop_app.ui.kit.widgets import tr
from desktop_app.wording import alert
from integrations.calendar.editing import Details, Scope
from integrations.calendar.events import Event
from integrations.calendar.records import Collection
from integrations.clock import Moment, day_of

DAY = timedelta(days=1)


def scopes() -> dict[Scope, str]:
    return {"one": tr("Only this event"), "following": tr("This and following events"), "all": tr("All events")}


def deletion(event: Event, scope: Scope) -> Operation:
    return lambda data: (tr("Deleted: {}").format(event.title), data.editor.delete([event], scope))


class _When:
    """A day beside a time of day."""

    def __init__(self, name: str) -> None:
        self.day, self.clock = QDateEdit(), QTimeEdit()
        self.day.setCalendarPopup(True)
        self.clock.setAccessibleName(name)
        self.clock.setFixedWidth(92)

    def get(self) -> datetime:
        return datetime.combine(cast(date, self.day.date().toPython()), cast(time, self.clock.time().toPython()))

    def put(self, moment: datetime) -> None:
        self.day.setDate(QDate(moment.year, moment.month, moment.day))
        self.clock.setTime(QTime(moment.hour, moment.minute))


class EventEditor(Panel):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        form = self.form
        self.start, self.end = _When(tr("Start time")), _When(tr("End time"))
        self.title = form.add("title", tr("Title"), QLineEdit())
        self.scope = form.add("scope", tr("Apply to"), choice(scopes()))
        form.add("start", tr("Starts"), self.start.day, self.start.clock)
        form.add("end", tr("Ends"), self.end.day, self.end.clock)
        self.all_day = form.add("all_day", "", QCheckBox(tr("All day")))
        self.all_day.setAccessibleName(tr("All day"))
        self.place = form.add("place", tr("Place"), QLineEdit())
        self.calendar = form.add("calendar", tr("Calendar"), choice({}))
        self.repeat = form.add("repeat", tr("Repeats"), phrases.repeat_box())
        self.alerts = form.add("alerts", tr("Alerts"), phrases.alerts_box())
        self.zone = form.add("zone", tr("Time zone"), QLineEdit())
        self.notes = form.add("notes", tr("Notes"), text_area(3))
        self.all_day.toggled.connect(self._show_times)
        self.start.day.dateChanged.connect(self._start_moved)
        self.start.clock.timeChanged.connect(self._start_moved)
        self.zone.textEdited.connect(self._offer_zones)
        self._last_start = self.start.get()

    def edit(self, event: Event) -> None:
        """An event with no id is a new one."""
        self.backend.read(
            lambda data: (event, data.editor.details(event) if event.id else Details(""), data.events.calendars.all()),
            self._fill,
        )

    def _fill(self, found: tuple[Event, Details, list[Collection]]) -> None:
        event, details, calendars = found
        say = self.backend.say
        self._event, self._details = event, details
        self._zone: tzinfo = (
            details.zone if isinstance(details.zone, ZoneInfo) and details.zone.key != "UTC" else say.clock.zone
        )
        for when, moment in ((self.start, event.start), (self.end, event.end - DAY * event.all_day)):
            when.day.setDisplayFormat("ddd d MMM yyyy" if say.settings.day_first else "ddd, MMM d, yyyy")
            when.clock.setDisplayFormat("h:mm AP" if say.settings.twelve_hours else "HH:mm")
            usual = time(min(say.settings.day_starts + (when is self.end), 23))
            when.put(moment.astimezone(self._zone) if isinstance(moment, datetime) else datetime.combine(moment, usual))
        self.title.setText(event.title)
        self.place.setText(event.place)
        self.all_day.setChecked(event.all_day)
        self.repeat.setEditText(say.rule(event.rule))
        self.alerts.setEditText(", ".join(map(alert, event.alerts)))
        self.zone.setText(str(self._zone))
        self.notes.setPlainText(details.notes or "")
        offer(self.calendar, calendars, event.calendar)
        select(self.scope, "one")
        self.form.blocks["scope"].setVisible(event.series)
        self._shown = self.start.get(), self.end.get(), event.all_day, str(self._zone)
        self._show_times()
        self.present(tr("Event") if event.id else tr("New event"), stored=bool(event.id))

    def _show_times(self) -> None:
        for widget in (self.start.clock, self.end.clock, self.form.blocks["zone"]):
            widget.setVisible(not self.all_day.isChecked())

    def _start_moved(self) -> None:
        """The end follows, so that the length stays."""
        by, self._last_start = self.start.get() - self._last_start, self.start.get()
        with suppress(OverflowError):
            self.end.put(self.end.get() + by)

    def _offer_zones(self) -> None:
        if not self.zone.completer():
            completer = QCompleter(sorted(available_timezones()), self.zone)
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            self.zone.setCompleter(completer)

    def _times(self) -> tuple[Moment, Moment, tzinfo | None]:
        """Times that were not touched are returned as they were, so that they are not written back."""
        start, end, name = self.start.get(), self.end.get(), self.zone.text().strip()
        if (start, end, self.all_day.isChecked(), name) == self._shown:
            return self._event.start, self._event.end, None
        if end.date() < start.date() or (end < start and not self.all_day.isChecked()):
            raise Invalid("end", tr("The end is before the start."))
        if self.all_day.isChecked():
            return start.date(), end.date() + DAY, None
        try:
            zone = ZoneInfo(name) if name != str(self._zone) else None
        except (LookupError, ValueError, OSError):
            raise Invalid("zone", tr("Pick a zone from the list, such as Europe/London.")) from None
        local = self.backend.clock.local
        return local(start.replace(tzinfo=zone or self._zone)), local(end.replace(tzinfo=zone or self._zone)), zone

    def saving(self) -> Operation:
        old, say = self._event, self.backend.say
        if not (title := self.title.text().strip()):
            raise Invalid("title", tr("An event needs a title."))
        start, end, zone = self._times()
        rule, alerts = old.rule, old.alerts
        if self.repeat.currentText() != say.rule(old.rule):
            rule, first = phrases.rule_in(say, "repeat", self.repeat.currentText(), start)
            ahead = first - day_of(start)
            start, end = start + ahead, end + ahead
        if self.alerts.currentText() != ", ".join(map(alert, old.alerts)):
            alerts = phrases.alerts_in("alerts", self.alerts.currentText())
        fields = {"title": title, "place": self.place.text(), "calendar": self.calendar.currentData()}
        new = replace(old, start=start, end=end, rule=rule, alerts=alerts, **fields)
        notes = self.notes.toPlainText()
        details, scope = Details(notes if notes != self._details.notes else None, zone), self._scope()
        if not old.id:
            return lambda data: (tr("Scheduled: {}").format(title), data.editor.create(new, details)[0])
        if scope == "one" and (rule != old.rule or new.calendar != old.calendar):
            raise Invalid("scope", tr("The calendar and the repetition can only change for following or all events."))
        changed = new != old or details != Details()
        return lambda data: (tr("Changed: {}").format(title), data.editor.edit(old, new, scope, details)[0] * changed)

    def deleting(self) -> Operation:
        return deletion(self._event, self._scope())

    def _scope(self) -> Scope:
        return cast(Scope, self.scope.currentData()) if self._event.series else "all"
