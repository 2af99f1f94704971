"""Small positive definite systems, in plain loops: a call to LAPACK costs more, and compiles slowly."""

import math

from olframe_logdet.omd.sigma_kernels import Array, inner, summing


@summing
def dot(one: Array, other: Array) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@inner
def factor(matrix: Array, size: int) -> None:
    """Overwrite the leading block's lower triangle with its Cholesky factor L, its diagonal inverted."""
    for a in range(size):
        for b in range(a + 1):
            rest = matrix[a, b]
            for c in range(b):
                rest -= matrix[a, c] * matrix[b, c]
            matrix[a, b] = rest * matrix[b, b] if b < a else 1 / math.sqrt(rest)


@inner
def solve(factored: Array, size: int, vector: Array) -> None:
    """Overwrite ``vector`` with (L·Lᵀ)⁻¹·vector."""
    for a in range(size):
        rest = vector[a]
        for b in range(a):
            rest -= factored[a, b] * vector[b]
        vector[a] = rest * factored[a, a]
    for done in range(size):
        a = size - 1 - done
        vector[a] = value = vector[a] * factored[a, a]
        for b in range(a):
            vector[b] -= factored[a, b] * value


@inner
def multiply(left: Array, right: Array, out: Array) -> None:
    """out = left·rightᵀ."""
    for a in range(len(left)):
        for b in range(len(right)):
            out[a, b] = dot(left[a], right[b])
