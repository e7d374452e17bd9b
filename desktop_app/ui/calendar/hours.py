"""The hour grid of the day and week views."""

from dataclasses import replace
from datetime import datetime, time, timedelta

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter

from desktop_app.ui.backend import Backend
from desktop_app.ui.calendar import layout
from desktop_app.ui.calendar.canvas import DAY, Canvas
from desktop_app.ui.kit import theme
from desktop_app.ui.kit.widgets import draw_box, draw_text, tr
from desktop_app.wording import dotted
from integrations.calendar.events import Event
from integrations.calendar.records import Collection
from integrations.clock import Moment

GUTTER = 56
HOUR = 48  # pixels
NARROWEST_TEXT = 24
_TOP = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
_NOWHERE = Collection(kind="calendar", name="", colour="accent")


class Hours(Canvas):
    wants_visible = Signal(int)
    resizes = True

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, tr("Hours"))
        self._blocks: list[tuple[int, layout.Block]] = []
        self._minute = -1
        self.setMinimumHeight(24 * HOUR)
        backend.ticked.connect(self._follow_clock)

    def _follow_clock(self) -> None:
        if self.isVisible() and (minute := self.backend.clock.now().minute) != self._minute:
            self._minute = minute
            self.update()

    def _lay(self, events: list[Event]) -> list[tuple[int, layout.Block]]:
        return [(day, block) for day in range(self.days) for block in layout.blocks(events, self.first + day * DAY)]

    def arrange(self) -> None:
        self._blocks = self._lay(list(self.events))

    def select(self, event: Event | None) -> None:
        super().select(event)
        if not self.underMouse():
            for area, _ in [found for found in self.areas() if found[1] == event][:1]:
                self.wants_visible.emit(int(area.top()))

    def y_of(self, minute: float) -> float:
        return minute * self.height() / layout.DAY_MINUTES

    def x_of(self, day: float) -> float:
        return GUTTER + day * (self.width() - GUTTER) / self.days

    def _area(self, day: int, block: layout.Block) -> QRectF:
        left, room = self.x_of(day) + 2, self.x_of(1) - GUTTER - 5
        corners = (
            QPointF(left + room * block.left, self.y_of(block.top) + 1),
            QPointF(left + room * block.right - 1, self.y_of(block.bottom) - 1),
        )
        return QRectF(*corners)

    def areas(self) -> list[tuple[QRectF, Event]]:
        return [(self._area(day, block), block.event) for day, block in self._blocks]

    def moment_at(self, place: QPointF) -> Moment:
        day = min(max(int((place.x() - GUTTER) / (self.x_of(1) - GUTTER)), 0), self.days - 1)
        quarter = min(max(int(place.y() / self.y_of(15)), 0), 95)
        return self.backend.clock.local(self.first + day * DAY) + timedelta(minutes=15 * quarter)

    def paint(self, painter: QPainter, ghost: tuple[Moment, Moment] | None) -> None:
        say, now = self.backend.say, self.backend.clock.now()
        painter.setFont(theme.font(0.82))
        for hour in range(1, 24):
            y = round(self.y_of(60 * hour))
            painter.fillRect(GUTTER, y, self.width(), 1, theme.colour("line"))
            name = say.time(time(hour)).replace(":00 ", " ")
            draw_text(
                painter,
                QRectF(0, y - 8, GUTTER - 8, 16),
                name,
                "muted",
                Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter,
            )
        for day in range(self.days):
            painter.fillRect(round(self.x_of(day)), 0, 1, self.height(), theme.colour("line"))
        visible = QRectF(self.visibleRegion().boundingRect() or self.rect())
        for area, event in self.areas():
            if area.intersects(visible) or visible.isEmpty():
                self._paint_text(painter, area, event, self.paint_event(painter, area, event))
        if ghost:
            draft = (
                replace(self.selected, start=ghost[0], end=ghost[1])
                if self.selected
                else Event(tr("New event"), _NOWHERE, *ghost)
            )
            for day, block in self._lay([draft]):
                draw_box(painter, self._area(day, block), "accent", 0.9, 4)
                self._paint_text(painter, self._area(day, block), draft, "on_accent")
        if 0 <= (today := (now.date() - self.first).days) < self.days:
            left, y = self.x_of(today), round(self.y_of(now.hour * 60 + now.minute))
            draw_box(painter, QRectF(left, y - 1, self.x_of(1) - GUTTER, 2), "danger", radius=0)
            draw_box(painter, QRectF(left - 4, y - 4, 8, 8), "danger", radius=4)

    def _paint_text(self, painter: QPainter, area: QRectF, event: Event, token: str) -> None:
        """The title on as many lines as fit, and then the time if there is room for it."""
        assert isinstance(event.start, datetime)
        assert isinstance(event.end, datetime)
        inner, say = area.adjusted(7, 2, -2, 0), self.backend.say
        if inner.width() < NARROWEST_TEXT:
            return
        painter.setFont(theme.font(0.86, bold=True))
        metrics, lines = painter.fontMetrics(), [""]
        for word in event.title[:200].split():
            fits = metrics.horizontalAdvance(f"{lines[-1]} {word}") <= inner.width()
            if lines[-1] and not fits and (len(lines) + 1) * metrics.height() <= inner.height():
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
        for line in lines:
            draw_text(painter, inner, line, token, _TOP)
            inner.adjust(0, metrics.height(), 0, 0)
        painter.setFont(theme.font(0.82))
        hours = say.hours(event.start, event.end)
        for detail in (dotted(hours, event.place), hours, say.time(event.start)):
            if inner.height() >= metrics.height() and painter.fontMetrics().horizontalAdvance(detail) <= inner.width():
                draw_text(painter, inner, detail, "muted" if token == "text" else token, _TOP)
                break
