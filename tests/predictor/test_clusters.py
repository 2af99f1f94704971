"""Clusters: against union-find and planted groups, and as a model that is saved and corrected."""

import copy
import csv
import io
import itertools
import json
import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import olframe
from benchmarks.partitions import Design, frame_of, labels_of, pairwise_errors, planted, settled, union_find
from olframe import Predictor

FEW, MANY, LOOKALIKES = Design(200, 5, 2500), Design(900, 90, 5000, 0.4), Design(900, 220, 5000, block=3)
SPARSE = Design(1500, 500, 1500, 0.5)
JUDGEMENTS = (
    "left,right,verdict\nA1,A2,same\nA2,A3,same\nA3,B1,different\nB1,B2,same\n=C,B2,different\nA1,=C,unsure\n"
)


def taught(frame, **columns):
    model = Predictor("clusters")
    model.learn_many(frame, **columns)
    return model


def told(text):
    model = Predictor("clusters")
    for first, sign, second in text.split():
        model.learn(first, second, {"=": 1, "/": -1}[sign])
    return model


def answers(model, n):
    pairs = np.random.default_rng(0).integers(n, size=(60, 2)).tolist()
    return set(map(frozenset, model.clusters())), [model.probabilities(*p) for p in pairs if p[0] != p[1]]


@pytest.mark.parametrize("design", [FEW, MANY, LOOKALIKES, SPARSE, Design(300, 3, 400), Design(300, 60, 900)])
def test_with_no_noise_what_union_find_settles_is_right(design):
    _, pairs, signs = planted(design, 0.0, 7)
    model, (asked, matches) = taught(frame_of(pairs, signs)), settled(design.items, pairs, signs, 7, 500)
    parts = union_find(design.items, pairs, signs)
    assert pairwise_errors(labels_of(model.clusters(), design.items), parts) == 0
    assert [model.probability(*pair) > 0.5 for pair in asked.tolist()] == matches.tolist()


def test_a_long_chain_holds_from_end_to_end():
    model = Predictor("clusters")
    for item in range(1500):
        model.learn(item, item + 1, -1 if item == 700 else 1)
    assert list(map(len, model.clusters())) == [800, 701]
    assert model.probability(0, 700) > 0.5 > model.probability(0, 1500)


@pytest.mark.parametrize("design", [FEW, MANY, LOOKALIKES])
def test_with_noise_it_has_half_the_errors_of_union_find_and_of_no_groups(design):
    (truth, pairs, signs), n = planted(design, 0.05, 7), design.items
    errors = pairwise_errors(labels_of(taught(frame_of(pairs, signs)).clusters(), n), truth)
    assert 2 * errors < min(
        pairwise_errors(each, truth) for each in (union_find(n, pairs, signs), np.arange(n))
    )


@pytest.mark.parametrize("design", [FEW, MANY, LOOKALIKES, SPARSE])
def test_its_chances_are_calibrated_to_the_truth(design):
    truth, pairs, signs = planted(design, 0.05, 7)
    model, anyone = (
        taught(frame_of(pairs, signs)),
        np.random.default_rng(0).integers(design.items, size=(600, 2)),
    )
    for asked in (pairs[signs > 0][:600], pairs[signs < 0][:600], anyone[anyone[:, 0] != anyone[:, 1]]):
        chances = np.array([model.probability(*pair) for pair in asked.tolist()])
        matches = truth[asked[:, 0]] == truth[asked[:, 1]]
        assert chances.mean() == pytest.approx(matches.mean(), abs=0.06)
        assert np.mean((chances > 0.5) == matches) > 0.9


def test_a_stray_judgement_is_overruled():
    cliques = " ".join(
        f"{a}={b}" for names in ("abcde", "vwxyz") for a, b in itertools.combinations(names, 2)
    )
    model = told(f"{cliques} a=z b/y c/x a/e a/e q=a")
    assert model.clusters() == [set("abcdeq"), set("vwxyz")]
    assert (
        model.probability("a", "z") < 0.1 < 0.7 < model.probability("q", "c") == model.probability("c", "q")
    )
    assert told("a=b a/b a/b").probability("a", "b") < 0.5 < told("a/b a=b a=b").probability("a", "b")


@pytest.mark.parametrize("days", [3, 40, 500])
def test_the_answers_depend_on_the_rows_and_not_on_how_they_came(days, tmp_path):
    _, pairs, signs = planted(Design(90, 12, 500, 0.4), 0.1, days)
    rng = np.random.default_rng(days)
    signs[::37] = 0
    frame = frame_of(pairs, signs).with_columns(day=np.sort(rng.integers(days, size=len(signs))))
    columns = {"items": (1, 2), "outcome": 3, "time": "day"}
    expected, stepwise = answers(taught(frame[rng.permutation(500)], **columns), 90), Predictor("clusters")
    for at, (first, second, sign, day) in enumerate(frame.rows()):
        stepwise.probability(first, second)
        stepwise.learn(first, second, sign, time=day)
        if at % 170 == 0:
            stepwise.save(tmp_path / "m")
            stepwise = Predictor.load(tmp_path / "m")
    corrected = taught(frame[250:], **columns)
    corrected.learn("wrong", 3, +1, time=1)
    corrected.clusters()
    corrected.learn_many(frame[:250], overlap="learn")
    corrected.forget(3, "wrong")
    for model in (stepwise, corrected, pickle.loads(pickle.dumps(stepwise)), copy.deepcopy(corrected)):
        assert answers(model, 90) == expected
    assert answers(stepwise.at(1), 90) == answers(taught(frame.filter(pl.col("day") <= 1), **columns), 90)


