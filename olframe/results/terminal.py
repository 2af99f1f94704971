"""Results for a terminal or a pipe, laid out by line: rich's tables take up to five times as long."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.segment import Segment
from rich.style import Style

from olframe.engine.match import Match
from olframe.results.cells import middle, sections
from olframe.results.columns import FigureColumns
from olframe.results.page import BAD, BARS, BOLD, DIM, Page
from olframe.results.remarks import Remarks, failures
from olframe.results.tables import Block, ResultTable, Row, legend, overview

_TITLE, _CURVE = Style(bold=True, color="cyan"), Style(color="cyan")
_CURVE_WIDTH = 8
_NARROWEST_NAME = 13


class render:
    """A rich renderable: a table for each game, with its standings and growth, and then the failures.

    ``log_loss`` shows that column even if only some of the learners forecast.
    """

    def __init__(self, results: Iterable[Match], log_loss: bool = False) -> None:
        self._matches, self._log_loss = tuple(results), log_loss

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        page = _Sheet(options)
        found = sections(self._matches)
        remarks = Remarks(found)
        tables = [table for section in found for table in overview(section, remarks, self._log_loss)]
        for table in tables:
            page.table(table)
        if any(section.played for section in found):
            page.gap()
            page.paragraph(" ".join(legend(tables, bold=False)), DIM, hanging=0)
        if not found:
            page.paragraph("No matches.")
        page.failures(self._matches)
        yield from page.segments


class paragraphs:
    """A rich renderable: each text wrapped to the output's width, and kept as text."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = tuple(texts)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        page = Page(options)
        for text in self._texts:
            page.paragraph(text, hanging=0)
        yield from page.segments


def _sparklines(block: Block) -> list[str]:
    """Each row's regret over the rounds, on one scale for the block."""
    curves = [[middle(at.value) for at in row.cell.curve] if row.cell else [] for row in block.rows]
    values = [0.0, *(value for curve in curves for value in curve)]
    low, span = min(values), max(values) - min(values) or 1
    lines = []
    for curve in curves:
        count = min(len(curve), _CURVE_WIDTH) if len(curve) > 1 else 0
        picked = [curve[len(curve) * (part + 1) // count - 1] for part in range(count)]
        lines.append("".join(BARS[round((value - low) / span * (len(BARS) - 1))] for value in picked))
    return lines


class _Sheet(Page):
    """A page that also lays out tables."""

    def table(self, table: ResultTable) -> None:
        self.gap()
        rows = table.rows
        curves = [_sparklines(block) for block in table.blocks]
        figures = [list(map(self.ours, row.figures)) for row in rows if row.figures]
        longest = max((2 + cell_len(self.theirs(row.name)) for row in rows), default=0)
        columns = FigureColumns(table.columns, figures, stacked=False)
        if max(longest, _NARROWEST_NAME) + columns.width + 2 + _CURVE_WIDTH > self.width:
            columns = FigureColumns(table.columns, figures, stacked=True)
        room = self.width - columns.width
        curved = any(map(any, curves)) and room - 2 - _CURVE_WIDTH >= min(longest, _NARROWEST_NAME)
        curve_width = 2 + _CURVE_WIDTH if curved else 0
        name_width = min(max(longest, _NARROWEST_NAME), room - curve_width)

        above, header = columns.header() if room >= 0 else ("", "")
        title = self.theirs(self.ours(table.title))
        if cell_len(title) > name_width:
            self.paragraph(table.title, _TITLE)
            title = ""
        if above.strip():
            self.line((" " * name_width + above, BOLD))
        if title or header:
            self.line(
                (title, _TITLE), (" " * (name_width - cell_len(title)) + header + "  curve" * curved, BOLD)
            )
        self.line((self.ours("─" * (name_width + columns.width + curve_width)), DIM))
        for block, sparklines in zip(table.blocks, curves, strict=True):
            self._heading(block)
            for row, sparkline in zip(block.rows, sparklines, strict=True):
                if room >= 0:
                    self._row(row, name_width, columns.line(map(self.ours, row.figures)), sparkline * curved)
                else:
                    self._sentence(row, table.columns)
        for note in (*table.notes, *table.footnotes):
            self.paragraph(note, DIM)

    def _sentence(self, row: Row, titles: Sequence[str]) -> None:
        """A row for a terminal too narrow for the columns."""
        figures = [f"{title} {text}" for title, text in zip(titles, row.figures, strict=False) if text]
        said = "".join(text if text.startswith(" ") else f", {text}" for text in figures).removeprefix(", ")
        self.paragraph(f"{row.name}: {said} {row.remark}", indent=2)

    def _heading(self, block: Block) -> None:
        heading, aside = self.theirs(block.heading), f"  ({block.aside})" if block.aside else ""
        if cell_len(heading + aside) > self.width:
            self.paragraph(block.heading + aside, BOLD, hanging=4)
        elif heading:
            self.line((heading, BOLD), (aside, DIM))

    def _row(self, row: Row, name_width: int, figures: str, sparkline: str) -> None:
        name, style = "  " + self.theirs(row.name), BOLD if row.leads else None
        if cell_len(name) > name_width:  # a long name takes lines of its own, above its figures
            self.paragraph(row.name, style, indent=2)
            name = ""
        line = name + " " * (name_width - cell_len(name)) + figures
        alarm = BAD if row.failed else DIM
        if not figures and name_width + 2 + len(row.remark) <= self.width:
            self.line((line, None), ("  " + row.remark, alarm))
            return
        self.line((line, style), ("  " + self.ours(sparkline), _CURVE))
        if row.remark:
            self.paragraph(row.remark, alarm, indent=4)

    def failures(self, matches: Sequence[Match]) -> None:
        for failure in failures(matches):
            self.gap()
            self.paragraph(f"Failed: {failure.title}", BAD + BOLD)
            for line in failure.cause.splitlines():
                self.paragraph(line, indent=2)
            if failure.reproduce:
                self.command(failure.reproduce, indent=2)
