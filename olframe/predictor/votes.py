"""The Bradley-Terry fit of a set of votes, with Davidson's ties.

For a lead d, a win, a draw and a loss have chances in the ratio e^(d/2) : ν : e^(-d/2). The skills have a
Gaussian prior, which keeps an unbeaten name's finite, and whose variance is fitted too. No step depends on
the order of the rows or on the names.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

from olframe.base.aliases import Floats
from olframe.data.contests import Contests
from olframe.data.values import TEXT

MOST_JOINT = 2000
"""With more unknowns than this, each one's variance is found as if the others were known."""

_USUAL_VARIANCE, _USUAL_WEIGHT, _WIDEST = 1.0, 3.0, 25.0  # the weight is in names
_LONGEST_STEP, _MOST_STEPS, _SUREST = 2.0, 200, 30.0
_MANY_ROWS, _EXACT, _ROUGH = 200_000, 1e-9, 1e-2


class Fit:
    """The ``skills`` of all the names, in log-odds, with the named columns of each side held equal."""

    def __init__(self, rows: Contests, held_equal: Sequence[str] = ()) -> None:
        self._names = len(rows.names)
        self._has_played = np.bincount(rows["item"], minlength=self._names) > 0
        pairs, outcomes = rows.pairs, rows.outcomes.astype(np.float64)
        self._counts, self._margins = np.ones(len(rows)), outcomes
        if not held_equal:  # all that matters of a pair is how often it met, and who led by how much
            low, high = pairs.min(axis=1), pairs.max(axis=1)
            keys, at = np.unique(low.astype(np.int64) << 32 | high, return_inverse=True)
            self._margins = np.bincount(at, np.where(pairs[:, 0] == low, outcomes, -outcomes)).astype(float)
            self._counts, pairs = np.bincount(at).astype(np.float64), np.c_[keys >> 32, keys & 0xFFFFFFFF]
        parts = [_contrasts(pairs, self._names), *(part for name in held_equal for part in _gaps(rows, name))]
        self._design = sparse.hstack(parts, format="csr") if held_equal else parts[0]
        self._solve(int((outcomes == 0).sum()))

    def _solve(self, draws: int) -> None:
        """Newton's method on the skills, with a step for ν and for the prior's variance after each."""
        design, squares, n, counts = self._design, self._design.power(2), self._names, self._counts
        self._means, self._prior = means, prior = np.zeros(design.shape[1]), np.ones(design.shape[1])
        tie, total = 2 * draws / (counts.sum() - draws + 1), counts.sum()
        tolerance = _EXACT if len(counts) < _MANY_ROWS else _ROUGH
        for _ in range(_MOST_STEPS):
            win = np.exp(np.clip(design @ means, -_SUREST, _SUREST) / 2)
            share = 1 / (win + 1 / win + tie)
            expected, drawn = (win - 1 / win) * share, tie * share
            self._weights = weights = counts * (1 - drawn - expected**2) / 4
            known = squares.T @ weights
            pull = design.T @ (self._margins - counts * expected) / 2 - prior * means
            step = _newton_step(design, weights, prior, known + prior, pull)
            means += np.clip(step, -_LONGEST_STEP, _LONGEST_STEP)
            self._variances = 1 / (known + prior)[:n]
            if np.abs(step).max() < tolerance:
                break
            settled = known[:n] @ self._variances
            # The likeliest skills lie closer together than the true ones, the more so the less is known.
            squared = means[:n] ** 2 @ (1 + math.pi / 8 * np.minimum(self._variances, 1))
            spread = (_USUAL_WEIGHT * _USUAL_VARIANCE + squared) / (_USUAL_WEIGHT + settled)
            prior[:n] = 1 / min(spread, _WIDEST)
            if draws:  # one decided result is imagined, so that ν stays finite
                mean = counts @ drawn + tie / (2 + tie)
                tie *= draws / (total + 1 - draws) * (total + 1 - mean) / mean
        self.skills: Floats = means[:n].round(8).astype(np.float64) + 0.0

    def uncertainties(self) -> Floats:
        """The standard deviation of each skill, less the mean of those of the names that have results."""
        if len(self._means) > MOST_JOINT:
            return np.sqrt(self._variances)
        design, n = self._design, self._names
        curvature = (design.T @ (design * self._weights[:, None])).toarray() + np.diag(self._prior)
        covariance = linalg.inv(curvature)[:n, :n]
        mean = self._has_played
        with_mean = covariance @ mean / mean.sum()
        return np.sqrt(covariance.diagonal() - 2 * with_mean + with_mean[mean].mean()).round(8)

    def log_odds(self, i: int, j: int) -> float:
        """That i beats j on neutral ground, given no draw. A stranger is -1."""
        lead = variance = 0.0
        for item, sign in ((i, 1), (j, -1)):
            lead += sign * self.skills.item(item) if item >= 0 else 0.0
            variance += self._variances.item(item) if item >= 0 else 1 / self._prior.item(0)
        return lead / math.sqrt(1 + math.pi / 8 * variance)


def _newton_step(design: Any, weights: Floats, prior: Floats, diagonal: Floats, pull: Floats) -> Floats:
    across, shape = design.T, (len(pull),) * 2
    curvature = LinearOperator(shape, lambda x: across @ (weights * (design @ x)) + prior * x, dtype=float)
    return cg(curvature, pull, rtol=0.1, M=sparse.diags_array(1 / diagonal))[0]


def _contrasts(pairs: Any, width: int) -> Any:
    """A matrix with +1 in the column of each row's first, and -1 in that of its second."""
    signs, starts = np.tile([1.0, -1.0], len(pairs)), np.arange(0, 2 * len(pairs) + 1, 2, dtype=np.int32)
    return sparse.csr_array((signs, pairs.ravel().astype(np.int32), starts), (len(pairs), width))


def _gaps(rows: Contests, name: str) -> Iterator[Any]:
    """How two sides differ in a column: by the gap of their numbers over the sum, and by each text."""
    values = rows.both(name)
    first, second = np.where(values < TEXT, values, np.nan).T
    with np.errstate(invalid="ignore"):
        gaps = np.nan_to_num((first - second) / (abs(first) + abs(second)))
    if gaps.any():
        yield sparse.csr_array(gaps[:, None] / np.sqrt(np.mean(gaps**2)))
    if (is_text := values >= TEXT).any():
        texts, codes = np.unique(np.where(is_text, values, 0.0).ravel(), return_inverse=True)
        contrasts = _contrasts(codes.reshape(-1, 2), len(texts))
        contrasts.sum_duplicates()
        yield contrasts
