import io
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import olframe
from olframe import Predictor
from olframe.predictor import saving

FIXTURES = Path(__file__).parent / "version-1"
"""Models of a made-up history, and their answers. Later versions must open these very files."""


@pytest.fixture
def saved(tmp_path):
    model = Predictor()
    model.learn("Curaçao", "NA", 1)
    model.save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("game", ["gambling", "max-cut"])
def test_a_version_1_file_opens_whole(game):
    model = Predictor.load(FIXTURES / f"{game}.model")
    expected = json.loads((FIXTURES / "answers.json").read_text())[game]
    assert model.probabilities("Ada", "Curaçao") == pytest.approx(expected["probabilities"], rel=1e-4)
    assert [rating.name for rating in model.ranking()] == expected["ranking"]
    assert model.decision("Ada", "Curaçao") == pytest.approx(expected["decision"])
    assert model.bound() == pytest.approx(expected["bound"])
    columns = {"items": (2, 3), "scores": (4, 5), "time": 1}
    assert model.learn_many(FIXTURES / "history.csv", **columns, overlap=None)[:2] == (0, 40)
    model.learn("Ada", "Newcomer", scores=(0, 2), time="2024-06-01")
    assert model.probabilities("Newcomer", "Bo") == pytest.approx(expected["after one more"], rel=1e-4)


def test_every_truncation_is_refused(saved):
    whole = saved.read_bytes()
    for size in [*range(2, len(whole), 997), len(whole) - 1]:
        saved.write_bytes(whole[:size])
        with pytest.raises(olframe.InputError, match="truncated or damaged"):
            Predictor.load(saved)


def test_a_changed_byte_is_refused(saved):
    saved.write_bytes(saved.read_bytes().replace(b'"NA"', b'"NB"'))
    with pytest.raises(olframe.InputError, match="damaged"):
        Predictor.load(saved)


def test_a_foreign_file_is_refused(saved):
    archive = io.BytesIO()
    np.savez(archive, weights=np.zeros(3))
    for content in (b"", b"a,b,1\n", pickle.dumps({}), archive.getvalue()):
        saved.write_bytes(content)
        with pytest.raises(olframe.InputError, match="not an olframe model"):
            Predictor.load(saved)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 99}, "newer olframe, in format version 99"),
        ({"learner": "mmw:regulariser=os:getcwd"}, "give that as learner="),
        ({"learner": "uninstalled"}, "unknown learner 'uninstalled'"),
        ({"names": list(range(500))}, "damaged"),
    ],
)
def test_a_header_that_cannot_be_followed_is_refused(saved, changes, message):
    header, arrays = saving.read_model(saved)
    saving.write_model(saved, header | changes, arrays)
    with pytest.raises(olframe.InputError, match=message):
        Predictor.load(saved)


def test_a_learner_without_state_says_so_and_overwrites_nothing(saved):
    before = saved.read_bytes()
    with pytest.raises(olframe.Unsupported, match="cannot be saved"):
        Predictor(learner="per-query").save(saved)
    assert saved.read_bytes() == before
