"""Fitness files of each format, the faults that others' importers have had, and the round trip of our own tables."""

import csv
import io
import json
import struct
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager, suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from integrations.clock import Clock
from integrations.fitness.exercises import canonical
from integrations.fitness.records import Goal, OwnFood, Reading, Serving, Sleep, Soreness, Workout
from integrations.importers.batch import BadFile, Batch, NeedsChoice, Options, Source
from integrations.importers.fitness import FitnessImporter, apple, export_tables
from integrations.store import add
from integrations.userdata import UserData

DAY = date(2027, 3, 2)
quick = settings(derandomize=True, max_examples=25, deadline=None, database=None)


@contextmanager
def fresh():
    clock = Clock(datetime(2027, 3, 10), ZoneInfo("America/New_York"))
    with tempfile.TemporaryDirectory() as home, closing(UserData(Path(home), clock)) as data:
        yield data


@pytest.fixture
def data():
    with fresh() as data:
        yield data


def source(name, content):
    content = content.encode() if isinstance(content, str) else content
    return Source(name, len(content), content[:16384], lambda: io.BytesIO(content))


def take(data, *contents, named=None, **options):
    batch = Batch(data, Options(**options))
    importer = FitnessImporter(batch)
    for name, content in [("file.csv", content) for content in contents] + list((named or {}).items()):
        assert importer.recognises(source(name, content))
        importer.read(source(name, content))
    importer.finish()
    data.store.commit(batch.changes, "Import")
    return batch


def rows(data, kind, fields):
    records = data.store.select(kind, "1 ORDER BY day, rowid")
    return [tuple(getattr(record, field) for field in fields.split()) for record in records]


def health(*elements):
    return f'<?xml version="1.0"?>\n<HealthData>{"".join(elements)}</HealthData>'


def span(start, end):
    return f'startDate="2027-03-{start}:00 -0500" endDate="2027-03-{end}:00 -0500"'


def slept(start, end, value="AsleepCore", by="Watch"):
    kind, value = "HKCategoryTypeIdentifierSleepAnalysis", f"HKCategoryValueSleepAnalysis{value}"
    return f'<Record type="{kind}" sourceName="{by}" {span(start, end)} value="{value}"/>'


def sdnn(value, by="Watch", at="02 04:00"):
    kind = "HKQuantityTypeIdentifierHeartRateVariabilitySDNN"
    return f'<Record type="{kind}" sourceName="{by}" unit="ms" {span(at, at)} value="{value}"/>'


def workout(start="02 07:00", end="02 07:30", sport="Running", distance=5, unit="km"):
    total = f'<WorkoutStatistics type="HKQuantityTypeIdentifierDistanceWalkingRunning" sum="{distance}" unit="{unit}"/>'
    return f'<Workout workoutActivityType="HKWorkoutActivityType{sport}" {span(start, end)}>{total}</Workout>'


def fit(start):
    session = struct.pack("<BBBHB", 0x40, 0, 0, 18, 4) + bytes([2, 4, 0x86, 5, 1, 0, 8, 4, 0x86, 9, 4, 0x86])
    session += struct.pack("<BIBII", 0, int(start.timestamp()) - 631065600, 1, 1_800_000, 500_000)
    return struct.pack("<BBHI4s", 12, 16, 100, len(session), b".FIT") + session + b"\0\0"


