"""One run of a plan: find what is missing, play it somewhere, and keep each match as it ends."""

import functools
import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import attrs

from olframe.engine.match import Match
from olframe.errors import InputError, several, whole
from olframe.players.registry import load_plugin
from olframe.results.results import Results
from olframe.running.bundle import Bundle
from olframe.running.cache import MatchCache
from olframe.running.cluster import cluster
from olframe.running.plan import Pairing, Plan
from olframe.running.pools import Pool, processes, this_process
from olframe.running.preflight import preflight
from olframe.running.reproduce import reproduce
from olframe.running.schedule import Schedule
from olframe.running.sources import Sources
from olframe.running.tasks import NoReply, Reply, Task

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
        self._cache = None if out is None else MatchCache(out, self.plan, self._sources)
        self.pairings = self.plan.pairings()
        stored = {pairing: self._cache.finished(pairing) for pairing in self.pairings} if self._cache else {}
        self._matches = {pairing: match for pairing, match in stored.items() if match}
        self.reused = len(self._matches)
        self.misuse: str | None = None
        """A player's complaint about its parameters that came only once matches were under way."""

    @functools.cached_property
    def _sources(self) -> Sources:
        return Sources(self.plan)

    @property
    def results(self) -> Results:
        return Results(self._matches[pairing] for pairing in self.pairings if pairing in self._matches)

    def play(self, progress: Callable[[int, int], None] | None = None) -> None:
        missing = [pairing for pairing in self.pairings if pairing not in self._matches]
        report = progress or (lambda done, total: None)
        report(len(self._matches), len(self.pairings))
        if not missing:
            if self._cache and not self._cache.is_current():
                with self._cache.keeping():
                    pass
            return

        with self._pool(len(missing)) as pool:
            games = preflight(self.plan, missing, pool)
            sizes = {nature: (game.rounds or 1) * (game.n or 1) for nature, game in games.items()}
            schedule = Schedule(map(Task, missing), sizes)
            with self._cache.keeping() if self._cache else nullcontext() as keep:
                for task, answer in pool(schedule, self.plan.timeout):
                    reply = self._complete(task.pairing, answer, games.get(task.pairing.nature))
                    self._matches[task.pairing] = reply.match
                    if keep:
                        self._matches[task.pairing] = keep(task.pairing, reply)
                    if reply.misuse:
                        self.misuse = reply.match.error
                    schedule.note(task, reply)
                    report(len(self._matches), len(self.pairings))

    def _pool(self, matches: int) -> AbstractContextManager[Pool]:
        if self._scheduler is not None:
            return cluster(Bundle.pack(self.plan, self._sources), self._scheduler, self._sources)
        if self._isolate:
            return processes(Bundle.pack(self.plan, self._sources), min(self._jobs, matches))
        return this_process(self.plan)

    def _complete(self, pairing: Pairing, answer: Reply | NoReply, game: Match | None) -> Reply:
        """Give a match that never answered its record, and a failed one its command."""
        if isinstance(answer, NoReply):
            header = self.plan.header(pairing)
            answer = Reply(
                attrs.evolve(game or Match(**header), **header, status="failed", error=answer.cause)
            )
        if answer.match.status != "failed":
            return answer
        return answer._replace(match=attrs.evolve(answer.match, reproduce=reproduce(self.plan, pairing)))
