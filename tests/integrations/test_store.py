import tempfile
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from integrations.calendar.events import Event
from integrations.calendar.reminders import Reminder
from integrations.store import Conflict, remove
from integrations.userdata import UserData
from tests.support import at, everything, note

MARCH = date(2027, 3, 1), date(2027, 4, 15)


def _changes(data, action, number, text):
    events, reminders = data.events.between(*MARCH), data.reminders.open()
    notes = [data.notes.get(one.id) for one in data.notes.headings()]
    scope = ("one", "following", "all")[number % 3]
    if action == "event" or (action in ("move", "cancel") and not events):
        start = at(1 + number, 9)
        draft = Event(
            text,
            data.events.calendars.default(""),
            start,
            start + timedelta(hours=1),
            rule="FREQ=WEEKLY" * (number % 2),
        )
        return data.editor.create(draft)[0]
    if action == "move":
        old, by = events[number % len(events)], timedelta(hours=5 * number)
        return data.editor.edit(old, replace(old, start=old.start + by, end=old.end + by), scope)[0]
    if action == "cancel":
        return data.editor.delete([events[number % len(events)]], scope)
    if action == "tick" and reminders:
        return [data.reminders.complete(reminders[0])[0]]
    if action in ("tick", "remind"):
        return data.reminders.add(
            [Reminder(text, data.reminders.lists.default(""), at(12, 8), "FREQ=DAILY" * (number % 2))]
        )[0]
    if notes and number % 2:
        return [data.notes.edit(notes[0], body=text)[0] if number % 3 else remove(notes[0])]
    return [data.notes.create(text, text)[0]]


ACTIONS = st.sampled_from(["event", "move", "move", "cancel", "remind", "tick", "note"])


@settings(max_examples=40)
@given(st.lists(st.tuples(ACTIONS, st.integers(1, 12), st.text("ab ,;é", min_size=1).filter(str.strip)), max_size=8))
def test_undo_and_redo_walk_through_every_state(clock, actions):
    with tempfile.TemporaryDirectory() as folder:
        data = UserData(Path(folder), clock)

        def state():
            return everything(data), data.events.between(*MARCH), data.reminders.open(), data.note_search.as_typed("a")

        states, commits = [state()], []
        for action in actions:
            commits.append(data.store.commit(_changes(data, *action), ""))
            states.append(state())
        for commit, before in zip(commits[::-1], states[-2::-1], strict=True):
            data.store.undo(commit)
            assert state()[:3] == before[:3]
        for commit, after in zip(commits, states[1:], strict=True):
            data.store.redo(commit)
            assert state() == after
        data.close()


def test_undo_spares_a_later_edit_but_not_for_another_field(world):
    first = world.store.commit([world.notes.edit(note(world, "Bike"), body="one")[0]], "")
    pin = world.store.commit([world.notes.edit(note(world, "Bike"), pinned=True)[0]], "")
    world.store.commit([world.notes.edit(note(world, "Bike"), body="two")[0]], "")
    with pytest.raises(Conflict):
        world.store.undo(first)
    world.store.undo(pin)
    assert (note(world, "Bike").body, note(world, "Bike").pinned) == ("two", False)


def test_a_stale_change_takes_the_whole_commit_with_it(world):
    stale, _ = world.notes.edit(note(world, "Bike"), body="stale")
    world.store.commit([world.notes.edit(note(world, "Bike"), body="fresh")[0]], "")
    before = everything(world)
    with pytest.raises(Conflict):
        world.store.commit([world.notes.create("New", "")[0], stale], "")
    assert everything(world) == before


def test_undoing_a_lists_first_item_keeps_the_list_for_the_others(blank):
    commits = [
        blank.store.commit(blank.reminders.add([Reminder(t, blank.reminders.lists.default(""))])[0], "") for t in "ab"
    ]
    blank.store.undo(commits[0])
    assert [one.title for one in blank.reminders.open()] == ["b"]
    blank.store.redo(commits[0])
    assert [one.title for one in blank.reminders.open()] == ["a", "b"]


def test_typing_is_one_step(world):
    before, commit = everything(world), None
    for fields in ({"body": "a"}, {"title": "Tandem"}, {"body": "abc"}):
        commit = world.store.commit(
            [world.notes.edit(note(world, "Bike") or note(world, "Tandem"), **fields)[0]], "", commit
        )
    world.store.undo(commit)
    assert everything(world) == before


@pytest.mark.parametrize("theirs", ["Lock code: 4821\nFrame size: 54 cm\nBell: brass\n", "Bell: brass\n"])
def test_saving_over_a_change_made_elsewhere_keeps_both_texts(world, theirs):
    base = note(world, "Bike")
    world.store.commit([world.notes.edit(base, body=theirs)[0]], "")
    _, saved = world.notes.save(base, title="Bike", body="Lock code: 9999\n")
    assert ("9999" in saved.body, "Bell: brass" in saved.body) == (True, True)
