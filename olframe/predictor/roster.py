"""The names that a predictor knows, numbered as they first came."""

import numbers
from collections.abc import Iterable
from typing import Any, TypeAlias

from olframe.data.words import clean_name
from olframe.errors import InputError

Name: TypeAlias = str | int


def text_of(name: Any) -> str:
    """A name as the file readers spell it, so that 7 and "7" are one item."""
    if isinstance(name, str):
        if text := clean_name(name):
            return text
    elif isinstance(name, numbers.Real) and not isinstance(name, bool) and float(name).is_integer():
        return str(int(name))  # type: ignore[call-overload]
    raise InputError(f"a name is text or a whole number, and is not empty; got {name!r}")


class Roster:
    """``names`` keeps each name in the type that it first had. ``numbers`` maps every spelling met."""

    def __init__(self, names: Iterable[Name] = ()) -> None:
        self.names: list[Name] = list(names)
        self.numbers: dict[Name, int] = {str(name): number for number, name in enumerate(self.names)}

    def find(self, name: Any) -> int | None:
        text = text_of(name)
        number = self.numbers.get(text)
        if number is not None and type(name) is int:
            self.numbers[name] = number
        return number

    def enrol(self, name: Any) -> int:
        """The name's number, which is a new one if the name is new."""
        number = self.find(name)
        if number is None:
            text = text_of(name)
            number = self.numbers[text] = len(self.names)
            self.names.append(text if isinstance(name, str) else int(name))
        return number

    def extend(self, texts: list[str], numeric: bool) -> None:
        """Add new names from a reader. ``numeric`` says that their source held them as whole numbers."""
        self.numbers.update(zip(texts, range(len(self.names), len(self.names) + len(texts)), strict=True))
        self.names += map(int, texts) if numeric else texts
