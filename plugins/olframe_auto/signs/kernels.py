"""A logistic regression over many cheap predictors of an edge's sign."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import clock, logistic, moments, pairs
from olframe_auto.clock import away, stamp
from olframe_auto.compiled import compiled
from olframe_auto.moments import play_moments
from olframe_auto.pairs import enter, key_of, outcome, slot_of
from olframe_auto.signs import effects, factors, features, graph
from olframe_auto.signs.effects import STEADY
from olframe_auto.signs.features import BEND, MEAN_UNIT, RECENT_UNIT, SIGN
from olframe_common.records import record

_WEIGHT_DRIFT = 1e-5
_PAIR_MEMORY = 16.0

REGRESSIONS = {"main": SIGN, "bend": BEND}
MODEL = record(
    **pairs.COUNTS,
    **clock.MODEL,
    **effects.MODEL,
    main=logistic.regression(SIGN),
    bend=logistic.regression(BEND),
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
    main=logistic.case(SIGN),
    bend=logistic.case(BEND),
    draw_chance="f8",
    opening_weights=("f8", len(SIGN)),
    round=moments.ROUND,
    **effects.SCRATCH,
    **graph.SCRATCH,
    **factors.SCRATCH,
)


def new_model(game: olframe.Game) -> NDArray[np.void]:
    model = np.zeros(1, MODEL)
    model["directed"] = game.directed
    model["repulsion"] = 1 / (game.k - 1)  # k clusters are furthest apart at inner products of -1/(k - 1)
    for name, regression in REGRESSIONS.items():
        logistic.start(model[name], regression)
    return model


@compiled
def recall(model: Any, items: Any, now: Any, i: int, j: int, neutral: bool, time: float) -> None:
    """Write what is believed of the two items. Where order means nothing, the less played comes first."""
    if (neutral or not model.directed) and (items[i].games, i) > (items[j].games, j):
        i, j = j, i
    a, b = items[i], items[j]
    now.first, now.second, now.time = i, j, time
    now.gaps[0], now.gaps[1] = away(model, a, time), away(model, b, time)
    effects.look(model, now, a, b)
    graph.gather(items, a, now.sums[0])
    graph.gather(items, b, now.sums[1])
    factors.look(now, a, b)


@compiled
def look(
    models: Any, items: Any, slots: Any, scratches: Any, i: int, j: int, neutral: bool, time: float
) -> float:
    """The log-odds that ``i`` and ``j`` agree."""
    model, now = models[0], scratches[0]
    recall(model, items, now, i, j, neutral, time)
    i, j = now.first, now.second
    graph.walk(items, now, i, j)
    features.write_sign(now.main.x, now, items[i], items[j], slots[slot_of(slots, key_of(i, j))])
    features.write_bend(now.bend.x, logistic.forecast(model.main, now.main))
    now.draw_chance = (model.draws + 0.1) / (model.rounds + 1)
    return logistic.forecast(model.bend, now.bend)


@compiled
def train(model: Any, items: Any, now: Any, row: Any) -> None:
    """Teach the regressions the edge that ``look`` was last asked about."""
    result = outcome(model, row.sign)
    if result != 0:
        logistic.learn(model.main, now.main, result, _WEIGHT_DRIFT)
        logistic.learn(model.bend, now.bend, result, _WEIGHT_DRIFT)


@compiled
def absorb(model: Any, items: Any, slots: Any, now: Any, row: Any) -> None:
    """Move the records of the two items last recalled. A draw is only counted."""
    i, j, result = now.first, now.second, outcome(model, row.sign)
    a, b, pair = items[i], items[j], enter(model, slots, i, j, row.timeless)
    if result == 0:
        model.draws += 1
        return
    effects.learn(model, now, a, b, result)
    surprise = result + 1 - 2 / (1 + math.exp(-now.effect_log_odds[STEADY]))
    last, new = pair.last[2], 1 if result > 0 else -1
    for end in range(2):
        item = b if end else a
        if not row.timeless:
            item.latest = 0.5 * features.latest(item, now.gaps[end]) + 0.5 * surprise
            item.recent[end] = 0.8 * features.recent(item, end, now.gaps[end]) + 0.2 * surprise
        if last != 0:
            item.changes[int(last > 0)] += 0.3 * ((new != last) - item.changes[int(last > 0)])
        if item.games == 0:
            graph.arrive(item, model.arrivals, now.sums[end])
            factors.arrive(item, model.arrivals)
            model.arrivals += 1
        stamp(model, item, now.time, row.timeless)
    factors.learn(now, a, b, now.effect_log_odds[STEADY], result)
    pair.recent[int(i < j)] += int((RECENT_UNIT * result - pair.recent[int(i < j)]) / 4)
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
def learn(
    models: Any, items: Any, slots: Any, scratches: Any, sign: float, margin: float, timeless: bool
) -> None:
    """Learn the edge that ``look`` was last asked about, as a moment of its own."""
    now, row = scratches[0], scratches[0].round
    row.sign, row.timeless = sign, timeless
    train(models[0], items, now, row)
    absorb(models[0], items, slots, now, row)


@compiled
def play(models: Any, items: Any, slots: Any, scratches: Any, rounds: Any, scored: bool) -> None:
    play_moments(look, train, recall, absorb, (models, items, slots, scratches), rounds, scored)
