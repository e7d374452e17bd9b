"""A small chart of values by day: a line or bars, with a band or a target."""

import math
from datetime import date
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip, QWidget

from desktop_app.swarm import Chart
from desktop_app.ui.kit import theme
from desktop_app.ui.kit.widgets import LEFT, draw_box, draw_text, tip, tr
from desktop_app.wording import Wording, number

RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def scale(low: float, high: float) -> list[float]:
    """Round values that enclose the range, three to five of them."""
    rough = max(high - low, abs(high) / 20, 0.1) / 3
    power = 10 ** math.floor(math.log10(rough))
    step = next(step * power for step in (1, 2, 2.5, 5, 10) if step * power >= rough)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


class ChartView(QWidget):
    def __init__(self, name: str, height: int, empty: str = "") -> None:
        super().__init__()
        self.empty = empty
        self.chart = Chart(points=[])
        self._say: Wording | None = None
        self._days: list[int] = []
        self.setAccessibleName(name)
        self.setMinimumHeight(height)
        self.setMouseTracking(True)

    def plot(self, chart: Chart, say: Wording) -> None:
        self.chart, self._say = chart, say
        self._days = [date.fromisoformat(day).toordinal() for day, _ in chart.points]
        self.setAccessibleDescription(tr("Latest: {}").format(self._reading(-1)) if chart.points else self.empty)
        self.update()

    def _reading(self, at: int) -> str:
        assert self._say
        return (
            f"{self._say.day(date.fromordinal(self._days[at]))}: {number(self.chart.points[at][1])} {self.chart.unit}"
        )

    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(66, 8, -4, -20)

    def _slot(self) -> int:
        """The days that one bar stands for."""
        return min((b - a for a, b in pairwise(self._days)), default=1)

    def _places(self) -> list[float]:
        area, slot = self._area(), self._slot()
        span = self._days[-1] - self._days[0] + slot
        return [area.left() + area.width() * (day - self._days[0] + slot / 2) / span for day in self._days]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._days:
            _, nearest = min((abs(x - event.position().x()), at) for at, x in enumerate(self._places()))
            QToolTip.showText(event.globalPosition().toPoint(), tip(self._reading(nearest)), self)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(theme.font(0.82))
            if self._say and self._days:
                self._paint(painter, self._say)
            else:
                painter.setFont(theme.font())
                painter.setPen(theme.colour("muted"))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.empty)

    def _paint(self, painter: QPainter, say: Wording) -> None:
        chart, area, places = self.chart, self._area(), self._places()
        values = [value for _, value in chart.points]
        extent = [*values, *(chart.band or ()), chart.target or values[0], 0 if chart.bars else values[0]]
        ticks = scale(min(extent), max(extent))

        def height(value: float) -> float:
            return area.bottom() - area.height() * (value - ticks[0]) / (ticks[-1] - ticks[0])

        for tick in ticks:
            painter.fillRect(QRectF(area.left(), round(height(tick)), area.width(), 1), theme.colour("line"))
            name = number(tick) + f" {chart.unit}" * (tick == ticks[-1])
            draw_text(painter, QRectF(0, height(tick) - 8, area.left() - 6, 16), name, "muted", RIGHT)
        below = QRectF(area.left(), area.bottom() + 4, area.width(), 16)
        draw_text(painter, below, say.date(date.fromordinal(self._days[0])), "muted", LEFT)
        draw_text(painter, below, say.date(date.fromordinal(self._days[-1])), "muted", RIGHT)
        if chart.band:
            band = QRectF(QPointF(area.left(), height(chart.band[1])), QPointF(area.right(), height(chart.band[0])))
            painter.fillRect(band, theme.colour("good", 0.16))
        points = [QPointF(x, height(value)) for x, value in zip(places, values, strict=True)]
        room = area.width() * self._slot() / (self._days[-1] - self._days[0] + self._slot())
        if chart.bars:
            width = min(max(room * 0.68, 1), 26)
            for point in points:
                bar = QRectF(point.x() - width / 2, point.y(), width, area.bottom() - point.y())
                if width > 4:
                    draw_box(painter, bar, "accent", 0.85, 2.5)
                else:
                    painter.fillRect(bar, theme.colour("accent"))
        else:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(theme.colour("accent"), 2 if len(points) < 100 else 1))
            painter.drawPolyline(points)
            for point in points if len(points) < 40 else points[-1:]:
                draw_box(painter, QRectF(point.x() - 2.5, point.y() - 2.5, 5, 5), "accent")
        if chart.target:
            painter.setPen(QPen(theme.colour("good"), 1.5, Qt.PenStyle.DashLine))
            painter.drawLine(QPointF(area.left(), height(chart.target)), QPointF(area.right(), height(chart.target)))
