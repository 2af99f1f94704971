"""The splitting solver's inner loop: accelerated Douglas-Rachford steps on a linearised cone.

A symmetric matrix is a vector of its upper entries, in the polyhedron's order. Only differences
from the point of linearisation go through single precision, so its error shrinks with them.
"""

import math

import numpy as np
from numpy.typing import NDArray

from olframe import Floats, Ints
from olframe_logdet.ftrl.stencil import fast_kernel

RIDGE = 1e-5

PLATEAU = 3e-3
"""Steps that change the residual by less than this share of its squared length count for little.

After a large change in W the residual stays constant over a long stretch. Plain steps cross it, but an
extrapolation from differences that are nearly 0 leaps millions of steps in any direction.
"""

Singles = NDArray[np.float32]


@fast_kernel
def project(x: Floats, starts: Ints, totals: Floats, low: float, high: float) -> None:
    """Move x to the nearest point of the polyhedron, by Michelot's method on each simplex."""
    for simplex in range(len(totals)):
        start, stop = np.uint64(starts[simplex]), np.uint64(starts[simplex + 1])
        level, last = -math.inf, stop - start + np.uint64(1)
        while True:
            total, count = 0.0, np.uint64(0)
            for e in range(start, stop):
                total += x[e] if x[e] > level else 0.0
                count += np.uint64(x[e] > level)
            if count >= last or count == 0:
                break
            level, last = (total - totals[simplex]) / count, count
        for e in range(start, stop):
            x[e] = max(x[e] - level, 0.0)
    for rest in range(starts[-1], len(x)):
        x[rest] = min(max(x[rest], low), high)


@fast_kernel
def _dot(left: Singles, right: Singles) -> float:
    total = np.float32(0)
    for e in range(len(left)):
        total += left[e] * right[e]
    return float(total)


@fast_kernel
def _least_squares(gram: Floats, weights: Floats, floor: float) -> None:
    """Solve the normal equations in place, by Cholesky's method, with a ridge of at least ``floor``."""
    used = len(weights)
    factor = np.empty((used, used))
    for a in range(used):
        for b in range(a + 1):
            total = gram[a, b]
            for c in range(b):
                total -= factor[a, c] * factor[b, c]
            if b < a:
                factor[a, b] = total / factor[b, b]
            else:
                factor[a, a] = math.sqrt(max(total, 0.0) + RIDGE * gram[a, a] + floor)
        for c in range(a):
            weights[a] -= factor[a, c] * weights[c]
        weights[a] /= factor[a, a]
    for a in range(used - 1, -1, -1):
        for c in range(a + 1, used):
            weights[a] -= factor[c, a] * weights[c]
        weights[a] /= factor[a, a]


@fast_kernel
def distance(
    cone: Floats, point: Floats, pull: float, starts: Ints, totals: Floats, low: float, high: float
) -> float:
    """‖Π(Y - pull·(S - Y)) - Y‖, which is 0 at a solution; with no pull, Y's distance to the polyhedron."""
    nearest, total = np.empty(len(cone)), 0.0
    for e in range(len(cone)):
        nearest[e] = cone[e] - pull * (point[e] - cone[e])
    project(nearest, starts, totals, low, high)
    for e in range(len(cone)):
        total += (nearest[e] - cone[e]) ** 2
    return math.sqrt(total)


@fast_kernel
def _extrapolate(history: Singles, gram: Floats, used: int, residual: Singles, move: Singles) -> None:
    """Anderson's move: the mixture of the last steps whose residuals cancel best."""
    weights = np.empty(used)
    for slot in range(used):
        weights[slot] = _dot(history[0, slot], residual)
    _least_squares(gram, weights, PLATEAU * _dot(residual, residual) + 1e-30)
    for e in range(len(move)):
        move[e] = residual[e]
    for slot in range(used):
        weight = np.float32(weights[slot])
        for e in range(len(move)):
            move[e] -= weight * history[1, slot, e]


@fast_kernel
def iterate(
    point: Floats,
    cone: Floats,
    anchor: Floats,
    base: Floats,
    V: Singles,
    slopes: Singles,
    places: NDArray[np.uint32],
    polyhedron: tuple[Ints, Floats, float, float],
    history: Singles,
    gram: Floats,
    count: int,
    pull: float,
    goal: float,
    shrink: float,
    most: int,
) -> tuple[float, bool, int]:
    """Seek a fixed point of S ← S + Π(2Y - S) - Y, with Y = base + Vᵀ(slopes ∘ V(S - anchor)Vᵀ)V.

    Stops when :func:`distance` is within ``goal``, or the residual Π(2Y - S) - Y is ``shrink`` times the
    first, or after ``most`` steps. ``history`` holds the latest of ``count`` changes in the residual and in
    the step's result. Leaves S in ``point`` and Y in ``cone``. Returns the first residual's length, whether
    the steps ran out, and the new ``count``.
    """
    (side, size), entries, memory = V.shape, len(point), len(gram)
    square, wide = np.empty((size, size), np.float32), np.empty((side, size), np.float32)
    narrow, flat = np.empty((side, side), np.float32), square.reshape(size * size)
    vectors, nearest = np.empty((3, entries), np.float32), np.empty(entries)
    residual, before, move = vectors[0], vectors[1], vectors[2]
    first, previous = 0.0, math.inf
    for step in range(most + 1):
        for e in range(entries):
            flat[places[0, e]] = flat[places[1, e]] = point[e] - anchor[e]
        np.dot(V, square, wide)
        np.dot(wide, V.T, narrow)
        for a in range(side):
            for b in range(side):
                narrow[a, b] *= slopes[a, b]
        np.dot(narrow, V, wide)
        np.dot(V.T, wide, square)
        for e in range(entries):
            cone[e] = base[e] + flat[places[0, e]]
            nearest[e] = 2 * cone[e] - point[e]
        project(nearest, *polyhedron)
        for e in range(entries):
            residual[e] = nearest[e] - cone[e]
        length = math.sqrt(_dot(residual, residual))
        if step == 0:
            first = length
        elif not length <= 2 * previous:  # the move misled: take the plain step instead, and forget
            for e in range(entries):
                point[e] += before[e] - move[e]
                move[e] = before[e]
            count, previous = 0, math.inf
            continue
        else:
            slot, count = count % memory, count + 1
            for e in range(entries):
                history[0, slot, e] = residual[e] - before[e]
                history[1, slot, e] = move[e] + history[0, slot, e]
            for other in range(min(count, memory)):
                gram[slot, other] = gram[other, slot] = _dot(history[0, slot], history[0, other])
        if length <= shrink * first or (length <= goal and distance(cone, point, pull, *polyhedron) <= goal):
            return first, False, count
        if step < most:
            _extrapolate(history, gram, min(count, memory), residual, move)
            previous = length
            for e in range(entries):
                before[e] = residual[e]
                point[e] += move[e]
    return first, True, count
