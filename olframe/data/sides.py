"""A random order of sides for rows that name the winner first."""

import hashlib
import zlib

import numpy as np
import polars as pl

from olframe.data.hashing import mix
from olframe.data.table import Codes, Mask
from olframe.protocols import Floats


def swapped(names: pl.Series, items: Codes, times: Floats | None, seed: int) -> Mask:
    """Which rows to present with the loser first.

    A row's coin depends on the seed, its names, its time and the number of equal rows before it. A file
    that grows or is sorted anew therefore gives its old rows the same sides.
    """
    salt = np.uint64(int.from_bytes(hashlib.sha256(str(seed).encode()).digest()[:8]))
    by_name = np.fromiter((zlib.crc32(name.encode()) for name in names.to_list()), np.uint64, len(names))
    content = mix(mix(by_name ^ salt)[items[:, 0]] + by_name[items[:, 1]])
    if times is not None:
        content = mix(content ^ (times + 0.0).view(np.uint64))
    order = np.argsort(content, kind="stable")
    content = content[order]
    position = np.arange(len(order), dtype=np.uint32)
    first_alike = np.maximum.accumulate(position * (content != np.roll(content, 1)))
    coins = np.empty(len(order), bool)
    coins[order] = mix(content + (position - first_alike)) >> 63
    return coins
