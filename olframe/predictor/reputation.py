"""Reputation: the chance that a typical member of a directed network trusts an account.

A rating is positive with the log-odds level + the rater's leniency + the account's standing. All are fitted
at once, under Gaussian priors, with each rating weighed by the square root of its strength.
"""

from typing import Any

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit

from olframe.base.aliases import Floats, Ints
from olframe.data.contests import Contests
from olframe.data.order import starts

_LEVEL_PRECISION = 0.1  # that of every other prior is 1
_STRONGEST = 1e100  # so that no sum overflows


def reputations(rows: Contests) -> Floats:
    """One for each of the rows' names. That of an account which nobody has rated is a newcomer's."""
    n, (raters, rated, ratings) = len(rows.names), _opinions(rows)
    if not len(ratings):
        return np.full(n, 0.5)
    trusts, weights = ratings > 0, np.sqrt(np.abs(ratings))
    weights /= weights.mean()
    precisions = np.append(np.ones(2 * n), _LEVEL_PRECISION)

    def totals(values: Floats) -> Floats:
        return np.concatenate([np.bincount(rated, values, n), np.bincount(raters, values, n), [values.sum()]])

    def log_odds(effects: Floats) -> Floats:
        return effects[rated] + effects[n:][raters] + effects[-1]

    def loss(scaled: Floats) -> tuple[float, Floats]:
        effects = scaled * scales
        chances = expit(log_odds(effects))
        value = precisions @ effects**2 / 2 - weights @ np.log(np.abs(~trusts - chances) + 1e-300)
        return value, scales * (precisions * effects + totals(weights * (chances - trusts)))

    scales = (precisions + totals(weights) / 8) ** -0.5  # so that the loss curves alike in every direction
    options: Any = {"ftol": 1e-13, "gtol": 1e-6, "maxcor": 5}
    effects = scales * minimize(loss, 0 * scales, jac=True, method="L-BFGS-B", options=options).x
    fitted, level = log_odds(effects), effects[-1]
    doubts = 1 / (1 + np.bincount(rated, weights * expit(fitted) * expit(-fitted), n))

    # Distrust is often put more strongly than trust. That must not lower the chance of trust for everyone.
    def excess(shift: float) -> float:
        return (expit(fitted + shift) - trusts).sum() + _LEVEL_PRECISION * (level + shift)

    level += brentq(excess, -100, 100)
    return expit((level + effects[:n]) / np.sqrt(1 + np.pi / 8 * doubts))


def _opinions(rows: Contests) -> tuple[Ints, Ints, Floats]:
    """What each rater last thought of each account: the mean of the last moment's ratings, unless it is 0."""
    keys = rows.pairs[:, 0].astype(np.int64) << 32 | rows.pairs[:, 1]
    times, turns = starts(rows), np.abs(rows["turn"])
    order = np.lexsort((turns, times, keys))
    keys, times, turns = keys[order], times[order], turns[order]
    is_last = np.diff(keys, append=-1) != 0
    pairs = np.cumsum(is_last) - is_last
    is_latest = (times == times[is_last][pairs]) & (turns == turns[is_last][pairs])
    ratings = (rows.outcomes * np.minimum(rows["strength"], _STRONGEST))[order]
    means = np.bincount(pairs, ratings * is_latest) / np.bincount(pairs, is_latest)
    keys = keys[is_last][means != 0]
    return keys >> 32, keys & 0xFFFFFFFF, means[means != 0]
