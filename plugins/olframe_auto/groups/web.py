"""The judged pairs and a partition of their items, with changes that can be undone."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto.compiled import compiled, eager
from olframe_common.records import record

MOVES_KEPT = 1 << 16

TIE = {"pairs": "i4", "agreeing": "i4", "votes": "i4"}
"""What joins two sets of items: judged pairs, those mostly judged the same, and same less different."""

MODEL = record(
    noise="f8",  # the share of judgements that are wrong
    vote="f8",  # and so the log-odds that one is worth
    tested="f8",  # the judgements that show the noise
    items="f8",
    chosen="f8",  # the log-odds that any two items match
    judged="f8",  # that two do which are put up for judgement
    picked="f8",  # the odds that being put up adds
    inside="f8",  # the share of pairs that are judged, inside a group
    across="f8",  # and between two groups that have a judged pair
    boldness="f8",  # log-odds that the search adds for joining any group
    **dict.fromkeys(("used", "free", "moves", "contradictions", "visit"), "i8"),
)
ITEM = record(start="i8", degree="i4", room="i4", next="i4", previous="i4")
LINK = record(other="i4", same="i4", different="i4")
GROUP = record(size="i4", pairs="i4", volume="i4", first="i4", place="i4")
"""``pairs`` are the judged ones inside, and ``volume`` counts links. ``place`` is 1 + that in a tally."""
TALLY = record(group="i4", **TIE, weight="f8")
NODE = record(item="i4", parent="i4", cursor="i4", size="i4", inside="i4", volume="i4", **TIE, strength="f8")
MARK = record(visit="i8", node="i4")


class Web(NamedTuple):
    """Groups are numbered like items. No answer depends on their numbers, or on their members' order."""

    models: NDArray[Any]
    items: NDArray[Any]
    links: NDArray[Any]
    """Each item's judged pairs, in a stretch of its own."""
    labels: NDArray[np.int32]
    groups: NDArray[Any]
    unused: NDArray[np.int32]
    """A stack of the empty groups."""
    moves: NDArray[np.int32]
    """A ring of the latest moves: the item, and the group that it left."""
    tallies: NDArray[Any]
    nodes: NDArray[Any]
    marks: NDArray[Any]
    stack: NDArray[np.int32]

    @classmethod
    def of(cls, n: int, rows: NDArray[Any], later: int) -> Web:
        """Items alone, with room for the links of these rows, and then for ``later`` more rows."""
        items, each = np.zeros(n, ITEM), np.arange(n, dtype=np.int32)
        items["room"] = np.bincount(rows[:, :2].ravel(), minlength=n)
        items["start"], items["next"], items["previous"] = (
            np.cumsum(items["room"]) - items["room"],
            each,
            each,
        )
        groups, models = np.zeros(n, GROUP), np.zeros(1, MODEL)
        groups["size"], groups["first"], models["used"] = 1, each, 2 * len(rows)
        links = np.zeros(2 * len(rows) + 8 * (len(rows) + later), LINK)  # unwritten pages take no memory
        unused, stack = np.zeros((2, n), np.int32)
        scratch = np.zeros(2 * n, TALLY), np.zeros(n, NODE), np.zeros(n, MARK), stack
        return cls(models, items, links, each, groups, unused, np.zeros((MOVES_KEPT, 2), np.int32), *scratch)


@olframe.kernel(inline="always")
def links_of(web: Any, i: int) -> Any:
    item = web.items[i]
    return web.links[item.start : item.start + item.degree]


@compiled
def single(web: Any, i: int) -> tuple[int, int, int]:
    """An item as an :data:`evidence.Part`."""
    return 1, 0, web.items[i].degree


@compiled
def find(web: Any, i: int, j: int) -> int:
    """Where i's link to j is, or -1."""
    item = web.items[i]
    for at in range(item.start + item.degree - 1, item.start - 1, -1):
        if web.links[at].other == j:
            return at
    return -1


@compiled
def between(web: Any, i: int, j: int) -> int:
    """Where either's link to the other is, or -1."""
    return find(web, i, j) if web.items[i].degree <= web.items[j].degree else find(web, j, i)


@compiled
def add_link(tie: Any, link: Any, times: int) -> None:
    tie.pairs += times
    tie.agreeing += times * (link.same > link.different)
    tie.votes += times * (link.same - link.different)


