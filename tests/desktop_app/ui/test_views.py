from datetime import date

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QTextCursor
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QLineEdit,
    QListView,
    QPlainTextEdit,
)

from desktop_app.demo import fill
from desktop_app.ui import autostart
from desktop_app.ui.commands import VIEWS
from desktop_app.ui.kit import theme
from integrations.fitness.records import Serving, Workout
from tests.support import at, note, reminder


def titles(rows):
    return [row.title for row in rows.rows]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Today", ["Pay the water bill", "Feed the fish"]),
        ("Upcoming", ["Collect the parcel"]),
        ("Overdue", ["Pay the water bill"]),
    ],
)
def test_smart_lists(ui, name, shown):
    view = ui.go("reminders")
    ui.pick(view.lists, name)
    assert titles(view.items) == shown


def test_reminders_are_added_reordered_moved_and_ticked(ui, world):
    view = ui.go("reminders")
    ui.pick(view.lists, "Groceries")
    ui.type(view.entry, "Rice", enter=True)
    port = view.items.viewport()
    ui.drag(port, ui.place(view.items, "Rice"), ui.place(view.items, "Lemons"))
    assert titles(view.items) == ["Rice", "Lemons", "Flour"]
    ui.keys("Alt+Down", view.items)
    assert titles(view.items) == ["Lemons", "Rice", "Flour"]
    target = port.mapFromGlobal(view.lists.viewport().mapToGlobal(ui.place(view.lists, "Reminders")))
    ui.drag(port, ui.place(view.items, "Flour"), target)
    assert reminder(world, "Flour").list.name == "Reminders"
    ui.pick(view.items, "Lemons", x=16)
    ui.pick(view.lists, "Completed")
    assert titles(view.items) == ["Lemons"]


def test_the_reminder_editor_and_a_new_list(ui, world):
    view = ui.go("reminders")
    ui.press("New list")
    popup = QApplication.activePopupWidget()
    ui.type(popup.widgets["name"], "groceries", enter=True)
    assert "already a list" in popup.errors["name"].text()
    ui.type(popup.widgets["name"], "Bills", enter=True)
    ui.pick(view.items, "Pay the water bill")
    ui.type(view.editor.due, "feb 30", enter=True)
    assert view.editor.form.errors["due"].text() == "February has no 30th."
    view.editor.list.setCurrentText("Bills")
    ui.type(view.editor.due, "friday 5pm", enter=True)
    assert (reminder(world, "Pay the water bill").due, reminder(world, "Pay the water bill").list.name) == (
        at(12, 17),
        "Bills",
    )


def test_a_note_is_written_tagged_pinned_and_ticked(ui, world, qtbot):
    view = ui.go("notes")
    editor = view.editor
    ui.keys("Ctrl+N")
    ui.type(editor.title, "Camping", enter=True)
    ui.keys("Ctrl+L")
    qtbot.keyClicks(editor.source, "tent")
    ui.keys("Return")
    qtbot.keyClicks(editor.source, "stove")
    ui.type(editor.tags, "trips, #kit")
    ui.until(lambda: not editor.autosave.drafts)
    ui.press("Pin")
    ui.keys("Ctrl+E")
    box = editor.preview.cursorRect(QTextCursor(editor.preview.document().lastBlock()))
    ui.click(editor.preview.viewport(), box.center() - QPointF(12, 0).toPoint())
    ui.until(lambda: not editor.autosave.drafts)
    saved = note(world, "Camping")
    assert (saved.body, saved.tags, saved.pinned) == ("- [ ] tent\n- [x] stove", "trips,kit", True)


def test_notes_are_searched_trashed_and_restored(ui, world):
    view = ui.go("notes")
    ui.type(view.search, "stalk")
    assert (titles(view.list), view.editor.title.text()) == (["Films to see"], "Films to see")
    ui.press("Move to the trash")
    assert not note(world, "Films to see")
    ui.keys("End", view.filter)
    ui.press("Restore")
    assert note(world, "Films to see")


def test_typed_text_survives_a_change_elsewhere_a_full_disk_and_quitting(ui, world, chat, qtbot):
    view = ui.go("notes")
    ui.pick(view.list, "Bike")
    qtbot.keyClicks(view.editor.source, "Mine. ")
    chat("notes.append | add [text Theirs] to [note bike]")
    assert ui.window.quit()
    assert note(world, "Bike").body == "Mine. Lock code: 4821\nFrame size: 54 cm\nTheirs\n"
    ui.window.backend.write(lambda data: data.store.sql.execute("PRAGMA max_page_count = 1").fetchall())
    view.editor.source.insertPlainText("more " * 9000)
    assert not ui.window.quit()
    assert "Not saved yet" in ui.text()
    ui.window.backend.write(lambda data: data.store.sql.execute("PRAGMA max_page_count = 100000").fetchall())
    assert ui.window.quit()
    assert note(world, "Bike").body.count("more") == 9000


