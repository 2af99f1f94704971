"""Models of format 1, which kept two hashes of each row and the learner's state, but no rows."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from olframe.base.aliases import Ints, State
from olframe.data.columns import Columns, Reading
from olframe.data.contests import Contests, Mask
from olframe.data.hashing import Keys, mix, partners
from olframe.errors import InputError
from olframe.predictor.raters import Opening
from olframe.predictor.resuming import Overlap, holds_whole, repeats, unsure

ASK = (
    "olframe 0.1.0 saved this model's first rows only as hashes. Give it the original file once, with "
    '`olframe predict FILE --model MODEL` or `learn_many(file, overlap="skip")`'
)

_DATED, _SCORED = np.uint64(1), np.uint64(2)
_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_HEADINGS = {
    "items": ("the first item's column", "the second item's column"),
    "time": ("the time's column",),
    "neutral": ("the column of neutral ground",),
}


class Hashed(NamedTuple):
    """The rows before the stored ones: their ``keys``, each item's count, and the state that they left."""

    keys: Keys
    appearances: Ints
    opening: Opening

    @classmethod
    def of(cls, arrays: State, random: dict[str, Any]) -> Hashed:
        """From arrays as format 1 names them."""
        state = {
            name.removeprefix("learner/"): arrays[name] for name in arrays if name.startswith("learner/")
        }
        keys, counts = arrays["rows"].reshape(len(arrays["rows"]), 2), arrays["appearances"]
        if counts.sum() != keys.size:
            raise ValueError("its counts of rows disagree")
        return cls(keys, counts, Opening(len(counts), state, random))

    def arrays(self) -> State:
        state = {f"learner/{name}": array for name, array in self.opening.state.items()}
        return {"rows": self.keys, "appearances": self.appearances, **state}

    @property
    def is_dated(self) -> bool:
        return bool((self.keys[:, 0] & _DATED).any())

    @property
    def latest(self) -> float:
        """The time of the last row, where the learner kept it."""
        kept = [array for name, array in self.opening.state.items() if name.endswith("model.latest")]
        return float(kept[0][0]) if kept and self.is_dated else -math.inf


def reading_of(conventions: dict[str, str], is_dated: bool) -> Reading:
    """Format 1 kept some of its headings among the conventions."""
    left = dict(conventions)
    named: Any = {key: [left.pop(name) for name in names if name in left] for key, names in _HEADINGS.items()}
    return Reading(Columns(**named, no_time=not (is_dated or named["time"])), 0, left)


def _keys(rows: Contests, form: np.uint64) -> Keys:
    """A 62-bit hash of each row, with two bits that say whether it has a time and scores; and a hash of the
    meeting alone: who met, in either order, and when."""
    absent = np.full(len(rows), np.nan)
    first, second = rows.scores.T if form & _SCORED else (absent, absent)
    times = np.rint(rows["time"] * 86_400_000) if form & _DATED else absent
    whole = _hash(*rows.pairs.T, rows.outcomes, first, second, times) << np.uint64(2) | form
    return np.column_stack([whole, _hash(*np.sort(rows.pairs).T, times)])


def _hash(*columns: NDArray[Any]) -> Keys:
    keys = np.zeros(len(columns[0]), dtype=np.uint64)
    for column in columns:
        numbers = column.astype(np.float64) + 0.0
        keys = mix(keys + np.where(np.isnan(numbers), np.inf, numbers).view(np.uint64) + _STRIDE)
    return keys


class Recognised(NamedTuple):
    """Which of a table's rows were hashed, and whether they are all that were."""

    old: Mask
    is_whole: bool
    warning: str = ""


def recognise(table: Contests, hashed: Hashed, overlap: Overlap | None, reading: Reading) -> Recognised:
    """The rules of :mod:`olframe.predictor.resuming`, as far as hashes allow."""
    old, lacked = np.zeros(len(table), bool), np.ones(len(hashed.keys), bool)
    if overlap == "learn" or not len(table):
        return Recognised(old, False)
    offered, forms = (
        _DATED * ("time" in table) | _SCORED * ("score" in table),
        hashed.keys[:, 0] & np.uint64(3),
    )
    keys = {form: _keys(table, form) for form in np.unique(forms)[::-1] if not form & ~offered}
    if not keys and overlap is None:
        raise InputError(
            "the model learned rows with times or scores that these lack, so it cannot tell which it has "
            "seen: name the same columns, or give --overlap learn if all of these are new"
        )
    is_sure, heirs = True, []
    for form, own in keys.items():
        rows = np.flatnonzero(~old)
        twins = partners(own[rows, 0], hashed.keys[:, 0])
        old[rows[twins >= 0]], lacked[twins[twins >= 0]] = True, False
        if not form & _DATED and (twins >= 0).any():
            is_sure &= holds_whole(own[rows, 0], hashed.keys[forms == form, 0])
    if overlap == "warn":
        return Recognised(np.zeros_like(old), False, repeats(~old, lacked, hashed.is_dated))
    for form in (form for form in keys if form & _DATED):
        found = partners(hashed.keys[lacked & (forms == form), 1], keys[form][~old, 1])
        heirs += np.flatnonzero(~old)[found[found >= 0]].tolist()
    late = np.flatnonzero(~old & (table["time"] < table["time"][old].max(initial=-math.inf)))
    if len(heirs) < lacked.sum() <= len(late):
        heirs = late.tolist()
    if overlap == "replace" and len(heirs) >= lacked.sum():
        old[heirs] = True
        return Recognised(old, True)
    if heirs and overlap != "skip":
        raise InputError(
            f"{reading.origin.where(table['line'][heirs[0]])}: "
            f"{table.describe(heirs[0], reading.calendar)} may correct a row that the model has learned. "
            "Give the whole corrected history with --overlap replace, or give --overlap skip to keep both"
        )
    if not is_sure and overlap != "skip":
        raise unsure(table, ~old, reading)
    return Recognised(old, not lacked.any())
