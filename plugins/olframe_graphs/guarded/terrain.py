"""What the model knows of a graph before it has any label."""

from typing import Any, NamedTuple

import numpy as np

import olframe
from olframe_graphs.guarded.cache import Indices, Singles
from olframe_graphs.guarded.embedding import embed


class Terrain(NamedTuple):
    """The edges in CSR form, with weights of mean 1, and a row of the other arrays for each vertex."""

    starts: olframe.Ints
    heads: Indices
    weights: Singles
    degrees: olframe.Floats
    sizes: olframe.Floats
    """The logarithm of the degree, less its mean."""
    points: Singles


def terrain_of(adjacency: Any) -> Terrain:
    starts, heads = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int32, copy=False)
    relative = adjacency.data / adjacency.data.max(initial=0)
    relative /= relative.sum() / max(len(relative), 1)
    weights = np.maximum(relative, 1e-12, out=relative).astype(np.float32)
    degrees = np.bincount(heads, relative, adjacency.shape[0]).astype(np.float64)
    degrees[degrees == 0] = 0.5
    sizes = np.clip(np.log(degrees) - np.log(degrees).mean(), -4, 4)
    return Terrain(starts, heads, weights, degrees, sizes, embed(starts, heads, weights, degrees))
