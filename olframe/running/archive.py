"""A plan's matches in a store: which are done, and how to keep the rest."""

from __future__ import annotations

import importlib.metadata
import os
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import attrs

from olframe.match import Match
from olframe.memory import memory_limit
from olframe.running.plan import Cell, Plan
from olframe.running.sources import Sources
from olframe.running.store import Key, Store, Stored, View
from olframe.running.tasks import Outcome

_PACKAGES = ("olframe", "numpy", "scipy", "numba", "cvxpy", "scs", "clarabel")
_MEMORY = "memory limit"


class Archive:
    """Reads the store and digests the plan's code and data once, when it is made."""

    def __init__(self, directory: str | os.PathLike[str], plan: Plan, sources: Sources) -> None:
        self._store, self._plan, self._sources = Store(directory), plan, sources
        self._learners = [(spec.canonical, sources.of("learner", spec)) for spec in plan.learners]
        self._natures = [(spec.canonical, sources.of("nature", spec)) for spec in plan.natures]
        # Players outside the plan count too: an edit to their plugin leaves their stored matches stale.
        digests = sources.everything()
        for _, own in self._learners + self._natures:
            digests |= own
        typed = ({spec.canonical: str(spec) for spec in specs} for specs in (plan.learners, plan.natures))
        self._view = View(digests, *typed)
        if any(_MEMORY in stored.sources for records in self._store.records.values() for stored in records):
            self._note_memory()

    def _note_memory(self) -> None:
        self._view.sources[_MEMORY] = f"{memory_limit():.0f}"

    def _key(self, cell: Cell) -> Key:
        specs = self._learners[cell.learner][0], self._natures[cell.nature][0]
        return Key(*specs, self._plan.seed, self._plan.horizon, cell.repeat)

    def finished(self, cell: Cell) -> Match | None:
        """The stored match, unless it is missing, failed or stale."""
        for stored in reversed(self._store.records.get(self._key(cell), ())):
            is_alike = stored.checkpoints == self._plan.checkpoints and stored.is_fresh(self._view.sources)
            if is_alike and stored.match.status != "failed":
                return attrs.evolve(stored.match, **self._plan.header(cell))
        return None

    def is_current(self) -> bool:
        """Whether the store already knows all that this run could tell it of its players."""
        return self._store.view.then(self._view) == self._store.view

    @contextmanager
    def keeping(self) -> Iterator[Callable[[Cell, Outcome], None]]:
        """Yield the function that stores a match."""

        def keep(cell: Cell, outcome: Outcome) -> None:
            sources = self._learners[cell.learner][1] | self._natures[cell.nature][1]
            for name in outcome.written:
                sources.pop(f"file {name}", None)
            if outcome.match.details.get("too_large"):  # with more memory it might be played
                sources[_MEMORY] = self._view.sources[_MEMORY]
            add(Stored(self._key(cell), self._plan.checkpoints, sources, outcome.match))

        self._note_memory()
        with self._store.log(self._view, self._versions()) as add:
            yield keep

    def _versions(self) -> dict[str, str]:
        versions = {"python": platform.python_version()}
        for name in dict.fromkeys([*_PACKAGES, *self._sources.installed.values()]):
            with suppress(importlib.metadata.PackageNotFoundError):
                versions[name] = importlib.metadata.version(name)
        return versions
