"""Hash many rows at once. The order of play rests on these hashes, so they must never change."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_ONE, _TWO = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_SHIFTS = np.array([30, 27, 31], np.uint64)
_ROWS_AT_ONCE = 1 << 13


def mix(bits: Keys) -> Keys:
    """The output function of SplitMix64: each bit of the result depends on every bit given."""
    bits = (bits ^ (bits >> _SHIFTS[0])) * _ONE
    bits = (bits ^ (bits >> _SHIFTS[1])) * _TWO
    return bits ^ (bits >> _SHIFTS[2])


def row_hashes(*columns: NDArray[Any] | None, seed: int = 0) -> Keys:
    """A hash of each row of some columns of numbers. NaN adds nothing, and nor does a column that is None."""
    places = [at for at, column in enumerate(columns, 1) if column is not None]
    present = [column for column in columns if column is not None]
    salts = (np.array(places, np.uint64) + np.uint64(seed % 2**32 << 8))[:, None] * _STRIDE
    keys = np.empty(len(present[0]), np.uint64)
    for start in range(0, len(keys), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        cells = np.array([column[rows] for column in present], np.float64) + 0.0  # -0.0 is 0.0
        # A bare sum would keep the columns apart, and an order by it would give outcomes away.
        keys[rows] = mix((mix(cells.view(np.uint64) + salts) * (cells == cells)).sum(axis=0))
    return keys


def name_hashes(names: Iterable[object]) -> NDArray[np.int64]:
    """48 bits for the text of each name, which a float holds exactly."""
    digests = [blake2b(str(name).encode("utf-8", "surrogatepass")).digest()[:8] for name in names]
    return np.frombuffer(b"".join(digests), "<i8") >> 16


def partners(keys: Keys, among: Keys) -> NDArray[np.int64]:
    """For each key, the position of an equal one ``among`` others, or -1. None is used twice.

    >>> partners(np.array([7, 3, 7, 7]), np.array([7, 5, 7])).tolist()
    [0, -1, 2, -1]
    """
    found = np.full(len(keys), -1)
    if len(among):
        order, own = np.argsort(among, kind="stable"), np.argsort(keys, kind="stable")
        ranked, sought = among[order], keys[own]
        at = np.searchsorted(ranked, sought) + np.arange(len(keys)) - np.searchsorted(sought, sought)
        hit = (at < len(among)) & (ranked.take(at, mode="clip") == sought)
        found[own[hit]] = order[at[hit]]
    return found
