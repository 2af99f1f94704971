"""Numbers, arrays and records that behave in Python as they do in a kernel.

NumPy's own would not do: its records are slow, and it rounds a single times a Python float to a single.
"""

import functools
import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

_SINGLE = struct.Struct("f")


def _rounding(operation: Callable[[float, Any], float]) -> Any:
    def rounded(one: float, other: Any) -> float:
        return single(operation(one, other)) if type(other) is Single else operation(one, other)

    return rounded


class Single(float):
    """A float32. With another it gives a float32, and with any other number a float64."""

    __add__, __sub__, __mul__, __truediv__ = map(
        _rounding, (float.__add__, float.__sub__, float.__mul__, float.__truediv__)
    )


def single(number: float) -> Single:
    return Single(_SINGLE.unpack(_SINGLE.pack(number))[0])


def _casts(kind: np.dtype[Any]) -> tuple[Any, Any]:
    """What a number of this type is loaded as, and what it is stored as."""
    stored = {"f": float, "b": bool}.get(kind.kind, int)
    return Single if kind == np.float32 else stored, stored


class _Numbers:
    """A vector of any type but float64, for which a memoryview is enough."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array, self._view, (self._load, self._store) = array, array.data, _casts(array.dtype)

    def __len__(self) -> int:
        return len(self._view)

    def __getitem__(self, at: Any) -> Any:
        return _Numbers(self._array[at]) if type(at) is slice else self._load(self._view[at])

    def __setitem__(self, at: int, number: Any) -> None:
        self._view[at] = self._store(number)

    def __array__(self, dtype: Any = None, copy: Any = None) -> NDArray[Any]:
        return self._array


class _Rows(dict[int, Any]):
    """An array of records or of vectors, each wrapped when it is first used."""

    def __init__(self, array: NDArray[Any], tick: Callable[[], None]) -> None:
        self._array, self._tick = array, tick

    def __len__(self) -> int:
        return len(self._array)

    def __missing__(self, at: Any) -> Any:
        if type(at) is tuple:
            return self[at[0]][at[1]]
        self._tick()
        array = self._array
        row = _record(array.dtype)(array[at : at + 1]) if array.ndim == 1 else wrapped(array[at], self._tick)
        return self.setdefault(at, row)

    def __getitem__(self, at: Any) -> Any:
        return _Rows(self._array[at], self._tick) if type(at) is slice else dict.__getitem__(self, at)

    def __setitem__(self, at: Any, value: Any) -> None:
        if type(at) is tuple:
            self[at[0]][at[1]] = value
        else:
            self._array[at] = value._whole[0]


@functools.cache
def _record(kind: np.dtype[np.void]) -> Any:
    """A class whose attributes are the fields of one record, given as an array of length 1."""

    def start(self: Any, whole: NDArray[np.void]) -> None:
        self._whole, self._raw = whole, whole.view(np.uint8).data

    def number(field: np.dtype[Any], offset: int) -> property:
        (load, store), form = _casts(field), struct.Struct(field.char)
        read, write = form.unpack_from, form.pack_into
        return property(
            lambda self: load(read(self._raw, offset)[0]),
            lambda self, value: write(self._raw, offset, store(value)),
        )

    def part(name: str, field: np.dtype[Any]) -> Any:
        return _Part(
            name, lambda whole: _record(field)(whole[name]) if field.names else wrapped(whole[name][0])
        )

    fields = {
        name: part(name, field) if field.kind == "V" else number(field, offset)
        for name, (field, offset, *_) in (kind.fields or {}).items()
    }
    return type("Record", (), {"__init__": start, **fields})


class _Part:
    """A record's vector or inner record. To assign to it is to copy."""

    def __init__(self, name: str, make: Callable[[Any], Any]) -> None:
        self._name, self._make = name, make

    def __get__(self, record: Any, owner: Any) -> Any:
        try:
            return record.__dict__[self._name]
        except KeyError:
            return record.__dict__.setdefault(self._name, self._make(record._whole))

    def __set__(self, record: Any, value: Any) -> None:
        record._whole[self._name] = value._whole


def wrapped(value: Any, tick: Callable[[], None] = lambda: None) -> Any:
    """An argument or a constant, sharing its memory. ``tick`` is called as each further record is reached."""
    if isinstance(value, np.ndarray):
        if value.ndim > 1 or value.dtype.names:
            return _Rows(value, tick)
        return value.data if value.dtype == np.float64 else _Numbers(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value)(*(wrapped(each, tick) for each in value))
    if isinstance(value, np.generic):
        return _casts(value.dtype)[0](value)
    return value
