"""Learn rounds moment by moment, so that no weight is trained on a result that it could not have known.

The rounds of one moment have no order. Each is forecast by the model as it stood before the moment, and the
regressions are trained on them all. Only then do the items' records absorb the results.

A forecast has three stages: the game's own model of results, then side information, then the odds.
"""

import math
from typing import Any

import olframe
from olframe_auto import mixture
from olframe_auto.compiled import compiled
from olframe_auto.mixture import PLAIN, STAGES
from olframe_auto.pairs import outcome
from olframe_auto.rounds import asked
from olframe_auto.side import kernels as information

SCRATCH = {"even": "f8", "odd": "f8", "twin": "f8", "draw_log_odds": "f8", **information.SCRATCH}
"""How a game weighs what the sides have in common (``even``) and how they differ (``odd``), each 0 or 1, and
whether two sides' effects subtract or add (``twin``, -1 or 1)."""


@compiled
def _place(m: Any, count: int) -> None:
    """Number the sides and members."""
    side = member = 0
    for at in range(count):
        m.rounds[at].start = side
        for _ in range(m.rounds[at].sides):
            m.sides[side].start = member
            side, member = side + 1, member + m.sides[side].members


@compiled
def put_duel(
    m: Any, i: int, j: int, neutral: bool, time: float, sign: float, margin: float, timeless: bool
) -> None:
    """Make this the first round. Assigning to arrays from Python would take longer than learning it."""
    row = m.rounds[0]
    row.sides, row.time, row.neutral, row.draw_odds, row.timeless = 2, time, neutral, math.nan, timeless
    for s in range(2):
        side = m.sides[s]
        side.members, side.place, side.score, m.members[s] = 1, s * sign, (1 - s) * margin, j if s else i


@compiled
def _aims(model: Any, now: Any, row: Any, sides: Any, own: Any, s: int) -> None:
    """What each stage should have said of a side against the rest, from -1 to 1.

    In a larger round it is what the stage said, corrected by the side's mean surprise over its pairs. So the
    step for a duel against the rest follows the gradient of the pairs' log loss.
    """
    side = sides[row.start + s]
    for stage in range(STAGES):
        if row.sides == 2:
            now.aims[stage] = outcome(model, sides[row.start + 1].place - side.place)
        else:
            now.aims[stage] = math.tanh(own.rivals[stage] / 2) + 2 * own.surprises[stage] / own.compared
    side.result = now.aims[PLAIN]


@olframe.kernel(inline="always")
def play_moments(
    recall: Any, look: Any, train: Any, absorb: Any, m: Any, count: int, learns: bool, marks: Any
) -> None:
    """Forecast the first ``count`` rounds by a game's steps, and perhaps learn and mark them."""
    models, rounds, sides, now, start = m.models, m.rounds, m.sides, m.scratches[0], 0
    _place(m, count)
    while start < count:
        stop = start + 1
        while stop < count and rounds[stop - 1].continues:
            stop += 1
        was = int(learns and (stop - start > 1 or rounds[start].sides > 2))
        if was:
            models[1] = models[0]
            for c in range(len(m.columns)):
                m.columns[c].opening = m.columns[c].learned
        mixture.begin(now)
        for at in range(start, stop):
            row = rounds[at]
            recall(m, models[was], row, True)
            if len(m.columns):
                information.recall(m, row, was, False)
            # One loop, so that each step is compiled once: forecast each side, and then train on each.
            for turn in range(asked(row) * (1 + learns)):
                s, is_training = turn % asked(row), turn >= asked(row)
                own = m.profiles[s]
                if not is_training or row.sides > 2:
                    _unchanged(row, sides[row.start + s], own, now, look(m, models[was], row, s))
                    if len(m.columns):
                        information.look(m, models[was], row, s, was)
                if turn == asked(row) - 1:
                    mixture.forecast(models[was], now, m.profiles, row, sides)
                    if learns:
                        trust = models[0].trust
                        mixture.score(
                            models[0], trust, now, m.profiles, row, sides, marks[min(at, len(marks) - 1)]
                        )
                if is_training and own.compared:
                    _aims(models[0], now, row, sides, own, s)
                    train(m, row, s, at > start or s > 0)
                    if len(m.columns):
                        information.train(m, row, at > start or s > 0)
        if learns:
            mixture.end(models[0], now)
            for at in range(start, stop):
                if stop - start > 1:
                    recall(m, models[0], rounds[at], False)
                if len(m.columns):
                    information.absorb(m, rounds[at])
                absorb(m, rounds[at])
        start = stop


@compiled
def _unchanged(row: Any, side: Any, own: Any, now: Any, log_odds: float) -> None:
    """Let every later stage say what the first one did."""
    side.plain, side.result, row.plain_draw = log_odds, 0.0, now.draw_log_odds
    draw, now.has_odds, now.has_draw_odds = 1 / (1 + math.exp(-now.draw_log_odds)), False, False
    for e in range(mixture.ODDS + 1):
        own.rivals[e], now.draws[e] = log_odds, draw
