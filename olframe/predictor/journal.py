"""Which rows a predictor has learned, so that none is learned twice."""

import bisect
from itertools import chain
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from olframe.errors import InputError
from olframe.protocols import Floats, Ints

Keys = NDArray[np.uint64]
Mask = NDArray[np.bool_]
Overlap = Literal["skip", "learn"]

_DATED, _SCORED = np.uint64(1), np.uint64(2)
_CONVINCING_RUN = 8  # rows that match in order by design and not by chance
_BUFFERED = 4096


def row_keys(items: Ints, outcomes: NDArray[Any], scores: Floats | None, times: Floats | None) -> Keys:
    """A 62-bit hash of each row, and two bits that say whether it has a time and scores.

    Saved models hold these keys, so the hash is part of their format.
    """
    absent = np.full(len(items), np.nan)
    first, second = (absent, absent) if scores is None else scores.T
    times = absent if times is None else times
    keys = np.zeros(len(items), dtype=np.uint64)
    # Times count in whole milliseconds, so that two spellings of one moment agree.
    for column in (*items.T, outcomes, first, second, np.rint(times * 86_400_000)):
        keys += np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64) + np.uint64(
            0x9E3779B97F4A7C15
        )
        for shift, odd in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):  # SplitMix64
            keys ^= keys >> np.uint64(shift)
            keys *= np.uint64(odd)
    return keys << np.uint64(2) | _DATED * ~np.isnan(times) | _SCORED * ~np.isnan(first)


class Journal:
    """The keys of the rows learned, in order, and how many rows each item was in."""

    def __init__(self, keys: Keys | None = None, counts: Ints | None = None) -> None:
        self._parts = [np.zeros(0, dtype=np.uint64) if keys is None else keys]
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

    def unseen(self, keys: Keys, overlap: Overlap | None) -> Mask:
        """Which rows of a history are new. ``overlap`` settles what would otherwise be refused.

        A row that occurs three times, and was learned twice, is new once. With times that is the whole
        rule. Without them a rematch with the same result looks like a row learned before, so the history
        must hold all that was learned, or none of it, or begin with a stretch of it.
        """
        learned = self.keys()
        if overlap == "learn" or not (len(learned) and len(keys)):
            return np.ones(len(keys), dtype=bool)
        new = _beyond(learned, keys)
        if overlap == "skip":
            return new
        form = keys[0] & (_DATED | _SCORED)
        alike = learned[learned & (_DATED | _SCORED) == form]
        if not len(alike):
            raise InputError(
                f"the model learned rows {_form(learned[0])}, and these are {_form(form)}, so it cannot tell "
                "which it has seen: name the same columns, or give --overlap learn if all of these are new"
            )
        if form & _DATED or new.all() or (~new).sum() == len(alike):
            return new
        haystack, needle = alike.tobytes(), keys.tobytes()
        run = bisect.bisect(
            range(1, len(keys) + 1), False, key=lambda rows: needle[: 8 * rows] not in haystack
        )
        continues = run >= _CONVINCING_RUN and haystack.endswith(needle[: 8 * run])
        if continues or new[run:].all():
            return np.arange(len(keys)) >= run
        raise InputError(
            f"{(~new).sum():,} of these {len(keys):,} rows equal rows that the model has learned, and "
            "without times they may be the same results or rematches: give --overlap skip to leave them "
            "out, or --overlap learn to learn every row"
        )


def _form(key: np.uint64) -> str:
    return f"with{'' if key & _DATED else 'out'} times and with{'' if key & _SCORED else 'out'} scores"


def _beyond(learned: Keys, keys: Keys) -> Mask:
    """True for each key's occurrences past the number of times that it was learned."""
    known, order = np.sort(learned), np.argsort(keys, kind="stable")
    ranked = keys[order]
    earlier = np.arange(len(keys)) - np.searchsorted(ranked, ranked)
    new = np.empty(len(keys), dtype=bool)
    new[order] = earlier >= np.searchsorted(known, ranked, side="right") - np.searchsorted(known, ranked)
    return new
