"""Which rows of a history are new to a model, so that none is learned twice and none is dropped."""

import bisect
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from olframe.data.history import History
from olframe.errors import InputError
from olframe.predictor.journal import DATED, SCORED, Keys
from olframe.protocols import Floats

Mask = NDArray[np.bool_]
Overlap = Literal["skip", "learn"]

_CONVINCING_RUN = 8  # rows that match in order by design and not by chance


def unseen(history: History, keys: Keys, learned: Keys, overlap: Overlap | None) -> Mask:
    """Which rows are new, by their ``keys``. ``overlap`` settles what would otherwise be refused.

    A row that occurs three times, and was learned twice, is new once.
    """
    if overlap == "learn" or not (len(learned) and len(keys)):
        return np.ones(len(keys), dtype=bool)
    new = _beyond(learned[:, 0], keys[:, 0])
    if overlap == "skip":
        return new
    form = keys[0, 0] & (DATED | SCORED)
    alike = learned[learned[:, 0] & (DATED | SCORED) == form]
    if not len(alike):
        raise InputError(
            f"the model learned rows {_form(learned[0, 0])}, and these are {_form(form)}, so it cannot tell "
            "which it has seen: name the same columns, or give --overlap learn if all of these are new"
        )
    if new.all() or (~new).sum() == len(alike):
        return new
    if history.times is None:
        return _after_shared_run(alike[:, 0], keys[:, 0], new)
    corrected = _corrections(alike, keys, new, history.times)
    if corrected.any():
        raise InputError(
            f"{history.describe(int(corrected.argmax()))} seems to correct a row that the model has learned "
            "and this history lacks. A model cannot unlearn: start a new one from the whole history, or give "
            "--overlap skip to learn this row as a further result"
        )
    return new


def _after_shared_run(learned: Keys, keys: Keys, new: Mask) -> Mask:
    """Without times a rematch looks like an old row, so only a stretch of rows in order is known for old.

    A short stretch could match by chance, and counts only at an end of what was learned.
    """
    haystack, needle = learned.tobytes(), keys.tobytes()
    run = bisect.bisect(range(1, len(keys) + 1), False, key=lambda rows: needle[: 8 * rows] not in haystack)
    shared, is_long = needle[: 8 * run], run >= _CONVINCING_RUN
    continues, restarts = haystack.endswith(shared), run > 1 and haystack.startswith(shared)
    if (is_long and continues) or (new[run:].all() and (is_long or continues or restarts)):
        return np.arange(len(keys)) >= run
    raise InputError(
        f"{(~new).sum():,} of these {len(keys):,} rows equal rows that the model has learned, and "
        "without times they may be the same results or rematches: give --overlap skip to leave them "
        "out, or --overlap learn to learn every row"
    )


def _corrections(learned: Keys, keys: Keys, new: Mask, times: Floats) -> Mask:
    """The new rows that take the place of learned rows, which the history lacks.

    Such a row is the same meeting with another result, or lies in the past with another name or time.
    """
    lacked = _beyond(keys[:, 0], learned[:, 0])
    if lacked.sum() > (~lacked).sum() or not np.isin(learned[lacked, 1], keys[new, 1], kind="sort").all():
        lacked[: lacked.argmin()] = False  # the history may simply begin later
    is_late = times < times[~new].max()
    return new & (np.isin(keys[:, 1], learned[lacked, 1], kind="sort") | (is_late & lacked.any()))


def _form(key: np.uint64) -> str:
    return f"with{'' if key & DATED else 'out'} times and with{'' if key & SCORED else 'out'} scores"


def _beyond(learned: Keys, keys: Keys) -> Mask:
    """True for each key's occurrences past the number of times that it was learned."""
    known, order = np.sort(learned), np.argsort(keys, kind="stable")
    ranked = keys[order]
    earlier = np.arange(len(keys)) - np.searchsorted(ranked, ranked)
    new = np.empty(len(keys), dtype=bool)
    new[order] = earlier >= np.searchsorted(known, ranked, side="right") - np.searchsorted(known, ranked)
    return new
