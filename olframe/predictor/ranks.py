"""Intervals on ranks, from scores and their standard deviations.

If a name's true score is t, its rank is 1 plus a sum of coins, one for each other name, which comes up if
that name is above t. The interval joins the spread of that sum to the spread of its mean as t varies.
"""

import numpy as np
from scipy.special import ndtr

from olframe.base.aliases import Floats, Ints
from olframe.data.contests import Mask

Z = 1.75  # for 95% of ranks, which are whole numbers and so often lie on an interval's end
_GRAIN = 4  # names this close are taken together: a part of a deviation, and of a doubling of it
_AT_ONCE = 256


def rank_intervals(scores: Floats, doubts: Floats, is_ranked: Mask) -> tuple[Ints, Ints]:
    """The best and the worst rank that each name may have among the ranked, at about 95%."""
    doubts = np.maximum(doubts, 1e-9)
    widths = np.round(_GRAIN * np.log2(doubts))
    places = np.round(_GRAIN * scores / 2 ** (widths / _GRAIN))
    cells = np.unique(
        (places.astype(np.int64) << 12) + 2 * widths.astype(np.int64) + is_ranked, return_inverse=True
    )[1]
    sizes, counts = np.bincount(cells), np.bincount(cells, is_ranked)
    means, spreads = np.bincount(cells, scores) / sizes, np.bincount(cells, doubts) / sizes
    ends = np.empty((2, len(sizes)))
    for start in range(0, len(sizes), _AT_ONCE):
        at, shifts = slice(start, start + _AT_ONCE), np.array([[Z], [0], [-Z]])
        above = ndtr((means - (means[at] + shifts * spreads[at])[..., None]) / spreads)
        itself = counts[at] > 0
        high, middle, low = 1 + above @ counts - itself * ndtr(-shifts)
        scatter = Z * np.sqrt(np.maximum((above[1] * (1 - above[1])) @ counts - itself / 4, 0))
        ends[:, at] = middle - np.hypot(middle - high, scatter), middle + np.hypot(low - middle, scatter)
    best, worst = np.rint(ends).astype(np.int64)[:, cells]
    return np.maximum(best, 1), np.minimum(worst, is_ranked.sum() + ~is_ranked)
