from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from integrations.calendar.editing import Details
from integrations.calendar.records import Item
from integrations.clock import Clock
from integrations.importers.export import export
from integrations.importers.run import import_paths
from integrations.userdata import UserData
from tests.support import at, events, reminder, starts

NY = "TZID=America/New_York:"


@pytest.fixture
def load(blank, tmp_path):
    def load(*components, name="Home", kind="VEVENT", extra="", encoding="utf-8"):
        body = "".join(f"BEGIN:{kind}\n{lines.replace('|', chr(10))}\nEND:{kind}\n" for lines in components)
        path = tmp_path / "calendar.dat"
        path.write_text(f"BEGIN:VCALENDAR\nX-WR-CALNAME:{name}\n{extra}{body}END:VCALENDAR\n", encoding)
        return import_paths(blank, [path])

    return load


def edit(data, old, scope, details=None, **fields):
    data.store.commit(data.editor.edit(old, replace(old, **fields), scope, details)[0], "")


def move(data, old, scope, by):
    edit(data, old, scope, start=old.start + by, end=old.end + by)


def text(data):
    return "".join(item.ics for item in data.store.select(Item))


def test_a_series_follows_its_own_zone(blank, load):
    load("UID:a|SUMMARY:A|DTSTART;TZID=Europe/London:20270309T140000|RRULE:FREQ=WEEKLY")
    assert [start.hour for start in starts(blank, "A")] == [9, 10, 10, 9]


@pytest.mark.parametrize("end", ["", "|DTEND;VALUE=DATE:20270312", "|DTEND;VALUE=DATE:20270313"])
def test_a_whole_day_is_one_day_in_any_zone(load, home, end):
    load(f"UID:a|SUMMARY:A|DTSTART;VALUE=DATE:20270312{end}")
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):
        data = UserData(home, Clock(zone=ZoneInfo(zone)))
        days = [day for day in range(10, 15) if data.events.between(date(2027, 3, day), date(2027, 3, day + 1))]
        assert days == [12]


def test_an_edit_writes_only_what_changed(blank, load):
    kept = ["DTSTART:20270312T090000", "DURATION:PT1H", "X-ODD;A=b:c", "ATTENDEE;CN=Desk:mailto:desk@example.org"]
    load("|".join(["UID:a|SUMMARY:A", *kept]))
    edit(blank, events(blank, "A")[0], "all", title="B")
    assert all(line in text(blank).splitlines() for line in [*kept, "SUMMARY:B", "SEQUENCE:1"])


def test_an_occurrence_moved_twice_shows_once(blank, load):
    load(f"UID:a|SUMMARY:A|DTSTART;{NY}20270308T090000|RRULE:FREQ=WEEKLY;COUNT=3")
    for _ in range(2):
        move(blank, events(blank, "A")[1], "one", timedelta(days=1))
    assert starts(blank, "A") == [at(8, 9), at(17, 9), at(22, 9)]
    assert f"RECURRENCE-ID;{NY}20270315T090000" in text(blank)
    blank.store.commit(blank.editor.delete([events(blank, "A")[1]], "one"), "")
    assert starts(blank, "A") == [at(8, 9), at(22, 9)]


@pytest.mark.parametrize("end", ["COUNT=5", "UNTIL=20270329T130000Z"])
@pytest.mark.parametrize(("scope", "first"), [("all", at(2, 10)), ("following", at(1, 9))])
def test_exceptions_and_the_end_move_with_a_series(blank, load, end, scope, first):
    load(
        f"UID:a|SUMMARY:A|DTSTART;{NY}20270301T090000|RRULE:FREQ=WEEKLY;BYDAY=MO;{end}|EXDATE:20270315T130000Z",
        f"UID:a|SUMMARY:A|RECURRENCE-ID;{NY}20270322T090000|DTSTART;{NY}20270325T160000",
    )
    move(blank, events(blank, "A")[1], scope, timedelta(days=1, hours=1))
    assert starts(blank, "A", date(2027, 2, 1), date(2027, 6, 1)) == [first, at(9, 10), at(25, 16), at(30, 10)]


