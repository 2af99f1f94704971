"""Call a kernel without Numba's dispatch, which would take a quarter of a round."""

from typing import Any

import numba


def bound(kernel: Any, *example: Any) -> Any:
    """``kernel``, compiled for arguments of exactly these types, which it then takes on trust."""
    return kernel.compile(tuple(map(numba.typeof, example))) if hasattr(kernel, "compile") else kernel
