"""Reputation, and the strength of a rating."""

import csv
import io
import math
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import olframe
from olframe import Predictor

HERE = Path(__file__).parent
RATINGS = "source,target,rating,time\nA,B,7,1\nC,B,-1,2\nA,D,1,3\nC,D,-10,4\nB,A,2,5\nD,A,0,6\n"


def rated(*ratings, **how):
    model = Predictor("max-cut", **how)
    for rating in ratings:
        model.learn(*rating)
    return model


def test_it_is_the_chance_that_a_typical_member_trusts_an_account():
    rng, n = np.random.default_rng(0), 300
    standing, leniency = rng.normal(1, 1, n), rng.normal(0, 1, n)
    first, second = np.nonzero((rng.random((n, n)) < 0.3) & ~np.eye(n, dtype=bool))
    # Low accounts are rated by the lenient, which flatters their means; and distrust is put strongly.
    kept = (standing[second] > 1) == (leniency[first] + rng.normal(0, 0.7, len(first)) < 0)
    first, second = first[kept], second[kept]
    trusts = rng.random(len(first)) < expit(standing[second] + leniency[first])
    model = Predictor("max-cut")
    model.learn_many(pl.DataFrame({"source": first, "target": second, "rating": np.where(trusts, 1, -4)}))
    errors = np.array(list(map(model.reputation().get, range(n)))) - expit(standing)
    assert abs(errors.mean()) < 0.02
    assert errors.std() < 0.6 * (np.bincount(second, trusts) / np.bincount(second) - expit(standing)).std()


def test_a_strong_rating_counts_for_more_in_any_unit():
    ratings = [("a", "liked", 10), ("b", "liked", -1), ("a", "hated", 1), ("b", "hated", -10)]
    reputation = rated(*ratings).reputation()
    assert reputation["liked"] > reputation["a"] == reputation["b"] > reputation["hated"]
    for unit in (1e-3, 1e90):
        assert rated(*((a, b, unit * r) for a, b, r in ratings)).reputation() == pytest.approx(reputation)


def test_a_member_has_one_opinion_of_an_account_which_is_its_latest():
    others = [("b", "x", 1), ("c", "x", 2), ("c", "b", -1)]
    once = rated(*others, ("a", "x", -3)).reputation()
    assert rated(*others, ("a", "x", 9), *[("a", "x", -3)] * 50).reputation() == pytest.approx(once)
    assert rated(("a", "b", 0)).reputation() == {"a": 0.5, "b": 0.5}
    assert rated().reputation() == {}
    assert min(rated(("a", "b", 1)).reputation().values()) > 0.5


@pytest.mark.parametrize("learner", ["auto", "per-query"])
def test_learn_takes_what_learn_many_takes(learner, tmp_path):
    frame = pl.read_csv(io.StringIO(RATINGS))
    whole, signs, each, text = (Predictor("max-cut", learner) for _ in range(4))
    whole.learn_many(frame, time="time")
    signs.learn_many(frame.with_columns(pl.col("rating").sign()), time="time")
    for first, second, rating, time in frame.rows():
        each.decision(first, second, time=time)
        each.learn(first, second, rating, time=time)
        text.learn(first, second, {1: "Yes", -1: "-"}.get(rating, f"{rating:+}"), time=time)
    whole.save(tmp_path / "m")
    for model in (each, text, Predictor.load(tmp_path / "m")):
        assert model.history().equals(whole.history())
        assert model.reputation() == whole.reputation() != signs.reputation()
        assert model.probabilities("B", "D") == pytest.approx(signs.probabilities("B", "D"))
    assert whole.history()["strength"].to_list() == [7, 1, 1, 10, 2, 1]
    assert each.learn_many(frame, time="time", overlap=None)[:2] == (0, 6)


@pytest.mark.parametrize("rating", [math.nan, math.inf, 10**400, "seven", "nan", [7]])
def test_what_is_no_rating_is_refused(rating):
    with pytest.raises(olframe.InputError, match="a signed rating"):
        rated(("a", "b", rating))


def test_the_command_shows_reputation_and_notices_a_changed_rating(cli, tmp_path):
    (history := tmp_path / "h.csv").write_text(RATINGS)
    command = "predict", history, "--time", "time", "--csv", "--model", tmp_path / "m"

    def shown(*flags):
        rows = csv.DictReader(io.StringIO(cli(*command, *flags)[1]))
        return {row["name"]: float(row["reputation"]) for row in rows}

    before = shown()
    assert before == Predictor.load(tmp_path / "m").reputation()
    assert shown("--at", 3)["D"] > before["D"]
    history.write_text(RATINGS.replace("-10", "-2"))
    assert "(-2) may correct 'C' and 'D' at time 4 (-10)" in cli(*command)[2]
    assert shown("--overlap", "replace")["D"] > before["D"]
    assert "reputation" not in cli("predict", history, "--undirected")[1]


def test_a_model_without_its_ratings_asks_for_them(cli):
    path = HERE / "version-1" / "max-cut.model"
    with pytest.raises(olframe.InputError, match="original file"):
        Predictor.load(path).reputation()
    status, table, said = cli("predict", "--model", path)
    assert (status, "side" in table, "original file" in said) == (0, True, True)


def test_a_saved_model_of_ratings_keeps_opening():
    model = Predictor.load(HERE / "version-2" / "ratings.model")
    assert model.history()["strength"].to_list() == [7, 1, 1, 10, 2, 1]
