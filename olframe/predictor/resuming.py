"""Which rows of a table are new to a model, so that none is learned twice and none is dropped.

1. A row equal to a learned one, in names, result, time and side information, is skipped, as often as it
   was learned.
2. A new row may be a correction if it differs from a learned row that the table lacks only in its result
   or side information or, where the table repeats the history, only in its names or in its time.
3. Where a row may be a correction, or equal rows may be rematches because the table repeats only a part of
   one moment or of an undated history, the user must say which.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.data.columns import Reading
from olframe.data.contests import Contests, Mask
from olframe.data.hashing import Keys, partners, row_hashes
from olframe.data.order import contents, halves, meetings, particulars, span
from olframe.data.words import counted
from olframe.errors import InputError

Overlap = Literal["warn", "learn", "skip", "replace"]

_NAMED = 5
_MOST, _TELLING = 0.9, 8  # the share, and the number, of rows that are not equal by chance
_NO_ROWS = np.zeros(0, np.int64)


class Resumption(NamedTuple):
    """The table's rows to learn; the learned rows to forget, each with its heir in the table or -1."""

    new: Mask
    forgotten: Ints = _NO_ROWS
    heirs: Ints = _NO_ROWS
    warning: str = ""
    notes: tuple[str, ...] = ()

    def forgetting(self, rows: Ints, note: str) -> Resumption:
        """With further rows to forget, which have no heirs."""
        if not len(rows):
            return self
        forgotten, heirs = np.append(self.forgotten, rows), np.append(self.heirs, np.full(len(rows), -1))
        return self._replace(forgotten=forgotten, heirs=heirs, notes=(*self.notes, note))


def plan(table: Contests, learned: Contests, overlap: Overlap | None, reading: Reading) -> Resumption:
    """Both have the same names. ``overlap`` settles what is otherwise refused."""
    if overlap == "learn" or not (len(table) and len(learned)):
        return Resumption(np.ones(len(table), bool))
    is_dated = "time" in table
    alike = np.isfinite(learned["time"]) == is_dated
    others, doubled = np.flatnonzero(~alike), _NO_ROWS
    if is_dated and overlap == "warn":  # enough to find the equal rows
        alike &= (learned["time"] >= table["time"].min()) & (learned["time"] <= table["time"].max())
    elif is_dated and "unordered" in table:  # its games may have been learned as if they had a home side
        doubled = np.flatnonzero(alike & ~learned["unordered"])
        doubled = doubled[np.isin(_games(learned.take(doubled), True), _games(table, True))]
        alike[doubled] = False
    steps = _among_alike(table, learned, np.flatnonzero(alike), overlap, reading)
    steps = steps.forgetting(
        doubled,
        f"{counted(len(doubled), 'learned row')} gave way to the same games, each once, with no home side.",
    )
    return _among_others(table, learned, others, steps, overlap, reading) if len(others) else steps


def _among_alike(
    table: Contests, learned: Contests, rows: Ints, overlap: Overlap | None, reading: Reading
) -> Resumption:
    """Set the table beside the learned ``rows`` that have times if it has, and else none."""
    old, is_dated = learned if len(rows) == len(learned) else learned.take(rows), "time" in table
    offered = [*table.information, *["strength"] * ("strength" in table)]
    told = [name for name in offered if name in old or overlap == "replace"]
    keys, old_keys = (contents(each) + particulars(each, told) for each in (table, old))
    twins = partners(keys, old_keys)
    new, lacked = twins < 0, np.ones(len(old), bool)
    lacked[twins[~new]] = False
    if overlap == "warn":
        return Resumption(np.ones(len(table), bool), warning=repeats(new, lacked, is_dated))
    notes: tuple[str, ...] = ()
    if is_dated:
        wrong, right = _corrections(table, old, new, lacked)
        lacked[wrong], shared = False, np.unique(table["time"][~new])
        is_unsure = len(shared) == 1 and (lacked & (old["time"] == shared[0])).any()
        notes = _gone(old, lacked, shared, reading)
    else:
        wrong, right = _paired(table, old, new, lacked, meetings)
        if overlap == "replace" and lacked.any() and (len(table) == len(wrong) or not new.all()):
            return _replacing_all(table, rows, int(lacked.sum()), len(wrong))
        if not len(wrong) == lacked.sum() <= (~lacked).sum():  # in a part of the history, they are rematches
            wrong = right = _NO_ROWS
        is_unsure = not new.all() and not len(wrong) and not holds_whole(keys, old_keys)
    if len(told) < len(offered) and not new.all():
        lacks = "new side information" if set(table.information) - set(told) else "strength of each rating"
        notes += (f"The rows already learned stay without the {lacks}; --overlap replace adds it.",)
    if not len(wrong):
        if is_unsure and overlap is None:
            raise unsure(table, new, reading)
        return Resumption(new, notes=notes)
    if overlap == "replace":
        return Resumption(
            new, rows[wrong], right, notes=(f"Replaced {counted(len(wrong), 'learned row')}.", *notes)
        )
    doubts = f"{counted(len(right), 'row')} of {reading.source} could be corrections or further results:"
    for at, was in sorted(zip(right.tolist(), wrong.tolist(), strict=True))[:_NAMED]:
        doubts += f"\n  {_where(table, at, reading)} may correct {old.describe(was, reading.calendar)}"
    if overlap is None:
        raise InputError(
            f"{doubts}\nGive --overlap replace if they are corrections, or --overlap skip to keep both."
        )
    return Resumption(new, warning=f"{doubts}\nBoth are kept; forget any that are wrong.", notes=notes)


