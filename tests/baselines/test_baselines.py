import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import olframe
from enumerated import Record, against_the_lean
from olframe import Game


@given(
    learner=st.sampled_from(["hedge", "hedge:share=0.01", "per-query"]),
    nature=st.sampled_from(["random", "planted", "lure", "adaptive-max-cut"]),
    game=st.sampled_from(["n=7", "n=4,k=3", "n=5,r=3", "n=4,game=gambling", "n=5,game=clusters"]),
    rounds=st.integers(1, 400),
    horizon=st.sampled_from(["known", "hidden"]),
)
def test_the_bounds_hold(learner, nature, game, rounds, horizon):
    match = olframe.play(learner, f"{nature}:{game},rounds={rounds}", horizon=horizon)
    assert all(point.regret.exact and point.regret.upper <= point.bound for point in match.curve)


def test_hedge_is_a_softmax_over_labelings():
    learner, rng = olframe.make_learner("hedge", Game.local(5, 3, r=3, rounds=20)), np.random.default_rng(0)
    totals = dict.fromkeys(itertools.product(range(3), repeat=5), 0.0)
    step = math.sqrt(2 * math.log(len(totals)) / 20)
    for _ in range(20):
        items, payoff = tuple(rng.permutation(5)[:3].tolist()), rng.uniform(-1, 1, (3, 3, 3))
        expected = np.zeros((3, 3, 3))
        for labeling in totals:
            labels = tuple(labeling[item] for item in items)
            expected[labels] += math.exp(step * totals[labeling])
            totals[labeling] += payoff[labels]
        np.testing.assert_allclose(learner.predict(items), expected / expected.sum())
        learner.update(items, payoff)


@pytest.mark.parametrize("horizon", [600, None])
def test_fixed_share_follows_its_definition_and_holds_on_every_interval(horizon):
    game, share = Game.max_cut(3, horizon), 0.005
    learner, record = olframe.make_learner(f"hedge:share={share}", game), Record(game)
    entropy = -share * math.log(share) - (1 - share) * math.log(1 - share)
    step = math.sqrt(2 * (entropy + math.log(8) * (share + (1 / horizon if horizon else 0))))
    weights, same = np.full(8, 1 / 8), record.labelings[:, 0] == record.labelings[:, 1]
    for _ in record.play(learner, against_the_lean(game, 200), 600):
        weights *= np.exp(step * (record.totals[-1] - record.totals[-2]))
        weights = (1 - share) * weights / weights.sum() + share / 8
        assert learner.predict((0, 1))[0] == pytest.approx(weights @ same)
        assert record.regret() <= learner.bound()
    totals = np.array(record.totals)
    for length in range(1, 601):
        allowed = (math.log(8 / share) - length * math.log(1 - share)) / step + step * length / 2
        assert (totals[length:] - totals[:-length]).max() <= allowed


@pytest.mark.parametrize("share", [-0.1, 0.6])
def test_a_share_out_of_range_is_refused(share):
    with pytest.raises(olframe.InputError, match=r"share must be a number from 0 to 0\.5"):
        olframe.make_learner(f"hedge:share={share}", Game.max_cut(3))


def test_hedge_refuses_a_large_game_with_its_size():
    with pytest.raises(olframe.TooLarge, match=r"2\^100 weights"):
        olframe.make_learner("hedge", Game.max_cut(100))


@pytest.mark.parametrize(
    ("game", "told", "asked", "favourite"),
    [
        (Game.max_cut(3), (0, 1), (1, 0), 1),
        (Game.gambling(3), (0, 1), (1, 0), 0),
        (Game.local(3, 2, r=3), (2, 0, 1), (1, 2, 0), 0b100),
    ],
)
def test_per_query_knows_a_query_in_any_order(game, told, asked, favourite):
    learner, payoff = olframe.make_learner("per-query", game), -np.ones(game.shape)
    payoff.flat[1] = 1
    learner.update(told, payoff)
    assert learner.predict(asked).argmax() == learner.forecast(asked).argmax() == favourite


def test_elo_follows_the_textbook():
    learner = olframe.make_learner("elo:home=100", Game.gambling(3))
    expected = 1 / (1 + 10 ** (-100 / 400))
    assert learner.forecast((0, 1))[0] == pytest.approx(expected)
    learner.update((0, 1), np.array([-1.0, 1.0]))
    np.testing.assert_allclose(learner.scores(), [-32 * expected, 32 * expected, 0])
    learner.observe({"neutral": True})
    assert learner.predict((0, 1)).tolist() == [0, 1]
    with pytest.raises(olframe.Unsupported, match="gambling"):
        olframe.make_learner("elo", Game.max_cut(3))


@pytest.mark.parametrize("learner", ["hedge", "per-query", "elo"])
@pytest.mark.parametrize("items", [(1, 1), (0, 3), (0, -1)])
def test_a_query_outside_the_game_is_refused(learner, items):
    with pytest.raises(olframe.InputError, match="2 distinct items from 0 to 2"):
        olframe.make_learner(learner, Game.gambling(3)).predict(items)
