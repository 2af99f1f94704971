"""Compiled steps of the search for the best ranking. A graph is given by its CSR arrays."""

import math

import numpy as np
from numpy.typing import NDArray

from olframe.base.aliases import Floats, Ints
from olframe.base.kernels import kernel


@kernel
def exact_heights(gains: Floats) -> Floats:
    """The ranking that collects most of ``gains[above, below]``, by dynamic programming over subsets."""
    n = len(gains)
    low = n // 2
    # What an item collects over a subset, in two tables: for the subset's low bits and for its high bits.
    over = np.zeros((2, 1 << (n - low), n))
    for half in range(2):
        for bit in range(n - low if half else low):
            for subset in range(1 << bit):
                for item in range(n):
                    over[half, subset | 1 << bit, item] = (
                        over[half, subset, item] + gains[item, half * low + bit]
                    )
    best, top = np.zeros(1 << n), np.zeros(1 << n, dtype=np.int8)
    for subset in range(1, 1 << n):
        best[subset] = -1.0
        for item in range(n):
            if subset >> item & 1:
                value = (
                    best[subset ^ 1 << item]
                    + over[0, subset & (1 << low) - 1, item]
                    + over[1, subset >> low, item]
                )
                if value > best[subset]:
                    best[subset], top[subset] = value, item
    heights, subset = np.zeros(n), (1 << n) - 1
    for height in range(n - 1, -1, -1):
        heights[top[subset]] = height
        subset ^= 1 << top[subset]
    return heights


@kernel
def depths(starts: Ints, heads: Ints) -> Ints:
    """Each vertex's place in an order in which every arc of an acyclic graph runs forward."""
    n = len(starts) - 1
    waiting, queue, place = np.zeros(n, np.int64), np.zeros(n, np.int64), np.zeros(n, np.int64)
    for head in heads:
        waiting[head] += 1
    queued = 0
    for vertex in range(n):
        if waiting[vertex] == 0:
            queue[queued] = vertex
            queued += 1
    for at in range(n):
        place[queue[at]] = at
        for head in heads[starts[queue[at]] : starts[queue[at] + 1]]:
            waiting[head] -= 1
            if waiting[head] == 0:
                queue[queued] = head
                queued += 1
    return place


@kernel
def reinsert(
    heights: Floats, starts: Ints, others: Ints, margins: Floats, temperature: float, draws: Floats
) -> None:
    """Move each item to a gap between its opponents, drawn by what it collects there.

    Each item's opponents are left sorted by height, so that the next sweep has little to sort.
    """
    weights = np.zeros(len(heights))
    for item in range(len(heights)):
        first, count = starts[item], starts[item + 1] - starts[item]
        gap = count if count > 16 else 1
        while gap:  # Shell's sort
            for at in range(first + gap, first + count):
                other, margin, to = others[at], margins[at], at
                while to >= first + gap and heights[others[to - gap]] > heights[other]:
                    others[to], margins[to] = others[to - gap], margins[to - gap]
                    to -= gap
                others[to], margins[to] = other, margin
            gap = 0 if gap == 1 else max(1, gap // 5)
        weights[0] = most = total = 0.0
        for below in range(count):
            weights[below + 1] = weights[below] + margins[first + below]
            most = max(most, weights[below + 1])
        for below in range(count + 1):
            if weights[below] - most >= -20 * temperature:
                total += math.exp((weights[below] - most) / temperature)
            weights[below] = total
        below = 0
        while weights[below] <= draws[item, 0] * total:
            below += 1
        floor = heights[others[first + below - 1]] if below else heights[others[first]] - 1
        roof = heights[others[first + below]] if below < count else floor + 1
        heights[item] = floor + (roof - floor) * (0.25 + draws[item, 1] / 2)


@kernel
def pack_cycles(
    starts: Ints,
    tails: Ints,
    heads: Ints,
    weights: Floats,
    usable: NDArray[np.bool_],
    closing: Ints,
    work: int,
) -> float:
    """Take shortest cycles through the ``closing`` arcs out of ``weights``, and return the weight taken."""
    n = len(starts) - 1
    seen, reached_by, queue = np.zeros(n, np.int64), np.zeros(n, np.int64), np.zeros(n, np.int64)
    packed, search = 0.0, 0
    for arc in closing:
        source, goal = heads[arc], tails[arc]
        while weights[arc] > 0 and work > 0:
            search += 1
            queue[0], seen[source], done, queued = source, search, 0, 1
            while done < queued and seen[goal] != search:
                vertex = queue[done]
                done += 1
                work -= starts[vertex + 1] - starts[vertex]
                for step in range(starts[vertex], starts[vertex + 1]):
                    if seen[heads[step]] != search and usable[step] and weights[step] > 0:
                        seen[heads[step]], reached_by[heads[step]], queue[queued] = search, step, heads[step]
                        queued += 1
            if seen[goal] != search:
                break
            amount, vertex = weights[arc], goal
            while vertex != source:
                amount, vertex = min(amount, weights[reached_by[vertex]]), tails[reached_by[vertex]]
            vertex = goal
            while vertex != source:
                weights[reached_by[vertex]] -= amount
                vertex = tails[reached_by[vertex]]
            weights[arc] -= amount
            packed += amount
    return packed