def test_a_monthly_series_takes_its_new_weekday_from_here_on(blank, load):
    load(f"UID:a|SUMMARY:A|DTSTART;{NY}20270204T190000|RRULE:FREQ=MONTHLY;BYDAY=1TH")
    move(blank, events(blank, "A")[0], "all", timedelta(days=5))
    assert starts(blank, "A", date(2027, 2, 1), date(2027, 5, 1)) == [
        at(4, 19, month=2),
        at(9, 19),
        at(13, 19, month=4),
    ]


def test_a_new_zone_and_notes(blank, load):
    load(f"UID:a|SUMMARY:A|DTSTART;{NY}20270312T090000")
    edit(blank, events(blank, "A")[0], "all", Details("Bring ID", ZoneInfo("Asia/Tokyo")))
    assert "DTSTART;TZID=Asia/Tokyo:20270312T230000" in text(blank)
    assert blank.editor.details(events(blank, "A")[0]).notes == "Bring ID"


def test_two_custom_zones_of_one_name_stay_apart(blank, load):
    for name, offset in (("One", "+0100"), ("Two", "-0300")):
        rule = f"BEGIN:STANDARD|DTSTART:16010101T000000|TZOFFSETFROM:{offset}|TZOFFSETTO:{offset}|END:STANDARD"
        zone = f"BEGIN:VTIMEZONE|TZID:Customized Time Zone|{rule}|END:VTIMEZONE|"
        load(
            f"UID:a|SUMMARY:{name}|DTSTART;TZID=Customized Time Zone:20270312T120000",
            name=name,
            extra=zone.replace("|", "\n"),
        )
    assert starts(blank, "One") + starts(blank, "Two") == [at(12, 6), at(12, 10)]


def test_a_to_do_completed_by_an_override_moves_on(blank, load):
    load(
        f"UID:a|SUMMARY:A|RRULE:FREQ=DAILY;COUNT=3|DTSTART;{NY}20270310T170000|DUE;{NY}20270310T170000",
        f"UID:a|SUMMARY:A|STATUS:COMPLETED|RECURRENCE-ID;{NY}20270310T170000",
        kind="VTODO",
    )
    for due in (at(11, 17), at(12, 17)):
        assert reminder(blank, "A").due == due
        blank.store.commit([blank.reminders.complete(reminder(blank, "A"))[0]], "")
    assert not reminder(blank, "A")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_encodings(blank, load, encoding):
    load("UID:a|SUMMARY:Frühstück im Café|DTSTART:20270312T090000", encoding=encoding)
    assert starts(blank, "Frühstück im Café") == [at(12, 9)]


def test_slips_that_real_apps_make(blank, load):
    load("UID:a|SUMMARY:A|DTSTART:20270311T090000T|RRULE:FREQ=WEEKLY;COUNT=2;BYDAY=TH, FR")
    assert starts(blank, "A") == [at(11, 9), at(12, 9)]


def test_the_newer_of_two_copies_wins_in_one_import(blank, tmp_path):
    for name, year in (("a", 2026), ("b", 2027), ("c", 2025)):
        event = f"BEGIN:VEVENT|UID:a|SUMMARY:{name}|DTSTAMP:{year}0101T000000Z|DTSTART:20270312T090000|END:VEVENT"
        (tmp_path / f"{name}.ics").write_text(
            f"BEGIN:VCALENDAR|X-WR-CALNAME:X|{event}|END:VCALENDAR".replace("|", "\n")
        )
    import_paths(blank, sorted(tmp_path.glob("*.ics")))
    assert [event.title for event in blank.events.between(at(12, 0), at(13, 0))] == ["b"]


