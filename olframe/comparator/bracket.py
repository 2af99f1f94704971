"""Put a labeling and a certificate together."""

import numpy as np

from olframe.comparator.totals import Best
from olframe.protocols import Floats, Ints

EXACT = "exact"
SEMIDEFINITE = "local search to SDP certificate"
CYCLES = "local search to cycle certificate"
CEILING = "local search to each query's best outcome"


def bracket(n: int, used: Ints, labels: Ints, lower: float, upper: float, method: str) -> Best:
    """``labels`` belongs to the items ``used``; those that never occurred get label 0."""
    labeling = np.zeros(n, dtype=np.int64)
    labeling[used] = labels
    return Best(lower, lower, EXACT, labeling) if upper <= lower else Best(lower, upper, method, labeling)


def tighten(lower: float, upper: float, differences: Floats) -> float:
    """The upper end, or ``lower`` if no payoff can lie between the two.

    Two labelings' payoffs differ by a sum of the ``differences`` or their negatives, so where those are
    whole numbers, by a multiple of their greatest common divisor.
    """
    whole = np.rint(differences)
    step = float(np.gcd.reduce(whole.astype(np.int64), axis=None)) if (whole == differences).all() else 0.0
    rounding = 1e-12 * float(abs(differences).sum())
    return lower if upper - lower < max(step * (1 - 1e-6), rounding) else upper
