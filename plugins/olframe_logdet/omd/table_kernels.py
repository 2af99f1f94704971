"""A round with k labels: project on the pair's constraints by Newton's method, then step.

The pair's block is played as M(p) = I + k·Σ p_ab·vvᵀ, where v = e_a + e_(k+b) and p is the joint
distribution of the two labels. p minimises f(p) = ⟨J, M(p)⟩ - logdet M(p), with J the inverse of the pair's
block B of Σ. Here p is flat, and cell c stands for the labels (c // k, c % k).
"""

import math

from .dense_kernels import factor, invert, multiply, solve
from .sigma_kernels import Array, apply, entry, inner, lean, read_two

# Planes of the work arrays.
B, J, M, PRODUCT = range(4)
P, TARGET, SLOPE, FREE_STEP, FREE_ONES = range(5)
HESSIAN, FACTOR = range(2)
IS_FREE, FREE_CELLS = range(2)

_CONVERGED = 1e-6
"""A Newton step of this length, in the Hessian's norm, leaves an error of about its square."""
_SLACK = 1e-12
_MOST_STEPS = 200


@inner
def _read_block(panels: Array, pending: Array, held: int, i: int, j: int, block: Array) -> None:
    """B, for the items whose first rows are ``i`` and ``j``. Row 0 stands for an unseen item."""
    k = len(block) // 2
    for a in range(2 * k):
        first, label = (i, a) if a < k else (j, a - k)
        for b in range(a + 1):
            second, other = (i, b) if b < k else (j, b - k)
            value = entry(panels, pending, held, first and first + label, second and second + other)
            if first == 0 and (a < k) == (b < k):
                value += 2.0 * (a == b) - 1 / k
            block[a, b] = block[b, a] = value


@inner
def _set_block(p: Array, block: Array) -> None:
    """M(p)."""
    k = len(block) // 2
    for a in range(2 * k):
        for b in range(2 * k):
            block[a, b] = 1.0 * (a == b)
    for a in range(k):
        for b in range(k):
            mass = k * p[a * k + b]
            block[a, k + b] = block[k + b, a] = mass
            block[a, a] += mass
            block[k + b, k + b] += mass


@inner
def _derivatives(inverse_b: Array, inverse_m: Array, slope: Array, hessian: Array) -> None:
    """The gradient k·vᵀ(J - M⁻¹)v and the Hessian k²·(vᵀM⁻¹v′)², both divided by k."""
    k = len(inverse_m) // 2
    for a in range(k):
        for b in range(k, 2 * k):
            cell = a * k + b - k
            for c in range(k):
                first = inverse_m[a, c] + inverse_m[b, c]
                for d in range(k):
                    overlap = first + inverse_m[a, k + d] + inverse_m[b, k + d]
                    hessian[cell, c * k + d] = k * overlap * overlap
            slope[cell] = (
                (inverse_b[a, a] - inverse_m[a, a])
                + (inverse_b[b, b] - inverse_m[b, b])
                + 2 * (inverse_b[a, b] - inverse_m[a, b])
            )


@inner
def _best_on_face(vectors: Array, squares: Array, marks: Array) -> float:
    """Set the target to the quadratic model's minimum where only the free cells have mass.

    Returns the multiplier of the constraint that the masses sum to 1.
    """
    cells, free = vectors.shape[1], 0
    for cell in range(cells):
        vectors[TARGET, cell] = 0.0
        if marks[IS_FREE, cell]:
            marks[FREE_CELLS, free] = cell
            free += 1
    for a in range(free):
        cell = marks[FREE_CELLS, a]
        for b in range(a + 1):
            squares[FACTOR, a, b] = squares[HESSIAN, cell, marks[FREE_CELLS, b]]
        pull = -vectors[SLOPE, cell]
        for other in range(cells):
            pull += squares[HESSIAN, cell, other] * vectors[P, other]
        vectors[FREE_STEP, a], vectors[FREE_ONES, a] = pull, 1.0
    factor(squares[FACTOR], free)
    solve(squares[FACTOR], free, vectors[FREE_STEP])
    solve(squares[FACTOR], free, vectors[FREE_ONES])
    missing, per_unit = 1.0, 0.0
    for a in range(free):
        missing -= vectors[FREE_STEP, a]
        per_unit += vectors[FREE_ONES, a]
    multiplier = missing / per_unit
    for a in range(free):
        vectors[TARGET, marks[FREE_CELLS, a]] = vectors[FREE_STEP, a] + multiplier * vectors[FREE_ONES, a]
    return multiplier


@inner
def _curvature(vectors: Array, squares: Array, cell: int) -> float:
    """One entry of Hessian·(target - p)."""
    total = 0.0
    for other in range(vectors.shape[1]):
        total += squares[HESSIAN, cell, other] * (vectors[TARGET, other] - vectors[P, other])
    return total


