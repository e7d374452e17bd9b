"""A heavy user's data: 20,000 events, 10,000 notes, 2,000 reminders and five years of fitness records.

python -m tests.benchmarks.heavy FOLDER
"""

import random
import sys
import tempfile
import time
from contextlib import closing
from datetime import timedelta
from pathlib import Path

from integrations.fitness.records import Reading, Serving, Sleep, Workout
from integrations.importers.run import import_paths
from integrations.store import add
from integrations.userdata import UserData
from models.training.labels import fillers


def calendar_text(rng, today, name, events, series=0, todos=0):
    titles, tasks, lines = fillers("events"), fillers("tasks"), ["BEGIN:VCALENDAR", f"X-WR-CALNAME:{name}"]
    for number in range(events):
        day, hour = today + timedelta(rng.randrange(-1640, 185)), rng.randrange(7, 20)
        ends = f";UNTIL={day + timedelta(400):%Y%m%d}T000000Z" * (number % 4 > 0)
        lines += ["BEGIN:VEVENT", f"UID:{name}{number}", f"SUMMARY:{rng.choice(titles)}", "DURATION:PT1H"]
        lines += [f"DTSTART;TZID=America/New_York:{day:%Y%m%d}T{hour:02}0000"]
        lines += [f"RRULE:FREQ=WEEKLY{ends}"] * (number < series) + ["END:VEVENT"]
    for number in range(todos):
        due = today + timedelta(rng.randrange(1, 60))
        lines += ["BEGIN:VTODO", f"UID:t{number}", f"SUMMARY:{rng.choice(tasks)}", f"DUE;VALUE=DATE:{due:%Y%m%d}"]
        lines += ["STATUS:COMPLETED"] * (number >= 200) + ["END:VTODO"]
    return "\n".join([*lines, "END:VCALENDAR"])


def fill(data):
    rng, today = random.Random(1), data.clock.today()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.ics").write_text(calendar_text(rng, today, "Work", 14_000, 100, 2000), "utf-8")
        Path(folder, "b.ics").write_text(calendar_text(rng, today, "Personal", 6000, 40), "utf-8")
        titles, phrases = fillers("notes"), fillers("tasks") + fillers("events") + fillers("foods")
        for number in range(10_000):
            body = "\n".join(", ".join(rng.sample(phrases, 3)) for _ in range(rng.randrange(2, 16)))
            Path(folder, f"{rng.choice(titles).replace('/', ' ')} {number}.md").write_text(body, "utf-8")
        started = time.perf_counter()
        print(f"{import_paths(data, [Path(folder)]).headline} in {time.perf_counter() - started:.1f} s")
    records = []
    for day in (today - timedelta(ago) for ago in range(1826)):
        records += [
            Sleep(day=day, minutes=rng.gauss(430, 30)),
            Reading(day=day, metric="rmssd", value=rng.gauss(60, 6)),
        ]
        records += [Reading(day=day, metric="resting_hr", value=rng.gauss(55, 2))]
        records += [Serving(day=day, meal="lunch", food="Rice", kcal=rng.gauss(280, 20)) for _ in range(8)]
        lifts = rng.sample(
            ["Squat", "Bench Press", "Deadlift", "Barbell Row", "Overhead Press"], 4 * (day.weekday() % 2 == 0)
        )
        records += [Workout(day=day, exercise=name, reps=5, weight=rng.randrange(40, 120)) for name in lifts * 4]
    data.store.commit(list(map(add, records)), "Fitness")


if __name__ == "__main__":
    with closing(UserData(Path(sys.argv[1]))) as user:
        fill(user)
