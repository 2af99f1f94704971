"""Widen the scores' uncertainties by how much skills have been seen to change. This is a heuristic.

Slow drift hardly moves a forecast, so the filters are slow to believe in it; but it can be most of a score's
error. Each name's recent duels are cut into blocks, and each block's surprises under the present scores say
how much better the name then was. Neighbouring blocks of L duels differ by their noise, and by 2qL/3 if a
skill gains the variance q at each duel.
"""

import numpy as np
from numpy.typing import NDArray

from olframe.base.aliases import Floats, Ints

_BLOCK, _BLOCKS, _FEWEST, _SAMPLE = 100, 4, 8, 300_000
_CAUTION = 0.3  # standard errors that are added to the estimate of q
_UNTRACKED, _TRACKED = 0.4, 1.6  # in theory 1/3 for a plain average, and 1 for the best filter


def widened(
    variances: Floats, results: Ints, scores: Floats, pairs: Ints, outcomes: NDArray[np.int8]
) -> Floats:
    """``pairs`` are the duels in the order of play, as positions in ``scores``."""
    kept = np.flatnonzero(pairs.ravel() % (1 + pairs.size // _SAMPLE) == 0)
    kept = kept[np.argsort(pairs.ravel()[kept], kind="stable")]
    own, other = pairs.ravel()[kept], pairs.ravel()[kept ^ 1]
    chances = (1 + np.tanh((scores[own] - scores[other]) / 2)) / 2
    surprises = (1 + outcomes[kept // 2] * (1 - 2 * (kept % 2))) / 2 - chances
    stops = np.searchsorted(own, own, "right")
    lengths = np.minimum((stops - np.searchsorted(own, own)) // 2, _BLOCK)
    blocks = (stops - 1 - np.arange(len(own))) // np.maximum(lengths, 1)
    used = (lengths >= _FEWEST) & (blocks < _BLOCKS)
    if not used.any():
        return variances
    keys, at = np.unique(own[used].astype(np.int64) * (_BLOCKS + 1) + blocks[used], return_inverse=True)
    sizes, known, pull, squares = (
        np.bincount(at, each[used])
        for each in (1.0 * used, chances * (1 - chances) + 1e-9, surprises, surprises**2)
    )
    slopes = (np.diff(keys) == 1) * (sizes[1:] + sizes[:-1]) / 3
    noise, weights = squares / known**2, slopes / (1 / known[1:] + 1 / known[:-1]) ** 2
    excess, precision = np.diff(pull / known) ** 2 - noise[1:] - noise[:-1], weights @ slopes
    drift = max(weights @ excess / precision + _CAUTION * np.sqrt(2 / precision), 0.0)
    tracked = _TRACKED * np.sqrt(drift * sizes.sum() / known.sum())
    return np.maximum(variances, np.minimum(variances + _UNTRACKED * drift * results, tracked))
