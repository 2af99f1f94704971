"""What the recent edges say of a pair: low-rank estimates, and short walks.

An item lists its last 32 distinct neighbours, with two weights for each: the edge's sign, and its surprise
to the item effects. For each kind of weight it holds a vector of length under 1 that moves to the weighted
sum of its neighbours' vectors, which is coordinate ascent on a low-rank max-cut SDP. An edge that leaves
the list is folded into a fading sum, so a round's work is bounded even at a hub.
"""

import math
from typing import Any

import numpy as np

from olframe_auto.compiled import coin, compiled, scrambled

NEIGHBOURS, RANK = 32, 16
SIGN, SURPRISE = 0, 1
ITEM = {
    "listed": "u4",  # how many neighbours it has had; the next takes the place listed % NEIGHBOURS
    "neighbours": ("u4", NEIGHBOURS),
    "edges": ("i1", (NEIGHBOURS, 2)),
    "vectors": ("f4", 2 * RANK),
    "past": ("f4", 2 * RANK),
}
_MARKS = 1024
SCRATCH = {
    "sums": ("f4", (3, 2 * RANK)),
    "two_steps": "f8",
    "three_steps": "f8",
    "common": "f8",
    "query": "i8",
    "marked": ("i8", _MARKS),
    "marks": ("f4", _MARKS),
}

_UNIT = 63  # weights, which lie within ±2, are stored in 63rds
_SOFTNESS = (0.05, 1.0)  # a sum s gives the vector s/√(|s|² + softness)
_OWN_DIRECTION = 0.1
_FADE = np.float32(1 - 1 / 128)
FEW = 8  # neighbours: so few that one more edge moves an item far
_THIRD_STEPS = 8


@compiled
def degree(item: Any) -> int:
    return min(np.int64(item.listed), NEIGHBOURS)  # type: ignore[return-value]


@compiled
def _add(total: Any, vectors: Any, sign: float, surprise: float) -> None:
    first, second = np.float32(sign / _UNIT), np.float32(surprise / _UNIT)
    for c in range(len(total)):
        total[c] += (first if c < RANK else second) * vectors[c]


@compiled
def gather(items: Any, item: Any, total: Any) -> None:
    """The weighted sums of the neighbours' vectors."""
    for c in range(len(total)):
        total[c] = item.past[c]
    for at in range(degree(item)):
        _add(total, items[item.neighbours[at]].vectors, item.edges[at, SIGN], item.edges[at, SURPRISE])


@compiled
def _dot(first: Any, second: Any, kind: int) -> float:
    product = np.float32(0)
    for c in range(kind * RANK, (kind + 1) * RANK):
        product += first[c] * second[c]
    return product  # type: ignore[return-value]


@compiled
def _shrinkage(total: Any, kind: int) -> float:
    return 1 / math.sqrt(_dot(total, total, kind) + _SOFTNESS[kind])


@compiled
def agreement(first: Any, second: Any, kind: int) -> float:
    """The inner product of the vectors that two sums give."""
    return _dot(first, second, kind) * _shrinkage(first, kind) * _shrinkage(second, kind)


@compiled
def _move(item: Any, total: Any) -> None:
    first, second = np.float32(_shrinkage(total, SIGN)), np.float32(_shrinkage(total, SURPRISE))
    for c in range(len(total)):
        item.vectors[c] = (first if c < RANK else second) * total[c]


@compiled
def arrive(item: Any, arrival: int, total: Any) -> None:
    """Give a newcomer a small direction of its own."""
    bits = scrambled(arrival)
    for c in range(len(total)):
        total[c] = item.past[c] = _OWN_DIRECTION / math.sqrt(RANK) * coin(bits, c)
    _move(item, total)


@compiled
def link(items: Any, item: Any, other: int, sign: float, surprise: float, total: Any) -> None:
    """List an edge to ``other`` and move ``item``, whose sums before the edge are in ``total``."""
    place = -1
    for at in range(degree(item)):
        if item.neighbours[at] == other:
            place = at
    signs, surprises = _UNIT * sign, _UNIT * surprise
    if place >= 0:  # a pair that meets again moves halfway to its new weights
        signs = (signs - item.edges[place, SIGN]) / 2
        surprises = (surprises - item.edges[place, SURPRISE]) / 2
    else:
        place = item.listed % NEIGHBOURS
        if item.listed >= NEIGHBOURS:
            past = item.past[:]
            for c in range(len(past)):
                past[c] *= _FADE
            leaving = items[item.neighbours[place]]
            _add(past, leaving.vectors, item.edges[place, SIGN], item.edges[place, SURPRISE])
        item.listed = item.listed + 1 if item.listed < 2**31 else NEIGHBOURS + 1
        item.neighbours[place], item.edges[place, SIGN], item.edges[place, SURPRISE] = other, 0, 0
    item.edges[place, SIGN] += int(signs)
    item.edges[place, SURPRISE] += int(surprises)
    _add(total, items[other].vectors, signs, surprises)
    _move(item, total)


@compiled
def ripple(items: Any, item: Any, total: Any) -> None:
    """Where the graph is sparse, let the neighbours follow."""
    if item.listed <= FEW:
        for at in range(degree(item)):
            neighbour = items[item.neighbours[at]]
            if neighbour.listed <= FEW:
                gather(items, neighbour, total)
                _move(neighbour, total)


@compiled
def _marked(now: Any, item: Any) -> float:
    """The sign of the edge from the walk's start to ``item``, or 0."""
    slot = item % _MARKS
    return now.marks[slot] if now.marked[slot] == now.query + item else 0.0


@compiled
def walk(items: Any, now: Any, i: int, j: int) -> None:
    """Write the mean sign of the walks from i to j of two steps and of three, and count the first."""
    start, end = items[i], items[j]
    now.query = (now.query + 2**32) & (2**63 - 1)
    for at in range(degree(start)):
        middle = np.int64(start.neighbours[at])
        if middle != j:
            now.marked[middle % _MARKS] = now.query + middle
            now.marks[middle % _MARKS] = start.edges[at, SIGN] / _UNIT
    two = twos = three = threes = 0.0
    for back in range(degree(end)):
        at = (end.listed - 1 - back) % NEIGHBOURS
        middle, sign = np.int64(end.neighbours[at]), end.edges[at, SIGN] / _UNIT
        walk = sign * _marked(now, middle)
        two, twos = two + walk, twos + abs(walk)
        if back < _THIRD_STEPS and middle != i:
            via = items[middle]
            for further in range(min(degree(via), _THIRD_STEPS)):
                place = (via.listed - 1 - further) % NEIGHBOURS
                walk = sign * via.edges[place, SIGN] * _marked(now, np.int64(via.neighbours[place]))
                three, threes = three + walk, threes + abs(walk)
    now.two_steps, now.three_steps, now.common = two / (0.3 + twos), three / (0.3 * _UNIT + threes), twos
