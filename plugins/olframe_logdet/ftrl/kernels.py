"""The Newton solver's steps, on the linear model of :mod:`stencil` and in its symbols."""

import math

import numpy as np

from olframe import Floats
from olframe_logdet.ftrl.stencil import STEP, fast_kernel, inner_kernel, linearise

SMALL_ANGLE = 0.1
"""Rotations below this are applied all at once, to second order; larger ones one at a time."""

BASIS, ROTATED, SLOPES, BENDS, GAINS, INVERSE, SOLUTION, SCRATCH = range(8)
"""A solver's square matrices: V, B, Γ, √|f[w_a, w_a, w_b]|, W, the inverse Hessian, f(M), three spare."""
MATRICES = SCRATCH + 3


@inner_kernel
def multiply(left: Floats, right: Floats, out: Floats) -> None:
    np.dot(left, right, out)


@inner_kernel
def multiply_transposed(left: Floats, right: Floats, out: Floats) -> None:
    np.dot(left, right.T, out)


@inner_kernel
def _express(work: Floats, y: Floats) -> None:
    """B = V (W - Diag y) Vᵀ."""
    V, half = work[BASIS], work[SCRATCH]
    multiply(V, work[GAINS], half)
    for a in range(len(y)):
        for i in range(len(y)):
            half[a, i] -= V[a, i] * y[i]
    multiply_transposed(half, V, work[ROTATED])


@inner_kernel
def _in_basis(V: Floats, diagonal: Floats, half: Floats, out: Floats) -> None:
    """out = V Diag(diagonal) Vᵀ."""
    for a in range(len(V)):
        for i in range(len(V)):
            half[a, i] = V[a, i] * diagonal[i]
    multiply_transposed(half, V, out)


@inner_kernel
def _rotate_large(B: Floats, V: Floats) -> None:
    """One sweep of Jacobi rotations over the pairs that need a large angle."""
    n = len(B)
    for a in range(n):
        for b in range(a + 1, n):
            gap, entry = B[a, a] - B[b, b], B[a, b]
            if abs(entry) > SMALL_ANGLE * abs(gap) + STEP:
                tan = 2 * entry / (gap + math.copysign(math.sqrt(gap * gap + 4 * entry * entry), gap))
                cos = 1 / math.sqrt(1 + tan * tan)
                sin, first, second = tan * cos, B[a, a] + tan * entry, B[b, b] - tan * entry
                for i in range(n):
                    V[a, i], V[b, i] = cos * V[a, i] + sin * V[b, i], cos * V[b, i] - sin * V[a, i]
                for i in range(n):
                    B[a, i], B[b, i] = cos * B[a, i] + sin * B[b, i], cos * B[b, i] - sin * B[a, i]
                B[a, a], B[b, b], B[a, b], B[b, a] = first, second, 0.0, 0.0
                for i in range(n):
                    B[i, a], B[i, b] = B[a, i], B[b, i]


@inner_kernel
def _rotate_small(work: Floats, w: Floats) -> float:
    """V ← (I + E + E²/2) V for the small angles E, made orthonormal again. Returns the squared defect."""
    V, B, E, Q, turned = work[BASIS], work[ROTATED], work[SCRATCH], work[SCRATCH + 1], work[SCRATCH + 2]
    n = len(V)
    for a in range(n):
        w[a] = B[a, a]
    for a in range(n):
        for b in range(n):
            gap = w[a] - w[b]
            E[a, b] = B[a, b] / gap if abs(B[a, b]) < 2 * SMALL_ANGLE * abs(gap) - STEP * STEP else 0.0
    multiply(E, E, Q)
    for a in range(n):
        for b in range(n):
            Q[a, b] = E[a, b] + 0.5 * Q[a, b]
        Q[a, a] += 1
    multiply(Q, V, turned)
    multiply_transposed(turned, turned, Q)
    defect = 0.0
    for a in range(n):
        Q[a, a] -= 1
        for b in range(n):
            defect += Q[a, b] * Q[a, b]
            Q[a, b] *= -0.5
        Q[a, a] += 1
    multiply(Q, turned, V)  # a Newton-Schulz step, which squares the defect
    return defect


