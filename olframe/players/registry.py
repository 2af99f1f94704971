"""Find plugins, validate them, and look players up by name."""

from __future__ import annotations

import functools
import hashlib
import importlib.metadata
import os
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import attrs
import pluggy

from olframe.errors import PluginError, unknown
from olframe.players import hooks

Role = Literal["learner", "nature"]
_HOOKS: dict[str, Role] = {"olframe_learners": "learner", "olframe_natures": "nature"}


class PluginImportError(PluginError):
    """A plugin whose own code raised while it was loaded."""


@attrs.frozen
class Entry:
    """A registered player, and the plugin that it came from."""

    name: str
    role: Role
    factory: Callable[..., Any]
    origin: str
    plugin: object
    distribution: str | None
    """The installed distribution whose entry point named the plugin, if one did."""


class Registry:
    """The players that plugins have registered. ``files`` lists the plugin files loaded, in order."""

    def __init__(self) -> None:
        self.entries: dict[Role, dict[str, Entry]] = {role: {} for role in _HOOKS.values()}
        self.files: list[Path] = []

    def find(self, role: Role, name: str) -> Entry:
        if name not in self.entries[role]:
            raise unknown(role, name, self.entries[role])
        return self.entries[role][name]

    def register(self, plugin: object, origin: str, distribution: str | None = None) -> None:
        """Add all of a plugin's players or, if any is at fault, none."""
        entries = _entries(plugin, origin, distribution)
        for entry in entries:
            taken = self.entries[entry.role]
            if entry.name in taken and taken[entry.name].factory is not entry.factory:
                raise PluginError(
                    f"plugin {origin}: duplicate {entry.role} name {entry.name!r}, already registered by "
                    f"{taken[entry.name].origin}; choose a name other than: {', '.join(sorted(taken))}"
                )
        for entry in entries:
            self.entries[entry.role].setdefault(entry.name, entry)

    def load_installed(self) -> None:
        """Register every entry point, olframe's own first. A broken one is a warning."""
        points = importlib.metadata.entry_points(group=hooks.PROJECT)
        owners = {point: point.dist.name if point.dist else "?" for point in points}
        for point in sorted(points, key=lambda point: (owners[point] != hooks.PROJECT, point.value)):
            origin = f"{point.value} ({owners[point]})"
            try:
                self.register(_guarded(point.load, origin), origin, owners[point])
            except PluginError as error:
                warnings.warn(str(error), stacklevel=1)

    def load_file(self, file: str | os.PathLike[str]) -> None:
        """Register a Python file. It may import the modules beside it."""
        path = Path(file).resolve()
        if path in self.files:
            return
        if not path.is_file():
            raise PluginError(f"plugin {file}: no such file")
        self.register(_guarded(lambda: _import_file(path), str(file)), str(file))
        self.files.append(path)


def load_or_warn(file: str | os.PathLike[str]) -> None:
    """Register a plugin file. If its own code raises, warn: the other players can still be played."""
    try:
        registry().load_file(file)
    except PluginImportError as error:
        warnings.warn(str(error), stacklevel=1)


def _guarded(load: Callable[[], Any], origin: str) -> Any:
    try:
        return load()
    except (Exception, SystemExit) as error:
        raise PluginImportError(f"plugin {origin} failed to load: {type(error).__name__}: {error}") from error


def _import_file(path: Path) -> ModuleType:
    # The name keeps a file such as random.py from replacing the module that it is named after.
    name = f"olframe_plugin_{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    # Compiled afresh: cached bytecode misses an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), module.__dict__)
    return module


def _entries(plugin: object, origin: str, distribution: str | None) -> list[Entry]:
    manager = pluggy.PluginManager(hooks.PROJECT)
    manager.add_hookspecs(hooks)
    try:
        manager.register(plugin, origin)
    except pluggy.PluginValidationError as error:
        raise PluginError(f"plugin {origin}: {error}") from error
    callers = manager.get_hookcallers(plugin) or []
    if not callers:
        raise PluginError(f"plugin {origin} has no hook: mark {' or '.join(_HOOKS)} with @olframe.hookimpl")
    entries = []
    for caller in callers:
        if caller.name not in _HOOKS:
            raise PluginError(f"plugin {origin}: {unknown('hook', caller.name, _HOOKS)}")
        for players in _guarded(caller, origin) or [None]:
            if not isinstance(players, Mapping):
                raise PluginError(f"plugin {origin}: {caller.name} must return a dict of classes by name")
            for name, factory in players.items():
                if not (isinstance(name, str) and re.fullmatch(r"[^:,=\s]([^:,=]*[^:,=\s])?", name)):
                    raise PluginError(
                        f"plugin {origin}: a name is text without ':', ',' or '='; got {name!r}"
                    )
                if not callable(factory):
                    raise PluginError(f"plugin {origin}: {name!r} must be a class, not an instance")
                entries.append(Entry(name, _HOOKS[caller.name], factory, origin, plugin, distribution))
    return entries


@functools.cache
def registry() -> Registry:
    """This process's registry, with the installed plugins loaded."""
    found = Registry()
    found.load_installed()
    return found


def load_plugin(plugin: str | os.PathLike[str] | object) -> None:
    """Register the players of a Python file, or of a module or object that has hooks."""
    if isinstance(plugin, str | os.PathLike):
        registry().load_file(plugin)
    else:
        registry().register(plugin, getattr(plugin, "__name__", type(plugin).__name__))
