"""A logistic regression over many cheap predictors of an edge's sign."""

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

_MEANS, _VARIANCES = np.array([[0, 1], [1, 1], [1, 1], [0, 1], [0, 1], [2, 1.0]]).T.copy()
FEATURES = len(_MEANS)
RANK, NEIGHBOURS = 16, 32
MODEL = record(
    **pairs.COUNTS,
    **clock.MODEL,
    weights=("f8", FEATURES),
    covariance=("f8", (FEATURES, FEATURES)),
    draws="f8",
    directed="u1",
)
ITEM = record(**clock.ITEM, side=("f4", RANK), neighbours=("i4", NEIGHBOURS), mean=("f4", 2))
PAIR = record(key="i8", last=("f4", 2))
SCRATCH = record(
    first="i8",
    second="i8",
    time="f8",
    log_odds="f8",
    variance="f8",
    x=("f8", FEATURES),
    spread=("f8", FEATURES),
)


def new_model(game: olframe.Game) -> NDArray[np.void]:
    model = np.zeros(1, MODEL)
    model["directed"] = game.directed
    logistic.start(model, _MEANS, _VARIANCES)
    return model


@compiled
def look(
    models: Any, items: Any, slots: Any, scratches: Any, i: int, j: int, neutral: bool, time: float
) -> float:
    model, now = models[0], scratches[0]
    if not model.directed and i > j:
        i, j = j, i
    a, b, x = items[i], items[j], now.x
    now.first, now.second, now.time = i, j, time
    pair = slots[slot_of(slots, key_of(i, j))]
    x[0], x[1], x[2], x[3], x[4], x[5] = (
        1.0,
        pair.last[int(i < j)],
        pair.last[int(i > j)],
        a.mean[0],
        b.mean[1],
        0.0,
    )
    for c in range(RANK):
        x[5] += a.side[c] * b.side[c]
    now.log_odds, now.variance = weigh(model.weights, model.covariance, x, now.spread)
    return now.log_odds


@compiled
def learn(models: Any, items: Any, slots: Any, scratches: Any, sign: float, margin: float) -> None:
    model, now = models[0], scratches[0]
    i, j, result = now.first, now.second, outcome(model, sign)
    pair = enter(model, slots, i, j)
    if result == 0:
        model.draws += 1
        return
    absorb(model.weights, model.covariance, now.spread, now.log_odds, now.variance, result)
    pair.last[int(i < j)] = result
    for end in range(2):
        item, other = (items[j], i) if end else (items[i], j)
        item.mean[end] += 0.2 * (result - item.mean[end])
        item.neighbours[item.games % NEIGHBOURS] = other + 1 if result > 0 else -other - 1
        stamp(model, item, now.time)
        length = 1e-30
        for c in range(RANK):
            total = 0.01 * coin(scrambled(other), c)
            for at in range(min(item.games, NEIGHBOURS)):
                total += np.sign(item.neighbours[at]) * items[abs(item.neighbours[at]) - 1].side[c]
            item.side[c] = total
            length += total**2
        for c in range(RANK):
            item.side[c] /= math.sqrt(length)


@compiled
def play(models: Any, items: Any, slots: Any, scratches: Any, rows: Any) -> None:
    for at in range(len(rows)):
        row = rows[at]
        row.log_odds = look(models, items, slots, scratches, row.first, row.second, row.neutral, row.time)
        learn(models, items, slots, scratches, row.sign, row.margin)