@inner_kernel
def _residual(work: Floats, inner: Floats, half: Floats, out: Floats) -> None:
    """half = inner·V, and out = diag(Vᵀ·inner·V)."""
    V = work[BASIS]
    multiply(inner, V, half)
    for i in range(len(V)):
        out[i] = 0.0
    for a in range(len(V)):
        for i in range(len(V)):
            out[i] += V[a, i] * half[a, i]


@inner_kernel
def _apply(matrix: Floats, vector: Floats, out: Floats) -> None:
    for i in range(len(out)):
        total = 0.0
        for j in range(len(out)):
            total += matrix[i, j] * vector[j]
        out[i] = total


@inner_kernel
def _largest(vector: Floats) -> float:
    """The greatest magnitude; NaN if any entry is."""
    largest, total = 0.0, 0.0
    for i in range(len(vector)):
        largest, total = max(largest, abs(vector[i])), total + abs(vector[i])
    return largest if total >= 0 else math.nan


@fast_kernel
def advance(work: Floats, vectors: Floats, stencil: Floats, gains: Floats, lift: float) -> float:
    """Take up a new W, predict y, and turn V toward the new eigenvectors.

    ``lift``·ΔWᵢⱼ²(1 - Xᵢⱼ²) guesses the second-order change in yᵢ and yⱼ.
    Returns the square of the defect that V's orthonormality had before its last correction; infinity if W
    has changed in more than one pair.
    """
    V, B, W, slopes, change = work[BASIS], work[ROTATED], work[GAINS], work[SLOPES], work[SCRATCH]
    y, pull, step = vectors[0], vectors[1], vectors[2]

    # Find the pair of entries in which W has changed.
    n, first, second, changed = len(y), 0, 0, 0
    for i in range(n):
        count = 0
        for j in range(n):
            count += gains[i, j] != W[i, j]
        if count:
            first, second, changed = second, i, changed + count
    if changed > 2:
        return math.inf
    if changed:
        # B += V·ΔW·Vᵀ, and change = Γ ∘ (V·ΔW·Vᵀ), which is what that does to X.
        delta = gains[first, second] - W[first, second]
        W[first, second] = W[second, first] = gains[first, second]
        for a in range(n):
            pull[a], step[a] = V[a, first], V[a, second]
        for a in range(n):
            left, right = delta * pull[a], delta * step[a]
            for b in range(n):
                change[a, b] = left * step[b] + right * pull[b]
            for b in range(n):
                B[a, b] += change[a, b]
                change[a, b] *= slopes[a, b]

        # The Newton step in y that cancels the change in diag X.
        _residual(work, change, work[SCRATCH + 1], pull)
        _apply(work[INVERSE], pull, step)
        lift *= delta * delta * (1 - work[SOLUTION, first, second] ** 2)
        step[first] += lift
        step[second] += lift
        _in_basis(V, step, work[SCRATCH + 1], change)
        for a in range(n):
            y[a] += step[a]
            for b in range(n):
                B[a, b] -= change[a, b]

    # Make B nearly diagonal again, and lay the stencil around its diagonal.
    _rotate_large(B, V)
    defect = _rotate_small(work, pull)
    _express(work, y)
    for a in range(n):
        for row in range(3):
            stencil[row, a] = B[a, a] + (row - 1) * STEP
    return defect


