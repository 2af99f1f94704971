"""Traces, in memory and in a store."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import olframe

NATURE = "lure:game=local,n=4,k=3,rounds=2000"


class Diarist:
    def __init__(self, game):
        self.shape, self.rng, self.rounds = game.shape, np.random.default_rng(0), []

    def predict(self, items):
        self.prediction = self.rng.dirichlet(np.ones(9)).reshape(self.shape)
        return self.prediction

    def update(self, items, payoff):
        self.rounds.append((items, self.prediction, payoff))

    def update_bandit(self, items, outcome, payoff):
        self.rounds.append((outcome, payoff))


def diarist():
    return Diarist(olframe.make_nature(NATURE).game)


def test_a_trace_is_what_the_learner_saw_and_changes_nothing():
    match, plain = olframe.play(learner := diarist(), NATURE, trace=True), olframe.play(diarist(), NATURE)
    for array, seen in zip(match.trace.arrays().values(), zip(*learner.rounds, strict=True), strict=True):
        np.testing.assert_allclose(array, seen)
    assert (plain.trace, plain.curve) == (None, match.curve)
    assert json.loads(json.dumps(match.to_record())).keys() == plain.to_record().keys()


def test_under_bandit_feedback_it_has_the_draws():
    trace = olframe.play(learner := diarist(), NATURE, trace=True, feedback="bandit").trace
    paid = trace.payoffs.reshape(2000, 9)[np.arange(2000), trace.draws]
    assert list(zip(trace.draws, paid, strict=True)) == learner.rounds


def test_a_store_adds_traces_to_an_old_run_and_reads_them_on_demand(cli, tmp_path):
    out = shutil.copytree(Path(__file__).parent / "version-1", tmp_path / "runs")
    words = "tournament", "--learners", "per-query", "--natures", NATURE, "--out", out
    said = [cli(*words, *more)[2] for more in ((), ["--trace"], ["--trace"], ())]
    assert ["already stored" in each for each in said] == [False, False, True, True]
    assert json.loads((out / "olframe-results.json").read_text())["version"] == 2

    (file,) = out.glob("traces/*")
    whole = file.read_bytes()
    file.write_bytes(whole[:99])
    with pytest.warns(UserWarning, match="stale"):
        (stored,) = olframe.load_results(out).select(nature=NATURE)
    with pytest.raises(olframe.InputError, match="missing or damaged"):
        stored.trace  # noqa: B018
    file.write_bytes(whole)
    fresh = olframe.play("per-query", NATURE, trace=True)
    np.testing.assert_equal(stored.trace.arrays(), fresh.trace.arrays())


def test_version_2_opens_with_its_trace():
    (match,) = olframe.load_results(Path(__file__).parent / "version-2")
    assert (match.feedback, match.bound_in_expectation, len(match.trace.draws)) == ("bandit", True, 16)
    earned = (match.trace.predictions * match.trace.payoffs).sum()
    assert match.switching_regret.upper == pytest.approx(12 - earned)


def test_a_trace_past_the_memory_limit_is_refused_before_play():
    with pytest.raises(olframe.TooLarge, match="a trace of 1,000,000,000,000 rounds"):
        olframe.play("uniform", f"random:rounds={10**12}", trace=True)
    with pytest.raises(olframe.InputError, match="true or false"):
        olframe.tournament("uniform", "random", trace="no")
