"""Making, renaming, colouring and deleting calendars and lists."""

from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from desktop_app.ui.backend import Backend
from desktop_app.ui.kit import theme
from desktop_app.ui.kit.naming import ask_name
from desktop_app.ui.kit.widgets import tr
from integrations.calendar.records import COLOURS, Collection, Collections, Kind
from integrations.store import add, update


def create(backend: Backend, anchor: QWidget, kind: Kind) -> None:
    ask_name(
        anchor,
        tr("New calendar") if kind == "calendar" else tr("New list"),
        "",
        lambda name, done, failed: backend.act(
            lambda data: (tr("Added: {}").format(name), [add(Collections(data.store, kind).new(name))]), done, failed
        ),
    )


def fill(target: QMenu, backend: Backend, anchor: QWidget, one: Collection) -> None:
    def rename() -> None:
        ask_name(
            anchor,
            tr("Rename"),
            one.name,
            lambda name, done, failed: backend.act(
                lambda data: (tr("Renamed: {}").format(name), [Collections(data.store, one.kind).rename(one, name)]),
                done,
                failed,
            ),
        )

    def paint(colour: str) -> None:
        backend.act(lambda _data: (tr("Changed the colour of {}").format(one.name), [update(one, colour=colour)]))

    def delete() -> None:
        label = tr("Deleted {} and all that was in it").format(one.name)
        backend.act(lambda data: (label, Collections(data.store, one.kind).delete(one)))

    target.addAction(tr("Rename"), rename)
    colours = target.addMenu(tr("Colour"))
    names = (tr("Blue"), tr("Orange"), tr("Green"), tr("Pink"), tr("Red"), tr("Teal"), tr("Gold"), tr("Violet"))
    for colour, name in zip(COLOURS, names, strict=True):
        colours.addAction(theme.swatch(colour), name, partial(paint, colour))
    target.addAction(tr("Delete"), delete)
