"""A round in closed form, where Σ has one row per item.

The pair's block is played as M = [[d, z], [z̄, d]], where d is 1 plus the shift. ``unit`` is 1 for a real Σ
and i for a complex one; the *lean* is z's coordinate along it, and is held within [``low``, ``high``].
"""

import math
from typing import Any

from olframe_logdet.omd.sigma_kernels import Array, apply, entry, inner, lean, read_two, unfused


@inner
def _square(z: Any) -> float:
    return (z * z.conjugate()).real


@inner
def _inverse(a: float, b: Any, d: float) -> tuple[float, Any, float]:
    """The inverse of [[a, b], [b̄, d]], in the same form."""
    scale = 1 / (a * d - _square(b))
    return d * scale, -b * scale, a * scale


@inner
def _block(panels: Array, pending: Array, held: int, i: int, j: int) -> tuple[float, Any, float]:
    return (
        entry(panels, pending, held, i, i).real,
        entry(panels, pending, held, i, j),
        entry(panels, pending, held, j, j).real,
    )


@inner
def _project(h: Any, unit: Any, low: float, high: float, d: float) -> tuple[float, Any]:
    """The lean and the z that minimise ⟨J, M⟩ - logdet M, given h = -J₁₂."""
    z = h * (2 * d * d / (1 + math.sqrt(1 + 4 * d * d * _square(h))))
    along = (z * unit.conjugate()).real
    if low <= along <= high:
        return along, z
    along = low if along < low else high
    across, q = h - (h * unit.conjugate()).real * unit, d * d - along * along
    return along, along * unit + across * (2 * q / (1 + math.sqrt(1 + 4 * q * _square(across))))


@lean
def play(
    panels: Array,
    pending: Array,
    held: int,
    i: int,
    j: int,
    unit: Any,
    low: float,
    high: float,
    d: float,
    out: Array,
) -> None:
    """Write the probabilities of the two outcomes."""
    b11, b12, b22 = _block(panels, pending, held, i, j)
    along, _ = _project(-_inverse(b11, b12, b22)[1], unit, low, high, d)
    out[0], out[1] = (along - low) / (high - low), (high - along) / (high - low)


@lean
def learn(
    panels: Array,
    pending: Array,
    held: int,
    i: int,
    j: int,
    unit: Any,
    low: float,
    high: float,
    d: float,
    push: float,
    side: int,
    delayed: bool,
) -> float:
    """Project, step along ηG = ``push``·[[0, unit], [unit̄, 0]], and project again.

    Returns η times the round's cost.
    """
    b11, b12, b22 = _block(panels, pending, held, i, j)
    j11, j12, j22 = _inverse(b11, b12, b22)
    played, z = _project(-j12, unit, low, high, d)

    # N = [[d, y], [ȳ, d]] is the projection of (M⁻¹ - ηG)⁻¹
    q = d * d - _square(z)
    reached, y = _project(z / q + push * unit, unit, low, high, d)

    # K = J·(N - B)·J
    e11, e12, e22 = d - b11, y - b12, d - b22
    mixed = 2 * (j12 * e12.conjugate()).real
    k11 = j11 * (j11 * e11 + mixed) + e22 * _square(j12)
    k22 = j22 * (j22 * e22 + mixed) + e11 * _square(j12)
    k12 = j12 * (j11 * e11 + j22 * e22 + j12 * e12.conjugate()) + j11 * j22 * e12

    # Σ += Σ[:, S]·K·Σ[S, :]
    row_i, row_j = pending[1, held], pending[1, held + 1]
    read_two(panels, pending, held, side, i, j, row_i, row_j)
    left_i, left_j = pending[0, held], pending[0, held + 1]
    for column in range(side):
        from_i, from_j = row_i[column].conjugate(), row_j[column].conjugate()
        left_i[column] = from_i * k11 + from_j * k12.conjugate()
        left_j[column] = from_i * k12 + from_j * k22
    if not delayed:
        apply(panels, pending, held + 2, side)

    # ⟨ηG, N - M⟩ less the divergence from M to N
    lost = ((y - z) * (y + z).conjugate()).real / q  # 1 - det N/det M
    return 2 * push * (reached - played) + (lost + math.log1p(-lost)) - _square(y - z) / q


@unfused
def play_and_learn(
    panels: Array,
    pending: Array,
    held: int,
    rows: Array,
    unit: Any,
    low: float,
    high: float,
    d: float,
    gaps: Array,
    eta: float,
    side: int,
    delayed: bool,
    costs: float,
    most_costs: float,
    out: Array,
) -> tuple[int, float]:
    """:func:`play` and :func:`learn` each pair of ``rows``, until ``costs`` reach ``most_costs``.

    Returns the number of rounds played, and ``costs`` with theirs added.
    """
    t = 0
    while t < len(rows) and costs < most_costs:
        i, j, now, push = rows[t, 0], rows[t, 1], held + 2 * t * delayed, eta * gaps[t] / 4
        play(panels, pending, now, i, j, unit, low, high, d, out[t])
        costs += learn(panels, pending, now, i, j, unit, low, high, d, push, side, delayed) / eta
        t += 1
    return t, costs
