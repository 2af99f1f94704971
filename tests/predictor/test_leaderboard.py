import csv
import datetime
import io
import itertools

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize

import olframe
from olframe import Predictor
from olframe.predictor.ranks import rank_intervals

COLUMNS = {"items": ("a", "b"), "outcome": "y"}


def taught(rows, learner="auto", **columns):
    model = Predictor(learner=learner)
    frame = rows if isinstance(rows, pl.DataFrame) else pl.DataFrame(rows, ["a", "b", "y"], orient="row")
    model.learn_many(frame, **COLUMNS, **columns)
    return model


def league(seed, n=12, days=60, drift=0.0, draws=0.0):
    """Everyone plays on each day. Returns the last day's skills too."""
    rng = np.random.default_rng(seed)
    skills = rng.normal(size=n) + rng.normal(0, drift, (days, n)).cumsum(axis=0)
    a, b = rng.permuted(np.tile(np.arange(n), (days, 1)), axis=1).reshape(-1, 2).T
    day = np.arange(days).repeat(n // 2)
    margins = skills[day, a] - skills[day, b] + rng.logistic(size=len(a))
    columns = {"a": a, "b": b, "y": np.sign(margins) * (abs(margins) > draws)}
    return pl.DataFrame({"date": np.datetime64("2020-01-01") + day, **columns}), skills[-1]


def test_votes_give_the_bradley_terry_fit_with_davidsons_ties():
    rows = league(0, n=6, days=3000, draws=0.5)[0].drop("date")
    a, b, y = rows.to_numpy().astype(int).T

    def loss(x):
        half = (x[a] - x[b]) / 2
        return np.mean(np.log(2 * np.cosh(half) + np.exp(x[6])) - y * half - (y == 0) * x[6])

    skills = minimize(loss, np.zeros(7)).x[:6]
    assert taught(rows).leaderboard().sort("name")["score"].to_numpy() == pytest.approx(
        skills - skills.mean(), abs=0.01
    )


def test_votes_give_one_table_in_any_order_and_under_any_names():
    rows = league(1, n=30, days=20, draws=0.3)[0].drop("date")
    turned = rows.sample(fraction=1, shuffle=True, seed=0).select(
        a=100 - pl.col("b"), b=100 - pl.col("a"), y=-pl.col("y")
    )
    one, other = (
        taught(rows).leaderboard(),
        taught(turned).leaderboard().with_columns(name=100 - pl.col("name")),
    )
    numbers = [board.sort("name").drop("status", "last_played").to_numpy() for board in (one, other)]
    assert numbers[0] == pytest.approx(numbers[1], abs=1e-7)


def test_equal_records_get_equal_scores_and_the_chances_agree_with_the_table():
    model = taught([("Ann", "Bo", 1), ("Bo", "Cy", 1), ("Di", "Bo", -1), ("Bo", "Ed", 1)])
    assert model.leaderboard().select("name", "rank").rows() == [
        ("Ann", 1),
        ("Bo", 2),
        ("Cy", 3),
        ("Di", 3),
        ("Ed", 3),
    ]
    assert model.probability("Ann", "Bo", neutral=True) > 0.5 == model.probability("Cy", "Di", neutral=True)
    model = taught(league(2, n=20, days=9)[0].drop("date"))
    names = model.leaderboard()["name"].to_list()
    assert min(model.probability(*pair, neutral=True) for pair in itertools.combinations(names, 2)) >= 0.5
    assert (np.triu(model.head_to_head(names) - 0.5) >= 0).all()
    assert model.win_probabilities(names).argmax() == 0


def test_votes_that_are_grouped_by_their_result():
    model = taught([("Ann", "Bo", 1)] * 35 + [("Ann", "Bo", -1)] * 15)
    assert (model.ranking()[0].name, model.probability("Ann", "Bo")) == ("Ann", pytest.approx(0.7, abs=0.04))


@pytest.mark.parametrize("as_text", [False, True])
def test_a_column_known_before_is_held_equal(as_text):
    """Verbose is the worse, and wins more often by its length."""
    rng = np.random.default_rng(3)
    lengths = rng.lognormal([1, 0], 0.7, (3000, 2))
    gaps = np.diff(1.0 * (lengths > 1.6)) if as_text else np.diff(np.log(lengths))
    shown = np.where(lengths > 1.6, "long", "short") if as_text else lengths
    y = np.sign(-0.4 - 1.5 * gaps[:, 0] + rng.logistic(size=3000))
    rows = pl.DataFrame({"a": "Verbose", "b": "Terse", "y": y, "one": shown[:, 0], "two": shown[:, 1]})
    assert taught(rows).ranking()[0].name == "Verbose"
    best, worst = taught(rows, before={"length": ("one", "two")}).ranking()
    assert (best.name, best.score - worst.score) == ("Terse", pytest.approx(0.4, abs=0.2))


def test_a_score_is_the_mean_forecast_against_the_field():
    model = taught(league(4)[0])
    for name, score, _ in model.ranking():
        chances = np.array(
            [model.probability(name, other, neutral=True) for other in model.names if other != name]
        )
        assert score == pytest.approx(np.log(chances / (1 - chances)).sum() / 12, abs=0.01)
    assert model.leaderboard().select("name", "score", "uncertainty").rows() == model.ranking()


@pytest.mark.parametrize(("drift", "is_set"), [(0, True), (0, False), (0.05, False)])
def test_the_intervals_cover_the_truth(drift, is_set):
    hits = []
    for seed in range(12):
        rows, skills = league(seed, n=40, days=150, drift=drift)
        board = taught(rows, no_time=is_set).leaderboard().sort("name")
        errors, ranks = board["score"] - (skills - skills.mean()), 1 + (-skills).argsort().argsort()
        is_within = (board["rank_best"] <= pl.Series(ranks)) & (board["rank_worst"] >= pl.Series(ranks))
        hits.append([(errors.abs() < 1.96 * board["uncertainty"]).mean(), is_within.mean()])
    assert np.mean(hits, axis=0) == pytest.approx([0.96, 0.96], abs=0.03)


def test_the_intervals_on_ranks_are_near_those_of_a_simulation():
    rng = np.random.default_rng(5)
    scores, doubts = rng.normal(size=300), rng.uniform(0.1, 0.5, 300)
    ranks = 1 + (-rng.normal(scores, doubts, (2000, 300))).argsort().argsort()
    intervals = rank_intervals(scores, doubts, np.ones(300, bool))
    assert np.abs(np.quantile(ranks, [0.04, 0.96], axis=0) - intervals).mean() < 2


@pytest.fixture
def with_strays():
    rows = league(6, days=400)[0].cast({"a": str, "b": str})
    strays = [(datetime.date(2020, 1, 2), "Gone", "1", 1.0), (datetime.date(2021, 2, 1), "=New|*", "2", 1.0)]
    return pl.concat([rows, pl.DataFrame(strays, rows.schema, orient="row")])


def test_the_provisional_and_the_inactive_come_last(with_strays):
    model = taught(with_strays)
    board = model.leaderboard()
    assert board["rank"].to_list() == [*range(1, 13), None, None]
    assert board[12:].select("name", "status", "last_played").rows() == [
        ("=New|*", "provisional", datetime.date(2021, 2, 1)),
        ("Gone", "inactive", datetime.date(2020, 1, 2)),
    ]
    assert model.leaderboard("2020-01-03")["status"].to_list() == ["ranked"] * 13
    assert model.leaderboard("2030-01-01")["status"].to_list() == board["status"].to_list()


def test_groups_that_never_meet_are_pointed_out(cli, tmp_path):
    (tmp_path / "two.csv").write_text("winner,loser\n" + "A,B\nB,C\nX,Y\nX,Y\n" * 3)
    _, text, err = cli("predict", tmp_path / "two.csv", "--csv")
    groups = {row["name"]: row["group"] for row in csv.DictReader(io.StringIO(text))}
    assert ("2 groups that never meet" in err, groups) == (True, dict(zip("ABCXY", "11122", strict=True)))


def test_another_learners_scores_have_no_intervals():
    board = taught(league(7)[0], "elo").leaderboard()
    assert (board["rank"].to_list(), board["rank_best"].null_count()) == (list(range(1, 13)), 12)
    assert Predictor().leaderboard().columns == board.columns
    with pytest.raises(olframe.InputError, match="only a gambling model"):
        Predictor("max-cut").leaderboard()


def test_a_course_passes_through_the_past_leaderboards(with_strays, tmp_path):
    model = taught(with_strays)
    (line, _), *_ = (axes.lines for axes in model.plot(["3", "=New|*"], tmp_path / "course.svg").axes)
    for at in (0, 40, -1):
        then = {name: score for name, score, _ in model.at(line.get_xdata()[at]).ranking()}
        assert line.get_ydata()[at] == pytest.approx(then["3"])
    with pytest.raises(olframe.InputError, match=r"knows no 'Gonne' \(closest: 'Gone'"):
        model.plot(["Gonne"])


def test_the_command_writes_each_format_and_keeps_names_as_text(cli, with_strays, tmp_path):
    with_strays.with_columns(pl.col("a").replace("Gone", "<b>$\\Gone$")).write_csv(path := tmp_path / "l.csv")
    command = "predict", path, "--game", "gambling", "--items", "a", "b", "--outcome", "y"
    for name in ("t.csv", "t.md", "t.html"):
        assert cli(*command, "--out", tmp_path / name, "--plot", tmp_path / "t.png")[0] == 0
    assert (tmp_path / "t.png").read_bytes()[1:4] == b"PNG"
    assert (tmp_path / "t.csv").read_text().splitlines()[13].startswith(",'=New|*,")
    assert "|  | =New\\|\\* |" in (tmp_path / "t.md").read_text() == cli(*command, "--format", "markdown")[1]
    assert ">&lt;b&gt;$\\Gone$<" in (tmp_path / "t.html").read_text()
    assert cli(*command)[1].splitlines()[-1].split()[-2:] == ["2020-01-02", "inactive"]


def test_among_votes_winning_an_event_is_no_likelier_than_beating_the_favourite():
    model = taught([("A", "B", 1)] * 100 + [("B", "C", 1)] * 100)
    wins = model.win_probabilities(["C", "B", "A", "New"])
    assert wins[0] < wins[1] < model.probability("B", "A", neutral=True) < 0.05
    assert wins.sum() == pytest.approx(1)


@pytest.mark.filterwarnings("ignore:.*far")
def test_a_course_ends_with_a_result_of_a_far_date():
    model = Predictor()
    for day in range(1, 21):
        model.learn("A", "B", day % 3 - 1, time=datetime.date(2020, 1, day))
    model.learn("A", "Late", 1, time=datetime.date(2220, 1, 1))
    scores = {name: score for name, score, _ in model.ranking()}
    ends = [line.get_ydata()[-1] for line in model.plot(["A", "Late"]).axes[0].lines]
    assert ends == pytest.approx([scores["A"], scores["Late"]])


@pytest.mark.parametrize("day", [datetime.date.min, datetime.date(2020, 1, 1), datetime.date.max])
def test_a_course_of_one_day_shows_its_interval(day, tmp_path):
    model = Predictor()
    model.learn("A", "B", 1, time=day)
    _, score, doubt = model.ranking()[0]
    (bar,) = model.plot(["A"], tmp_path / "course.svg").axes[0].collections
    assert bar.get_segments()[0][:, 1] == pytest.approx([score - 1.96 * doubt, score + 1.96 * doubt])


def test_a_name_may_be_a_number_of_any_size():
    model = Predictor()
    model.learn(1, 2**64, -1)
    assert model.leaderboard()["name"].to_list() == [str(2**64), "1"]


def test_a_date_is_refused_where_the_times_are_years():
    model = Predictor()
    for year in range(2000, 2021):
        model.learn("A", "B", 1, time=year)
    assert model.at(2010).rows == 11
    for look in (model.at, model.leaderboard, model.backtest):
        with pytest.raises(olframe.InputError, match="times are numbers, such as 2020"):
            look("2010-06-01")
