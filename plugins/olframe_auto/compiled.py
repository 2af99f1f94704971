"""How this package's kernels are compiled, and their random bits."""

from collections.abc import Callable
from typing import Any

import numpy as np

import olframe
from olframe_auto.source.running import Deferred


def eager[F: Callable[..., Any]](function: F) -> F:
    """A kernel that Python calls. It allocates nothing, and so needs no reference counts."""
    return olframe.kernel(_nrt=False, no_cfunc_wrapper=True)(function)


def exposed(function: Any) -> Any:
    """As :func:`eager`, for one that is slow to compile, and is run from its source until that pays."""
    return Deferred(eager(function))


def compiled[F: Callable[..., Any]](function: F) -> F:
    """A kernel that only other kernels call, which compiles sooner."""
    return olframe.kernel(_nrt=False, no_cfunc_wrapper=True, no_cpython_wrapper=True)(function)


@compiled
def scrambled(number: int) -> np.uint64:
    """64 bits that look random: the output function of SplitMix64."""
    bits = np.uint64(number + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@compiled
def coin(bits: np.uint64, place: int) -> float:
    """-1 or +1, by one of the bits."""
    return 2.0 * ((bits >> np.uint64(place)) & np.uint64(1)) - 1.0
