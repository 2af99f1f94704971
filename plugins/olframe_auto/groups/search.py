"""A local search for the partition: items move, groups merge, and groups split. It is a heuristic."""

from typing import Any

from olframe_auto.compiled import compiled, eager
from olframe_auto.groups.evidence import Part, joining, part_of
from olframe_auto.groups.web import (
    add_link,
    between,
    close_tally,
    empty_group,
    judge,
    links_of,
    merge,
    move,
    single,
    tally,
    tie_of,
    undo_moves,
)

_MARGIN = 1e-9
_EFFORT = 100.0  # links that a judgement may cost, on average


@compiled
def _best(web: Any, own: int, part: Part, stop: int, bar: float) -> int:
    """Of the tallied groups but ``own``, the one that a part would best join, or -1 if none beats the bar."""
    model, best = web.models[0], -1
    for at in range(stop):
        tie = web.tallies[at]
        if tie.group != own and tie.agreeing and tie.votes >= 0:
            gain = joining(model, part, part_of(web.groups[tie.group]), (tie.pairs, tie.agreeing, tie.votes))
            if gain + model.boldness > bar + _MARGIN:
                best, bar = tie.group, gain + model.boldness
    return best


@compiled
def _move_item(web: Any, i: int) -> bool:
    model, own, alone = web.models[0], web.labels[i], single(web, i)
    stop, group, staying = tally(web, i, -1, 0), web.groups[own], -1.0
    if group.place:
        tie = web.tallies[group.place - 1]
        if tie.agreeing and tie.votes >= 0:
            rest = group.size - 1, group.pairs - tie.pairs, group.volume - alone[2]
            staying = model.boldness + joining(model, alone, rest, (tie.pairs, tie.agreeing, tie.votes))
    close_tally(web, 0, stop)
    best = _best(web, own, alone, stop, max(staying, 0.0))
    if best < 0 and (staying >= 0 or group.size == 1):
        return False
    move(web, i, best if best >= 0 else empty_group(web))
    return True


@eager
def move_items(web: Any, order: Any) -> int:
    """Let each item go where it fits best. Returns how many did."""
    moved = 0
    for i in order:
        moved += _move_item(web, i)
    return moved


@eager
def merge_groups(web: Any, order: Any, bar: float) -> int:
    """Let each group join the one that it fits best, at log-odds above the bar. Returns how many did."""
    model, merged = web.models[0], 0
    model.visit += 1
    for first in order:
        own, i, stop = web.labels[first], first, 0
        group = web.groups[own]
        if web.marks[first].visit == model.visit or group.size == 1:
            continue
        for _ in range(group.size):
            stop, web.marks[i].visit, i = tally(web, i, -1, stop), model.visit, web.items[i].next
        close_tally(web, 0, stop)
        best = _best(web, own, part_of(group), stop, bar)
        if best >= 0 and web.groups[best].volume >= group.volume:  # or else the smaller has the choice
            merge(web, own, best)
            merged += 1
    return merged


@compiled
def _enter(web: Any, i: int, parent: int, count: int) -> None:
    node, mark = web.nodes[count], web.marks[i]
    node.item, node.parent, node.cursor, node.size = i, parent, 0, 1
    node.inside = node.pairs = node.agreeing = node.votes = 0
    node.volume = web.items[i].degree
    mark.visit, mark.node = web.models[0].visit, count


@compiled
def _meeting(web: Any, depth: int, earlier: int) -> Any:
    """The last node on the path that came no later than an earlier one, and so is above it."""
    low, high = 0, depth
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if web.stack[middle] <= earlier else (low, middle - 1)
    return web.nodes[web.stack[low]]


