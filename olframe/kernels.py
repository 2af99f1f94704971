"""Compile numerical kernels with Numba, and tell how long compiling took."""

import functools
import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from types import ModuleType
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
        return lambda later: kernel(later, **options)
    import numba

    options = {"error_model": "numpy", **options}
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package's directory nor the user's cache is writable
        return numba.njit(**options)(function)
    # Numba stamps cached code with the kernel's own file alone. Yet that code includes the kernels
    # that it calls, and after an upgrade a stale copy of one could write out of bounds.
    if index := getattr(getattr(compiled, "_cache", None), "_cache_file", None):
        index._source_stamp = (index._source_stamp, _callee_digest(function.__module__))
    return compiled


def bind_kernel(compiled: Any, *example: Any) -> Any:
    """A kernel compiled for arguments of exactly these types, which it then takes on trust.

    Finding the types anew at each call would take a fifth of a small round.
    """
    import numba

    is_jitted = hasattr(compiled, "compile")  # NUMBA_DISABLE_JIT leaves a plain function
    return compiled.compile(tuple(map(numba.typeof, example))) if is_jitted else compiled


@functools.cache
def _callee_digest(module: str) -> str:
    """A digest of the files of the same package from which ``module`` can reach a kernel."""
    package = module.partition(".")[0] + "."
    reached, waiting = {module}, [module]
    while waiting:
        for value in list(getattr(sys.modules.get(waiting.pop()), "__dict__", {}).values()):
            if isinstance(value, ModuleType):
                name = value.__name__
            elif type(value).__module__.startswith("numba."):
                name = getattr(value, "__module__", "")
            else:
                continue
            if name.startswith(package) and name not in reached:
                reached.add(name)
                waiting.append(name)
    files = [getattr(sys.modules[name], "__file__", None) for name in sorted(reached - {module})]
    return hashlib.sha256(b"".join(Path(file).read_bytes() for file in files if file)).hexdigest()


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
