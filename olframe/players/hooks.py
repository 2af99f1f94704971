"""The pluggy hooks through which every player is registered."""

from collections.abc import Callable, Mapping
from typing import Any

import pluggy

PROJECT = "olframe"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)


@hookspec
def olframe_learners() -> Mapping[str, Callable[..., Any]]:  # type: ignore[empty-body]
    """Learner classes by name. Each is built from ``game``, ``rng`` and its spec's parameters."""


@hookspec
def olframe_natures() -> Mapping[str, Callable[..., Any]]:  # type: ignore[empty-body]
    """Nature classes by name. Each is built from ``rng`` and its spec's parameters."""
