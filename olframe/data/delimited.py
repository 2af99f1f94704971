"""A table in a text file.

Polars parses each stretch of regular lines. What it does with any other is undefined, so a stretch with a
stray quote, a line break in a cell or a row of another length goes to the standard library's reader.
"""

import csv
import io
import itertools
from collections.abc import Container, Iterator, Sequence
from typing import TextIO

import numpy as np
import polars as pl

from olframe.data.layout import filled, find_layout, is_comment, split
from olframe.data.table import Block, Table
from olframe.data.words import counted, quoted
from olframe.errors import InputError

HEAD_LINES = 200
BLOCK_CHARACTERS = 1 << 22


class TextTable(Table):
    """``least_width`` is the fewest cells that a row may have; ``skipped`` lines precede the first row."""

    unit = "line"

    def __init__(self, name: str, file: TextIO, named: Sequence[str], known: Container[str]) -> None:
        self.name, self._file = name, file
        self._head = list(itertools.islice(file, HEAD_LINES))
        layout = find_layout(self._head, named, known)
        self._separator = self.separator = layout.separator
        self.width = self.least_width = layout.width
        self.header, self.notes = layout.header, layout.notes
        self.has_own_header = layout.header is not None
        self.skipped, self.sample = layout.skipped, layout.sample

    def skip_row(self) -> None:
        """Leave out the first row, which the caller has understood from ``sample``."""
        self.skipped += 1

    def head(self, column: int) -> list[str]:
        return [row[column] for row in self.sample if column < len(row)]

    def blocks(self, columns: Sequence[int]) -> Iterator[Block]:
        before, text = self.skipped, "".join(self._head[self.skipped :])
        while True:
            text += self._file.read(BLOCK_CHARACTERS) + self._file.readline()
            if not text and before > self.skipped:
                return
            text += "" if text.endswith("\n") else "\n"
            parse = self._regular if self._is_regular(text) else self._irregular
            before, block = parse(text, before, columns)
            yield block
            text = ""

    def _is_regular(self, text: str) -> bool:
        separator = rf"\x{ord(self._separator):02x}"
        bare = r'[^"\n\t ]+' if self._separator == " " else rf'[^"\n{separator}]*'
        cell = rf'(?:{bare}|"(?:[^"\n]|"")*")'
        lines = rf"\A(?:(?:{cell}(?:{separator}{cell}){{{self.width - 1}}})?\n)*\z"
        has_comment = self._separator == " " and ("#" in text or "%" in text)
        return 1 < self.width <= 200 and not has_comment and pl.Series([text]).str.contains(lines).item()

    def _regular(self, text: str, before: int, columns: Sequence[int]) -> tuple[int, Block]:
        header = self._separator.join(map(str, range(self.width)))
        frame = pl.read_csv(
            f"{header}\n{text}".encode(), separator=self._separator, columns=columns, infer_schema=False
        )
        after = before + len(frame)
        lines = np.arange(before + 1, after + 1, dtype=np.int32)
        return after, (lines, {at: frame[str(at)] for at in columns})

    def _irregular(self, text: str, before: int, columns: Sequence[int]) -> tuple[int, Block]:
        # A quoted cell may run past the end of the text, and on into the file.
        reader = split(itertools.chain(io.StringIO(text), self._file), self._separator, strict=True)
        cells: dict[int, list[str]] = {at: [] for at in columns}
        lines, done, count, spaced = [], 0, text.count("\n"), self._separator == " "
        try:
            while done < count:
                row, line = next(reader), before + done + 1
                done = reader.line_num  # type: ignore[attr-defined]
                if len(row) != self.width or (spaced and row[0].startswith(("#", "%"))):
                    if not filled(row) or is_comment(row[0]):
                        continue
                    row = self._fitted(row, line)
                lines.append(line)
                for at, column in cells.items():
                    column.append(row[at])
        except csv.Error as error:
            raise InputError(
                f"{self.name}, line {before + done + 1}: a quotation mark is unclosed or misplaced "
                f'({error}); inside a quoted cell, write it twice ("")'
            ) from None
        series = {at: pl.Series(column, dtype=pl.String) for at, column in cells.items()}
        return before + done, (np.array(lines, np.int32), series)

    def _fitted(self, row: list[str], line: int) -> list[str]:
        if len(row) < self.least_width or filled(row) > self.width:
            hint = "; a cell that holds the separator needs quotation marks" if len(row) > self.width else ""
            raise InputError(
                f"{self.name}, line {line}: {quoted(self._separator.join(row))} has "
                f"{counted(len(row), 'cell')}, but "
                f"{'the header has' if self.header else 'the other rows have'} {self.width}{hint}"
            )
        return row + [""] * (self.width - len(row))
