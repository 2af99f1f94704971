"""All that a worker process, here or on another machine, needs to play a plan."""

import os
import pickle
import sys
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import attrs

from olframe.errors import InputError
from olframe.players import modules
from olframe.players.hooks import PROJECT, hookimpl
from olframe.players.registry import Role, load_plugin, registry
from olframe.running.objects import ObjectDigest
from olframe.running.plan import Plan
from olframe.running.sources import Sources


@attrs.frozen
class Bundle:
    """A plan with the user's code.

    ``code`` holds the ``plugins`` and the user's modules that they may import, from ``folders``. Installed
    packages and the ``data`` files are not sent: each match's sources show whether a worker has the same.
    """

    pickled: bytes
    code: dict[Path, bytes]
    plugins: tuple[Path, ...]
    folders: tuple[Path, ...]
    data: tuple[str, ...]
    directory: str

    @classmethod
    def pack(cls, plan: Plan, sources: Sources) -> Bundle:
        sources.current()  # read here before any worker reads them
        in_memory = {
            role: {name: each.factory for name, each in found.items() if not (each.distribution or each.file)}
            for role, found in registry().entries.items()
        }
        objects = [code.place for code in sources.players.values() if isinstance(code.place, ObjectDigest)]
        plugins = tuple(path for path in registry().files if path.is_file())
        roots = _own_code(sources, plugins)
        for path in (path for root in roots for path in sources.read(root)):
            modules.drop_old_bytecode(path)
        # A package with an entry point is installed on every worker, though it may be edited in place here.
        roots -= {code.place for code in sources.players.values() if code.place not in plugins}
        return cls(
            _pickled((plan, in_memory), {module for found in objects for module in found.unimportable}),
            {path: text for root in roots for path, text in sources.read(root).items()},
            plugins,
            folders=tuple(sorted({root.parent for root in roots if root not in plugins})),
            data=tuple(sources.files),
            directory=os.getcwd(),
        )

    @contextmanager
    def on_disk(self) -> Iterator[Bundle]:
        """The bundle with its code in place: where it came from if that is unchanged, or else in a copy."""
        if all(path.is_file() and path.read_bytes() == text for path, text in self.code.items()):
            yield attrs.evolve(self, code={})
            return
        with tempfile.TemporaryDirectory(prefix="olframe-") as top:

            def moved(path: Path) -> Path:
                return Path(top, *path.parts[1:])

            for path, text in self.code.items():
                moved(path).parent.mkdir(parents=True, exist_ok=True)
                moved(path).write_bytes(text)
            folders = tuple(map(moved, self.folders))
            yield attrs.evolve(self, code={}, plugins=tuple(map(moved, self.plugins)), folders=folders)

    def unpack(self) -> Plan:
        """Make this process ready to play the plan."""
        with suppress(OSError):  # another machine need not have it
            os.chdir(self.directory)
        sys.path[:0] = [str(folder) for folder in self.folders if str(folder) not in sys.path]
        with warnings.catch_warnings(action="ignore"):  # the user has seen them once
            registry()
            for plugin in self.plugins:
                load_plugin(plugin)
        plan, in_memory = pickle.loads(self.pickled)

        def hook(role: Role) -> Any:  # a module that was just imported may have registered some already
            names = in_memory[role].keys() - registry().entries[role].keys()
            return hookimpl(lambda: {name: in_memory[role][name] for name in names})

        load_plugin(SimpleNamespace(olframe_learners=hook("learner"), olframe_natures=hook("nature")))
        return plan


def _own_code(sources: Sources, plugins: tuple[Path, ...]) -> set[Path]:
    """The plugin files, and each module outside Python's own directories that a player may import."""
    roots = set(plugins)

    def add(names: Iterable[str]) -> None:
        for name in set(map(modules.top_level, names)) - {PROJECT, *sys.stdlib_module_names}:
            if (root := modules.locate(name)) and root not in roots and not modules.is_installed(root):
                roots.add(root)
                add(modules.possible_imports(sources.read(root).values()))

    add(modules.possible_imports(sources.read(path)[path] for path in plugins))
    for code in sources.players.values():
        add([*code.refers_to, *(code.runs_in if isinstance(code.place, Path) else code.place.may_import)])
    return roots


def _pickled(players: object, unimportable: set[ModuleType]) -> bytes:
    """Classes and functions that another process could not import go with their code."""
    import cloudpickle

    with ExitStack() as stack:
        for module in unimportable:
            if module.__name__ not in cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(module)
                stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return cloudpickle.dumps(players)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise InputError(
                f"the players cannot be sent to a worker process ({error}); put them in a plugin file"
            ) from error
