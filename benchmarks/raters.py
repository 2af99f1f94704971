"""The peers in predicting matches. Each predicts a moment's matches, learns them, and returns its leans."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import glicko2
import numpy as np
import trueskill
from river import optim, reco

from benchmarks.leagues import Results

_GLICKO_UNIT = 400 / math.log(10)


class Peer(NamedTuple):
    family: str
    setting: str
    leans: Callable[[Results], list[float]]
    gives_log_odds: bool = True


def by_moments(
    results: Results, lean: Callable[[int, int, int], float], learn: Callable[..., None]
) -> list[float]:
    """Call ``lean(row, i, j)`` on each row of a moment, and only then ``learn(row, i, j, sign)``."""
    pairs, signs, leans = results.items.tolist(), results.signs.tolist(), []
    for moment in results.moments():
        leans += [lean(row, *pairs[row]) for row in moment]
        for row in moment:
            learn(row, *pairs[row], signs[row])
    return leans


def elo(results: Results, k: float, home: float, power: float) -> list[float]:
    """A step is K times the margin to this power."""
    count, ratings = len(results.signs), [0.0] * (results.items.max() + 1)
    margins = np.ones(count) if results.scores is None else np.abs(np.subtract(*results.scores.T))
    steps = (k / _GLICKO_UNIT * np.maximum(margins, 1) ** power).tolist()
    edges = (home / _GLICKO_UNIT * (np.ones(count) if results.neutral is None else ~results.neutral)).tolist()

    def lean(row: int, i: int, j: int) -> float:
        return ratings[i] - ratings[j] + edges[row]

    def learn(row: int, i: int, j: int, sign: float) -> None:
        change = steps[row] * (sign - math.tanh(lean(row, i, j) / 2)) / 2
        ratings[i] += change
        ratings[j] -= change

    return by_moments(results, lean, learn)


def true_skill(results: Results, sigma: float, tau: float) -> list[float]:
    """The closed form of ``trueskill.rate_1vs1``, on the library's own functions: it is 30 times as fast."""
    world = trueskill.TrueSkill(sigma=sigma, tau=tau, draw_probability=float(np.mean(results.signs == 0)))
    margin, n = trueskill.calc_draw_margin(world.draw_probability, 2, world), results.items.max() + 1
    means, variances = [world.mu] * n, [sigma**2] * n

    def scaled(i: int, j: int) -> tuple[float, float]:
        scale = math.sqrt(2 * world.beta**2 + variances[i] + variances[j] + 2 * tau**2)
        return (means[i] - means[j]) / scale, scale

    def lean(row: int, i: int, j: int) -> float:
        lead = scaled(i, j)[0] / math.sqrt(2)
        return math.log(math.erfc(-lead) / math.erfc(lead))

    def learn(row: int, i: int, j: int, sign: float) -> None:
        if row < 50:
            before = [world.create_rating(means[item], math.sqrt(variances[item])) for item in (i, j)]
            (expected,), _ = world.rate([(rating,) for rating in before], ranks=[-sign, 0])
        (lead, scale), first, second = scaled(i, j), variances[i] + tau**2, variances[j] + tau**2
        if sign:
            v, w = sign * world.v_win(sign * lead, margin / scale), world.w_win(sign * lead, margin / scale)
        else:
            v, w = world.v_draw(lead, margin / scale), world.w_draw(lead, margin / scale)
        means[i], variances[i] = means[i] + first * v / scale, first * (1 - first * w / scale**2)
        means[j], variances[j] = means[j] - second * v / scale, second * (1 - second * w / scale**2)
        if row < 50:
            np.testing.assert_allclose((means[i], variances[i]), (expected.mu, expected.sigma**2), rtol=1e-5)

    return by_moments(results, lean, learn)


def glicko(results: Results, deviation: float, volatility: float) -> list[float]:
    """Each match is a rating period."""
    players = [glicko2.Player(rd=deviation, vol=volatility) for _ in range(results.items.max() + 1)]

    def lean(row: int, i: int, j: int) -> float:
        doubt = 3 * (players[i].rd ** 2 + players[j].rd ** 2) / math.pi**2
        return (players[i].rating - players[j].rating) / math.sqrt(_GLICKO_UNIT**2 + doubt)

    def learn(row: int, i: int, j: int, sign: float) -> None:
        (one, one_rd), (other, other_rd) = ((players[item].rating, players[item].rd) for item in (i, j))
        players[i].update_player([other], [other_rd], [(1 + sign) / 2])
        players[j].update_player([one], [one_rd], [(1 - sign) / 2])

    return by_moments(results, lean, learn)


def river(results: Results, build: Callable[[], Any]) -> list[float]:
    model = build()
    return by_moments(
        results, lambda _, i, j: model.predict_one(i, j), lambda _, *rated: model.learn_one(*rated)
    )


def peers(results: Results, *, with_river: bool) -> Iterator[Peer]:
    """Every setting that is tried on these results."""
    homes = (0,) if results.neutral is not None and results.neutral.all() else (0, 35, 70, 100, 150)
    powers = (0,) if results.scores is None else (0, 0.5, 1)
    for k, home, power in itertools.product((2, 4, 8, 15, 30, 60, 120), homes, powers):
        setting = f"K {k}, home {home}" + (f", margin^{power}" if power else "")
        yield Peer("Elo", setting, functools.partial(elo, k=k, home=home, power=power))
    for sigma, tau in itertools.product((2, 4, 25 / 3), (0, 25 / 300, 0.25)):
        leans = functools.partial(true_skill, sigma=sigma, tau=tau)
        yield Peer("trueskill", f"σ {sigma:.2g}, τ {tau:.2g}", leans)
    for deviation, volatility in ((150, 0.02), (350, 0.06)):
        leans = functools.partial(glicko, deviation=deviation, volatility=volatility)
        yield Peer("Glicko-2", f"RD {deviation}, volatility {volatility}", leans)
    if with_river:
        for setting, build in (
            ("Baseline, lr 0.02", lambda: reco.Baseline(optim.SGD(0.02))),
            ("Baseline, lr 0.05", lambda: reco.Baseline(optim.SGD(0.05))),
            ("BiasedMF, lr 0.02", lambda: reco.BiasedMF(bias_optimizer=optim.SGD(0.02), seed=0)),
        ):
            yield Peer("River", setting, functools.partial(river, build=build), gives_log_odds=False)
