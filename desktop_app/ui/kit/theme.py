"""Light and dark from one set of tokens, and the icons drawn in them."""

import tempfile
import tomllib
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QIcon, QIconEngine, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

import resources

_TOKENS = {  # light, dark
    "window": ("#f6f7f9", "#17181c"),
    "surface": ("#ffffff", "#1e1f25"),
    "raised": ("#ffffff", "#26282f"),
    "line": ("#e7e8ed", "#30323b"),
    "border": ("#d3d6de", "#42454f"),
    "hover": ("#eef0f4", "#2d2f38"),
    "selected": ("#e6ecfd", "#2b3555"),
    "text": ("#1c1e26", "#e9eaef"),
    "muted": ("#676c7a", "#9a9fae"),
    "accent": ("#3f66e0", "#86a3ff"),
    "on_accent": ("#ffffff", "#12162a"),
    "danger": ("#c93a36", "#ff8580"),
    "good": ("#23875a", "#5fd09a"),
}
_ROLES = {
    "surface": ("Window",),
    "raised": ("Base", "Button", "ToolTipBase"),
    "window": ("AlternateBase",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "muted": ("PlaceholderText",),
    "accent": ("Highlight", "Link", "Accent"),
    "on_accent": ("HighlightedText",),
}
_current: dict[str, str] = {}


def colour(token_or_hex: str, alpha: float = 1.0) -> QColor:
    found = QColor(_current.get(token_or_hex, token_or_hex))
    found.setAlphaF(alpha)
    return found


def font(scale: float = 1.0, *, bold: bool = False) -> QFont:
    found = QFont(QApplication.font())
    found.setPointSizeF(found.pointSizeF() * scale)
    found.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return found


def apply(choice: str) -> None:
    """`choice` is light, dark or system."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    dark = choice == "dark" or (choice == "system" and app.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    tokens = {name: pair[dark] for name, pair in _TOKENS.items()}
    if tokens == _current:
        return
    if not _current:
        app.setStyle("Fusion")
        app.setFont(_text_font(app.font()))
    _current.update(tokens)
    palette = QPalette()
    for token, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], colour(token))
    app.setPalette(palette)
    for name, token in (("down", "muted"), ("check", "on_accent")):  # a style sheet takes images only as files
        path = Path(_scratch().name, f"{name}-{dark}.svg")
        path.write_bytes(_svg(name, tokens[token]))
        tokens[name] = path.as_posix()
    sizes = {
        name: f"{font(scale).pointSizeF():.1f}" for name, scale in (("small", 0.9), ("large", 1.15), ("huge", 1.55))
    }
    app.setStyleSheet(Template((resources.FOLDER / "style.qss").read_text("utf-8")).substitute(tokens | sizes))


def _text_font(system: QFont) -> QFont:
    """The desktop's own, unless it has chosen none and Qt fell back on the wide DejaVu."""
    found = QFont(system)
    if QFontInfo(system).family() == "DejaVu Sans":
        found.setFamilies(["Inter", "Noto Sans", "DejaVu Sans"])
    found.setPointSizeF(max(system.pointSizeF(), 10))
    return found


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="retinue-")


@cache
def _paths() -> dict[str, str]:
    return tomllib.loads((resources.FOLDER / "icons.toml").read_text("utf-8"))


def _svg(name: str, stroke: str) -> bytes:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{_paths()[name]}" fill="none" '
        f'stroke="{stroke}" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"/></svg>'
    ).encode()


@cache
def _renderer(name: str, stroke: str) -> QSvgRenderer:
    return QSvgRenderer(_svg(name, stroke))


def draw_icon(painter: QPainter, name: str, area: QRectF, token: str = "muted") -> None:
    _renderer(name, colour(token).name()).render(painter, area)


class _Themed(QIconEngine):
    """Drawn when needed, so that it is sharp at any scale and follows the theme."""

    def __init__(self, name: str, token: str) -> None:
        super().__init__()
        self.name, self.token = name, token

    def paint(self, painter: QPainter, rect: QRect, _mode: QIcon.Mode, state: QIcon.State) -> None:
        draw_icon(painter, self.name, QRectF(rect), "accent" if state == QIcon.State.On else self.token)

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _Themed(self.name, self.token)


@cache
def icon(name: str, token: str = "muted") -> QIcon:
    return QIcon(_Themed(name, token))


def swatch(hex: str) -> QIcon:
    pixmap = QPixmap(32, 32)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour(hex))
        painter.drawEllipse(6, 6, 20, 20)
    return QIcon(pixmap)


def app_icon() -> QIcon:
    return QIcon(str(resources.FOLDER / "retinue.svg"))
