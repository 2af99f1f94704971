"""A function of a matrix near a known eigenbasis.

The rows of V are orthonormal, and B = V M Vᵀ is nearly the diagonal matrix of w. For f applied to M's
eigenvalues,

    f(M) ≈ Vᵀ (Diag f(w) + Γ ∘ (B - Diag w)) V,    Γ_ab = (f(w_a) - f(w_b))/(w_a - w_b),

with an error of second order in B - Diag w. The kernels know f only by its values on a *stencil*, whose rows
are w - STEP, w and w + STEP, so they serve any regulariser.
"""

import math

import numpy as np

import olframe
from olframe import Floats

STEP = 1e-6
OFFSETS = np.array([[-STEP], [0.0], [STEP]])

_FAST = {"reassoc", "contract", "nsz", "arcp"}  # NaN and infinity keep their meaning
fast_kernel = olframe.kernel(fastmath=_FAST, no_cfunc_wrapper=True)
inner_kernel = olframe.kernel(fastmath=_FAST, no_cfunc_wrapper=True, no_cpython_wrapper=True)
"""For a kernel that only kernels call, which compiles faster."""


@fast_kernel
def linearise(stencil: Floats, z: Floats, slopes: Floats, bends: Floats) -> None:
    """Γ, and bends[b, a] = √|f[w_a, w_a, w_b]|, from f's values ``z`` on the stencil."""
    n = len(slopes)
    own = np.empty((4, n))
    w, f, slope, curve = own[0], own[1], own[2], own[3]
    for a in range(n):
        w[a], f[a] = stencil[1, a], z[1, a]
        slope[a] = (z[2, a] - z[0, a]) / (2 * STEP)
        curve[a] = (z[2, a] - 2 * z[1, a] + z[0, a]) / (2 * STEP**2)
    for b in range(n):
        w_b, f_b, slope_b = w[b], f[b], slope[b]
        for a in range(n):
            near, reciprocal = abs(w[a] - w_b) < 10 * STEP, 1 / (w[a] - w_b)
            chord, mean, own_curve = (f[a] - f_b) * reciprocal, (slope[a] + slope_b) / 2, curve[a]
            second = (slope[a] - chord) * reciprocal
            slopes[b, a] = mean if near else chord
            bends[b, a] = math.sqrt(abs(own_curve if near else second))
