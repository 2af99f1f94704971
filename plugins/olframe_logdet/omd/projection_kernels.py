"""Project on the constraints of one pair with k labels, by Newton's method.

The pair's block is played as M(p) = δI + k·Σ p_ab·vvᵀ, where v = e_a + e_(k+b) and p is the joint
distribution of the two labels. p minimises ⟨J, M(p)⟩ - logdet M(p). Divided by k, that has the gradient
vᵀ(J - W)v and the Hessian H = k·(vᵀWv′)², with W = M⁻¹. Here p is flat: cell a·k + b is the labels (a, b).
"""

import math

import numpy as np

from olframe_common.inverse import invert
from olframe_logdet.omd.dense_kernels import dot, factor, multiply, solve
from olframe_logdet.omd.sigma_kernels import Array, inner, lean, spliced

# Planes of the work arrays.
J, W, CHANGE, PRODUCT, B, B_INVERSE = range(6)
P, SLOPE, STEP, BENT, RESIDUAL, DIRECTION, PLAYED = range(7)
IS_FREE, LISTED = range(2)

_CONVERGED = 1e-6
"""A Newton step of this length, in the Hessian's norm, leaves an error of about its square."""
_MOST_FACTORED = 64
"""With more free cells than this, conjugate gradients beat Cholesky."""
_MOST_STEPS = 500


def work_arrays(k: int) -> tuple[Array, Array, Array, Array, bool | None]:
    """``blocks``, ``vectors``, ``hessian``, ``marks`` and ``many``.

    ``many`` is None where Cholesky always serves, which spares compiling conjugate gradients.
    """
    factored = min(k * k, _MOST_FACTORED)
    return (
        np.zeros((6, 2 * k, 2 * k)),
        np.zeros((7, k * k)),
        np.zeros((factored, factored)),
        np.zeros((2, k * k), dtype=np.int64),
        True if factored < k * k else None,
    )


@inner
def set_block(p: Array, diagonal: float, block: Array) -> None:
    """diagonal·I + k·Σ p_ab·vvᵀ."""
    k = len(block) // 2
    for a in range(2 * k):
        for b in range(2 * k):
            block[a, b] = 0.0
        block[a, a] = diagonal
    for a in range(k):
        for b in range(k):
            mass = k * p[a * k + b]
            block[a, k + b] = block[k + b, a] = mass
            block[a, a] += mass
            block[k + b, k + b] += mass


@inner
def _bend(blocks: Array, direction: Array, out: Array) -> None:
    """H·direction, in O(k³): it is vᵀ·W·(the change in M)·W·v."""
    k, w, half = blocks.shape[1] // 2, blocks[W], blocks[PRODUCT]
    set_block(direction, 0.0, blocks[CHANGE])
    multiply(w, blocks[CHANGE], half)
    diagonal = blocks[CHANGE, 0]
    for a in range(2 * k):
        diagonal[a] = dot(half[a], w[a])
    for a in range(k):
        for b in range(k):
            out[a * k + b] = diagonal[a] + diagonal[k + b] + 2 * dot(half[a], w[k + b])


@inner
def _centre(values: Array, marks: Array) -> float:
    """Keep only the free cells, less their mean. Returns the mean."""
    total, free = 0.0, 0.0
    for cell in range(len(values)):
        total += marks[IS_FREE, cell] * values[cell]
        free += marks[IS_FREE, cell]
    for cell in range(len(values)):
        values[cell] = marks[IS_FREE, cell] * (values[cell] - total / free)
    return total / free


@inner
def _by_cholesky(blocks: Array, vectors: Array, hessian: Array, cells: Array) -> None:
    """Add to the step the move among the free ``cells``, of sum 0, that cancels the residual."""
    k, w, free = blocks.shape[1] // 2, blocks[W], len(cells)
    move, level = vectors[DIRECTION], vectors[BENT]
    for x in range(free):
        a, b = cells[x] // k, k + cells[x] % k
        for y in range(x + 1):
            c, d = cells[y] // k, k + cells[y] % k
            overlap = w[a, c] + w[a, d] + w[b, c] + w[b, d]
            hessian[x, y] = k * overlap * overlap
        move[x], level[x] = vectors[RESIDUAL, cells[x]], 1.0
    factor(hessian, free)
    solve(hessian, free, move)
    solve(hessian, free, level)
    excess, per_level = 0.0, 0.0
    for x in range(free):
        excess += move[x]
        per_level += level[x]
    for x in range(free):
        vectors[STEP, cells[x]] -= move[x] - excess / per_level * level[x]


