"""States as plain arrays with dotted names, and the checks on one that is read back."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe

LAYOUT = 1
"""Raise this when an array of the state changes its name, shape or meaning, and convert the older ones."""


def nest(prefix: str, state: olframe.State) -> dict[str, NDArray[Any]]:
    return {f"{prefix}.{name}": array for name, array in state.items()}


def part(prefix: str, state: olframe.State) -> dict[str, NDArray[Any]]:
    """The inverse of :func:`nest`."""
    head = f"{prefix}."
    return {name.removeprefix(head): array for name, array in state.items() if name.startswith(head)}


def damaged(why: str) -> olframe.InputError:
    return olframe.InputError(f"the saved state does not fit this learner: {why}")


def columns(records: NDArray[np.void]) -> dict[str, NDArray[Any]]:
    """A view of each field of an array of records. The fields of an inner record have dotted names."""
    found: dict[str, NDArray[Any]] = {}
    for name in records.dtype.names or ():
        field = records[name]
        found |= nest(name, columns(field)) if field.dtype.names else {name: field}
    return found


def records(state: olframe.State, dtype: np.dtype[np.void], least: int, most: float) -> NDArray[np.void]:
    """The inverse of :func:`columns`, for ``least`` to ``most`` records of finite numbers."""
    names = list(columns(np.zeros(0, dtype)))
    if missing := [name for name in names if name not in state]:
        raise damaged(f"it has no array {missing[0]!r}")
    first = np.asarray(state[names[0]])
    count = len(first) if first.ndim else 0
    if not least <= count <= most:
        raise damaged(f"{names[0]!r} has {count:,} rows")
    rebuilt = np.zeros(count, dtype)
    for name, field in columns(rebuilt).items():
        given = np.asarray(state[name])
        if given.shape != field.shape or not np.can_cast(given.dtype, field.dtype, "equiv"):
            raise damaged(f"{name!r} is {given.dtype} {given.shape}, not {field.dtype} {field.shape}")
        if not np.isfinite(given).all():
            raise damaged(f"{name!r} holds a number that is not finite")
        field[...] = given
    return rebuilt
