"""Which rows of a table are new to a model, so that none is learned twice and none is dropped.

1. A row equal to a learned one, in names, result and time, is skipped, as often as it was learned.
2. A new row may be a correction if it differs from a learned row that the table lacks only in its result,
   or, where the table repeats the history, only in one name or in its time.
3. Where a row may be a correction, or equal rows may be rematches because the table repeats only a part of
   one moment or of an undated history, the user must say which.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from olframe.data.columns import Reading
from olframe.data.contests import Contests, Mask
from olframe.data.hashing import Keys, partners, row_hashes
from olframe.data.order import contents, span
from olframe.data.words import counted
from olframe.errors import InputError
from olframe.protocols import Ints

Overlap = Literal["warn", "learn", "skip", "replace"]

_NAMED = 5
_NO_ROWS = np.zeros(0, np.int64)


class Resumption(NamedTuple):
    """The table's rows to learn; the learned rows to forget, each with its heir in the table or -1."""

    new: Mask
    forgotten: Ints = _NO_ROWS
    heirs: Ints = _NO_ROWS
    warning: str = ""


def plan(table: Contests, learned: Contests, overlap: Overlap | None, reading: Reading) -> Resumption:
    """Both have the same names. ``overlap`` settles what is otherwise refused."""
    everything = Resumption(np.ones(len(table), bool))
    if overlap == "learn" or not (len(table) and len(learned)):
        return everything
    is_dated = "time" in table
    alike = np.isfinite(learned["time"]) == is_dated
    if overlap is None and not alike.any():
        _refuse_another_form(table, learned)
    if is_dated and overlap == "warn":  # enough to find the equal rows
        alike &= (learned["time"] >= table["time"].min()) & (learned["time"] <= table["time"].max())
    rows = np.flatnonzero(alike)
    old = learned if alike.all() else learned.take(rows)
    keys, old_keys = contents(table), contents(old)
    twins = partners(keys, old_keys)
    new, lacked = twins < 0, np.ones(len(old), bool)
    lacked[twins[~new]] = False
    if overlap == "warn":
        return everything._replace(warning=repeats(new, lacked, is_dated))
    if is_dated:
        wrong, right = _corrections(table, old, new, lacked)
        moment = np.unique(table["time"][~new])
        is_unsure = (
            len(moment) == 1
            and (lacked & (old["time"] == moment[0]) & ~np.isin(np.arange(len(old)), wrong)).any()
        )
    else:
        wrong, right = (
            _paired(table, old, new, lacked, _meetings) if lacked.sum() <= new.sum() else (_NO_ROWS,) * 2
        )
        if overlap == "replace" and lacked.any() and (len(table) == len(wrong) or not new.all()):
            return _replacing_all(table, rows, len(wrong), lacked)
        is_whole = len(wrong) == lacked.sum() <= (~lacked).sum()
        wrong, right = (wrong, right) if is_whole else (_NO_ROWS,) * 2
        is_unsure = not new.all() and not len(wrong) and not holds_whole(keys, old_keys)
    if overlap == "replace":
        return Resumption(new, rows[wrong], right)
    doubts = [
        f"{_where(table, at, reading)} may correct {old.describe(was, reading.calendar)}"
        for at, was in sorted(zip(right.tolist(), wrong.tolist(), strict=True))[:_NAMED]
    ]
    found = (
        f"{counted(len(right), 'row')} of {reading.source} could be corrections or further results:\n  "
        + "\n  ".join(doubts)
    )
    if overlap == "skip":
        return Resumption(
            new, warning=f"{found}\nBoth are kept; forget the wrong ones, if there are any." if doubts else ""
        )
    if doubts:
        raise InputError(
            f"{found}\nGive --overlap replace if they are corrections, or --overlap skip to keep both."
        )
    if is_unsure:
        raise unsure(table, new, reading)
    return Resumption(new)


def repeats(new: Mask, lacked: Mask, is_dated: bool) -> str:
    """The warning for rows that are learned again. Without times, a few equal rows are just rematches."""
    if new.all() or (not is_dated and new.any() and lacked.any()):
        return ""
    return (
        f"{(~new).sum():,} of these {counted(len(new), 'row')} had already been learned, and count twice; "
        'give overlap="skip" to leave out such rows, or overlap="learn" if they are further results'
    )


