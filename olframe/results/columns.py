"""Columns of figures in a fixed-width font."""

from collections.abc import Iterable, Sequence


class FigureColumns:
    """Figures align right. An untitled column continues the one before it, whose title may reach over it.

    ``stacked`` puts a title that is wider than its figures on two lines.
    """

    def __init__(self, titles: Sequence[str], rows: Sequence[Sequence[str]], stacked: bool) -> None:
        self._titles = titles if rows else ()
        self._widths = [max(len(row[at]) for row in rows) for at in range(len(self._titles))]
        self._headings = []
        for at, title in enumerate(self._titles):
            continued = at + 1 < len(titles) and not titles[at + 1] and self._widths[at + 1]
            reach = 1 + self._widths[at + 1] if continued else 0
            above, _, below = (
                title.rpartition(" ")
                if stacked and len(title) > self._widths[at] + reach
                else ("", "", title)
            )
            self._headings.append((above, below))
            self._widths[at] = max(self._widths[at], len(above) - reach, len(below) - reach)
        self.width = len(self.line([""] * len(self._titles)))

    def line(self, figures: Iterable[str]) -> str:
        return "".join(
            "  " + text.rjust(width) if title else " " + text.ljust(width) if width else ""
            for title, width, text in zip(self._titles, self._widths, figures, strict=False)
        )

    def header(self) -> tuple[str, str]:
        """Two lines, of which the upper may be blank."""
        above, below, end = "", "", 0
        for title, width, (upper, lower) in zip(self._titles, self._widths, self._headings, strict=True):
            end += width + (2 if title else bool(width))
            if title:
                above = above.ljust(end - width) + upper.rjust(width)
                below = below.ljust(end - width) + lower.rjust(width)
        return above.ljust(end), below.ljust(end)
