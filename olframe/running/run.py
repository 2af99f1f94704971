"""One run of a plan: find what is missing, play it somewhere, and keep each match as it ends."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import TYPE_CHECKING, Any

import attrs

from olframe.errors import InputError, several, whole
from olframe.match import Match
from olframe.players.registry import load_plugin
from olframe.results.results import Results
from olframe.running.archive import Archive
from olframe.running.plan import Cell, Plan
from olframe.running.reproduce import reproduce
from olframe.running.schedule import Schedule
from olframe.running.sources import Sources
from olframe.running.survey import survey
from olframe.running.tasks import Outcome, Silence, Task

if TYPE_CHECKING:
    from olframe.running.pools import Pool

MAX_JOBS = 1024


class Run:
    """Takes the arguments of :func:`olframe.tournament`. ``results`` holds what has finished so far.

    ``isolate`` keeps the players out of this process even when nothing else calls for that.
    """

    def __init__(
        self,
        learners: Any,
        natures: Any,
        *,
        jobs: int = 1,
        scheduler: str | None = None,
        out: str | os.PathLike[str] | None = None,
        plugins: Any = (),
        isolate: bool = False,
        **settings: Any,
    ) -> None:
        for plugin in several(plugins):
            load_plugin(plugin)
        self.plan = Plan.of(learners, natures, **settings)
        self._jobs, self._scheduler = whole("jobs", jobs, least=1), scheduler
        if jobs > MAX_JOBS:
            raise InputError(f"jobs must be at most {MAX_JOBS:,}; got {jobs}")
        # Stored matches are played by a new process too: this one may hold code that has since been edited.
        self._isolate = isolate or jobs > 1 or self.plan.timeout is not None or out is not None
        self._archive = None if out is None else Archive(out, self.plan, self._sources)
        self.cells = self.plan.cells()
        stored = {cell: self._archive.finished(cell) for cell in self.cells} if self._archive else {}
        self._matches = {cell: match for cell, match in stored.items() if match}
        self.reused = len(self._matches)
        self.misuse: str | None = None
        """A player's complaint about its parameters that came only once matches were under way."""

    @functools.cached_property
    def _sources(self) -> Sources:
        return Sources()

    @property
    def results(self) -> Results:
        return Results(self._matches[cell] for cell in self.cells if cell in self._matches)

    def play(self, progress: Callable[[int, int], None] | None = None) -> None:
        missing = [cell for cell in self.cells if cell not in self._matches]
        report = progress or (lambda done, total: None)
        report(len(self._matches), len(self.cells))
        if not missing:
            if self._archive and not self._archive.is_current():
                with self._archive.keeping():
                    pass
            return

        def deliver(task: Task, answer: Outcome | Silence) -> None:
            outcome = self._complete(task.cell, answer, games.get(task.cell.nature))
            self._matches[task.cell] = outcome.match
            if keep:
                keep(task.cell, outcome)
            if outcome.misuse:
                self.misuse = outcome.match.error
            schedule.note(task, outcome)
            report(len(self._matches), len(self.cells))

        # The log closes after the pool, whose last deliveries it takes.
        with ExitStack() as log, self._pool(len(missing)) as pool:
            games = survey(self.plan, missing, pool)
            keep = log.enter_context(self._archive.keeping()) if self._archive else None
            sizes = {nature: (game.rounds or 1) * (game.n or 1) for nature, game in games.items()}
            schedule = Schedule(map(Task, missing), sizes)
            pool(schedule, self.plan.timeout, deliver)

    def _pool(self, matches: int) -> AbstractContextManager[Pool]:
        from olframe.running import pools
        from olframe.running.shipment import Shipment

        if self._scheduler is not None:
            from olframe.running.cluster import cluster

            return cluster(Shipment.pack(self.plan, self._sources, remote=True), self._scheduler)
        if self._isolate:
            return pools.processes(
                Shipment.pack(self.plan, self._sources, remote=False), min(self._jobs, matches)
            )
        return pools.this_process(self.plan)

    def _complete(self, cell: Cell, answer: Outcome | Silence, game: Match | None) -> Outcome:
        """Give a match that never answered its record, and a failed one its command."""
        if isinstance(answer, Silence):
            header = self.plan.header(cell)
            answer = Outcome(
                attrs.evolve(game or Match(**header), **header, status="failed", error=answer.cause)
            )
        if answer.match.status != "failed":
            return answer
        return answer._replace(match=attrs.evolve(answer.match, reproduce=reproduce(self.plan, cell)))