@inner
def _by_gradients(blocks: Array, vectors: Array, marks: Array) -> None:
    """The same move by conjugate gradients, as exactly as Newton's method needs it."""
    residual, direction, bent = vectors[RESIDUAL], vectors[DIRECTION], vectors[BENT]
    _centre(residual, marks)
    size = dot(residual, residual)
    enough, kept = 1e-10 * size + 1e-28, 0.0
    for _ in range(_MOST_STEPS):
        if not size > enough:
            break
        for cell in range(len(residual)):
            direction[cell] = kept * direction[cell] - residual[cell] if kept else -residual[cell]
        _bend(blocks, direction, bent)
        length = size / dot(direction, bent)
        for cell in range(len(residual)):
            vectors[STEP, cell] += length * direction[cell]
            residual[cell] += length * bent[cell]
        _centre(residual, marks)
        kept = dot(residual, residual) / size
        size *= kept


@inner
def _model_slope(blocks: Array, vectors: Array) -> None:
    """Set the residual to the quadratic model's gradient at the end of the step."""
    _bend(blocks, vectors[STEP], vectors[BENT])
    for cell in range(vectors.shape[1]):
        vectors[RESIDUAL, cell] = vectors[SLOPE, cell] + vectors[BENT, cell]


@spliced
def _step_on_face(blocks: Array, vectors: Array, hessian: Array, marks: Array, many: bool | None) -> None:
    """Step to the quadratic model's minimum over the distributions where only free cells have mass."""
    free, released = 0, 0.0
    for cell in range(vectors.shape[1]):
        vectors[RESIDUAL, cell] = vectors[SLOPE, cell]
        if marks[IS_FREE, cell]:
            marks[LISTED, free] = cell
            free += 1
        else:
            released += vectors[P, cell]
    for cell in range(vectors.shape[1]):
        vectors[STEP, cell] = released / free if marks[IS_FREE, cell] else -vectors[P, cell]
    if released:
        _model_slope(blocks, vectors)
    if many is not None and free > _MOST_FACTORED:
        _by_gradients(blocks, vectors, marks)
    else:
        _by_cholesky(blocks, vectors, hessian, marks[LISTED, :free])
    _model_slope(blocks, vectors)


@spliced
def _step_on_simplex(blocks: Array, vectors: Array, hessian: Array, marks: Array, many: bool | None) -> bool:
    """Step to the quadratic model's minimum over all distributions. Returns whether it could.

    This is block principal pivoting: every cell that breaks an optimality condition changes sides. When that
    stops reducing their number, only the first does, which cannot cycle.
    """
    cells, residual = vectors.shape[1], vectors[RESIDUAL]
    fewest, patience = cells + 1, 0
    for _ in range(_MOST_STEPS + 10 * cells):
        _step_on_face(blocks, vectors, hessian, marks, many)
        multiplier, faults = _centre(residual, marks), 0
        slack = 1e-13 + 10 * math.sqrt(dot(residual, residual))  # what an inexact solve cannot decide
        for cell in range(cells):
            if marks[IS_FREE, cell]:
                margin = vectors[P, cell] + vectors[STEP, cell]
            else:
                margin = vectors[SLOPE, cell] + vectors[BENT, cell] - multiplier
            if margin < -slack:
                marks[LISTED, faults] = cell
                faults += 1
        if faults == 0:
            return True
        patience = 3 if faults < fewest else patience - 1
        fewest = faults if faults < fewest else fewest
        for fault in range(faults if patience > 0 else 1):
            marks[IS_FREE, marks[LISTED, fault]] ^= 1
    return False


@inner
def _normalise(p: Array) -> None:
    total = 0.0
    for cell in range(len(p)):
        p[cell] = p[cell] if p[cell] > 0 else 0.0
        total += p[cell]
    for cell in range(len(p)):
        p[cell] = p[cell] / total if total > 0 else 1 / len(p)


@lean
def project(
    shift: float, blocks: Array, vectors: Array, hessian: Array, marks: Array, many: bool | None
) -> bool:
    """Find p from J, starting at a guess that need be no distribution. Returns whether that converged."""
    k, p, w, j = blocks.shape[1] // 2, vectors[P], blocks[W], blocks[J]
    _normalise(p)
    for cell in range(k * k):
        marks[IS_FREE, cell] = p[cell] > 0
    for _ in range(_MOST_STEPS):
        set_block(p, shift, w)
        invert(w)
        for a in range(k):
            for b in range(k, 2 * k):
                slope = (j[a, a] - w[a, a]) + (j[b, b] - w[b, b]) + 2 * (j[a, b] - w[a, b])
                vectors[SLOPE, a * k + b - k] = slope
        if not _step_on_simplex(blocks, vectors, hessian, marks, many):
            return False
        length = math.sqrt(abs(k * dot(vectors[STEP], vectors[BENT])))
        # The objective is self-concordant, so the damped step always gains, and a short one needs no damping.
        share = 1.0 if length < 0.2 else 1 / (1 + length)
        for cell in range(k * k):
            p[cell] += share * vectors[STEP, cell]
        if length < _CONVERGED:
            _normalise(p)
            return True
    return False
