"""A file or a frame as a Nature."""

import os
from typing import Any

from olframe import defaults
from olframe.data.recording import Recording
from olframe.data.sources import TABLES, given, read_recording, settle_game
from olframe.errors import InputError
from olframe.players.build import make_nature
from olframe.players.protocols import Nature
from olframe.players.spec import Spec, is_plain, python_call


class _RecordedSpec(Spec):
    """Prints as its source. Seeds and caches go by the content, so a file's name changes no result."""

    def __init__(self, label: str, recording: Recording, shuffle: bool | None) -> None:
        super().__init__(defaults.REPLAY, **given({"recording": recording, "shuffle": shuffle}))
        self._typed = label


def replay(source: Any, game: str | None = None, *, shuffle: bool | None = None, **options: Any) -> Nature:
    """A Nature that plays a file, a data frame, a NetworkX graph or a :class:`Recording`.

    The ``options`` are those of :func:`read_recording`. ``shuffle`` draws the order of rows of equal or
    no time afresh for each match, as is the default for a graph's vertices; if false, it is ``in_order``.
    The source is read once: ``play`` and
    ``tournament`` build each match's Nature from this one's ``spec``, and ``recording`` is what was read.

    >>> import olframe, polars
    >>> frame = polars.DataFrame({"home": ["A", "B"], "away": ["B", "C"], "hs": [2, 0], "as": [1, 0]})
    >>> nature = olframe.replay(frame, game="gambling", items=("home", "away"), scores=("hs", "as"))
    >>> olframe.play("uniform", nature).rounds
    2
    """
    if options.pop("in_order", False):
        if shuffle:
            raise InputError("give only one of shuffle and in_order")
        shuffle = False
    if isinstance(source, Recording):
        if given(options):
            raise InputError(f"a recording is already read, so {next(iter(given(options)))} does not apply")
        recording = source
    else:
        game, opened = (game, source) if game else settle_game(source, **options)
        if game not in TABLES or not options.get("seed"):  # only the rows of a table are ordered by it
            options.pop("seed", None)
        recording = read_recording(opened, game, **options, in_order=shuffle is False and game in TABLES)
    if isinstance(source, str | os.PathLike):
        shown = {"file": source, "game": game, **options}
    else:
        shown = {"recording": recording, "game": game}
    label = str(Spec(defaults.REPLAY, **given({**shown, "shuffle": shuffle})))
    spec = _RecordedSpec(label, recording, shuffle)
    if is_plain([source, *options.values()]):
        spec.expression = python_call(
            "olframe.replay", source, game, **given({**options, "shuffle": shuffle})
        )
    nature = make_nature(spec)
    nature.spec = spec  # type: ignore[attr-defined]
    return nature
