"""The code and data that a match depends on, so that an edit to any of it makes the match stale."""

from __future__ import annotations

import functools
import hashlib
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.machinery import all_suffixes
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import attrs

from olframe.players.hooks import PROJECT
from olframe.players.registry import Entry, Role, registry
from olframe.players.spec import Spec, is_plain
from olframe.running.live import Live, digest, locate

ENGINE = Path(__file__).resolve().parents[1]
_PLAYS_NO_PART = {"checks", "cli", "predictor", "results", "running", "defaults.py", "testing.py"}

# These patterns match in comments too. Finding too much costs a replay; finding too little, a wrong result.
_IMPORTS = re.compile(
    rb"from[ \t]+(\w+)[\w.]*[\s\\]+import\b"
    rb"|import_(?:module|_)\(\s*f?[\"'](\w+)"
    rb"|import[ \t]+((?:\\\r?\n|[\w., \t])+)"
)
_QUOTED = re.compile(rb"[\"'=]([\w.-]+)(?=[\"':,])")
_BUILDS_BY_NAME = re.compile(rb"learner_factory|LearnerFactory|make_learner|make_nature")


@attrs.frozen(eq=False, slots=False)
class Unit:
    """A module, or a whole package, as it was read from disk."""

    root: Path
    files: dict[Path, bytes]

    @classmethod
    def read(cls, root: Path) -> Unit:
        if root.is_file():
            return cls(root, {root: root.read_bytes()})
        paths: list[Path] = []
        for folder, inner, names in os.walk(root):
            left_out = _PLAYS_NO_PART if folder == str(ENGINE) else ()
            inner[:] = [name for name in inner if name.isidentifier() and name not in left_out]
            code = (name for name in names if name.endswith(tuple(all_suffixes())) and name not in left_out)
            paths += (Path(folder, name) for name in code if not name.endswith(".pyc"))
        return cls(root, {path: path.read_bytes() for path in sorted(paths) if path.is_file()})

    @functools.cached_property
    def digest(self) -> str:
        named = ((path.relative_to(self.root).as_posix(), text) for path, text in self.files.items())
        return digest(*(part for file in named for part in file))

    @functools.cached_property
    def imports(self) -> set[str]:
        found = (b"".join(groups) for text in self.files.values() for groups in _IMPORTS.findall(text))
        return {name.decode() for names in found for name in re.findall(rb"(?:^|,)[\s\\]*(\w+)", names)}

    @functools.cached_property
    def words(self) -> set[str]:
        """The strings that could name an inner player."""
        text = b"\n".join(self.files.values())
        return {word.decode() for word in _QUOTED.findall(text)} if _BUILDS_BY_NAME.search(text) else set()


class Code(NamedTuple):
    """Registered players, code on disk and code in memory."""

    entries: list[Entry]
    units: list[Unit]
    lives: list[Live]