def test_a_bad_item_is_skipped_and_counted(load):
    bad = [
        "UID:b|SUMMARY:No start",
        "UID:c|DTSTART:20270230T090000",
        "UID:d|DTSTART:20270312T090000|RRULE:FREQ=SECONDLY",
    ]
    report = load("UID:a|DTSTART:20270312T090000", *bad)
    assert (report.batch.taken["event"], report.batch.skipped.total()) == (1, 3)


def test_a_cut_off_file_imports_nothing(blank, tmp_path):
    (path := tmp_path / "cut.ics").write_text(
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nDTSTART:20270312\nEND:VEVENT\nBEGIN:VEV"
    )
    report = import_paths(blank, [path])
    assert (report.commit, "cut off" in report.problems[0]) == (None, True)


def test_importing_again_adds_nothing_and_spares_local_edits(blank, load):
    items = "UID:a|SUMMARY:A|DTSTAMP:20270101T000000Z|DTSTART:20270312T090000", "SUMMARY:No UID|DTSTART:20270312T090000"
    load(*items)
    edit(blank, events(blank, "A")[0], "all", title="Mine", calendar=blank.events.calendars.new("Other"))
    assert load(*items).commit is None
    load("UID:a|SUMMARY:Newer|DTSTAMP:20280101T000000Z|DTSTART:20270312T090000")
    assert [event.title for event in blank.events.between(at(12, 0), at(13, 0))] == ["Newer", "No UID"]


def test_export_then_import_loses_nothing(world, load, tmp_path, clock):
    load(f"UID:a|SUMMARY:{'ü' * 90}|DTSTART:20270312T090000Z|X-ODD:kept", name="A/B\\, C")
    for title in ("../up: what?", "Bike", "CON"):
        world.store.commit([world.notes.create(title, f"---\nabout {title}\n---\n")[0]], "")
    world.store.commit(
        [world.notes.edit(world.notes.get(world.notes.latest()[0].id), tags="a, b", pinned=True, trashed=True)[0]], ""
    )
    export(world, tmp_path / "first")
    assert import_paths(world, [tmp_path / "first"]).commit is None
    other = UserData(tmp_path / "other", clock)
    import_paths(other, [tmp_path / "first"])
    export(other, tmp_path / "second")
    first, second = (
        {p.relative_to(root): p.read_bytes() for p in root.rglob("*") if p.is_file()}
        for root in (tmp_path / "first", tmp_path / "second")
    )
    assert first.keys() == second.keys()
    assert [name for name in first if first[name] != second[name] and name.name != ".retinue-export.json"] == []
    assert other.notes.headings(trashed=True)[0].title == "CON"


def test_export_never_replaces_a_file_that_is_not_its_own(world, tmp_path):
    export(world, tmp_path / "out")
    export(world, tmp_path / "out")
    (tmp_path / "out/Work.ics").write_text("mine")
    with pytest.raises(Exception, match="edited since"):
        export(world, tmp_path / "out")
    assert (tmp_path / "out/Work.ics").read_text() == "mine"


def test_alerts_come_once_and_again_after_a_snooze(world, load):
    load(f"UID:a|SUMMARY:A|DTSTART;{NY}20270311T090000|BEGIN:VALARM|TRIGGER:-PT15M|END:VALARM")

    def pending():
        return [(one.subject.title, one.rings) for one in world.alerts.pending(at(10, 9), at(11, 20), time(9))]

    assert pending() == [
        ("Feed the fish", at(10, 19)),
        ("A", at(11, 8, 45)),
        ("Collect the parcel", at(11, 17)),
        ("Feed the fish", at(11, 19)),
    ]
    found = world.alerts.pending(at(10, 9), at(11, 20), time(9))
    world.alerts.mark(found, at(11, 20))
    assert (pending(), world.alerts.last_checked()) == ([], at(11, 20))
    world.alerts.snooze(found[1], timedelta(minutes=10))
    ((title, rings),) = pending()
    assert (title, isinstance(rings, datetime), rings.replace(second=0)) == ("A", True, at(10, 9, 40))
