"""The learner's matrix Σ, over the items that have been seen."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg import get_blas_funcs

from olframe_logdet.omd.sigma_kernels import PANEL, Array, place, read_two

SMALL = {"f": PANEL, "c": PANEL // 2}
"""Up to this side, real or complex, each change is applied at once."""

_MOST_HELD = 64
_place: Any = getattr(place, "py_func", place)  # exact for any size, and needs no compiling


def _width(side: int) -> int:
    """The side rounded up to whole panels."""
    return -(-side // PANEL) * PANEL


class Sigma:
    """A Hermitian matrix that starts at Σ₀, gains items and takes low-rank changes.

    Σ₀ is the covariance of xᵢ = z·1 + εᵢ, where each item's εᵢ has the covariance ``own`` and z has the
    variance ``shared``. A round changes Σ⁻¹ only among items that have been seen, so for any other item
    that equation still holds. Row 0 is therefore kept for z, unless ``shared`` is 0, and a new item's rows
    are copies of it.

    Only the lower triangle is stored, and it grows in place. A large matrix holds changes back, to apply
    many in one matrix product. A kernel writes its change after the first ``held`` of ``pending`` and, if
    ``delayed`` is false, applies it; otherwise its caller then calls :meth:`hold`.
    """

    def __init__(self, own: Array, shared: float = 0.0) -> None:
        self.own, self.shared = own, shared
        self.first = 1 if shared else 0
        self.side = self.held = 0
        self.delayed = False
        self.panels = np.zeros(0, own.dtype)
        self.pending = np.zeros((2, 0, 0), own.dtype)
        self._extend(self.first)
        self.panels[: self.first] = shared

    def bytes_for(self, items: int) -> int:
        """The most memory that is in use with this many items."""
        side = self.first + items * len(self.own)
        return self.own.itemsize * (_place(_width(side), 0) + 4 * self._batch(side) * _width(side))

    def _batch(self, side: int) -> int:
        """The rank that is held back: a whole number of rounds."""
        one_round = 2 * len(self.own)
        wanted = min(max(side // 12, 32), _MOST_HELD) if side > SMALL[self.own.dtype.kind] else 0
        return one_round * max(1, wanted // one_round)

    def _extend(self, side: int) -> None:
        if _place(_width(side), 0) > len(self.panels):
            # No view of the panels outlives a method, so they can be reallocated without a second copy.
            self.panels = np.require(self.panels, requirements="O")
            self.panels.resize(_place(_width(side), 0), refcheck=False)
        shape = (2, self._batch(side), _width(side))
        if shape != self.pending.shape:
            kept = self.pending[:, : self.held, : self.side]
            self.pending = np.zeros(shape, self.own.dtype)
            self.pending[:, : self.held, : self.side] = kept
        self.side, self.delayed = side, side > SMALL[self.own.dtype.kind]

    def append(self) -> int:
        """Add an item, and return its first row."""
        old = self.side
        self._extend(old + len(self.own))
        if self.shared:
            z = self.panels[_place(np.arange(old), 0)]
            self.pending[:, : self.held, old : self.side] = self.pending[:, : self.held, :1]
        for label, own in enumerate(self.own):
            row = self._stored(old + label)
            row[old:] = own[: label + 1]
            if self.shared:
                row[:old] = z
                row[old:] += z[0]
        return old

    def rounds_to_flush(self) -> float:
        """How many more changes can be written before :meth:`hold` must be called."""
        return (self.pending.shape[1] - self.held) // (2 * len(self.own)) if self.delayed else math.inf

    def hold(self, rounds: int) -> None:
        """Count the changes that a kernel has written, and apply the batch if it is full."""
        self.held += 2 * len(self.own) * rounds
        if self.held == self.pending.shape[1]:
            self._flush()

    def _flush(self) -> None:
        if self.held:
            self._add(*self.pending[:, : self.held])
            self.held = 0

    def _stored(self, row: int) -> Array:
        """A view of a row of the triangle."""
        return self.panels[_place(row, 0) : _place(row, row) + 1 : PANEL]

    def _add(self, left: Array, right: Array) -> None:
        """Σ += leftᵀ·right, on the triangle alone."""
        gemm = get_blas_funcs("gemm", dtype=self.own.dtype)
        columns = np.asfortranarray(right)
        for top in range(0, self.side, PANEL):
            width = min(top + PANEL, self.side)
            panel = self.panels[_place(top, 0) : _place(top, width)].reshape(width, PANEL).T
            gemm(1, left[:, top : top + PANEL].T, columns[:, :width], 1, panel, overwrite_c=True)

    def rows(self, first: int, count: int = 1) -> Array:
        """Consecutive rows of Σ, padded with zeros. Reading changes nothing."""
        out = np.zeros((count + 1, _width(self.side)), self.own.dtype)
        for at in range(0, count, 2):
            i, j = first + at, first + min(at + 1, count - 1)
            read_two(self.panels, self.pending, self.held, self.side, i, j, out[at], out[at + 1])
        return out[:count]

    def shrink(self, g: float) -> None:
        """Σ⁻¹ ← g·Σ⁻¹ + (1 - g)·Σ₀⁻¹, in place.

        Σ₀⁻¹ has one term for z and one for each εᵢ, and adding a few of them is a change of low rank.
        """
        self._flush()
        self.panels /= g
        if self.shared:
            z = self.rows(0)
            self._observe(z, z[:, :1] + self.shared / (1 - g))
        k = len(self.own)
        stride = self.pending.shape[1] // 2 if self.delayed else k * max(1, 32 // k)
        for top in range(self.first, self.side, stride):
            count = min(stride, self.side - top)
            across = self.rows(top, count)
            if self.shared:
                across -= self.rows(0)
            within = across[:, top : top + count] - (across[:, :1] if self.shared else 0)
            self._observe(across, within + np.kron(np.eye(count // k), self.own) / (1 - g))

    def _observe(self, across: Array, within: Array) -> None:
        self._add(-(np.linalg.inv(within) @ across).conj(), across)

    def _triangle(self) -> Iterator[tuple[slice, Array]]:
        """Each stored row, and its place in the packed triangle."""
        for row in range(self.side):
            packed = row * (row + 1) // 2
            yield slice(packed, packed + row + 1), self._stored(row)

    def state(self) -> dict[str, Array]:
        triangle = np.empty(self.side * (self.side + 1) // 2, self.own.dtype)
        for where, row in self._triangle():
            triangle[where] = row
        pending = self.pending[:, : self.held, : self.side].copy()
        return {"triangle": triangle.view(np.float64), "pending": pending.view(np.float64)}

    def load(self, items: int, triangle: Array, pending: Array) -> None:
        """Take what :meth:`state` gave, on a new matrix. Raises ValueError if it does not fit."""
        triangle, pending = (
            np.ascontiguousarray(part, np.float64).view(self.own.dtype) for part in (triangle, pending)
        )
        side = self.first + items * len(self.own)
        _, held, _ = pending.shape
        if (
            triangle.shape != (side * (side + 1) // 2,)
            or pending.shape != (2, held, side)
            or held not in range(0, self._batch(side), 2 * len(self.own))
            or not (np.isfinite(triangle).all() and np.isfinite(pending).all())
        ):
            raise ValueError(f"its matrix is not one over {items} items")
        self._extend(side)
        for where, row in self._triangle():
            row[:] = triangle[where]
        self.held = held
        self.pending[:, :held, :side] = pending
