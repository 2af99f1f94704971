"""The one rule of staleness: a match depends on the sources that it used, each a label with a digest.

====================== =======================================================
``engine``, ``numpy``  every match; NumPy's version decides the random streams
``learner NAME``       the plugin of each player that the match looked up
``learner spec SPEC``  the classes and objects in a spec
``PLAYER imports M``   each module that one of those really imported
``file PATH``          each file that a parameter names
====================== =======================================================

A worker reports the sources of each match. The client stores its own digests of them.
"""

import functools
import hashlib
import importlib.metadata
import inspect
import os
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from olframe import defaults
from olframe.errors import OlframeError
from olframe.players import modules
from olframe.players.hooks import PROJECT
from olframe.players.modules import OLFRAME, locate, top_level
from olframe.players.registry import Entry, Role, registry
from olframe.players.spec import Spec, is_plain
from olframe.running.objects import ObjectDigest
from olframe.running.plan import Pairing, Plan

MISSING = "missing"
_IMPORTS, _VERSION = " imports ", "version "
_PLAYS_NO_PART = {"checks", "cli", "predictor", "results", "running", "defaults.py", "testing.py"}


class PlayerCode(NamedTuple):
    """Where a player's code is: in a plugin file or package, or in memory.

    ``runs_in`` names the modules whose imports are the player's, and ``refers_to`` those that it needs
    without importing them. ``home`` is the package of a class: the user's own, however it was installed.
    """

    place: Path | ObjectDigest
    runs_in: Collection[str] = ()
    refers_to: Collection[str] = ()
    home: str | None = None


class Sources:
    """The sources of a plan as this process sees them. Each is read once, so a run sees one version of it.

    ``files`` are the data files, by default those of the parameters' values that are files here.
    """

    def __init__(self, plan: Plan, files: Collection[str] | None = None) -> None:
        self._plan = plan
        self.read = functools.cache(modules.read_code)
        self.digest = functools.cache(self._digest)
        self._version = functools.cache(_version)
        self._has_changed = functools.cache(lambda label: Sources(plan).digest(label) != self.digest(label))
        named = {spec: set(_possible_files(spec)) for _, spec in plan.players()}
        self.files = set(filter(_is_file, set().union(*named.values())) if files is None else files)
        self.players = {
            f"{entry.role} {entry.name}": _code_of_entry(entry)
            for found in registry().entries.values()
            for entry in found.values()
        }
        self._named: dict[tuple[Role, Spec], list[str]] = {}
        for role, spec in plan.players():
            labels = self._named[role, spec] = [f"file {name}" for name in named[spec] & self.files]
            labels += [f"{role} {spec.player}"] if isinstance(spec.player, str) else []
            if code := _code_of_spec(spec):
                labels.append(f"{role} spec {spec}")
                self.players[labels[-1]] = code

    def named_by(self, pairing: Pairing) -> set[str]:
        """The labels that a match's specs name outright."""
        learner, nature = self._plan.learners[pairing.learner], self._plan.natures[pairing.nature]
        return {"engine", "numpy", *self._named["learner", learner], *self._named["nature", nature]}

    def used_by(self, pairing: Pairing, imports: Mapping[str, set[str]]) -> dict[str, str | None]:
        """On a worker: the sources of the match just played. Objects were sent, so they need no digest."""
        labels = self.named_by(pairing) | {f"{role} {name}" for role, name in registry().looked_up}
        players = {label: self.players[label] for label in labels if label in self.players}
        labels |= {p + _IMPORTS + name for p, code in players.items() for name in self._reach(code, imports)}
        sent = {label for label, code in players.items() if isinstance(code.place, ObjectDigest)}
        return {label: None if label in sent else self.digest(label) for label in labels}

    def _reach(self, code: PlayerCode, imports: Mapping[str, set[str]]) -> set[str]:
        """The modules that a player imported, directly or not. A library's own imports are left to it."""
        pending = [*code.refers_to, *(name for inside in code.runs_in for name in imports.get(inside, ()))]
        found = set()
        while pending:
            name = pending.pop()
            if name not in found and name not in sys.stdlib_module_names and name not in (PROJECT, "numpy"):
                found.add(name)
                is_followed = name == code.home or not (
                    name in defaults.SHARED_PACKAGES or self._version(name)
                )
                pending += imports.get(name, ()) if is_followed else ()
        return found

    def compare(self, theirs: Mapping[str, str | None]) -> None:
        """Stop the run if a Dask worker used other code or data than this process has.

        An edit here during the run is no such case: the matches keep the old digest, and so are stale.
        """
        for label, digest in theirs.items():
            if digest and self.digest(label) not in (digest, MISSING) and not self._has_changed(label):
                raise OlframeError(
                    f"a Dask worker differs in '{label}': it has {digest}, and this machine has "
                    f"{self.digest(label)}; make it the same everywhere"
                )

    def to_store(self, theirs: Mapping[str, str | None]) -> dict[str, str]:
        """This process's digests of a match's sources.

        Code that only the worker could find keeps the worker's, so the match is played again by every run.
        """
        ours = {label: self.digest(label) for label in sorted(theirs)}
        for label, digest in theirs.items():
            if ours[label] == MISSING and digest and not digest.startswith(_VERSION):
                ours[label] = digest
        return ours

    def current(self, stored: Collection[str] = ()) -> dict[str, str]:
        """The digests of the plan's sources, and of those among ``stored`` that belong to a known player."""
        labels = ["engine", "numpy", *(label for named in self._named.values() for label in named)]
        labels += [label for label in stored if label.rsplit(_IMPORTS, 1)[0] in self.players]
        return {label: self.digest(label) for label in labels}

    def _digest(self, label: str) -> str:
        if label == "engine":
            return modules.digest_code(OLFRAME, modules.read_code(OLFRAME, _PLAYS_NO_PART))
        if label == "numpy":  # the one that a new process gets, which this one may not hold
            return _VERSION + importlib.metadata.version(label)
        if label.startswith("file "):
            return _digest_file(label.removeprefix("file "))
        player, _, name = label.rpartition(_IMPORTS)
        if label in self.players:
            place = self.players[label].place
            return place.digest if isinstance(place, ObjectDigest) else self._digest_code(place)
        if player not in self.players or not (root := locate(name)):
            return MISSING
        is_library = name != self.players[player].home and self._version(name)
        return f"{_VERSION}{self._version(name)}" if is_library else self._digest_code(root)

    def _digest_code(self, root: Path) -> str:
        return modules.digest_code(root, self.read(root))


