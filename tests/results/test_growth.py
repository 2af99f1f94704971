import numpy as np
import pytest
from scipy import stats

import olframe
from olframe import Results
from results.made_up import grid, match, repeats


def exponents(matches):
    (fit,) = Results(matches).growth()
    return {each.variable: each for each in fit.exponents}


def values(matches):
    return {symbol: each.value for symbol, each in exponents(matches).items()}


def test_n_and_t_are_fitted_jointly_even_on_a_slanted_grid():
    slanted = [
        each for each in grid("a", (8, 16, 32), (100, 400, 1600), noise=0) if each.rounds >= 10 * each.n
    ]
    assert values(slanted) == pytest.approx({"n": 0.5, "T": 0.7})


def test_one_exponent_is_scipys_slope():
    horizons = (100, 300, 1000, 5000)
    results = grid("a", [8], horizons, noise=0.2)
    means = [np.mean([each.regret.upper for each in results.select(rounds=rounds)]) for rounds in horizons]
    assert values(results) == pytest.approx({"T": stats.linregress(np.log(horizons), np.log(means)).slope})


def test_intervals_cover_as_often_as_promised():
    fits = [exponents(grid("a", count=4, noise=0.1, seed=seed)) for seed in range(500)]
    for symbol, truth in (("n", 0.5), ("T", 0.7)):
        assert (
            0.92
            <= np.mean([fit[symbol].interval[0] <= truth <= fit[symbol].interval[1] for fit in fits])
            <= 0.98
        )


def test_sizes_that_grow_together_are_called_confounded():
    results = Results(match(regret=(n * 50 * n) ** 0.5, n=n, rounds=50 * n) for n in (8, 16, 32))
    (only,) = exponents(results).values()
    assert (only.value, only.confounded, only.interval) == (pytest.approx(1), ("T",), None)
    assert "n and T are confounded" in str(results)


def test_k_has_an_exponent_except_in_gambling():
    clusters = [match(regret=k**1.5, nature=f"planted:k={k}", game="clusters", k=k) for k in (2, 3, 4)]
    assert values(clusters) == pytest.approx({"k": 1.5})
    assert exponents(match(regret=n, n=n, k=n, game="gambling") for n in (4, 8))["n"].confounded == ()


def test_other_parameters_make_separate_families():
    results = Results(
        match(regret=days**power, rounds=days, nature=f"weather:rain={power},days={days}")
        for power in (0.5, 1)
        for days in (100, 400)
    )
    found = {fit.family: fit.exponents[0].value for fit in results.growth()}
    assert found == pytest.approx({"weather:rain=0.5": 0.5, "weather:rain=1": 1})


def test_the_interval_covers_every_value_in_the_brackets():
    results = repeats({"a": [10, 10]}, n=10) + repeats({"a": [10, 10]}, n=100, width=90)
    assert exponents(results)["n"].interval == pytest.approx((0, 1))


@pytest.mark.parametrize(("regret", "width", "note"), [(-3, 0, "not positive"), (-1, 9, "bracket reaches 0")])
def test_regret_at_or_below_zero_is_explained(regret, width, note):
    results = repeats({"a": [regret] * 2}, width=width) + repeats({"a": [5, 6]}, n=16)
    assert note in results.growth()[0].note
    assert note in str(results)
    assert note in results.to_html()


def test_without_a_grid_there_is_no_growth():
    assert Results([match()]).growth() == []
    with pytest.raises(olframe.InputError, match="two values of n"):
        Results([match()]).to_latex(table="growth")


def test_guessing_has_linear_regret():
    natures = [f"planted:n=6,rounds={rounds},noise=0" for rounds in (100, 400)]
    assert values(olframe.tournament(["uniform"], natures, repeats=2)) == pytest.approx({"T": 1})
