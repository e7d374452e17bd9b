import os
import sqlite3

import pytest
from sqlite_utils import Database

from integrations.errors import UserError
from integrations.store import backups, erasing
from integrations.store.schema import migrations
from integrations.userdata import DATABASE, UserData
from tests.support import everything, note


def on_disk(home, text):
    return [path.name for path in home.rglob("*") if path.is_file() and text.encode() in path.read_bytes().lower()]


def test_daily_backups_rotate_and_are_private(world, home):
    for _ in range(backups.KEPT + 2):
        backups.daily(world.store.sql, world.store.path)
        backups.daily(world.store.sql, world.store.path)
        for path in backups.listed(world.store.path):
            os.utime(path, (0, path.stat().st_mtime - 2 * backups.DAY))
    found = backups.listed(world.store.path)
    assert len(found) == backups.KEPT
    assert {path.stat().st_mode & 0o077 for path in [home, world.store.path, found[0].parent, *found]} == {0}


def test_a_restore_reaches_an_open_store_and_can_itself_be_taken_back(world, chat):
    before, backup = everything(world), backups.rotate(world.store.sql, world.store.path, "manual")
    chat("reminders.add | add [title rice]")
    after = everything(world)
    backups.restore(world.store.path, backup)
    assert everything(world) == before
    backups.restore(world.store.path, backups.listed(world.store.path)[0])
    assert everything(world) == after


def test_what_is_no_backup_is_not_restored(world, tmp_path):
    before = everything(world)
    for content in (b"", b"nonsense" * 999):
        (tmp_path / "x.db").write_bytes(content)
        with pytest.raises(UserError, match="nothing was changed"):
            backups.restore(world.store.path, tmp_path / "x.db")
    assert everything(world) == before


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b"junk" + b[4:], lambda b: b[:40960] + bytes(40960) + b[81920:]]
)
def test_damage_is_noticed_kept_aside_and_restored(world, home, clock, damage):
    before, backup = everything(world), backups.rotate(world.store.sql, world.store.path, "manual")
    world.close()
    (home / DATABASE).write_bytes(broken := damage((home / DATABASE).read_bytes()))
    for _ in range(2):
        with pytest.raises(backups.Damaged, match="retinue restore"):
            UserData(home, clock)
    assert broken in [path.read_bytes() for path in home.glob("damaged-*.db")]
    backups.restore(home / DATABASE, backup)
    assert everything(UserData(home, clock)) == before


def test_a_newer_database_is_refused_untouched(world, home, clock):
    world.store.sql.execute("INSERT INTO _sqlite_migrations (migration_set, name) VALUES ('retinue', 'm999_later')")
    world.close()
    before = (home / DATABASE).read_bytes()
    with pytest.raises(UserError, match="newer Retinue"):
        UserData(home, clock)
    assert (home / DATABASE).read_bytes() == before


def test_an_older_database_is_backed_up_and_opens_whole(home, clock):
    home.mkdir()
    old = Database(home / DATABASE)
    migrations.apply(old, stop_before="m006_sync")
    old["goals"].insert({"id": "kcal", "value": 2000})
    old.close()
    assert UserData(home, clock).diet.goals() == {"kcal": 2000}
    (backup,) = backups.listed(home / DATABASE)
    assert sqlite3.connect(backup).execute("SELECT count(*) FROM _sqlite_migrations").fetchone() == (5,)


def test_erasing_leaves_no_trace_on_disk(world, chat, home):
    chat("notes.create | note: [text Quagga is the password]")
    for line in ("coordinator.undo | undo", "coordinator.redo | redo", "notes.delete | delete the [note quagga] note"):
        chat(line)
    chat("coordinator.decline | about my okapi")
    backups.rotate(world.store.sql, world.store.path, "manual")
    assert len(on_disk(home, "quagga")) > 1
    erasing.erase_notes(world.store, [one.id for one in world.notes.headings(trashed=True)])
    assert (on_disk(home, "quagga"), bool(on_disk(home, "okapi"))) == ([], True)
    erasing.erase_chats(world.store, ["chat"])
    assert (on_disk(home, "okapi"), bool(note(world, "Bike"))) == ([], True)
    erasing.erase_everything(world.store)
    assert on_disk(home, "optician") == []
    chat("reminders.add | add [title rice]")
    assert [one.title for one in world.reminders.open()] == ["Rice"]
