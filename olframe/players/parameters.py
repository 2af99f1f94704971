"""A player's parameters, read from its signature, and their values, read from a spec."""

import ast
import collections.abc
import enum
import functools
import inspect
import math
import numbers
import pkgutil
import sys
import types
import typing
from annotationlib import Format, ForwardRef, call_evaluate_function
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import attrs

from olframe.players.protocols import LearnerFactory

REQUIRED = inspect.Parameter.empty
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_WORDS = {int: "a whole number", float: "a number", bool: "true or false", str: "text", Path: "a path"}


@attrs.frozen
class Parameter:
    name: str
    type: Any
    default: Any

    @property
    def is_learner(self) -> bool:
        return LearnerFactory in _members(self.type)

    @property
    def expected(self) -> str:
        """The valid values, in words."""
        return " or ".join(_describe(member) for member in _members(self.type))

    def convert(self, value: Any) -> Any:
        """The value in the parameter's type; text is parsed. Raises ValueError if it does not fit."""
        # Text fits anything, so it is tried last.
        for member in sorted(_members(self.type), key=lambda member: member is str):
            try:
                return _convert(value, member)
            except ValueError, KeyError, OverflowError:
                continue
        raise ValueError(f"expected {self.expected}, got {value!r}")


@functools.lru_cache(maxsize=256)
def parameters(factory: Callable[..., Any]) -> dict[str, Parameter]:
    """The named arguments of a class or function. One with no annotation has its default's type."""
    found = {}
    try:
        arguments = inspect.signature(factory, annotation_format=Format.FORWARDREF).parameters
    except ValueError:  # a built-in class has no signature
        return {}
    for name, argument in arguments.items():
        if argument.kind not in (argument.VAR_KEYWORD, argument.VAR_POSITIONAL):
            kind = _evaluate(argument.annotation, inspect.unwrap(factory))
            if kind is REQUIRED:
                kind = type(argument.default) if type(argument.default) in _WORDS else Any
            found[name] = Parameter(name, kind, argument.default)
    if isinstance(factory, type) and any(each.kind is each.VAR_KEYWORD for each in arguments.values()):
        return found | {name: each for name, each in _inherited(factory).items() if name not in found}
    return found


def wanted(factory: Callable[..., Any], **offered: Any) -> dict[str, Any]:
    """Those of the offered arguments that a class or function takes."""
    return {name: value for name, value in offered.items() if name in parameters(factory)}


def _inherited(child: type) -> dict[str, Parameter]:
    """What a constructor's ``**kwargs`` can pass on to its base's. It may fill the required ones itself."""
    writers = [base for base in child.__mro__[:-1] if "__init__" in vars(base)]
    passed_on = parameters(writers[1]) if len(writers) > 1 else {}
    return {
        name: each
        for name, each in passed_on.items()
        if name in ("game", "rng") or each.default is not REQUIRED
    }


def _evaluate(annotation: Any, owner: Any) -> Any:
    """Resolve one postponed annotation, in the module of the class or base that wrote it."""
    if isinstance(annotation, ForwardRef):  # a name that only a type checker imports
        return REQUIRED
    if not isinstance(annotation, str):
        return annotation
    for source in getattr(owner, "__mro__", (owner,)):
        try:
            return eval(annotation, vars(sys.modules[source.__module__]))
        except NameError, AttributeError, KeyError, TypeError:
            continue
    return REQUIRED


def _members(kind: Any) -> tuple[Any, ...]:
    """The alternatives of a union, looking through ``type`` statements."""
    if isinstance(kind, typing.TypeAliasType):
        return _members(call_evaluate_function(kind.evaluate_value, Format.FORWARDREF))
    if isinstance(kind, types.UnionType):
        return tuple(member for each in typing.get_args(kind) for member in _members(each))
    return (Any if isinstance(kind, ForwardRef) else kind,)


def _describe(kind: Any) -> str:
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin is Literal:
        return "one of " + ", ".join(map(str, inner))
    if isinstance(kind, enum.EnumType):
        return "one of " + ", ".join(kind.__members__)
    if (origin or kind) in (tuple, list):
        return "values separated by commas"
    if collections.abc.Callable in (origin, kind):
        return "a function (module:name)"
    special: dict[Any, str] = {types.NoneType: "none", LearnerFactory: "a learner", Any: "any value"}
    return _WORDS.get(kind) or special.get(kind) or f"a {getattr(kind, '__name__', kind)}"


def _convert(value: Any, kind: Any) -> Any:
    origin, inner, text = typing.get_origin(kind), typing.get_args(kind), isinstance(value, str)
    if kind is Any:
        return _literal(value) if text else value
    if kind is types.NoneType and (value is None or (text and value.lower() == "none")):
        return None
    if origin is Literal:
        return {str(choice): choice for choice in inner}[str(value)]
    if isinstance(kind, enum.EnumType) and text:
        return kind[value]
    if kind is bool:
        return _TRUTH[str(value).lower()]
    if kind in (int, float):
        return _number(value, kind)
    if kind in (tuple, list) and text:
        return _convert(value, kind[Any, ...] if kind is tuple else kind[Any])
    if origin in (tuple, list) and (text or isinstance(value, tuple | list)):
        parts = [part.strip() for part in value.split(",")] if text else value
        kinds = inner if origin is tuple and ... not in inner else (inner or (Any,))[:1] * len(parts)
        return origin(
            Parameter("", kind, None).convert(part) for kind, part in zip(kinds, parts, strict=True)
        )
    if collections.abc.Callable in (origin, kind):
        return _function(value)
    if kind is Path and text:
        return Path(value)
    try:
        fits = isinstance(value, origin or kind)
    except TypeError:  # a type that cannot be checked, such as a plain Protocol
        fits = not text
    if not fits:
        raise ValueError
    return value


def _number(value: Any, kind: type) -> Any:
    if isinstance(value, bool) or not isinstance(value, str | numbers.Real):
        raise ValueError
    if kind is int and str(value).lstrip("+-").isdigit():
        return int(value)  # type: ignore[arg-type]
    number = float(value)
    if not math.isfinite(number) or (kind is int and not number.is_integer()):
        raise ValueError
    return kind(number)


def _function(value: Any) -> Any:
    try:
        found = pkgutil.resolve_name(value) if isinstance(value, str) and ":" in value else value
    except ImportError, AttributeError:
        raise ValueError from None
    if not callable(found):
        raise ValueError
    return found


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false", "none") else text)
    except ValueError, SyntaxError:
        return text
