"""Rounds as the kernels take them. A round has several sides, and a side has one or more members.

Each side is set against *the rest*: the mean of the other sides, which in a duel is the opponent. So a round
of m sides costs O(m), and the log-odds that s finishes ahead of t are (m - 1)/m times the difference of their
log-odds against the rest. In a duel the second side's are the first's, negated, and only the first is asked.
"""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from olframe_auto.compiled import compiled
from olframe_auto.vectors import blend
from olframe_common.records import record

ROUND = record(
    sides="i8",
    time="f8",
    draw_odds="f8",
    neutral="?",
    timeless="?",
    continues="?",
    start="i8",
    log_odds="f8",
    draw="f8",
    usual_draw="f8",
    plain_draw="f8",
    pairs="i8",
)
"""The fields up to ``continues`` are given. ``start`` is the position of its first side. The rest are
answers from before its moment, and notes for absorbing it."""

SIDE = record(
    members="i8", place="f8", score="f8", start="i8", win="f8", result="f8", plain="f8", lead="f8", upset="f8"
)
"""The first three are given; in a duel the difference of the places may be any part of a win. ``win`` is its
chance of winning, ``plain`` its log-odds from results alone, and ``result`` how it did, from -1 to 1."""


class Memory(NamedTuple):
    """All the arrays of a model. The kernels allocate nothing."""

    models: NDArray[Any]
    """What is learned, and a copy as it stood before the moment."""
    items: NDArray[Any]
    slots: NDArray[Any]
    columns: NDArray[Any]
    effects: NDArray[Any]
    scratches: NDArray[Any]
    profiles: NDArray[Any]
    """Scratch: one for each side of a round, then their sum, then the rest."""
    beliefs: NDArray[Any]
    """Scratch: one for each member of a round."""
    traits: NDArray[Any]
    """Scratch: like ``profiles``, for each column of side information."""
    rounds: NDArray[Any]
    sides: NDArray[Any]
    members: NDArray[Any]
    values: NDArray[Any]
    """Each side's value in each column."""


@compiled
def asked(row: Any) -> int:
    """How many of a round's sides are set against the rest."""
    return 1 if row.sides == 2 else row.sides


@compiled
def rest_of(row: Any, s: int) -> int:
    """Where the profile of the rest is kept."""
    return 1 - s if row.sides == 2 else row.sides + 1


@compiled
def mean_without(rest: Any, total: Any, own: Any, others: int) -> None:
    blend(rest, 0.0, total, 1 / others)
    blend(rest, 1.0, own, -1 / others)
