"""Which reader serves which game. To add a game's files, add a line to ``READERS``."""

import inspect
import os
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


def read_recording(source: Any, game: str, *, seed: int = 0, **options: Any) -> "Recording":
    """Read a path, a data frame or a NetworkX graph as the rounds of a game.

    ``gambling`` takes ``items``, one of ``outcome``, ``scores`` and ``winner_first``, ``time``, ``neutral``,
    ``no_time``, ``in_order`` and ``far_dates``. ``max-cut`` takes ``directed`` too, but no ``scores`` or
    ``winner_first``. In both, ``seed`` orders the rows of a moment, and the sides of ``winner_first`` rows.
    ``node-labels`` takes ``labels``, ``positive``, ``budget``, ``items`` and ``weight``. ``sat`` takes none.

    >>> import polars
    >>> frame = polars.DataFrame({"a": ["x", "y"], "b": ["y", "z"], "sign": [1, -1]})
    >>> read_recording(frame, "max-cut", in_order=True).payoffs.tolist()
    [[1, -1], [-1, 1]]
    """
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
    return reader(os.fspath(source) if isinstance(source, os.PathLike) else source, **options)
