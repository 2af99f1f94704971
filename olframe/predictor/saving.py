"""The file of a saved model: a NumPy ``.npz`` archive of plain arrays, one of which holds a JSON header."""

import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olframe.errors import InputError
from olframe.files import atomic_write

FORMAT = "olframe model"
VERSION = 1

Arrays = Mapping[str, NDArray[Any]]


def write_model(path: str | os.PathLike[str], header: Mapping[str, Any], arrays: Arrays) -> None:
    for name, array in arrays.items():
        if np.asarray(array).dtype.hasobject:
            raise InputError(f"the state {name!r} is not a plain array, so it cannot be saved")
    text = json.dumps({"format": FORMAT, "version": VERSION, **header})
    everything: dict[str, Any] = {"header": np.frombuffer(text.encode(), dtype=np.uint8), **arrays}
    with atomic_write(path) as file:
        np.savez(file, **everything)


def read_model(path: str | os.PathLike[str]) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The header and the arrays. The archive's checksums reveal damage."""
    foreign = InputError(f"{path} is not an olframe model")
    with open(path, "rb") as file:
        start = file.read(2)
        if start != b"PK":
            raise foreign if start else InputError(f"{path} is empty, so it is not an olframe model")
        file.seek(0)
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                header = json.loads(archive["header"].tobytes()) if "header" in archive else None
                if not isinstance(header, dict) or header.get("format") != FORMAT:
                    raise foreign
                if header["version"] > VERSION:
                    raise InputError(
                        f"{path} was saved by a newer olframe, in format version {header['version']}; this "
                        f"one reads up to version {VERSION}, so upgrade olframe"
                    )
                return header, {name: archive[name] for name in archive if name != "header"}
        except InputError:
            raise
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            KeyError,
            RuntimeError,
            TypeError,
            ValueError,
        ) as error:
            raise damaged(path, error) from error


def damaged(path: str | os.PathLike[str], cause: Exception) -> InputError:
    return InputError(f"{path} is truncated or damaged, and cannot be loaded as a model ({cause})")
