"""The exercise catalogue, and the words people use for exercises, muscles and equipment."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from rapidfuzz.distance import OSA

from resources import FOLDER

_Key = frozenset[str]


def _table(meanings: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in meanings.items() for word in words.split(", ")}


_SPELLINGS = _table(
    {
        "dumbbell": "db, dumbell",
        "barbell": "bb",
        "kettlebell": "kb",
        "bodyweight": "bw",
        "band": "banded",
        "fly": "flye, flie",
        "calf": "calve",
        "pull up": "pullup",
        "push up": "pushup",
        "press up": "pressup",
        "chin up": "chinup",
        "sit up": "situp",
        "step up": "stepup",
        "get up": "getup",
        "pull down": "pulldown",
        "push down": "pushdown",
        "pull over": "pullover",
        "kick back": "kickback",
        "dead lift": "deadlift",
        "bench press": "benchpress",
        "press": "pre",
        "face pull": "facepull",
        "skull crusher": "skullcrusher",
        "bent over": "bentover",
        "over head": "overhead",
        "": "and",
    }
)
_FILLER = re.compile(
    r"\b(?:a|an|the|my|our|some|few|i|we|did|do|doing|done|went|go|going|for|on|of|with|at|in|to|just|played|play|"
    r"playing|game|match|class|session|workout|practice|lesson|exercise|set|rep|today|yesterday|this|usual|"
    r"(?<!good )morning|evening|afternoon|night|lunchtime|quick|easy|light|heavy|hard|long|short|brisk|gentle|"
    r"slow|fast|tempo|recovery|regular|normal|more)\b"
)
_LEGS = "quads, hamstrings, glutes, calves"
_UPPER = "chest, back, shoulders, biceps, triceps"
_MUSCLES = _table(
    {
        "chest": "chest, pec, pectoral",
        "back": "back, lat, upper back, mid back, rhomboid",
        "lower back": "lower back, low back, lumbar, erector, spine",
        "shoulders": "shoulder, delt, deltoid, rotator cuff",
        "traps": "trap, trapeziu, neck",
        "biceps": "bicep, bi",
        "triceps": "tricep, tri",
        "forearms": "forearm, grip, wrist",
        "core": "core, ab, abdominal, oblique, stomach, belly, tummy, six pack",
        "glutes": "glute, butt, bum, buttock, booty, hip",
        "quads": "quad, quadricep, hip flexor",
        "hamstrings": "hamstring, ham, hammie, hammy",
        "calves": "calf, shin, ankle, achille",
        "adductors": "adductor, groin, inner thigh",
        "quads, hamstrings": "knee",
        "quads, hamstrings, adductors": "thigh",
        "biceps, triceps": "arm",
        "biceps, triceps, forearms": "elbow",
        "chest, shoulders, triceps": "push",
        "back, biceps, traps": "pull",
        "hamstrings, glutes, lower back": "posterior chain",
        _LEGS: "leg, lower body, lower",
        _UPPER: "upper body, upper",
        "quads, chest, back, hamstrings, shoulders, glutes, core": "full body, whole body, total body, all over",
    }
)
_EQUIPMENT = _table(
    {
        "barbell, rack": "barbell",  # whoever names a barbell expects to squat with it
        "barbell, rack, dumbbell, kettlebell, ez bar, trap bar": "weight, free weight",
        "dumbbell": "dumbbell, hand weight",
        "": "body weight",
        "kettlebell": "kettlebell, kettle bell",
        "bench": "bench, weight bench",
        "rack": "rack, cage",
        "cable": "cable, cable machine, pulley",
        "machine": "machine, weight machine",
        "smith machine": "smith, smith machine",
        "band": "band",
        "pull-up bar": "pull up bar, chin up bar",
        "dip bars": "dip bar, dip station, parallel bar",
        "ez bar": "ez bar, curl bar",
        "trap bar": "trap bar, hex bar",
        "box": "box, step",
        "medicine ball": "medicine ball, med ball",
        "suspension trainer": "trx, suspension, ring",
        "ab wheel": "ab wheel, ab roller",
        "jump rope": "jump rope, skipping rope",
        "battle ropes": "battle rope",
        "sled": "sled",
        "bike": "bike, bicycle",
        "rower": "rower, rowing machine, erg",
        "pool": "pool",
    }
)
_NEGATION = re.compile(r"\b(?:no|not|without|except|dont have|havent got|cant use|(?:everything|anything) but)\b")
_NOTHING = re.compile(r"\b(?:bodyweight|body weight|home|nothing|none|mat|calisthenic|hotel room|equipment free)\b")


@dataclass(frozen=True)
class Exercise:
    """`muscles` has the main one first, and is empty for an activity that trains none in particular."""

    name: str
    kind: Literal["weights", "bodyweight", "hold", "cardio"]
    muscles: tuple[str, ...]
    equipment: frozenset[str]
    compound: bool


@cache
def _entries() -> dict[Exercise, tuple[str, ...]]:
    rows = tomllib.loads((FOLDER / "exercises.toml").read_text(encoding="utf-8"))
    return {
        Exercise(name, kind, _split(muscles), frozenset(_split(equipment)), compound): (name, *_split(aliases))
        for name, (kind, muscles, equipment, compound, aliases) in rows.items()
    }


@cache
def catalogue() -> tuple[Exercise, ...]:
    """Every exercise, with the most standard of each muscle first."""
    return tuple(_entries())


def canonical(name: str) -> str:
    """The catalogue's name for another app's, or `name` itself when that is not certain."""
    found = _index().get(frozenset(_plain(name).split()))
    return found.name if found else name


def identify(words: str) -> Exercise | None:
    """The exercise that typed words mean, if every word is accounted for."""
    plain = _plain(words)
    if found := _index().get(frozenset(plain.split())):
        return found
    kept = _FILLER.sub("", plain).split()
    if len(kept) > 8:
        return None
    return _index().get(frozenset(kept)) or _index().get(frozenset(" ".join(map(_respelled, kept)).split()))


def muscles_in(words: str) -> list[str]:
    return _mentioned(_plain(words), _MUSCLES)


def equipment_in(words: str) -> frozenset[str] | None:
    """What the user has to train with; None when there is no limit, or none was understood."""
    has: set[str] = set()
    lacks: set[str] = set()
    bare = False
    for clause in re.split(r"[.;]|(?<!thing )\bbut\b|\b(?=just\b|only\b)|, (?=i\b)", words.lower()):
        before, *denied = _NEGATION.split(_plain(clause))
        after = " ".join(denied)
        has.update(_mentioned(before, _EQUIPMENT))
        lacks.update(_mentioned(after, _EQUIPMENT))
        bare |= bool(_NOTHING.search(before) or re.search(r"\b(?:equipment|gear|kit|gym|weight)\b", after))
        if re.search(r"\bfull gym\b", before):
            has.update(_everything())
    if has or bare:
        return None if has - lacks == _everything() else frozenset(has - lacks)
    return _everything() - lacks if lacks else None


def _everything() -> frozenset[str]:
    return frozenset(item for exercise in catalogue() for item in exercise.equipment)


def _split(text: str) -> tuple[str, ...]:
    return tuple(text.split(", ")) if text else ()


def _mentioned(text: str, table: dict[str, str]) -> list[str]:
    found = re.findall(rf"\b(?:{'|'.join(sorted(table, key=len, reverse=True))})\b", text)
    return list(dict.fromkeys(item for word in found for item in _split(table[word])))


def _plain(text: str) -> str:
    """Lower case, singular and spelled one way. Apple writes its activities in camel case."""
    text = text.removeprefix("HKWorkoutActivityType")
    if text.isalpha():
        text = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", text)
    words = re.findall(r"[^\W_]+", text.casefold().replace("'", "").replace("’", ""))
    # On their own, "rows" are lifted and a "row" is rowed.
    return (
        "barbell row"
        if words[-1:] == ["rows"] and _only_filler(words[:-1])
        else " ".join(filter(None, map(_one, words)))
    )


def _only_filler(words: Iterable[str]) -> bool:
    return all(_FILLER.fullmatch(_one(word)) for word in words)


def _one(word: str) -> str:
    if word.endswith(("sses", "ches", "shes")):
        word = word[:-2]
    elif word.endswith("s") and not word.endswith("ss") and word != "this":
        word = word[:-1]
    return _SPELLINGS.get(word, word)


@cache
def _index() -> dict[_Key, Exercise]:
    named = {frozenset(_plain(name).split()): exercise for exercise, names in _entries().items() for name in names}
    # "Squat (Barbell)" is the squat because the squat needs a barbell; "Squat (Band)" is not.
    implements = {"barbell", "dumbbell", "kettlebell", "cable", "machine", "band"}
    implied = {
        key | {word}: exercise
        for key, exercise in named.items()
        for word in (exercise.equipment & implements) | ({exercise.kind} & {"bodyweight"})
    }
    return implied | named


@cache
def _vocabulary() -> frozenset[str]:
    return frozenset(_SPELLINGS).union(*_index())


def _respelled(word: str) -> str:
    """The one known word that is a slip away. A changed letter makes another word of a short one: hiking, biking."""
    if len(word) < 4 or word in _vocabulary():
        return word
    near = {
        _SPELLINGS.get(known, known)
        for known in _vocabulary()
        if known[0] == word[0]
        and len(known) > 3
        and OSA.distance(word, known) == 1
        and (len(word) > 7 or len(word) != len(known) or sorted(word) == sorted(known))
    }
    return near.pop() if len(near) == 1 else word
