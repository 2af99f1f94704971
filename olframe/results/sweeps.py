"""Charts of a metric against a parameter or a size."""

import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence

import attrs

from olframe.errors import unknown
from olframe.results.cells import ResultCell, Section, spec_and_setting
from olframe.results.charts import Chart, Series, completed, final_mark
from olframe.results.remarks import listed
from olframe.results.specs import Setting, parameters, parsed, without

_SIZES = ("n", "rounds", "k", "r")
_WIDE_RANGE = 8


def _choices(cell: ResultCell) -> dict[str, Setting]:
    match = cell.finished[0]
    return {size: getattr(match, size) for size in _SIZES if getattr(match, size)} | parameters(match)


def against(sections: Sequence[Section], x: str) -> list[Chart]:
    """A chart for each Nature, or each family of Natures that differ only in ``x``."""
    valid = {key for section in sections for cell in section.played for key in _choices(cell)}
    if valid and x not in valid:
        raise unknown("x", str(x), {"round", *valid})
    charts, lacking = [], []
    for section in sections:
        values = {cell: _choices(cell).get(x) for cell in section.measured}
        charts += completed(section, _charts(values, x))
        lacking += [cell.nature for cell, value in values.items() if value is None and _role(x) == "nature"]
    if lacking:
        warnings.warn(f"left out, since the spec does not set {x}: {listed(lacking)}", stacklevel=3)
    return charts


def _role(x: str) -> str:
    return "learner" if x.startswith("learner.") else "nature"


def _charts(values: Mapping[ResultCell, Setting | None], x: str) -> list[Chart]:
    role, key = _role(x), x.partition(".")[2] or x
    known = {getattr(cell.finished[0], role): value for cell, value in values.items() if value is not None}
    family, tied = _families(known, key)
    panels: dict[str, dict[tuple[str, bool], list[ResultCell]]] = defaultdict(lambda: defaultdict(list))
    for cell, value in values.items():
        spec, setting = spec_and_setting(cell.learner)
        if role == "learner":
            panels[cell.nature][family.get(spec, spec) + setting, value is None].append(cell)
        elif value is not None:
            panels[family[cell.nature]][cell.learner, False].append(cell)
    label = key + (f" (with {', '.join(tied)})" if tied else "")
    charts = (_chart(nature, lines, values, x, label) for nature, lines in panels.items())
    return [chart for chart in charts if chart]


def _families(values: Mapping[str, Setting], key: str) -> tuple[dict[str, str], list[str]]:
    """Each spec without ``key``, and without the parameters that change along with it, which are named."""
    namesakes = defaultdict(list)
    for spec in values:
        namesakes[parsed(spec).name].append(spec)
    family: dict[str, str] = {}
    tied: dict[str, None] = {}
    for specs in namesakes.values():
        places, along = len({values[spec] for spec in specs}), []
        for other in dict.fromkeys(other for spec in specs for other in parsed(spec).params if other != key):
            pairs = {(values[spec], parsed(spec).params.get(other)) for spec in specs}
            if 1 < places == len(pairs) == len({own for _, own in pairs} - {None}):
                along.append(other)
        family |= {spec: parsed(without(spec, [key, *along])).canonical for spec in specs}
        tied |= dict.fromkeys(along)
    return family, list(tied)


def _chart(
    nature: str,
    lines: Mapping[tuple[str, bool], Sequence[ResultCell]],
    values: Mapping[ResultCell, Setting | None],
    x: str,
    label: str,
) -> Chart | None:
    """A learner that lacks the parameter is a level across the chart, without its bound."""
    found = [value for cells in lines.values() for cell in cells if (value := values[cell]) is not None]
    if not found:
        return None
    is_text = any(isinstance(value, str) for value in found)
    distinct = list(dict.fromkeys(found))
    place: dict[Setting | None, float] = {
        value: at if is_text else float(value) for at, value in enumerate(distinct)
    }
    low, high = min(place.values()), max(place.values())
    series = []
    for (learner, level), cells in lines.items():
        if level:
            ends = low - is_text / 3, high + is_text / 3
            marks = [attrs.evolve(final_mark(end, cells[0]), bound=None) for end in ends]
        else:
            marks = [final_mark(place[values[cell]], cell) for cell in cells]
        remark = "default" if level and (learner, False) in lines else ""
        marks.sort(key=lambda mark: mark.x)
        series.append(Series(learner, marks, remark, cells[0].bound_in_expectation, level))
    log_x, categories = 0 < _WIDE_RANGE * low <= high, list(map(str, distinct)) if is_text else []
    return Chart(nature, x, label, series, log_x=log_x, joined=not is_text, categories=categories)
