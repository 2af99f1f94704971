"""Keep NumPy's BLAS and SciPy's from fighting over the cores."""

import functools
from contextlib import AbstractContextManager
from typing import Any


@functools.cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  (loads its BLAS, which Numba's kernels call too)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def one_blas_thread() -> AbstractContextManager[object]:
    """A context in which linear algebra runs on one thread. Entering it takes tens of microseconds.

    NumPy and SciPy each have a pool of threads that spin while they wait. Code that alternates between the
    two can be ten times slower with threads than without.
    """
    return _libraries().limit(limits=1)