@inner
def _best_on_simplex(vectors: Array, squares: Array, marks: Array) -> bool:
    """Set the target to the quadratic model's minimum over all distributions. Returns whether it could.

    This is block principal pivoting: every cell that breaks an optimality condition changes sides. When that
    stops reducing their number, only the first does, which cannot cycle.
    """
    cells = vectors.shape[1]
    fewest, patience = cells + 1, 0
    for _ in range(_MOST_STEPS + 10 * cells):
        multiplier = _best_on_face(vectors, squares, marks)
        faults = 0
        for cell in range(cells):
            if marks[IS_FREE, cell]:
                margin = vectors[TARGET, cell]
            else:
                margin = vectors[SLOPE, cell] + _curvature(vectors, squares, cell) - multiplier
            if margin < -_SLACK:
                marks[FREE_CELLS, faults] = cell
                faults += 1
        if faults == 0:
            return True
        patience = 3 if faults < fewest else patience - 1
        fewest = faults if faults < fewest else fewest
        for fault in range(faults if patience > 0 else 1):
            marks[IS_FREE, marks[FREE_CELLS, fault]] ^= 1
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
    panels: Array,
    pending: Array,
    held: int,
    i: int,
    j: int,
    blocks: Array,
    vectors: Array,
    squares: Array,
    marks: Array,
) -> bool:
    """Leave B, J and p in the work arrays. Returns whether Newton's method converged."""
    k, p = blocks.shape[1] // 2, vectors[P]
    _read_block(panels, pending, held, i, j, blocks[B])
    for a in range(2 * k):
        for b in range(2 * k):
            blocks[J, a, b] = blocks[B, a, b]
    invert(blocks[J])
    for a in range(k):
        for b in range(k):
            p[a * k + b] = blocks[B, a, k + b]
            marks[IS_FREE, a * k + b] = p[a * k + b] > 0 or a + b == 0
    _normalise(p)
    for _ in range(_MOST_STEPS):
        _set_block(p, blocks[M])
        invert(blocks[M])
        _derivatives(blocks[J], blocks[M], vectors[SLOPE], squares[HESSIAN])
        if not _best_on_simplex(vectors, squares, marks):
            return False
        length = 0.0
        for cell in range(k * k):
            length += k * (vectors[TARGET, cell] - p[cell]) * _curvature(vectors, squares, cell)
        length = math.sqrt(abs(length))
        # f is self-concordant, so the damped step always gains, and short steps can be taken whole.
        share = 1.0 if length < 0.2 else 1 / (1 + length)
        for cell in range(k * k):
            p[cell] += share * (vectors[TARGET, cell] - p[cell])
        if length < _CONVERGED:
            _normalise(p)
            return True
    return False


@lean
def in_range(payoff: Array) -> bool:
    for a in range(len(payoff)):
        for b in range(len(payoff)):
            if not abs(payoff[a, b]) <= 1:
                return False
    return True


@lean
def learn(
    panels: Array,
    pending: Array,
    held: int,
    i: int,
    j: int,
    blocks: Array,
    vectors: Array,
    payoff: Array,
    eta: float,
    side: int,
    delayed: bool,
) -> float:
    """Step from what :func:`project` left. Returns the round's cost."""
    k, change = len(payoff), blocks[M]

    # N = (M⁻¹ - ηG)⁻¹, where G = [[0, c], [cᵀ, 0]]/2k
    _set_block(vectors[P], change)
    log_ratio, earned = -invert(change), 0.0
    for a in range(k):
        for b in range(k):
            earned += vectors[P, a * k + b] * payoff[a, b]
            change[a, k + b] -= eta * payoff[a, b] / (2 * k)
            change[k + b, a] -= eta * payoff[a, b] / (2 * k)
    log_ratio -= invert(change)

    # K = J·(N - B)·J
    for a in range(2 * k):
        for b in range(2 * k):
            change[a, b] -= blocks[B, a, b]
    multiply(blocks[J], change, blocks[PRODUCT])
    multiply(blocks[PRODUCT], blocks[J], change)

    # Σ += Σ[:, S]·K·Σ[S, :]
    for a in range(k):
        read_two(panels, pending, held, side, i + a, j + a, pending[1, held + a], pending[1, held + k + a])
    for a in range(2 * k):
        left = pending[0, held + a]
        for column in range(side):
            left[column] = 0.0
        for b in range(k):
            one, two = pending[1, held + b], pending[1, held + k + b]
            from_one, from_two = change[a, b], change[a, k + b]
            for column in range(side):
                left[column] += from_one * one[column] + from_two * two[column]
    if not delayed:
        apply(panels, pending, held + 2 * k, side)
    return log_ratio / eta - earned