def test_a_backtest_sees_nothing_of_a_rows_own_moment():
    _, pairs, signs = planted(FEW, 0.05, 7)
    frame = frame_of(pairs, signs).with_columns(day=np.arange(len(signs)) // 50)
    test = taught(frame, time="day").backtest()
    assert test.log_loss < 0.9 * test.rivals["base rates"]
    assert test.guarantee is None
    forecasts = test.to_frame()
    chances = np.where(signs > 0, forecasts["p_first"], forecasts["p_second"])
    assert test.log_loss == pytest.approx(-np.log(chances).mean())
    for day in (1, 17, 33):
        turned = frame.with_columns(pl.col("sign") * (1 - 2 * (pl.col("day") >= day)))
        other = taught(turned, time="day").backtest().to_frame()["p_first"].to_numpy()
        is_blind = np.isclose(other, forecasts["p_first"].to_numpy(), rtol=1e-9, atol=0)
        assert is_blind[: 50 * (day + 1)].all()
        assert not is_blind[50 * (day + 1) :].all()


def test_merging_two_names_joins_their_clusters():
    model = told("a=b c=d e/a")
    model.rename("c", "b")
    assert model.clusters() == [set("abd"), {"e"}]
    assert (model.decision("a", "d").tolist(), model.bound()) == ([1, 0], None)
    assert Predictor("clusters").clusters() == []


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model: model.learn("a", "a", 1), "two different items"),
        (lambda model: model.learn("a", "x", 0.2), "an outcome is"),
        (lambda model: model.learn(["a", "x"], "c", 1), "teams"),
        (lambda model: model.learn_event(["a", "x", "c"], [1, 2, 3]), "teams"),
        (lambda model: model.learn("a", "x", 1, context={"shop": 1}), "no side information"),
        (lambda model: model.probability("a", "x", odds=(2, 2)), "no side information"),
        (
            lambda model: model.learn_many(frame_of(np.eye(2, dtype=int), [1, -1]), winner_first=True),
            "winners",
        ),
        (
            lambda model: model.learn_many(
                pl.DataFrame([{"a": 1, "b": 2, "sign": 1, "c": 4}]), context=["c"]
            ),
            "no side",
        ),
        (Predictor.ranking, r"clusters\(\)"),
        (Predictor.sides, r"clusters\(\)"),
        (Predictor.reputation, "directed max-cut"),
        (lambda _: Predictor("max-cut").clusters(), "no clusters"),
        (lambda _: Predictor("clusters", "per-query"), "use auto"),
    ],
)
def test_bad_input_names_its_cause_and_loses_nothing(call, cause):
    model = told("a=b c/a")
    with pytest.raises(olframe.OlframeError, match=cause):
        call(model)
    assert (model.rows, model.clusters()) == (2, [{"a", "b"}, {"c"}])


def test_the_command_lists_saves_resumes_and_corrects(cli, tmp_path):
    history, model, pairs = tmp_path / "h.csv", tmp_path / "m", tmp_path / "pairs.csv"
    history.write_text(JUDGEMENTS)
    pairs.write_text("left,right\nA1,A3\nA1,B2\n")
    listed = cli("predict", history, "--game", "clusters", "--model", model, "--csv")[1].splitlines()
    assert listed == [
        "cluster,name,size,results",
        "1,A1,3,2",
        "1,A2,3,2",
        "1,A3,3,2",
        "2,B1,2,2",
        "2,B2,2,2",
        "3,'=C,1,2",
    ]
    assert cli("predict", "--model", model, "--csv", "--top", 1)[1].splitlines() == listed[:4]
    near, far = csv.DictReader(io.StringIO(cli("predict", "--model", model, "--pairs", pairs, "--csv")[1]))
    assert float(near["same"]) > 0.5 < float(far["different"])
    assert "skipped 6" in cli("predict", history, "--model", model)[2]
    history.write_text(JUDGEMENTS.replace("B1,different", "B1,same"))
    assert "may correct" in cli("predict", history, "--model", model)[2]
    assert cli("predict", history, "--model", model, "--overlap", "replace")[0] == 0
    assert list(map(len, Predictor.load(model).clusters())) == [5, 1]
    assert json.loads(cli("backtest", "--model", model, "--json")[1])["rows"] == 6
    assert "base rates" in cli("backtest", history, "--game", "clusters", "--out", tmp_path / "out.csv")[1]
    assert "model of clusters" in cli("predict", "--model", model, "--game", "max-cut")[2]


@pytest.mark.parametrize(
    ("header", "same", "different"),
    [
        ("", "same", "different"),
        ("id1,id2,match\n", "Match", "No match"),
        ("p,q,same\n", "yes", "no"),
        ("p,q,duplicate\n", 1, 0),
    ],
)
def test_judgements_are_read_as_people_write_them(header, same, different, tmp_path):
    (path := tmp_path / "h.csv").write_text(f"{header}Al,Bo,{same}\nBo,Cy,{different}\nCy,Di,{same}\n")
    assert taught(path).clusters() == [{"Al", "Bo"}, {"Cy", "Di"}]


def test_a_saved_model_of_clusters_keeps_opening():
    model = Predictor.load(Path(__file__).parent / "version-2" / "clusters.model")
    assert model.clusters() == [{"A1", "A2", "A3"}, {"B1", "B2"}, {"=C"}]
