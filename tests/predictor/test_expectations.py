"""What users of rating libraries expect of a Predictor."""

import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

import olframe
from olframe import Predictor

GAMES = ["gambling", "max-cut"]
START = datetime.date(2020, 1, 1)
COLUMNS = {"items": ("home", "away"), "scores": ("hs", "as"), "time": "day", "neutral": "neutral"}


def league(rows=600, teams=40, seed=0):
    rng = np.random.default_rng(seed)
    home = rng.integers(teams, size=rows)
    away = (home + rng.integers(1, teams, size=rows)) % teams
    neutral = rng.random(rows) < 0.3
    edge = (home - away) / teams + 0.3 * ~neutral
    return {
        "home": [f"T{team}" for team in home],
        "away": [f"T{team}" for team in away],
        "hs": rng.poisson(1.3 * np.exp(edge)).tolist(),
        "as": rng.poisson(1.3 * np.exp(-edge)).tolist(),
        "day": [START + datetime.timedelta(row // 3) for row in range(rows)],
        "neutral": neutral.tolist(),
    }


def teach(model, columns, between=lambda model: None):
    for home, away, *scores, day, neutral in zip(*columns.values(), strict=True):
        between(model)
        model.learn(home, away, scores=scores, time=day, neutral=neutral)
    return model


def answers(model):
    pairs = [("T1", "T2"), ("T30", "T4"), ("T7", "new")]
    return model.ranking(), [(model.probabilities(*pair), model.decision(*pair).tolist()) for pair in pairs]


@pytest.mark.parametrize("game", GAMES)
def test_asking_changes_nothing(game):
    def ask(model):
        model.probabilities("T1", "stranger", neutral=True, time=datetime.date(2099, 1, 1))
        model.ranking(time=datetime.date(2050, 1, 1))
        model.decision("T3", "T2", neutral=True)

    asked = teach(Predictor(game), league(200), ask)
    ask(asked)
    quiet = teach(Predictor(game), league(200))
    for model in (asked, quiet):
        model.learn("T1", "T2", 1)
    assert answers(asked) == answers(quiet)
    assert "stranger" not in asked


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
@pytest.mark.parametrize(
    ("game", "learner"), [("gambling", "auto"), ("max-cut", "auto"), ("gambling", "elo")]
)
def test_a_frame_teaches_what_its_rows_do(frame, game, learner):
    model = Predictor(game, learner)
    assert model.learn_many(frame(league()), **COLUMNS).rows == 600
    by_row = teach(Predictor(game, learner), league())
    assert answers(model) == answers(by_row)
    assert model.appearances() == by_row.appearances()
    assert by_row.learn_many(frame(league()), **COLUMNS, overlap=None)[:2] == (0, 600)


def test_newcomers_are_even_and_orders_agree_on_neutral_ground():
    model = teach(Predictor(), league())
    assert model.probability("new", "newer", neutral=True) == pytest.approx(0.5)
    forth, back = (model.probabilities(*pair, neutral=True) for pair in (("T3", "T20"), ("T20", "T3")))
    assert forth == pytest.approx(back[::-1])
    assert sum(forth) == pytest.approx(1)
    assert forth[2] > forth[0] > 0 < forth[1]
    assert model.probability("new", "newer") > 0.55  # the home side's advantage


def test_a_side_that_wins_every_match_ranks_first():
    model = teach(Predictor(), league(teams=10))
    for opponent in list(range(10)) * 3:
        model.learn("Champion", f"T{opponent}", +1, neutral=True)
    assert model.ranking()[0].name == "Champion"


def test_doubt_grows_while_a_player_is_away():
    model = teach(Predictor(), league())
    now, later = (model.ranking(time=datetime.date(year, 8, 1))[0] for year in (2020, 2030))
    assert later.uncertainty > now.uncertainty > 0


@pytest.mark.parametrize("learner", ["auto", "logdet-omd"])
def test_sides_recover_a_planted_cut(learner):
    model, rng = Predictor("max-cut", learner, directed=False), np.random.default_rng(0)
    for a, b in rng.integers(20, size=(1500, 2)).tolist():
        if a != b:
            model.learn(a, b, +1 if (a - b) % 2 == 0 else -1)
    sides = model.sides()
    assert all(sides[item] * sides[0] == (-1) ** item for item in range(20))
    assert model.probability(3, 4) == pytest.approx(model.probability("4", "3"))


def test_whole_numbers_in_a_frame_stay_numbers():
    model = Predictor()
    model.learn_many(pl.DataFrame({"a": [7], "b": [8], "won": [1]}))
    model.learn("7", 9, 1)
    assert model.appearances() == {7: 2, 8: 1, 9: 1}


def test_a_learner_that_cannot_grow_forgets_nothing():
    model = Predictor("gambling", "per-query")
    model.learn("a", "b", +1)
    before = model.probability("a", "b")
    teach(model, league(100))
    assert model.probability("a", "b") == before > 0.5
    with pytest.raises(olframe.Unsupported, match="no score"):
        model.ranking()


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        ({"outcome": 5}, "an outcome is"),
        ({"outcome": "1"}, "an outcome is"),
        ({}, "give an outcome"),
        ({"scores": (1, float("nan"))}, "two finite numbers"),
        ({"scores": "31"}, "two finite numbers"),
        ({"outcome": 1, "scores": (0, 2)}, "contradicts"),
        ({"outcome": 1, "time": "soon"}, "the time"),
        ({"outcome": 1, "neutral": "False"}, "True or False"),
        ({"outcome": 1, "second": " a "}, "two different items"),
        ({"outcome": 1, "second": None}, "a name is"),
        ({"outcome": 1, "second": float("nan")}, "a name is"),
    ],
)
def test_a_bad_result_names_the_cause_and_teaches_nothing(result, cause):
    model = Predictor()
    with pytest.raises(olframe.InputError, match=cause):
        model.learn(**{"first": "a", "second": "b", **result})
    assert (model.names, model.rows) == ([], 0)


