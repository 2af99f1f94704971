"""Which reader serves which game. To add a game's files, add a line to ``READERS``."""

from __future__ import annotations

import inspect
import pkgutil
from typing import TYPE_CHECKING, Any

from olframe.errors import InputError, unknown

if TYPE_CHECKING:
    from olframe.data.recording import Recording

READERS = {
    "max-cut": "olframe.data.pairwise:read_max_cut",
    "gambling": "olframe.data.pairwise:read_gambling",
    "node-labels": "olframe.data.graphs:read_node_labels",
    "sat": "olframe.data.dimacs:read_dimacs",
}
"""Each takes the source and its own keywords, and is imported when it is first needed."""

TABLES = ("gambling", "max-cut")
"""The games whose files are tables of results."""

_UNSET = {"winner_first": False, "no_time": False, "in_order": False, "far_dates": False, "directed": True}


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that ask for something."""
    return {
        key: value for key, value in options.items() if value is not None and value is not _UNSET.get(key)
    }


def settle_game(source: Any, **options: Any) -> tuple[str, Any]:
    """The game that a source and the options speak of; and the source, opened, since a pipe is read once."""
    from olframe.data import columns, headings, instances, locating, networks, opening, unpacking

    parts, options = unpacking.load(source), given(options)
    kinds = {part.format for part in parts if isinstance(part, unpacking.Content)}
    if "labels" in options or kinds & set(networks.PARSERS) or hasattr(type(source), "adjacency"):
        return "node-labels", parts
    if "DIMACS CNF" in kinds:
        return "sat", parts
    asked = columns.Columns.of({key: options[key] for key in columns.OPTIONS if key in options})
    table = opening.open_table(parts, asked.named)
    if "directed" in options or instances.instance_sizes(table):
        return "max-cut", table
    found, winner_first = locating.locate(asked, table)
    has_teams = found["mates"] or asked.members not in (None, columns.SINGLE)
    if winner_first or found["scores"] or found["place"] or has_teams:
        return "gambling", table
    game = headings.game_of(table, found)
    if game is None:
        doubt = f"{table.name} could tell who won (gambling) or who is on the same side (max-cut)"
        raise columns.Ambiguous(doubt, [{"game": [game]} for game in TABLES])
    return game, table


def read_recording(source: Any, game: str | None = None, *, seed: int = 0, **options: Any) -> Recording:
    """Read paths, data frames or a NetworkX graph as the rounds of a game, by default the evident one.

    ``gambling`` takes ``items``, ``scores``, ``outcome`` or ``winner_first``, ``time``, ``neutral``,
    ``no_time``, ``in_order`` and ``far_dates``. ``max-cut`` takes ``directed`` too, but no ``scores`` or
    ``winner_first``. In both, ``seed`` orders the rows of a moment, and the sides of ``winner_first`` rows.
    ``node-labels`` takes ``labels``, ``positive``, ``budget``, ``items`` and ``weight``. ``sat`` takes none.

    >>> import polars
    >>> frame = polars.DataFrame({"a": ["x", "y"], "b": ["y", "z"], "sign": [1, -1]})
    >>> read_recording(frame, "max-cut", in_order=True).payoffs.tolist()
    [[1, -1], [-1, 1]]
    """
    if game is None:
        game, source = settle_game(source, **options)
    if game not in READERS:
        raise unknown("game", str(game), READERS)
    from olframe.data.columns import OPTIONS

    reader = pkgutil.resolve_name(READERS[game])
    keywords = list(inspect.signature(reader).parameters.values())[1:]
    accepted = [name for key in keywords for name in (OPTIONS if key.kind is key.VAR_KEYWORD else [key.name])]
    options = given(options)
    for key in options:
        if key not in accepted:
            takes = ", ".join(name for name in accepted if name != "seed") or "no options"
            what = "undirected (directed=False)" if key == "directed" else key
            raise InputError(f"{what} does not apply to the game {game}, which takes {takes}")
    if "seed" in accepted:
        options["seed"] = seed
    return reader(source, **options)
