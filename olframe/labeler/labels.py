"""The labels that a labeler has, and the order in which its model learns them."""

import math
import numbers
import os
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from olframe.base.aliases import Ints
from olframe.data.words import quoted
from olframe.errors import InputError
from olframe.labeler.graphs import is_pandas, spelled

type Class = str | int

UNLABELLED = -1
_GROWTH = 1.25
_SEED = 0x5EED_1ABE15
"""Unlike a user's, whose own permutation may have dealt the classes."""


def is_missing(label: Any) -> bool:
    is_null = label is None or type(label).__name__ == "NAType"  # pandas may not be installed
    return is_null or (isinstance(label, numbers.Real) and math.isnan(label)) or not spelled(label)


def as_given(labels: Any) -> Any:
    """A pandas Series as the dict that it stands for. A list is of files, never of classes or pairs."""
    if is_pandas(labels, 1):
        if not labels.index.is_unique:
            raise InputError(
                f"the labels list vertex {quoted(labels.index[labels.index.duplicated()][0])} twice"
            )
        return labels.to_dict()
    is_listed = isinstance(labels, list | tuple) and not all(
        isinstance(each, str | os.PathLike) for each in labels
    )
    if is_listed or isinstance(labels, np.ndarray):
        raise InputError(
            f"labels are a dict, a Series, a frame or a file, not {type(labels).__name__}; "
            "give dict(pairs), or dict(enumerate(classes))"
        )
    return labels


def as_class(label: Any) -> Class:
    if isinstance(label, bool | np.bool_):
        return bool(label)
    if isinstance(label, numbers.Integral) or (isinstance(label, numbers.Real) and float(label).is_integer()):
        return int(label)  # type: ignore[call-overload]
    if isinstance(label, str) and spelled(label):
        return spelled(label)
    raise InputError(f"a class is text or a whole number, and is not empty; got {label!r}")


@attrs.define(eq=False)
class Known:
    """``given`` holds each vertex's place in ``classes``, which are sorted by their text.

    A model expects its labels in random order, and people list them class by class. So it learns them
    shuffled, except the ``recent`` ones, which follow as they came until they have added a quarter.
    """

    classes: list[Class]
    given: Ints
    recent: list[int] = attrs.field(factory=list)
    count: int = attrs.field(init=False)
    _places: dict[str, int] = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self.count = int(np.count_nonzero(self.given != UNLABELLED))
        self._places = {str(label): place for place, label in enumerate(self.classes)}

    def place(self, label: Class) -> int | None:
        return self._places.get(str(label))

    def has_room(self) -> bool:
        """Whether another label may join the recent ones."""
        return self.count < int(_GROWTH * (self.count - len(self.recent)))

    def append(self, vertex: int, place: int) -> None:
        self.given[vertex] = place
        self.recent.append(vertex)
        self.count += 1

    def merged(self, vertices: Ints, labels: Sequence[Class]) -> Known:
        """These labels too, in the place of any that their vertices had. A class that is left empty goes."""
        by_text = {str(label): label for label in (*labels, *self.classes)}
        places = {text: place for place, text in enumerate(sorted(by_text))}
        given = np.array([*(places[str(label)] for label in self.classes), UNLABELLED])[self.given]
        given[vertices] = [places[str(label)] for label in labels]
        is_used = np.bincount(given[given != UNLABELLED], minlength=len(places)) > 0
        classes = [by_text[text] for text, used in zip(places, is_used, strict=True) if used]
        return Known(classes, np.append(is_used.cumsum() - 1, UNLABELLED)[given])

    def in_order(self) -> Ints:
        """The labelled vertices, as the model is to learn them."""
        is_settled = self.given != UNLABELLED
        is_settled[self.recent] = False
        settled = np.random.default_rng(_SEED).permutation(np.flatnonzero(is_settled))
        return np.append(settled, np.array(self.recent, np.int64))
