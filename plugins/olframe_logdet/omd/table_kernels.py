"""A round with k labels. B is the pair's block of Σ, and J its inverse."""

import math

from olframe_common.inverse import invert
from olframe_logdet.omd.dense_kernels import multiply
from olframe_logdet.omd.projection_kernels import CHANGE, PRODUCT, B, J, P, project, set_block
from olframe_logdet.omd.sigma_kernels import Array, apply, entry, inner, lean, read_two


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


@lean
def play(
    panels: Array,
    pending: Array,
    held: int,
    i: int,
    j: int,
    blocks: Array,
    vectors: Array,
    hessian: Array,
    marks: Array,
    many: bool | None,
) -> bool:
    """Leave B, J and p in the work arrays. Returns whether Newton's method converged."""
    k = blocks.shape[1] // 2
    _read_block(panels, pending, held, i, j, blocks[B])
    for a in range(2 * k):
        for b in range(2 * k):
            blocks[J, a, b] = blocks[B, a, b]
    invert(blocks[J])
    return project(blocks, vectors, hessian, marks, many)


@lean
def in_range(payoff: Array) -> bool:
    for a in range(len(payoff)):
        for b in range(len(payoff)):
            if not abs(payoff[a, b]) <= 1 + 1e-12:  # as_local's weighted sums can round up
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
    """Step from what :func:`play` left. Returns the round's cost."""
    k, change = len(payoff), blocks[CHANGE]

    # N = (M⁻¹ - ηG)⁻¹, where G = [[0, c], [cᵀ, 0]]/2k
    set_block(vectors[P], 1.0, change)
    determinant, earned = invert(change), 0.0
    for a in range(k):
        for b in range(k):
            earned += vectors[P, a * k + b] * payoff[a, b]
            change[a, k + b] -= eta * payoff[a, b] / (2 * k)
            change[k + b, a] -= eta * payoff[a, b] / (2 * k)
    determinant *= invert(change)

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
    return -math.log(determinant) / eta - earned  # (-logdet(I - ηGM) - tr(ηGM))/η
