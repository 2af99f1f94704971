"""A hash table of the pairs that have met: an array of records whose ``key`` is 0 where a slot is free."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto.compiled import compiled, exposed, scrambled

MOST_ITEMS = 2**30
_FULLEST = 0.7

COUNTS = {"rounds": "i8", "pairs": "i8", "extent": "i8", "arrivals": "i8", "stake": "f8"}
"""Fields of every model. Items from ``extent`` on have not played; ``stake`` is the largest |sign| yet."""


@compiled
def key_of(i: int, j: int) -> int:
    return min(i, j) << 32 | max(i, j)


@compiled
def slot_of(slots: Any, key: int) -> int:
    """Where ``key`` is, or the free slot where it would go."""
    last = len(slots) - 1
    slot = np.int64(scrambled(key)) & last
    while slots[slot].key != key and slots[slot].key != 0:
        slot = (slot + 1) & last
    return slot  # type: ignore[return-value]


@compiled
def enter(model: Any, slots: Any, i: int, j: int) -> Any:
    """The record of a pair that meets now."""
    key = key_of(i, j)
    pair = slots[slot_of(slots, key)]
    if pair.key == 0:
        pair.key = key
        model.pairs += 1
    return pair


@compiled
def count(model: Any, row: Any, sides: Any, members: Any) -> None:
    last = sides[row.start + row.sides - 1]
    model.rounds += 1
    model.ticks += not row.timeless
    for at in range(sides[row.start].start, last.start + last.members):
        model.extent = max(model.extent, members[at] + 1)


@compiled
def outcome(model: Any, sign: float) -> float:
    """``sign`` on a scale where the largest stake so far is 1, so that payoffs of 1 and 0 are a full win."""
    model.stake = max(model.stake, abs(sign))
    return sign / model.stake if sign != 0 else 0.0


@exposed
def find(m: Any, keys: Any, places: Any) -> None:
    """Write the key and the slot of each round's pair: the first members of its first two sides."""
    side = member = 0
    for at in range(len(keys)):
        keys[at] = key_of(m.members[member], m.members[member + m.sides[side].members])
        places[at] = slot_of(m.slots, keys[at])
        for _ in range(m.rounds[at].sides):
            side, member = side + 1, member + m.sides[side].members


@exposed
def _locate(slots: Any, keys: Any, places: Any) -> None:
    for at in range(len(keys)):
        places[at] = slot_of(slots, keys[at])


@exposed
def _refill(slots: Any, old: Any) -> None:
    for at in range(len(old)):
        if old[at].key != 0:
            slots[slot_of(slots, old[at].key)] = old[at]


def places(slots: NDArray[np.void], keys: olframe.Ints) -> olframe.Ints:
    found = np.empty_like(keys)
    _locate(slots, keys, found)
    return found


def room(slots: NDArray[np.void]) -> int:
    return int(_FULLEST * len(slots))


def table(old: NDArray[np.void], count: int) -> NDArray[np.void]:
    """A table that holds the pairs of ``old`` and has room for ``count`` in all."""
    slots = np.zeros(1 << max(10, int(count / _FULLEST + 1).bit_length()), old.dtype)
    if len(old):
        _refill(slots, old)
    return slots


def entries(slots: NDArray[np.void]) -> NDArray[np.void]:
    """The pairs in order of key, which does not depend on how the table grew."""
    taken = np.flatnonzero(slots["key"])
    return slots[taken[np.argsort(slots["key"][taken])]]


def ends(keys: olframe.Ints) -> tuple[olframe.Ints, olframe.Ints]:
    """The inverse of :func:`key_of`."""
    return keys >> 32, keys & 0xFFFFFFFF


def are_valid(keys: olframe.Ints, n: int) -> bool:
    """Whether these are the keys of distinct pairs of ``n`` items, in order."""
    low, high = ends(keys)
    return bool(((low >= 0) & (low < high) & (high < n)).all() and (np.diff(keys) > 0).all())
