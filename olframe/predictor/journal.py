"""A record of the rows that a predictor has learned."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olframe.data.hashing import mix
from olframe.protocols import Floats, Ints

Keys = NDArray[np.uint64]

DATED, SCORED = np.uint64(1), np.uint64(2)
_BUFFERED = 4096
_STRIDE = np.uint64(0x9E3779B97F4A7C15)


def row_keys(items: Ints, outcomes: NDArray[Any], scores: Floats | None, times: Floats | None) -> Keys:
    """Two keys for each row. Saved models hold them, so the hash is part of their format.

    The first is a 62-bit hash of the row, and two bits that say whether it has a time and scores. The second
    is a hash of the meeting alone: who met, in either order, and when.
    """
    absent = np.full(len(items), np.nan)
    first, second = (absent, absent) if scores is None else scores.T
    # Times count in whole milliseconds, so that two spellings of one moment agree.
    times = absent if times is None else np.rint(times * 86_400_000)
    form = DATED * ~np.isnan(times) | SCORED * ~np.isnan(first)
    whole = _hash(*items.T, outcomes, first, second, times) << np.uint64(2) | form
    return np.column_stack([whole, _hash(np.minimum(*items.T), np.maximum(*items.T), times)])


def _hash(*columns: NDArray[Any]) -> Keys:
    keys = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        keys = mix(keys + np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64) + _STRIDE)
    return keys


class Journal:
    """The keys of the rows learned, in order, and how many rows each item was in."""

    def __init__(self, keys: Keys | None = None, counts: Ints | None = None) -> None:
        self._parts = [np.zeros((0, 2), dtype=np.uint64) if keys is None else keys.reshape(len(keys), 2)]
        self._counts = np.zeros(0, dtype=np.int64) if counts is None else counts
        self._buffer: list[tuple[float, ...]] = []

    def add(self, row: tuple[float, ...]) -> None:
        """One row: both items, the outcome, both scores and the time, with NaN for what is absent."""
        self._buffer.append(row)
        if len(self._buffer) > _BUFFERED:
            self._flush()

    def extend(self, items: Ints, keys: Keys) -> None:
        self._flush()
        self._parts.append(keys)
        if len(items) and items.max() >= len(self._counts):
            self._counts = np.pad(self._counts, (0, int(items.max()) + 1))
        np.add.at(self._counts, items.ravel(), 1)

    def _flush(self) -> None:
        if self._buffer:
            rows, self._buffer = np.fromiter(chain.from_iterable(self._buffer), np.float64).reshape(-1, 6), []
            items = rows[:, :2].astype(np.int64)
            self.extend(items, row_keys(items, rows[:, 2], rows[:, 3:5], rows[:, 5]))

    def keys(self) -> Keys:
        self._flush()
        self._parts = [np.concatenate(self._parts)] if len(self._parts) > 1 else self._parts
        return self._parts[0]

    def counts(self, n: int) -> Ints:
        self._flush()
        return self._counts[:n]