@inner_kernel
def _remainder(work: Floats, stencil: Floats, kink: float, kink_slope: float) -> float:
    """An estimate of the largest entry of the linear model's error.

    Its second-order term is close to GᵀG, G = (bends ∘ (B - Diag w))·V, and equal to it for f = 1/w. To
    that comes whatever an eigenvalue may gain or lose by crossing f's kink.
    """
    B, scaled, G = work[ROTATED], work[SCRATCH], work[SCRATCH + 1]
    n, crossing = len(B), 0.0
    for a in range(n):
        reach = 0.0
        for b in range(n):
            scaled[a, b] = work[BENDS, a, b] * B[a, b]
            reach += B[a, b] * B[a, b]
        shift = B[a, a] - stencil[1, a]
        scaled[a, a] = work[BENDS, a, a] * shift
        distance = abs(stencil[1, a] - kink)
        if distance * distance < 4 * (reach - B[a, a] * B[a, a] + shift * shift):
            reach = abs(shift)
            for b in range(n):
                if b != a:
                    reach += B[a, b] ** 2 / (abs(stencil[1, a] - stencil[1, b]) + abs(B[a, b]) + STEP)
            if reach > distance:
                crossing += (reach - distance) * kink_slope
    multiply(scaled, work[BASIS], G)
    for a in range(n):
        for i in range(n):
            G[0, i] = G[a, i] * G[a, i] + (G[0, i] if a else 0.0)
    return _largest(G[0]) + crossing


@fast_kernel
def settle(
    work: Floats,
    vectors: Floats,
    stencil: Floats,
    z: Floats,
    kink: float,
    kink_slope: float,
    target: float,
    damping: float,
) -> float:
    """Move y until the linear model of X = f(W - Diag y) has a unit diagonal; return X's estimated error.

    The linear system is solved by BFGS with exact line searches, which is conjugate gradients that keeps
    what it learns of the inverse Hessian for later rounds. ``damping`` is added to the Hessian's diagonal.
    """
    V, B, slopes, inverse, XV = work[BASIS], work[ROTATED], work[SLOPES], work[INVERSE], work[SCRATCH + 2]
    first, second = work[SCRATCH], work[SCRATCH + 1]
    y, excess, step, image, back = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
    n = len(y)

    # excess = diag X - 1, in the linear model.
    linearise(stencil, z, slopes, work[BENDS])
    for a in range(n):
        for b in range(n):
            first[a, b] = slopes[a, b] * B[a, b]
        first[a, a] = z[1, a]
    _residual(work, first, XV, excess)
    for i in range(n):
        excess[i] -= 1
    goal = target
    for iteration in range(n + 8):
        worst = _largest(excess)
        if iteration == 0:
            goal += 0.1 * worst * worst / (1 + worst * worst)  # the model is no better than this
        if not worst > goal:
            break

        # The quasi-Newton step, and its image under the Hessian.
        _apply(inverse, excess, step)
        _in_basis(V, step, first, second)
        for a in range(n):
            for b in range(n):
                first[a, b] = slopes[a, b] * second[a, b]
        _residual(work, first, work[SOLUTION], image)
        descent, curve, spread = 0.0, 0.0, 0.0
        for i in range(n):
            image[i] += damping * step[i]
            descent += step[i] * excess[i]
            curve += step[i] * image[i]

        # Go to the minimum along the step.
        length = descent / curve
        for a in range(n):
            for b in range(n):
                B[a, b] -= length * second[a, b]
                XV[a, b] -= length * work[SOLUTION, a, b]
        _apply(inverse, image, back)
        for i in range(n):
            y[i] += length * step[i]
            excess[i] -= length * image[i]
            spread += image[i] * back[i]

        # The BFGS update of the inverse Hessian, as a symmetric change of rank 2.
        for i in range(n):
            back[i] = (0.5 * (1 + spread / curve) * step[i] - back[i]) / curve
        for i in range(n):
            for j in range(n):
                inverse[i, j] += step[i] * back[j] + back[i] * step[j]
    np.dot(V.T, XV, work[SOLUTION])
    for i in range(n):
        excess[i] = work[SOLUTION, i, i] - 1
    return _largest(excess) + _remainder(work, stencil, kink, kink_slope)
