"""The catalogue is consistent, and names, muscles and equipment are found in people's words."""

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from integrations.fitness.exercises import canonical, catalogue, equipment_in, identify, muscles_in
from resources import FOLDER


def test_every_name_and_alias_means_its_own_exercise():
    for name, (*_, aliases) in tomllib.loads((FOLDER / "exercises.toml").read_text(encoding="utf-8")).items():
        assert {canonical(alias) for alias in [name, *filter(None, aliases.split(", "))]} == {name}


def test_every_muscle_leads_an_exercise_and_can_be_asked_for():
    muscles = {muscle for exercise in catalogue() for muscle in exercise.muscles}
    assert len(muscles) == 14
    assert muscles == {exercise.muscles[0] for exercise in catalogue() if exercise.kind != "cardio"}
    assert all(muscles_in(muscle) == [muscle] for muscle in muscles)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Bench Press (Barbell)", "Bench Press"),
        ("Bench Press (Dumbbell)", "Dumbbell Bench Press"),
        ("Bicep Curl (Barbell)", "Barbell Curl"),
        ("Pull Up (Assisted)", "Assisted Pull Up"),
        ("Squat (Bodyweight)", "Bodyweight Squat"),
        ("Squat (Band)", "Squat (Band)"),
        ("HKWorkoutActivityTypeTraditionalStrengthTraining", "Strength Training"),
        ("lap_swimming", "Swimming"),
        ("Zercher Squat", "Zercher Squat"),
    ],
)
def test_imported_names(name, expected):
    assert canonical(name) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("my morning run", "Running"),
        ("went for a swim", "Swimming"),
        ("some pushups", "Push Up"),
        ("bike ride", "Cycling"),
        ("some good mornings", "Good Morning"),
        ("sqauts", "Squat"),
        ("dedlift", "Deadlift"),
        ("db RDLs", "Dumbbell Romanian Deadlift"),
        ("rows", "Barbell Row"),
        ("rowed", "Rowing"),
        ("zercher squat", None),
        ("cable bench press", None),
        ("the last one", None),
        ("", None),
    ],
)
def test_typed_names(words, expected):
    found = identify(words)
    assert (found and found.name) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("legs", ["quads", "hamstrings", "glutes", "calves"]),
        ("hammies and lower back", ["hamstrings", "lower back"]),
        ("push", ["chest", "shoulders", "triceps"]),
        ("abs, tris", ["core", "triceps"]),
        ("shins", ["calves"]),
        ("anything", []),
    ],
)
def test_muscles(words, expected):
    assert muscles_in(words) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("just dumbbells and a bench", {"dumbbell", "bench"}),
        ("at home with resistance bands", {"band"}),
        ("no barbell, only kettlebells", {"kettlebell"}),
        ("pull-up bar", {"pull-up bar"}),
        ("bodyweight", set()),
        ("body weight", set()),
        ("no equipment", set()),
        ("without weights", set()),
        ("at home", set()),
        ("full gym", None),
        ("whatever", None),
    ],
)
def test_equipment(words, expected):
    assert equipment_in(words) == expected


def test_lacking_one_thing_leaves_the_rest():
    left = equipment_in("no barbell")
    assert "barbell" not in left
    assert {"dumbbell", "cable", "bench"} <= left


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text(max_size=40))
def test_any_text_is_safe(text):
    assert canonical(canonical(text)) == canonical(text)
    assert identify(text) in (None, *catalogue())
    assert len(set(muscles_in(text))) == len(muscles_in(text))
    assert isinstance(equipment_in(text), frozenset | None)
