"""The table of a paper: a row for each learner and a column for each Nature."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from olframe.results.cells import ResultCell, Section, middle
from olframe.results.labels import Label, Labels, differing, joined, length, wrapped
from olframe.results.remarks import Remarks, bounds_broken
from olframe.results.specs import parsed
from olframe.results.tables import MISSING, Block, ResultTable, Row, formatter, plural, spread, varies

TITLE_WIDTH = 14
_INCHES_PER_CHARACTER, _INCHES_BETWEEN = 0.066, 0.167
"""Of LaTeX's tables in type of 10 points."""

EXCEEDED = "† exceeded its bound in at least one match."
_FAILED = "‡ some matches failed, and the mean is of the rest."


class _Column(NamedTuple):
    """Each learner's mean and spread, and the learners whose mean is best."""

    title: str
    figures: dict[str, tuple[str, str]]
    best: set[str]

    @property
    def inches(self) -> float:
        texts = [*wrapped(self.title, TITLE_WIDTH, whole_words=True), *map("".join, self.figures.values())]
        return _inches(texts)


def _inches(texts: Sequence[str]) -> float:
    return _INCHES_BETWEEN + _INCHES_PER_CHARACTER * max(map(length, texts))


def _column(title: str, cells: Sequence[ResultCell], sign: int) -> _Column:
    measured = [cell for cell in cells if cell.values]
    number = formatter(cell.value.upper for cell in measured)
    spreads, figures = any(varies(cell.deviation) for cell in measured), {}
    for cell in cells:
        if cell.values:
            marks = "†" * bool(bounds_broken(cell)) + "‡" * bool(cell.failures)
            figures[cell.learner] = marks + number(cell.value), spread(cell.deviation, number) * spreads
        else:
            figures[cell.learner] = MISSING if cell.finished else "failed" if cell.failures else "n/a", ""
    first = min(measured, key=lambda cell: sign * middle(cell.value), default=None)
    best = {cell.learner for cell in measured if first and number(cell.value) == number(first.value)}
    return _Column(title, figures, best)


def _titles(natures: Sequence[str], labels: Labels) -> tuple[dict[str, str], str]:
    """A title for each Nature. One without a label leaves out the parameters that all share, which follow."""
    titles, apart = labels.players(natures), differing(natures)
    shared = [f"{key}={value}" for key, value in parsed(natures[0]).params.items() if key not in apart]
    unlabelled = [nature for nature in natures if not isinstance(titles[nature], Label)]
    for nature in unlabelled:
        own = [f"{key}={value}" for key, value in parsed(nature).params.items() if key in apart]
        titles[nature] = " ".join([parsed(nature).name, *own])
    return titles, ", ".join(shared) if unlabelled else ""


def _within(columns: Sequence[_Column], inches: float) -> list[list[_Column]]:
    """The fewest runs of columns that fit, of about the same number each."""
    for parts in range(1, len(columns) + 1):
        ends = [-(-len(columns) * part // parts) for part in range(parts + 1)]
        runs = [list(columns[start:end]) for start, end in itertools.pairwise(ends)]
        if all(sum(column.inches for column in run) <= inches for run in runs):
            break
    return runs


def wide_tables(
    section: Section, remarks: Remarks, labels: Labels, inches: float | None, name_game: bool
) -> list[ResultTable]:
    """One table or, where it would be wider than ``inches``, several."""
    metric = section.metric
    learners = labels.players(cell.learner for cell in section.cells if cell.finished or cell.failures)
    titles, shared = _titles(list(section.natures), labels)
    sign = -1 if metric.better == "higher" else 1
    columns = [_column(titles[nature], cells, sign) for nature, cells in section.natures.items()]
    corner = joined(labels.axis(metric.name, metric.title), f", {section.kind}" * name_game, section.aside)
    runs = [columns] if inches is None else _within(columns, inches - _inches([corner, *learners.values()]))
    counts = sorted({len(cell.finished) for cell in section.measured}) or [0]
    count = (
        f"Each cell has {f'{counts[0]:,} to ' * (len(counts) > 1)}{plural(counts[-1], 'match', 'matches')}."
    )
    tables = []
    for run in runs:
        rows = [
            Row(
                name,
                [text for column in run for text in column.figures.get(learner, (MISSING, ""))],
                best=[2 * at for at, column in enumerate(run) if learner in column.best],
            )
            for learner, name in learners.items()
        ]
        notes, footnotes = [], []
        if run[-1] is columns[-1]:
            signs = "".join(mean for column in columns for mean, _ in column.figures.values())
            notes = remarks.on(section)
            footnotes = [f"Every Nature has {shared}."] * bool(shared)
            footnotes += [note for note in (EXCEEDED, _FAILED) if note[0] in signs]
            (footnotes if len(counts) > 1 else notes).append(count)
        headings = [title for column in run for title in (column.title, "")]
        tables.append(ResultTable(section.game, headings, [Block("", "", rows)], notes, footnotes, corner))
    return tables
