"""A labeler as a model file, and back. It holds the graph and the labels, from which all else follows."""

import numbers
import zipfile
from collections.abc import Hashable
from typing import Any

import numpy as np
import scipy.sparse

from olframe.errors import InputError
from olframe.labeler.graphs import NamedGraph, spelled, symmetric
from olframe.labeler.labels import UNLABELLED, Known, as_class
from olframe.predictor.archive import FilePath, damaged, read_model, write_model

GAME = "node-labels"


def save(path: FilePath, graph: NamedGraph, known: Known) -> None:
    upper = scipy.sparse.triu(graph.adjacency, format="csr")
    header = {
        "game": GAME,
        "vertices": list(map(_plain, graph.vertices)),
        "open": graph.is_open,
        "classes": known.classes,
    }
    arrays = {
        "graph/starts": upper.indptr,
        "graph/heads": upper.indices,
        "graph/weights": upper.data,
        "labels/given": known.given,
        "labels/recent": np.array(known.recent, np.int64),
    }
    write_model(path, header, arrays)


def holds_labels(path: FilePath) -> bool:
    """Whether a file looks like a saved labeler. It reads only the archive's list of contents."""
    try:
        with zipfile.ZipFile(path) as archive:
            return "labels/given.npy" in archive.namelist()
    except Exception:  # whoever loads the file says what is wrong with it
        return False


def load(path: FilePath) -> tuple[NamedGraph, Known]:
    header, arrays = read_model(path)
    if header.get("game") != GAME:
        raise InputError(f"{path} is a model of {header.get('game')}, not {GAME}")
    try:
        vertices, classes = list(map(_hashable, header["vertices"])), list(map(as_class, header["classes"]))
        n, given, recent = len(vertices), arrays["labels/given"], arrays["labels/recent"]
        parts = arrays["graph/weights"].astype(np.float64), arrays["graph/heads"], arrays["graph/starts"]
        upper = scipy.sparse.csr_array(parts, shape=(n, n))
        upper.check_format()  # the model's kernels take every index on trust
        if not (np.isfinite(upper.data) & (upper.data > 0)).all() or len(set(vertices)) < max(n, 1):
            raise ValueError("its graph is none")
        given = given.astype(np.int64, casting="safe")
        if given.shape != (n,) or set(given.tolist()) - {UNLABELLED} != set(range(len(classes))):
            raise ValueError("its labels do not fit its graph and its classes")
        if np.isin(np.flatnonzero(given != UNLABELLED), recent).sum() != len(recent):
            raise ValueError("its recent labels are not among its labels")
        known = Known(classes, given, recent.astype(np.int64, casting="safe").tolist())
        return NamedGraph(vertices, symmetric(upper), bool(header["open"])), known
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(path, error) from error


def _plain(vertex: object) -> object:
    """Text, whole numbers and tuples of them keep their type. Any other vertex is saved as its text."""
    if isinstance(vertex, str | int):
        return vertex
    if isinstance(vertex, tuple):
        return list(map(_plain, vertex))
    return int(vertex) if isinstance(vertex, numbers.Integral) else spelled(vertex)


def _hashable(vertex: Any) -> Hashable:
    return tuple(map(_hashable, vertex)) if isinstance(vertex, list) else vertex
