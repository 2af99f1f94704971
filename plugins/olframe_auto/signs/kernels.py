"""A logistic regression over many cheap predictors of an edge's sign."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import clock, logistic, mixture, moments, pairs
from olframe_auto.clock import away, stamp
from olframe_auto.compiled import compiled, exposed
from olframe_auto.moments import play_moments, put_duel
from olframe_auto.pairs import enter, key_of, slot_of
from olframe_auto.side import kernels as information
from olframe_auto.signs import effects, factors, features, graph
from olframe_auto.signs.effects import STEADY
from olframe_auto.signs.features import BEND, MEAN_UNIT, RECENT_UNIT, SIGN
from olframe_common.records import record

_WEIGHT_DRIFT = 1e-5
_PAIR_MEMORY = 16.0

REGRESSIONS = {"main": SIGN, "bend": BEND}
RIVALS = (*mixture.COMMON, "shared effects", "steady effects", "drifting effects")
_MIXED, _MIXING, _OPINIONS = mixture.fields(len(RIVALS))
_FILTERS = len(mixture.COMMON)
PROFILE, BELIEF = record(**_OPINIONS), record(unused="u1")
MODEL = record(
    **_MIXED,
    **information.MODEL,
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
    **_MIXING,
    **moments.SCRATCH,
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
def recall(m: Any, model: Any, row: Any, is_asked: bool) -> None:
    """Write what is believed of the two items. Where order means nothing, the less played comes first."""
    items, now, first, time = m.items, m.scratches[0], m.sides[row.start].start, row.time
    i, j = m.members[first], m.members[first + 1]
    now.even, now.twin, now.odd = 1.0, 1.0, model.directed and not row.neutral
    if not now.odd and (items[i].games, i) > (items[j].games, j):
        i, j = j, i
    a, b = items[i], items[j]
    now.first, now.second, now.time = i, j, time
    now.gaps[0], now.gaps[1] = away(model, a, time), away(model, b, time)
    effects.look(model, now, a, b)
    graph.gather(items, a, now.sums[0])
    graph.gather(items, b, now.sums[1])
    factors.look(now, a, b)


@compiled
def look(m: Any, model: Any, row: Any, s: int) -> float:
    """The log-odds that the two items agree."""
    items, now, rivals = m.items, m.scratches[0], m.profiles[0].rivals
    i, j = now.first, now.second
    graph.walk(items, now, i, j)
    features.write_sign(now.main.x, now, items[i], items[j], m.slots[slot_of(m.slots, key_of(i, j))])
    features.write_bend(now.bend.x, logistic.forecast(model.main, now.main))
    now.draw_log_odds = math.log((model.draws + 0.1) / (model.rounds - model.draws + 0.9))
    rivals[mixture.BASE_RATES] = mixture.usual_lead(model)
    for f in range(3):
        rivals[_FILTERS + f] = now.effect_log_odds[f]
    return logistic.forecast(model.bend, now.bend)


@compiled
def train(m: Any, row: Any, s: int, is_stale: bool) -> None:
    """Teach the regressions the edge that ``look`` was last asked about."""
    model, now, result = m.models[0], m.scratches[0], m.sides[row.start].result
    if result != 0:
        if is_stale:
            logistic.forecast(model.main, now.main)
            logistic.forecast(model.bend, now.bend)
        logistic.learn(model.main, now.main, result, _WEIGHT_DRIFT)
        logistic.learn(model.bend, now.bend, result, _WEIGHT_DRIFT)


@compiled
def absorb(m: Any, row: Any) -> None:
    """Move the records of the two items last recalled. A draw is only counted."""
    model, items, now = m.models[0], m.items, m.scratches[0]
    i, j, result = now.first, now.second, m.sides[row.start].result
    a, b, pair = items[i], items[j], enter(model, m.slots, i, j)
    pairs.count(model, row, m.sides, m.members)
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


@exposed
def play(
    m: Any,
    count: int,
    learns: bool,
    marks: Any,
    i: int,
    j: int,
    neutral: bool,
    time: float,
    sign: float,
    margin: float,
    timeless: bool,
) -> float:
    """Play ``count`` rounds, or else the duel that is given. Returns the first round's log-odds."""
    if not count:
        put_duel(m, i, j, neutral, time, sign, margin, timeless)
    play_moments(recall, look, train, absorb, m, max(count, 1), learns, marks)
    return m.rounds[0].log_odds