def _version(name: str) -> str | None:
    root = locate(name)
    return modules.library_version(name) if root and modules.is_installed(root) else None


def _code_of_entry(entry: Entry) -> PlayerCode:
    module = top_level(getattr(inspect.getmodule(entry.plugin), "__name__", ""))
    if place := entry.file or (entry.distribution and locate(module)):
        # The libraries under a built-in player are olframe's own, as the engine's are.
        if entry.distribution == PROJECT:
            return PlayerCode(place, refers_to=defaults.SHARED_PACKAGES)
        return PlayerCode(place, runs_in=[module])
    return _code_of_objects([entry.factory], entry.factory)


def _code_of_spec(spec: Spec) -> PlayerCode | None:
    """A spec's classes and objects, and the modules of its functions given as ``module:name``."""
    values = [spec.player, *(spec.params[key] for key in sorted(spec.params))]
    objects = [value for value in values if not is_plain(value)]
    named = (top_level(text.partition(":")[0]) for text in values if isinstance(text, str) and ":" in text)
    importable = set(filter(locate, named))
    return _code_of_objects(objects, spec.player, importable) if objects or importable else None


def _code_of_objects(objects: list[object], player: object, also: Collection[str] = ()) -> PlayerCode:
    found = ObjectDigest(objects)
    home = top_level(getattr(getattr(player, "__wrapped__", player), "__module__", ""))
    return PlayerCode(found, found.runs_in, {*found.refers_to, *also}, home)


def _possible_files(spec: Spec) -> Iterator[str]:
    for value in spec.params.values():
        for part in value if isinstance(value, tuple | list) else [value]:
            if isinstance(part, str | os.PathLike):
                yield from (os.fspath(part), *os.fspath(part).split(","))


def _is_file(name: str) -> bool:
    return os.path.isfile(os.path.expanduser(name))


def _digest_file(name: str) -> str:
    if not _is_file(name):
        return MISSING
    with open(os.path.expanduser(name), "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
