"""Watch a worker process's imports: who imports what, and how long loading takes."""

import builtins
import importlib
import sys
from collections import defaultdict
from collections.abc import Callable
from types import FrameType
from typing import Any

from olframe.players.modules import top_level


class ImportWatch:
    """From now on, ``imports[a]`` holds each top-level module that code in ``a`` imports, or tries to.

    A finder on ``sys.meta_path`` would hear only of a module's first importer, so this wraps the two
    functions through which all imports go. ``loading`` has an item for each load that is under way.
    """

    def __init__(self) -> None:
        self.imports: defaultdict[str, set[str]] = defaultdict(set)
        self.loading: list[object] = []
        statement, function = builtins.__import__, importlib.import_module

        def by_statement(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            return self._load("" if level else name, statement, name, globals, locals, fromlist, level)

        def by_function(name: str, package: str | None = None) -> Any:
            return self._load(top_level(name) or package or "", function, name, package)

        builtins.__import__, importlib.import_module = by_statement, by_function

    def _load(self, name: str, load: Callable[..., Any], *arguments: Any) -> Any:
        if name:
            self.imports[_importer()].add(top_level(name))
        self.loading.append(name)
        try:
            return load(*arguments)
        finally:
            self.loading.pop()

    def include_compiling(self) -> None:
        """Count Numba's compiler as loading too."""
        from numba.core import event

        loading = self.loading

        class Listener(event.Listener):  # type: ignore[misc]
            def on_start(self, started: object) -> None:
                loading.append(started)

            def on_end(self, _: object) -> None:
                loading.pop()

        event.register("numba:compiler_lock", Listener())


def _importer() -> str:
    """The module that asked for an import, itself or through the standard library, as by ``pickle.load``."""
    frame: FrameType | None = sys._getframe()
    while frame:
        name = str(frame.f_globals.get("__name__"))
        is_go_between = name == __name__ or top_level(name) in sys.stdlib_module_names
        if not is_go_between or frame.f_code.co_name == "<module>":
            return top_level(name)
        frame = frame.f_back
    return ""
