"""Tables in Markdown."""

import html
from collections.abc import Iterable, Sequence

from olframe.base.text import markdown_safe
from olframe.results.labels import pieces
from olframe.results.tables import ResultTable, legend


def _markdown(text: str) -> str:
    return "".join(
        "${}$".format(html.escape(part.replace("|", r"\|"), quote=False)) if at % 2 else markdown_safe(part)
        for at, part in enumerate(pieces(text))
    )


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _table(table: ResultTable) -> str:
    names = ["Nature", "learner"] if any(block.heading for block in table.blocks) else ["learner"]
    titles = [table.corner or names[0], *names[1:], *table.titles]
    lines = [f"**{_markdown(table.title)}**", "", _line(map(_markdown, titles))]
    lines.append(_line([":--"] * len(names) + ["--:"] * len(table.titles)))
    for block in table.blocks:
        for row in block.rows:
            name = f"**{_markdown(row.name)}**" if row.leads else _markdown(row.name)
            figures = [f"**{text}**" if at in row.best else text for at, text in enumerate(row.figures)]
            cells = table.merged(figures, _markdown(row.remark))
            lines.append(_line([_markdown(block.heading), name][-len(names) :] + cells))
    notes = (f"Note: {_markdown(note)}" for note in (*table.notes, *table.footnotes))
    return "\n\n".join(["\n".join(lines), *notes])


def markdown(tables: Sequence[ResultTable]) -> str:
    """A pipe table for each table, with its notes."""
    return "\n\n".join([*map(_table, tables), " ".join(legend(tables))]).strip() + "\n"
