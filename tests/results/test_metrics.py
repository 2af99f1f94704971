"""Any metric, in standings, tables and figures."""

import math

import numpy as np
import pytest

import olframe
from olframe import Results
from results.made_up import grid, match, repeats

pytestmark = pytest.mark.usefixtures("pyplot")


@pytest.fixture(scope="module")
def traced():
    return olframe.tournament(
        ["per-query", "uniform"], "planted:n=5,rounds=64,switches=1", repeats=2, trace=True
    )


def earned(match):
    return (match.trace.predictions * match.trace.payoffs).sum(axis=1).cumsum()


def curve(results, **options):
    return results.plot(**options).axes[0].lines[0].get_xydata()


def test_a_function_of_the_trace_agrees_with_the_field_that_it_recomputes(traced):
    payoff = curve(traced, metric="payoff")[1:]
    assert curve(traced, metric=lambda match: earned(match)[-1]) == pytest.approx(payoff)
    assert curve(traced, metric=earned)[7::8] == pytest.approx(payoff)
    ours, field = (traced.standings(metric=each, better="higher")[0].rows for each in (earned, "payoff"))
    assert [row.interval for row in ours] == [pytest.approx(row.interval) for row in field]
    assert "| learner | earned |" in traced.to_markdown(metric=earned)


def test_mistakes_and_switching_regret_have_curves_in_any_game(traced):
    assert curve(traced.select(learner="uniform"), metric="mistakes")[:, 1].tolist() == list(range(0, 33, 4))
    final = np.mean([each.switching_regret.upper for each in traced.select(learner="per-query")])
    assert curve(traced, metric="switching_regret")[-1] == pytest.approx([64, final])


def test_payoff_ranks_the_highest_first_as_regret_does_the_lowest():
    results = repeats({"a": [30, 33, 31], "b": [10, 12, 14]})
    (regret,), (payoff,) = results.standings(), results.standings(metric="payoff")
    for low, high in zip(regret.rows, payoff.rows, strict=True):
        assert (high.learner, high.rank, high.gap) == (low.learner, low.rank, pytest.approx(low.gap))
        assert high.interval == pytest.approx((100 - low.interval[1], 100 - low.interval[0]))
    assert r"b & \textbf{88.0}" in results.to_latex(metric="payoff", layout="wide")


def test_a_detail_that_a_learner_lacks_in_some_match_has_no_mean():
    steps = {"a": [0.002, 0.004], "b": [0.001, math.nan], "c": [None, None]}
    results = Results(
        match(learner, repeat=at, details={} if step is None else {"<step>": step})
        for learner, own in steps.items()
        for at, step in enumerate(own)
    )
    (standings,) = results.standings(metric="<step>")
    assert ([row.learner for row in standings.rows], standings.unranked) == (["a"], ("b", "c"))
    assert "| a | 0.00300 ± 0.00141 |" in results.to_markdown(metric="details.<step>")
    assert curve(results, metric="<step>").tolist() == [[100, 0.003]]
    assert "<step>" not in results.to_html(metric="<step>")


def test_growth_takes_a_metric():
    (fit,) = grid("a", noise=0).growth(metric=lambda match: match.regret.upper / match.rounds)
    assert [each.value for each in fit.exponents] == pytest.approx([0.5, -0.3])


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        ("regert", "did you mean 'regret'"),
        ("learner", "unknown metric"),
        ("log_loss", "no learner has a value of log loss"),
        (earned, "play with trace=True"),
        (lambda match: "high", "it gave 'high'"),
        (lambda match: [1, 2], "one for each round"),
    ],
)
def test_a_bad_metric_is_explained(metric, message):
    with pytest.raises(olframe.InputError, match=message):
        grid().standings(metric=metric)


def test_select_takes_parameters_and_details():
    results = Results([match("a:eta=0.10"), match("a:eta=1,fast=true"), match("a", details={"by": "x"})])
    for wanted, kept in [
        ({"learner.eta": 0.1}, [0]),
        ({"learner.eta": np.array([1.0, 0.1]), "nature.n": 8}, [0, 1]),
        ({"learner.eta": None}, [2]),
        ({"learner.fast": True}, [1]),
        ({"details.by": "x"}, [2]),
    ]:
        assert list(results.select(**wanted)) == [results[at] for at in kept]
    with pytest.raises(olframe.InputError, match=r"did you mean 'learner\.eta'"):
        results.select(**{"learner.et": 1})


def test_rows_of_unequal_size_say_how_many_matches_they_have():
    results = repeats({"a": [1, 2, 3], "b": [4]})
    assert "| matches |" in results.to_markdown()
    assert "| a | 3 |" in results.to_markdown()
    assert r"\footnotesize Each cell has 1 to 3 matches." in results.to_latex(layout="wide")


def test_growth_names_its_saturated_points_and_fits_the_rest():
    results = Results(match(regret=min(0.8 * t, 20 * t**0.5), rounds=t) for t in (25, 100, 10_000, 40_000))
    (fit,) = results.growth()
    assert fit.saturated == ("planted:n=8,rounds=100", "planted:n=8,rounds=25")
    assert fit.exponents[0].value > 0.7
    assert fit.unsaturated[0].value == pytest.approx(0.5)
    for text in (str(results), results.to_html(), results.to_latex(table="growth")):
        assert "saturated at 2 of 4 sizes; the rest give T 0.50" in text
    assert len(results.plot(kind="growth").axes[0].collections[-1].get_offsets()) == 2


def test_a_learner_that_has_not_begun_to_learn_is_saturated_under_heavy_noise_too():
    natures = "planted:n=6,noise=0.3,rounds={2000,4000}"
    guesser, learner = olframe.tournament(["uniform", "per-query"], natures, checkpoints=1).growth()
    assert (len(guesser.saturated), learner.saturated) == (2, ())


def test_a_nature_that_holds_the_payoff_near_zero_does_not_make_a_learner_saturated():
    (fit,) = olframe.tournament(
        "per-query", "adaptive-max-cut:n=16,rounds={2000,8000}", checkpoints=1
    ).growth()
    assert all(cell.value.lower > 0.8 * cell.finished[0].best.upper for cell in fit.cells)
    assert fit.exponents[0].value < 0.7
    assert fit.saturated == ()
