"""Learn rounds moment by moment, so that no weight is trained on a result that it could not have known.

The rounds of one moment have no order. The regressions are trained on them all while the items' records
stand as they did before the moment. Only then do the records absorb the results.
"""

from __future__ import annotations

from typing import Any

import olframe
from olframe_common.records import record

ROUND = record(
    first="i8",
    second="i8",
    time="f8",
    sign="f8",
    margin="f8",
    neutral="?",
    timeless="?",
    continues="?",
    log_odds="f8",
    draw="f8",
    lead="f8",
    upset="f8",
    draw_surprise="f8",
)
"""``sign`` is half the difference of the payoffs. ``log_odds`` and ``draw`` are answers, and the last three
fields are notes that ``train`` leaves for ``absorb``."""


@olframe.kernel(inline="always")
def play_moments(
    look: Any, train: Any, recall: Any, absorb: Any, memory: Any, rounds: Any, scored: bool
) -> None:
    """Learn the rounds by a model's four steps, and write what was forecast before each one's moment.

    Unless the rounds are ``scored``, only the sign of ``log_odds`` holds, which saves a pass.
    """
    models, items, slots, scratches = memory
    model, now, start = models[0], scratches[0], 0
    weights, opening = model.main.weights, now.opening_weights
    while start < len(rounds):
        stop = start + 1
        while stop < len(rounds) and rounds[stop - 1].continues:
            stop += 1
        several = stop - start > 1
        for f in range(len(weights) if several else 0):
            opening[f] = weights[f]
        for training in range(0 if scored and several else 1, 2):
            for at in range(start, stop):
                row = rounds[at]
                log_odds = look(models, items, slots, scratches, row.first, row.second, row.neutral, row.time)
                if at == start or not training:
                    row.log_odds, row.draw = log_odds, now.draw_chance
                elif not scored:
                    row.log_odds = 0.0
                    for f in range(len(weights)):
                        row.log_odds += opening[f] * now.main.x[f]
                if training:
                    train(model, items, now, row)
        for at in range(start, stop):
            row = rounds[at]
            if several:
                recall(model, items, now, row.first, row.second, row.neutral, row.time)
            absorb(model, items, slots, now, row)
        start = stop