@compiled
def explore(web: Any, root: int) -> int:
    """Search a group depth first, along pairs judged the same. Returns how many ``nodes`` that makes.

    A node and those below it, which follow it, are a set; its ``strength`` is the log-odds that they belong
    with the rest of the group. Every pair that alone holds a group together is above such a set.
    """
    model, nodes, own, count, depth = web.models[0], web.nodes, web.labels[root], 1, 0
    model.visit += 1
    _enter(web, root, -1, 0)
    web.stack[0] = 0
    while depth >= 0:
        at = web.stack[depth]
        node = nodes[at]
        links = links_of(web, node.item)
        if node.cursor == len(links):
            depth -= 1
            continue
        link = links[node.cursor]
        mark = web.marks[link.other]
        node.cursor += 1
        if web.labels[link.other] == own:
            add_link(node, link, 1)
            if mark.visit != model.visit:
                if link.same > link.different:
                    _enter(web, link.other, at, count)
                    web.stack[depth + 1], depth, count = count, depth + 1, count + 1
            elif mark.node < at:  # the pair is inside every set that holds both
                above = _meeting(web, depth, mark.node)
                add_link(above, link, -2)
                above.inside += 1
    group = web.groups[own]
    for at in range(count - 1, -1, -1):
        node = nodes[at]
        if node.size < group.size:
            rest = group.size - node.size, group.pairs - node.inside - node.pairs, group.volume - node.volume
            part = node.size, node.inside, node.volume
            node.strength = joining(model, part, rest, (node.pairs, node.agreeing, node.votes))
        if at:
            parent = nodes[node.parent]
            parent.size, parent.inside = parent.size + node.size, parent.inside + node.inside
            parent.pairs, parent.votes = parent.pairs + node.pairs, parent.votes + node.votes
            parent.agreeing, parent.volume = parent.agreeing + node.agreeing, parent.volume + node.volume
    return count


@compiled
def _split(web: Any, root: int) -> int:
    """Cut off what ``root`` cannot reach in its group, and the sets that do not belong. Returns the cuts."""
    count, nodes, own, cuts = explore(web, root), web.nodes, web.labels[root], 0
    for at in range(count):
        node, to = nodes[at], own if not at else web.labels[nodes[nodes[at].parent].item]
        if node.strength < 0 if at else count < web.groups[own].size:
            to, cuts = empty_group(web), cuts + 1
        if to != own:
            move(web, node.item, to)
    return cuts


@eager
def split_groups(web: Any, order: Any) -> int:
    cuts, start = 0, web.models[0].visit
    for i in order:
        if web.marks[i].visit <= start and web.groups[web.labels[i]].size > 2:
            cuts += _split(web, i)
    return cuts


@eager
def count_ties(web: Any, sums: Any) -> None:
    """Add up, over the pairs of groups with a judged pair between them: the further such pairs, the room for
    them; and where there are several judgements, those that say the same, and all."""
    for own in range(len(web.groups)):
        group, stop, i = web.groups[own], 0, web.groups[own].first
        for _ in range(group.size):
            stop, i = tally(web, i, -1, stop), web.items[i].next
        close_tally(web, 0, stop)
        for at in range(stop):
            tie = web.tallies[at]
            if tie.group > own:
                sums[0] += tie.pairs - 1
                sums[1] += float(group.size) * web.groups[tie.group].size - 1
                sums[2] += tie.agreeing * (tie.pairs > tie.agreeing)
                sums[3] += tie.pairs * (tie.pairs > 1)


@compiled
def absorb(web: Any, i: int, j: int, sign: int) -> None:
    """Learn one more judgement, and mend the partition around it."""
    model, groups, labels, at = web.models[0], web.groups, web.labels, between(web, i, j)
    judge(web, i, j, sign, 1, at < 0)
    if (sign > 0) == (labels[i] == labels[j]):
        return
    if not model.contradictions and sign > 0:
        pairs, agreeing, _ = tie_of(web, labels[i], labels[j])
        if pairs == agreeing and at < 0:
            merge(web, labels[i], labels[j])
            return
    model.contradictions += 1
    most = _EFFORT / model.noise  # since about that share of judgements come this far
    if sign > 0 and min(groups[labels[i]].volume, groups[labels[j]].volume) <= most:
        one, other, tie = groups[labels[i]], groups[labels[j]], tie_of(web, labels[i], labels[j])
        is_agreed = min(one.size, other.size) > 1 and tie[1] > 0 and tie[2] >= 0
        if is_agreed and joining(model, part_of(one), part_of(other), tie) > 0:
            merge(web, labels[i], labels[j])
    for end in (i, j):
        if web.items[end].degree <= most:
            _move_item(web, end)
    for end in (i, j):
        if groups[labels[end]].size > 2 and groups[labels[end]].volume <= most:
            _split(web, end)


@eager
def retract(web: Any, rows: Any) -> None:
    """Undo the last rows absorbed. Each has the counts of moves and contradictions before it."""
    for at in range(len(rows) - 1, -1, -1):
        row = rows[at]
        undo_moves(web, row.moves)
        if row.sign:
            judge(web, row.first, row.second, row.sign, -1, False)
        web.models[0].contradictions = row.contradictions


@eager
def gather(web: Any, firsts: Any, seconds: Any) -> None:
    """Merge the groups of each pair."""
    for at in range(len(firsts)):
        if web.labels[firsts[at]] != web.labels[seconds[at]]:
            merge(web, web.labels[firsts[at]], web.labels[seconds[at]])
