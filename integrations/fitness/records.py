"""The fitness records. Each keeps the unit it came with, and `source` names the app or device; empty is typed."""

from datetime import date
from typing import ClassVar, Literal

from pydantic import AwareDatetime, Field

from integrations.store import Record

KILOGRAMS = {"kg": 1.0, "lb": 0.45359237}
KILOMETRES = {"km": 1.0, "mi": 1.609344, "m": 0.001, "yd": 0.0009144}
MEALS = ("breakfast", "lunch", "dinner", "snack")

Metric = Literal["rmssd", "sdnn", "resting_hr"]


class Workout(Record):
    """One set, or one activity such as a run."""

    TABLE: ClassVar = "workouts"

    day: date
    exercise: str = Field(min_length=1)
    start: AwareDatetime | None = None  # of the session or activity
    position: int = 0  # order within the day
    reps: int | None = Field(default=None, ge=0, le=10_000)
    weight: float | None = Field(default=None, ge=-500, le=3000)  # below zero is assistance
    weight_unit: Literal["kg", "lb"] = "kg"
    distance: float | None = Field(default=None, ge=0)
    distance_unit: Literal["km", "mi", "m", "yd"] = "km"
    minutes: float | None = Field(default=None, ge=0, le=7 * 1440)
    warm_up: bool = False
    source: str = ""

    @property
    def kg(self) -> float:
        return (self.weight or 0) * KILOGRAMS[self.weight_unit]

    @property
    def km(self) -> float:
        return (self.distance or 0) * KILOMETRES[self.distance_unit]


class Serving(Record):
    """One food of a meal."""

    TABLE: ClassVar = "servings"

    day: date
    meal: str  # one of MEALS, or an imported app's own name for it
    food: str = Field(min_length=1)
    kcal: float = Field(ge=0, le=20_000)
    position: int = 0
    amount: str = ""  # as it was given: "2 slices"
    grams: float | None = Field(default=None, ge=0)
    protein_g: float | None = Field(default=None, ge=0)
    carbs_g: float | None = Field(default=None, ge=0)
    fat_g: float | None = Field(default=None, ge=0)
    source: str = ""


class Sleep(Record):
    """A night or a nap, dated by waking. `minutes` counts time asleep, not time in bed."""

    TABLE: ClassVar = "sleeps"

    day: date
    minutes: float = Field(gt=0, le=1440)
    start: AwareDatetime | None = None
    end: AwareDatetime | None = None
    nap: bool = False
    source: str = ""


class Reading(Record):
    """One device's value for a day: milliseconds for HRV, beats a minute for the heart."""

    TABLE: ClassVar = "readings"

    day: date
    metric: Metric
    value: float = Field(gt=0, le=1000)
    source: str = ""


class Soreness(Record):
    TABLE: ClassVar = "soreness"

    day: date
    part: str = Field(min_length=1)


class OwnFood(Record):
    """A food that the user defined, by the serving."""

    TABLE: ClassVar = "own_foods"

    name: str = Field(min_length=1)
    kcal: float = Field(ge=0, le=20_000)
    grams: float | None = Field(default=None, gt=0)
    protein_g: float = Field(default=0, ge=0)
    carbs_g: float = Field(default=0, ge=0)
    fat_g: float = Field(default=0, ge=0)


class Goal(Record):
    """A daily target. The id is the nutrient: kcal, protein_g, carbs_g or fat_g."""

    TABLE: ClassVar = "goals"

    value: float = Field(gt=0, le=20_000)
