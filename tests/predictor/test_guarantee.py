"""The forecasts trail no rival by more than the guarantee, whoever picks the results."""

import math
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olframe import Predictor


def least_likely(chances, odds):
    return 1 - int(np.argmin(chances))


def against_the_favourite(chances, odds):
    return -1 if chances[0] > chances[2] else 1


def where_the_odds_gain_most(chances, odds):
    return 1 - int(np.argmax(np.divide(odds, chances)))


OPPONENTS = [least_likely, against_the_favourite, where_the_odds_gain_most]


@pytest.mark.parametrize("game", ["gambling", "max-cut"])
@given(
    st.lists(st.sampled_from(OPPONENTS), min_size=2, max_size=2), st.integers(0, 10**6), st.integers(1, 12)
)
@settings(max_examples=10)
def test_against_an_opponent_that_sees_each_forecast(game, tmp_path_factory, opponents, seed, widest):
    """The losses are added up here, from the answers that the opponent was given."""
    rng, model, path = (
        np.random.default_rng(seed),
        Predictor(game),
        tmp_path_factory.mktemp("saved") / "model",
    )
    losses, moments = [], 80
    for time in range(moments):
        rows, each = [], []
        for _ in range(rng.integers(1, widest + 1)):
            pair, odds = rng.choice(2 + time, 2, replace=False).tolist(), rng.dirichlet([3, 3, 3]).tolist()
            chances = model.probabilities(*pair, time=time, odds=odds)
            outcome = opponents[2 * time // moments](chances, odds)
            rows.append((pair, outcome, odds))
            each.append([-math.log(chances[1 - outcome]), -math.log(odds[1 - outcome])])
        for pair, outcome, odds in rows:
            model.learn(*pair, outcome, time=time, odds=odds)
        losses.append(np.mean(each, axis=0))
        if rng.random() < 0.04:
            model.save(path)
            model = Predictor.load(path)
    for start in (0, 40, 75):
        test, (own, odds) = model.backtest(start), np.mean(losses[start:], axis=0)
        assert (test.rivals["olframe"], test.rivals["odds"]) == pytest.approx((own, odds))
        assert own <= min(test.rivals.values()) + test.guarantee
        assert test.guarantee * (moments - start) < math.log(moments) + 6.7


@given(st.integers(0, 10**6))
@settings(max_examples=8)
def test_in_events_against_an_opponent_that_reverses_the_forecast(seed):
    rng, model, losses = np.random.default_rng(seed), Predictor(), defaultdict(list)
    for time in range(60):
        events = []
        for _ in range(rng.integers(1, 4)):
            sides = rng.choice(8 + time, rng.integers(3, 8), replace=False).tolist()
            chances = model.head_to_head(sides, time=time)
            events.append((sides, places := chances.sum(axis=1).argsort().argsort()))
            losses[time].append(-np.log(chances[places[:, None] < places]).mean())
        for sides, places in events:
            model.learn_event(sides, places, time=time)
    test = model.backtest()
    assert test.rivals["olframe"] == pytest.approx(np.mean([np.mean(each) for each in losses.values()]))
    assert test.rivals["olframe"] <= min(test.rivals.values()) + test.guarantee


def test_it_is_the_mixture_that_keeps_the_promise():
    """Odds that foretell every result leave the model far behind, until it has learned to trust them."""
    rng, model = np.random.default_rng(0), Predictor()
    for outcome in rng.choice([1, -1], 200).tolist():
        model.learn("a", "b", outcome, odds=(0.9998, 0.0001, 0.0001)[::outcome])
    test = model.backtest()
    assert (
        test.rivals["olframe"] <= test.rivals["odds"] + test.guarantee < test.rivals["model without the odds"]
    )
