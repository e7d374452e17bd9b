import os
import shutil
import subprocess
import sys
import time
from datetime import timedelta
from pathlib import Path

import pytest

from tests.support import at, reminder


def travel(ui, to):
    clock = ui.window.backend.clock
    clock.offset += to - clock.now()
    ui.settle()


def notices(ui):
    return [notice.text.text() for notice in ui.window.notices.shown]


def test_with_no_server_an_alert_shows_in_the_window_and_can_be_snoozed(ui, world):
    travel(ui, at(10, 19) + timedelta(seconds=1))
    ui.until(lambda: notices(ui))
    assert notices(ui) == ["Feed the fish · Wed, Mar 10, 7:00 PM · Reminders"]
    ui.press("Snooze")
    assert notices(ui) == []
    travel(ui, at(10, 19, 11))
    ui.until(lambda: notices(ui))
    ui.press("Done")
    assert reminder(world, "Feed the fish").due == at(11, 19)


def test_alerts_missed_in_sleep_arrive_once_marked_late(ui):
    travel(ui, at(13, 12))
    ui.until(lambda: len(notices(ui)) == 2)
    assert [text.split(" · ")[:2] for text in notices(ui)] == [
        ["Feed the fish", "Late"],
        ["Collect the parcel", "Late"],
    ]
    ui.window.ringer.reload()
    travel(ui, at(13, 13))
    assert len(notices(ui)) == 2


def eventually(check):
    for _ in range(600):
        if found := check():
            return found
        time.sleep(0.1)
    raise AssertionError("It never happened.")


@pytest.fixture
def desktop(tmp_path, home):
    """Starts programs on a display and a session bus of their own, with dunst."""
    if not all(map(shutil.which, ("Xvfb", "dbus-run-session", "dunst", "dunstctl"))):
        pytest.skip("needs Xvfb, dbus and dunst")
    env = os.environ | {"RETINUE_HOME": str(home), "TZ": "America/New_York", "QT_QPA_PLATFORM": "xcb"}
    started = []

    def start(*command, **more):
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[3]}
        started.append(subprocess.Popen(command, env=env | more, **options))
        return started[-1]

    env["DISPLAY"] = f":{start('Xvfb', '-displayfd', '1').stdout.readline().strip()}"
    bus = start("dbus-run-session", "sh", "-c", "echo $DBUS_SESSION_BUS_ADDRESS; cat")
    env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().strip()
    (tmp_path / "pick").write_text(f"#!/bin/sh\ntee {tmp_path}/offered | grep Done\n")
    (tmp_path / "pick").chmod(0o700)
    (tmp_path / "dunstrc").write_text(f"[global]\ndmenu = {tmp_path}/pick\n")
    start("dunst", "-config", str(tmp_path / "dunstrc"))
    eventually(
        lambda: (
            "true"
            in start(
                "dbus-send",
                "--session",
                "--print-reply",
                "--dest=org.freedesktop.DBus",
                "/",
                "org.freedesktop.DBus.NameHasOwner",
                "string:org.freedesktop.Notifications",
            ).communicate()[0]
        )
    )
    yield start
    for process in reversed(started):
        if process is not bus:
            process.terminate()
        if process.returncode is None:
            process.communicate()


def test_a_reminder_missed_while_closed_reaches_a_real_server_and_done_ticks_it(desktop, models, world, chat, tmp_path):
    chat("reminders.add | remind me [when at 10am] to [title stir the pot]")
    world.alerts.mark([], at(10, 9, 30))
    app = desktop(sys.executable, "-m", "desktop_app", "--tray", RETINUE_NOW="2027-03-10T11:00")
    eventually(lambda: desktop("dunstctl", "count", "displayed").communicate()[0].strip() == "1")
    desktop("dunstctl", "context").communicate()
    eventually(lambda: not reminder(world, "Stir the pot"))
    assert "Snooze" in (tmp_path / "offered").read_text()
    assert desktop(sys.executable, "-m", "desktop_app", "--quick").wait(60) == 0  # passed on to the first instance
    assert app.poll() is None
    app.terminate()
    assert app.wait(60) == 0
