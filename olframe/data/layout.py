"""Find the table among the first rows of a text file or a sheet: its header and its first row."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from olframe.data.headings import ROLES, is_heading
from olframe.data.words import DRAW, NO_RESULT, RESULTS, SAMENESS, TRUTH, clean_name, heading_key, quoted

SAMPLE_ROWS = 200
_FIGURES = re.compile(r"\+|[-+−]?[.,]?\d[\d.,]*(e[-+]?\d+)?|\d+[-/.]\d+[-/.]\d+.*|\d+ ?[-–:] ?\d+")
Row = list[str]


class Layout(NamedTuple):
    """``sample`` holds the first rows below the header, by their numbers."""

    header: Row | None
    width: int
    sample: dict[int, Row]
    notes: tuple[str, ...] = ()


def filled(row: Row) -> int:
    """The number of cells, without the empty ones at the end."""
    return next((count for count in range(len(row), 0, -1) if row[count - 1].strip()), 0)


def commonest(counts: Iterable[int]) -> int:
    """The commonest count, and the largest of those that tie."""
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=0)


def find_layout(rows: dict[int, Row], named: Sequence[str], known: Container[str]) -> Layout:
    """``named`` are headings that the user expects, and ``known`` are names that can be no heading."""

    def below(top: int, header: Row | None, notes: tuple[str, ...] = ()) -> Layout:
        sample = {at: row for at, row in rows.items() if at >= top}
        usual = min(commonest(map(len, sample.values())), max(map(filled, sample.values()), default=0))
        return Layout(header and header[: filled(header)], filled(header) if header else usual, sample, notes)

    for at, row in rows.items() if named else ():
        if set(map(heading_key, named)) <= set(map(heading_key, row)):
            return below(at + 1, row)
    if not rows:
        return below(0, None)
    # A title is narrower than the table, and has fewer headings than a header that rows run past.
    usual = commonest(map(filled, rows.values()))
    is_wide = {at: filled(row) >= usual and 2 * sum(map(bool, row)) > usual for at, row in rows.items()}
    top = next((at for at in rows if is_wide[at] or sum(map(is_heading, rows[at])) > 1), min(rows))
    groups, under = rows[top], rows.get(top + 1, [])  # names of groups of columns leave gaps above a header
    if not all(groups[1:usual]) and not any(map(is_heading, groups)):
        top += sum(len(cell) > 1 and is_heading(cell) for cell in under) > 1
    is_header, is_sure = _is_header(rows[top], [row for at, row in rows.items() if at > top], known)
    reading = "a header" if is_header else "data, not as a header"
    notes: tuple[str, ...] = (
        () if is_sure else (f"Line {top} ({quoted(','.join(rows[top]))}) is read as {reading}.",)
    )
    if is_header:
        return below(top + 1, rows[top], notes)
    # Without a header to end the title, only a line of one cell is sure not to be a damaged row.
    top = next((at for at, row in rows.items() if sum(map(bool, row)) > 1), top)
    if top > min(rows):
        notes += (f"The table starts on line {top}; the text above it is left out.",)
    return below(top, None, notes)


def _kind(cell: str) -> str | None:
    word = cell.casefold()
    if (word in NO_RESULT and word != "p") or DRAW.fullmatch(word):  # these occur in columns of every kind
        return None
    if _FIGURES.fullmatch(word):
        return "figures"
    if word.replace(" ", "") in SAMENESS:
        return "judgement"
    return "text" if len(word) == 1 else "word" if word in TRUTH or word in RESULTS else "text"


def _is_header(first: Row, rest: list[Row], known: Container[str]) -> tuple[bool, bool]:
    """Whether ``first`` is a header, and whether the rows below leave no doubt of it."""
    columns = [[row[at] for row in rest if at < len(row) and row != first] for at in range(len(first))]
    names, pair = Counter(cell for column in columns[:2] for cell in column), first[:2]
    if all(clean_name(cell) in known for cell in pair):
        return False, True
    if any(
        cell.casefold() in ROLES and cell not in below for cell, below in zip(first, columns, strict=True)
    ):
        return True, True
    # A column of numbers, dates or outcomes is headed by a cell of another kind.
    differs = []
    for kind, column in zip(map(_kind, first), columns, strict=True):
        kinds = Counter(filter(None, map(_kind, column)))
        usual = max(kinds, key=kinds.__getitem__, default="text")
        if kind == usual == "judgement":  # such a column may well be headed "same" or "match"
            continue
        if kind and (usual != "text" or kind == "figures"):
            differs.append(kind not in (usual, "figures"))
    if differs:
        plays_again = all(cell in names and not is_heading(cell) for cell in pair)
        return 2 * sum(differs) > len(differs) and not plays_again, True
    # Text alone: go by the usual headings, then by whether the first row's names occur again.
    if all(not cell or is_heading(cell) for cell in pair) and not any(map(is_heading, names)):
        return True, True
    has_outcome = any(cell and (cell in pair or DRAW.fullmatch(cell.casefold())) for cell in first[2:])
    if has_outcome or any(cell in names or clean_name(cell) in known for cell in pair):
        return False, True
    for cell, column in zip(first[2:], columns[2:], strict=True):  # letters, such as H, D and A
        if _kind(cell) and len(cell) > 1 and column and all(len(word) == 1 for word in column):
            return True, True
    return len(rest) >= 30 and sum(count == 1 for count in names.values()) <= len(rest) // 50, False
