"""A believable week of data, for `retinue --demo`."""

import random
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from integrations import foods
from integrations.calendar.events import Event
from integrations.calendar.reminders import Reminder
from integrations.clock import Moment
from integrations.fitness.records import Reading, Serving, Sleep, Workout
from integrations.store import Change, add
from integrations.userdata import UserData

# Title, calendar, days from Monday, hour (None for all day), hours or days, place, rule
_EVENTS = (
    ("Stand-up", "Work", -14, 9.25, 0.25, "", "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"),
    ("Roadmap review", "Work", 0, 11, 1.5, "Room 2", ""),
    ("Focus time", "Work", 1, 13, 3, "", ""),
    ("Supplier call", "Work", 1, 14, 0.75, "", ""),
    ("Design critique", "Work", 2, 14, 1, "Studio", ""),
    ("Interview", "Work", 3, 10.5, 1, "Video call", ""),
    ("Retrospective", "Work", -10, 15.5, 1, "Room 2", "FREQ=WEEKLY;INTERVAL=2"),
    ("Trade fair", "Work", 8, None, 3, "Exhibition hall", ""),
    ("Dentist", "Personal", 3, 15, 1, "High Street Dental", ""),
    ("Lunch by the river", "Personal", 2, 12, 1, "The Boathouse", ""),
    ("Choir", "Personal", -13, 18.5, 1.5, "Community hall", "FREQ=WEEKLY"),
    ("Farmers' market", "Personal", 5, 10, 1.5, "", ""),
    ("Family visit", "Personal", 4, None, 2, "", ""),
    ("Car service", "Personal", 15, 8.5, 1, "", ""),
)
# Title, list, days from today, hour, rule
_REMINDERS = (
    ("Return the library books", "Reminders", -1, None, ""),
    ("Book the train tickets", "Reminders", 0, 17, ""),
    ("Water the plants", "Reminders", 0, 19, "FREQ=DAILY;INTERVAL=3"),
    ("Renew the home insurance", "Reminders", 5, None, ""),
    ("Send the quarterly report", "Office", 1, 12, ""),
    ("Order a second monitor", "Office", None, None, ""),
    *((item, "Groceries", None, None, "") for item in ("Oat milk", "Tomatoes", "Coffee beans", "Rye bread")),
)
_NOTES = {
    "Home network": ("home", "Network: Kestrel\nRouter: in the hall cupboard\nGuest code: 7741-amber\n"),
    "Lentil soup": (
        "recipes",
        "## For four\n\n- 250 g red lentils\n- 2 carrots\n\nSimmer for **25 minutes**.\n",
    ),
    "Roadmap ideas": ("work", "1. Faster onboarding\n2. Offline export\n3. A calmer weekly digest\n"),
    "Weekend packing": (
        "travel",
        "Leaving **Friday** after work, back on Sunday.\n\n## To pack\n\n- [x] Walking boots\n- [x] Rain jacket\n"
        "- [ ] Phone charger\n- [ ] A book for the train\n\n## To do first\n\n- [ ] Turn the heating down\n",
    ),
}
_MEALS = {
    "breakfast": (("a bowl of oatmeal", "a banana", "a latte"), ("2 eggs", "2 slices of toast", "an orange")),
    "lunch": (
        ("a turkey sandwich", "an apple", "30 g almonds"),
        ("a bowl of lentil soup", "2 slices of bread", "greek yogurt"),
    ),
    "dinner": (("200 g salmon", "250 g rice", "broccoli"), ("300 g pasta", "200 g chicken breast", "1 tbsp olive oil")),
}
_LIFTS = {0: (("Squat", 80), ("Bench Press", 55)), 3: (("Deadlift", 100), ("Overhead Press", 35))}


def fill(data: UserData) -> None:
    today, now = data.clock.today(), data.clock.now()
    monday = today - timedelta(days=today.weekday())

    def commit(changes: list[Change]) -> None:
        data.store.commit(changes, "Added the demo data")

    def at(day: timedelta, hour: float | None, origin: date) -> Moment:
        return origin + day if hour is None else data.clock.local(origin + day) + timedelta(hours=hour)

    with data.store.transaction():
        for title, name, days, hour, length, place, rule in _EVENTS:
            calendar, start = (
                data.events.calendars.exact(name) or data.events.calendars.new(name),
                at(timedelta(days), hour, monday),
            )
            end = start + timedelta(hours=length if hour else 24 * length)
            commit(data.editor.create(Event(title, calendar, start, end, place, rule))[0])
        for title, name, ahead, hour, rule in _REMINDERS:
            into = data.reminders.lists.exact(name) or data.reminders.lists.new(name, 2)
            commit(
                data.reminders.add(
                    [Reminder(title, into, None if ahead is None else at(timedelta(ahead), hour, today), rule)]
                )[0]
            )
        for title, (tags, body) in _NOTES.items():
            commit(
                [add(data.notes.create(title, body)[1].model_copy(update={"tags": tags, "pinned": tags == "travel"}))]
            )
        commit([*_fitness(data, now), *data.diet.set_goals({"kcal": 2100, "protein_g": 120})])


def _fitness(data: UserData, now: datetime) -> Iterator[Change]:
    rng = random.Random(7)
    for ago in range(70):
        day, woke = now.date() - timedelta(ago), datetime.combine(now.date() - timedelta(ago), time(7), now.tzinfo)
        minutes = round(rng.gauss(440, 28))
        yield add(Sleep(day=day, minutes=minutes, start=woke - timedelta(minutes=minutes), end=woke, source="Ring"))
        yield add(Reading(day=day, metric="rmssd", value=round(rng.gauss(58, 6)), source="Ring"))
        yield add(Reading(day=day, metric="resting_hr", value=round(rng.gauss(56, 1.5)), source="Ring"))
        for position, (exercise, kg) in enumerate(_LIFTS.get(day.weekday(), ()) * bool(ago)):
            weight = kg + 2.5 * ((70 - ago) // 14)
            yield from (
                add(Workout(day=day, exercise=exercise, position=position, reps=5, weight=weight)) for _ in range(3)
            )
        if day.weekday() == 5 and ago:
            km = rng.choice((5, 6, 8))
            yield add(Workout(day=day, exercise="Running", distance=km, minutes=round(km * rng.uniform(5.4, 6))))
        for meal, choices in list(_MEALS.items())[: 3 * (ago < 21) if ago else 1]:
            for position, phrase in enumerate(rng.choice(choices)):
                fields = data.diet.figures(foods.read_helping(phrase)) | {
                    "day": day,
                    "meal": meal,
                    "position": position,
                }
                yield add(Serving.model_validate(fields))
