"""Outcomes, scores and times, each settled by its whole column."""

import datetime as dt
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import olframe
from olframe import InputError
from olframe.data.results_table import read_results
from olframe.data.times import to_days
from reading import read


@pytest.fixture
def column(save):
    """Read a file whose third column holds the cells."""

    def read_cells(cells, header="home_team;away_team;result", part=0, **options):
        lines = [header, *(f"Ann;Bob;{cell}" for cell in cells.split("|"))]
        return read_results(save("\n".join(lines)), **options)[part]

    return read_cells


@pytest.mark.parametrize(
    ("cells", "outcomes"),
    [
        ("3|-10|0|+0,5|−1", [1, -1, 0, 1, -1]),
        ("1|0", [1, -1]),
        ("1.0|0.0|0.5|½", [1, -1, 0, 0]),
        ("1|1", [1, 1]),
        ("1|0|Draw", [1, -1, 0]),
        (" TRUE|false ", [1, -1]),
        ("Yes|No", [1, -1]),
        ("Ann| bob|tie", [1, -1, 0]),
        ("Home_Team|AWAY TEAM|tie (bothbad)", [1, -1, 0]),
        ("home|away|draw", [1, -1, 0]),
        ("H|A|D", [1, -1, 0]),
        ("W|L|D", [1, -1, 0]),
        ("1-0|0-1|1/2-1/2", [1, -1, 0]),
        ("1|2|X", [1, -1, 0]),
        ("+|-", [1, -1]),
        ("1||NA|-1", [1, -1]),
    ],
)
def test_outcome_columns(column, cells, outcomes):
    assert column(cells).outcomes.tolist() == outcomes


def test_the_winners_column_follows_the_order_of_items(column):
    assert column("left|right", header="left;right;winner", items=("right", "left")).outcomes.tolist() == [
        -1,
        1,
    ]


def test_the_winner_may_be_an_id_or_a_team_called_na(save):
    assert read(save("a,b,w\n5,7,7\n7,1,1\n1,5,1\n")).outcomes.tolist() == [-1, -1, 1]
    assert read(save("a,b,w\nNA,EU,NA\nEU,NA,NA\nEU,SA,NA\n")).outcomes.tolist() == [1, -1]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("1|5|3|1", "cannot read column 'result' as outcomes; it holds '1', '5', '3'"),
        ("1|2", "cannot read"),
        ("0|0", "line 2: '0' .* a loss or a draw"),
        ("Ann|Bob|Bobb", "line 4: 'Bobb' .* name of one of the two sides"),
        ("1|-1|x", "line 4: 'x'"),
    ],
)
def test_outcomes_that_fit_no_reading(column, cells, message):
    with pytest.raises(InputError, match=message):
        column(cells)


def test_a_longer_file_cannot_change_what_zero_means(column):
    earlier = column("1|0", part=1)
    assert column("0", earlier=earlier).outcomes.tolist() == [-1]
    with pytest.raises(InputError, match="0 would be read as a draw, but as a loss"):
        column("1|0|-1", earlier=earlier)


@pytest.mark.parametrize(
    ("cells", "scores"),
    [
        ("2,5;1|1,234;0", [[2.5, 1], [1.234, 0]]),
        ("2.5;1|1,234;0", [[2.5, 1], [1234, 0]]),
        ("1.234,5;1 000|1.234;1e1", [[1234.5, 1000], [1234, 10]]),
    ],
)
def test_decimal_marks(column, cells, scores):
    assert column(cells, "a;b;x;y", items=(1, 2), scores=(3, 4)).scores.tolist() == scores


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("1,234;7", "decimal mark or a thousands separator"),
        ("1.234;7", "decimal mark or a thousands separator"),
        ("1;2|3;", "line 3: the empty cell in column 'y' should hold a score"),
        ("1;2|#REF!;2", "line 3: '#REF!' in column 'x' is not a number"),
    ],
)
def test_bad_scores(column, cells, message):
    with pytest.raises(InputError, match=message):
        column(cells, "a;b;x;y", items=(1, 2), scores=(3, 4))


SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y"),
    *("%d %b %Y", "%B %d, %Y", "%d-%b-%y", "%A, %d %B %Y", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p"),
]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_dates_in_every_spelling(column, spelling):
    dates = [dt.date(2024, 2, 1), dt.date(1999, 12, 31), dt.date(2024, 1, 2), dt.date(1999, 12, 31)]
    cells = "|".join(f"{at};0;{date.strftime(spelling)}" for at, date in enumerate(dates))
    history = column(cells, "a;b;x;y;t", items=(1, 2), scores=(3, 4), time="t")
    assert history["time"].tolist() == [(date - dt.date(1970, 1, 1)).days for date in dates]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("01/02/2024|03/04/2024", "line 2: '01/02/2024' .* the day or the month first"),
        ("13/02/2024|14/02/2024|02/13/2024", "line 4: .* has the month first, but other rows have the day"),
        ("2024-01-01|2024-02-30", "line 3: '2024-02-30' .* not a date"),
        ("2024-01-01|2024-01-02|45000", "line 4: .* a number among dates"),
        ("2024-01-01||2024-01-02", "line 3: the empty cell"),
    ],
)
def test_bad_times(column, cells, message):
    with pytest.raises(InputError, match=message):
        column(cells, winner_first=True, time=3)


def test_an_earlier_file_settles_day_and_month(column):
    earlier = column("12/31/1969", winner_first=True, time=3, part=1)
    assert column("01/02/1970", winner_first=True, time=3, earlier=earlier)["time"].tolist() == [1]
    with pytest.raises(InputError, match="day first, but as month first"):
        column("31/01/1970", winner_first=True, time=3, earlier=earlier)


@settings(max_examples=20)
@given(st.datetimes(dt.datetime(1980, 1, 1), dt.datetime(2100, 1, 1)))
def test_one_moment_is_one_number_by_every_route(moment):
    moment = moment.replace(microsecond=0)
    aware = moment.replace(tzinfo=dt.UTC).astimezone(dt.timezone(dt.timedelta(hours=5, minutes=30)))
    seconds = int(aware.timestamp())
    texts = [str(moment), aware.isoformat(), aware.strftime("%d %b %Y %H:%M:%S %z"), str(seconds)]
    for value in (moment, aware, seconds, 1000 * seconds, np.datetime64(moment, "ns"), *texts):
        frame = pd.DataFrame({"a": ["A"], "b": ["B"], "t": [value]})
        assert read(frame, winner_first=True, time="t")["time"][0] == to_days(value) == seconds / 86400


@pytest.mark.parametrize("value", ["01/02/2024", "24-01-13", "soon", float("nan"), pd.NaT, True, None])
def test_to_days_refuses(value):
    with pytest.raises(InputError, match="the time"):
        to_days(value)


def described(history):
    return [
        (history.names[a], history.names[b], outcome, time)
        for (a, b), outcome, time in zip(history.pairs, history.outcomes, history["time"], strict=True)
    ]


def test_winner_first_sides_are_fair_and_stay_put_as_the_file_grows():
    def rounds(frame, **options):
        recording = olframe.read_recording(frame, "gambling", winner_first=True, time="t", **options)
        assert recording.facts["neutral"].all()
        return [
            (recording.names[a], won)
            for a, won in zip(recording.items[:, 0], recording.payoffs[:, 0], strict=True)
        ]

    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"w": rng.integers(3, size=3000), "l": 3, "t": rng.integers(2, size=3000)})
    whole, early = rounds(frame), rounds(frame.filter(t=0))
    outcomes = np.array([won for _, won in whole])
    assert all((a == "3") == (won == -1) for a, won in whole)
    assert abs(outcomes.mean()) < 0.06
    assert abs(np.mean(outcomes[1:] * outcomes[:-1])) < 0.06
    assert whole[: len(early)] == early
    assert rounds(frame.sort("w")) == whole != rounds(frame, seed=1)


COLUMNS = {
    "a": [7, 8, 9, 7],
    "b": [8.0, 9.0, 7.0, 9.0],
    "x": [1, None, 0, 2],
    "y": [0.0, float("nan"), 0.0, 3.5],
    "t": [dt.date(1970, 1, day) for day in (4, 3, 2, 1)],
    "n": [True, None, False, True],
}


@pytest.mark.parametrize(
    "make",
    [
        pl.DataFrame,
        pl.LazyFrame,
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns, index=[3, 3, 1, 0]).convert_dtypes(),
        lambda columns: pd.DataFrame(columns).astype(object),
        lambda columns: pd.DataFrame(columns).astype("category"),
        lambda columns: pl.DataFrame(columns).with_columns(pl.col("a").cast(str).cast(pl.Categorical)),
    ],
)
def test_frames(make):
    history, reading = read_results(make(COLUMNS), items=("a", "b"), scores=("x", "y"), time="t", neutral="n")
    assert described(history) == [("7", "8", 1, 3), ("9", "7", 0, 1), ("7", "9", -1, 0)]
    assert history.scores.tolist() == [[1, 0], [0, 0], [2, 3.5]]
    assert history["neutral"].tolist() == [True, False, True]
    assert reading.notes == ("Left out 1 row not yet played, with no result (row 2).",)


