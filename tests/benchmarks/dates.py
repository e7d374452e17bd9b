"""Scores the date grammar on Duckling's and Recognizers-Text's English cases: python -m tests.benchmarks.dates FOLDER

FOLDER holds duckling_en_time.json and DateTimeModel.json; add -v to list the wrong answers and -vv the refusals too.

A case is right when the first day, any clock time, and the end of a range agree with one of the corpus's values.
Conventions that differ are counted like this:
- A time with no day is compared by the clock alone, and a guessed am or pm may be either.
- A bare day may lean forwards or backwards, and 3/4 is day first only in Duckling's British sections.
- A part of the day is compared by its day alone, since everyone's morning has different hours.
- The end of a range may be inclusive or exclusive, and a weekend may begin on Friday evening.
- A repetition is right if it is read as one; seconds are ignored.
- Answers to phrases in CONVENTIONS that still differ are counted apart, as neither right nor wrong.
Refusing one of Duckling's negative cases is right. Cases with no value, or only a zone, are skipped.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta, timezone
from pathlib import Path
from typing import NamedTuple

from integrations.dates import DateError, When, read_when

DAY = timedelta(days=1)
CONVENTIONS = {
    "next Friday is in next week": r"\bnext (mon|tue|wed|thu|fri|sat|sun)|day after next",
    "this Friday is never past": r"\bthis (mon|tue|wed|thu|fri|sat|sun)(?!th)",
    "rolling periods include today": r"\b(next|last|past|coming|upcoming|previous|following|within) (\w+ )+"
    r"(day|week|month|year|hour|minute|second)s?|\b(the|this) (next|last|past|coming) (week|month|year)|\bpast \w+$",
    "the start or end of a period is one day": r"\b(beginning|start|end|middle|mid|eom|eoy|early|late|later|earlier)\b",
    "days and years from now name only a day": r"\bin \w+ (day|year)|(day|fortnight|year)s? (ago|from|hence)",
    "a week of a month is counted from its first day": r"\bweek of\b",
    "a range includes its last month or year": r"(to|and|through|-) ?"
    r"((jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*|\d{4})( \d{4})?$",
    "last Monday is the most recent": r"\b(last|previous|following) (mon|tue|wed|thu|fri|sat|sun)(?!th)",
    "by names a moment": r"^by ",
}


class Case(NamedTuple):
    text: str
    now: datetime
    kind: str  # moment, range, length, repeat or none
    values: list[tuple[str | None, str | None]]
    timed: bool = False
    day_first: bool = False


def duckling(path: Path) -> Iterator[Case]:
    for row in json.loads(path.read_text("utf-8")):
        now = datetime.fromisoformat(row["reference"]).replace(tzinfo=timezone(timedelta(hours=-2)))
        first, last = [*row["values"], None, None][:2]
        if row.get("direction") == "Before":
            first, last = None, first
        kind = "none" if row["kind"] == "none" else "range" if "Interval" in row["kind"] else "moment"
        timed = row.get("grain") in ("Hour", "Minute", "Second")
        yield Case(row["text"], now, kind, [(first, last)], timed, "GB" in row["section"])


def recognizers(path: Path) -> Iterator[Case]:
    for row in json.loads(path.read_text("utf-8-sig")):
        reference = row.get("Context", {}).get("ReferenceDateTime", "2016-11-07")
        now = datetime.fromisoformat(reference[:19]).replace(tzinfo=UTC)
        for result in row["Results"]:
            found = (result.get("Resolution") or {}).get("values") or [{"type": "timezone"}]
            name = found[0]["type"]
            kind = {"duration": "length", "set": "repeat"}.get(name, "range" if "range" in name else "moment")
            values = [(value.get("value") or value.get("start"), value.get("end")) for value in found]
            values = [pair for pair in values if any(pair) and (kind == "repeat" or "not resolved" not in pair)]
            if values and name != "timezone":
                yield Case(result["Text"], now, kind, values, "time" in name)


def agrees(case: Case, when: When, first: str | None, last: str | None) -> bool:
    if case.kind in ("none", "repeat") or when.rule:
        return case.kind == "repeat" and when.rule is not None
    if case.kind == "length":
        return when.length is not None and abs(when.length.total_seconds() / float(first or 1) - 1) < 0.04
    start, end = (_moment(case, when, text) for text in (first, last))
    final = when.last_day or (when.day and when.day + timedelta((when.length or timedelta()).days))
    if start and when.day and re.match(r"\d{4}", first or ""):
        weekend = when.day.weekday() == 5 and re.search("week-?end|wkend", case.text)
        if start.date() != when.day and not (weekend and start.date() + DAY == when.day):
            return False
    if when.part or not case.timed or (when.day and not when.start and not when.end and when.last_day):
        return not end or not final or not re.match(r"\d{4}", last or "") or end.date() in (final, final + DAY)
    ends = when.end
    if not ends and when.start and when.length:
        ends = (datetime.combine(case.now, when.start) + when.length).time()
    if start and not _same_clock(when.start, start, when.guessed):
        return False
    slack = (0, 1, 60) if start else (0,)
    theirs = [end - timedelta(minutes=n) for n in slack] if end else []
    return not theirs or any(_same_clock(ends or when.start, moment, when.guessed or not start) for moment in theirs)


def _moment(case: Case, when: When, text: str | None) -> datetime | None:
    if not text:
        return None
    moment = datetime.fromisoformat(text if re.match(r"\d{4}", text) else f"{case.now.date()} {text}")
    moment = moment.replace(tzinfo=case.now.tzinfo)
    # Duckling converts a zoned time to its reference zone; Recognizers-Text leaves it as written.
    return moment.astimezone(when.zone) if when.zone and case.now.utcoffset() else moment


def _same_clock(ours: time | None, theirs: datetime, either_half: bool) -> bool:
    hours = 12 if either_half else 24
    return ours is not None and ours.minute == theirs.minute and not (ours.hour - theirs.hour) % hours


def judge(case: Case) -> tuple[str, object]:
    answers = []
    for past in (False, True):
        try:
            answers.append(read_when(case.text, case.now, day_first=case.day_first, past=past))
        except DateError as error:
            if not past:
                return "right" if case.kind == "none" else "refused", error
    if any(agrees(case, when, *pair) for when in answers for pair in case.values):
        return "right", answers[0]
    differs = any(re.search(pattern, case.text.lower()) for pattern in CONVENTIONS.values())
    return "convention" if differs else "wrong", answers[0]


def main(folder: str, verbosity: str = "") -> None:
    listed = {"-v": ("wrong",), "-vv": ("wrong", "convention", "refused")}.get(verbosity, ())
    for name, read in (("duckling_en_time.json", duckling), ("DateTimeModel.json", recognizers)):
        counts: Counter[str] = Counter()
        for case in read(Path(folder, name)):
            verdict, answer = judge(case)
            counts[verdict] += 1
            if verdict in listed:
                said = " ".join(str(v) for v in vars(answer).values() if v) or answer
                print(f"{verdict}: {case.text} | {case.now:%a %F} | {said} | {case.values[0]}")
        print(name, " / ".join(f"{counts[key]} {key}" for key in ("right", "refused", "convention", "wrong")))


if __name__ == "__main__":
    main(*sys.argv[1:])
