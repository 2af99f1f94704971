"""Play every learner against every Nature."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Any

from olframe.errors import InputError
from olframe.match import Horizon
from olframe.players.registry import load_plugin
from olframe.playing import CHECKPOINTS
from olframe.results.results import Results
from olframe.running.plan import Plan, listed
from olframe.running.tasks import Task, perform


def tournament(
    learners: Any,
    natures: Any,
    *,
    repeats: int = 1,
    seed: int = 0,
    horizon: Horizon = "known",
    checkpoints: int = CHECKPOINTS,
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    plugins: Iterable[str | os.PathLike[str]] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Results:
    """Play every learner against every Nature, ``repeats`` times."""
    for plugin in listed(plugins):
        load_plugin(plugin)
    plan = Plan.of(
        learners,
        natures,
        repeats=repeats,
        seed=seed,
        horizon=horizon,
        checkpoints=checkpoints,
        timeout=timeout,
    )
    cells, matches = plan.cells(), []
    for cell in cells:
        outcome = perform(plan, Task(cell), (KeyboardInterrupt,))
        if outcome.misuse:
            raise InputError(outcome.match.error)
        matches.append(outcome.match)
        if progress:
            progress(len(matches), len(cells))
    return Results(matches)
