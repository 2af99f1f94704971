"""A logistic regression over many cheap predictors of an edge's sign."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import clock, logistic, pairs
from olframe_auto.clock import away, stamp
from olframe_auto.compiled import compiled, record
from olframe_auto.logistic import absorb, loosen, weigh
from olframe_auto.pairs import enter, key_of, outcome, slot_of
from olframe_auto.signs import effects, factors, graph
from olframe_auto.signs.effects import DRIFTING, SHARED, STEADY

# Each feature, with the mean and variance of its weight: first those of the pair, then those of each end.
_OF_THE_PAIR = {
    "one": (0.0, 0.3),
    "the last sign": (0.4, 0.7),
    "the last sign in this order": (0.4, 0.7),
    "the last sign in the other order": (0.4, 0.7),
    "the mean sign": (0.5, 1.0),
    "the log-odds from shared effects": (0.25, 0.05),
    "the effects in the other roles": (0.0, 0.02),
    "the low-rank estimate of the sign": (1.5, 1.0),
    "the low-rank estimate of the surprise": (0.5, 0.5),
    "walks of two steps": (1.0, 0.5),
    "walks of three steps": (0.8, 0.5),
    "common neighbours": (0.0, 0.03),
    "the factors of the two roles": (0.15, 0.1),
    "the quick factors": (0.0, 0.1),
    "the recent sign in this order": (0.0, 0.5),
}
_OF_EACH_END = {
    "the steady effect": (0.2, 0.05),
    "the drifting effect": (0.05, 0.05),
    "the latest surprises": (0.0, 0.1),
    "the recent surprises in this role": (0.0, 0.1),
    "how often its edges of this sign have just changed": (0.0, 0.2),
    "experience": (0.0, 0.005),
    "being new": (0.0, 0.1),
    "time away": (0.0, 0.003),
}
_MEANS, _VARIANCES = np.array([*_OF_THE_PAIR.values(), *2 * [*_OF_EACH_END.values()]]).T.copy()
FEATURES, _PAIR_FEATURES, _END_FEATURES = len(_MEANS), len(_OF_THE_PAIR), len(_OF_EACH_END)
_WEIGHT_DRIFT = 1e-5
# A second regression bends the log-odds z, since real signs are seldom as sure as a sum of evidence says.
# Its features are z clipped at each of these sizes.
_BENDS = np.array([0.7, 1.5, 3.0, np.inf])
_BEND_MEANS, _BEND_VARIANCES = np.array([0.0, 0.0, 0.0, 1.0]), np.array([0.02, 0.02, 0.02, 0.01])
BENDS = len(_BENDS)
_PAIR_MEMORY = 16.0
MEAN_UNIT, _RECENT_UNIT = 32767, 127

MODEL = record(
    **pairs.COUNTS,
    **clock.MODEL,
    **effects.MODEL,
    weights=("f8", FEATURES),
    covariance=("f8", (FEATURES, FEATURES)),
    bend_weights=("f8", BENDS),
    bend_covariance=("f8", (BENDS, BENDS)),
    draws="i8",
    repulsion="f8",
    directed="u1",
)
ITEM = record(
    **clock.ITEM,
    **effects.ITEM,
    latest="f4",
    recent=("f4", 2),
    changes=("f4", 2),
    **graph.ITEM,
    **factors.ITEM,
)
# ``last`` is the last sign with the higher-numbered item first, with the lower first, and in either order.
# ``recent`` is a moving average for each order. The means are whole numbers so that a pair takes 16 bytes.
PAIR = record(key="i8", mean="i2", recent=("i1", 2), last=("i1", 3), games="u1")
SCRATCH = record(
    first="i8",
    second="i8",
    time="f8",
    gaps=("f8", 2),
    log_odds="f8",
    variance="f8",
    x=("f8", FEATURES),
    spread=("f8", FEATURES),
    bent=("f8", BENDS),
    bend_spread=("f8", BENDS),
    bent_log_odds="f8",
    bend_variance="f8",
    **effects.SCRATCH,
    **graph.SCRATCH,
    **factors.SCRATCH,
)


def new_model(game: olframe.Game) -> NDArray[np.void]:
    model = np.zeros(1, MODEL)
    model["directed"] = game.directed
    model["repulsion"] = 1 / (game.k - 1)  # k clusters are furthest apart at inner products of -1/(k - 1)
    logistic.start(model, _MEANS, _VARIANCES)
    logistic.start(model, _BEND_MEANS, _BEND_VARIANCES, "bend_")
    return model


@compiled
def look(
    models: Any, items: Any, slots: Any, scratches: Any, i: int, j: int, neutral: bool, time: float
) -> float:
    """The log-odds that ``i`` and ``j`` agree. Where order means nothing, the less played comes first."""
    model, now = models[0], scratches[0]
    if (neutral or not model.directed) and (items[i].games, i) > (items[j].games, j):
        i, j = j, i
    a, b, x = items[i], items[j], now.x
    pair = slots[slot_of(slots, key_of(i, j))]
    now.first, now.second, now.time = i, j, time
    now.gaps[0], now.gaps[1] = away(model, a, time), away(model, b, time)
    effects.look(model, now, a, b)
    first, second = now.sums[0], now.sums[1]
    graph.gather(items, a, first)
    graph.gather(items, b, second)
    last = pair.last[2]
    x[0], x[1], x[2], x[3] = 1.0, last, pair.last[int(i < j)], pair.last[int(i > j)]
    x[4] = pair.mean / MEAN_UNIT
    x[5] = now.effect_log_odds[SHARED]
    x[6] = now.scale[STEADY] * (a.effect[STEADY, 1] + b.effect[STEADY, 0])
    x[7], x[8] = graph.agreement(first, second, graph.SIGN), graph.agreement(first, second, graph.SURPRISE)
    x[9], x[10], common = graph.walks(items, now, i, j)
    x[11] = math.log(1 + common)
    factors.look(now, a, b)
    x[12], x[13] = now.products[factors.ROLES], now.products[factors.QUICK]
    x[14] = pair.recent[int(i < j)] / _RECENT_UNIT
    for end in range(2):
        item, gaps, at = b if end else a, now.gaps[end], _PAIR_FEATURES + end * _END_FEATURES
        x[at] = now.scale[STEADY] * item.effect[STEADY, end]
        x[at + 1] = now.scale[DRIFTING] * item.effect[DRIFTING, end]
        x[at + 2] = item.latest / (1 + gaps)
        x[at + 3] = item.recent[end] / (1 + 0.1 * gaps)
        x[at + 4] = -3.0 * last * item.changes[int(last > 0)]
        x[at + 5] = math.log(1.0 + item.games)
        x[at + 6] = item.games == 0
        x[at + 7] = math.log(0.05 + min(gaps, 100.0))
    now.log_odds, now.variance = weigh(model.weights, model.covariance, x, now.spread)
    for at in range(BENDS):
        now.bent[at] = max(-_BENDS[at], min(_BENDS[at], now.log_odds))
    now.bent_log_odds, now.bend_variance = weigh(
        model.bend_weights, model.bend_covariance, now.bent, now.bend_spread
    )
    return now.bent_log_odds


@compiled
def learn(models: Any, items: Any, slots: Any, scratches: Any, sign: float, margin: float) -> None:
    """Learn the edge that ``look`` was last asked about. A draw is only counted."""
    model, now = models[0], scratches[0]
    i, j, result = now.first, now.second, outcome(model, sign)
    a, b, pair = items[i], items[j], enter(model, slots, i, j)
    if result == 0:
        model.draws += 1
        return
    absorb(model.weights, model.covariance, now.spread, now.log_odds, now.variance, result)
    absorb(
        model.bend_weights,
        model.bend_covariance,
        now.bend_spread,
        now.bent_log_odds,
        now.bend_variance,
        result,
    )
    loosen(model.bend_covariance, _BEND_VARIANCES, _WEIGHT_DRIFT)
    loosen(model.covariance, _VARIANCES, _WEIGHT_DRIFT)
    effects.learn(model, now, a, b, result)
    surprise = result + 1 - 2 / (1 + math.exp(-now.effect_log_odds[STEADY]))
    last, new = pair.last[2], 1 if result > 0 else -1
    for end in range(2):
        item, at = b if end else a, _PAIR_FEATURES + end * _END_FEATURES
        item.latest = 0.5 * now.x[at + 2] + 0.5 * surprise
        item.recent[end] = 0.8 * now.x[at + 3] + 0.2 * surprise
        if last != 0:
            item.changes[int(last > 0)] += 0.3 * ((new != last) - item.changes[int(last > 0)])
        if item.games == 0:
            graph.arrive(item, model.arrivals, now.sums[end])
            factors.arrive(item, model.arrivals)
            model.arrivals += 1
        stamp(model, item, now.time)
    factors.learn(now, a, b, now.effect_log_odds[STEADY], result)
    pair.recent[int(i < j)] += int((_RECENT_UNIT * result - pair.recent[int(i < j)]) / 4)
    pair.last[2] = pair.last[int(i < j)] = new
    pair.games = min(pair.games + 1, _PAIR_MEMORY)
    pair.mean += int((MEAN_UNIT * result - pair.mean) / (pair.games + 1))

    weight = result if result > 0 else result * model.repulsion
    leader = int(a.games > b.games)  # the less settled item moves first
    for end in (leader, 1 - leader):
        graph.link(items, b if end else a, i if end else j, weight, surprise, now.sums[end])
    for end in (leader, 1 - leader):
        graph.ripple(items, b if end else a, now.sums[2])


@compiled
def play(models: Any, items: Any, slots: Any, scratches: Any, rows: Any) -> None:
    for at in range(len(rows)):
        row = rows[at]
        row.log_odds = look(models, items, slots, scratches, row.first, row.second, row.neutral, row.time)
        learn(models, items, slots, scratches, row.sign, row.margin)
