"""The file of a saved model: a NumPy ``.npz`` archive of plain arrays, one of which holds a JSON header."""

import json
import os
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from olframe.base.aliases import State
from olframe.base.files import atomic_write, locked
from olframe.errors import InputError

FORMAT = "olframe model"
VERSION = 2

FilePath = str | os.PathLike[str]


def write_model(path: FilePath, header: Mapping[str, Any], arrays: State) -> None:
    for name, array in arrays.items():
        if np.asarray(array).dtype.hasobject:
            raise InputError(f"the state {name!r} is not a plain array, so it cannot be saved")
    text = json.dumps({"format": FORMAT, "version": VERSION, **header, "arrays": sorted(arrays)})
    everything: dict[str, Any] = {"header": np.frombuffer(text.encode(), dtype=np.uint8), **arrays}
    with locked(path), atomic_write(path) as file:
        np.savez(file, **everything)


def read_model(path: FilePath) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The header and the arrays. The archive's checksums, and the header's list of arrays, reveal damage."""
    foreign = InputError(f"{path} is not an olframe model")
    with open(path, "rb") as file:
        start = file.read(2)
        if start != b"PK":
            raise foreign if start else InputError(f"{path} is empty, so it is not an olframe model")
        try:
            with zipfile.ZipFile(file) as archive:
                names = [name.removesuffix(".npy") for name in archive.namelist()]
                header = json.loads(_array(archive, "header").tobytes()) if "header" in names else None
                if not isinstance(header, dict) or header.get("format") != FORMAT:
                    raise foreign
                if header["version"] > VERSION:
                    raise InputError(
                        f"{path} was saved by a newer olframe, in format version {header['version']}; this "
                        f"one reads up to version {VERSION}, so upgrade olframe"
                    )
                names.remove("header")
                if header["version"] > 1 and sorted(names) != header["arrays"]:
                    raise ValueError("its arrays are not those that it lists")
                return header, {name: _array(archive, name) for name in names}
        except InputError:
            raise
        except Exception as error:  # damage can make zipfile and NumPy raise nearly anything
            raise damaged(path, error) from error


def _array(archive: zipfile.ZipFile, name: str) -> NDArray[Any]:
    with archive.open(f"{name}.npy") as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        if member.read(1):  # the checksum is tested only at the end
            raise ValueError(f"{name} is longer than it says")
    return array


def is_model(path: FilePath) -> bool:
    """Whether a file starts as a model does, damaged or not."""
    with open(path, "rb") as file:
        start = file.read(64)
    return start.startswith(b"PK") and b"header.npy" in start


def damaged(path: FilePath, cause: Exception) -> InputError:
    return InputError(f"{path} is truncated or damaged, and cannot be loaded as a model ({cause})")