@pytest.mark.parametrize("game", GAMES)
def test_a_loaded_model_goes_on_exactly(game, tmp_path):
    model = teach(Predictor(game), league(300))
    model.save(tmp_path / "model")
    loaded = Predictor.load(tmp_path / "model")
    more = league(300, teams=70, seed=1)
    assert answers(teach(loaded, more)) == answers(teach(model, more))
    assert [file.name for file in tmp_path.iterdir()] == ["model"]


def test_the_bound_covers_the_decisions():
    model, rng, earned, best = Predictor("max-cut"), np.random.default_rng(0), 0.0, 0
    for a, b in rng.integers(40, size=(3000, 2)).tolist():
        if a != b:
            truth, lean = (-1) ** (a + b), model.decision(a, b) @ [1, -1]
            outcome = truth if lean * truth < 0.15 else -truth
            earned, best = earned + lean * outcome, best + truth * outcome
            model.learn(a, b, outcome)
    assert 0 < best - earned <= model.bound() < model.rows
    assert Predictor("gambling", "elo").bound() is None


@pytest.mark.parametrize("kind", ["category", "float64", "int32", "Int64", "object"])
def test_ids_stay_numbers_in_a_column_of_any_type(kind):
    model = Predictor("max-cut")
    model.learn_many(pd.DataFrame({"a": [1, 2], "b": [2, 3], "sign": [1, -1]}).astype({"a": kind}))
    assert list(model.sides()) == [1, 2, 3]


def test_a_date_and_neutral_ground_go_on_any_call():
    facts = {"neutral": True, "time": datetime.date(2026, 6, 1)}
    whole, single = Predictor("max-cut"), Predictor("max-cut")
    whole.learn_many(pl.DataFrame({"a": ["x"], "b": ["y"], "sign": [-1]}), **facts)
    single.learn("x", "y", -1, **facts)
    later = facts | {"time": datetime.date(2027, 6, 1)}
    assert (whole.ranking(**later), whole.sides(**later)) == (single.ranking(**later), single.sides(**later))


def test_a_learners_illegal_probability_is_not_passed_on():
    class Odds:
        def __init__(self, game, rng): ...
        def update(self, items, payoff): ...
        def predict(self, items):
            return np.array([2.0, 3.0])

    with pytest.raises(olframe.IllegalMove, match=r"Odds gave 2\.0"):
        Predictor(learner=Odds).probability("a", "b")
