"""A digest of the code that makes a model's state, which is rebuilt from the rows when that has changed."""

import functools
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from olframe import defaults
from olframe.players import modules
from olframe.players.build import Blueprint, SpecFactory, resolve
from olframe.players.hooks import PROJECT
from olframe.players.registry import registry


def code_stamp(blueprint: Blueprint) -> str | None:
    """It covers olframe and its learners, the learner's package or file, and the user's modules that those
    import. None, which matches nothing, if some of the code has no file."""
    files = [Path(file) for file in _files(blueprint)]
    if not all(map(Path.is_file, files)):
        return None
    waiting, digests = list(map(_top_level, files)), dict(_built_in())
    while waiting:
        if (root := waiting.pop()) not in digests:
            code = modules.read_code(root)
            digests[root] = modules.digest_code(root, code)
            for name in () if modules.is_installed(root) else modules.possible_imports(code.values()):
                found = _place(modules.top_level(name), beside=root)
                waiting += [found] if found and not modules.is_installed(found) else []
    return modules.digest(*sorted(digests.values()))


@functools.cache
def _built_in() -> dict[Path, str]:
    own = (entry for entry in registry().entries["learner"].values() if entry.distribution == PROJECT)
    roots = {_top_level(Path(file)) for entry in own for file in _definitions(entry.factory)}
    roots |= {modules.OLFRAME, *filter(None, map(modules.locate, defaults.SHARED_PACKAGES))}
    return {root: modules.digest_code(root, modules.read_code(root)) for root in roots}


def _files(blueprint: Blueprint) -> Iterator[str]:
    """The files that define a learner, its bases, its inner learners and its parameters that are code."""
    for value in (blueprint.factory, *blueprint.arguments.values()):
        if isinstance(value, SpecFactory):
            yield from _files(resolve("learner", value.spec))
        elif callable(value):
            yield from _definitions(getattr(value, "func", value))


def _definitions(value: Any) -> Iterator[str]:
    parts = (
        [value] if inspect.isroutine(value) else (value if isinstance(value, type) else type(value)).__mro__
    )
    for module in (str(getattr(part, "__module__", "")) for part in parts):
        if modules.top_level(module) not in sys.stdlib_module_names:
            yield getattr(sys.modules.get(module), "__file__", None) or ""


def _top_level(file: Path) -> Path:
    """The outermost package of a file, or the file itself."""
    file = file.resolve()
    while (file.parent / "__init__.py").is_file():
        file = file.parent
    return file


def _place(module: str, beside: Path) -> Path | None:
    near = (beside.with_name(f"{module}.py"), beside.with_name(module)) if module.isidentifier() else ()
    return next(filter(Path.exists, near), None) or modules.locate(module)
