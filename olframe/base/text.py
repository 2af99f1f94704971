"""Keep users' text as text in a terminal, in a spreadsheet and in Markdown."""

import html
import re

# Control characters, line separators, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# An underscore between letters is no emphasis, and the last three would start a link or an emoji.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|:(?=[\w+-]+:)")


def printable(text: str) -> str:
    r"""One line that a terminal shows and does not obey.

    >>> print(printable("a\x1b[31mb"))
    a\x1b[31mb
    """
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def spreadsheet_safe(text: str) -> str:
    """A CSV cell that a spreadsheet shows and does not evaluate.

    >>> print(spreadsheet_safe("=1+1"), spreadsheet_safe("Peru"))
    '=1+1 Peru
    """
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def markdown_safe(text: str) -> str:
    return html.escape(_MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text)), quote=False)
