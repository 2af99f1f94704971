"""Tables in LaTeX."""

from collections.abc import Sequence

from olframe.base.text import printable
from olframe.results.labels import length, wrapped
from olframe.results.remarks import bounds_broken
from olframe.results.tables import EXPECTED, MISSING, Block, ResultTable, Row, legend
from olframe.results.tex import tex
from olframe.results.wide import EXCEEDED, TITLE_WIDTH

_MOST_TITLES_ON_A_LINE = 5
_NARROW_TITLE = 9
_FIGURES = str.maketrans({**{sign: tex(sign) for sign in "±µ%†‡"}, "-": "$-$", MISSING: "--"})


def _title(title: str, width: int) -> str:
    lines = [tex(line) for line in wrapped(title, width, whole_words=True)]
    return r"\shortstack[r]{{{}}}".format(r"\\".join(lines)) if len(lines) > 1 else "".join(lines)


def _figures(row: Row, widths: Sequence[int]) -> list[str]:
    """With blank digits before each short spread, so that the means line up."""
    figures = []
    for at, (text, width) in enumerate(zip(row.figures, widths, strict=False)):
        shown = text.replace("± ", "± " + r"\phantom{0}" * (width - len(text))).translate(_FIGURES)
        if at in row.best:
            shown = rf"\textbf{{\boldmath {shown}}}" if "$" in shown else rf"\textbf{{{shown}}}"
        figures.append(shown)
    return figures


def _is_broken(row: Row) -> bool:
    return bool(row.cell and bounds_broken(row.cell))


def _across(table: ResultTable, text: str) -> str:
    return rf"\multicolumn{{{1 + len(table.titles)}}}{{l}}{{{text}}} \\"


def _block(table: ResultTable, block: Block, characters: int) -> list[str]:
    lines = [r"\midrule"]
    if block.heading:
        aside = f" ({block.aside})" if block.aside else ""
        lines.append(_across(table, rf"\textit{{{tex(block.heading)}}}{aside}"))
    indent = r"\quad " * bool(block.heading)
    widths = [
        max(map(len, column))
        for column in zip(*(row.figures for row in block.rows if row.figures), strict=True)
    ]
    for row in block.rows:
        name = (rf"\textbf{{{tex(row.name)}}}" if row.leads else tex(row.name)) + tex("†") * _is_broken(row)
        beside = length(row.remark) <= TITLE_WIDTH
        cells = table.merged(_figures(row, widths), tex(row.remark) * beside)
        lines.append(" & ".join([indent + name, *cells]) + r" \\")
        lines += [] if beside else _small(table, row.remark, characters, 2 * indent)
    return lines


def _small(table: ResultTable, text: str, characters: int, indent: str = "") -> list[str]:
    return [_across(table, rf"\footnotesize {indent}{tex(line)}") for line in wrapped(text, characters)]


def _table(table: ResultTable) -> str:
    corner = table.corner or table.title.partition(":")[0]
    crowded = len(table.titles) > _MOST_TITLES_ON_A_LINE and not table.corner
    titles = [_title(title, _NARROW_TITLE if crowded else TITLE_WIDTH) for title in table.titles]
    widths = (length(row.name) + sum(len(text) + 2 for text in row.figures) for row in table.rows)
    characters = min(100, max([60, *widths]))  # of a footnote's line, so that it does not widen the table
    footnotes = [*table.footnotes, *[EXCEEDED] * any(map(_is_broken, table.rows))]
    if any(text.startswith(EXPECTED) for row in table.rows for text in row.figures):
        footnotes.append("E: a bound in expectation.")
    lines = [
        *(f"% {printable(note)}" for note in (table.title, *table.notes)),
        rf"\begin{{tabular}}{{l{'r' * len(titles)}}}",
        r"\toprule",
        " & ".join([tex(corner), *titles]) + r" \\",
        *(line for block in table.blocks for line in _block(table, block, characters)),
        r"\bottomrule",
        *(line for note in footnotes for line in _small(table, note, characters)),
    ]
    return "\n".join([*lines, r"\end{tabular}", ""])


def latex(tables: Sequence[ResultTable]) -> str:
    """A ``tabular`` for each table, to go in a float of the user's own. It needs the package booktabs."""
    comments = "".join(f"% {line}\n" for line in (r"Needs \usepackage{booktabs}.", *legend(tables)))
    return comments + "\n\\medskip\n".join(map(_table, tables))
