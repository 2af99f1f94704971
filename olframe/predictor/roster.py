"""The names that a predictor knows, numbered as they first came."""

import numbers
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from olframe.base.aliases import Ints
from olframe.data.hashing import name_hashes
from olframe.data.words import clean_name
from olframe.errors import InputError

type Name = str | int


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
    """``names`` keeps each name in the type that it first had, and ``numbers`` maps every spelling met.

    A number is never given up: a name whose rows are forgotten stays, unused. ``renamed`` maps the old
    spellings of renamed items to their numbers.
    """

    def __init__(self, names: Iterable[Name] = (), renamed: Mapping[str, int] | None = None) -> None:
        self.names: list[Name] = list(names)
        self.numbers: dict[Name, int] = {str(name): number for number, name in enumerate(self.names)}
        self.renamed = dict(renamed or {})
        self._hashes, self._hashed = np.zeros(0, np.int64), 0

    def find(self, name: Any) -> int | None:
        return self.numbers.get(text_of(name))

    def meant(self, name: Any) -> int | None:
        """The number of a present or a former name."""
        text = text_of(name)
        return self.numbers.get(text, self.renamed.get(text))

    def spelling(self, name: Any) -> str:
        """The text by which a name now goes."""
        if type(name) in (str, int) and name in self.numbers:
            return str(name)
        return text_of(name) if (number := self.meant(name)) is None else str(self.names[number])

    def pair(self, first: Any, second: Any) -> tuple[int, int]:
        """The numbers of two names. New ones get those that they would get if enrolled in this order."""
        try:
            i, j = self.numbers[first], self.numbers[second]
        except KeyError, TypeError:
            one, other, count = text_of(first), text_of(second), len(self.names)
            i = self.numbers.get(one, self.renamed.get(one, count))
            j = self.numbers.get(other, self.renamed.get(other, count + (i == count and one != other)))
            for name, number in ((first, i), (second, j)):
                if type(name) is int and str(name) in self.numbers:
                    self.numbers[name] = number
        if i == j:
            raise InputError(f"a pair needs two different items; got {first!r} twice")
        return i, j

    def several(self, names: Sequence[Any]) -> list[int]:
        """As :meth:`pair`, for any number of names."""
        try:
            found = list(map(self.numbers.__getitem__, names))
        except KeyError, TypeError:
            found, new = [], dict[str, int]()
            for name, text in zip(names, map(text_of, names), strict=True):
                if type(name) is int and text in self.numbers:
                    self.numbers[name] = self.numbers[text]
                number = self.numbers.get(text, self.renamed.get(text))
                found.append(new.setdefault(text, len(self.names) + len(new)) if number is None else number)
        if len(set(found)) < len(found):
            twice = Counter(found).most_common(1)[0][0]
            raise InputError(f"{names[found.index(twice)]!r} is named twice in one result")
        return found

    def enrol(self, name: Any) -> None:
        """Add a new name."""
        text, number = text_of(name), len(self.names)
        kept = text if isinstance(name, str) else int(name)
        self.names.append(kept)
        self.numbers[text] = self.numbers[kept] = number

    def foresee(self, texts: Sequence[str]) -> tuple[Ints, list[str]]:
        """The numbers that a reader's names would have, and the new names among them."""
        numbers, renamed = self.numbers, self.renamed
        found = np.array(
            [numbers[text] if text in numbers else renamed.get(text, -1) for text in texts], dtype=np.int64
        )
        new = np.flatnonzero(found < 0)
        found[new] = len(self.names) + np.arange(len(new))
        return found, [texts[at] for at in new.tolist()]

    def extend(self, texts: list[str], numeric: bool) -> None:
        """Add new names from a reader. ``numeric`` says that their source held them as whole numbers."""
        count = len(self.names)
        self.names += map(int, texts) if numeric else texts
        self.numbers.update(zip(texts, range(count, count + len(texts)), strict=True))

    def renaming(self, old: int, new: Any, kept: int) -> Roster:
        """A roster in which ``old`` goes by the ``new`` name, under the number ``kept``."""
        names, text, was = list(self.names), text_of(new), str(self.names[old])
        for number in {old, self.numbers.get(text, old)} - {kept}:
            names[number] = f"\0{number}"  # out of use
        names[kept] = text if isinstance(new, str) else int(new)
        merged = (old, self.numbers.get(text))
        renamed = {name: kept if number in merged else number for name, number in self.renamed.items()}
        return Roster(
            names, {name: number for name, number in (renamed | {was: kept}).items() if name != text}
        )

    def hashes(self) -> Ints:
        """A hash of each name's text. The array may be longer than the roster."""
        if (count := len(self.names)) > self._hashed:
            if count > len(self._hashes):
                self._hashes = np.resize(self._hashes, 2 * count)
            self._hashes[self._hashed : count] = name_hashes(self.names[self._hashed :])
            self._hashed = count
        return self._hashes
