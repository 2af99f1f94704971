"""Styled lines that fit the width and the encoding of a terminal or a pipe, with nothing cut off."""

import re
from collections.abc import Iterator

from rich.cells import cell_len, chop_cells
from rich.console import ConsoleOptions
from rich.segment import Segment
from rich.style import Style

from olframe.base.text import printable

BOLD, DIM, GOOD, BAD = Style(bold=True), Style(dim=True), Style(color="green"), Style(color="red")
BARS = "▁▂▃▄▅▆▇█"
_SIGNS = {"±": "+-", "µ": "u", "–": "-", "─": "-", "×": "x", "≤": "<=", "≥": ">=", "√": "sqrt", "∅": "{}"}
_ASCII = str.maketrans(_SIGNS | dict(zip(BARS, "__..--^^", strict=True)))
_SHELL_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\S)+""")


def _pieces(text: str, room: int) -> Iterator[str]:
    for word in re.findall(r" *[^ ]+ *", text):
        for part in [word] if cell_len(word.rstrip()) <= room else re.split(r"(?<=,)(?=[^ ])", word):
            yield from [part] if cell_len(part.rstrip()) <= room else chop_cells(part, room)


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
        """Wrap at spaces. A word too long for a line breaks after its commas or, failing that, anywhere."""
        text, margin = self.theirs(self.ours(text)), " " * (indent + hanging)
        line = " " * indent
        fits = cell_len(line + text) <= self.width
        for piece in [text] if fits else _pieces(text, max(2, self.width - len(margin))):
            if line.strip() and cell_len(line + piece.rstrip()) > self.width:
                self.line((line, style))
                line = margin
            line += piece
        self.line((line, style))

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
