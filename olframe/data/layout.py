"""Find the table in the first lines of a text file: its separator, its header and its first row."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress

import attrs

from olframe.data.words import DRAW, MISSING, RESULTS, TRUTH, clean_name, heading_key, heading_words, quoted

_SEPARATORS = "\t;|,"
"""In order of preference: a comma is the likeliest of them to occur inside a cell."""

_COMMENT = re.compile(r"[#%]+(\s|$)")
_FIGURES = re.compile(r"[-+−]?[.,]?\d[\d.,]*(e[-+]?\d+)?|\d+[-/.]\d+[-/.]\d+.*")
_ROLES = {"winner", "loser", "outcome", "result", "label", "class"}
_HEADING_WORDS = _ROLES | {
    *("home", "away", "host", "guest", "visitor", "white", "black", "left", "right", "first", "second"),
    *("source", "target", "src", "dst", "from", "to", "node", "vertex", "item", "name", "id", "user"),
    *("team", "player", "model", "opponent", "side", "one", "two", "date", "time", "winning", "losing"),
}

Row = list[str]


@attrs.frozen
class Layout:
    """The rows start after ``skipped`` lines and have ``width`` cells. ``sample`` holds the first few."""

    separator: str
    width: int
    skipped: int
    header: Row | None
    sample: list[Row]
    notes: tuple[str, ...] = ()


def split(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[Row]:
    """The cells of each row. A space stands for any run of spaces and tabs."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def filled(row: Row) -> int:
    """The number of cells, without the empty ones at the end."""
    count = len(row)
    while count and not row[count - 1].strip():
        count -= 1
    return count


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def find_layout(lines: Sequence[str], named: Sequence[str] = (), known: Container[str] = ()) -> Layout:
    """``named`` are headings that the user expects, and ``known`` are names that can be no heading."""
    stated = re.fullmatch(r'"?sep=([\t;|,])"?\s*', lines[0]) if lines else None
    content = {at: line for at, line in enumerate(lines) if line.strip() and not (stated and at == 0)}
    body = {at: line for at, line in content.items() if not is_comment(line)}
    separator = stated[1] if stated else _separator(list(body.values()))
    rows = {at: row for at, line in body.items() if any(row := _cells(line, separator))}
    if not rows:
        return Layout(separator, 0, len(lines), None, [])

    def below(top: int, header: Row | None, notes: tuple[str, ...] = ()) -> Layout:
        sample = [row for at, row in rows.items() if at >= top]
        width = filled(header) if header else _usual_width(sample)
        return Layout(separator, width, top, header and header[:width], sample, notes)

    wanted = set(map(heading_key, named))
    for at, line in content.items() if wanted else ():
        header = _cells(line.lstrip("#% ") if is_comment(line) else line, separator)
        if wanted <= set(map(heading_key, header)):
            return below(at + 1, header)

    usual = _commonest(map(filled, rows.values()))
    wide = (at for at, row in rows.items() if filled(row) >= usual and 2 * sum(map(bool, row)) > usual)
    top = next(wide, min(rows))
    is_header, is_sure = _is_header(rows[top], [row for at, row in rows.items() if at > top], known)
    reading = "a header" if is_header else "data, not as a header"
    doubt = f"Line {top + 1} ({quoted(lines[top].strip())}) is read as {reading}."
    notes: tuple[str, ...] = () if is_sure else (doubt,)
    if is_header:
        return below(top + 1, rows[top], notes)
    # Without a header to end the title, only a line of one cell is sure not to be a damaged row.
    top = next((at for at, row in rows.items() if sum(map(bool, row)) > 1), top)
    if top > min(rows):
        notes += (f"The table starts on line {top + 1}; the text above it is left out.",)
    return below(top, None, notes)


def _cells(line: str, separator: str) -> Row:
    with suppress(csv.Error):  # the reader of the rows names the fault
        return [cell.strip() for cell in next(split([line], separator), [])]
    return [line]


def _commonest(counts: Iterable[int]) -> int:
    """The commonest count, and the largest of those that tie."""
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=0)


def _usual_width(rows: list[Row]) -> int:
    return min(_commonest(map(len, rows)), max(map(filled, rows), default=0))


def _separator(lines: list[str]) -> str:
    """The separator that cuts the most lines into the same number of cells."""

    def merit(separator: str) -> tuple[int, bool]:
        widths = [len(_cells(line, separator)) for line in lines if separator in line]
        usual = _commonest(width for width in widths if width > 1)
        return widths.count(usual), usual > 2

    merits = {separator: merit(separator) for separator in _SEPARATORS}
    best = max(merits, key=merits.__getitem__)
    return " " if merit(" ")[0] > 2 * merits[best][0] else best


def _kind(cell: str) -> str | None:
    word = cell.casefold()
    if word in MISSING or DRAW.fullmatch(word):  # these occur in columns of every kind
        return None
    if _FIGURES.fullmatch(word) or word == "+":
        return "figures"
    return "text" if len(word) == 1 else "truth" if word in TRUTH else "result" if word in RESULTS else "text"


def _sounds_like_heading(cell: str) -> bool:
    words = heading_words(cell)
    return not cell.isdigit() and all(word in _HEADING_WORDS or len(word) == 1 for word in words)


def _holds_an_outcome(row: Row) -> bool:
    names_a_side = any(name and name in row[at + 1 :] for at, name in enumerate(row[:2]))
    return names_a_side or any(DRAW.fullmatch(cell.casefold()) for cell in row[2:])


def _is_header(first: Row, rest: list[Row], known: Container[str]) -> tuple[bool, bool]:
    """Whether ``first`` is a header, and whether the rows below leave no doubt of it."""
    columns = [[row[at] for row in rest if at < len(row)] for at in range(len(first))]
    names = Counter(cell for column in columns[:2] for cell in column)

    def pair_is(test: Callable[[str], bool]) -> bool:
        return all(map(test, first[:2]))

    if pair_is(lambda cell: clean_name(cell) in known):
        return False, True
    # A column of numbers, dates or outcomes is headed by a cell of another kind.
    differs = []
    for cell, column in zip(first, columns, strict=True):
        kinds = Counter(filter(None, map(_kind, column)))
        usual = max(kinds, key=kinds.__getitem__, default="text")
        if _kind(cell) and (usual != "text" or _kind(cell) == "figures"):
            differs.append(_kind(cell) not in (usual, "figures"))
    if differs:
        plays_again = pair_is(lambda cell: cell in names and not _sounds_like_heading(cell))
        return all(differs) and not plays_again, True
    # Text alone: go by the usual headings, then by whether the first row's names occur again.
    headings = zip(first, columns, strict=True)
    if any(cell.casefold() in _ROLES and cell not in column for cell, column in headings):
        return True, True
    if pair_is(_sounds_like_heading) and not any(map(_sounds_like_heading, names)):
        return True, True
    if any(cell in names or clean_name(cell) in known for cell in first[:2]) or _holds_an_outcome(first):
        return False, True
    for cell, column in zip(first[2:], columns[2:], strict=True):  # letters, such as H, D and A
        if _kind(cell) and len(cell) > 1 and column and all(len(word) == 1 for word in column):
            return True, True
    stands_out = len(rest) >= 30 and sum(count == 1 for count in names.values()) <= len(rest) // 50
    return stands_out, False
