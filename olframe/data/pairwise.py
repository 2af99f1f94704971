"""Tables of pairs as max-cut and gambling."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from olframe.data import figures
from olframe.data.delimited import TextTable
from olframe.data.history import History
from olframe.data.opening import open_table
from olframe.data.recording import Recording
from olframe.data.results_table import Columns, history_of, left_out
from olframe.data.table import ColumnName, Table
from olframe.errors import InputError
from olframe.games.game import Game


def read_gambling(
    source: Any,
    *,
    items: Sequence[ColumnName] | None = None,
    outcome: ColumnName | None = None,
    scores: Sequence[ColumnName] | None = None,
    winner_first: bool = False,
    time: ColumnName | None = None,
    neutral: ColumnName | None = None,
    seed: int = 0,
) -> Recording:
    columns = Columns(
        items=items, outcome=outcome, scores=scores, winner_first=winner_first, time=time, neutral=neutral
    )
    with open_table(source, columns.named) as table:
        return _recording(table, history_of(table, columns, seed), Game.gambling)


def read_max_cut(
    source: Any,
    *,
    items: Sequence[ColumnName] | None = None,
    outcome: ColumnName | None = None,
    time: ColumnName | None = None,
    neutral: ColumnName | None = None,
    directed: bool = True,
) -> Recording:
    columns = Columns(items=items, outcome=outcome, time=time, neutral=neutral)
    with open_table(source, columns.named) as table:
        if isinstance(table, TextTable) and not columns.named and (sizes := _instance_sizes(table)):
            return _instance(table, *sizes)
        return _recording(table, history_of(table, columns), partial(Game.max_cut, directed=directed))


def _recording(table: Table, history: History, game: Callable[[int, int], Game]) -> Recording:
    if not len(history):
        raise InputError(" ".join([f"{table.name} has no rows to play.", *history.notes]))
    facts = {"time": history.times, "neutral": history.neutral, "scores": history.scores}
    return Recording(
        game(len(history.names), len(history)),
        history.items.astype(np.int32),
        np.stack([history.outcomes, -history.outcomes], axis=1),
        {name: column for name, column in facts.items() if column is not None},
        history.names,
        history.notes,
    )


def _instance_sizes(table: TextTable) -> tuple[int, int] | None:
    """The line ``vertices edges`` that starts a max-cut instance of Gset or the Biq Mac Library."""
    if table.separator != " " or table.header or table.width != 3:
        return None
    first = table.sample[0]
    return (int(first[0]), int(first[1])) if len(first) == 2 and all(map(str.isdecimal, first)) else None


def _instance(table: TextTable, vertices: int, edges: int) -> Recording:
    """Lines ``u v weight``. Unlike a sign, which is positive for the same side, a weight rewards the cut."""
    table.skip_row()
    cells = table.read((), ends=(0, 1), weight=(2,))
    ends, weight = cells["ends"], cells["weight"]
    absent = figures.missing(ends)[ends.codes]
    present = ~(absent[:, 0] & absent[:, 1])
    if present.sum() != edges:
        raise InputError(
            f"{table.name}, line {table.skipped}: a row of two numbers starts a max-cut instance, but this "
            f"one promises {edges:,} edges and {present.sum():,} follow"
        )
    numbers, weights = figures.numbers(ends), figures.numbers(weight)[weight.codes[:, 0]]
    is_vertex = (numbers >= 1) & (numbers <= vertices) & (numbers % 1 == 0)
    ends.refuse(~is_vertex[ends.codes] & present[:, None], f"is not a vertex from 1 to {vertices:,}")
    weight.refuse((np.isnan(weights) & present)[:, None], "is not a weight")
    pairs = numbers[ends.codes]
    loops = pairs[:, 0] == pairs[:, 1]
    kept = present & ~loops
    if not weights[kept].any():
        raise InputError(f"{table.name} has no edges to play")
    used, items = np.unique(pairs[kept].astype(np.int64), return_inverse=True)
    largest = np.abs(weights[kept]).max()
    rewards = weights[kept] / largest
    scale = f" / {largest:g}" if largest != 1 else ""
    how = f"Read as a max-cut instance: an edge pays its weight{scale} if cut, and the opposite if not."
    return Recording(
        Game.max_cut(len(used), len(rewards), directed=False),
        items.reshape(-1, 2).astype(np.int32),
        np.stack([-rewards, rewards], axis=1),
        names=list(map(str, used.tolist())),
        notes=(how, *left_out(ends, loops, "pairing an item with itself")),
    )
