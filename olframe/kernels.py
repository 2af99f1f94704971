"""Compile numerical kernels with Numba, and tell how long compiling took."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any, TypeVar, overload

F = TypeVar("F", bound=Callable[..., Any])


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """``numba.njit``, cached on disk wherever that is possible.

    This imports Numba, so keep kernels in a module that is imported only when a player is built.
    """
    if function is None:
        return lambda later: kernel(later, **options)  # type: ignore[call-overload]
    import numba

    options = {"error_model": "numpy", **options}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package's directory nor the user's cache is writable
        return numba.njit(**options)(function)


@contextmanager
def compilations() -> Iterator[list[tuple[float, float]]]:
    """Yield a list that gains (start, seconds) whenever Numba compiles or loads a kernel."""
    spans: list[tuple[float, float]] = []
    if "numba" not in sys.modules:
        yield spans
        return
    from numba.core import event

    starts: list[float] = []

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            starts.append(perf_counter())

        def on_end(self, _: object) -> None:
            start = starts.pop()
            if not starts:
                spans.append((start, perf_counter() - start))

    with event.install_listener("numba:compiler_lock", Listener()):
        yield spans
