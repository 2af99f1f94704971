"""A kernel's source gives, to the last bit, what its compiled code does."""

import os
import subprocess
import sys

import numpy as np
import pytest

from olframe import Predictor
from olframe_auto import forecaster
from olframe_auto.source import running


def answers(game, rows=60):
    rng, model, given = np.random.default_rng(0), Predictor(game), []
    for row in range(rows):
        names, told = rng.permutation(5 + row // 4)[:5].tolist(), {"time": row // 3 * (1 + row // 40)}
        if row % 3 == 0:
            told |= {"context": {"ground": str(rng.choice(["clay", "ice"])), "sets": row % 5}}
            told |= {"before": {"rank": rng.integers(9, size=2).tolist()}, "odds": rng.dirichlet([5, 5, 5])}
        if game == "gambling" and row % 7 == 1 and row % 3:
            sides = [names[:2], *names[2:]]
            given += [*model.win_probabilities(sides, **told), *model.head_to_head(sides, **told).ravel()]
            model.learn_event(sides, rng.integers(4, size=4), **told)
            continue
        given += model.probabilities(*names[:2], neutral=row % 4 == 0, **told)
        scores, shots = rng.integers(4, size=(2, 2)).tolist()
        model.learn(*names[:2], scores=scores, neutral=row % 4 == 0, after={"shots": shots}, **told)
    return [*given, *model.backtest().rivals.values(), *model._history.timeline.rater().uncertainties(np.nan)]


@pytest.fixture
def cold(monkeypatch):
    """Call it to go on as if nothing had been compiled. Returns the list of calls run from the source."""

    def start(seconds):
        calls, run = [], running.run_source
        monkeypatch.setattr(forecaster, "_BOUND", {})
        monkeypatch.setattr(running.olframe, "would_compile", lambda *_: True)
        monkeypatch.setattr(running.Patience, "seconds", seconds)
        monkeypatch.setattr(
            running, "run_source", lambda *given: calls.append(result := run(*given)) or result
        )
        return calls

    return start


@pytest.mark.parametrize("game", ["gambling", "max-cut"])
def test_the_source_gives_the_same_bits(game, cold, monkeypatch):
    monkeypatch.setattr(running.Patience, "seconds", 0)
    expected = answers(game)
    calls = cold(1e6)
    assert answers(game) == expected
    assert (forecaster._BOUND, len(calls) > 100) == ({}, True)


def test_a_call_that_runs_out_of_time_is_undone_and_compiled(cold, monkeypatch):
    monkeypatch.setattr(running.Patience, "seconds", 0)
    expected = answers("gambling")
    cold(0.05)
    assert (answers("gambling"), len(forecaster._BOUND)) == (expected, 1)


def test_a_small_file_compiles_nothing(tmp_path):
    (tmp_path / "small.csv").write_text("date,winner,loser\n2024-01-01,Ann,Bo\n2024-01-02,Bo,Cy\n")
    command = [sys.executable, "-m", "olframe", "predict", "small.csv", "--model", "m"]
    for _ in range(2):
        subprocess.run(command, cwd=tmp_path, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}, check=True)
    assert list(tmp_path.rglob("*.nbc")) == []
