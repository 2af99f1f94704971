"""False bounds that small games cannot expose, and learners that give their draw away."""

import math

import numpy as np
import pytest

import olframe
from olframe import Spec, testing
from olframe.checks.run import run_checks


class Claims:
    """Claims c√(nT) in max-cut, and stops learning after a share of the rounds."""

    def __init__(self, game, rng, base: olframe.LearnerFactory, c: float = 0, share: float = 1):
        if game.kind != "max-cut" or game.rounds is None:
            raise olframe.Unsupported("max-cut only")
        self.inner, self.left = base(game, rng), share * game.rounds
        self.predict = self.inner.predict
        self.bound = (lambda: c * math.sqrt(game.n * game.rounds)) if c else self.inner.bound

    def update(self, items, payoff):
        self.left -= 1
        if self.left >= 0:
            self.inner.update(items, payoff)


class Guesses:
    def __init__(self, game, per_round: float):
        if game.kind != "max-cut" or game.rounds is None:
            raise olframe.Unsupported("max-cut only")
        self.expected_bound = lambda: per_round * game.rounds

    def predict(self, items):
        return np.array([0.5, 0.5])

    def update_bandit(self, items, outcome, payoff):
        pass


class Decides:
    def __init__(self, game, rng, draws: bool):
        inner = olframe.make_learner("per-query", game)
        self.update, self.lean, self.rng, self.draws = inner.update, inner.predict, rng, draws

    def predict(self, items):
        lean = self.lean(items)
        chosen = self.rng.choice(lean.size, p=lean.ravel()) if self.draws else lean.argmax()
        return np.eye(lean.size)[chosen].reshape(lean.shape)


def outcome(player, check, **options):
    (verdict,) = run_checks(player, only=[check], **options)
    return verdict.outcomes[-1]


@pytest.mark.parametrize(
    "cheat",
    [
        Spec(Claims, base="logdet-omd", share=0.5),
        Spec(Claims, base="per-query", c=3),
        Spec(Claims, base="uniform", c=10),
    ],
    ids=str,
)
def test_a_false_bound_fails_once_the_games_are_large_enough(cheat):
    failure = outcome(cheat, "bound", seconds=math.inf)
    assert failure.status == "failed"
    assert outcome(cheat, "bound", against=[failure.opponent]).seen == failure.seen


def test_a_pass_says_how_close_regret_came():
    nature = "adaptive-max-cut:n=4,rounds=400"
    matches = [olframe.play("per-query", nature, repeat=at) for at in (0, 1)]
    share = max(match.regret.lower / match.bound for match in matches)
    found = outcome(Spec(Claims, base="per-query"), "bound", against=[nature])
    assert (found.status, found.seen.split(",")[0]) == ("passed", f"regret reached {share:.0%} of it")


def test_a_pass_says_when_time_kept_it_from_the_largest_games():
    assert "Time ran out" in outcome(Spec(Claims, base="logdet-omd"), "bound", seconds=1e-9).seen


@pytest.mark.parametrize("seconds", [0, 0.05])
def test_a_claim_that_was_never_at_risk_is_no_pass(seconds):
    with pytest.warns(UserWarning, match=r"bound \(untested\).*no real risk"):
        testing.check(Spec(Claims, base="uniform", c=1000), only="bound", seconds=seconds)


def test_a_bound_in_expectation_is_held_to_the_mean_against_natures_that_do_not_adapt():
    guesser = Spec(Guesses, per_round=0.4)
    assert "mean regret came to" in outcome(guesser, "expected-bound", seconds=math.inf).seen
    natures = {"lure:n=4,rounds=200": "untested", "planted:n=4,rounds=200,noise=0.3": "passed"}
    assert {it: outcome(guesser, "expected-bound", against=[it]).status for it in natures} == natures


def test_a_bandit_learner_is_told_that_its_bound_is_never_asked():
    class Misnamed(Guesses):
        def __init__(self, game):
            self.bound = lambda: 1

    assert "name it expected_bound()" in outcome(Misnamed, "expected-bound").seen


@pytest.mark.parametrize(("draws", "status"), [(True, "warning"), (False, "passed")])
def test_a_sampled_action_is_pointed_out_and_a_decided_one_is_not(draws, status):
    assert outcome(Spec(Decides, draws=draws), "sampling").status == status
