"""Styled lines that fit the width and the encoding of a terminal or a pipe, with nothing cut off."""

import re
import textwrap

from rich.cells import cell_len, chop_cells
from rich.console import ConsoleOptions
from rich.segment import Segment
from rich.style import Style

from olframe.text import printable

BOLD, DIM, GOOD, BAD = Style(bold=True), Style(dim=True), Style(color="green"), Style(color="red")
BARS = "▁▂▃▄▅▆▇█"
_SIGNS = {"±": "+-", "µ": "u", "–": "-", "─": "-", "×": "x"}
_ASCII = str.maketrans(_SIGNS | dict(zip(BARS, "__..--^^", strict=True)))
_SHELL_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\S)+""")


class Page:
    """Collects the segments of a rich renderable."""

    def __init__(self, options: ConsoleOptions) -> None:
        self.width, self._encoding, self._ascii = options.max_width, options.encoding, options.ascii_only
        self.segments: list[Segment] = []

    def ours(self, text: str) -> str:
        """Figures and rules, in ASCII where the output takes no Unicode."""
        return text.translate(_ASCII) if self._ascii else text

    def theirs(self, text: str) -> str:
        """A user's text, with an escape for each character that the output would obey or cannot hold."""
        return printable(text).encode(self._encoding, "backslashreplace").decode(self._encoding)

    def line(self, *parts: tuple[str, Style | None]) -> None:
        kept = list(parts)
        while kept and not kept[-1][0].strip():
            kept.pop()
        if kept:
            kept[-1] = kept[-1][0].rstrip(), kept[-1][1]
        self.segments += [*(Segment(text, style) for text, style in kept), Segment.line()]

    def gap(self) -> None:
        if self.segments:
            self.line()

    def paragraph(self, text: str, style: Style | None = None, indent: int = 0, hanging: int = 2) -> None:
        """Wrap at spaces, and fold a word that is too long."""
        text, room = self.theirs(self.ours(text)), max(2, self.width - indent - hanging)
        if cell_len(text) <= room + hanging:
            self.line((" " * indent + text, style))
            return
        wrapped = textwrap.wrap(
            " " * indent + text,
            self.width,
            subsequent_indent=" " * (self.width - room),
            break_on_hyphens=False,
        )
        for line in wrapped:
            # textwrap counts characters, some of which take two cells.
            for part in chop_cells(line, self.width) if cell_len(line) > self.width else [line]:
                self.line((part, style))

    def command(self, command: str, indent: int) -> None:
        """A long command is continued with backslashes, so that it still runs when it is pasted."""
        self.paragraph("To see it again:", DIM, indent)
        line, fresh = " " * (indent + 1), True
        for word in _SHELL_WORD.findall(self.theirs(command)):
            if not fresh and cell_len(f"{line} {word} \\") > self.width:
                self.line((line + " \\", None))
                line = " " * (indent + 3)
            line, fresh = self._folded(line + " ", word), False
        self.line((line, None))

    def _folded(self, line: str, word: str) -> str:
        """Add a word, continuing within it if need be, outside its quotes. Returns the unfinished line."""
        if cell_len(line + word) + 2 <= self.width:
            return line + word
        quote = ""
        for character in word:
            if cell_len(line + character) + 2 > self.width:
                self.line((line + quote + "\\", None))
                line = quote
            line += character
            if character in "'\"" and quote in ("", character):
                quote = "" if quote else character
        return line
