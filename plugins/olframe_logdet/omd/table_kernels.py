"""A round with k labels. B is the pair's block of Σ, M the block played and N the one that replaces B."""

import math

from olframe_common.inverse import invert
from olframe_logdet.omd.dense_kernels import factor, multiply
from olframe_logdet.omd.projection_kernels import B_INVERSE, CHANGE, PLAYED, PRODUCT, B, J, P, set_block
from olframe_logdet.omd.sigma_kernels import Array, apply, entry, inner, lean, read_two


@inner
def _read_block(panels: Array, pending: Array, held: int, i: int, j: int, shift: float, block: Array) -> None:
    """B, for the items whose first rows are ``i`` and ``j``. Row 0 stands for an unseen item."""
    k = len(block) // 2
    for a in range(2 * k):
        first, label = (i, a) if a < k else (j, a - k)
        for b in range(a + 1):
            second, other = (i, b) if b < k else (j, b - k)
            value = entry(panels, pending, held, first and first + label, second and second + other)
            if first == 0 and (a < k) == (b < k):
                value += (1 + shift) * (a == b) - 1 / k
            block[a, b] = block[b, a] = value


@lean
def pose_first(
    panels: Array, pending: Array, held: int, i: int, j: int, shift: float, blocks: Array, vectors: Array
) -> None:
    """Set up the projection that gives the prediction: J = B⁻¹, and B's own table is the guess."""
    k = blocks.shape[1] // 2
    _read_block(panels, pending, held, i, j, shift, blocks[B])
    for a in range(2 * k):
        for b in range(2 * k):
            blocks[J, a, b] = blocks[B, a, b]
    invert(blocks[J])
    for a in range(2 * k):
        for b in range(2 * k):
            blocks[B_INVERSE, a, b] = blocks[J, a, b]
    for a in range(k):
        for b in range(k):
            vectors[P, a * k + b] = blocks[B, a, k + b]


@lean
def pose_second(payoff: Array, eta: float, shift: float, blocks: Array, vectors: Array) -> None:
    """Set up the projection that gives N: J = M⁻¹ - ηG, where G = [[0, c], [cᵀ, 0]]/2k."""
    k = len(payoff)
    set_block(vectors[P], shift, blocks[J])
    invert(blocks[J])
    for a in range(k):
        for b in range(k):
            vectors[PLAYED, a * k + b] = vectors[P, a * k + b]
            blocks[J, a, k + b] -= eta * payoff[a, b] / (2 * k)
            blocks[J, k + b, a] -= eta * payoff[a, b] / (2 * k)


@lean
def in_range(payoff: Array) -> bool:
    for a in range(len(payoff)):
        for b in range(len(payoff)):
            if not abs(payoff[a, b]) <= 1 + 1e-12:  # as_local's weighted sums can round up
                return False
    return True


@inner
def _cost(shift: float, blocks: Array, vectors: Array) -> float:
    """⟨ηG, N - M⟩ less the divergence from M to N, which is logdet N - logdet M - ⟨J, N - M⟩."""
    played, reached, total = blocks[PRODUCT], blocks[CHANGE], 0.0
    set_block(vectors[PLAYED], shift, played)
    set_block(vectors[P], shift, reached)
    for a in range(len(played)):
        for b in range(len(played)):
            total -= blocks[J, a, b] * (reached[a, b] - played[a, b])
    factor(played, len(played))
    factor(reached, len(played))
    for a in range(len(played)):
        total += 2 * math.log(played[a, a] / reached[a, a])
    return total


@lean
def learn(
    panels: Array,
    pending: Array,
    held: int,
    i: int,
    j: int,
    shift: float,
    blocks: Array,
    vectors: Array,
    side: int,
    delayed: bool,
) -> float:
    """Move the pair's block to N, which the second projection left. Returns η times the round's cost."""
    k, change, cost = blocks.shape[1] // 2, blocks[CHANGE], _cost(shift, blocks, vectors)

    # K = B⁻¹·(N - B)·B⁻¹
    set_block(vectors[P], shift, change)
    for a in range(2 * k):
        for b in range(2 * k):
            change[a, b] -= blocks[B, a, b]
    multiply(blocks[B_INVERSE], change, blocks[PRODUCT])
    multiply(blocks[PRODUCT], blocks[B_INVERSE], change)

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
    return cost