NIGHT = slept("01 23:00", "02 07:00")
STRONG = "Date,Workout Name,Exercise Name,Set Order,Weight,Reps,Distance,Seconds\n"
SET = "2027-03-02 18:00:11,Push,Bench Press (Barbell),1,135,5,0,0\n"
HEVY = "title,start_time,exercise_title,set_type,weight_kg,reps,distance_km,duration_seconds\n"
HEVY_SET = 'Push,"2 Mar 2027, 18:00",Bench Press (Barbell),normal,61.25,5,,\n'
WHOOP = (
    "Cycle start time,Cycle timezone,Resting heart rate (bpm),Heart rate variability (ms),Sleep onset,Wake onset,"
    "Asleep duration (min)\n2027-03-01 23:10:00,UTC-05:00,52,64,2027-03-01 23:10:00,2027-03-02 06:50:00,430\n"
)
GPX = """<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>
<trkpt lat="0" lon="0"><time>2027-03-02T12:00:20Z</time></trkpt>
<trkpt lat="0.045" lon="0"><time>2027-03-02T12:30:20Z</time></trkpt></trkseg></trk></gpx>"""
LAP = """<Lap StartTime="2027-03-02T12:00:00Z">
<TotalTimeSeconds>900</TotalTimeSeconds><DistanceMeters>2500</DistanceMeters></Lap>"""
TCX = f'<TrainingCenterDatabase><Activity Sport="Running">{LAP * 2}</Activity></TrainingCenterDatabase>'
FITBIT_RUN = {"logId": 1, "activityName": "Run", "startTime": "03/02/27 12:00:00", "duration": 1_800_000}
RUNS = [
    GPX,
    TCX,
    fit(datetime(2027, 3, 2, 12, tzinfo=UTC)),
    health(workout(distance=3.107, unit="mi")),
    json.dumps([FITBIT_RUN | {"distance": 5, "distanceUnit": "Kilometer"}]),
    "Workout start time,Duration (min),Activity name,Distance (meters)\n2027-03-02 07:00:00,30,Running,5000",
]
FOOD = [
    ["Day", "Group", "Food Name", "Amount", "Energy (kcal)", "Protein (g)"],
    ["2027-03-02", "Lunch", "Crème brûlée", "200 g", "1050", "7.5"],
    ["2027-03-14", "Snacks", "Tea, black", "1 cup", "2", "0"],
]


def test_overlapping_sleep_is_not_added_and_in_bed_is_not_asleep(data):
    stages = slept("01 23:00", "02 03:00", "AsleepDeep"), slept("02 03:00", "02 06:00", "AsleepREM")
    phone = slept("01 22:00", "02 08:00", "InBed", "Phone"), slept("01 23:30", "02 05:00", "Asleep", "Phone")
    batch = take(data, health(*stages, *phone, slept("02 14:00", "02 14:40")))
    assert rows(data, Sleep, "day minutes nap source") == [(DAY, 420, False, "Watch"), (DAY, 40, True, "Watch")]
    assert batch.skipped == {"in bed or awake, not asleep": 1}


@pytest.mark.parametrize("chunk", [7, 100, 1 << 20])
def test_a_malformed_export_with_a_localised_name_is_read_up_to_its_end(data, monkeypatch, chunk):
    monkeypatch.setattr(apple, "CHUNK", chunk)
    broken = NIGHT.replace("sourceName", 'device="<<HKDevice>\x0b" sourceName')
    text = f"<!DOCTYPE HealthData [<!ATTLIST oops]><HealthData><!-- {sdnn(9)} -->{sdnn('x')}{broken}<<{workout()}"
    batch = take(data, named={"导出.xml": text + sdnn(63)[:-4]})
    assert batch.taken == {"night": 1, "workout": 1}
    assert batch.skipped == {"damaged or incomplete": 2}
    assert "ends early" in batch.remarks[0]


def test_entities_are_not_expanded(data):
    take(data, '<!DOCTYPE HealthData [<!ENTITY e "expanded">]>' + health(sdnn(50, "Watch&e;")))
    assert rows(data, Reading, "source") == [("Watch",)]


def test_a_fragment_gives_its_distance_in_statistics_or_attributes(data):
    older = f'<Workout workoutActivityType="HKWorkoutActivityTypeSwimming" {span("03 07:00", "03 08:00")} '
    older += 'duration="1200" durationUnit="s" totalDistance="750" totalDistanceUnit="yd"/>'
    take(data, (older + workout(unit="mi")).encode("utf-16"))
    assert rows(data, Workout, "distance distance_unit minutes") == [(5, "mi", 30), (750, "yd", 20)]


def test_one_reading_for_each_day_metric_and_device(data):
    take(data, health(sdnn(40, "Al’s Watch"), sdnn(60, "Al's\xa0Watch", "02 09:00"), sdnn(70, "Ring")), WHOOP)
    expected = {("sdnn", 50, "Al's Watch"), ("sdnn", 70, "Ring"), ("rmssd", 64, "WHOOP"), ("resting_hr", 52, "WHOOP")}
    assert set(rows(data, Reading, "metric value source")) == expected


