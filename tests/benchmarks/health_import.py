"""Time and peak memory of importing a generated Apple Health export: `python -m tests.benchmarks.health_import MB`."""

import argparse
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from integrations.importers.batch import Options
from integrations.importers.run import import_paths
from integrations.userdata import UserData

DAY_BYTES = 275_000  # so that a gigabyte is ten years with a watch
ORIGIN = (
    'sourceName="Sam’s Apple Watch" sourceVersion="11.6" device="&lt;&lt;HKDevice: 0x281c3a0f0&gt;, name:Apple Watch, '
    'manufacturer:Apple Inc., model:Watch, hardware:Watch7,2, software:11.6&gt;"'
)


def times(start: datetime, minutes: int) -> str:
    begins, ends = (f"{moment} -0500" for moment in (start, start + timedelta(minutes=minutes)))
    return f'{ORIGIN} creationDate="{ends}" startDate="{begins}" endDate="{ends}"'


def quantity(kind: str, unit: str, start: datetime, value: int, inside: str = "") -> str:
    tag = f' <Record type="HKQuantityTypeIdentifier{kind}" unit="{unit}" {times(start, 1)} value="{value}"'
    return f"{tag}>\n{inside} </Record>\n" if inside else f"{tag}/>\n"


def one_day(day: datetime, chance: random.Random) -> Iterator[str]:
    for stage in range(30):
        value = f"HKCategoryValueSleepAnalysis{chance.choice(['AsleepCore', 'AsleepDeep', 'AsleepREM'])}"
        when = times(day + timedelta(minutes=15 * stage - 60), 15)
        yield f' <Record type="HKCategoryTypeIdentifierSleepAnalysis" {when} value="{value}"/>\n'
    beats = '  <InstantaneousBeatsPerMinute bpm="61" time="4:30:01.25 AM"/>\n' * 60
    for hour in range(0, 24, 3):
        yield quantity("HeartRateVariabilitySDNN", "ms", day + timedelta(hours=hour), chance.randint(30, 80), beats)
    yield quantity("RestingHeartRate", "count/min", day, chance.randint(50, 62))
    yield (
        f' <Workout workoutActivityType="HKWorkoutActivityTypeRunning" duration="30" durationUnit="min" '
        f"{times(day + timedelta(hours=18), 30)}>\n"
        '  <WorkoutStatistics type="HKQuantityTypeIdentifierDistanceWalkingRunning" sum="5" unit="km"/>\n </Workout>\n'
    )


def generate(path: Path, size: int) -> None:
    day, chance = datetime(2015, 1, 1), random.Random(0)
    with path.open("wb") as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<HealthData locale="en_US">\n')
        while file.tell() < size:
            used = file.write("".join(one_day(day, chance)).encode())
            pulse = quantity("HeartRate", "count/min", day, chance.randint(55, 160)).encode()
            file.write(pulse * ((DAY_BYTES - used) // len(pulse)))
            day += timedelta(days=1)
        file.write(b"</HealthData>\n")


def peak_megabytes() -> float:
    if sys.platform == "win32":
        import psutil

        return float(psutil.Process().memory_info().peak_wset) / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("megabytes", type=int, nargs="?", default=1000)
    megabytes = parser.parse_args().megabytes
    with tempfile.TemporaryDirectory() as folder:
        export, data = Path(folder, "export.xml"), UserData(Path(folder, "home"))
        generate(export, megabytes * 1_000_000)
        began = time.perf_counter()
        import_paths(data, [export], Options(), lambda _name, _done: None)
        seconds = time.perf_counter() - began
        (nights,) = data.store.sql.execute("SELECT count(*) FROM sleeps").fetchone()
        data.close()
    print(f"{megabytes} MB, {nights} nights: {seconds:.1f} s, peak memory {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
