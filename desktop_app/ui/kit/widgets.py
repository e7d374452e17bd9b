"""Small widgets and layout helpers. Qt reads markup in labels, tips and buttons; these never let it."""

import gettext
import html
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeySequence, QPainter, QPaintEvent, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

import resources
from desktop_app.ui.kit import theme

tr = gettext.translation("retinue", resources.FOLDER / "locale", fallback=True).gettext

Action = Callable[[], object]
Part = QWidget | QLayout | int | None  # a number is a gap, and None stretches
Margins = int | tuple[int, int, int, int]
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def label(text: str = "", role: str = "", *, wrap: bool = True) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(role)
    made.setText(text)
    if wrap:
        made.setMinimumWidth(1)  # or one long word would widen the window
    return made


def tip(text: str) -> str:
    return f"<qt>{html.escape(text)}</qt>"


def literal(text: str) -> str:
    """For buttons and menus, where & marks a shortcut."""
    return text.replace("&", "&&")


def button(text: str, action: Action | None = None, role: str = "", icon: str = "") -> QPushButton:
    """With the role "icon", `text` is only its name and tip."""
    made = QPushButton("" if role == "icon" else literal(text))
    made.setObjectName(role)
    made.setAccessibleName(text.strip())
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(True)  # Enter presses it, as well as Space
    if icon:
        made.setIcon(theme.icon(icon, "on_accent" if role == "primary" else "muted"))
        made.setIconSize(QSize(18, 18))
    if role == "icon":
        made.setToolTip(tip(text))
    if action:
        made.clicked.connect(lambda: action())
    return made


def line_edit(name: str, role: str = "", icon: str = "") -> QLineEdit:
    made = QLineEdit(placeholderText=name)
    made.setObjectName(role)
    made.setAccessibleName(name)
    if icon:
        made.addAction(theme.icon(icon), QLineEdit.ActionPosition.LeadingPosition)
    return made


def menu(parent: QWidget, actions: Mapping[str, Action]) -> QMenu:
    made = QMenu(parent)
    made.aboutToHide.connect(made.deleteLater)
    for text, action in actions.items():
        made.addAction(literal(text)).triggered.connect(lambda _checked=False, action=action: action())
    return made


def shortcut(widget: QWidget, keys: str, action: Action) -> None:
    """Active while the focus is in `widget`."""
    made = QShortcut(QKeySequence(keys), widget)
    made.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
    made.activated.connect(action)


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], gap: int, margins: Margins, grow: Part) -> QBoxLayout:
    layout.setSpacing(gap)
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, int):
            layout.addSpacing(part)
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addWidget(part, int(part is grow))
    return layout


def row(*parts: Part, gap: int = 8, margins: Margins = 0, grow: Part = 0) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, gap, margins, grow)


def column(*parts: Part, gap: int = 8, margins: Margins = 0, grow: Part = 0) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, gap, margins, grow)


def frame(layout: QLayout, role: str = "", width: int = 0) -> QFrame:
    made = QFrame()
    made.setObjectName(role)
    made.setLayout(layout)
    if width:
        made.setFixedWidth(width)
    return made


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setObjectName("clear")
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def centred(layout: QLayout, width: int) -> QFrame:
    """At most `width` wide, so that lines stay readable in a wide window."""
    inner = frame(layout)
    inner.setMaximumWidth(width)
    outer = row(inner, gap=0, grow=inner)
    outer.insertStretch(0, 0)
    outer.addStretch(0)
    return frame(outer)


def discard(widget: QWidget) -> None:
    widget.hide()
    widget.deleteLater()


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            discard(widget)


class Glyph(QWidget):
    def __init__(self, name: str, token: str = "muted", size: int = 18) -> None:
        super().__init__()
        self.name, self.token = name, token
        self.setFixedSize(size, size)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            theme.draw_icon(painter, self.name, QRectF(self.rect()), self.token)


class Elided(QLabel):
    """One line, cut short with an ellipsis."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setObjectName(role)
        self.setText(text)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_text(painter, QRectF(self.contentsRect()), self.text())


def draw_text(painter: QPainter, area: QRectF, text: str, token: str = "", align: Qt.AlignmentFlag = LEFT) -> None:
    if token:
        painter.setPen(theme.colour(token))
    line = painter.fontMetrics().elidedText(
        " ".join(text[:300].split()), Qt.TextElideMode.ElideRight, int(area.width())
    )
    painter.drawText(area, align, line)


def draw_box(painter: QPainter, area: QRectF, token: str, alpha: float = 1.0, radius: float = 6) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(theme.colour(token, alpha))
    painter.drawRoundedRect(area, radius, radius)


class Tabs(QFrame):
    """A row of choices, one of which is on."""

    chosen = Signal(str)

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.current = next(iter(titles))
        self.buttons = {key: button(title, partial(self.choose, key), "tab") for key, title in titles.items()}
        group = QButtonGroup(self)
        for key, one in self.buttons.items():
            one.setCheckable(True)
            one.setChecked(key == self.current)
            group.addButton(one)
        self.setLayout(row(*self.buttons.values(), gap=2))

    def choose(self, key: str) -> None:
        self.current = key
        self.buttons[key].setChecked(True)
        self.chosen.emit(key)
