"""Decide whether a call is worth compiling for, and if not, run the source.

Compiling a model takes half a minute, and a season of results takes two seconds without it. So a kernel that
no earlier run has compiled is run from its source, until that has taken some seconds in all. A call that runs
out of time, or raises where compiled code would give an infinity, is undone.
"""

import builtins
import math
import struct
from time import thread_time
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

import olframe
from olframe_auto.source.values import single, wrapped

_MOST_BYTES = 800_000  # of about 2,000 duels
_NUMPY = SimpleNamespace(**vars(np) | {"float32": single, "uint64": lambda x: np.uint64(int(x) % 2**64)})


class Patience:
    seconds = 8.0
    """How much longer this process will run kernels from their source."""


class NeedsCompiling(Exception):
    pass


class _Names(dict[str, Any]):
    """A module's names as its kernels see them, where every kernel is its source."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names

    def __missing__(self, name: str) -> Any:
        return self.setdefault(
            name, _plain(self._names[name]) if name in self._names else vars(builtins)[name]
        )


class _Module:
    def __init__(self, module: ModuleType) -> None:
        self._names = _names(vars(module))

    def __getattr__(self, name: str) -> Any:
        return vars(self).setdefault(name, self._names[name])


_SEEN: dict[int, _Names] = {}


def _names(names: dict[str, Any]) -> _Names:
    return _SEEN.setdefault(id(names), _Names(names))


def _plain(value: Any) -> Any:
    if isinstance(value, ModuleType):
        return _NUMPY if value is np else value if value is math else _Module(value)
    if source := getattr(value, "py_func", None):
        return FunctionType(source.__code__, _names(source.__globals__), source.__name__, source.__defaults__)
    return wrapped(value)


def run_source(kernel: Any, *arguments: Any) -> Any:
    """Raises :class:`NeedsCompiling`, having changed nothing, unless the source is the quicker way."""
    given = [
        each for argument in arguments for each in (argument if isinstance(argument, tuple) else [argument])
    ]
    arrays = [each.view((np.void, each.itemsize)) for each in given if isinstance(each, np.ndarray)]
    if Patience.seconds <= 0 or sum(array.nbytes for array in arrays) > _MOST_BYTES:
        raise NeedsCompiling
    deadline, copies = thread_time() + Patience.seconds, [array.copy() for array in arrays]

    def tick() -> None:
        if thread_time() > deadline:
            raise TimeoutError

    try:
        with np.errstate(all="ignore"):
            return _plain(kernel)(*(wrapped(argument, tick) for argument in arguments))
    except BaseException as error:
        for array, copy in zip(arrays, copies, strict=True):
            array[...] = copy
        if isinstance(error, TimeoutError | ArithmeticError | ValueError | struct.error):
            raise NeedsCompiling from error
        raise
    finally:
        Patience.seconds = deadline - thread_time()


class Deferred:
    """A kernel that is compiled only once that pays."""

    def __init__(self, kernel: Any) -> None:
        self.kernel, self.is_cold = kernel, True

    def from_source(self, arguments: tuple[Any, ...], example: tuple[Any, ...]) -> Any:
        """As :func:`run_source`, unless it is already compiled for the types of ``example``."""
        if not olframe.would_compile(self.kernel, *example):
            raise NeedsCompiling
        try:
            return run_source(self.kernel, *arguments)
        except NeedsCompiling:
            Patience.seconds = 0.0  # the job is large, so its other kernels are worth keeping too
            raise

    def __call__(self, *arguments: Any) -> Any:
        if self.is_cold:
            try:
                return self.from_source(arguments, arguments)
            except NeedsCompiling:
                self.is_cold = False
        return self.kernel(*arguments)
