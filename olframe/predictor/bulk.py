"""Teach a whole history, exactly as its rows would one at a time."""

from typing import NamedTuple

import numpy as np

from olframe.data.history import History
from olframe.predictor.growing import SPARE, GrowingLearner
from olframe.predictor.journal import Journal, Keys, row_keys
from olframe.predictor.results import PAYOFFS
from olframe.predictor.resuming import Overlap, unseen
from olframe.predictor.roster import Roster
from olframe.protocols import Ints

_ROWS_AT_ONCE = 2**18


class Learned(NamedTuple):
    """What ``learn_many`` did: rows learned, rows skipped as already learned, and the reader's notes."""

    rows: int
    skipped: int
    notes: tuple[str, ...]


def teach_history(
    history: History,
    core: GrowingLearner,
    roster: Roster,
    journal: Journal,
    *,
    winner_first: bool,
    overlap: Overlap | None,
) -> Learned:
    """Teach ``core`` the rows that are new, and enter them in the ``roster`` and the ``journal``."""
    known = np.array([roster.numbers.get(name, -1) for name in history.names], dtype=np.int64)
    arrivals, held = np.flatnonzero(known < 0), len(roster.names)
    known[arrivals] = held + np.arange(len(arrivals))
    items = known[history.items]
    keys = _keys(history, items, winner_first)
    rows = np.flatnonzero(unseen(history, keys, journal.keys(), overlap))
    columns = {"neutral": history.neutral, "time": history.times, "scores": history.scores}
    done = 0
    while done < len(rows):  # each batch ends where the learner must grow, as it would row by row
        batch = rows[done : done + _ROWS_AT_ONCE]
        needed = np.maximum.accumulate(items[batch].max(axis=1)) + 1
        core.make_room(int(needed[0]))
        batch = batch[: np.searchsorted(needed, core.game.n - SPARE, side="right")]
        facts = {key: values[batch] for key, values in columns.items() if values is not None}
        core.teach_many(items[batch], PAYOFFS[history.outcomes[batch]], facts)
        newcomers = arrivals[len(roster.names) - held : max(0, needed[len(batch) - 1] - held)]
        roster.extend([history.names[at] for at in newcomers.tolist()], history.numeric)
        journal.extend(items[batch], keys[batch])
        done += len(batch)
    return Learned(len(rows), len(history) - len(rows), history.notes)


def _keys(history: History, items: Ints, winner_first: bool) -> Keys:
    outcomes = history.outcomes
    if winner_first:  # a row is known as it was written, whichever way its sides were drawn
        items, outcomes = np.where(outcomes[:, None] < 0, items[:, ::-1], items), np.abs(outcomes)
    return row_keys(items, outcomes, history.scores, history.times)
