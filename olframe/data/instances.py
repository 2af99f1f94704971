"""A max-cut instance of Gset or the Biq Mac Library: a line ``vertices edges``, then lines ``u v weight``."""

import numpy as np

from olframe.data import figures
from olframe.data.delimited import TextTable
from olframe.data.recording import Recording
from olframe.data.table import Table
from olframe.errors import InputError
from olframe.games.game import Game


def instance_sizes(table: Table) -> list[int]:
    """The numbers of vertices and edges, or nothing if the table is no instance."""
    if not isinstance(table, TextTable) or table.separator != " " or table.header or table.width != 3:
        return []
    first = table.sample[min(table.sample)]
    return list(map(int, first)) if len(first) == 2 and all(map(str.isdecimal, first)) else []


def read_instance(table: Table) -> Recording | None:
    """Unlike a sign, which is positive for the same side, a weight rewards the cut."""
    if not (sizes := instance_sizes(table)):
        return None
    (vertices, edges), (ends, weight) = sizes, table.read(items=(0, 1), weight=(2,)).values()
    present = figures.missing(ends)[ends.codes].sum(axis=1) < 2
    present[0] = False
    if present.sum() != edges:
        raise InputError(
            f"{table.origin.where(ends.lines[0])}: a row of two numbers starts a max-cut instance, but this "
            f"one promises {edges:,} edges and {present.sum():,} follow"
        )
    pairs, weights = figures.numbers(ends)[ends.codes], figures.numbers(weight)[weight.codes[:, 0]]
    is_vertex = (pairs >= 1) & (pairs <= vertices) & (pairs % 1 == 0)
    ends.refuse(~is_vertex & present[:, None], f"is not a vertex from 1 to {vertices:,}")
    weight.refuse((np.isnan(weights) & present)[:, None], "is not a weight")
    loops = present & (pairs[:, 0] == pairs[:, 1])
    kept = present & ~loops
    if not (largest := np.abs(weights[kept]).max(initial=0)):
        raise InputError(f"{table.name} has no edges to play")
    used, items = np.unique(pairs[kept].astype(np.int64), return_inverse=True)
    rewards, scale = weights[kept] / largest, f" / {largest:g}" if largest != 1 else ""
    how = f"Read as a max-cut instance: an edge pays its weight{scale} if cut, and the opposite if not."
    return Recording(
        Game.max_cut(len(used), len(rewards), directed=False),
        items.reshape(-1, 2).astype(np.int32),
        np.stack([-rewards, rewards], axis=1),
        names=list(map(str, used.tolist())),
        notes=(how, *table.notes, *ends.left_out(loops, "pairing an item with itself")),
    )
