"""The matches of an experiment, and everything that can be made of them.

Each way of showing them is imported when it is asked for.
"""

from __future__ import annotations

import os
import typing
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, overload

from olframe.base.files import atomic_write
from olframe.engine.match import FIELDS, Match
from olframe.errors import InputError, import_extra, one_of, unknown
from olframe.results.cells import sections

if TYPE_CHECKING:
    from rich.console import RenderableType

    from olframe.results.growth import Growth
    from olframe.results.standings import Standings
    from olframe.results.tables import ResultTable

Destination: TypeAlias = str | os.PathLike[str] | None
TableKind = Literal["regret", "standings", "growth"]
ChartKind = Literal["curves", "growth", "time"]

_NO_GRID = (
    "there is no growth to show: no learner finished against one Nature at two values of n, rounds or k"
)


def _written(text: str, path: Destination) -> str:
    if path is not None:
        with atomic_write(path) as file:
            file.write(text.encode())
    return text


def _labels_of(players: list[Any], labels: set[str]) -> list[str]:
    """The labels that these players' specs, names or classes stand for."""
    from olframe.players.spec import Spec
    from olframe.results.growth import parsed

    wanted = {(parsed(player) if isinstance(player, str) else Spec(player)).canonical for player in players}
    return [label for label in labels if wanted & {parsed(label).canonical, label.partition(":")[0]}]


class Results(Sequence[Match]):
    """A sequence of :class:`Match` records. Each method that makes text returns it, and writes any ``path``.

    >>> import olframe
    >>> results = Results(
    ...     olframe.play(learner, "planted:n=8,rounds=400", repeat=repeat)
    ...     for learner in ("uniform", "per-query")
    ...     for repeat in range(3)
    ... )
    >>> [(row.rank, row.learner) for row in results.standings()[0].rows]
    [(1, 'per-query'), (2, 'uniform')]
    """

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

    def __add__(self, other: Iterable[Match]) -> Results:
        return Results((*self, *other))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Results) and self.matches == other.matches

    def select(self, **wanted: Any) -> Results:
        """The matches whose fields have these values, or one of those in a list.

        A ``learner`` or a ``nature`` is given by its whole spec, or by its name or class alone.
        """
        kept = self.matches
        for field, value in wanted.items():
            if field not in FIELDS:
                raise unknown("field", field, FIELDS)
            values: list[Any] = list(value) if isinstance(value, list | tuple | set | range) else [value]
            if field in ("learner", "nature"):
                values = _labels_of(values, {getattr(match, field) for match in kept})
            kept = tuple(match for match in kept if getattr(match, field) in values)
        return Results(kept)

    def standings(self, by: Literal["game", "nature"] = "game", confidence: float = 0.95) -> list[Standings]:
        """The learners of each game, or of each Nature, ranked with intervals paired over the repeats."""
        from olframe.results.standings import rank

        apart = one_of("grouping", by, Literal["game", "nature"]) == "nature"
        ranked = (
            rank(section.game, cells, confidence)
            for section in sections(self)
            for cells in (section.natures.values() if apart else [section.cells])
        )
        return [standings for standings in ranked if standings]

    def growth(self, confidence: float = 0.95) -> list[Growth]:
        """The exponents of each learner's regret in n, T and k, wherever a grid varies them."""
        from olframe.results.growth import fit_all

        return [fit for section in sections(self) for fit in fit_all(section, confidence)]

    def to_frame(self, curves: bool = False) -> Any:
        """A pandas frame with a row for each match or, with ``curves``, for each checkpoint."""
        from olframe.results import records

        columns, rows = records.table(self, curves)
        frame = import_extra("pandas", "pandas").DataFrame(rows, columns=columns)
        return frame.astype({column: float for column in records.FIGURES if column in columns})

    def to_csv(self, path: Destination = None, *, curves: bool = False) -> str:
        """The rows of :meth:`to_frame`, without pandas. A spreadsheet takes no name for a formula."""
        from olframe.results import records

        return _written(records.to_csv(*records.table(self, curves)), path)

    def to_latex(self, path: Destination = None, *, table: TableKind = "regret") -> str:
        """A booktabs ``tabular`` for each game."""
        from olframe.results.markup import latex

        return _written(latex(self._tables(table)), path)

    def to_markdown(self, path: Destination = None, *, table: TableKind = "regret") -> str:
        """A Markdown table for each game."""
        from olframe.results.markup import markdown

        return _written(markdown(self._tables(table)), path)

    def to_html(self, path: Destination = None, *, title: str = "olframe report") -> str:
        """The report: one page that needs no network."""
        from olframe.results.report import page

        return _written(page(self, title), path)

    def plot(
        self, path: Destination = None, *, kind: ChartKind = "curves", bounds: bool = True, ax: Any = None
    ) -> Any:
        """A matplotlib figure, saved to ``path`` if there is one.

        ``kind`` is "curves" (regret over the rounds), "growth" (regret against size, on log axes) or "time"
        (regret against time per round). ``ax`` takes a single chart into axes of your own.
        """
        from olframe.results import plotting
        from olframe.results.charts import Charts

        if path in typing.get_args(ChartKind):
            raise InputError(f"the first argument is a file to write; did you mean kind={path!r}?")
        found = sections(self)
        charts_of = getattr(Charts(found), one_of("kind", kind, ChartKind))
        charts = [chart for section in found for chart in charts_of(section)]
        if not charts:
            raise InputError(_NO_GRID if kind == "growth" else "there is nothing to plot: no match finished")
        figure = plotting.draw(charts, bounds, ax)
        if path is not None:
            plotting.save_figure(figure, path)
        return figure

    def _tables(self, kind: TableKind) -> list[ResultTable]:
        from olframe.results import tables
        from olframe.results.growth import fit_all
        from olframe.results.remarks import Remarks

        if one_of("table", kind, TableKind) == "standings":
            return [tables.standings_table(standings) for standings in self.standings()]
        found = sections(self)
        if kind == "regret":
            remarks = Remarks(found)
            return [tables.regret_table(section, remarks) for section in found]
        grown = [tables.growth_table(section.game, fits) for section in found if (fits := fit_all(section))]
        if not grown:
            raise InputError(_NO_GRID)
        return grown

    def __rich__(self) -> RenderableType:
        from olframe.results.terminal import render

        return render(self)

    def __str__(self) -> str:
        from rich.console import Console

        console = Console(color_system=None, force_jupyter=False)
        with console.capture() as captured:
            console.print(self)
        return captured.get().rstrip("\n")

    def __repr__(self) -> str:
        from olframe.results.report import summary

        return f"<Results: {summary(self)}>"

    def _repr_html_(self) -> str:
        from olframe.results.report import fragment

        return fragment(self)
