"""Sleep, HRV and resting heart rate, and the rule for training, an easy day or rest. docs/fitness.md explains it."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean, stdev
from typing import Literal

from integrations.fitness.records import Reading, Sleep, Soreness
from integrations.store import Store

WEEK, BASELINE_DAYS = 7, 60
FEWEST_RECENT, FEWEST_BASELINE = 3, 14
SHORT_NIGHT = 360  # minutes
RAISED_PULSE = 5  # beats a minute over the baseline
HRV, PULSE = ("rmssd", "sdnn"), ("resting_hr",)

Verdict = Literal["train", "easy", "rest", "unknown"]


@dataclass(frozen=True)
class Trend:
    """One metric from one device. Means are geometric, since HRV is compared as its logarithm."""

    readings: list[Reading]
    recent: list[float]
    baseline: list[float]

    @property
    def week(self) -> float | None:
        return math.exp(fmean(map(math.log, self.recent))) if len(self.recent) >= FEWEST_RECENT else None

    @property
    def band(self) -> tuple[float, float] | None:
        if len(self.baseline) < FEWEST_BASELINE:
            return None
        logs = list(map(math.log, self.baseline))
        return math.exp(fmean(logs) - stdev(logs) / 2), math.exp(fmean(logs) + stdev(logs) / 2)

    @property
    def low(self) -> bool:
        return bool(self.week and self.band and self.week < self.band[0] * (1 - 1e-9))

    @property
    def rise(self) -> float:
        return self.week - fmean(self.baseline) if self.week and self.band else 0


@dataclass(frozen=True)
class Readiness:
    hrv: Trend | None
    pulse: Trend | None
    last_night: float | None  # minutes asleep
    nights: list[float]  # of the last week
    sore: list[str]

    @property
    def verdict(self) -> Verdict:
        short = self.last_night is not None and self.last_night < SHORT_NIGHT
        strained = short or bool(self.sore) or bool(self.pulse and self.pulse.rise >= RAISED_PULSE)
        if self.hrv and self.hrv.low:
            return "rest" if strained else "easy"
        return "easy" if strained else "train" if self.has_baseline else "unknown"

    @property
    def has_baseline(self) -> bool:
        return bool(self.hrv and self.hrv.week and self.hrv.band)


class Recovery:
    def __init__(self, store: Store) -> None:
        self.store = store

    def sleeps(self, first: date, last: date) -> list[Sleep]:
        return self.store.select(Sleep, "day BETWEEN ? AND ? ORDER BY day, nap, start", str(first), str(last))

    def nights(self, first: date, last: date) -> dict[date, float]:
        """Minutes asleep by the day of waking, without naps."""
        nights: dict[date, float] = defaultdict(float)
        for sleep in self.sleeps(first, last):
            if not sleep.nap:
                nights[sleep.day] += sleep.minutes
        return dict(nights)

    def soreness(self, first: date, last: date) -> list[Soreness]:
        return self.store.select(Soreness, "day BETWEEN ? AND ? ORDER BY day", str(first), str(last))

    def trend(self, metrics: tuple[str, ...], today: date, since: date | None = None) -> Trend | None:
        """Devices and metrics are never pooled. The one in use with a baseline wins, and then RMSSD."""
        week, start = today - timedelta(days=WEEK), today - timedelta(days=WEEK + BASELINE_DAYS)
        series = defaultdict(list)
        first = min(since or start, start)
        for reading in self.store.select(Reading, "day BETWEEN ? AND ? ORDER BY day", str(first), str(today)):
            if reading.metric in metrics:
                series[reading.metric, reading.source].append(reading)
        trends = [
            Trend(found, [r.value for r in found if r.day > week], [r.value for r in found if start < r.day <= week])
            for found in series.values()
        ]
        return max(
            trends,
            key=lambda t: (
                bool(t.week),
                bool(t.week and t.band),
                bool(t.week) and t.readings[0].metric == "rmssd",
                t.readings[-1].day,
            ),
            default=None,
        )

    def readiness(self, today: date) -> Readiness:
        nights = self.nights(today - timedelta(days=WEEK - 1), today)
        sore = list(dict.fromkeys(one.part for one in self.soreness(today - timedelta(days=1), today)))
        return Readiness(self.trend(HRV, today), self.trend(PULSE, today), nights.get(today), [*nights.values()], sore)
