import json
import zipfile

import pytest

from integrations.importers.run import import_paths
from tests.support import note

ENEX = """<?xml version="1.0"?><!DOCTYPE en-export [<!ENTITY x SYSTEM "SECRET">]><en-export><note><title>Trip&x;</title>
<created>20260102T030405Z</created><tag>travel</tag><content><![CDATA[<en-note><div><b>Pack</b></div>
<div><en-todo checked="true"/>boots</div><div><en-todo/>map</div><en-media hash="1"/><en-crypt>c2VjcmV0</en-crypt>
</en-note>]]></content><task><title>Book</title><taskStatus>open</taskStatus></task></note></en-export>"""


@pytest.fixture
def vault(tmp_path):
    (tmp_path / "vault/Deep/.obsidian").mkdir(parents=True)
    (tmp_path / "vault/Deep/Soup.md").write_bytes(b"---\r\ntags:\r\n  - food\r\n---\r\nLentils\r\n")
    (tmp_path / "vault/Deep/.obsidian/Hidden.md").write_text("settings")
    (tmp_path / "vault/photo.png").write_bytes(b"\x89PNG")
    return tmp_path / "vault"


def test_a_markdown_folder(blank, vault):
    report = import_paths(blank, [vault])
    soup = note(blank, "Soup")
    assert (soup.body, soup.folder, soup.tags) == ("Lentils\r\n", "Deep", "food")
    assert report.text == "Imported 1 note.\nSkipped 1: file of another kind."
    assert import_paths(blank, [vault]).commit is None


def test_a_changed_file_updates_its_note_unless_that_was_edited_too(blank, vault):
    import_paths(blank, [vault])
    (vault / "Deep/Soup.md").write_text("Peas")
    import_paths(blank, [vault])
    assert [one.start for one in blank.notes.headings()] == ["Peas"]
    blank.store.commit([blank.notes.edit(note(blank, "Soup"), body="Mine")[0]], "")
    (vault / "Deep/Soup.md").write_text("Beans")
    import_paths(blank, [vault])
    assert {one.start for one in blank.notes.headings()} == {"Mine", "Beans"}


def test_evernote(blank, tmp_path):
    (tmp_path / "secret").write_text("leaked")
    (tmp_path / "a.enex").write_text(ENEX.replace("SECRET", str(tmp_path / "secret")))
    report = import_paths(blank, [tmp_path / "a.enex"])
    trip = note(blank, "Trip")
    assert trip.body.startswith("**Pack**\n\n- [x] boots\n- [ ] map\n")
    assert (trip.body.endswith("- [ ] Book\n"), trip.tags, trip.created.year) == (True, "travel", 2026)
    assert "attachments (1), encrypted sections (1)" in report.text


def test_a_keep_archive(blank, tmp_path):
    fields = {
        "title": "",
        "isTrashed": False,
        "isPinned": True,
        "userEditedTimestampUsec": 1700000000000000,
        "listContent": [{"text": "Tea", "isChecked": True}],
        "labels": [{"name": "shop"}],
        "attachments": [{}],
    }
    with zipfile.ZipFile(tmp_path / "takeout.zip", "w") as archive:
        archive.writestr("Takeout/Keep/a.json", json.dumps(fields))
        archive.writestr("Takeout/Keep/broken.json", '{"isTrashed": ')
    report = import_paths(blank, [tmp_path / "takeout.zip"])
    tea = note(blank, "Tea")
    assert (tea.body, tea.tags, tea.pinned) == ("- [x] Tea\n", "shop", True)
    assert ("attachments (1)" in report.text, "broken.json: It is damaged" in report.problems[0]) == (True, True)
