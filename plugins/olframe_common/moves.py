"""Checks on what a caller hands to a learner."""

from typing import Any

import numpy as np

import olframe


def bad_query(items: Any, n: int) -> olframe.InputError:
    return olframe.InputError(f"a query is 2 distinct items from 0 to {n - 1}; got {items!r}")


def bad_payoff(payoff: Any, shape: tuple[int, ...] = (2,)) -> olframe.InputError:
    return olframe.InputError(f"a payoff is an array of shape {shape} within [-1, 1]; got {payoff!r}")


def payoffs_of(payoffs: Any, shape: tuple[int, ...]) -> olframe.Floats:
    try:
        table = np.asarray(payoffs, np.float64)
    except TypeError, ValueError:
        raise bad_payoff(payoffs, shape) from None
    if table.shape != shape or not np.abs(table).max() <= 1:
        raise bad_payoff(payoffs, shape)
    return table
