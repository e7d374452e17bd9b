"""Grids of whole days: the month, and the strip of long events above the hours."""

from collections import Counter
from datetime import date, datetime

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from desktop_app.ui.backend import Backend
from desktop_app.ui.calendar import layout
from desktop_app.ui.calendar.canvas import DAY, Canvas
from desktop_app.ui.calendar.hours import GUTTER
from desktop_app.ui.kit import theme
from desktop_app.ui.kit.widgets import draw_box, draw_text, tr
from desktop_app.wording import DAYS
from integrations.calendar.events import Event
from integrations.clock import Moment, day_of

LANE = 20
NUMBER = 28  # the height of a day's number
SCROLL_BAR = 10
_CENTRE = Qt.AlignmentFlag.AlignCenter


class DayGrid(Canvas):
    """Rows of days. Events that do not fit a day are counted in its last lane."""

    margins = (0, 0, 0)  # left, top, right

    def __init__(self, backend: Backend, name: str) -> None:
        super().__init__(backend, name)
        self._rows: list[list[layout.Bar]] = [[]]

    @property
    def columns(self) -> int:
        return min(self.days, 7)

    def shown(self) -> list[Event]:
        return list(self.events)

    def arrange(self) -> None:
        events = self.shown()
        self._rows = [layout.bars(events, self.first + row * DAY, self.columns) for row in range(0, self.days, 7)]

    def cell(self, day: int) -> QRectF:
        left, top, right = self.margins
        width, height = (self.width() - left - right) / self.columns, (self.height() - top) / len(self._rows)
        return QRectF(left + width * (day % 7), top + height * (day // 7), width, height)

    def _fitted(self) -> tuple[list[tuple[QRectF, Event]], Counter[int], int]:
        """The events that fit, how many more each day has, and the lane in which to say so."""
        lanes = max(int((self.cell(0).height() - NUMBER) / LANE), 1)
        areas, more = [], Counter[int]()
        for row, bars in enumerate(self._rows):
            full = {day for bar in bars if bar.lane >= lanes for day in range(bar.first, bar.last + 1)}
            for bar in bars:
                days = range(bar.first, bar.last + 1)
                if bar.lane >= lanes - 1 and not full.isdisjoint(days):
                    more.update(7 * row + day for day in days)
                else:
                    cell = self.cell(7 * row + bar.first)
                    top = cell.top() + NUMBER + bar.lane * LANE
                    areas.append((QRectF(cell.left() + 3, top, cell.width() * len(days) - 5, LANE - 2), bar.event))
        return areas, more, lanes - 1

    def areas(self) -> list[tuple[QRectF, Event]]:
        return self._fitted()[0]

    def moment_at(self, place: QPointF) -> date:
        cell = self.cell(0)
        column = min(max(int((place.x() - cell.left()) / cell.width()), 0), self.columns - 1)
        row = min(max(int((place.y() - cell.top()) / cell.height()), 0), len(self._rows) - 1)
        return self.first + (7 * row + column) * DAY

    def clicked(self, place: QPointF) -> None:
        day = (self.moment_at(place) - self.first).days
        _, more, lane = self._fitted()
        below = place.y() - self.cell(day).top() - NUMBER
        if below < 0 or (more[day] and below > lane * LANE):
            self.day_chosen.emit(self.first + day * DAY)

    def paint_day(self, painter: QPainter, area: QRectF, day: date) -> None:
        raise NotImplementedError

    def paint_number(self, painter: QPainter, area: QRectF, day: date, token: str) -> None:
        if today := day == self.backend.clock.today():
            draw_box(painter, area, "accent", radius=11)
        painter.setFont(theme.font(0.92, bold=today))
        draw_text(painter, area, str(day.day), "on_accent" if today else token, _CENTRE)

    def paint(self, painter: QPainter, ghost: tuple[Moment, Moment] | None) -> None:
        marked = (day_of(ghost[0]), layout.last_day(*ghost)) if ghost else None
        for number in range(self.days):
            cell, day = self.cell(number), self.first + number * DAY
            if marked and marked[0] <= day <= marked[1]:
                painter.fillRect(cell, theme.colour("selected"))
            self.paint_day(painter, cell, day)
        areas, more, lane = self._fitted()
        painter.setFont(theme.font(0.84))
        for area, event in areas:
            if layout.is_long(event) or (event == self.selected and self.hasFocus()):
                draw_text(painter, area.adjusted(7, 0, -2, 0), event.title, self.paint_event(painter, area, event))
                continue
            draw_box(painter, QRectF(area.left() + 2, area.center().y() - 3, 6, 6), event.calendar.colour, radius=3)
            timed = isinstance(event.start, datetime) and area.width() > 150
            start = self.backend.say.time(event.start) if timed and isinstance(event.start, datetime) else ""
            draw_text(painter, area.adjusted(12, 0, 0, 0), f"{start} {event.title}", "text")
        for number, hidden in more.items():
            cell = self.cell(number)
            line = QRectF(cell.left() + 15, cell.top() + NUMBER + lane * LANE, cell.width() - 17, LANE - 2)
            draw_text(painter, line, tr("{} more").format(hidden), "muted")


class Month(DayGrid):
    margins = (0, 26, 0)

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, tr("Month"))

    def paint_day(self, painter: QPainter, area: QRectF, day: date) -> None:
        edge = area.toRect()
        painter.fillRect(edge.left(), edge.top(), edge.width() + 1, 1, theme.colour("line"))
        if edge.left():
            painter.fillRect(edge.left(), edge.top(), 1, edge.height() + 1, theme.colour("line"))
        if (day - self.first).days < 7:
            painter.setFont(theme.font(0.86))
            draw_text(painter, QRectF(area.left() + 8, 0, area.width(), 24), tr(DAYS[day.weekday()][:3]), "muted")
        inside = day.month == (self.first + 7 * DAY).month
        self.paint_number(painter, QRectF(area.left() + 4, area.top() + 4, 22, 22), day, "text" if inside else "muted")


class Strip(DayGrid):
    margins = (GUTTER, 0, SCROLL_BAR)

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, tr("All-day events"))
        self.arrange()

    def shown(self) -> list[Event]:
        return list(filter(layout.is_long, self.events))

    def arrange(self) -> None:
        super().arrange()
        lanes = max((bar.lane + 1 for bar in self._rows[0]), default=1)
        self.setFixedHeight(NUMBER + min(lanes, 4 if self.days > 1 else 10) * LANE + 4)

    def paint_day(self, painter: QPainter, area: QRectF, day: date) -> None:
        painter.fillRect(0, self.height() - 1, self.width(), 1, theme.colour("border"))
        painter.fillRect(round(area.left()), NUMBER, 1, self.height(), theme.colour("line"))
        painter.setFont(theme.font(0.86))
        right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        middle = area.center().x() + 1
        draw_text(
            painter, QRectF(area.left(), 2, middle - area.left() - 2, 22), tr(DAYS[day.weekday()][:3]), "muted", right
        )
        self.paint_number(painter, QRectF(middle + 2, 2, 22, 22), day, "text")