def holds_whole(keys: Keys, learned: Keys) -> bool:
    """Whether an undated table holds all the ``learned`` rows by design, and not just by being long."""
    if (partners(learned, keys) < 0).any():
        return False
    if any((partners(learned, end) >= 0).all() for end in (keys[: len(learned)], keys[-len(learned) :])):
        return True
    return bool(np.isin(np.unique(learned), keys[partners(keys, learned) < 0]).mean() < 0.5)


def unsure(table: Contests, new: Mask, reading: Reading) -> InputError:
    equal = np.flatnonzero(~new)
    named = "".join(f"\n  {_where(table, at, reading)}" for at in equal[:_NAMED].tolist())
    return InputError(
        f"{len(equal):,} of the {counted(len(new), 'row')} of {reading.source} equal rows that the model has "
        f"learned, and may be the same results or rematches:{named}\nGive --overlap skip to leave them out, "
        "--overlap learn to learn every row, or --overlap replace if this is the corrected history."
    )


def _where(table: Contests, at: int, reading: Reading) -> str:
    return f"{reading.unit} {table['line'][at]}, {table.describe(at, reading.calendar)}"


def _refuse_another_form(table: Contests, learned: Contests) -> None:
    bare = [row_hashes(*rows.pairs.T, rows.outcomes) for rows in (table, learned)]
    if (partners(*bare) >= 0).any():
        theirs, ours = ("without", "with") if "time" in table else ("with", "without")
        raise InputError(
            f"the model learned rows {theirs} times, and these are {ours}, so it cannot tell which it has "
            "seen: name the same columns, or give --overlap learn if all of these are new"
        )


def _replacing_all(table: Contests, rows: Ints, corrected: int, lacked: Mask) -> Resumption:
    """Undated rows cannot be told apart, so the table takes the place of them all."""
    if lacked.sum() - corrected > (~lacked).sum():
        raise InputError(
            f"without times, --overlap replace takes the whole corrected history, and this table lacks "
            f"{lacked.sum():,} of the {counted(len(rows), 'row')} learned"
        )
    return Resumption(np.ones(len(table), bool), rows, np.full(len(rows), -1))


def _meetings(rows: Contests) -> Keys:
    return row_hashes(*np.sort(rows.pairs).T, rows["time"])


def _paired(
    table: Contests, old: Contests, new: Mask, lacked: Mask, key: Callable[[Contests], Keys]
) -> tuple[Ints, Ints]:
    """Lacked rows and new rows that have the same ``key``, one to one."""
    wrong, right = np.flatnonzero(lacked), np.flatnonzero(new)
    found = partners(key(old.take(wrong)), key(table.take(right)))
    return wrong[found >= 0], right[found[found >= 0]]


def _corrections(table: Contests, old: Contests, new: Mask, lacked: Mask) -> tuple[Ints, Ints]:
    """The learned rows that the table may correct, and the table's row for each."""
    times, then, repeated = table["time"], old["time"], table["time"][~new]
    rules: list[tuple[Callable[[Contests], Keys], Mask]] = [(_meetings, lacked)]
    if len(repeated):
        # A table that has a late row for each one that it lacks may be the whole history.
        is_whole = lacked.sum() <= np.count_nonzero(new & (times <= repeated.max()))
        covered = is_whole | ((then > times.min()) & (then <= times.max())) | (then > span(then).last)
        beside = covered | (repeated.max() > times.min())
        rules += [
            (lambda rows: contents(rows.replace(item=rows.pairs * [1, 0])), beside),
            (lambda rows: contents(rows.replace(item=rows.pairs * [0, 1])), beside),
            (lambda rows: contents(rows.replace(time=None)), covered),
        ]
    new, lacked, found = new.copy(), lacked.copy(), []
    for key, allowed in rules:
        wrong, right = _paired(table, old, new, lacked & allowed, key)
        lacked[wrong] = new[right] = False
        found.append((wrong, right))
    wrong, right = np.concatenate(found, axis=1)
    return wrong, right