def _among_others(
    table: Contests,
    learned: Contests,
    rows: Ints,
    steps: Resumption,
    overlap: Overlap | None,
    reading: Reading,
) -> Resumption:
    """A dated table may restate ``rows`` that were learned without times, or the other way round."""
    fresh = np.repeat(np.flatnonzero(steps.new), 2 if _is_merged(table, reading) else 1)
    twins = partners(_games(table.take(fresh), False), _games(learned.take(rows), False))
    equal, is_all = int((twins >= 0).sum()), len(rows) == len(learned)
    restates = equal >= _MOST * len(rows) and (is_all or equal >= _TELLING)
    if not (restates or equal >= max(_TELLING, _MOST * len(fresh)) or (equal and is_all and overlap is None)):
        return steps
    theirs, ours = ("without", "with") if "time" in table else ("with", "without")
    if restates and overlap == "replace":
        return steps.forgetting(
            rows[twins[twins >= 0]], f"Replaced {counted(equal, 'row')} learned {theirs} times."
        )
    if restates and overlap == "skip":
        return steps._replace(new=steps.new & ~np.isin(np.arange(len(table)), fresh[twins >= 0]))
    doubt = (
        f"the model learned {equal:,} such rows {theirs} times, and these are {ours}, so it cannot tell "
        "which it has seen"
    )
    if overlap is not None:
        return steps._replace(warning=f"{doubt}; all are learned")
    raise InputError(
        f"{doubt}: name the same columns, or give --overlap learn if all of these are new, or the whole "
        "history with --overlap replace"
    )


def _is_merged(table: Contests, reading: Reading) -> bool:
    return "unordered" in table and not reading.is_by_result


def _games(rows: Contests, with_times: bool) -> Keys:
    """A hash of who beat whom, whichever was named first."""
    outcomes, two = rows.outcomes, halves(rows)
    is_turned = np.where(outcomes == 0, two[:, 0] > two[:, 1], outcomes < 0)
    return row_hashes(
        *np.where(is_turned[:, None], two[:, ::-1], two).T,
        abs(outcomes),
        rows["time"] if with_times else None,
    )


def _gone(old: Contests, lacked: Mask, shared: Floats, reading: Reading) -> tuple[str, ...]:
    """A note of the learned rows that have gone from a stretch which the table repeats."""
    inside = (old["time"] > shared.min(initial=np.inf)) & (old["time"] <= shared.max(initial=-np.inf))
    gone = np.flatnonzero(lacked & inside)
    if not 0 < len(gone) <= inside.sum() / 10:  # more are another file's
        return ()
    first = old.describe(int(gone[0]), reading.calendar)
    return (
        f"The model keeps {counted(len(gone), 'row')} of these dates that the table lacks, such as {first}.",
    )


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
        "--overlap learn to learn every row, or the whole history with --overlap replace."
    )


def _where(table: Contests, at: int, reading: Reading) -> str:
    return f"{reading.origin.place(table['line'][at])}, {table.describe(at, reading.calendar)}"


def _replacing_all(table: Contests, rows: Ints, lacked: int, corrected: int) -> Resumption:
    """Undated rows cannot be told apart, so the table takes the place of them all."""
    if lacked - corrected > max(1, len(rows) / 20) or (
        lacked > max(2, len(rows) / 4) and len(table) != len(rows)
    ):
        raise InputError(
            f"without times, --overlap replace takes the whole corrected history, and this table lacks "
            f"{lacked:,} of the {counted(len(rows), 'row')} learned"
        )
    note = f"The table replaces the undated rows learned, of which it lacks {lacked:,}."
    return Resumption(np.ones(len(table), bool)).forgetting(rows, note)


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
    rules: list[tuple[Callable[[Contests], Keys], Mask]] = [(meetings, lacked)]
    if len(repeated):
        # A table that has a late row for each one that it lacks may be the whole history.
        is_whole = lacked.sum() <= np.count_nonzero(new & (times <= repeated.max()))
        covered = is_whole | ((then > times.min()) & (then <= times.max())) | (then > span(then).last)
        is_matched = (lacked & covered).sum() <= np.count_nonzero(new & (times < repeated.max()))
        beside = covered | (repeated.max() > times.min())
        rules += [
            (lambda rows: contents(rows, blind=1), beside),
            (lambda rows: contents(rows, blind=0), beside),
            (lambda rows: contents(rows.replace(time=None)), covered),
            # Where each lacked row can have a stand-in, any new row of its moment may be that.
            (lambda rows: row_hashes(rows["time"]), covered & (then < repeated.max()) & is_matched),
        ]
    new, lacked, found = new.copy(), lacked.copy(), []
    for key, allowed in rules:
        wrong, right = _paired(table, old, new, lacked & allowed, key)
        lacked[wrong] = new[right] = False
        found.append((wrong, right))
    wrong, right = np.concatenate(found, axis=1)
    return wrong, right
