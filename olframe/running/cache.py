"""A plan's matches in a store: which are done, and how to keep the rest."""

import importlib.metadata
import os
import platform
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import attrs

from olframe.base.memory import memory_limit
from olframe.engine.match import Match
from olframe.players.registry import registry
from olframe.running.plan import Pairing, Plan
from olframe.running.sources import Sources
from olframe.running.store import MatchKey, Snapshot, Store, StoredMatch
from olframe.running.tasks import Reply

_PACKAGES = ("olframe", "numpy", "scipy", "numba", "cvxpy", "scs", "clarabel")
_MEMORY = "memory limit"


class MatchCache:
    """Reads the store once, when it is made."""

    def __init__(self, directory: str | os.PathLike[str], plan: Plan, sources: Sources) -> None:
        self._store, self._plan, self._sources = Store(directory), plan, sources
        self._learners = {spec.canonical: str(spec) for spec in plan.learners}
        self._natures = {spec.canonical: str(spec) for spec in plan.natures}
        self._specs = list(self._learners), list(self._natures)
        # Players outside the plan count too: an edit to their plugin leaves their stored matches stale.
        self._digests = sources.current(self._store.snapshot.sources)
        if _MEMORY in self._store.snapshot.sources:
            self._digests[_MEMORY] = _memory()

    def _key(self, pairing: Pairing) -> MatchKey:
        specs = self._specs[0][pairing.learner], self._specs[1][pairing.nature]
        return MatchKey(*specs, self._plan.seed, self._plan.horizon, self._plan.feedback, pairing.repeat)

    def finished(self, pairing: Pairing) -> Match | None:
        """The stored match, unless it is missing, failed or stale, or lacks a trace that is wanted."""
        for stored in reversed(self._store.records.get(self._key(pairing), ())):
            is_alike = stored.checkpoints == self._plan.checkpoints and stored.is_fresh(self._digests)
            wants_trace = self._plan.trace and stored.match.status == "ok"
            if wants_trace and not (stored.trace and stored.trace.is_file()):
                continue
            if is_alike and stored.match.status != "failed":
                return attrs.evolve(stored.match, **self._plan.header(pairing))
        return None

    def is_current(self) -> bool:
        """Whether the store already knows all that this run could tell it of its players."""
        return (
            self._store.snapshot.then(Snapshot(self._digests, self._learners, self._natures))
            == self._store.snapshot
        )

    @contextmanager
    def keeping(self) -> Iterator[Callable[[Pairing, Reply], Match]]:
        """Yield the function that stores a match, and gives it back as it is stored."""

        def keep(pairing: Pairing, reply: Reply) -> Match:
            sources = self._sources.to_store(reply.sources or dict.fromkeys(self._sources.named_by(pairing)))
            if reply.match.details.get("too_large"):  # with more memory it might be played
                sources[_MEMORY] = _memory()
            return add(StoredMatch(self._key(pairing), self._plan.checkpoints, sources, reply.match))

        with self._store.log(Snapshot(self._digests, self._learners, self._natures), _versions()) as add:
            yield keep


def _memory() -> str:
    return f"{memory_limit():.0f}"


def _versions() -> dict[str, str]:
    plugins = (entry.distribution for found in registry().entries.values() for entry in found.values())
    versions = {"python": platform.python_version()}
    for name in dict.fromkeys([*_PACKAGES, *filter(None, plugins)]):
        with suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions
