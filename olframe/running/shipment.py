"""All that another process, here or on another machine, needs to play a plan."""

from __future__ import annotations

import functools
import importlib.util
import io
import os
import pickle
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import attrs

from olframe.errors import InputError
from olframe.players.registry import load_plugin, registry
from olframe.running.live import locate
from olframe.running.plan import Plan
from olframe.running.sources import ENGINE, Sources, Unit, named_files, plugin_file


@attrs.frozen
class Shipment:
    """A plan with the code of its players.

    ``files`` holds the plugin files and the local modules that they import; ``folders`` is where those
    modules are imported from. ``installed`` has the digests of the packages that are not sent but must
    match. ``data`` lists the files that the specs name.
    """

    pickled: bytes
    plugins: tuple[Path, ...]
    files: dict[Path, bytes]
    folders: tuple[Path, ...]
    installed: dict[str, str]
    data: tuple[str, ...]
    directory: str

    @classmethod
    def pack(cls, plan: Plan, sources: Sources, *, remote: bool) -> Shipment:
        entries, units, lives = sources.reach(plan.players())
        for path in (path for unit in units for path in unit.files):
            _drop_old_bytecode(path)
        local = [unit for unit in units if unit.root not in sources.installed]
        installed = [sources.unit(ENGINE), *(unit for unit in units if unit not in local)]
        from_objects = [
            attrs.evolve(entry, plugin=None)
            for entry in entries
            if not (entry.distribution or plugin_file(entry))
        ]
        return cls(
            _pickled((plan, from_objects), {module for live in lives for module in live.unimportable}),
            plugins=tuple(path for path in registry().files if any(unit.root == path for unit in local)),
            files={path: text for unit in local for path, text in unit.files.items()},
            folders=tuple(sorted({unit.root.parent for unit in local if unit.root not in registry().files})),
            installed={unit.root.stem: unit.digest for unit in installed} if remote else {},
            data=tuple({name for _, spec in plan.players() for name in named_files(spec)}),
            directory=os.getcwd(),
        )

    @contextmanager
    def on_disk(self) -> Iterator[Shipment]:
        """The shipment with its code in place: where it came from if that is unchanged, or else in a copy."""
        if all(path.is_file() and path.read_bytes() == text for path, text in self.files.items()):
            yield attrs.evolve(self, files={})
            return
        with tempfile.TemporaryDirectory(prefix="olframe-") as top:

            def moved(path: Path) -> Path:
                return Path(top, *path.parts[1:])

            for path, text in self.files.items():
                moved(path).parent.mkdir(parents=True, exist_ok=True)
                moved(path).write_bytes(text)
            folders = tuple(map(moved, self.folders))
            yield attrs.evolve(self, files={}, plugins=tuple(map(moved, self.plugins)), folders=folders)

    def unpack(self) -> Plan:
        """Make this process ready to play the plan."""
        with suppress(OSError):  # another machine need not have it
            os.chdir(self.directory)
        sys.path[:0] = [str(folder) for folder in self.folders if str(folder) not in sys.path]
        for name, expected in self.installed.items():
            root = locate(name)
            if root is None or Unit.read(root).digest != expected:
                raise InputError(f"it lacks {name}, or has another version; install the same one everywhere")
        with warnings.catch_warnings(action="ignore"):  # the user has seen them once
            entries = registry().entries
            for plugin in self.plugins:
                load_plugin(plugin)
        plan, from_objects = pickle.loads(self.pickled)
        for entry in from_objects:
            entries[entry.role][entry.name] = entry
        return plan


def _pickled(players: object, unimportable: set[ModuleType]) -> bytes:
    """Classes and functions that another process could not import go with their code."""
    import cloudpickle

    class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
        def reducer_override(self, value: Any) -> Any:
            if type(value) is functools.cached_property:  # in Python 3.11 it holds a lock
                return type(value), (value.func,), {"attrname": value.attrname}
            return super().reducer_override(value)

    with ExitStack() as stack, io.BytesIO() as buffer:
        for module in unimportable:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            Pickler(buffer).dump(players)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(
                f"the players cannot be sent to a worker process ({error}); put them in a plugin file"
            ) from error
        return buffer.getvalue()


def _drop_old_bytecode(source: Path) -> None:
    """Python trusts cached bytecode after an edit that kept the file's size, within the same second."""
    with suppress(OSError):
        cached = Path(importlib.util.cache_from_source(str(source)))
        if cached.stat().st_mtime_ns < source.stat().st_mtime_ns:
            cached.unlink()
