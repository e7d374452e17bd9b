"""Which of the records read are new. What is stored wins, and the same thing from two sources counts once."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from math import isclose

from integrations.fitness.exercises import canonical
from integrations.fitness.records import Goal, OwnFood, Reading, Serving, Sleep, Soreness, Workout
from integrations.importers.batch import Batch
from integrations.importers.fitness.haul import STRENGTH, UNNAMED
from integrations.importers.fitness.layouts import DAY_TOTAL, SET_LOGGERS
from integrations.store import Record, remove

HERE = "already here"
ELSEWHERE = "already here from another source"
FULL_NIGHT = 300  # minutes
SESSION = 3 * 3600  # seconds; sets carry only the start of their session

_NOUNS = {Serving: "serving", Reading: "reading", Soreness: "sore spot", OwnFood: "own food", Goal: "goal"}


def merge(batch: Batch, records: Iterable[Record], restored: set[str]) -> None:
    by_kind: dict[type[Record], list[Record]] = defaultdict(list)
    for record in records:
        by_kind[type(record)].append(record)
    for kind, found in by_kind.items():
        ledger = _Ledger(batch, batch.data.store.select(kind, "1 ORDER BY rowid"), restored)
        ledger.take(sorted(found, key=lambda record: (record.id not in restored, _rank(record))))


class _Ledger:
    """The records of one kind that count, by day."""

    def __init__(self, batch: Batch, stored: list[Record], restored: set[str]) -> None:
        self.batch, self.restored = batch, restored
        self.stored = {record.id for record in stored}
        self.days: dict[int, list[Record]] = defaultdict(list)
        self.read: set[str] = set()
        self.paired: set[tuple[str, str]] = set()
        for record in stored:
            self.days[_day(record)].append(record)

    def take(self, records: list[Record]) -> None:
        self.read = {record.id for record in records}
        seen = set(self.stored)
        for record in records:
            if record.id in seen:
                self.batch.skipped[HERE] += 1
            elif twin := self._twin(record):
                self.batch.skipped[HERE if _source(twin) == _source(record) else ELSEWHERE] += 1
            else:
                self._add(record)
            seen.add(record.id)

    def _twin(self, record: Record) -> Record | None:
        day, source = _day(record), _source(record)
        # Rows of one export were apart when it was made.
        apart = self.restored if record.id in self.restored else ()
        if not getattr(record, "reps", None):
            for other in self.days[day] + self.days[day - 1] + self.days[day + 1]:
                if other.id not in apart and (_coincide(record, other) or _summarises(record, other)):
                    return other
        for other in self.days[day]:
            # Alike rows are paired off, so that five equal sets against three typed ones add two.
            sibling = other.id in apart or (_source(other) == source and other.id in self.read)
            if not sibling and (source, other.id) not in self.paired and _alike(record, other):
                self.paired.add((source, other.id))
                return other
        return None

    def _add(self, record: Record) -> None:
        others = self.days[_day(record)]
        if record.id not in self.restored:
            for summary in [other for other in others if other.id in self.stored and _summarises(other, record)]:
                others.remove(summary)
                self.batch.changes.append(remove(summary))
                if (remark := "Totals imported earlier gave way to their sets or foods.") not in self.batch.remarks:
                    self.batch.remarks.append(remark)
            if isinstance(record, Workout | Serving):
                last = max((getattr(other, "position", 0) for other in others), default=-1)
                record = record.model_copy(update={"position": last + 1})
        others.append(record)
        self.batch.add(record, _noun(record))


def _day(record: Record) -> int:
    return getattr(record, "day", date.min).toordinal()


def _source(record: Record) -> str:
    return getattr(record, "source", "")


def _noun(record: Record) -> str:
    if isinstance(record, Workout):
        return "set" if record.reps or (record.source in SET_LOGGERS and not record.distance) else "workout"
    if isinstance(record, Sleep):
        return "nap" if record.nap else "night"
    return _NOUNS[type(record)]


def _rank(record: Record) -> tuple[float, ...]:
    """Of two records of one thing, the one that says more comes first. Sets and foods keep their order."""
    if isinstance(record, Workout) and record.start and _is_recording(record):
        return 1, record.source == "GPX", not record.distance, record.exercise == UNNAMED, record.start.timestamp()
    if isinstance(record, Sleep):
        return record.start is None, -record.minutes
    return (isinstance(record, Serving) and record.food == DAY_TOTAL,)


def _is_recording(workout: Workout) -> bool:
    """Whether a device timed it, as opposed to someone noting it down."""
    return bool(workout.start and not workout.reps and workout.source and workout.source not in SET_LOGGERS)


def _span(workout: Workout) -> tuple[float, float]:
    start = workout.start.timestamp() if workout.start else 0
    return start, start + 60 * (workout.minutes or 1)


def _coincide(one: Record, other: Record) -> bool:
    """Whether there is room for only one of the two."""
    if isinstance(one, Sleep) and isinstance(other, Sleep):
        if not (one.start and one.end and other.start and other.end):
            return one.day == other.day and not (one.nap or other.nap)
        # An app that gives no time zone puts a night abroad hours away from where another has it.
        shifted = one.day == other.day and one.source != other.source and min(one.minutes, other.minutes) > FULL_NIGHT
        return shifted or (one.start < other.end and other.start < one.end)
    if isinstance(one, Workout) and isinstance(other, Workout) and _is_recording(one) and _is_recording(other):
        (start, end), (other_start, other_end) = _span(one), _span(other)
        lengths = end - start, other_end - other_start
        same_sport = one.exercise == other.exercise or UNNAMED in (one.exercise, other.exercise)
        return min(end, other_end) - max(start, other_start) > (min(lengths) if same_sport else max(lengths)) / 2
    if isinstance(one, Reading) and isinstance(other, Reading):
        return (one.day, one.metric, one.source.casefold()) == (other.day, other.metric, other.source.casefold())
    if isinstance(one, OwnFood) and isinstance(other, OwnFood):
        return one.name.casefold() == other.name.casefold()
    return False


def _summarises(summary: Record, detail: Record) -> bool:
    """Whether the first is only the total of something that the second is a part of."""
    if isinstance(summary, Serving) and isinstance(detail, Serving):
        return summary.food == DAY_TOTAL != detail.food and summary.day == detail.day
    if isinstance(summary, Workout) and isinstance(detail, Workout) and detail.reps and _is_recording(summary):
        if summary.exercise != canonical(STRENGTH):
            return False
        start, end = _span(summary)
        return start - 3600 <= detail.start.timestamp() <= end if detail.start else summary.day == detail.day
    return False


def _alike(one: Record, other: Record) -> bool:
    """Whether two records of one day could be the same thing, noted twice."""
    if isinstance(one, Workout) and isinstance(other, Workout):
        return _alike_workouts(one, other)
    if isinstance(one, Sleep) and isinstance(other, Sleep):
        untimed = not (one.start and other.start)
        return one.nap and other.nap and untimed and isclose(one.minutes, other.minutes, rel_tol=0.5)
    if isinstance(one, Serving) and isinstance(other, Serving):
        same = (one.meal, one.food.casefold()) == (other.meal, other.food.casefold())
        return same and isclose(one.kcal, other.kcal, rel_tol=0.1)
    return isinstance(one, Soreness) and isinstance(other, Soreness) and one.part.casefold() == other.part.casefold()


def _alike_workouts(one: Workout, other: Workout) -> bool:
    if one.exercise != other.exercise and not (one.km and other.km and UNNAMED in (one.exercise, other.exercise)):
        return False
    timed = one.start and other.start
    if timed and ((_is_recording(one) and _is_recording(other)) or abs(_span(one)[0] - _span(other)[0]) > SESSION):
        return False
    if one.reps or other.reps:
        return one.reps == other.reps and isclose(one.kg, other.kg, abs_tol=0.25)
    # People round what they type: "5k in half an hour" may be 5.3 km in 27 minutes.
    measures = (one.km, other.km, 0.1), (one.minutes, other.minutes, 0.2)
    return all(isclose(mine, theirs, rel_tol=slack) for mine, theirs, slack in measures if mine and theirs)
