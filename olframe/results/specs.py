"""What a player's spec says, read from its text alone: stored results need no plugin."""

import functools
import math
from collections.abc import Collection
from typing import Any

from olframe.engine.match import Match
from olframe.errors import InputError
from olframe.players.spec import Spec

type Setting = int | float | str


@functools.lru_cache(maxsize=4096)
def parsed(label: str) -> Spec:
    """A player's spec. A label that is no spec has no parameters."""
    try:
        return Spec(label)
    except InputError:
        return Spec(label.replace(":", " "))


def as_spec(player: Any) -> Spec:
    """A player that is given by text, a spec or a class, as its matches name it."""
    return parsed(player if isinstance(player, str) else str(Spec(player)))


def without(label: str, keys: Collection[str]) -> str:
    spec = parsed(label)
    return str(Spec(spec.name, **{key: value for key, value in spec.params.items() if key not in keys}))


def setting(text: str) -> Setting:
    """A parameter's value: a number, if it reads as one."""
    for kind in (int, float):
        try:
            return kind(text) if math.isfinite(float(text)) else text
        except ValueError:
            continue
    return text


@functools.lru_cache(maxsize=4096)
def _settings(role: str, spec: str) -> dict[str, Setting]:
    return {f"{role}.{key}": setting(value) for key, value in parsed(spec).params.items()}


def parameters(match: Match) -> dict[str, Setting]:
    """The parameters that the two specs set, under names such as ``learner.eta``."""
    return _settings("learner", match.learner) | _settings("nature", match.nature)
