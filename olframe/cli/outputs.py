"""Check where a command is to write, before it does any work."""

import os
from collections.abc import Mapping
from pathlib import Path

from olframe.base.files import refuse_read_only
from olframe.errors import InputError


def check_output(flag: str, path: Path | None, inputs: Mapping[str, object]) -> None:
    """Refuse to replace a model, a stored run, a read-only file or one of the ``inputs``, by role."""
    if path is None:
        return
    if not path.resolve().parent.is_dir():
        raise InputError(f"{flag} {path}: no such directory")
    for role, given in inputs.items():
        for other in given if isinstance(given, list) else [given]:
            if isinstance(other, str | Path) and _is_same(path, Path(other).expanduser()):
                raise InputError(f"{flag} {path} would overwrite the {role}")
    if path.is_file():
        from olframe.predictor.archive import is_model
        from olframe.running.store import is_stored

        if kind := "a model" if is_model(path) else "a part of a stored run" if is_stored(path) else "":
            raise InputError(f"{flag} {path} would overwrite {kind}")
        refuse_read_only(path)


def _is_same(one: Path, other: Path) -> bool:
    return (
        os.path.samefile(one, other) if one.exists() and other.exists() else one.resolve() == other.resolve()
    )
