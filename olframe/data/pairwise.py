"""Tables of pairs as max-cut and gambling."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

from olframe.data import order
from olframe.data.columns import Columns, Reading
from olframe.data.contests import Contests
from olframe.data.hashing import name_hashes
from olframe.data.instances import read_instance
from olframe.data.opening import open_table
from olframe.data.recording import Recording
from olframe.data.results_table import each_game_once, read_results, refuse_far_dates
from olframe.errors import InputError
from olframe.games.game import Game

_USE = "use olframe backtest or olframe predict (Predictor in Python)."


def read_gambling(source: Any, *, seed: int = 0, **columns: Any) -> Recording:
    _refuse_information(Columns.of(columns))
    rows, reading = read_results(source, **columns)
    if "sides" in rows or not rows.is_duels:
        what = "events" if "sides" in rows else "teams"
        hint = " If each cell is one name, give --members none." * (reading.columns.members is not None)
        raise InputError(f"{reading.source} holds {what}, and replay plays two items at a time; {_USE}{hint}")
    return _recording(*each_game_once(rows, reading), Game.gambling, seed)


def _refuse_information(columns: Columns) -> None:
    for name in columns.pieces:
        raise InputError(f"replay gives learners no side information, such as {name.split('/')[0]}; {_USE}")


def read_max_cut(source: Any, *, directed: bool = True, seed: int = 0, **options: Any) -> Recording:
    _refuse_information(columns := Columns.of(options))
    if columns.scores or columns.winner_first:
        raise InputError(
            f"{'scores' if columns.scores else 'winner_first'} does not apply to the game max-cut"
        )
    table = open_table(source, columns.named)
    if not columns.named and (instance := read_instance(table)):
        return instance
    return _recording(
        *read_results(table, None, "max-cut", **options), partial(Game.max_cut, directed=directed), seed
    )


def _recording(rows: Contests, reading: Reading, game: Callable[[int, int], Game], seed: int) -> Recording:
    """The rows in the order of play. Their items are numbered as they first occur in it."""
    if not len(rows):
        raise InputError(" ".join([f"{reading.source} has no rows to play.", *reading.notes]))
    refuse_far_dates(rows, reading)
    rows, in_order = rows.replace(line=None), bool(reading.columns.in_order)
    with ThreadPoolExecutor(1) as beside:  # the names are hashed while the times are sorted
        labels = beside.submit(name_hashes, rows.names).result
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
        np.array(rows.names, object)[seated].tolist(),
        reading.notes,
        "rounds" if in_order else "moments" if "time" in rows else "set",
    )