def test_the_rest_of_an_archive_adds_nothing(data):
    others = {
        "x/export_cda.xml": f"<ClinicalDocument>{NIGHT}</ClinicalDocument>",
        "x/workout-routes/route.gpx": GPX.replace("T12", "T15"),
        "x/electrocardiograms/ecg.csv": "Name,Al",
        "Takeout/Fitbit/Sleep/README.txt": "About your data",
    }
    assert take(data, health(workout()), named=others).taken == {"workout": 1}


@pytest.mark.parametrize("content", RUNS, ids=range(len(RUNS)))
def test_each_format_gives_the_same_run(data, content):
    take(data, content)
    assert rows(data, Workout, "day km minutes") == [(DAY, pytest.approx(5, 0.01), 30)]
    assert not take(data, *RUNS).changes


def test_one_run_from_many_sources_counts_once_and_a_second_run_counts_too(data):
    assert take(data, *RUNS, TCX.replace("T12", "T14")).taken == {"workout": 2}
    assert rows(data, Workout, "exercise") == [(canonical("Running"),)] * 2


def test_typed_entries_win(data):
    run = Workout(day=DAY, exercise=canonical("Running"), distance=5.2)
    bench = Workout(day=DAY, exercise=canonical("Bench Press (Barbell)"), reps=5, weight=135, weight_unit="lb")
    data.store.commit([add(run), add(bench), add(Sleep(day=DAY, minutes=400))], "Typed")
    files = (
        health(NIGHT, slept("02 14:00", "02 14:30"), workout(), workout("02 17:00", "02 17:30")),
        HEVY + HEVY_SET * 3,
    )
    assert take(data, *files).taken == {"nap": 1, "workout": 1, "set": 2}
    assert not take(data, *files).changes


@pytest.mark.parametrize("together", [True, False])
def test_one_night_and_one_session_from_two_sources_count_once(data, together):
    watch = health(NIGHT, workout("02 18:02", "02 19:00", "TraditionalStrengthTraining", 0))
    files = [watch, WHOOP, STRONG + SET * 2, HEVY + HEVY_SET * 2]
    for group in [files] if together else [[file] for file in files]:
        take(data, *group, unit="lb")
    assert rows(data, Sleep, "minutes") == [(480,)]
    assert rows(data, Workout, "reps source") == [(5, "Strong")] * 2
    assert not take(data, *files, unit="lb").changes


def test_a_longer_export_adds_only_what_is_new(data):
    take(data, STRONG + SET * 2, unit="lb")
    resaved = (STRONG + SET * 3).replace("2027-03-02 18:00:11", "02.03.2027 18:00").replace(",", ";")
    batch = take(data, resaved, unit="lb")
    assert (batch.taken, batch.skipped) == ({"set": 1}, {"already here": 2})
    assert rows(data, Workout, "position") == [(0,), (1,), (2,)]


def test_units_are_read_or_asked_for(data):
    with pytest.raises(NeedsChoice) as choice:
        take(data, STRONG + SET)
    assert choice.value.option == "unit"
    by_row = STRONG.replace("\n", ",Weight Unit\n") + SET.replace("\n", ",lbs\n") + SET.replace("\n", ",kg\n")
    hevy = HEVY.replace("_kg", "_lbs") + HEVY_SET
    take(data, by_row, hevy, "Day,Food Name,Energy (kJ)\n2027-03-02,Pie,4184", unit="kg")
    assert rows(data, Workout, "weight weight_unit") == [(135, "lb"), (135, "kg"), (61.25, "lb")]
    assert rows(data, Serving, "kcal") == [(1000,)]


def test_rest_timers_and_bad_rows_are_counted_and_stop_nothing(data):
    bad = [SET.replace(",1,", ",Rest Timer,"), SET.replace("135", "much"), SET.replace("Push", '"Push'), "Total,,,,9\n"]
    batch = take(data, STRONG + "".join(bad) + SET.replace(",1,", ",W,"), unit="kg")
    assert rows(data, Workout, "warm_up") == [(True,)]
    assert batch.skipped.total() == 4
    assert "file.csv, line 3: no readable “Weight”." in batch.remarks


