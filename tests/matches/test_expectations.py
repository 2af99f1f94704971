"""What users of rating libraries expect, through ``olframe.Predictor``."""

import datetime
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import olframe

NAMES = "abcdef"
PAIRS = list(itertools.permutations(NAMES, 2))
SCORE = st.one_of(st.integers(0, 5), st.floats(-1e300, 1e300))
HISTORIES = st.lists(
    st.tuples(
        st.sampled_from(PAIRS),
        st.tuples(SCORE, SCORE),
        st.booleans(),
        st.one_of(st.none(), st.integers(0, 1000), st.floats(-1e15, 1e15)),
    ),
    max_size=80,
)


def taught(history):
    model = olframe.Predictor("gambling")
    for pair, scores, neutral, time in history:
        model.learn(*pair, scores=scores, neutral=neutral, time=time)
    return model


def season(rounds, seed=0, names=NAMES):
    """Every ordered pair, shuffled, ``rounds`` times over, with scores that favour the earlier name."""
    rng, pairs, day = np.random.default_rng(seed), list(itertools.permutations(names, 2)), itertools.count()
    return [
        (pairs[at], tuple(int(rng.poisson(3 * 0.7 ** names.index(n))) for n in pairs[at]), True, next(day))
        for _ in range(rounds)
        for at in rng.permutation(len(pairs))
    ]


def by_name(model, **when):
    return {rating.name: rating for rating in model.ranking(**when)}


@given(HISTORIES)
def test_any_history_gives_a_distribution_and_a_finite_ranking(history):
    model = taught(history)
    for pair in [*PAIRS[::4], ("a", "new")]:
        chances = model.probabilities(*pair, time=2000)
        assert min(chances) >= 0
        assert sum(chances) == pytest.approx(1)
        assert 0 < model.probability(*pair) < 1
    assert all(math.isfinite(score) and 0 < doubt < 3 for _, score, doubt in model.ranking())


@given(HISTORIES)
def test_on_neutral_ground_the_order_means_nothing(history):
    model = taught(history)
    for first, second in [*PAIRS[::4], ("a", "new")]:
        there = model.probabilities(first, second, neutral=True, time=1500)
        assert model.probabilities(second, first, neutral=True, time=1500) == pytest.approx(there[::-1])


@given(HISTORIES)
def test_two_newcomers_are_even(history):
    assert taught(history).probability("new", "newer", neutral=True) == 0.5


def test_with_no_history_there_is_no_home_advantage():
    assert olframe.Predictor("gambling").probability("a", "b") == 0.5


@given(HISTORIES)
def test_asking_changes_nothing(history):
    asked = olframe.Predictor("gambling")
    for pair, scores, neutral, time in history:
        asked.probabilities(*pair, neutral=not neutral, time=1e6)
        asked.probability("f", "new")
        asked.ranking(time=1e7)
        asked.learn(*pair, scores=scores, neutral=neutral, time=time)
    quiet = taught(history)
    assert asked.ranking() == quiet.ranking()
    assert [asked.probabilities(*pair) for pair in PAIRS] == [quiet.probabilities(*pair) for pair in PAIRS]


@pytest.mark.parametrize("neutral", [True, False])
def test_one_win_makes_a_favourite_but_no_certainty(neutral):
    model = olframe.Predictor("gambling")
    model.learn("a", "b", 1, neutral=neutral)
    assert 0.55 < model.probability("a", "b", neutral=True) < 0.8
    assert model.probability("a", "new", neutral=True) > 0.5 > model.probability("b", "new", neutral=True)


def test_a_streak_is_believed_more_and_more():
    model, chances = olframe.Predictor("gambling"), []
    for _ in range(60):
        model.learn("a", "b", 1, neutral=True)
        chances.append(model.probability("a", "b", neutral=True))
    assert chances[0] < chances[2] < chances[9] < chances[59]
    assert chances[59] > 0.95


def test_wins_are_transitive():
    model = taught([(("a", "b"), (1, 0), True, None), (("b", "c"), (1, 0), True, None)] * 5)
    assert model.probability("a", "c", neutral=True) > 0.75
    assert [rating.name for rating in model.ranking()] == ["a", "b", "c"]


@pytest.mark.parametrize("rounds", [3, 30])
@pytest.mark.parametrize("seed", range(5))
def test_a_side_that_wins_every_match_ranks_first_however_narrowly(rounds, seed):
    def fixed(pair, scores):
        for side, margin in (("f", 1), ("a", 6)):
            if side in pair:
                return (margin, 0) if pair[0] == side else (0, margin)
        return scores

    history = [(pair, fixed(pair, scores), False, day) for pair, scores, _, day in season(rounds, seed)]
    assert [rating.name for rating in taught(history).ranking()[:2]] == ["f", "a"]


