"""A round in closed form, where Σ has one row per item.

The pair's block is played as M = [[2, z], [z̄, 2]]. ``unit`` is 1 for a real Σ and i for a complex one;
the *lean* is z's coordinate along it, and is held within [``low``, ``high``].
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
def _project(h: Any, unit: Any, low: float, high: float) -> tuple[float, Any]:
    """The lean and the z that minimise ⟨J, M⟩ - logdet M, given h = -J₁₂."""
    z = h * (8 / (1 + math.sqrt(1 + 16 * _square(h))))
    along = (z * unit.conjugate()).real
    if low <= along <= high:
        return along, z
    along = low if along < low else high
    across, q = h - (h * unit.conjugate()).real * unit, 4 - along * along
    return along, along * unit + across * (2 * q / (1 + math.sqrt(1 + 4 * q * _square(across))))


@lean
def play(
    panels: Array, pending: Array, held: int, i: int, j: int, unit: Any, low: float, high: float, out: Array
) -> None:
    """Write the probabilities of the two outcomes."""
    a, b, d = _block(panels, pending, held, i, j)
    along, _ = _project(-_inverse(a, b, d)[1], unit, low, high)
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
    push: float,
    side: int,
    delayed: bool,
) -> float:
    """Project, and step along ηG = ``push``·[[0, unit], [unit̄, 0]]. Returns η times the round's cost."""
    a, b, d = _block(panels, pending, held, i, j)
    j11, j12, j22 = _inverse(a, b, d)
    along, z = _project(-j12, unit, low, high)

    # N = (M⁻¹ - ηG)⁻¹
    m11, m12, m22 = _inverse(2.0, z, 2.0)
    n11, n12, n22 = _inverse(m11, m12 - push * unit, m22)

    # K = J·(N - B)·J
    e11, e12, e22 = n11 - a, n12 - b, n22 - d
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

    # -tr(ηGM) - logdet(I - ηGM)
    trace = 2 * push * along
    return -trace - math.log1p(-trace - push * push * (4 - _square(z)))


@unfused
def play_and_learn(
    panels: Array,
    pending: Array,
    held: int,
    rows: Array,
    unit: Any,
    low: float,
    high: float,
    pushes: Array,
    side: int,
    delayed: bool,
    costs: float,
    cost_scale: float,
    out: Array,
) -> float:
    """:func:`play` and :func:`learn` each pair of ``rows``. Returns ``costs`` with the rounds' added."""
    for t in range(len(rows)):
        i, j, now = rows[t, 0], rows[t, 1], held + 2 * t * delayed
        play(panels, pending, now, i, j, unit, low, high, out[t])
        costs += cost_scale * learn(panels, pending, now, i, j, unit, low, high, pushes[t], side, delayed)
    return costs