class Sources:
    """Follows players to their code: their plugin, the modules that it imports, and inner players.

    Installed libraries are not followed. Each file is read once, so one run sees one version of it.
    """

    def __init__(self) -> None:
        self.unit = functools.cache(Unit.read)
        self._locate = functools.cache(locate)
        self._digest_file = functools.cache(_digest_file)
        self._digest_entry = functools.cache(self._digest_of_entry)
        self._entries = {
            (entry.role, entry.name): entry
            for found in registry().entries.values()
            for entry in found.values()
        }
        self.installed = {
            root: entry.distribution
            for entry in self._entries.values()
            if entry.distribution and (root := self._locate(_module_name(entry.plugin)))
        }
        """The packages of the plugins that came by entry point, with their distributions."""
        paths = sysconfig.get_paths()
        libraries = (paths["stdlib"], *site.getsitepackages(), site.getusersitepackages())
        self._libraries = [ENGINE, *(Path(path).resolve() for path in libraries)]

    def everything(self) -> dict[str, str]:
        """The digests of the engine and of every registered player, by label."""
        players = {f"{role} {name}": self._digest_entry(role, name) for role, name in self._entries}
        return {"engine": self.unit(ENGINE).digest, **players}

    def of(self, role: Role, spec: Spec) -> dict[str, str]:
        """The digests of all that one spec stands for, by label."""
        found = {"engine": self.unit(ENGINE).digest}
        found |= {f"{e.role} {e.name}": self._digest_entry(e.role, e.name) for e in self._named(role, spec)}
        found |= {f"file {name}": self._digest_file(name) for name in named_files(spec)}
        if code := self._unnamed(spec):
            found[f"{role} spec {spec}"] = self._digest_of(code)
        return found

    def reach(self, specs: Iterable[tuple[Role, Spec]]) -> Code:
        """All the code that these specs and the plugin files can run."""
        starts: list[Any] = [self.unit(path) for path in registry().files if path.is_file()]
        for role, spec in specs:
            starts += (*self._named(role, spec), *self._unnamed(spec))
        return self._closure(starts)

    def _named(self, role: Role, spec: Spec) -> Iterator[Entry]:
        if isinstance(spec.player, str):
            yield self._entries[role, spec.player]
        for value in spec.params.values():
            if isinstance(value, str):
                yield from self._players(word.strip() for word in re.split("[:=,]", value))

    def _unnamed(self, spec: Spec) -> list[Unit | Live]:
        """A spec's classes and objects, and the modules of its functions given as ``module:name``."""
        values = [spec.player, *(spec.params[key] for key in sorted(spec.params))]
        modules = [value.partition(":")[0] for value in values if isinstance(value, str) and ":" in value]
        objects = [value for value in values if not is_plain(value)]
        return [*self._modules(modules), *([Live(objects)] if objects else [])]

    def _digest_of_entry(self, role: Role, name: str) -> str:
        return self._digest_of([self._entries[role, name]])

    def _digest_of(self, starts: Iterable[Any]) -> str:
        _, units, lives = self._closure(starts)
        return digest(*sorted([unit.digest for unit in units] + [live.digest for live in lives]))

    def _closure(self, starts: Iterable[Any]) -> Code:
        pending, seen = list(starts), {}
        while pending:
            node = pending.pop()
            if id(node) not in seen:
                seen[id(node)] = node
                pending += self._follow(node)
        found: list[Any] = [[n for n in seen.values() if isinstance(n, kind)] for kind in (Entry, Unit, Live)]
        return Code(*found)

    def _follow(self, node: Entry | Unit | Live) -> list[Any]:
        if isinstance(node, Live):
            words = (word.partition(":")[0] for word in node.words)
            return [*self._modules(node.modules), *self._players(words)]
        if isinstance(node, Unit):
            # A built-in player uses only installed code, whatever other words its code holds.
            built_in = self.installed.get(node.root) == PROJECT
            players = (e for e in self._players(node.words) if e.distribution == PROJECT or not built_in)
            units = (
                unit for unit in self._modules(node.imports) if unit.root in self.installed or not built_in
            )
            return [*units, *players]
        if node.distribution:
            return [*self._modules([_module_name(node.plugin)])]
        file = plugin_file(node)
        return [self.unit(file) if file else Live(node.factory)]

    def _players(self, words: Iterable[str]) -> Iterator[Entry]:
        keys = ((role, word) for word in words for role in registry().entries)
        return (self._entries[key] for key in keys if key in self._entries)

    def _modules(self, names: Iterable[str]) -> Iterator[Unit]:
        for name in {name.partition(".")[0] for name in names} - sys.stdlib_module_names:
            root = self._locate(name) if name.isidentifier() else None
            if root and (root in self.installed or not any(map(root.is_relative_to, self._libraries))):
                yield self.unit(root)


def plugin_file(entry: Entry) -> Path | None:
    """The plugin file that registered a player, if one did and it is still there."""
    file = Path(getattr(entry.plugin, "__file__", None) or "")
    return file if file in registry().files and file.is_file() else None


def named_files(spec: Spec) -> list[str]:
    """The files that a spec's parameters name."""
    names: set[str] = set()
    for value in spec.params.values():
        for part in value if isinstance(value, tuple | list) else [value]:
            if isinstance(part, str | os.PathLike):
                names |= {os.fspath(part), *os.fspath(part).split(",")}
    return sorted(name for name in names if os.path.isfile(os.path.expanduser(name)))


def _digest_file(name: str) -> str:
    with open(os.path.expanduser(name), "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _module_name(plugin: object) -> str:
    return plugin.__name__ if isinstance(plugin, ModuleType) else plugin.__module__
