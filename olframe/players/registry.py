"""Find plugins, validate them, and look players up by name."""

import functools
import hashlib
import importlib.metadata
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import attrs
import pluggy

from olframe.errors import PluginError, unknown
from olframe.players import hooks

Role = Literal["learner", "nature"]
_HOOKS: dict[Role, str] = {"learner": "olframe_learners", "nature": "olframe_natures"}
_FILE_PREFIX = "olframe_plugin_file_"


class PluginImportError(PluginError):
    """A plugin whose own code raised while it was loaded."""


class _Refused(Exception):
    """What is wrong with a plugin, before its name is added."""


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

    @property
    def file(self) -> Path | None:
        """The plugin file that registered the player, if one did and it is still there."""
        file = _file_of(self.plugin)
        return file if file and file.is_file() else None


class Registry:
    """The players of the plugins in a pluggy ``manager``, which holds only those that passed the checks.

    ``looked_up`` gains each player that :meth:`find` gives, so a worker can tell which ones a match used.
    """

    def __init__(self) -> None:
        self.manager = pluggy.PluginManager(hooks.PROJECT)
        self.manager.add_hookspecs(hooks)
        self.looked_up: set[tuple[Role, str]] = set()
        # A hook is asked once: asked again, it might make new classes.
        self._answers: dict[pluggy.HookImpl, list[Entry]] = {}

    @property
    def entries(self) -> dict[Role, dict[str, Entry]]:
        return {role: {entry.name: entry for entry in self._players(role)} for role in _HOOKS}

    @property
    def files(self) -> list[Path]:
        """The plugin files, in the order of loading."""
        return [file for _, plugin in self.manager.list_name_plugin() if (file := _file_of(plugin))]

    def find(self, role: Role, name: str) -> Entry:
        for entry in self._players(role):
            if entry.name == name:
                self.looked_up.add((role, name))
                return entry
        raise unknown(role, name, self.entries[role])

    def _players(self, role: Role) -> Iterator[Entry]:
        for hook in getattr(self.manager.hook, _HOOKS[role]).get_hookimpls():
            yield from self._answers.get(hook, ())

    def register(self, plugin: object, origin: str, distribution: str | None = None) -> None:
        """Add all of a plugin's players or, if any is at fault, none."""
        if self.manager.is_registered(plugin):
            return
        key = str(id(plugin))  # two plugins may have one name
        try:
            self.manager.register(plugin, key)
            for role, hook in self._hooks_of(plugin):
                players = _checked(_guarded(hook.function, origin), _HOOKS[role], self.entries[role])
                self._answers[hook] = [
                    Entry(name, role, factory, origin, plugin, distribution)
                    for name, factory in players.items()
                ]
        except BaseException as error:
            self.manager.unregister(name=key)
            if isinstance(error, pluggy.PluginValidationError | _Refused):
                raise PluginError(f"plugin {origin}: {error}") from error
            raise

    def _hooks_of(self, plugin: object) -> Iterator[tuple[Role, pluggy.HookImpl]]:
        roles = {name: role for role, name in _HOOKS.items()}
        if not (callers := self.manager.get_hookcallers(plugin)):
            raise _Refused(f"it has no hook: mark {' or '.join(roles)} with @olframe.hookimpl")
        for caller in callers:
            if caller.name not in roles:
                raise _Refused(unknown("hook", caller.name, roles))
            yield from (
                (roles[caller.name], hook) for hook in caller.get_hookimpls() if hook.plugin is plugin
            )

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
    name = _FILE_PREFIX + hashlib.sha256(os.fsencode(path)).hexdigest()[:12]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    # Compiled afresh: cached bytecode misses an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), module.__dict__)
    return module


def _file_of(plugin: object) -> Path | None:
    is_file = isinstance(plugin, ModuleType) and plugin.__name__.startswith(_FILE_PREFIX)
    return Path(vars(plugin)["__file__"]) if is_file else None


def _checked(players: object, hook: str, taken: Mapping[str, Entry]) -> dict[str, Callable[..., Any]]:
    """The players in a hook's answer that are not yet registered."""
    if not isinstance(players, Mapping):
        raise _Refused(f"{hook} must return a dict of classes by name")
    for name, factory in players.items():
        if not (isinstance(name, str) and re.fullmatch(r"[^:,=\s]([^:,=]*[^:,=\s])?", name)):
            raise _Refused(f"a name is text without ':', ',' or '='; got {name!r}")
        if not callable(factory):
            raise _Refused(f"{name!r} must be a class, not an instance")
        if name in taken and taken[name].factory is not factory:
            raise _Refused(
                f"duplicate {taken[name].role} name {name!r}, already registered by {taken[name].origin}; "
                f"choose a name other than: {', '.join(sorted(taken))}"
            )
    return {name: factory for name, factory in players.items() if name not in taken}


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
