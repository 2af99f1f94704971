"""The matches of an experiment, and everything that can be made of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, overload

from olframe.match import Match

if TYPE_CHECKING:
    from rich.console import RenderableType


class Results(Sequence[Match]):
    """A sequence of :class:`Match` records."""

    def __init__(self, matches: Iterable[Match] = ()) -> None:
        self.matches = tuple(matches)

    def __len__(self) -> int:
        return len(self.matches)

    def __iter__(self) -> Iterator[Match]:
        return iter(self.matches)

    @overload
    def __getitem__(self, index: int) -> Match: ...
    @overload
    def __getitem__(self, index: slice) -> Results: ...
    def __getitem__(self, index: int | slice) -> Match | Results:
        return Results(self.matches[index]) if isinstance(index, slice) else self.matches[index]

    def __rich__(self) -> RenderableType:
        from olframe.results.terminal import render

        return render(self)
