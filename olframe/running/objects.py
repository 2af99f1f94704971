"""Digest classes and values that no file describes, such as a learner defined in a notebook."""

import dis
import pickle
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from olframe.players.modules import digest, locate, top_level

# Written by Python, attrs or dataclasses. They say nothing new, and some differ between processes.
_GENERATED = {
    *("__annotate_func__", "__annotations_cache__"),
    *("__attrs_attrs__", "__attrs_props__", "__dataclass_fields__", "__dict__", "__doc__", "__eq__"),
    *("__firstlineno__", "__hash__", "__module__", "__repr__", "__slotnames__", "__weakref__", "_abc_impl"),
}


class ObjectDigest:
    """The digest of a value, and of the code and data that it reaches.

    The walk stops at what a new process can import: ``refers_to`` names those top-level modules.
    ``unimportable`` holds the modules whose code it had to read from memory. The functions that it read
    were defined in ``runs_in``, and hold import statements for ``may_import``.
    """

    def __init__(self, value: Any) -> None:
        self.refers_to: set[str] = set()
        self.runs_in: set[str] = set()
        self.may_import: set[str] = set()
        self.unimportable: set[ModuleType] = set()
        self._seen: dict[int, tuple[Any, str]] = {}
        self.digest = self._digest(value)

    def _digest(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, complex, str, bytes):
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            self._seen[id(value)] = value, digest(type(value).__name__, *self._parts(value))
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> list[str | bytes]:
        if isinstance(value, ModuleType):
            self.refers_to.add(top_level(value.__name__))
            return [value.__name__]
        if isinstance(value, type | FunctionType) and self._is_importable(value):
            self.refers_to.add(top_level(value.__module__))
            return [value.__module__, value.__qualname__]
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return [str(value.dtype), str(value.shape), value.tobytes()]
        if isinstance(value, set | frozenset):
            return [*sorted(map(self._digest, value))]
        return [self._digest(part) for part in self._members(value)]

    def _members(self, value: Any) -> Iterator[Any]:
        if isinstance(value, type):
            yield from (value.__name__, value.__bases__)
            yield [(name, vars(value)[name]) for name in sorted(vars(value).keys() - _GENERATED)]
        elif isinstance(value, FunctionType):
            self.runs_in.add(top_level(value.__globals__.get("__name__", "")))
            yield from (value.__code__, value.__defaults__, value.__kwdefaults__)
            yield [pairing.cell_contents for pairing in value.__closure__ or () if pairing != type(pairing)()]
            names = sorted(_names(value.__code__) & value.__globals__.keys())
            yield [value.__globals__[name] for name in names]
        elif isinstance(value, CodeType):
            self.may_import.update(s.argval for s in dis.get_instructions(value) if s.opname == "IMPORT_NAME")
            yield from (value.co_code, value.co_consts, value.co_names)
        elif isinstance(value, Mapping):
            yield from value.items()
        elif isinstance(value, tuple | list):
            yield from value
        elif isinstance(value, property):
            yield value.fget
        elif hasattr(type(value), "fingerprint"):
            yield value.fingerprint
        elif hasattr(value, "__wrapped__"):
            yield from (type(value), value.__wrapped__)
        else:
            try:
                recipe = value.__reduce_ex__(4)
            except TypeError, pickle.PicklingError:  # a lock or an open file holds no setting
                return
            yield from (list(part) if isinstance(part, Iterator) else part for part in recipe)

    def _is_importable(self, value: type | FunctionType) -> bool:
        module = sys.modules.get(value.__module__)
        if module is None:
            return False
        if top_level(value.__module__) in sys.stdlib_module_names:
            return isinstance(value, type) or "<locals>" not in value.__qualname__
        root, file = locate(top_level(value.__module__)), getattr(module, "__file__", None)
        if not (root and (file is None or Path(file).resolve().is_relative_to(root))):
            self.unimportable.add(module)
            return False
        found: Any = module
        for name in value.__qualname__.split("."):
            found = getattr(found, name, None)
        return found is value or getattr(found, "__wrapped__", None) is value


def _names(code: CodeType) -> set[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*inner)
