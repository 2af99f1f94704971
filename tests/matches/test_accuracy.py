"""Forecasts and ratings beside the truth, in simulated leagues."""

import math

import numpy as np
import pytest
from scipy.special import expit, logit

import olframe


def league(n, rows, spread, home=0.0, draw=0.0, seed=0):
    """Skills, and rows of (first, second, outcome, the true chances of +1, 0 and -1)."""
    rng = np.random.default_rng(seed)
    skills, first = rng.normal(0, spread, n), rng.integers(n, size=rows)
    second = (first + rng.integers(1, n, size=rows)) % n
    lead = skills[first] - skills[second] + home
    margins = lead + rng.logistic(size=rows)
    outcomes = (np.sign(margins) * (abs(margins) > draw)).astype(int)
    win, loss = expit(lead - draw), expit(-lead - draw)
    truth = np.c_[win, 1 - win - loss, loss]
    return skills, list(zip(first.tolist(), second.tolist(), outcomes.tolist(), truth, strict=True))


def forecasts(rows):
    model, chances = olframe.Predictor("gambling"), []
    for first, second, outcome, _ in rows:
        chances.append(model.probabilities(first, second))
        model.learn(first, second, outcome)
    return model, np.array(chances), np.array([row[3] for row in rows])


@pytest.mark.parametrize(("spread", "home", "draw"), [(0.3, 0.4, 0.6), (1, 0, 0.3), (3, 0.3, 1.5), (1, 0, 0)])
def test_each_outcome_is_calibrated(spread, home, draw):
    _, chances, truth = forecasts(league(40, 8000, spread, home, draw)[1])
    for said, true in zip(chances[2000:].T, truth[2000:].T, strict=True):
        for fifth in np.array_split(np.argsort(said), 5):
            assert said[fifth].mean() == pytest.approx(true[fifth].mean(), abs=0.035)


def test_a_sport_without_draws_is_soon_given_none():
    assert forecasts(league(10, 300, 1)[1])[1][-1, 1] < 0.01


@pytest.mark.parametrize("home", [-0.5, 0, 0.3, 1.2])
def test_home_advantage_is_measured_and_neutral_switches_it_off(home):
    model = forecasts(league(20, 5000, 0.5, home)[1])[0]
    pairs = [(i, j) for i in range(20) for j in range(20) if i != j]
    for neutral, expected in ((False, home), (True, 0)):
        log_odds = logit([model.probability(*pair, neutral=neutral) for pair in pairs])
        assert log_odds.mean() == pytest.approx(expected, abs=0.15)


def test_coin_flips_are_called_even():
    chances = forecasts(league(30, 6000, 0)[1])[1]
    assert abs(chances[3000:, 0] - 0.5).mean() < 0.03


@pytest.mark.parametrize(("n", "rows", "spread"), [(200, 1000, 1), (100, 6000, 0.4), (100, 6000, 1.5)])
def test_uncertainties_are_the_size_of_the_errors(n, rows, spread):
    skills, matches = league(n, rows, spread)
    names, scores, doubts = map(np.array, zip(*forecasts(matches)[0].ranking(), strict=True))
    errors = scores - skills[names]
    assert 0.6 < np.sqrt(np.mean(((errors - errors.mean()) / doubts) ** 2)) < 1.3


def elo(rows, step):
    ratings, leads = {}, []
    for first, second, outcome, _ in rows:
        leads.append(lead := ratings.setdefault(first, 0) - ratings.setdefault(second, 0))
        ratings[first] += step * (outcome - math.tanh(lead / 2))
        ratings[second] -= step * (outcome - math.tanh(lead / 2))
    return expit(leads)


@pytest.mark.parametrize(("n", "spread"), [(50, 0.7), (1000, 1.2), (100, 4)])
def test_it_beats_elo_at_its_best_step(n, spread):
    rows = league(n, 6000, spread)[1]
    _, chances, truth = forecasts(rows)

    def loss(said):
        return -np.mean(truth[:, 0] * np.log(said) + truth[:, 2] * np.log1p(-said))

    best = min(loss(elo(rows, step)) for step in 0.01 * 1.6 ** np.arange(11))
    assert loss(chances[:, 0] / (1 - chances[:, 1])) < best


def test_rock_paper_scissors_is_learned():
    model, beats = (
        olframe.Predictor("gambling"),
        [("rock", "scissors"), ("scissors", "paper"), ("paper", "rock")],
    )
    for at in np.random.default_rng(0).integers(3, size=200):
        model.learn(*beats[at], 1, neutral=True)
    assert min(model.probability(*pair, neutral=True) for pair in beats) > 0.85


def test_a_change_of_fortune_is_followed():
    skills, rows = league(16, 4000, 1)
    weakest = int(skills.argmin())
    model = forecasts(rows)[0]
    for first, second, outcome, _ in rows[:500]:
        model.learn(first, second, 1 if first == weakest else -1 if second == weakest else outcome)
    assert model.probability(weakest, int(skills.argsort()[8]), neutral=True) > 0.75


def test_a_win_gains_worth_when_the_loser_goes_on_to_win():
    model = olframe.Predictor("gambling")
    model.learn("a", "riser", 1, neutral=True)
    model.learn("b", "faller", 1, neutral=True)
    for other in range(10):
        model.learn("riser", other, 1, neutral=True)
        model.learn("faller", other + 10, -1, neutral=True)
    assert model.probability("a", "b", neutral=True) > 0.53
    scores = {rating.name: rating.score for rating in model.ranking()}
    assert scores["a"] > scores["b"]