def test_a_name_that_pandas_lost_is_named():
    with pytest.raises(InputError, match=r"row 2: .*keep_default_na"):
        read(pd.DataFrame({"a": ["A", None], "b": ["B", "A"], "won": [True, False]}))


def test_pandas_needs_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd
from olframe.data.results_table import read_results
frame = pd.DataFrame({"a": ["x", 7], "b": ["y", "x"], "r": [1, -1], "t": pd.to_datetime([1, 0], unit="D")})
print(read_results(frame, items=("a", "b"), outcome="r", time="t")[0].names)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout == "['x', 'y', '7']\n"


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
@pytest.mark.parametrize("zone", [None, "Asia/Tokyo"])
def test_pandas_moments_of_every_unit(unit, zone):
    when = pd.to_datetime(["2024-01-31"]).as_unit(unit).tz_localize(zone)
    frame = pd.DataFrame({"a": ["x"], "b": ["y"], "sign": [1], "when": when})
    assert read(frame, items=(1, 2), outcome=3, time=4)["time"].tolist() == [to_days(when[0])]


@pytest.mark.parametrize("number", [7, 2024.5, 20240131, 20241331, 1e8, -2e9, 17 * 10**11, 17 * 10**17])
def test_a_number_is_the_same_time_alone_and_in_a_column(number):
    frame = pl.DataFrame({"a": ["x"], "b": ["y"], "sign": [1], "when": [number]})
    assert read(frame, items=(1, 2), outcome=3, time=4)["time"].tolist() == [to_days(number)]


def test_a_few_new_rows_of_a_signed_history_are_signed(column):
    def after(earlier, later):
        return column(later, earlier=column(earlier, part=1)).outcomes.tolist()

    assert after("1|-1|0", "1|0") == [1, 0]
    assert after("1|-1|0", "0") == [0]
    assert after("4|-10", "2|5|0") == [1, 1, 0]
    with pytest.raises(InputError, match="a loss or a draw"):
        after("1|-1", "1|0")


@pytest.mark.parametrize("spelling", ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d", "%d-%m-%y", "%d/%m/%y", "%m/%d/%y"])
@pytest.mark.parametrize("first", [dt.date(1999, 12, 4), dt.date(2024, 1, 13)])
def test_the_column_settles_where_a_two_digit_year_stands(save, spelling, first):
    dates = [first + dt.timedelta(weeks=week) for week in (0, 3, 1, 2, 6, 5)]
    path = save("date,winner,loser\n" + "".join(f"{date:{spelling}},A,B\n" for date in dates))
    assert read(path)["time"].tolist() == list(map(to_days, dates))


@pytest.mark.parametrize("cells", ["24-01-13|24-01-13", "24/01/13|24/02/13", "20/05/24|20/08/25"])
def test_a_two_digit_year_that_could_stand_at_either_end_is_refused(column, cells):
    with pytest.raises(InputError, match=r"line 2: .* the day or the year first"):
        column(cells, winner_first=True, time=3)


def test_an_earlier_file_settles_where_the_year_stands(column):
    earlier = column("24-01-13|24-01-20", winner_first=True, time=3, part=1)
    assert earlier.notes[-1] == "Dates are read with the year first."
    assert column("24-02-03", winner_first=True, time=3, earlier=earlier)["time"][0] == to_days("2024-02-03")
    with pytest.raises(InputError, match="year last, but as year first"):
        column("13-02-24|20-02-24", winner_first=True, time=3, earlier=earlier)


def test_one_impossible_date_does_not_turn_the_others_round(column):
    cells = "|".join(f"{day}/02/05" for day in (*range(10, 25), 31))
    with pytest.raises(InputError, match=r"line 17: '31/02/05' .* not a date"):
        column(cells, winner_first=True, time=3)


def test_a_slip_is_found_among_many_names():
    from olframe.data.names import closest_names

    letters = np.random.default_rng(0).choice(list("abcdefghijklmnopqrstuvwxyz"), (8000, 10))
    known = list(map("".join, letters))
    slips = {f"{name[: at % 10]}_{name[at % 10 + 1 :]}": name for at, name in enumerate(known)}
    assert closest_names([*slips, "0123456789"], known) == slips
