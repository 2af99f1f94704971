"""Tables in LaTeX and in Markdown."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence

import attrs

from olframe.base.text import printable
from olframe.results.tables import MISSING, ResultTable, Row, legend

_MOST_TITLES_ON_A_LINE = 5
_LATEX_TEXT = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        # After a row's \\, a bracket or a star would be read as an option of it.
        **{special: f"{{{special}}}" for special in "[]*"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
        **{"`": r"\textasciigrave{}", "'": r"\textquotesingle{}", '"': r'\texttt{"}', "×": r"$\times$"},
    }
)
_LATEX_FIGURES = str.maketrans({"±": r"$\pm$", "µ": r"$\mu$", "%": r"\%", "-": "$-$", MISSING: "--"})
# An underscore between letters is no emphasis, and the last three would start a link or an emoji.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|:(?=[\w+-]+:)")


def _latex(text: str) -> str:
    r"""Text that LaTeX prints as it stands.

    >>> print(_latex("$x_1$ --a"))
    \$x\_1\$ -{}-a
    """
    return re.sub(r"([-,])(?=\1)", r"\1{}", printable(text).translate(_LATEX_TEXT))


def _markdown(text: str) -> str:
    return html.escape(_MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text)), quote=False)


def _merged(columns: Sequence[str], row: Row) -> list[str]:
    """A figure for each titled column, with its spread or interval, and then any remark."""
    merged: list[str] = []
    for title, text in zip(columns, row.figures or [""] * len(columns), strict=True):
        merged.append(text if title else f"{merged.pop()} {text}".strip())
    if row.remark and not row.figures:
        return [row.remark, *merged[1:]]
    return [*merged[:-1], f"{merged[-1]} ({row.remark})"] if row.remark else merged


def _titles(table: ResultTable) -> list[str]:
    return [title for title in table.columns if title] or [""]


def _latex_title(title: str, stacked: bool) -> str:
    above, _, below = _latex(title).rpartition(" ")
    return rf"\shortstack[r]{{{above}\\{below}}}" if stacked and above else _latex(title)


def _aligned(row: Row, widths: Sequence[int]) -> Row:
    """The row with blank digits before each short spread, so that the means line up."""
    padded = [
        text.replace("± ", "± " + r"\phantom{0}" * (width - len(text)))
        for text, width in zip(row.figures, widths, strict=False)
    ]
    return attrs.evolve(row, figures=padded)


def _latex_table(table: ResultTable) -> str:
    titles = _titles(table)
    stacked = len(titles) > _MOST_TITLES_ON_A_LINE
    lines = [
        *(f"% {printable(note)}" for note in (table.title, *table.notes)),
        rf"\begin{{tabular}}{{l{'r' * len(titles)}}}",
        r"\toprule",
        " & ".join([_latex(table.title.partition(":")[0]), *(_latex_title(t, stacked) for t in titles)])
        + r" \\",
    ]
    for block in table.blocks:
        lines.append(r"\midrule")
        if block.heading:
            heading = rf"\textit{{{_latex(block.heading)}}}" + (f" ({block.aside})" if block.aside else "")
            lines.append(rf"\multicolumn{{{1 + len(titles)}}}{{l}}{{{heading}}} \\")
        filled = [row.figures for row in block.rows if row.figures]
        widths = [max(map(len, column)) for column in zip(*filled, strict=True)]
        for row in (_aligned(row, widths) for row in block.rows):
            name = rf"\textbf{{{_latex(row.name)}}}" if row.leads else _latex(row.name)
            figures = [text.translate(_LATEX_FIGURES) for text in _merged(table.columns, row)]
            lines.append(" & ".join([r"\quad " * bool(block.heading) + name, *figures]) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def latex(tables: Sequence[ResultTable]) -> str:
    """A ``tabular`` for each table, to go in a float of the user's own. It needs the package booktabs."""
    comments = "".join(f"% {line}\n" for line in (r"Needs \usepackage{booktabs}.", *legend(tables)))
    return comments + "\n\\medskip\n".join(map(_latex_table, tables))


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _markdown_table(table: ResultTable) -> str:
    names = ["Nature", "learner"] if any(block.heading for block in table.blocks) else ["learner"]
    titles = _titles(table)
    lines = [f"**{_markdown(table.title)}**", "", _line(names + titles)]
    lines.append(_line([":--"] * len(names) + ["--:"] * len(titles)))
    for block in table.blocks:
        for row in block.rows:
            name = f"**{_markdown(row.name)}**" if row.leads else _markdown(row.name)
            lines.append(_line([_markdown(block.heading), name][-len(names) :] + _merged(table.columns, row)))
    return "\n\n".join(["\n".join(lines), *(f"Note: {_markdown(note)}" for note in table.notes)])


def markdown(tables: Sequence[ResultTable]) -> str:
    """A pipe table for each table, with its notes."""
    return "\n\n".join([*map(_markdown_table, tables), " ".join(legend(tables))]).strip() + "\n"