def test_the_preview_shows_no_html_and_no_image(ui):
    preview = ui.go("notes").editor.preview
    preview.show_markdown("<b>bold</b> ![alt](picture.png) <img src='picture.png'>")
    assert ("<b>bold</b>" in preview.toPlainText(), "<img" in preview.toHtml()) == (True, False)


def test_the_fitness_overview(ui, world):
    view = ui.go("fitness")
    assert view.overview.verdict.text() == "Too little data to judge"
    fill(world)
    ui.settle()
    assert all(chart.chart.points for chart in view.overview.charts.values())
    assert "HRV: 7-day mean" in view.overview.reasons.text()
    ui.press("Personal bests")
    assert "heaviest" in ui.text()


def test_logs_are_edited_by_hand(ui, world):
    view = ui.go("fitness")
    ui.press("Log something")
    boxes = view.logs["workout"].editor.boxes
    for name, text in {"exercise": "squats", "day": "yesterday", "sets": "2", "reps": "5", "weight": "lots"}.items():
        ui.type(boxes[name], text)
    ui.press("Save")
    assert view.logs["workout"].editor.form.errors["weight"].text() == "Enter a number."
    ui.type(boxes["weight"], "72,5", enter=True)
    assert [(one.exercise, one.day, one.weight) for one in world.store.select(Workout)] == [
        ("Squat", date(2027, 3, 9), 72.5)
    ] * 2
    ui.press("Meals")
    ui.press("Log something")
    meals = view.logs["serving"]
    ui.type(meals.editor.boxes["food"], "rice")
    ui.type(meals.editor.boxes["amount"], "100 g", enter=True)
    ui.pick(meals.list, "Rice (cooked)")
    ui.type(meals.editor.boxes["amount"], "200 g", enter=True)
    assert [one.kcal for one in world.store.select(Serving)] == [260]
    ui.keys("Delete", meals.list)
    assert not world.store.select(Serving)


def test_settings_take_effect_at_once(ui, world):
    view, light = ui.go("settings"), theme.colour("surface")
    ui.keys("End", view.choices["theme"])
    ui.keys("End", view.choices["twelve_hours"])
    assert (theme.colour("surface") != light, ui.window.backend.say.time(at(10, 15))) == (True, "15:00")
    ui.type(view.goals["kcal"], "-5", enter=True)
    assert "greater than 0" in view.errors["kcal"].text()
    ui.type(view.goals["kcal"], "2100", enter=True)
    assert world.diet.goals() == {"kcal": 2100}
    ui.keys("Space", view.login)
    assert autostart.is_on()


def test_the_palette_finds_things_and_runs_commands(ui):
    for text, view in (("frame size", "notes"), ("optic", "calendar"), ("go to fit", "fitness")):
        ui.keys("Ctrl+K")
        ui.type(ui.window.palette_box.box, text, enter=True)
        assert ui.window.current == view
    assert ui.window.view("calendar").editor.place.text() == "Mill Lane"


def test_a_dropped_file_is_imported_after_the_question_that_it_needs(ui, world, tmp_path):
    (path := tmp_path / "strong.csv").write_text(
        "Date,Workout Name,Duration,Exercise Name,Set Order,Weight,Reps,Distance,Seconds\n"
        "2027-03-01 07:00:00,Legs,1h,Squat (Barbell),1,100,5,0,0\n"
    )
    (dropped := QMimeData()).setUrls([QUrl.fromLocalFile(path)])
    ui.window.dropEvent(
        QDropEvent(
            QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        )
    )
    ui.until(lambda: not ui.window.chores.running)
    ui.press("Kilograms")
    ui.until(lambda: "Imported 1 set" in ui.text())
    assert [one.kg for one in world.store.select(Workout)] == [100]
    ui.press("Undo")
    assert not world.store.select(Workout)


def test_a_failed_install_says_why_and_offers_another_try(ui, tmp_path):
    ui.window.chores.install(tmp_path)
    ui.until(lambda: "has no config.json" in ui.text())
    assert "Download the model" in ui.window.notices.shown[0].buttons


def test_the_window_remembers_its_state(ui, open_window):
    ui.window.chat.composer.put("half a thought")
    ui.window.show_calendar("month")
    ui.window.close()
    again = open_window().window
    assert (again.current, again.view("calendar").modes.current, again.chat.composer.text) == (
        "calendar",
        "month",
        "half a thought",
    )


def test_controls_have_names_and_labels_are_plain(ui):
    for name in VIEWS:
        ui.go(name)
    kinds = (QAbstractButton, QLineEdit, QComboBox, QListView, QPlainTextEdit, QAbstractSpinBox)
    ours = [one for kind in kinds for one in ui.window.centralWidget().findChildren(kind) if one.window() is ui.window]
    assert [one for one in ours if not one.accessibleName() and not isinstance(one.parent(), kinds)] == []
    assert {label.textFormat() for label in ui.window.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_a_typed_reminder_takes_the_date_that_it_ends_with(ui, world):
    ui.type(ui.go("reminders").entry, "Ring the vet tomorrow at 5pm", enter=True)
    assert reminder(world, "Ring the vet").due == at(11, 17)
