"""A logistic regression over a bank of skill filters.

Each filter is a Kalman filter with a variance per player, whose skills drift at its own rate while a player
is away. Some observe the result, and some the margin. Independent variances cannot say that when one team
beats a stranger, the teams that it usually plays are better too. So each player also has a unit vector,
its ``circle``, that moves toward its opponents'; a filter's skill is own + circle·tide, and each match
moves the filter's ``tide`` as well as the two players.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import clock, logistic, pairs
from olframe_auto.clock import away, stamp
from olframe_auto.compiled import coin, compiled, record, scrambled
from olframe_auto.logistic import absorb, loosen, moderated, newton_step, weigh
from olframe_auto.pairs import enter, key_of, outcome, slot_of

# Each filter: whether it observes margins; a newcomer's variance; the share of what is known that a typical
# gap loses; the tide's variance as a share of a newcomer's; the mean and variance of its weight.
_FILTERS = (
    (False, 1.2, 1e-4, 0.0, 0.45, 0.05),
    (False, 1.5, 3e-3, 0.06, 0.15, 0.05),
    (True, 0.5, 3e-4, 0.02, 0.3, 0.2),
    (True, 0.7, 3e-3, 0.06, 0.3, 0.2),
    (True, 0.7, 4e-2, 0.06, 0.1, 0.2),
)
ON_MARGINS, PRIOR, DRIFT, TIDE = (np.array(column) for column in list(zip(*_FILTERS, strict=True))[:4])
FILTERS = len(_FILTERS)
RESULTS, MARGINS = 1, 3
"""The filters that rankings come from. Surprises are measured against the second."""

# The other features, each with the mean and variance of its weight.
_OTHERS = {
    "home": (0.0, 0.2),
    "the two sides' own home advantages": (0.5, 0.3),
    "the pair's mean surprise": (0.15, 0.1),
    "the pair's last surprise": (0.0, 0.01),
    "experience": (0.0, 0.01),
    "being new": (0.0, 0.1),
}
_MEANS, _VARIANCES = np.array([row[4:] for row in _FILTERS] + list(_OTHERS.values())).T.copy()
FEATURES = len(_MEANS)
# A draw's features: 1, how uneven the match is, and the two sides' taste for draws.
_DRAW_MEANS, _DRAW_VARIANCES = np.array([-1.5, -0.4, 3.0]), np.array([4.0, 0.05, 1.0])

_WEIGHT_DRIFT = 1e-5
_HOME_PRIOR = 0.2  # a filter's variance for the advantage of playing at home, as a share of a newcomer's
_HOME_DRIFT = 1e-5
_CIRCLE = 32
_CIRCLE_RATE, _CIRCLE_SELF = 0.03, 0.1  # a circle's least step, and the pull of the player's own direction
_MARGIN_POWER, _WIDEST_MARGIN = 0.8, 5.0  # in typical margins
_HABIT_PRIOR, _HABIT_MEMORY = 50.0, 200.0  # in matches: for a side's home advantage and its taste for draws
_PAIR_MEMORY = 16.0

MODEL = record(
    **pairs.COUNTS,
    **clock.MODEL,
    weights=("f8", FEATURES),
    covariance=("f8", (FEATURES, FEATURES)),
    draw_weights=("f8", 3),
    draw_covariance=("f8", (3, 3)),
    home=("f8", FILTERS),
    home_known=("f8", FILTERS),
    tide=("f8", (_CIRCLE, FILTERS)),
    margin="f8",
    margins="f8",
)
# ``known`` is 1 - variance/(a newcomer's variance).
ITEM = record(
    **clock.ITEM,
    arrival="u4",
    own=("f4", FILTERS),
    known=("f4", FILTERS),
    circle=("f4", _CIRCLE),
    home="f4",
    draws="f4",
)
# Surprises are seen from the side of the lower-numbered item.
PAIR = record(key="i8", surprise="f4", last="f4", games="f4")
SCRATCH = record(
    first="i8",
    second="i8",
    time="f8",
    home="f8",
    log_odds="f8",
    variance="f8",
    skill=("f8", (2, FILTERS)),
    doubt=("f8", (2, FILTERS)),
    x=("f8", FEATURES),
    spread=("f8", FEATURES),
    draw_x=("f8", 3),
    draw_spread=("f8", 3),
    draw_log_odds="f8",
    draw_variance="f8",
)


def new_model(game: olframe.Game) -> NDArray[np.void]:
    model = np.zeros(1, MODEL)
    logistic.start(model, _MEANS, _VARIANCES)
    logistic.start(model, _DRAW_MEANS, _DRAW_VARIANCES, "draw_")
    return model


@compiled
def _doubt(player: Any, f: int, gaps: float) -> float:
    """The variance of a skill, after this many typical gaps away."""
    return PRIOR[f] * (1 - player.known[f] / (1 + DRIFT[f] * gaps))


@compiled
def _lift(model: Any, player: Any, lifts: Any) -> None:
    """circle·tide, for every filter."""
    for f in range(FILTERS):
        lifts[f] = 0.0
    for c in range(_CIRCLE):
        for f in range(FILTERS):
            lifts[f] += player.circle[c] * model.tide[c, f]


@compiled
def look(
    models: Any, items: Any, slots: Any, scratches: Any, i: int, j: int, neutral: bool, time: float
) -> float:
    """The log-odds that ``i`` beats ``j``. On neutral ground every feature changes sign with the order."""
    model, now, a, b = models[0], scratches[0], items[i], items[j]
    now.first, now.second, now.time, now.home = i, j, time, 0.0 if neutral else 1.0
    for side in range(2):
        player = b if side else a
        gaps = away(model, player, time)
        _lift(model, player, now.skill[side])
        for f in range(FILTERS):
            now.skill[side, f] += player.own[f]
            now.doubt[side, f] = _doubt(player, f, gaps)
    x = now.x
    for f in range(FILTERS):
        lead, variance = now.skill[0, f] - now.skill[1, f], now.doubt[0, f] + now.doubt[1, f]
        x[f] = lead / math.sqrt(1 + variance) if ON_MARGINS[f] else moderated(lead, variance)
    pair, side = slots[slot_of(slots, key_of(i, j))], 1 if i < j else -1
    x[FILTERS] = now.home
    x[FILTERS + 1] = now.home * (a.home + b.home)
    x[FILTERS + 2] = side * pair.surprise
    x[FILTERS + 3] = side * pair.last
    x[FILTERS + 4] = math.log(1.0 + a.games) - math.log(1.0 + b.games)
    x[FILTERS + 5] = 5 / (5.0 + a.games) - 5 / (5.0 + b.games)
    now.log_odds, now.variance = weigh(model.weights, model.covariance, x, now.spread)
    now.draw_x[0], now.draw_x[1], now.draw_x[2] = 1.0, abs(now.log_odds), a.draws + b.draws
    now.draw_log_odds, now.draw_variance = weigh(
        model.draw_weights, model.draw_covariance, now.draw_x, now.draw_spread
    )
    return now.log_odds


@compiled
def _victory(model: Any, result: float, margin: float) -> float:
    """The signed margin in typical margins, compressed. Without scores a win has the typical margin."""
    if result == 0 or not math.isfinite(margin):
        return result
    model.margins = min(model.margins + 1, 2000.0)
    model.margin += (abs(margin) - model.margin) / model.margins
    size = abs(margin) / model.margin if model.margin > 0 else 1.0
    return result * min(max(size, 0.1), _WIDEST_MARGIN) ** _MARGIN_POWER


@compiled
def _move_circle(player: Any, opponent: Any) -> None:
    rate, own, length = max(_CIRCLE_RATE, 1 / player.games), scrambled(np.int64(player.arrival)), 1e-30
    pull = _CIRCLE_SELF / math.sqrt(_CIRCLE)
    for c in range(_CIRCLE):
        player.circle[c] += rate * (opponent.circle[c] + pull * coin(own, c) - player.circle[c])
        length += player.circle[c] ** 2
    scale = 1 / math.sqrt(length)
    for c in range(_CIRCLE):
        player.circle[c] *= scale


@compiled
def _filter(model: Any, now: Any, a: Any, b: Any, result: float, victory: float) -> float:
    """One step of every filter, on the skills in ``now``. Returns the surprise."""
    apart = surprise = 0.0
    met = a.games > 0 and b.games > 0
    for c in range(_CIRCLE if met else 0):
        apart += (a.circle[c] - b.circle[c]) ** 2
    for f in range(FILTERS):
        home_doubt = _HOME_PRIOR * PRIOR[f] * (1 - model.home_known[f]) * now.home
        tide_doubt = TIDE[f] * PRIOR[f] if met else 0.0
        lead = now.skill[0, f] - now.skill[1, f] + now.home * model.home[f]
        variance = now.doubt[0, f] + now.doubt[1, f] + home_doubt + tide_doubt * apart
        if ON_MARGINS[f]:
            step, shrink = (victory - lead) / (1 + variance), 1 / (1 + variance)
        else:
            step, shrink = newton_step(moderated(lead, variance), variance, result)
        if f == MARGINS:
            surprise = victory - lead
        for side in range(2):
            player, doubt = b if side else a, now.doubt[side, f]
            player.own[f] += (-step if side else step) * doubt
            player.known[f] = 1 - doubt * (1 - shrink * doubt) / PRIOR[f]
        model.home[f] += step * home_doubt
        model.home_known[f] += (1 - model.home_known[f]) * shrink * home_doubt
        model.home_known[f] *= 1 - _HOME_DRIFT
        for c in range(_CIRCLE):
            model.tide[c, f] += step * tide_doubt * (a.circle[c] - b.circle[c])
    return surprise


@compiled
def learn(models: Any, items: Any, slots: Any, scratches: Any, sign: float, margin: float) -> None:
    """Learn the match that ``look`` was last asked about."""
    model, now = models[0], scratches[0]
    i, j, result = now.first, now.second, outcome(model, sign)
    a, b = items[i], items[j]
    if result != 0:
        absorb(model.weights, model.covariance, now.spread, now.log_odds, now.variance, result)
        loosen(model.covariance, _VARIANCES, _WEIGHT_DRIFT)
    drawn = 1.0 if result == 0 else 0.0
    absorb(
        model.draw_weights,
        model.draw_covariance,
        now.draw_spread,
        now.draw_log_odds,
        now.draw_variance,
        2 * drawn - 1,
    )
    surprise = _filter(model, now, a, b, result, _victory(model, result, margin))

    home_surprise = now.home * (surprise - a.home - b.home)
    draw_surprise = drawn - 1 / (1 + math.exp(-now.draw_log_odds))
    for side in range(2):
        player, opponent = (b, a) if side else (a, b)
        if player.games == 0:
            player.arrival = model.arrivals
            model.arrivals += 1
        stamp(model, player, now.time)
        rate = 1 / min(_HABIT_PRIOR + player.games, _HABIT_MEMORY)
        player.home += rate * home_surprise
        player.draws += rate * draw_surprise
        _lift(model, player, now.skill[0])  # a move to other circles leaves the skill as it was
        _move_circle(player, opponent)
        _lift(model, player, now.skill[1])
        for f in range(FILTERS):
            player.own[f] += now.skill[0, f] - now.skill[1, f]

    pair = enter(model, slots, i, j)
    pair.last = surprise if i < j else -surprise
    pair.games = min(pair.games + 1, _PAIR_MEMORY)
    pair.surprise += (pair.last - pair.surprise) / (pair.games + 1)


@compiled
def play(models: Any, items: Any, slots: Any, scratches: Any, rows: Any) -> None:
    for at in range(len(rows)):
        row = rows[at]
        row.log_odds = look(models, items, slots, scratches, row.first, row.second, row.neutral, row.time)
        learn(models, items, slots, scratches, row.sign, row.margin)
