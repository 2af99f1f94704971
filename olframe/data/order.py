"""The order of play. A history is a sequence of moments, and the rows of one moment have no order.

A row's moment is its time, or ``after`` if that is later, and then its ``turn``:

- turn 0 is a dated row, which shares its moment with every other of that time;
- a turn above 0 is a row in a stated order, which is a moment of its own;
- a turn below 0 is a row of a set, a table with no times. Its rows are played one by one.

Within a moment or a set, rows are played in the order of a hash of their content.
"""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from olframe.base.aliases import Floats, Ints
from olframe.data.contests import Contests, Mask
from olframe.data.hashing import Keys, mix, name_hashes, partners, row_hashes

NEAR = 400.0
"""A gap of no more days than this is never far."""

_FAR_GAPS, _NEARBY = 3.0, 100  # a far gap is this many times as wide as any among so many times beside it
_LONE_ROWS, _LONE_SHARE, _FEWEST_OTHERS = 50, 0.02, 8
_WINDOW = _LONE_ROWS + _NEARBY + 1


def halves(rows: Contests, labels: NDArray[Any] | None = None) -> NDArray[Any]:
    """Two numbers for who took part in each row. ``labels`` stand for the items' numbers.

    They are a duel's items, or hashes of two teams. An event's are sums of hashes of the sides in odd and
    in even places, so that one wrong name changes only one of them, and a wrong place not their total.
    """
    items = rows["item"] if labels is None else labels[rows["item"]]
    if rows.is_duels:
        return items.reshape(-1, 2)
    teams = np.add.reduceat(row_hashes(items), rows.first_members)
    hashed = (mix(teams) >> np.uint64(28)).astype(np.int64) + 2**31
    sides = np.where(rows["members"] == 1, items[rows.first_members], hashed)[
        rows.first_sides[:, None] + np.arange(2)
    ]
    odd, whole = (np.add.reduceat(hashed * share, rows.first_sides) for share in (rows["place"] % 2, 1))
    return np.where((rows["sides"] > 2)[:, None], np.column_stack([odd, whole - odd]), sides)


def meetings(rows: Contests) -> Keys:
    """A hash of who met, in any order, and when."""
    two = np.sort(halves(rows))
    if not rows.is_duels:
        two = np.where((rows["sides"] > 2)[:, None], two.sum(axis=1)[:, None], two)
    return row_hashes(*two.T, rows["time"])


def contents(
    rows: Contests, labels: NDArray[Any] | None = None, seed: int = 0, blind: int | None = None
) -> Keys:
    """A hash of each row's sides, result, ground and time, though ``blind`` to one of its :func:`halves`."""
    two, outcomes = list(halves(rows, labels).T), rows.outcomes
    scores = rows.scores.T if "score" in rows else (None, None)
    if blind is not None:
        two[blind] = 0 * two[blind]
    if rows.size("side") > 2 * len(rows):
        items = rows["item"] if labels is None else labels[rows["item"]]
        marks = row_hashes(items[rows.first_members] * (blind is None), rows["place"], rows["score"])
        is_event = rows["sides"] > 2
        outcomes = np.where(is_event, np.add.reduceat(marks, rows.first_sides) >> np.uint64(12), outcomes)
        scores = np.where(is_event, np.nan, rows.scores.T)
    return row_hashes(*two, outcomes, rows["neutral"], rows.columns.get("time"), *scores, seed=seed)


def particulars(rows: Contests, names: Iterable[str]) -> Keys:
    """A hash of each row's side information in these columns; 0 if it has none."""
    total = np.zeros(len(rows), np.uint64)
    for name in names:
        values, salt = rows[name], int(name_hashes([name])[0])
        if len(values) == len(rows):
            total += row_hashes(values, seed=salt) * (values == values)
        else:
            within = np.arange(len(values)) - rows.first_sides[rows.owners("side")]
            total += np.add.reduceat(
                row_hashes(values, within, seed=salt) * (values == values), rows.first_sides
            )
    return total


def starts(rows: Contests) -> Floats:
    """The time at which each row's moment comes; -inf before any time is known."""
    return np.fmax(rows["time"], rows["after"])


def arranged(rows: Contests, labels: Callable[[], Ints], seed: int = 0) -> tuple[Ints, Mask]:
    """The rows' positions in the order of play, and for each in that order whether its moment continues.

    ``labels`` gives the hashes of the names, and is called only if they are needed.
    """
    times, turns = starts(rows), np.abs(rows["turn"])
    order = np.lexsort((turns, times)) if "turn" in rows else np.argsort(times)  # ties are sorted below
    times, turns = times[order], turns[order] if "turn" in rows else turns
    joined = np.zeros(len(rows), bool)
    joined[:-1] = (times[1:] == times[:-1]) & (turns[1:] == turns[:-1])
    del times, turns
    if joined.any():
        groups, keys = np.cumsum(~joined, dtype=np.int32) - ~joined, contents(rows, labels(), seed)[order]
        within = _sorting(groups, keys)
        order, keys = order[within], keys[within]
        repeats = joined[:-1] & (keys[1:] == keys[:-1])
        if repeats.any():  # equal rows in a run would each give the next away, so each counts its occurrence
            if rows.information:  # it only breaks ties, so that a further column leaves the order as it was
                runs = np.cumsum(np.append(True, ~repeats))
                order = order[_sorting(runs, particulars(rows, rows.information)[order])]
            at = np.arange(1, len(rows))
            earlier = at - np.maximum.accumulate(at * ~repeats)
            keys[1:][repeats] = mix(keys[1:][repeats] + earlier[repeats].astype(np.uint64))
            order = order[_sorting(groups, keys)]
    return order, joined & (rows["turn"][order] == 0) if "turn" in rows else joined


