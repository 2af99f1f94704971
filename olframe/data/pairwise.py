"""Tables of pairs as max-cut and gambling."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from olframe.data import figures, order
from olframe.data.columns import Columns, Reading
from olframe.data.contests import Contests
from olframe.data.delimited import TextTable
from olframe.data.hashing import name_hashes
from olframe.data.opening import open_table
from olframe.data.recording import Recording
from olframe.data.results_table import each_game_once, left_out, read_results, refuse_far_dates, results_of
from olframe.errors import InputError
from olframe.games.game import Game


def read_gambling(source: Any, *, seed: int = 0, **columns: Any) -> Recording:
    return _recording(*each_game_once(*read_results(source, **columns)), Game.gambling, seed)


def read_max_cut(source: Any, *, directed: bool = True, seed: int = 0, **options: Any) -> Recording:
    columns = Columns.of(options)
    if columns.scores or columns.winner_first:
        raise InputError(
            f"{'scores' if columns.scores else 'winner_first'} does not apply to the game max-cut"
        )
    with open_table(source, columns.named) as table:
        if isinstance(table, TextTable) and not columns.named and (sizes := _instance_sizes(table)):
            return _instance(table, *sizes)
        return _recording(*results_of(table, columns, {}), partial(Game.max_cut, directed=directed), seed)


def _recording(rows: Contests, reading: Reading, game: Callable[[int, int], Game], seed: int) -> Recording:
    """The rows in the order of play. Their items are numbered as they first occur in it."""
    if not len(rows):
        raise InputError(" ".join([f"{reading.source} has no rows to play.", *reading.notes]))
    refuse_far_dates(rows, reading)
    in_order, labels = bool(reading.columns.in_order), partial(name_hashes, rows.names)
    rows = rows.take(order.arranged(order.placed(rows, in_order), labels, seed)[0])
    if "unordered" in rows:
        rows = rows.swapped(order.coins(np.arange(len(rows)), seed))
    seated, items = order.first_appearances(rows.pairs, len(rows.names))
    facts = {name: rows[name] for name in ("time", "neutral") if name in rows}
    return Recording(
        game(len(seated), len(rows)),
        items,
        np.stack([rows.outcomes, -rows.outcomes], axis=1),
        facts | ({"scores": rows.scores} if "score" in rows else {}),
        [rows.names[at] for at in seated.tolist()],
        reading.notes,
        "rounds" if in_order else "moments" if "time" in rows else "set",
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
