"""Choose matches by a field, a parameter or a detail."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from olframe.engine.match import FIELDS, Match
from olframe.errors import unknown
from olframe.players.spec import spell
from olframe.results.specs import Setting, as_spec, parameters, parsed, setting


def _dotted(match: Match) -> dict[str, Setting]:
    return parameters(match) | {f"details.{key}": setting(spell(v)) for key, v in match.details.items()}


def selected(matches: Sequence[Match], wanted: dict[str, Any]) -> Sequence[Match]:
    """The matches that have one of the wanted values for each key."""
    kept = matches
    for key, value in wanted.items():
        values: list[Any] = (
            list(value) if isinstance(value, list | tuple | set | range | np.ndarray) else [value]
        )
        if key in ("learner", "nature"):
            values = _labels_of(values, {getattr(match, key) for match in kept})
        if key in FIELDS:
            kept = [match for match in kept if getattr(match, key) in values]
        elif any(key in _dotted(match) for match in matches) or (not matches and "." in key):
            values = [None if each is None else setting(spell(each)) for each in values]
            values += ["none"] * (None in values)
            kept = [match for match in kept if _dotted(match).get(key) in values]
        else:
            raise unknown("field", key, {*FIELDS, *(name for match in matches for name in _dotted(match))})
    return kept


def _labels_of(players: list[Any], labels: set[str]) -> list[str]:
    """The labels that these players' specs, names or classes stand for."""
    wanted = {as_spec(player).canonical for player in players}
    return [label for label in labels if wanted & {parsed(label).canonical, label.partition(":")[0]}]
