import shutil
from dataclasses import replace

import keyring
import pytest

from integrations.sync.accounts import accounts
from integrations.sync.links import links
from tests.servers import PASSWORD, USER, gnome_keyring, serve
from tests.support import events, note


@pytest.mark.skipif(not shutil.which("gnome-keyring-daemon"), reason="needs gnome-keyring")
def test_an_account_is_added_synced_after_a_change_and_a_conflict_is_settled(ui, world, tmp_path, monkeypatch):
    def synced():
        ui.until(lambda: ui.window.syncing.job)
        ui.until(lambda: not ui.window.syncing.job)

    with serve("radicale", tmp_path) as url, gnome_keyring(tmp_path) as session:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", session["DBUS_SESSION_BUS_ADDRESS"])
        keyring.set_keyring(keyring.core.load_keyring("keyring.backends.SecretService.Keyring"))
        view = ui.go("settings").sync
        ui.press("Add an account or subscription")
        for box, text in ((view.url, url), (view.user, USER), (view.password, "wrong")):
            ui.type(box, text)
        ui.press("Connect")
        ui.until(view.form.errors["password"].text)
        ui.type(view.password, PASSWORD, enter=True)
        synced()
        ui.press("Publish…")
        ui.choose("Work (calendar)")
        ui.until(lambda: world.store.sql.execute("SELECT count(base) FROM synced").fetchone()[0] == 3)
        ui.until(lambda: "Synced" in ui.window.sidebar.sync_button.text())

        server, (link,) = accounts(world.store)[0].connect(), links(world.store)
        fetched = server.fetch(link.url, list(server.listing(link.url, "").etags))
        ((href, (etag, text)),) = [found for found in fetched.items() if "Depot" in found[1][1]]
        server.put(link.url, href, text.replace("Depot", "Theirs").encode(), etag)
        old = events(world, "Supplier visit")[0]
        world.store.commit(world.editor.edit(old, replace(old, place="Mine"), "all")[0], "")
        ui.until(lambda: "The place is “Mine” here and “Theirs” there" in ui.text())
        ui.press("Take the server's")
        assert events(world, "Supplier visit")[0].place == "Theirs"


def test_a_folder_is_linked_and_the_trash_is_erased(ui, world, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    (vault / "Soup.md").write_text("Lentils")
    ui.go("settings").sync.link(vault)
    ui.until(lambda: note(world, "Soup") and (vault / "Bike.md").exists())
    view = ui.go("notes")
    ui.pick(view.list, "Bike")
    ui.press("Move to the trash")
    ui.keys("End", view.filter)
    ui.press("Empty the trash…")
    ui.choose("Erase these notes for good")
    assert world.notes.headings(trashed=True) == []
    ui.until(lambda: not (vault / "Bike.md").exists())
