from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPoint

from desktop_app.ui.calendar import layout
from integrations.calendar.events import Event
from tests.support import at, events, starts


@pytest.fixture
def view(ui):
    return ui.go("calendar")


def area(canvas, title):
    return next(area for area, event in canvas.areas() if event.title == title).toRect()


def spot(hours, day, hour):
    return QPoint(int(hours.x_of(day - hours.first.day + 0.5)), int(hours.y_of(60 * hour)) + 2)


def times(world, title):
    return [(event.start, event.end) for event in events(world, title)]


def test_drag_to_create(ui, view, world):
    ui.drag(view.hours, spot(view.hours, 9, 10), spot(view.hours, 9, 11.25))
    ui.type(view.editor.title, "Filing", enter=True)
    assert times(world, "Filing") == [(at(9, 10), at(9, 11, 30))]
    assert "Filing" in [event.title for event in view.hours.events]


def test_drag_to_move_and_to_resize_and_undo(ui, view, world):
    ui.drag(view.hours, spot(view.hours, 11, 15.25), spot(view.hours, 13, 11.25))
    assert times(world, "Optician") == [(at(13, 11), at(13, 12))]
    foot = area(view.hours, "Optician")
    grip = QPoint(foot.center().x(), foot.bottom() - 2)
    ui.drag(view.hours, grip, grip + QPoint(0, int(view.hours.y_of(30))))
    assert times(world, "Optician") == [(at(13, 11), at(13, 12, 30))]
    ui.press("Undo")
    assert times(world, "Optician") == [(at(13, 11), at(13, 12))]


def test_dragging_a_series_asks_which(ui, view, world):
    ui.drag(view.hours, spot(view.hours, 9, 18.25), spot(view.hours, 9, 16.25))
    ui.choose("This and following events")
    assert [start.hour for start in starts(world, "Choir")] == [18, 16, 16, 16, 16]


def test_the_month_moves_by_days_across_the_clock_change(ui, view, world):
    ui.press("Month")
    origin = area(view.month, "Optician").center()
    ui.drag(view.month, origin, origin + QPoint(0, int(view.month.cell(0).height())))
    assert starts(world, "Optician") == [at(18, 15)]
    ui.drag(view.month, view.month.cell(26).center().toPoint(), view.month.cell(27).center().toPoint())
    ui.type(view.editor.title, "Away", enter=True)
    assert times(world, "Away") == [(date(2027, 3, 26), date(2027, 3, 28))]


def test_by_keyboard(ui, view, world):
    for keys in ("Down", "Down", "Alt+Down", "Shift+Down"):
        ui.keys(keys, view.hours)
    assert times(world, "Supplier call") == [(at(10, 14, 15), at(10, 15))]
    ui.keys("Delete")
    assert not events(world, "Supplier call")
    ui.keys("Right")
    assert view.hours.first == date(2027, 3, 14)


def test_the_editor_says_what_is_wrong_and_keeps_what_was_typed(ui, view, world):
    ui.press("Agenda")
    ui.pick(view.agenda, "Optician")
    editor = view.editor
    editor.notes.setPlainText("Bring glasses")
    ui.type(editor.end.clock, "8am")
    ui.press("Save")
    assert editor.form.errors["end"].text() == "The end is before the start."
    ui.type(editor.end.clock, "4")
    for field, box, wrong, right in (
        ("zone", editor.zone, "Nowhere", "Europe/London"),
        ("repeat", editor.repeat.lineEdit(), "whenever", "every week until March 25"),
        ("alerts", editor.alerts.lineEdit(), "soon", "10 min before, 1 day before"),
    ):
        box.setText(wrong)
        ui.press("Save")
        assert (editor.form.errors[field].isVisible(), box.text()) == (True, wrong)
        box.setText(right)
    ui.press("Save")
    found = events(world, "Optician")
    assert [event.start for event in found] == [at(11, 10), at(18, 11), at(25, 11)]
    assert found[0].alerts == (timedelta(minutes=10), timedelta(days=1))
    assert (world.editor.details(found[0]).notes, editor.isVisible()) == ("Bring glasses", False)


def test_a_calendar_can_be_hidden(ui, view):
    view.picker.menu().popup(view.picker.mapToGlobal(QPoint()))
    ui.choose("Hide Work")
    assert {event.calendar.name for event in view.hours.events} == {"Personal"}


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(0, 130)), max_size=14))
def test_events_never_cover_each_other(spans):
    origin, step = at(8, 0), timedelta(minutes=15)
    found = [
        Event(str(n), None, origin + start * step, origin + (start + size) * step)
        for n, (start, size) in enumerate(spans)
    ]
    blocks, bars = layout.blocks(found, date(2027, 3, 9)), layout.bars(found, date(2027, 3, 8), 7)
    assert len(bars) == len(found)
    for a, b in ((a, b) for a in blocks for b in blocks if a is not b):
        assert a.bottom <= b.top or b.bottom <= a.top or a.right <= b.left or b.right <= a.left
    for a, b in ((a, b) for a in bars for b in bars if a is not b):
        assert a.lane != b.lane or a.last < b.first or b.last < a.first


def test_the_end_follows_a_typed_start_and_typing_is_not_lost_by_one_escape(ui, view, world):
    ui.click(view.hours, area(view.hours, "Optician").center())
    ui.type(view.editor.start.day, "3/15")
    ui.type(view.editor.start.clock, "10:30")
    ui.keys("Escape")
    assert (view.editor.isVisible(), "Not saved yet" in ui.text()) == (True, True)
    ui.press("Save")
    assert (times(world, "Optician"), view.hours.hasFocus()) == ([(at(15, 10, 30), at(15, 11, 30))], True)
