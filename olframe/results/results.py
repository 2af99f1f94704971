"""The matches of an experiment, and everything that can be made of them.

Each way of showing them is imported when it is asked for.
"""

from __future__ import annotations

import numbers
import os
import typing
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, overload

import attrs

from olframe.base.files import atomic_write
from olframe.engine.match import Match
from olframe.errors import InputError, import_extra, one_of
from olframe.results.cells import Section, sections
from olframe.results.metrics import MetricLike, metric_of
from olframe.results.options import Better, ChartKind, Layout, LogAxes, TableKind

if TYPE_CHECKING:
    from rich.console import RenderableType

    from olframe.results.growth import Growth
    from olframe.results.standings import Standings

type Destination = str | os.PathLike[str] | None


def _written(text: str, path: Destination) -> str:
    if path is not None:
        with atomic_write(path) as file:
            file.write(text.encode())
    return text


def _inches(name: str, value: float | None) -> float | None:
    if value is not None and not (isinstance(value, numbers.Real) and 1.5 <= value <= 50):
        raise InputError(f"{name} is in inches, from 1.5 to 50; got {value!r}")
    return value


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
        self._whole = self.matches
        """What these were selected from. Its learners settle the colours, so every selection agrees."""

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

        A ``learner`` or a ``nature`` is given by its whole spec, or by its name or class alone. A parameter
        is given as in ``select(**{"learner.eta": 0.1})``, where None picks the specs that do not set it.
        """
        from olframe.results.selection import selected

        return self._part(selected(self.matches, wanted))

    def _part(self, matches: Iterable[Match]) -> Results:
        part = Results(matches)
        part._whole = self._whole
        return part

    def pooled(self) -> Results:
        """These matches with every seed's repeats numbered as those of one run, so that they share rows."""
        streams = {stream: at for at, stream in enumerate(dict.fromkeys((m.seed, m.repeat) for m in self))}
        return self._part(attrs.evolve(m, seed=None, repeat=streams[m.seed, m.repeat]) for m in self)

    def standings(
        self,
        by: Literal["game", "nature"] = "game",
        confidence: float = 0.95,
        *,
        metric: MetricLike = "regret",
        better: Better | None = None,
    ) -> list[Standings]:
        """The learners of each game, or of each Nature, ranked with intervals paired over the repeats.

        ``metric`` is a numeric field of a match, a numeric key of its details, or a function of it.
        ``better`` is "lower" or "higher"; by default lower is, for all but the payoff.
        """
        from olframe.results.standings import rank

        apart = one_of("grouping", by, Literal["game", "nature"]) == "nature"
        ranked = (
            rank(section.game, cells, confidence)
            for section in self._sections(metric, better)
            for cells in (section.natures.values() if apart else [section.cells])
        )
        return [standings for standings in ranked if standings]

    def growth(self, confidence: float = 0.95, *, metric: MetricLike = "regret") -> list[Growth]:
        """The exponents of each learner's metric in n, T and k, wherever a grid varies them."""
        from olframe.results.growth import fit_all

        return [fit for section in self._sections(metric) for fit in fit_all(section, confidence)]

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

    def to_latex(
        self,
        path: Destination = None,
        *,
        table: TableKind = "regret",
        layout: Layout = "long",
        metric: MetricLike = "regret",
        better: Better | None = None,
        labels: Mapping[Any, str] | None = None,
        width: float = 5.5,
    ) -> str:
        """A booktabs ``tabular`` for each game.

        ``layout="wide"`` gives learners by Natures, with the best number of each column in bold. Columns that
        would pass ``width`` inches go on in another ``tabular``.
        """
        from olframe.results.latex import latex
        from olframe.results.paper import tables

        found = tables(self._sections(metric, better), table, layout, labels, _inches("width", width))
        return _written(latex(found), path)

    def to_markdown(
        self,
        path: Destination = None,
        *,
        table: TableKind = "regret",
        layout: Layout = "long",
        metric: MetricLike = "regret",
        better: Better | None = None,
        labels: Mapping[Any, str] | None = None,
    ) -> str:
        """A Markdown table for each game."""
        from olframe.results.markdown import markdown
        from olframe.results.paper import tables

        return _written(markdown(tables(self._sections(metric, better), table, layout, labels)), path)

    def to_html(
        self,
        path: Destination = None,
        *,
        title: str = "olframe report",
        metric: MetricLike = "regret",
        better: Better | None = None,
    ) -> str:
        """The report: one page that needs no network."""
        from olframe.results.report import page

        return _written(page(self, self._sections(metric, better), title), path)

    def plot(
        self,
        path: Destination = None,
        *,
        kind: ChartKind = "curves",
        metric: MetricLike = "regret",
        x: str = "round",
        labels: Mapping[Any, str] | None = None,
        colours: Mapping[Any, str] | None = None,
        width: float | None = None,
        height: float | None = None,
        log: LogAxes | None = None,
        bounds: bool = True,
        ax: Any = None,
    ) -> Any:
        """A matplotlib figure, saved to ``path`` if there is one.

        ``kind`` is "curves" (the metric against ``x``: the round, a size, or a parameter such as
        ``learner.eta``), "growth" (against each size, with exponents) or "time" (against time per round).
        ``labels`` gives display names, which may hold TeX mathematics, by spec, metric or ``x``. ``width``
        and ``height`` are in inches. ``log`` names the logarithmic axes. ``ax`` takes a single chart into
        axes of your own.
        """
        from olframe.results import palette, paper, plotting

        if path in typing.get_args(ChartKind):
            raise InputError(f"the first argument is a file to write; did you mean kind={path!r}?")
        if ax is not None and (width or height):
            raise InputError("width and height do not apply to ax=, whose figure has its own size")
        size = _inches("width", width), _inches("height", height)
        palette.FIGURES.expect({match.learner for match in self._whole})
        charts = paper.charts(self._sections(metric), kind, x, labels, colours, log)
        figure = (
            plotting.draw(charts, bounds, *size) if ax is None else plotting.draw_into(ax, charts, bounds)
        )
        if path is not None:
            plotting.save_figure(figure, path)
        return figure

    def _sections(self, given: MetricLike, better: Better | None = None) -> list[Section]:
        metric = metric_of(given, better, self)
        found = sections(self, metric)
        if any(section.played for section in found) and not any(section.measured for section in found):
            raise InputError(f"no learner has a value of {metric.title} in all its matches against a Nature")
        return found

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