def test_exercise_names_meet_in_the_catalogue_and_unknown_ones_stay(data):
    take(data, STRONG + SET + SET.replace("Bench Press (Barbell)", "Tyre Toss"), unit="kg")
    assert rows(data, Workout, "exercise") == [(canonical("Bench Press (Barbell)"),), ("Tyre Toss",)]


def test_fitbit_and_oura(data):
    night = {"dateOfSleep": "", "startTime": "2027-03-01T23:00", "endTime": "2027-03-02T07:00", "minutesAsleep": 440}
    pulses = [{"dateTime": "03/02/27 00:00:00", "value": {"date": None, "value": bpm, "error": 6}} for bpm in (0, 58)]
    oura = "date,Bedtime Start,Bedtime End,Total Sleep Duration,Total Bedtime ,Average HRV\n"
    oura += "2027-03-03,2027-03-02T23:00:00+01:00,2027-03-03T07:00:00+01:00,27000,28800,45"
    take(
        data,
        json.dumps([night | {"startTime": "01/03/2027 23:00"}, night, 3]),
        json.dumps(pulses),
        "timestamp,rmssd,nremhr\n2027-03-02T00:00:00,33.125,60",
        oura,
    )
    assert rows(data, Sleep, "minutes source") == [(440, "Fitbit"), (450, "Oura")]
    assert rows(data, Reading, "metric value") == [("resting_hr", 58), ("rmssd", 33.12), ("rmssd", 45)]


def test_meal_totals_and_day_totals(data):
    days = "Date,Energy (kcal),Protein (g),Carbs (g),Fat (g)\n2027-03-02,2000,1,1,1\n2027-03-03,1900,1,1,1"
    take(data, days)
    take(data, 'Date,Meal,Calories,Fat (g),Carbohydrates (g)\n2027-03-02,Snacks,"1,050",3,4')
    take(data, days)
    assert rows(data, Serving, "meal kcal") == [("snack", 1050), ("all day", 1900)]


