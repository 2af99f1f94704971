"""Play every learner against every Nature."""

import os
from collections.abc import Callable, Iterable
from typing import Any

from olframe.engine.match import Horizon
from olframe.engine.playing import CHECKPOINTS
from olframe.players.protocols import Feedback
from olframe.results.results import Results
from olframe.running.run import Run


def tournament(
    learners: Any,
    natures: Any,
    *,
    repeats: int = 1,
    seed: int = 0,
    horizon: Horizon = "known",
    feedback: Feedback = "full",
    checkpoints: int = CHECKPOINTS,
    trace: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
    plugins: Iterable[str | os.PathLike[str]] = (),
    progress: Callable[[int, int], None] | None = None,
) -> Results:
    """Play every learner against every Nature, ``repeats`` times. Players are specs or classes.

    Matches are played in this process, unless ``jobs``, ``timeout`` (seconds a match) or ``out`` (a directory
    that stores them, and lets a rerun skip them) calls for worker processes, or ``scheduler`` names a Dask
    cluster. The records are the same everywhere, times aside. ``progress`` is told (done, total).

    A player's fault fails its own match only. An exception that stops the run, such as KeyboardInterrupt,
    carries the finished matches as ``results``.

    >>> results = tournament(["uniform", "per-query"], ["planted:n={6,8},rounds=40"], repeats=2)
    >>> len(results), results[0].learner, results[0].nature
    (8, 'uniform', 'planted:n=6,rounds=40')
    """
    run = Run(
        learners,
        natures,
        repeats=repeats,
        seed=seed,
        horizon=horizon,
        feedback=feedback,
        checkpoints=checkpoints,
        trace=trace,
        jobs=jobs,
        scheduler=scheduler,
        out=out,
        timeout=timeout,
        plugins=plugins,
    )
    try:
        run.play(progress)
    except BaseException as error:
        error.results = run.results  # type: ignore[attr-defined]
        raise
    return run.results
