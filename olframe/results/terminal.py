"""Results for a terminal or a pipe, laid out by line: rich's tables take seconds on a thousand rows."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len, chop_cells
from rich.console import Console, ConsoleOptions
from rich.segment import Segment
from rich.style import Style

from olframe.match import Match
from olframe.results.cells import middle, sections
from olframe.results.remarks import Remarks, failures
from olframe.results.tables import Block, Row, Table, analyses, legend, regret_table
from olframe.text import printable

_BOLD, _DIM, _TITLE = Style(bold=True), Style(dim=True), Style(bold=True, color="cyan")
_CURVE, _BAD = Style(color="cyan"), Style(color="red")
_BARS = "▁▂▃▄▅▆▇█"
_ASCII = str.maketrans(
    {"±": "+-", "µ": "u", "–": "-", "─": "-", "×": "x", **dict(zip(_BARS, "__..--^^", strict=True))}
)
_SHELL_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\S)+""")
_CURVE_WIDTH = 8
_NARROWEST_NAME = 13


class render:
    """A rich renderable: a table for each game, with its standings and growth, and then the failures."""

    def __init__(self, results: Iterable[Match]) -> None:
        self._matches = tuple(results)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        page = _Page(options)
        found = sections(self._matches)
        remarks = Remarks(found)
        tables = [
            table for section in found for table in (regret_table(section, remarks), *analyses(section))
        ]
        for table in tables:
            page.table(table)
        if any(section.played for section in found):
            page.gap()
            page.paragraph(" ".join(legend(tables)), _DIM, hanging=0)
        if not found:
            page.paragraph("No matches.")
        page.failures(self._matches)
        yield from page.segments