@compiled
def _append(web: Any, i: int, j: int) -> int:
    model, item = web.models[0], web.items[i]
    if item.degree == item.room:
        for at in range(item.degree):
            web.links[model.used + at] = web.links[item.start + at]
        item.start, item.room = model.used, max(1, 2 * item.room)
        model.used += item.room
    link = web.links[item.start + item.degree]
    link.other, link.same, link.different = j, 0, 0
    item.degree += 1
    return item.start + item.degree - 1


@compiled
def judge(web: Any, i: int, j: int, sign: int, times: int, is_new: bool) -> None:
    """Count a judgement; or, -1 ``times``, take back the latest."""
    change = 0
    for end in range(2):
        own, other = (j, i) if end else (i, j)
        link = web.links[_append(web, own, other) if is_new else find(web, own, other)]
        link.same += times * (sign > 0)
        link.different += times * (sign < 0)
        change = -1 if link.same + link.different == 0 else int(is_new)
        web.items[own].degree += min(change, 0)
        web.groups[web.labels[own]].volume += change
    web.groups[web.labels[i]].pairs += change * (web.labels[i] == web.labels[j])


@eager
def fill(web: Any, pairs: Any, counts: Any) -> None:
    """Link distinct pairs of items that are alone, each with its counts of same and different."""
    for at in range(len(pairs)):
        for end in range(2):
            link = web.links[_append(web, pairs[at, end], pairs[at, 1 - end])]
            link.same, link.different = counts[at, 0], counts[at, 1]
            web.groups[pairs[at, end]].volume += 1


@compiled
def empty_group(web: Any) -> int:
    return web.unused[web.models[0].free - 1]


@compiled
def _shift(web: Any, i: int, to: int) -> None:
    model, items, item, was = web.models[0], web.items, web.items[i], web.labels[i]
    old, new = web.groups[was], web.groups[to]
    for link in links_of(web, i):
        old.pairs -= web.labels[link.other] == was
        new.pairs += web.labels[link.other] == to
    items[item.previous].next, items[item.next].previous, old.first = item.next, item.previous, item.next
    if new.size:
        item.next, item.previous = new.first, items[new.first].previous
        items[item.previous].next = items[item.next].previous = i
    else:
        new.first = item.next = item.previous = i
        model.free -= 1
    web.labels[i], old.size, new.size = to, old.size - 1, new.size + 1
    old.volume, new.volume = old.volume - item.degree, new.volume + item.degree
    if not old.size:
        web.unused[model.free] = was
        model.free += 1


@compiled
def move(web: Any, i: int, to: int) -> None:
    """Put an item in another group, which has members or is :func:`empty_group`."""
    model = web.models[0]
    web.moves[model.moves % MOVES_KEPT, 0], web.moves[model.moves % MOVES_KEPT, 1] = i, web.labels[i]
    model.moves += 1
    _shift(web, i, to)


@compiled
def merge(web: Any, one: int, other: int) -> None:
    if web.groups[one].volume > web.groups[other].volume:
        one, other = other, one
    while web.groups[one].size:
        move(web, web.groups[one].first, other)


@compiled
def undo_moves(web: Any, moves: int) -> None:
    """Go back to when there had been this many."""
    model = web.models[0]
    while model.moves > moves:
        model.moves -= 1
        _shift(web, web.moves[model.moves % MOVES_KEPT, 0], web.moves[model.moves % MOVES_KEPT, 1])


@compiled
def tally(web: Any, i: int, skipped: int, stop: int) -> int:
    """Add an item's links, but for that to ``skipped``, to the tallies by group. Returns where those stop."""
    for link in links_of(web, i):
        if link.other != skipped:
            label = web.labels[link.other]
            group = web.groups[label]
            if not group.place:
                tie = web.tallies[stop]
                tie.group, tie.pairs, tie.agreeing, tie.votes = label, 0, 0, 0
                group.place = stop = stop + 1
            add_link(web.tallies[group.place - 1], link, 1)
    return stop


@compiled
def close_tally(web: Any, start: int, stop: int) -> None:
    for at in range(start, stop):
        web.groups[web.tallies[at].group].place = 0


@compiled
def tie_of(web: Any, one: int, other: int) -> tuple[int, int, int]:
    """The :data:`TIE` between two groups. It takes as long as the smaller has links."""
    if web.groups[one].volume > web.groups[other].volume:
        one, other = other, one
    i, pairs, agreeing, votes = web.groups[one].first, 0, 0, 0
    for _ in range(web.groups[one].size):
        for link in links_of(web, i):
            if web.labels[link.other] == other:
                pairs, votes = pairs + 1, votes + link.same - link.different
                agreeing += link.same > link.different
        i = web.items[i].next
    return pairs, agreeing, votes
