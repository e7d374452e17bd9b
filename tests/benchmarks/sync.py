"""First and no-change sync beside vdirsyncer, as whole commands, against one Radicale server.

uv run --with vdirsyncer python -m tests.benchmarks.sync [EVENTS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from tests.servers import PASSWORD, USER, gnome_keyring, serve

CONFIG = """
[general]
status_path = "{folder}/status"
[pair all]
a = "here"
b = "there"
collections = null
[storage here]
type = "filesystem"
path = "{folder}/copy"
fileext = ".ics"
[storage there]
type = "caldav"
url = "{url}{user}/work/"
username = "{user}"
password = "{password}"
"""


def fill(folder, count):
    folder.mkdir(parents=True)
    props = {"tag": "VCALENDAR", "D:displayname": "Work", "C:supported-calendar-component-set": "VEVENT"}
    (folder / ".Radicale.props").write_text(json.dumps(props))
    for number in range(count):
        start = datetime(2025, 1, 1, 9) + timedelta(hours=5 * number)
        lines = f"BEGIN:VCALENDAR|VERSION:2.0|PRODID:x|BEGIN:VEVENT|UID:{number}|DTSTAMP:20250101T000000Z|"
        lines += f"SUMMARY:Meeting {number}|DTSTART:{start:%Y%m%dT%H%M%S}Z|DURATION:PT1H|END:VEVENT|END:VCALENDAR|"
        (folder / f"{number}.ics").write_text(lines.replace("|", "\r\n"), newline="")


def main(count):
    with tempfile.TemporaryDirectory() as name, serve("radicale", Path(name)) as url:
        folder = Path(name)
        fill(folder / "radicale/collection-root" / USER / "work", count)
        (folder / "copy").mkdir()
        (folder / "config").write_text(CONFIG.format(folder=folder, url=url, user=USER, password=PASSWORD))
        with gnome_keyring(folder) as session:

            def timed(*command, home="home"):
                env, began = os.environ | session | {"RETINUE_HOME": str(folder / home)}, time.perf_counter()
                subprocess.run(command, env=env, input=PASSWORD, text=True, check=True, stdout=subprocess.DEVNULL)
                return time.perf_counter() - began

            ours = (sys.executable, "-m", "desktop_app")
            theirs = ("vdirsyncer", "-v", "ERROR", "-c", str(folder / "config"))
            add = (*ours, "account", "add", url, "--user", USER, "--password-stdin")
            timed(*add, home="warms-the-server")
            first = timed(*add), timed(*theirs, "discover") + timed(*theirs, "sync")
            for label, command, seconds in zip(("Retinue", "vdirsyncer"), (ours, theirs), first, strict=True):
                again = median(timed(*command, "sync") for _ in range(3))
                print(f"{label}: first sync {seconds:.1f} s, no change {again:.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5000)
