import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import olframe
from olframe import Bracket, Results
from olframe.results.student import critical_value
from results.made_up import grid, match, repeats, unfinished


def ranks(results):
    return {row.learner: (row.rank, row.worst_rank) for row in Results(results).standings()[0].rows}


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 5, 10, 29, 30, 999])
@pytest.mark.parametrize("confidence", [0.5, 0.95, 1 - 1e-6])
def test_critical_values_are_scipys(confidence, freedom):
    assert critical_value(confidence, freedom) == pytest.approx(
        stats.t.isf((1 - confidence) / 2, freedom), rel=1e-7
    )


def test_intervals_are_scipys_t_intervals():
    a, b = np.random.default_rng(0).normal([[10], [20]], 2, (2, 7))
    first, second = repeats({"b": b, "a": a}).standings(confidence=0.9)[0].rows
    assert first.interval == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval(0.9))
    assert second.gap_interval == pytest.approx(stats.ttest_rel(b, a).confidence_interval(0.9))
    assert second.gap == pytest.approx((b - a).mean())


def test_pairing_finds_a_difference_far_smaller_than_the_streams_vary():
    luck = np.array([10, 500, 90, 260])
    assert ranks(repeats({"b": np.add(luck, [1, 1.1, 0.9, 1]), "a": luck})) == {"a": (1, 1), "b": (2, 2)}


@pytest.mark.parametrize(
    "regrets",
    [
        {"a": [1, 5, 3], "b": [4, 2, 3.5]},
        {"a": [1, 2, 3], "b": [1, 2, 3]},
        {"a": [0.3] * 3, "b": [0.1 + 0.2] * 3},
        {"a": [2], "b": [2]},
    ],
)
def test_a_tie_is_a_tie(regrets):
    assert ranks(repeats(regrets)) == {"a": (1, 2), "b": (1, 2)}
    assert repeats(regrets).to_markdown(table="standings").count("1–2 tie") == 2
    assert "| **" not in repeats(regrets).to_markdown()


def test_ties_need_not_be_transitive():
    regrets = {"a": [10, 10.1, 9.9], "b": [20, 20.1, 20], "wild": [1, 80, 30]}
    assert ranks(repeats(regrets)) == {"a": (1, 2), "b": (2, 3), "wild": (1, 3)}
    assert repeats(regrets).standings()[0].leaders == {"a"}


def test_one_repeat_gives_no_interval():
    results = repeats({"a": [1], "b": [2]})
    assert [(row.interval, row.gap_interval) for row in results.standings()[0].rows] == [(None, None)] * 2
    assert "may be chance" in results.to_markdown(table="standings")
    assert (results + results).standings() == results.standings()


def test_intervals_cover_and_equal_learners_tie_as_often_as_promised():
    rng, covered, all_tied, trials = np.random.default_rng(0), 0, 0, 600
    for _ in range(trials):
        regrets = 50 + 10 * rng.normal(size=4) + rng.normal(size=(5, 4))
        rows = repeats(dict(zip("abcde", regrets, strict=True))).standings()[0].rows
        low, high = next(row.interval for row in rows if row.learner == "a")
        covered += low <= 50 <= high
        all_tied += all(row.rank == 1 for row in rows)
    assert 0.92 <= covered / trials <= 0.98
    assert 0.93 <= all_tied / trials < 1


@given(order=st.randoms(use_true_random=True))
def test_input_order_never_matters(order):
    matches = [
        *grid("abc", noise=0.4),
        *(attrs.evolve(each, learner="twin") for each in grid("abc", noise=0.4)[:3]),
    ]
    expected = Results(matches).standings(), Results(matches).growth()
    order.shuffle(matches)
    assert Results(matches).standings() == expected[0]
    assert sorted(Results(matches).growth(), key=lambda fit: fit.learner) == expected[1]


def test_an_unknown_best_labeling_cancels_only_on_a_shared_stream():
    shared = repeats({"a": [10, 11, 12], "b": [15, 16, 17.1]}, width=100)
    assert ranks(shared) == {"a": (1, 1), "b": (2, 2)}
    apart = [attrs.evolve(each, best=Bracket(0, 100)) if each.learner == "b" else each for each in shared]
    assert ranks(apart) == {"a": (1, 2), "b": (1, 2)}


def test_missing_a_hard_nature_earns_nothing():
    easy, hard = repeats({"good": [1, 1.1], "bad": [5, 5.1]}), repeats({"good": [90, 91]}, n=99)
    results = easy + hard + [unfinished("bad", "failed", "no", hard[0])]
    assert ranks(results) == {"good": (1, 1), "bad": (2, 2)}
    assert results.standings()[0].omitted == ("planted:n=99,rounds=100",)


def test_a_learner_with_few_matches_does_not_shrink_the_comparison():
    standings = Results([*grid(), match("stray", 0.0)]).standings()[0]
    assert (standings.unranked, standings.repeats, len(standings.natures)) == (("stray",), 3, 4)


def test_seeds_are_kept_apart_until_they_are_pooled():
    results = Results(match(regret=seed + at, repeat=at, seed=seed) for seed in (0, 7) for at in range(2))
    apart = [(each.game, each.repeats, each.rows[0].value.upper) for each in results.standings()]
    assert apart == [("max-cut, seed 0", 2, 0.5), ("max-cut, seed 7", 2, 7.5)]
    for text in (str(results), results.to_latex(), results.to_markdown()):
        assert ("max-cut, seed 7" in text, text.count("Each row has 2 matches.")) == (True, 2)
    assert results.pooled().standings()[0].repeats == 4
    assert "Each row has 4 matches." in str(results.pooled())


def test_standings_by_nature_and_bad_arguments():
    assert [len(each.natures) for each in grid().standings(by="nature")] == [1] * 4
    with pytest.raises(olframe.InputError, match="between 0 and 1"):
        grid().standings(confidence=95)
    with pytest.raises(olframe.InputError, match="game, nature"):
        grid().standings(by="learner")
