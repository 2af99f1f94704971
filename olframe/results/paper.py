"""The tables and charts that the user asked for, under the names that the user gave."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from olframe.errors import InputError, one_of
from olframe.results import charts as kinds
from olframe.results import palette, sweeps
from olframe.results.cells import Section
from olframe.results.charts import Chart
from olframe.results.growth import fit_all
from olframe.results.labels import BySpec, Labels
from olframe.results.options import ChartKind, Layout, LogAxes, TableKind
from olframe.results.remarks import Remarks
from olframe.results.standings import rank
from olframe.results.tables import ResultTable, growth_table, regret_table, standings_table
from olframe.results.wide import wide_tables

_NO_GRID = (
    "there is no growth to show: no learner finished against one Nature at two values of n, rounds or k"
)


def tables(
    sections: Sequence[Section],
    kind: TableKind,
    layout: Layout,
    given: Mapping[Any, str] | None,
    inches: float | None = None,
) -> list[ResultTable]:
    labels, remarks = Labels(given), Remarks(sections)
    one_of("table", kind, TableKind)
    if one_of("layout", layout, Layout) == "wide":
        if kind != "regret":
            raise InputError(
                f"the wide layout is of learners by Natures; the {kind} table has no such layout"
            )
        games = len({section.kind for section in sections}) > 1
        return [table for it in sections for table in wide_tables(it, remarks, labels, inches, games)]
    found = []
    for section in sections:
        if kind == "regret":
            table = regret_table(section, remarks)
        elif kind == "standings" and (standings := rank(section.game, section.cells)):
            table = standings_table(standings)
        elif kind == "growth" and (fits := fit_all(section)):
            table = growth_table(section.game, fits)
        else:
            continue
        found.append(_labelled(table, section, labels))
    if kind == "growth" and not found:
        raise InputError(_NO_GRID)
    return found


def _labelled(table: ResultTable, section: Section, labels: Labels) -> ResultTable:
    learners = labels.players(row.name for row in table.rows)
    natures = labels.players(block.heading for block in table.blocks)
    blocks = [
        attrs.evolve(
            block,
            heading=natures[block.heading],
            rows=[attrs.evolve(row, name=learners[row.name]) for row in block.rows],
        )
        for block in table.blocks
    ]
    columns = [_metric_label(title, section, labels) for title in table.columns]
    return attrs.evolve(table, blocks=blocks, columns=columns)


def _metric_label(title: str, section: Section, labels: Labels) -> str:
    return labels.axis(section.metric.name, title) if title == section.metric.title else title


def charts(
    sections: Sequence[Section],
    kind: ChartKind,
    x: str,
    given: Mapping[Any, str] | None,
    colours: Mapping[Any, str] | None,
    log: LogAxes | None,
) -> list[Chart]:
    labels, make = Labels(given), getattr(kinds, one_of("kind", kind, ChartKind))
    if x != "round" and kind != "curves":
        raise InputError(f"kind={kind!r} chooses its own x; leave out one of kind and x")
    found = (
        [c for section in sections for c in make(section)] if x == "round" else sweeps.against(sections, x)
    )
    if not found:
        raise InputError(_NO_GRID if kind == "growth" else "there is nothing to plot: no match finished")
    found = [
        attrs.evolve(chart, y_label=_metric_label(chart.y_label, sections[0], labels)) for chart in found
    ]
    if log is not None:
        one_of("log", log, LogAxes)
        found = [_on_axes(chart, log) for chart in found]
    return kinds.dressed(found, palette.FIGURES, labels, _checked(colours))


def _on_axes(chart: Chart, log: LogAxes) -> Chart:
    """The chart on these logarithmic axes, which have no place for a curve's start at the origin."""
    log_x, log_y = "x" in log and not chart.categories, "y" in log
    series = [
        attrs.evolve(each, marks=[at for at in each.marks if at.x or chart.x != "round" or not log])
        for each in chart.series
    ]
    for axis, is_log in (("x", log_x), ("y", log_y)):
        for each in series if is_log else ():
            if (least := min(getattr(at, axis) for at in each.marks)) <= 0:
                raise InputError(
                    f"a logarithmic {axis} axis has no place for {least:g}, "
                    f"of {each.learner} against {chart.nature}"
                )
    return attrs.evolve(chart, series=series, log_x=log_x, log_y=log_y)


def _checked(colours: Mapping[Any, str] | None) -> BySpec[str]:
    from matplotlib.colors import is_color_like, to_hex

    chosen = BySpec("colours", colours)
    for key, colour in chosen.values.items():
        if not is_color_like(colour):
            raise InputError(f"the colour of {key} must be one that matplotlib knows; got {colour!r}")
        chosen.values[key] = to_hex(colour)
    return chosen
