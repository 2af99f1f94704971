"""Proven upper bounds on Rel(∅) = E max over f of [f·ε/2 - λ·cut(f)], where ε is a random labeling.

Adding λ·budget also bounds Rel(∅) for the hard budget, since a labeling within it pays no more than that.
"""

from typing import Any

import numpy as np
from scipy.sparse import csgraph

import olframe

_LARGEST_SPECTRUM = 2000
_WEIGHT_CLASSES = 256
_GRID = np.geomspace(1e-4, 1e2, 241)[:, None]


class Complexity:
    """The lesser of two bounds on one graph, for any price λ."""

    def __init__(self, penalties: Any) -> None:
        self._n = penalties.shape[0]
        negated = -penalties  # with 32-bit indices, which older versions of SciPy insist on
        negated.indices, negated.indptr = negated.indices.astype(np.int32), negated.indptr.astype(np.int32)
        heaviest = np.sort(-csgraph.minimum_spanning_tree(negated).data)
        self._components = self._n - len(heaviest)
        # Each run of sorted weights is rounded down to its first, which can only raise the bound.
        starts = np.arange(0, len(heaviest), len(heaviest) // _WEIGHT_CLASSES + 1)
        self._weights, self._counts = heaviest[starts], np.diff(starts, append=len(heaviest))
        self._spectrum = None
        if self._n <= _LARGEST_SPECTRUM:
            self._spectrum = np.maximum(np.linalg.eigvalsh(csgraph.laplacian(penalties).toarray()), 0)

    def at(self, price: float) -> float:
        return min(self._n / 2, self._by_counting(price), self._by_spectrum(price))

    def best_price(self, budget: float) -> tuple[float, float]:
        """The λ on a grid that minimises the bound plus λ·budget, and that sum."""
        prices: olframe.Floats = np.geomspace(1e-3, 1e3, 97) / np.median(self._weights)
        total, price = min((self.at(price) + price * budget, price) for price in prices.tolist())
        return price, total

    def _by_counting(self, price: float) -> float:
        """A soft maximum at each temperature 1/η. Its sum over f factorises on a spanning forest."""
        eta = _GRID[:, 0]
        labelings = (
            self._components * np.log(2) + np.log1p(np.exp(-_GRID * price * self._weights)) @ self._counts
        )
        return float(((self._n * np.log(np.cosh(eta / 2)) + labelings) / eta).min())

    def _by_spectrum(self, price: float) -> float:
        """Add μ(n - f·f), which is 0 on labelings, and maximise over real f: μn + tr(λL/4 + μI)⁻¹/16."""
        if self._spectrum is None:
            return np.inf
        traces = (1 / (price * self._spectrum / 4 + _GRID)).sum(axis=1)
        return float((_GRID[:, 0] * self._n + traces / 16).min())
