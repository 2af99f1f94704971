"""The learners under bandit feedback: each step of their proofs, and whole matches."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import olframe
from olframe import Game, Spec
from olframe_logdet.omd.bandit import Estimating, _plan, expected_cost


def worst_expected_cost(shift, exploration, eta, low=-1.0, high=1.0):
    """Over a grid of leans x and of payoffs, from the definition: the cost is a maximum over a grid of y."""
    leans = low + (high - low) * np.sin(np.linspace(0, np.pi / 2, 1501)) ** 2
    x, y, d = leans[::25, None], leans, 1 + shift
    divergence = np.log((d * d - x * x) / (d * d - y * y)) - 2 * x * (y - x) / (d * d - x * x)
    first = (1 - exploration) * (x - low) / (high - low) + exploration / 2

    def cost(chance):  # it is convex in the payoff, and so greatest at an end
        each = [(sign / (2 * chance) * (y - x) - divergence / eta).max(axis=1) for sign in (1, -1)]
        return chance[:, 0] * np.maximum(*each)

    return (cost(first) + cost(1 - first)).max()


@given(
    shift=st.floats(-7, 0),
    exploration=st.floats(-7, -0.1),
    eta=st.floats(-5, 1),
    low=st.sampled_from([-1, -0.25]),
)
def test_a_rounds_expected_cost_is_at_most_b_eta(shift, exploration, eta, low):
    settings = np.exp([shift, exploration, eta])
    assert (
        worst_expected_cost(*settings, low) <= settings[2] * expected_cost(*settings, spans=low == -1) + 1e-12
    )


@pytest.mark.parametrize("rounds", [500, 32_000, 10**6])
def test_in_max_cut_the_plan_is_nearly_tight_and_beats_the_closed_form(rounds):
    *settings, bound = _plan(32, rounds, -1.0, 1.0)
    assert 0.85 < worst_expected_cost(*settings) / (settings[2] * expected_cost(*settings, spans=True)) <= 1
    assert bound < (math.sqrt(math.log(4 * rounds / 32) / 2) + 0.5) * math.sqrt(32 * rounds)


@pytest.mark.parametrize(
    "game", [Game.max_cut(5, 99), Game.clusters(5, 3, 99), Game.gambling(5, 99)], ids=str
)
def test_the_estimate_has_the_gap_as_its_mean(game):
    epoch, gaps, payoff, chances = Estimating(game), [], [0.3, -0.9], [0.2, 0.8]
    epoch._descent.descend = lambda items, gap: gaps.append(gap)
    for outcome in range(2):
        epoch.learn((0, 1), outcome, payoff[outcome], chances[outcome])
    assert np.dot(chances, gaps) == pytest.approx(1.2)


class Pupil:
    """Leans hard, and keeps its lessons."""

    def __init__(self, game):
        self.game, self.lessons = game, []

    def predict(self, items):
        return np.array([[0.9, 0.1], [0, 0]])

    def update(self, items, payoff):
        self.lessons.append(payoff)


def test_lessons_are_fair_whatever_is_predicted_and_stop_at_the_bases_horizon():
    rng, payoff, rounds = np.random.default_rng(0), np.array([[-0.5, 0.2], [1, -0.9]]), 12_000
    learner = olframe.make_learner(
        Spec("bandit", base=Pupil, exploration=0.5), Game.local(2, 2, rounds=rounds)
    )
    ends = learner.predict((0, 1)).cumsum()
    for outcome in ends.searchsorted(rng.random(rounds)):
        learner.update_bandit((0, 1), outcome, payoff.item(outcome))
    pupil = learner._epoch._base
    assert 0.97 * rounds / 2 < len(pupil.lessons) <= pupil.game.rounds == rounds / 2
    mean = np.mean(pupil.lessons, axis=0)
    np.testing.assert_allclose(mean - mean.mean(), (payoff - payoff.mean()) / 2, atol=0.03)
    assert learner.expected_bound() is None


class Fractional:
    """Each outcome's payoff is drawn on its own, about a hidden labeling's."""

    def __init__(self, game, seed):
        self.game, self.rng = game, np.random.default_rng(seed)
        self.labels = self.rng.permutation(game.n) % game.k
        self.items = self.rng.random((game.rounds, game.n)).argsort(axis=1)[:, : game.r]
        truth = 2 * game.outcomes(self.labels[self.items]) - 1
        self.rounds = zip(self.items.tolist(), truth * self.rng.uniform(-0.1, 1, truth.shape), strict=True)

    def present(self):
        items, self.payoff = next(self.rounds)
        return tuple(items)

    def reveal(self, items, prediction):
        return self.payoff


@pytest.mark.parametrize(
    ("learner", "game", "horizon"),
    [
        ("logdet-bandit", Game.max_cut(6, 1500), "known"),
        ("logdet-bandit", Game.max_cut(3, 3000), "hidden"),
        ("logdet-bandit", Game.clusters(4, 3, 4000), "known"),
        ("logdet-bandit", Game.gambling(3, 4000), "known"),
        ("bandit", Game.max_cut(3, 6000), "known"),
        ("bandit:base=hedge", Game.local(2, 2, r=1, rounds=4000), "known"),
    ],
    ids=str,
)
def test_the_mean_regret_is_within_a_bound_that_guessing_breaks(learner, game, horizon):
    matches = [
        olframe.play(
            learner, Fractional(game, seed), seed=seed, feedback="bandit", horizon=horizon, checkpoints=1
        )
        for seed in range(3)
    ]
    assert all(match.regret.exact and match.bound_in_expectation for match in matches)
    guessing = olframe.play("uniform", Fractional(game, 0), checkpoints=1).regret.lower
    assert np.mean([match.regret.upper for match in matches]) <= matches[0].bound < guessing


@pytest.mark.parametrize("name", ["logdet-bandit", "bandit"])
def test_without_a_horizon_the_epochs_double_and_their_bounds_add_up(name):
    learner = olframe.make_learner(name, Game.max_cut(2))
    each = [olframe.make_learner(name, Game.max_cut(2, rounds)).expected_bound() for rounds in (64, 128, 256)]
    for t in range(1, 200):
        learner.update_bandit((0, 1), 0, 1.0)
        learner.predict((0, 1))
        assert learner.expected_bound() == pytest.approx(sum(each[: 1 + (t > 64) + (t > 192)]))


@pytest.mark.parametrize("name", ["logdet-bandit", "bandit"])
def test_bad_input_is_refused(name):
    learner = olframe.make_learner(name, Game.max_cut(3, 50))
    for arguments in [
        ((0, 0), 0, 1),
        ((0, 1), 2, 1),
        ((0, 1), 0.5, 1),
        ((0, 1), 0, 1.5),
        ((0, 1), 0, math.nan),
    ]:
        with pytest.raises(olframe.InputError):
            learner.update_bandit(*arguments)
    assert learner.predict((0, 1)) == pytest.approx([0.5, 0.5])
    with pytest.raises(olframe.Unsupported, match="needs bandit feedback"):
        olframe.play(name, "planted:n=4")
    with pytest.raises(olframe.Unsupported):
        olframe.make_learner(name, Game.bits(4))


def test_other_games_and_settings_are_refused():
    with pytest.raises(olframe.Unsupported, match="for local use bandit"):
        olframe.make_learner("logdet-bandit", Game.local(4, 2))
    with pytest.raises(olframe.InputError, match="exploration must be"):
        olframe.make_learner("bandit:exploration=0", Game.max_cut(4))