def _sorting(groups: NDArray[Any], keys: Keys) -> Ints:
    """As ``np.lexsort`` on sorted groups, but quicker. Rows with equal keys are alike, in any order."""
    bits = np.uint64(max(1, int(groups[-1]).bit_length()))
    order = np.argsort((groups.astype(np.uint64) << (np.uint64(64) - bits)) | (keys >> bits))
    ranked = keys[order]  # the last bits, which made room for the group, hardly ever matter
    is_exact = ((ranked[1:] >= ranked[:-1]) | (groups[1:] != groups[:-1])).all()
    return order if is_exact else np.lexsort((keys, groups))


def placed(rows: Contests, in_order: bool, turn: int = 1, after: float = -math.inf) -> Contests:
    """A table with its moments. Those not given by time alone come ``after`` a time, from this ``turn``."""
    if "time" in rows and not in_order:
        return rows
    turns = np.full(len(rows), -turn, np.int32)
    if in_order:
        turns[np.argsort(rows["time"], kind="stable")] = np.arange(turn, turn + len(rows))
    late = np.where(rows["time"] >= after, -math.inf, after)
    return rows.replace(turn=turns, after=late if np.isfinite(late).any() else None)


def first_appearances(items: NDArray[Any], count: int) -> tuple[Ints, NDArray[np.int32]]:
    """Which of ``count`` items occur, in the order in which they first do, and the items renumbered so."""
    flat = items.ravel()
    first = np.full(count, len(flat), np.int32)
    np.minimum.at(first, flat, np.arange(len(flat), dtype=np.int32))
    order = np.argsort(first)[: np.count_nonzero(first < len(flat))]
    numbers = np.empty(count, np.int32)
    numbers[order] = np.arange(len(order))
    return order, numbers[items]


def coins(positions: Ints, seed: int = 0) -> Mask:
    """Which of the rounds at these positions to present with their sides exchanged, if they are unordered."""
    return row_hashes(positions, seed=seed) >> np.uint64(63) > 0


def mirrored(rows: Contests) -> Mask:
    """Which rows have a mirror image of their own: the same game at the same time, from the other side."""
    plain = rows.replace(neutral=None)
    return partners(contents(plain), contents(plain.swapped(np.ones(len(rows), bool)))) >= 0


def one_of_each(rows: Contests, labels: Ints) -> Contests:
    """Each game once, from a table that lists games from both sides. Nobody is at home in such a table."""
    outcomes, (first, second) = rows.outcomes, halves(rows, labels).T
    is_image = np.where(outcomes == 0, first > second, outcomes < 0)
    kept = np.flatnonzero(~(is_image & mirrored(rows)))
    everywhere = np.ones(len(rows), bool)
    return rows.swapped(is_image).replace(neutral=everywhere, unordered=everywhere).take(kept)


class Span(NamedTuple):
    """The times of a history, without its lone ones. ``is_calm`` says that no gap near either end is far."""

    first: float = math.inf
    last: float = -math.inf
    has_lone: bool = False
    is_calm: bool = True


class Ends(NamedTuple):
    """The earliest and the latest distinct times of a history, their rows, and its number of dated rows."""

    times: Floats = np.zeros(0)
    counts: Floats = np.zeros(0)
    total: int = 0

    def adding(self, times: Floats) -> Ends:
        added, counts = np.unique(times[np.isfinite(times)], return_counts=True)
        both, places = np.unique(np.concatenate([self.times, added]), return_inverse=True)
        summed: Any = np.bincount(places, np.concatenate([self.counts, counts]))
        kept = np.r_[:_WINDOW, -_WINDOW:0] if len(both) > 2 * _WINDOW else slice(None)
        return Ends(both[kept], summed[kept], self.total + int(counts.sum()))

    def span(self) -> Span:
        if not self.total:
            return Span()
        times, counts, gaps = self.times, self.counts, np.diff(self.times)
        if gaps[:_LONE_ROWS].max(initial=0) <= NEAR >= gaps[-_LONE_ROWS:].max(initial=0):
            return Span(float(times[0]), float(times[-1]))
        early, late = self._lone(gaps[::-1], counts[::-1]), self._lone(gaps, counts)
        return Span(float(times[early]), float(times[-1 - late]), bool(early or late), is_calm=False)

    def _lone(self, gaps: Floats, counts: Floats) -> int:
        """How many of the last times are lone. Times that could be lone at the other end are no measure."""
        most = min(max(1, _LONE_SHARE * self.total), _LONE_ROWS, self.total - _FEWEST_OTHERS)
        others, own = (
            int(np.searchsorted(np.cumsum(rows), most, "right")) for rows in (counts, counts[::-1])
        )
        for lone in range(own, 0, -1):
            if gaps[-lone] > NEAR and gaps[-lone] > _FAR_GAPS * gaps[others:-lone][-_NEARBY:].max(initial=0):
                return lone
        return 0


def span(times: Floats) -> Span:
    """Set aside the few times at either end that lie far from the rest, as a mistyped year does.

    >>> span(np.array([*range(20), 7000.0]))
    Span(first=0.0, last=19.0, has_lone=True, is_calm=False)
    """
    return Ends().adding(times).span()
