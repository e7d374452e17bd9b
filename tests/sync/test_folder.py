import shutil

import pytest

from integrations.sync import folder
from integrations.sync.accounts import sync_all
from tests.support import note

SOUP = b"---\r\ntags: [food]\r\nodd:   kept\r\n---\r\nLentils\r\n"


@pytest.fixture
def vault(world, tmp_path):
    (root := tmp_path / "vault/Deep").mkdir(parents=True)
    (root / "Soup.md").write_bytes(SOUP)
    (root / "Old.md").write_bytes("Crème brûlée, très sucrée".encode("cp1252"))
    folder.link(world, root.parent)
    assert sync_all(world).problems == []
    return root.parent


def edit(world, name, **fields):
    world.store.commit([world.notes.edit(note(world, name), **fields)[0]], "")


def files(vault):
    return {path.relative_to(vault).as_posix(): path.read_bytes() for path in vault.rglob("*") if path.is_file()}


def test_changes_flow_both_ways_and_nothing_else_is_touched(world, vault):
    before = files(vault)
    assert (sorted(before), note(world, "Soup").tags) == (
        ["Bike.md", "Deep/Old.md", "Deep/Soup.md", "Films to see.md"],
        "food",
    )
    edit(world, "Soup", body="Peas\r\n")
    (vault / "Bike.md").write_text("Sold")
    sync_all(world)
    assert files(vault) == before | {"Deep/Soup.md": SOUP.replace(b"Lentils", b"Peas"), "Bike.md": b"Sold"}
    assert (note(world, "Bike").body, sync_all(world).counts.total()) == ("Sold", 0)


def test_renames_and_deletions_on_either_side(world, vault):
    bike, old = note(world, "Bike").id, files(vault)["Deep/Old.md"]
    (vault / "Bike.md").rename(vault / "Deep/Tandem.md")
    (vault / "Films to see.md").unlink()
    edit(world, "Old", title="../New")
    edit(world, "Soup", trashed=True)
    sync_all(world)
    assert (sorted(files(vault)), files(vault)["Deep/-New.md"]) == (["Deep/-New.md", "Deep/Tandem.md"], old)
    assert note(world, "Tandem").id == bike
    assert {one.title for one in world.notes.headings(trashed=True)} == {"Soup", "Films to see"}


def test_a_conflict_keeps_both_texts_and_an_edit_beats_a_delete(world, vault):
    edit(world, "Bike", body="Mine")
    (vault / "Bike.md").write_text("Theirs")
    edit(world, "Films to see", body="Ran")
    (vault / "Films to see.md").unlink()
    edit(world, "Soup", trashed=True)
    (vault / "Deep/Soup.md").write_text("Beans")
    sync_all(world)
    for title, text in (("Bike", "Theirs"), ("Bike (conflict)", "Mine"), ("Films to see", "Ran")):
        assert note(world, title).body == (vault / f"{title}.md").read_text() == text
    assert note(world, "Soup").body == "Beans"


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_a_folder_that_is_away_deletes_nothing(world, vault, mount_point_stays):
    shutil.rmtree(vault)
    if mount_point_stays:
        vault.mkdir()
    assert "no note was changed" in sync_all(world).problems[0]
    assert (world.notes.count(), vault.exists()) == (4, mount_point_stays)


def test_linking_again_makes_no_copies(world, vault):
    before = files(vault)
    folder.link(world, None)
    folder.link(world, vault)
    sync_all(world)
    assert (world.notes.count(), files(vault)) == (4, before)
