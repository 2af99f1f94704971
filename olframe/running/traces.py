"""The traces of a stored run: a NumPy archive for each match, read only when it is asked for."""

import functools
import secrets
import zipfile
import zlib
from pathlib import Path

import attrs
import numpy as np

from olframe.base.files import atomic_write
from olframe.engine.match import Match
from olframe.engine.trace import Trace
from olframe.errors import InputError

_FOLDER = "traces"
FILES = f"{_FOLDER}/trace-*.npz"


def located(directory: Path, name: str) -> Path:
    return directory.absolute() / _FOLDER / Path(name).name


def save(directory: Path, trace: Trace) -> Path:
    path = located(directory, f"trace-{secrets.token_hex(8)}.npz")
    path.parent.mkdir(exist_ok=True)
    with atomic_write(path) as file:
        np.savez_compressed(file, **trace.arrays())
    return path


def attached(match: Match, path: Path | None) -> Match:
    """The match, with the trace in this file, if there is one."""
    return attrs.evolve(match, trace=functools.partial(_read, path)) if path else match


@functools.lru_cache(maxsize=1)  # a metric names match.trace several times
def _read(path: Path) -> Trace:
    try:
        with path.open("rb") as file, np.load(file) as archive:
            trace = Trace(**archive)
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"the trace {path} is missing or damaged; without the file, a run with trace=True plays its "
            "match again"
        ) from error
    for array in trace.arrays().values():
        array.flags.writeable = False
    return trace
