"""Models of a made-up history, in each format, and their answers. These very files must keep opening."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import olframe
from olframe import Predictor

HERE = Path(__file__).parent
HISTORY, COLUMNS = HERE / "version-1" / "history.csv", {"items": (2, 3), "scores": (4, 5), "time": 1}
GAMES = ["gambling", "max-cut"]


def opened(game, version=1):
    folder = HERE / f"version-{version}"
    return Predictor.load(folder / f"{game}.model"), json.loads((folder / "answers.json").read_text())[game]


def fresh(game, source=HISTORY):
    model = Predictor(game)
    model.learn_many(source, **COLUMNS)
    return model


@pytest.mark.parametrize("game", GAMES)
def test_a_version_1_file_opens_whole_and_goes_on(game, tmp_path):
    model, expected = opened(game)
    model.save(tmp_path / "m")
    for each in (model, Predictor.load(tmp_path / "m")):
        assert (each.rows, each.appearances()) == (40, fresh(game).appearances())
        assert each.probabilities("Ada", "Curaçao") == pytest.approx(expected["probabilities"], abs=0.02)
        assert {rating.name for rating in each.ranking()[:3]} == set(expected["ranking"][:3])
        assert [rating.name for rating in each.ranking()[3:]] == expected["ranking"][3:]
        assert (*each.decision("Ada", "Curaçao"), each.bound()) == pytest.approx(
            (*expected["decision"], expected["bound"])
        )
        assert each.learn_many(pl.read_csv(HISTORY)[10:30], **COLUMNS, overlap=None)[:2] == (0, 20)
        each.learn("Ada", "Newcomer", scores=(0, 2), time="2024-06-01")
        assert each.probabilities("Newcomer", "Bo") == pytest.approx(expected["after one more"], abs=0.02)
        assert (each.backtest().rows, each.forget("Ada", "Newcomer"), each.rows) == (1, 1, 40)


@pytest.mark.parametrize(
    "call",
    [
        Predictor.history,
        Predictor.backtest,
        lambda model: model.forget("Ada", "NA"),
        lambda model: model.ranking(time="2024-01-20"),
        lambda model: model.rename("Ada", "Bo"),
    ],
)
def test_what_needs_the_hashed_rows_asks_for_their_file(call):
    with pytest.raises(olframe.InputError, match="original file"):
        call(opened("gambling")[0])


@pytest.mark.parametrize("game", GAMES)
def test_given_its_file_a_version_1_model_becomes_an_ordinary_one(game):
    (model, expected), ordinary = opened(game), fresh(game)
    for each in (model, ordinary):
        each.rename("Ada", "Adah")
        each.learn("Adah", "Newcomer", 1)
    assert model.learn_many(HISTORY, **COLUMNS, overlap=None)[:2] == (0, 40)
    assert (model.ranking(), model.history().rows()) == (ordinary.ranking(), ordinary.history().rows())
    assert model.bound() > expected["bound"]


@pytest.mark.parametrize("column", ["first_score", "first"])
def test_a_hashed_row_is_corrected_by_the_whole_file(cli, tmp_path, column):
    shutil.copy(HERE / "version-1" / "gambling.model", model := tmp_path / "m")
    corrected = pl.read_csv(HISTORY)
    corrected[7, column] = 9 if column == "first_score" else "Eve"
    corrected.write_csv(path := tmp_path / "corrected.csv")
    command = "predict", path, "--items", 2, 3, "--scores", 4, 5, "--model", model
    assert "line 9" in cli(*command)[2]
    assert cli(*command, "--overlap", "replace")[0] == 0
    assert Predictor.load(model).ranking() == fresh("gambling", path).ranking()
    assert Predictor.load(model).history().height == 40


@pytest.mark.parametrize("game", GAMES)
def test_a_version_2_file_opens_whole(game):
    model, expected = opened(game, 2)
    assert json.loads(model.history().write_json()) == expected["history"]
    assert model.probabilities("Adah", "Curaçao") == pytest.approx(expected["probabilities"], abs=0.02)
    assert model.bound() >= expected["bound"]
    assert model.learn_many(HISTORY, overlap=None)[:2] == (0, 40)


def test_a_version_2_file_of_teams_events_and_side_information_opens_whole():
    model, expected = opened("events", 2)
    assert json.loads(model.history().write_json()) == expected["history"]
    chances = model.win_probabilities(["Ada", "Bo", ["Cy", "Di"]], before={"grid": [1, 2, 3]})
    assert chances == pytest.approx(expected["chances"], abs=0.02)