def test_ambiguous_dates_are_asked_about(data):
    text = "Day,Food Name,Energy (kcal)\n02/03/2027,Pie,300\n"
    with pytest.raises(NeedsChoice, match=r"02/03/2027.*line 2"):
        take(data, text)
    take(data, text, dates="dmy")
    assert rows(data, Serving, "day") == [(DAY,)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Name,Phone\nAl,1", "“Name”, “Phone”.*needs “date”"),
        (STRONG.replace("Reps", "Count") + SET, "“Count”.*Strong.*“Reps”"),
        ("date,minutes,client\n2027-03-02,400,Al", "“client”"),
        ("date;food;kcal;grams\n2027-03-02;Rice;300;1.050", "1.050.*line 2"),
        ("", "no row of column names"),
        (RUNS[2][:30], "cut short"),
        (GPX[:-20], "cut short"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_read_names_the_cause(data, content, cause):
    with pytest.raises(BadFile, match=cause):
        take(data, content)


def test_importing_the_package_is_light():
    code = "import sys, integrations.importers.fitness; assert not {'lxml', 'fitdecode'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


@quick
@given(
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["%Y/%m/%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%B %d, %Y", "%d. März %Y", "%d mars %Y"]),
    st.sampled_from([("1050", "7.5"), ("1,050", "7.5"), ("1.050", "7,5"), ("1\xa0050,0", "7,50")]),
    st.sampled_from([str, str.upper]),
    st.sampled_from(["", "My diary\r\n\r\n"]),
)
def test_a_file_saved_again_gives_the_same_result(separator, encoding, dates, numbers, case, title):
    body = [[date.fromisoformat(row[0]).strftime(dates), *row[1:]] for row in FOOD[1:]]
    body[0][-2:] = numbers
    plain, saved = io.StringIO(), io.StringIO()
    csv.writer(plain).writerows(FOOD)
    csv.writer(saved, delimiter=separator).writerows([map(case, FOOD[0]), [], *body, [""] * 6])
    with fresh() as one, fresh() as other:
        expected = take(one, plain.getvalue()).changes
        assert len(expected) == 2
        assert take(other, (title + saved.getvalue()).encode(encoding)).changes == expected


@quick
@given(st.lists(st.tuples(st.integers(0, 16), st.integers(1, 8), st.sampled_from("AB")), max_size=8))
def test_sleep_is_the_time_that_any_record_covers(spans):
    def at(half_hours):
        return f"{datetime(2027, 3, 1, 20) + timedelta(minutes=30 * half_hours):%d %H:%M}"

    covered = {half for start, length, _ in spans for half in range(start, start + length)}
    with fresh() as data:
        take(data, health(*(slept(at(start), at(start + length), by=by) for start, length, by in spans)))
        assert sum(minutes for (minutes,) in rows(data, Sleep, "minutes")) == 30 * len(covered)


@settings(quick, max_examples=60)
@given(st.sampled_from([*RUNS, WHOOP, HEVY + HEVY_SET, health(NIGHT, sdnn(50))]), st.data())
def test_damage_is_a_message_or_a_count(content, draws):
    content = content.encode() if isinstance(content, str) else content
    at = draws.draw(st.integers(0, len(content)))
    content = content[:at] + draws.draw(st.binary(max_size=3)) + content[at + draws.draw(st.integers(0, 9)) :]
    with fresh() as data, suppress(BadFile):
        take(data, content)


words = st.text(min_size=1, max_size=8) | st.sampled_from(["=1+1", "'=A1", "-x", "@a", " +b", "\t=c", 'a;"b\r\n', "é"])
amounts = st.floats(0, 1000) | st.sampled_from([1.125, 0.0])
starts = st.none() | st.datetimes(datetime(2027, 3, 1), datetime(2027, 3, 2), timezones=st.just(UTC))
common = {"day": st.just(DAY), "source": st.just("") | words}
records = st.one_of(
    st.builds(
        Workout,
        **common,
        exercise=words,
        start=starts,
        position=st.integers(0, 3),
        reps=st.none() | st.integers(0, 20),
        weight=st.none() | st.floats(-50, 300),
        weight_unit=st.sampled_from(["kg", "lb"]),
        distance=st.none() | amounts,
        distance_unit=st.sampled_from(["km", "mi", "m", "yd"]),
        minutes=st.none() | amounts,
        warm_up=st.booleans(),
    ),
    st.builds(Serving, **common, meal=words, food=words, amount=words, kcal=amounts, fat_g=st.none() | amounts),
    st.builds(Sleep, **common, minutes=st.floats(1, 900), start=starts, end=starts, nap=st.booleans()),
    st.builds(Reading, **common, value=st.floats(1, 200)),
    st.builds(Soreness, day=st.just(DAY), part=words),
    st.builds(OwnFood, name=words, kcal=amounts, carbs_g=amounts),
)


@quick
@given(st.lists(records, max_size=12))
def test_export_then_import_loses_nothing_and_holds_no_formula(records):
    records = [*records, Goal(id="kcal", value=2000)]
    with fresh() as data, fresh() as other:
        data.store.commit([add(record) for record in records], "Typed")
        tables = export_tables(data)
        take(other, named=tables)
        assert [other.store.get(type(record), record.id) for record in records] == records
        assert not take(data, named=tables).changes
    cells = [cell for table in tables.values() for row in csv.reader(io.StringIO(table.decode(), "")) for cell in row]
    for cell in cells:
        if cell.lstrip().startswith(tuple("=+-@")):
            float(cell)


def test_the_three_tables_are_always_written_and_may_be_made_by_hand(data):
    tables = export_tables(data)
    assert list(tables) == ["workouts.csv", "meals.csv", "sleep.csv"]
    assert tables["workouts.csv"].startswith(b"date,exercise,reps,weight_kg,distance_km,minutes,")
    files = (
        "date,exercise,reps,weight_kg\n" + "2027-03-02,Squat,5,80\n" * 2,
        "date,minutes\n2027-03-02,420\n2027-03-02,30",
    )
    assert take(data, *files).taken == {"set": 2, "night": 1, "nap": 1}
    assert not take(data, *files).changes
