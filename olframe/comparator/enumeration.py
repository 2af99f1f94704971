"""The payoff of every labeling at once, for games of at most 2²⁴ labelings."""

import functools

import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.comparator.totals import Totals

_LARGEST_STEP = 32


def is_quick(n: int, k: int, quick: bool) -> bool:
    return n <= 24 and k**n <= 2 ** (22 if quick else 24)


@functools.cache
def _summing(k: int, items: int) -> Floats:
    """For several items at once, the matrix that adds the entry of label 0 to every other label's."""
    one = np.eye(k)
    one[0] = 1
    return one if items == 1 else np.asarray(np.kron(one, _summing(k, items - 1)), dtype=np.float64)


def enumerate_labelings(n: int, totals: Totals) -> Ints:
    """The best labeling of items 0 to n-1, for payoff tables of shape ``(k,) * r``.

    Write each table in differences from label 0. Its terms then fall at the labelings that give label 0 to
    every item outside the query, and a running sum along each item's axis spreads them to all the others.
    The cost is n·kⁿ, however many queries there are.
    """
    terms = totals.sums.copy()
    k, r = terms.shape[1], terms.ndim - 1
    for axis in range(1, r + 1):
        along = np.moveaxis(terms, axis, 0)
        along[1:] -= along[0]
    places = k ** (n - 1 - totals.queries) @ np.indices((k,) * r).reshape(r, -1)
    payoffs = np.asarray(np.bincount(places.ravel(), terms.ravel(), k**n), dtype=np.float64)
    at_once = max(1, int(np.log(_LARGEST_STEP + 0.5) / np.log(k)))
    for done in range(0, n, at_once):  # each product sums along the leading axes and moves them to the end
        items = min(at_once, n - done)
        payoffs = payoffs.reshape(k**items, -1).T @ _summing(k, items)
    return np.array(np.unravel_index(payoffs.argmax(), (k,) * n))
