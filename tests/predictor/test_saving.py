import io
import pickle
import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import olframe
from olframe import Predictor
from olframe.predictor import archive


@pytest.fixture
def saved(tmp_path):
    model = Predictor()
    model.learn("Curaçao", "NA", 1)
    model.save(tmp_path / "model")
    return tmp_path / "model"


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
    other = io.BytesIO()
    np.savez(other, weights=np.zeros(3))
    for content in (b"", b"a,b,1\n", pickle.dumps({}), other.getvalue()):
        saved.write_bytes(content)
        with pytest.raises(olframe.InputError, match="not an olframe model"):
            Predictor.load(saved)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 99}, "newer olframe, in format version 99"),
        ({"learner": "mmw:regulariser=os:getcwd"}, "give that as learner="),
        ({"learner": "uninstalled"}, "unknown learner 'uninstalled'"),
        ({"names": ["Curaçao"]}, "damaged"),
    ],
)
def test_a_header_that_cannot_be_followed_is_refused(saved, changes, message):
    header, arrays = archive.read_model(saved)
    archive.write_model(saved, header | changes, arrays)
    with pytest.raises(olframe.InputError, match=message):
        Predictor.load(saved)


def test_a_flipped_bit_is_refused_or_changes_nothing(saved):
    model = Predictor(learner="elo")
    model.learn_many(pl.DataFrame({"a": [1, 2, 3] * 700, "b": 0, "won": 1}))
    model.save(saved)
    whole, refused = saved.read_bytes(), 0
    # Every array's own header, which states its length, and the archive's directory.
    starts = [found.start() for found in re.finditer(b"'shape'", whole)]
    for at in [
        *(start + 10 + offset for start in starts for offset in range(4)),
        *range(len(whole) - 800, len(whole), 3),
    ]:
        saved.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 3]) + whole[at + 1 :])
        try:
            loaded = Predictor.load(saved)
        except olframe.InputError:
            refused += 1
        else:
            assert (loaded.rows, loaded.ranking()) == (model.rows, model.ranking())
    assert refused > 4 * len(starts)


def test_a_learner_without_state_is_saved_by_its_rows(saved):
    model = Predictor(learner="per-query")
    model.learn("a", "b", 1, time=3)
    model.save(saved)
    assert Predictor.load(saved).probability("a", "b") == model.probability("a", "b") > 0.5


def test_the_next_save_clears_what_a_killed_one_left(saved):
    for name in (".model.0123abcd.partial", ".model.lock"):
        saved.with_name(name).write_text("left")
    saved.with_name(".other.0123abcd.partial").write_text("another file's")
    Predictor.load(saved).save(saved)
    assert sorted(file.name for file in saved.parent.iterdir()) == [".other.0123abcd.partial", "model"]


PLUGIN = """
import numpy as np, olframe
from tally_step import STEP

class Tally:
    lessons = 0
    def __init__(self, game): self.wins = np.zeros(game.n)
    def predict(self, items): return np.full(2, 0.5)
    def update(self, items, payoff):
        Tally.lessons += 1
        self.wins[list(items)] += SCALE * STEP * payoff
    def scores(self): return self.wins
    def bound(self): return 7.0
    def grow(self, n): self.wins = np.pad(self.wins, (0, n - len(self.wins)))
    def state(self): return {"wins": self.wins}
    def restore(self, state): self.wins = state["wins"].copy()

@olframe.hookimpl
def olframe_learners(): return {"tally": Tally}
SCALE = 1
"""
ASK = """
import olframe, os, sys
olframe.load_plugin("tally.py")
model = olframe.Predictor.load("m") if os.path.exists("m") else olframe.Predictor(learner="tally")
for _ in range(0 if model.rows else 3):
    model.learn("a", "b", 1)
score, lessons = model.ranking()[0].score, model._history.maker.blueprint.factory.lessons
print(score, lessons, model.bound())
model.save("m")
"""


def test_the_state_is_rebuilt_when_a_plugins_code_changes_and_only_then(tmp_path):
    def ask():
        return subprocess.check_output([sys.executable, "-B", "-c", ASK], cwd=tmp_path, text=True).split()

    (tmp_path / "tally.py").write_text(PLUGIN)
    (tmp_path / "tally_step.py").write_text("STEP = 1")
    assert [ask(), ask()] == [["3.0", "3", "7.0"], ["3.0", "0", "7.0"]]
    (tmp_path / "tally.py").write_text(PLUGIN.replace("SCALE = 1", "SCALE = 2"))
    assert ask() == ["6.0", "3", "14.0"]  # the guard starts afresh, and adds the bound so far
    (tmp_path / "tally_step.py").write_text("STEP = 5")
    assert ask() == ["30.0", "3", "21.0"]
