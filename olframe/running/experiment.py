"""Experiment files: a tournament's settings in TOML."""

import itertools
import math
import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from olframe import defaults
from olframe.errors import InputError, unknown
from olframe.players.build import settable
from olframe.players.registry import Role, load_or_warn, registry
from olframe.players.spec import Spec, expand
from olframe.results.results import Results
from olframe.running.plan import MAX_MATCHES
from olframe.running.tournament import tournament

KEYS = (
    *("learners", "natures", "repeats", "seed", "horizon", "feedback", "checkpoints", "trace"),
    *("plugins", "jobs", "scheduler", "timeout", "out"),
)


def run_experiment(path: str | os.PathLike[str], **overrides: Any) -> Results:
    """Play an experiment file. Keywords of :func:`olframe.tournament` override its settings."""
    return tournament(**settings(path, overrides))


def settings(path: str | os.PathLike[str] | None, overrides: dict[str, Any]) -> dict[str, Any]:
    """The keywords of a tournament: the defaults, then the file's, then the overrides."""
    given = {**({} if path is None else read_experiment(path)), **overrides}
    if "jobs" in overrides and "scheduler" not in overrides:
        given.pop("scheduler", None)
    players = {"learners": defaults.TOURNAMENT_LEARNERS, "natures": defaults.TOURNAMENT_NATURES}
    if path is not None and (missing := [key for key in players if key not in given]):
        raise InputError(f"{path}: no {missing[0]} are listed")
    if not players.keys() & given.keys():
        given.setdefault("repeats", defaults.TOURNAMENT_REPEATS)
    return {**players, **given}


def read_experiment(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Load a file's plugins, and give its other settings with the grids spelled out."""
    file = Path(path)
    try:
        text = file.read_text("utf-8-sig")
        found = tomllib.loads(text)
        for plugin in _several(found.pop("plugins", [])):
            load_or_warn(file.parent / Path(_text("plugins", plugin)).expanduser())
        return {key: _setting(key, value, file.parent) for key, value in found.items()}
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be; save it as UTF-8") from error
    except tomllib.TOMLDecodeError as error:
        lines = text.split("\n")  # quoted in ASCII, where a no-break space or a curly quote shows
        quoted = "".join(
            f": {lines[int(at) - 1][:200]!a}"
            for at in re.findall(r"\(at line (\d+), column \d+\)$", str(error))
        )
        raise InputError(f"{path} is not valid TOML: {error}{quoted}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _setting(key: str, value: Any, folder: Path) -> Any:
    if key not in KEYS:
        raise unknown("key", key, KEYS)
    if key in ("learners", "natures"):
        if (
            isinstance(value, dict)
            and "name" not in value
            and all(isinstance(v, dict) for v in value.values())
        ):
            value = [{"name": name, **params} for name, params in value.items()]
        return [spec for entry in _several(value) for spec in _specs(key, entry)]
    if key == "out":
        return folder / Path(_text(key, value)).expanduser()
    return _text(key, value) if key == "scheduler" else value


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(key: str, value: Any) -> str:
    if not isinstance(value, str):
        raise InputError(f"{key} takes text in quotes; got {value!r}")
    return value


def _specs(key: str, entry: Any) -> list[str | Spec]:
    """The players of one entry: a spec, or a table whose lists are the axes of a grid."""
    if not isinstance(entry, dict):
        return [_text(key, entry)]
    if "name" not in entry:
        raise InputError(f"each table of {key} needs the key 'name'; one has only {list(entry)}")
    names = [name for text in _several(entry["name"]) for name in expand(_text("name", text))]
    for name in names:
        _check_keys("learner" if key == "learners" else "nature", name, entry)
    axes = dict(_axes({key: value for key, value in entry.items() if key not in ("name", "zip")}))
    tied = [_text("zip", name).replace("-", "_") for name in _several(entry.get("zip", []))]
    for name in tied:
        if name not in axes:
            raise unknown("key in zip", name, axes)
    if len({len(axes[name]) for name in tied}) > 1:
        lengths = ", ".join(f"{name} has {len(axes[name])}" for name in tied)
        raise InputError(f"zip needs lists of one length, but {lengths}")
    groups = list(dict.fromkeys(tuple(tied) if name in tied else (name,) for name in axes))
    choices = [
        [dict(zip(group, values, strict=True)) for values in zip(*map(axes.__getitem__, group), strict=True)]
        for group in groups
    ]
    if (count := len(names) * math.prod(map(len, choices))) > MAX_MATCHES:
        raise InputError(f"a grid has {count:,} {key}; the limit is {MAX_MATCHES:,} matches")
    points = [
        {key: value for part in point for key, value in part.items()} for point in itertools.product(*choices)
    ]
    return [Spec(name, **point) for name in names for point in points]


def _check_keys(role: Role, name: str, table: dict[str, Any]) -> None:
    """Name a wrong key in the table's own terms. An unknown player matters only if it is to be played."""
    entry = registry().entries[role].get(Spec(name).name)
    valid = [*settable(role, entry.factory), "name", "zip"] if entry else []
    for key in table if entry else ():
        if key.replace("-", "_").partition(".")[0] not in valid:
            if key in KEYS:
                raise InputError(f"{key} belongs above the first table; here it is a parameter of {name}")
            raise InputError(f"{name}: {unknown('parameter', key, valid)}")


def _axes(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Each parameter's values. An inner table names an inner learner and sets its parameters."""
    for key, value in table.items():
        name = prefix[:-1] if prefix and key == "name" else prefix + key.replace("-", "_")
        if isinstance(value, dict):
            yield from _axes(value, f"{name}.")
        elif value == []:
            raise InputError(f"the list of values for {name} is empty")
        elif any(isinstance(each, dict) for each in _several(value)):
            raise InputError(f"{name} lists tables; list specs, or give one table with lists inside")
        else:
            yield name, [tuple(each) if isinstance(each, list) else each for each in _several(value)]
