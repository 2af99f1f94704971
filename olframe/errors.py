"""Every error that olframe raises on purpose, and the readers of settings that raise them."""

import importlib
import numbers
import os
import typing
from collections.abc import Iterable
from types import ModuleType
from typing import Any


class OlframeError(Exception):
    """The base of olframe's errors. Its message is written for the user."""


class InputError(OlframeError, ValueError):
    """Wrong usage or bad input. The command line exits with status 2."""


class PluginError(InputError):
    """A plugin that cannot be registered."""


class Unsupported(OlframeError):
    """Raised by a learner, when built, that cannot play the game. A tournament shows "n/a"."""


class TooLarge(Unsupported):
    """A game past a limit of size. The message gives the size that it would need."""


class IllegalMove(OlframeError, ValueError):
    """A move that breaks the rules. The message names the player, the round and the value."""


class SolverError(OlframeError):
    """A solver that failed or was inaccurate. The message names it."""


def closest(name: str, choices: Iterable[str]) -> str | None:
    """The choice most like ``name``, ignoring case, or None if none is much like it."""
    from rapidfuzz import fuzz, process

    found = process.extractOne(
        name, list(choices), scorer=fuzz.ratio, processor=str.casefold, score_cutoff=60
    )
    return found[0] if found else None


def unknown(what: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among the choices.

    >>> print(unknown("colour", "gren", ["red", "green"]))
    unknown colour 'gren' (did you mean 'green'?); valid choices: green, red
    """
    valid = sorted(choices)
    near = closest(name, valid)
    hint = f" (did you mean {near!r}?)" if near else ""
    return InputError(f"unknown {what} {name!r}{hint}; valid choices: {', '.join(valid) or 'none'}")


def whole(name: str, value: object, least: int | None = None) -> int:
    """A setting that must be a whole number."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise InputError(f"{name} must be a whole number; got {value!r}")
    if least is not None and int(value) < least:
        raise InputError(f"{name} must be at least {least}; got {value}")
    return int(value)


def switch(name: str, value: object) -> bool:
    """A setting that must be true or false."""
    if value not in (True, False):
        raise InputError(f"{name} must be true or false; got {value!r}")
    return bool(value)


def one_of(name: str, value: str, literal: Any) -> str:
    """A setting that must be among the values of a ``Literal`` type."""
    if value not in typing.get_args(literal):
        raise unknown(name, str(value), typing.get_args(literal))
    return value


def several(given: Any) -> list[Any]:
    """A setting that takes one thing or several, as a list."""
    is_one = isinstance(given, str | type | os.PathLike) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that an optional extra supplies, or name the extra."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"this needs {error.name}, from the optional extra olframe[{extra}]: "
            f"run pip install '.[{extra}]' in olframe's source directory"
        ) from error
