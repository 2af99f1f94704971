"""The names that a predictor knows, numbered as they first came."""

import numbers
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from olframe.data.words import clean_name
from olframe.errors import InputError

Name: TypeAlias = str | int


def text_of(name: Any) -> str:
    """A name as the file readers spell it, so that 7 and "7" are one item."""
    if type(name) is int:
        return str(name)
    if isinstance(name, str):
        if text := clean_name(name):
            return text
    elif (
        isinstance(name, np.integer | numbers.Real)
        and not isinstance(name, bool)
        and float(name).is_integer()
    ):
        return str(int(name))  # type: ignore[arg-type]
    raise InputError(f"a name is text or a whole number, and is not empty; got {name!r}")


class Roster:
    """``names`` keeps each name in the type that it first had. ``numbers`` maps every spelling met."""

    def __init__(self, names: Iterable[Name] = ()) -> None:
        self.names: list[Name] = list(names)
        self.numbers: dict[Name, int] = {str(name): number for number, name in enumerate(self.names)}

    def find(self, name: Any) -> int | None:
        return self.numbers.get(text_of(name))

    def foresee(self, first: Any, second: Any) -> tuple[int, int]:
        """The numbers of two names. New ones get those that they would get if enrolled in this order."""
        one, other, count = text_of(first), text_of(second), len(self.names)
        i = self.numbers.get(one, count)
        j = self.numbers.get(other, count + (i == count and one != other))
        for name, number in ((first, i), (second, j)):
            if number < count and type(name) is int:
                self.numbers[name] = number
        return i, j

    def enrol(self, name: Any) -> None:
        """Add a new name."""
        text = text_of(name)
        kept = text if isinstance(name, str) else int(name)
        self.numbers[text] = self.numbers[kept] = len(self.names)
        self.names.append(kept)

    def extend(self, texts: list[str], numeric: bool) -> None:
        """Add new names from a reader. ``numeric`` says that their source held them as whole numbers."""
        self.numbers.update(zip(texts, range(len(self.names), len(self.names) + len(texts)), strict=True))
        self.names += map(int, texts) if numeric else texts