@pytest.mark.parametrize("n", [4, 20, 150])
def test_the_unbeaten_side_ranks_first_in_a_file_sorted_by_name(n):
    rng, model = np.random.default_rng(n), olframe.Predictor("gambling")
    for first, second in itertools.combinations(range(n), 2):
        model.learn(first, second, 1 if first == 0 or rng.random() < 0.5 else -1, neutral=True)
    assert model.ranking()[0].name == 0


def test_with_equal_records_wider_margins_count():
    model = taught([(("wide", "x"), (5, 0), True, None), (("narrow", "y"), (1, 0), True, None)] * 8)
    assert model.probability("wide", "narrow", neutral=True) > 0.53
    assert model.ranking()[0].name == "wide"


@pytest.mark.parametrize(("unit", "base"), [(1e-9, 0), (0.25, 7.5), (1e12, 0), (1, 100)])
def test_scores_have_no_unit(unit, base):
    history = season(5)
    scaled = [(pair, (base + unit * a, base + unit * b), *rest) for pair, (a, b), *rest in history]
    expected = taught(history).probabilities("b", "d")
    assert taught(scaled).probabilities("b", "d") == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("matches", [1, 3, 10])
def test_wider_margins_count_from_the_first_match(matches):
    models = [taught([(("a", "b"), (goals, 0), True, None)] * matches) for goals in (0.5, 1, 5, 1000)]
    assert (np.diff([model.probability("a", "b", neutral=True) for model in models]) > 0).all()


@pytest.mark.parametrize("names", ["ab", "abcd"])
def test_sides_that_only_win_at_home_are_even_on_neutral_ground(names):
    model = taught([(pair, (1, 0), False, None) for pair in itertools.permutations(names, 2)] * 30)
    assert model.probability("a", "b") > 0.9
    assert model.probability("a", "b", neutral=True) == pytest.approx(0.5, abs=0.05)


def test_one_absurd_score_does_little_harm():
    def lean(score):
        history = season(12)
        history.insert(100, (("e", "b"), (score, 0), True, 100))
        return taught(history).probability("b", "e", neutral=True)

    assert lean(1e9) == pytest.approx(lean(3), abs=0.01)


@pytest.mark.parametrize(("unit", "origin"), [(86_400, 1e9), (1 / 365, 1990)])
def test_times_have_no_unit(unit, origin):
    history = season(5)
    scaled = taught([(*row[:3], origin + unit * row[3]) for row in history])
    expected = taught(history).probability("b", "d", time=900)
    assert scaled.probability("b", "d", time=origin + unit * 900) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_doubt_grows_while_a_side_is_away(seed):
    model, later = taught(season(10, seed)), [300, 600, 3000, 30_000, 1e6]
    doubts = [by_name(model, time=time)["a"].uncertainty for time in later]
    chances = [model.probability("a", "f", neutral=True, time=time) for time in later]
    assert (np.diff(doubts) > 0).all()
    assert (np.diff(chances) < 0).all()
    assert chances[-1] < 0.5 + (chances[0] - 0.5) / 2


@pytest.mark.parametrize("dated", [True, False])
def test_doubt_grows_only_for_the_side_that_is_away(dated):
    rows = season(5) + season(40, names=NAMES[1:])
    history = [(*row[:3], day if dated else None) for day, row in enumerate(rows)]
    before, after = by_name(taught(history[:150])), by_name(taught(history))
    assert after["a"].uncertainty > before["a"].uncertainty
    assert after["c"].uncertainty < before["c"].uncertainty


def test_a_defunct_champion_leaves_the_top():
    rng, model, start = np.random.default_rng(0), olframe.Predictor("gambling"), datetime.date(1950, 1, 1)
    skills = rng.normal(size=20)
    for week in range(52 * 50):
        skills = 0.998 * skills + rng.normal(0, 0.063, 20)
        skills[:2] = 3.5
        for first, second in rng.permutation(np.arange(0 if week < 520 else 2, 20)).reshape(-1, 2).tolist():
            outcome = 1 if skills[first] - skills[second] > rng.logistic() else -1
            model.learn(first, second, outcome, neutral=True, time=start + datetime.timedelta(weeks=week))
        if week == 519:
            assert {rating.name for rating in model.ranking()[:2]} == {0, 1}
    assert not {rating.name for rating in model.ranking()[:3]} & {0, 1}


def test_a_saved_model_goes_on_exactly(tmp_path):
    history = season(8)
    taught(history[:117]).save(tmp_path / "model")
    resumed = olframe.Predictor.load(tmp_path / "model")
    for pair, scores, neutral, time in history[117:]:
        resumed.learn(*pair, scores=scores, neutral=neutral, time=time)
    whole = taught(history)
    assert resumed.ranking() == whole.ranking()
    assert resumed.probabilities("a", "b") == whole.probabilities("a", "b")
