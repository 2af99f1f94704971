"""Put a labeling and a certificate together."""

import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.comparator.totals import Best

EXACT = "exact"
SEMIDEFINITE = "local search to SDP certificate"
CYCLES = "local search to cycle certificate"
CEILING = "local search to each query's best outcome"


def bracket(n: int, used: Ints, labels: Ints, lower: float, upper: float, method: str) -> Best:
    """``labels`` belongs to the items ``used``; those that never occurred get label 0."""
    labeling = np.zeros(n, dtype=np.int64)
    labeling[used] = labels
    return Best(lower, lower, EXACT, labeling) if upper <= lower else Best(lower, upper, method, labeling)


def grain(values: Floats) -> float:
    """The greatest common divisor of whole numbers, such as 2 where payoffs are ±1; 0 for any others."""
    if (values != np.rint(values)).any():
        return 0.0
    return float(np.gcd.reduce(values.astype(np.int64), axis=None))


def tighten(lower: float, upper: float, differences: Floats) -> float:
    """The upper end, or ``lower`` if no payoff can lie between the two.

    Two labelings' payoffs differ by a sum of the ``differences`` or their negatives, so where those are
    whole numbers, by a multiple of their greatest common divisor.
    """
    rounding = 1e-12 * float(abs(differences).sum())
    return lower if upper - lower < max(grain(differences) * (1 - 1e-6), rounding) else upper
