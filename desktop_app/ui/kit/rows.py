"""The one list that every view uses: painted rows, paged in as they scroll into sight."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from desktop_app.ui.kit import theme
from desktop_app.ui.kit.widgets import draw_box, draw_text

PAGE = 100
GUTTER = 34  # the width of a row's tick, dot or icon
Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Row:
    """A row with no `value` is a heading."""

    title: str
    detail: str = ""
    value: Any = None
    key: str = ""  # keeps the selection when the list is filled again
    trailing: str = ""
    colour: str = ""
    icon: str = ""
    ticked: bool | None = None
    alarming: bool = False


class _Model(QAbstractListModel):
    rows: Sequence[Row] = ()
    shown = 0

    def rowCount(self, _parent: Index = _ROOT) -> int:
        return self.shown

    def canFetchMore(self, _parent: Index) -> bool:
        return self.shown < len(self.rows)

    def fetchMore(self, _parent: Index) -> None:
        total = min(self.shown + PAGE, len(self.rows))
        self.beginInsertRows(_ROOT, self.shown, total - 1)
        self.shown = total
        self.endInsertRows()

    def flags(self, index: Index) -> Qt.ItemFlag:
        active = index.isValid() and self.rows[index.row()].value is not None
        return Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable if active else Qt.ItemFlag.NoItemFlags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        row = self.rows[index.row()]
        if role == Qt.ItemDataRole.DisplayRole:  # what screen readers say
            return ", ".join(filter(None, (row.title, row.detail, row.trailing)))
        if role == Qt.ItemDataRole.CheckStateRole and row.ticked is not None:
            return Qt.CheckState.Checked if row.ticked else Qt.CheckState.Unchecked
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, view: "RowList", lines: int) -> None:
        super().__init__(view)
        self.view, self.lines = view, lines

    def sizeHint(self, _option: QStyleOptionViewItem, _index: Index) -> QSize:
        return QSize(10, self.view.fontMetrics().height() * self.lines + 14)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        row, area = self.view.rows[index.row()], QRectF(option.rect).adjusted(0, 1, 0, -1)
        painter.save()
        if row.value is None:
            painter.setFont(theme.font(0.9, bold=True))
            draw_text(painter, area.adjusted(10, area.height() - 26, -10, 0), row.title, "muted")
        else:
            selected = option.state & QStyle.StateFlag.State_Selected
            if selected or option.state & QStyle.StateFlag.State_MouseOver:
                draw_box(painter, area, "selected" if selected else "hover", radius=7)
            self._paint_mark(painter, row, QRectF(area.left() + 9, area.center().y() - 9, 18, 18))
            self._paint_text(painter, row, area.adjusted(GUTTER if row.icon or row.colour else 10, 5, -10, -5))
        painter.restore()

    def _paint_mark(self, painter: QPainter, row: Row, area: QRectF) -> None:
        if row.ticked is not None:
            draw_box(painter, area.adjusted(1, 1, -1, -1), row.colour, float(row.ticked), 8)
            painter.setPen(QPen(theme.colour(row.colour), 1.5))
            painter.drawEllipse(area.adjusted(1, 1, -1, -1))
            if row.ticked:
                theme.draw_icon(painter, "check", area.adjusted(2, 2, -2, -2), "surface")
        elif row.icon:
            theme.draw_icon(painter, row.icon, area, row.colour or "muted")
        elif row.colour:
            draw_box(painter, area.adjusted(4, 4, -4, -4), row.colour)

    def _paint_text(self, painter: QPainter, row: Row, area: QRectF) -> None:
        first = QRectF(area)
        painter.setFont(theme.font(0.9))
        if row.detail and self.lines > 1:
            first.setHeight(area.height() / 2)
            draw_text(painter, first.translated(0, first.height()), row.detail, "danger" if row.alarming else "muted")
        if row.trailing:
            draw_text(
                painter, first, row.trailing, "muted", Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            )
            first.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(row.trailing) - 10, 0)
        painter.setFont(theme.font())
        draw_text(painter, first, row.title, "muted" if row.ticked else "text")


class RowList(QListView):
    """Each signal carries a row's value."""

    opened = Signal(object)  # clicked, or Enter
    visited = Signal(object)  # the user moved to it
    ticked = Signal(object)
    near_end = Signal()  # scrolled to the last row that it has
    removed = Signal(object)
    menu_wanted = Signal(object, QPoint)
    dropped = Signal(object, QPoint)  # dragged, and let go at this place on the screen

    def __init__(self, name: str, empty: str = "", *, lines: int = 2, draggable: bool = False) -> None:
        super().__init__(uniformItemSizes=True)
        self.empty, self._draggable = empty, draggable
        self._model, self._filling = _Model(self), False
        self._pressed: QPoint | None = None
        self._dragged: QPoint | None = None
        self.setObjectName("rows")
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self, lines))
        self.setMouseTracking(True)
        self.verticalScrollBar().valueChanged.connect(self._scrolled)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def rows(self) -> Sequence[Row]:
        return self._model.rows

    @property
    def value(self) -> Any:
        return self.rows[self.currentIndex().row()].value if self.currentIndex().isValid() else None

    def fill(self, rows: Sequence[Row], key: str | None = None) -> None:
        """Show these rows, with the selection on `key` or where it was."""
        if key is None and self.currentIndex().isValid():
            key = self.rows[self.currentIndex().row()].key or None
        at = next((at for at, row in enumerate(rows) if row.key == key), -1) if key else -1
        scrolled, self._filling = self.verticalScrollBar().value(), True
        self._model.beginResetModel()
        self._model.rows, self._model.shown = (
            rows,
            min(len(rows), max(PAGE, at + 1, self._model.shown * bool(scrolled))),
        )
        self._model.endResetModel()
        self.setAutoScroll(False)
        self.setCurrentIndex(self._model.index(at))
        self.setAutoScroll(True)
        if scrolled:
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        self._filling = False

    def _scrolled(self, value: int) -> None:
        if value == self.verticalScrollBar().maximum() and self._model.shown == len(self.rows) and not self._filling:
            self.near_end.emit()

    def step(self, by: int) -> None:
        """Move the selection, past any headings."""
        at = self.currentIndex().row() + by
        while 0 <= at < self._model.shown and self.rows[at].value is None:
            at += by
        if 0 <= at < self._model.shown:
            self.setCurrentIndex(self._model.index(at))

    def value_at(self, place: QPoint) -> Any:
        """`place` is on the screen."""
        inside = self.viewport().mapFromGlobal(place)
        index = self.indexAt(inside) if self.viewport().rect().contains(inside) else _ROOT
        return self.rows[index.row()].value if index.isValid() else None

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if not self._filling and previous.isValid() and self.value is not None:
            self.visited.emit(self.value)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place, index = event.position().toPoint(), self.indexAt(event.position().toPoint())
        left = event.button() == Qt.MouseButton.LeftButton and index.isValid()
        if left and self.rows[index.row()].ticked is not None and place.x() < GUTTER:
            self.ticked.emit(self.rows[index.row()].value)
            return
        self._pressed = place if left and self.rows[index.row()].value is not None else None
        super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        """The second click would tick the row that has just moved up under the pointer."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        if self._pressed is None:
            super().mouseMoveEvent(event)
        elif self._draggable and (place - self._pressed).manhattanLength() > QApplication.startDragDistance():
            self._dragged = place
            self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, dragged, self._pressed, self._dragged = self._pressed, self._dragged, None, None
        super().mouseReleaseEvent(event)
        self.viewport().unsetCursor()
        self.viewport().update()
        if dragged is not None:
            self.dropped.emit(self.value, self.viewport().mapToGlobal(event.position().toPoint()))
        elif pressed is not None and self.value is not None:
            self.opened.emit(self.value)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        signals = {
            Qt.Key.Key_Return: self.opened,
            Qt.Key.Key_Enter: self.opened,
            Qt.Key.Key_Space: self.ticked,
            Qt.Key.Key_Delete: self.removed,
        }
        if (signal := signals.get(Qt.Key(event.key()))) and self.value is not None:
            signal.emit(self.value)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.value is not None:
            self.menu_wanted.emit(self.value, event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            if not self.rows:
                painter.setPen(theme.colour("muted"))
                centre = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(16, 0, -16, 0), centre, self.empty)
            elif self._dragged is not None and (target := self.indexAt(self._dragged)).isValid():
                area = self.visualRect(target)
                top = area.bottom() - 1 if target.row() > self.currentIndex().row() else area.top()
                draw_box(painter, QRectF(6, top, area.width() - 12, 2), "accent", radius=1)
