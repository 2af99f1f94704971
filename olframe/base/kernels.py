"""Compile numerical kernels with Numba, and tell how long compiling took."""

import contextlib
import functools
import hashlib
import inspect
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from time import perf_counter
from types import CodeType, FunctionType, ModuleType
from typing import Any, overload

_LIBRARIES = ("numba", "llvmlite", "numpy", "scipy")
"""Their version stands for their code."""
_RENAMING = threading.Lock()
_TIMED: list[None] = []  # an item for each match that is under way


@overload
def kernel[F: Callable[..., Any]](function: F, /) -> F: ...
@overload
def kernel[F: Callable[..., Any]](**options: Any) -> Callable[[F], F]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """``numba.njit``, cached on disk wherever that is possible, and never out of date.

    This imports Numba, so keep kernels in a module that is imported only when a player is built.
    """
    if function is None:
        return lambda later: kernel(later, **options)
    import numba

    dispatcher = numba.njit(**{"error_model": "numpy", **options})(function)
    if dispatcher is function:  # NUMBA_DISABLE_JIT
        return function
    load_or_compile = dispatcher.compile

    def compile_with_cache(signature: Any) -> Any:
        if signature not in dispatcher.signatures:
            _choose_cache(dispatcher, signature)
        try:
            return load_or_compile(signature)
        except OSError:  # compiled but not saved, as on a full disk: the code is in memory
            return load_or_compile(signature)

    dispatcher.compile = compile_with_cache
    return dispatcher


def would_compile(compiled: Any, *example: Any) -> bool:
    """Whether a call with such arguments would wait for the compiler, and could as well be made without it.

    It could not while a match is timed.
    """
    import numba

    if _TIMED or not hasattr(compiled, "compile"):
        return False
    if (signature := tuple(map(numba.typeof, example))) in compiled.signatures:
        return False
    return not _was_cached(compiled, signature)


@functools.cache
def _was_cached(dispatcher: Any, signature: Any) -> bool:
    name, folder = _choose_cache(dispatcher, signature), dispatcher.stats.cache_path
    return bool(name and folder and any(Path(folder).glob(f"*.{name}-*.nbi")))


def _choose_cache(dispatcher: Any, signature: Any) -> str | None:
    """Cache this signature in files that no other code can ever have been saved in.

    Numba watches only the kernel's own file, though the compiled code includes the kernels that it calls
    and the constants that it reads. But it names its files after the function, so a digest goes in the name.
    Returns that name.
    """
    import numba
    import numpy

    function = dispatcher.py_func
    # No directory may be writable, or the kernel may read a value that cannot be pickled.
    with _RENAMING, contextlib.suppress(Exception):
        name, versions = function.__qualname__, (numba.__version__, numpy.__version__)
        recipe = repr((versions, signature, _contents(dispatcher, (), [])))
        function.__qualname__ = f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
        try:
            dispatcher.enable_caching()
            return str(function.__qualname__)
        finally:
            function.__qualname__ = name
    return None


def _contents(value: Any, names: Sequence[str], seen: list[object]) -> object:
    """All that Numba takes from a value, as plain data. ``names`` are those in the code that reads it."""
    if isinstance(value, ModuleType):
        if value.__name__.partition(".")[0] in _LIBRARIES:
            return value.__name__
        # Each name is followed once, since modules may import each other.
        found = [name for name in names if hasattr(value, name)]
        return [_contents(getattr(value, name), [n for n in names if n != name], seen) for name in found]
    if isinstance(value, tuple | list):
        return getattr(value, "_fields", ()), [_contents(each, names, seen) for each in value]
    if isinstance(value, set | frozenset | dict):
        members = value.items() if isinstance(value, dict) else value
        return sorted(repr(_contents(each, names, seen)) for each in members)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, _contents(value.co_consts, (), seen)
    if isinstance(value, str):
        return value
    definition = inspect.unwrap(value)
    if not isinstance(definition, FunctionType | type):
        return hashlib.sha256(pickle.dumps(value)).digest()
    if value in seen:
        return seen.index(value)
    seen.append(value)
    if definition.__module__.partition(".")[0] in (*_LIBRARIES, "builtins"):
        return definition.__module__, definition.__qualname__
    # The file covers what no name leads to, such as an ``overload`` of a function or the members of an enum.
    file = Path(getattr(inspect.getmodule(definition), "__file__", None) or "")
    parts: list[object] = [definition.__qualname__, file.read_bytes() if file.is_file() else None]
    if isinstance(definition, FunctionType):
        names = _names(definition.__code__)
        parts += [definition.__code__, definition.__defaults__, getattr(value, "targetoptions", None)]
        parts += [cell.cell_contents for cell in definition.__closure__ or ()]
        parts += [definition.__globals__.get(name) for name in names]
    return _contents(parts, names, seen)


def _names(code: CodeType) -> list[str]:
    """The globals and attributes that this code names, its inner functions included."""
    inner = (name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each))
    return sorted({*code.co_names, *inner})


def bind_kernel(compiled: Any, *example: Any) -> Any:
    """A kernel compiled for arguments of exactly these types, which it then takes on trust.

    Finding the types anew at each call would take a fifth of a small round.
    """
    import numba

    is_jitted = hasattr(compiled, "compile")  # NUMBA_DISABLE_JIT leaves a plain function
    return compiled.compile(tuple(map(numba.typeof, example))) if is_jitted else compiled


@contextlib.contextmanager
def compilations() -> Iterator[list[tuple[float, float]]]:
    """Yield a list that gains (start, seconds) whenever Numba compiles or loads a kernel in this thread."""
    spans: list[tuple[float, float]] = []
    if "numba" not in sys.modules:
        yield spans
        return
    from numba.core import event

    starts: list[float] = []
    thread = threading.get_ident()

    class Listener(event.Listener):  # type: ignore[misc]
        """Numba calls it from every thread, even for a compilation that began before it listened."""

        def on_start(self, _: object) -> None:
            if threading.get_ident() == thread:
                starts.append(perf_counter())

        def on_end(self, _: object) -> None:
            if threading.get_ident() == thread and starts:
                start = starts.pop()
                if not starts:
                    spans.append((start, perf_counter() - start))

    _TIMED.append(None)
    try:
        with event.install_listener("numba:compiler_lock", Listener()):
            yield spans
    finally:
        _TIMED.pop()