def _sparklines(block: Block) -> list[str]:
    """Each row's regret over the rounds, on one scale for the block."""
    curves = [[middle(at.regret) for at in row.cell.curve] if row.cell else [] for row in block.rows]
    values = [0.0, *(value for curve in curves for value in curve)]
    low, span = min(values), max(values) - min(values) or 1
    lines = []
    for curve in curves:
        count = min(len(curve), _CURVE_WIDTH) if len(curve) > 1 else 0
        picked = [curve[len(curve) * (part + 1) // count - 1] for part in range(count)]
        lines.append("".join(_BARS[round((value - low) / span * (len(_BARS) - 1))] for value in picked))
    return lines


class _Page:
    """Collects styled lines that fit the width and the encoding of the output."""

    def __init__(self, options: ConsoleOptions) -> None:
        self.width, self._encoding, self._ascii = (
            max(options.max_width, 20),
            options.encoding,
            options.ascii_only,
        )
        self.segments: list[Segment] = []

    def _ours(self, text: str) -> str:
        return text.translate(_ASCII) if self._ascii else text

    def _theirs(self, text: str) -> str:
        return printable(text).encode(self._encoding, "backslashreplace").decode(self._encoding)

    def _line(self, *parts: tuple[str, Style | None]) -> None:
        kept = list(parts)
        while kept and not kept[-1][0].strip():
            kept.pop()
        if kept:
            kept[-1] = kept[-1][0].rstrip(), kept[-1][1]
        self.segments += [*(Segment(text, style) for text, style in kept), Segment.line()]

    def gap(self) -> None:
        if self.segments:
            self._line()

    def paragraph(self, text: str, style: Style | None = None, indent: int = 0, hanging: int = 2) -> None:
        """Wrap at spaces, and fold a word that is too long: nothing is cut off."""
        text, room = self._theirs(self._ours(text)), self.width - indent - hanging
        lines = [text] if cell_len(text) <= room + hanging else _wrapped(text, room)
        for number, line in enumerate(lines):
            self._line((" " * (indent + (hanging if number else 0)) + line, style))

    def table(self, table: Table) -> None:
        self.gap()
        rows = [row for block in table.blocks for row in block.rows]
        curves = [_sparklines(block) for block in table.blocks]
        titles = table.columns if any(row.figures for row in rows) else ()
        widths = _widths(titles, [[self._ours(text) for text in row.figures] for row in rows if row.figures])
        taken = len(_joined(titles, widths, [""] * len(titles)))
        curve_width = 2 + _CURVE_WIDTH if any(map(any, curves)) else 0
        if taken + curve_width + _NARROWEST_NAME > self.width:
            curve_width = 0
        longest = max((2 + cell_len(self._theirs(row.name)) for row in rows), default=0)
        name_width = max(0, min(max(longest, _NARROWEST_NAME), self.width - taken - curve_width))

        title, header = self._theirs(self._ours(table.title)), _header(titles, widths)
        header += "  curve" if curve_width else ""
        if cell_len(title) > name_width:
            self.paragraph(table.title, _TITLE)
            title = ""
        if title or header:
            self._line((title, _TITLE), (" " * (name_width - cell_len(title)) + header, _BOLD))
        self._line((self._ours("─" * min(self.width, name_width + taken + curve_width)), _DIM))
        for block, sparklines in zip(table.blocks, curves, strict=True):
            self._heading(block)
            for row, sparkline in zip(block.rows, sparklines, strict=True):
                figures = _joined(titles, widths, [self._ours(text) for text in row.figures])
                self._row(row, name_width, figures, sparkline if curve_width else "")
        for note in table.notes:
            self.paragraph(note, _DIM)

    def _heading(self, block: Block) -> None:
        heading, aside = self._theirs(block.heading), f"  ({block.aside})" if block.aside else ""
        if cell_len(heading + aside) > self.width:
            self.paragraph(block.heading + aside, _BOLD, hanging=4)
        elif heading:
            self._line((heading, _BOLD), (aside, _DIM))

    def _row(self, row: Row, name_width: int, figures: str, sparkline: str) -> None:
        name, style = "  " + self._theirs(row.name), _BOLD if row.leads else None
        if cell_len(name) > name_width:  # a long name takes lines of its own, above its figures
            self.paragraph(row.name, style, indent=2)
            name = ""
        line = name + " " * (name_width - cell_len(name)) + figures
        alarm = _BAD if row.remark.endswith("failed") else _DIM
        if not figures and name_width + 2 + len(row.remark) <= self.width:
            self._line((line, None), ("  " + row.remark, alarm))
            return
        self._line((line, style), ("  " + self._ours(sparkline), _CURVE))
        if row.remark:
            self.paragraph(row.remark, alarm, indent=4)

    def failures(self, matches: Sequence[Match]) -> None:
        for failure in failures(matches):
            self.gap()
            self.paragraph(f"Failed: {failure.title}", _BAD + _BOLD)
            for line in failure.cause.splitlines():
                self.paragraph(line, indent=2)
            if failure.reproduce:
                self.paragraph("To see it again:", _DIM, indent=2)
                self._command(failure.reproduce)

    def _command(self, command: str) -> None:
        """A long command is continued with backslashes, so that it still runs when it is pasted."""
        line, fresh = "   ", True
        for word in _SHELL_WORD.findall(self._theirs(command)):
            if not fresh and cell_len(f"{line} {word} \\") > self.width:
                self._line((line + " \\", None))
                line = "     "
            line, fresh = f"{line} {word}", False
            if cell_len(line) + 2 > self.width:
                line = self._fold(line, word)
        self._line((line, None))

    def _fold(self, line: str, word: str) -> str:
        """Continue within one word, closing and opening its quotes. Returns what is left over."""
        quote, line = "", line.removesuffix(word)
        for character in word:
            if cell_len(line + character) + 2 > self.width:
                self._line((line + quote + "\\", None))
                line = quote
            line += character
            if character in "'\"" and quote in ("", character):
                quote = "" if quote else character
        return line


def _wrapped(text: str, width: int) -> list[str]:
    lines = textwrap.wrap(text, width, break_on_hyphens=False)
    return [
        part for line in lines for part in (chop_cells(line, width) if cell_len(line) > width else [line])
    ]


def _widths(titles: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int]:
    """A title may reach over the untitled column that follows its own."""
    widths = [max(len(row[at]) for row in rows) for at in range(len(titles))]
    for at, title in enumerate(titles):
        following = widths[at + 1] if at + 1 < len(titles) and not titles[at + 1] else 0
        widths[at] = max(widths[at], len(title) - (following + 1 if following else 0))
    return widths


def _joined(titles: Sequence[str], widths: Sequence[int], figures: Sequence[str]) -> str:
    return "".join(
        "  " + text.rjust(width) if title else " " + text.ljust(width) if width else ""
        for title, width, text in zip(titles, widths, figures, strict=False)
    )


def _header(titles: Sequence[str], widths: Sequence[int]) -> str:
    header, end = "", 0
    for title, width in zip(titles, widths, strict=True):
        end += width + (2 if title else bool(width))
        if title:
            header = header.ljust(end - width) + title.rjust(width)
    return header.ljust(end)
