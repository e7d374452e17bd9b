"""What the painted calendar grids share: selecting, opening and dragging events, by mouse and by keyboard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from desktop_app.ui.backend import Backend
from desktop_app.ui.kit import theme
from desktop_app.ui.kit.widgets import draw_box, tip
from desktop_app.wording import dotted
from integrations.calendar.events import Event
from integrations.clock import Moment, later, length

SNAP = timedelta(minutes=15)
DAY = timedelta(days=1)
HANDLE = 6  # pixels at an event's foot that resize it


@dataclass
class _Drag:
    origin: QPointF
    event: Event | None
    resizing: bool
    span: tuple[Moment, Moment] | None = None  # set once the pointer has really moved


def shifted(event: Event, by: timedelta) -> tuple[Moment, Moment]:
    """Moved by the wall clock, keeping its length."""
    start = event.start + by
    return start, later(start, length(event.start, event.end))


class Canvas(QWidget):
    opened = Signal(object)
    removed = Signal(object)
    drawn = Signal(object, object)  # the start and end of a new event
    retimed = Signal(object, object, object)  # an event, and its new start and end
    day_chosen = Signal(object)

    resizes = False

    def __init__(self, backend: Backend, name: str) -> None:
        super().__init__()
        self.backend = backend
        self.first, self.days = backend.clock.today(), 7
        self.events: Sequence[Event] = ()
        self.selected: Event | None = None
        self.draft: tuple[Moment, Moment] | None = None  # of a new event that is in the editor
        self._drag: _Drag | None = None
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def arrange(self) -> None:
        """Lay `self.events` out, whatever the widget's size."""

    def areas(self) -> list[tuple[QRectF, Event]]:
        """Where each event is, in reading order."""
        raise NotImplementedError

    def moment_at(self, place: QPointF) -> Moment:
        raise NotImplementedError

    def paint(self, painter: QPainter, ghost: tuple[Moment, Moment] | None) -> None:
        raise NotImplementedError

    def clicked(self, place: QPointF) -> None:
        """A click on no event."""

    def show_events(self, events: Sequence[Event], first: date, days: int) -> None:
        self.events, self.first, self.days = events, first, days
        if chosen := self.selected:
            same = [event for event in events if event.id == chosen.id]
            self.selected = next((event for event in same if event.start == chosen.start), None)
        self.arrange()
        self.update()

    def describe(self, event: Event) -> str:
        return dotted(event.title, self.backend.say.span(event.start, event.end), event.place, event.calendar.name)

    def select(self, event: Event | None) -> None:
        self.selected = event
        self.setAccessibleDescription(self.describe(event) if event else "")
        self.update()

    def paint_event(self, painter: QPainter, area: QRectF, event: Event) -> str:
        """Paint its box, and return the token for text on it."""
        chosen, colour = event == self.selected and self.hasFocus(), event.calendar.colour
        draw_box(painter, area, "surface", radius=4)
        draw_box(painter, area, colour, 1.0 if chosen else 0.2, 4)
        draw_box(painter, QRectF(area.left(), area.top(), 3, area.height()), colour, radius=1.5)
        return "#ffffff" if chosen else "text"

    def _hit(self, place: QPointF) -> tuple[Event | None, bool]:
        for area, event in reversed(self.areas()):
            if area.contains(place):
                return event, self.resizes and place.y() > area.bottom() - min(HANDLE, area.height() / 3)
        return None, False

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("surface"))
            self.paint(painter, self._drag.span if self._drag else self.draft)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            found, _ = self._hit(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), tip(self.describe(found)) if found else "", self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = _Drag(event.position(), *self._hit(event.position()))
            self.select(self._drag.event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag, place = self._drag, event.position()
        if not drag:
            self.setCursor(Qt.CursorShape.SizeVerCursor if self._hit(place)[1] else Qt.CursorShape.ArrowCursor)
        elif drag.span or (place - drag.origin).manhattanLength() >= QApplication.startDragDistance():
            drag.span = self._dragged(drag, self.moment_at(drag.origin), self.moment_at(place))
            self.update()

    def _dragged(self, drag: _Drag, origin: Moment, here: Moment) -> tuple[Moment, Moment]:
        step = SNAP if isinstance(here, datetime) else DAY
        if not drag.event:
            return min(origin, here), max(origin, here) + step
        by = here - origin  # type: ignore[operator]  # both are days, or both times
        if drag.resizing:
            return drag.event.start, max(drag.event.end + by, drag.event.start + step)
        return shifted(drag.event, by)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag, self._drag = self._drag, None
        if not drag:
            return
        if drag.span and drag.event:
            self._retime(drag.event, *drag.span)
        elif drag.span:
            self.drawn.emit(*drag.span)
        elif drag.event:
            self.opened.emit(drag.event)
        else:
            self.clicked(event.position())
        self.update()

    def _retime(self, event: Event, start: Moment, end: Moment) -> None:
        if (start, end) != (event.start, event.end):
            self.selected = replace(event, start=start, end=end)
            self.retimed.emit(event, start, end)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._hit(event.position())[0]:
            start = self.moment_at(event.position())
            usual = timedelta(minutes=self.backend.say.settings.event_minutes)
            self.drawn.emit(start, start + (usual if isinstance(start, datetime) else DAY))

    def focusInEvent(self, event: QFocusEvent) -> None:
        if not self.selected and event.reason() != Qt.FocusReason.MouseFocusReason:
            self.select(
                next((found for _, found in self.areas()), None)
                if event.reason() == Qt.FocusReason.TabFocusReason
                else None
            )
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up and Down select. With Alt the arrows move the event, and with Shift they change its length."""
        key, chosen = Qt.Key(event.key()), self.selected
        fine = SNAP if self.resizes else 7 * DAY
        by = {Qt.Key.Key_Up: -fine, Qt.Key.Key_Down: fine, Qt.Key.Key_Left: -DAY, Qt.Key.Key_Right: DAY}.get(key)
        if key == Qt.Key.Key_Escape and self._drag:
            self._drag = None
            self.update()
        elif by and chosen and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self._retime(chosen, *shifted(chosen, by))
        elif by and chosen and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            if chosen.end + by > chosen.start:
                self._retime(chosen, chosen.start, chosen.end + by)
        elif key in (Qt.Key.Key_Up, Qt.Key.Key_Down) and (order := list(dict.fromkeys(one for _, one in self.areas()))):
            at = order.index(chosen) + (1 if key == Qt.Key.Key_Down else -1) if chosen in order else 0
            self.select(order[at % len(order)])
        elif chosen and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Delete):
            (self.removed if key == Qt.Key.Key_Delete else self.opened).emit(chosen)
        else:
            super().keyPressEvent(event)
