"""A random order of sides for rows that name the winner first."""

import hashlib
import zlib

import numpy as np
import polars as pl
from numpy.typing import NDArray

from olframe.data.table import Codes, Mask
from olframe.protocols import Floats


def _mix(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """The output function of SplitMix64: each bit of the result depends on every bit given."""
    bits = (bits ^ (bits >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> 27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


def swapped(names: pl.Series, items: Codes, times: Floats | None, seed: int) -> Mask:
    """Which rows to present with the loser first.

    A row's coin depends on the seed, its names, its time and the number of equal rows before it. A file
    that grows or is sorted anew therefore gives its old rows the same sides.
    """
    salt = np.uint64(int.from_bytes(hashlib.sha256(str(seed).encode()).digest()[:8]))
    by_name = np.fromiter((zlib.crc32(name.encode()) for name in names.to_list()), np.uint64, len(names))
    content = _mix(_mix(by_name ^ salt)[items[:, 0]] + by_name[items[:, 1]])
    if times is not None:
        content = _mix(content ^ (times + 0.0).view(np.uint64))
    order = np.argsort(content, kind="stable")
    content = content[order]
    position = np.arange(len(order), dtype=np.uint32)
    first_alike = np.maximum.accumulate(position * (content != np.roll(content, 1)))
    coins = np.empty(len(order), bool)
    coins[order] = _mix(content + (position - first_alike)) >> 63
    return coins
