"""A table in a text file.

Polars parses each block of regular lines. What it does with any other is undefined, so a block with a
comment, a stray quote, a line break in a cell or a row of another length goes to the standard library.
"""

import csv
import itertools
import re
from collections.abc import Container, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

import polars as pl

from olframe.data.columns import Origin
from olframe.data.headings import is_heading
from olframe.data.layout import SAMPLE_ROWS, Row, commonest, filled, find_layout
from olframe.data.pooling import Pool
from olframe.data.table import Table
from olframe.data.unpacking import Content, require_rows
from olframe.data.words import counted, heading_key, quoted
from olframe.errors import InputError, TooLarge

BLOCK_CHARACTERS, _HEAD_CHARACTERS = 1 << 21, 1 << 19
LONGEST_LINE, MOST_COLUMNS = 10_000_000, 20_000
_SEPARATORS = "\t;|,"  # in order of preference: a comma is the likeliest of them to occur inside a cell
_REMARK = r"""[#%]+\s|```|"?sep=.?"?\s*$"""
_STRUCK_OUT = r"#(?!\d*[,;|\s]|N/A)"  # a row behind a bare #, unlike a number such as #1


class TextTable(Table):
    """``sample`` holds the first rows, by their lines."""

    def __init__(self, content: Content, named: Sequence[str], known: Container[str]) -> None:
        self.origin, self._content, self._long = Origin(content.name, "line"), content, list[int]()
        self._at, self._line, self._comment = 0, 0, re.compile(_REMARK)
        self._comments: dict[int, str] = {}
        require_rows(self.name, content.text.count("\n"))
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
        stated = re.match(r'"?sep=([\t;|,])"?\s*\n', content.text)
        self.separator: str = stated[1] if stated else self._separator()
        rows = self._first_rows(self.separator)
        tagged = [row for row in rows.values() if any(re.match(_STRUCK_OUT, cell) for cell in row)]
        if 2 * len(tagged) < len(rows) and not self._has_hashtags():
            self._comment = re.compile(f"{_REMARK}|{_STRUCK_OUT}")  # no name is a hashtag
            rows = self._first_rows(self.separator)
        layout = find_layout(rows, named, known)
        for line in self._comments.values() if not layout.header else ():
            cells = self._behind_mark(line)
            is_named = named and set(map(heading_key, named)) <= set(map(heading_key, cells))
            if is_named or (len(cells) == layout.width and sum(map(is_heading, cells)) > 1):
                layout = layout._replace(header=cells, width=len(cells), notes=())  # written as a comment
        counts = [(row[0], filled(row) - layout.width) for row in layout.sample.values()]
        if layout.header and counts and counts == [(str(at), 1) for at in range(1, len(counts) + 1)]:
            layout = layout._replace(header=["", *layout.header], width=layout.width + 1)  # R's row names
        self.header, self.width, self.sample, self.notes = layout
        self.has_own_header = self.header is not None
        self._top = min(self.sample, default=max([0, *rows]) + 1)
        self._above = max((line for line in rows if line < self._top), default=0)

    def _behind_mark(self, comment: str) -> Row:
        return [cell.strip() for cell in comment.lstrip("#% ").split(self.separator.strip(" ") or None)]

    def _is_struck_out(self, line: int) -> bool:
        """Whether a comment has the shape of a row."""
        cells = self._behind_mark(self._comments[line])
        fits = len(cells) == self.width if self.separator == " " else len(cells) >= min(self.width, 3)
        return fits and line > self._above and cells != self.header

    def _has_hashtags(self) -> bool:
        """Whether a name such as #Mike stands second in some row, and so may lead another."""
        text, separator = self._content.text, re.escape(self.separator)
        second = rf"(?m)^[^\n{separator}]*{separator} *#\w+ *({separator}|$)"
        return "#" in text and re.search(second, text) is not None

    def head(self, column: int) -> list[str]:
        return [row[column] for row in self.sample.values() if column < len(row)]

    def _lines(self) -> Iterator[str]:
        text = self._content.text
        while self._at < len(text):
            start, self._at, self._line = self._at, text.find("\n", self._at) + 1 or len(text), self._line + 1
            if self._at - start > LONGEST_LINE:
                raise TooLarge(f"{self.origin.where(self._line)} has over {LONGEST_LINE:,} characters")
            yield text[start : self._at]

    def _rows(self, separator: str, end: int) -> Iterator[tuple[int, Row]]:
        """Each row that starts before ``end``, with its line. A space stands for any spaces and tabs."""
        lines = self._lines()
        if separator == " ":
            lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
        while self._at < end and (line := next(lines, "")):
            if self._comment.match(line):
                self._comments[self._line] = line
            if line.isspace() or self._line in self._comments:
                continue
            number, whole = self._line, itertools.chain([line], lines)
            try:
                row = next(csv.reader(whole, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error as error:
                raise InputError(
                    f"{self.origin.where(number)}: a quotation mark is unclosed or misplaced ({error}); "
                    'inside a quoted cell, write it twice ("")'
                ) from None
            if len(row) > MOST_COLUMNS:
                raise TooLarge(f"{self.origin.where(number)} has over {MOST_COLUMNS:,} cells")
            if filled(row):
                yield number, row

    def _first_rows(self, separator: str) -> dict[int, Row]:
        self._at, self._line, self._comments, rows = 0, 0, {}, {}
        for line, row in itertools.islice(self._rows(separator, _HEAD_CHARACTERS), SAMPLE_ROWS):
            rows[line] = [cell.strip() for cell in row]
        return rows

    def _separator(self) -> str:
        """The separator that cuts the greatest share of the rows, and into the same number of cells."""

        def merit(separator: str) -> tuple[float, bool]:
            self._at, self._line, widths, unread = 0, 0, [], 1
            with suppress(InputError, TooLarge):  # a row that cannot be read counts against the separator
                for _, row in itertools.islice(self._rows(separator, _HEAD_CHARACTERS), SAMPLE_ROWS):
                    widths.append(len(row))
                unread = 0
            usual = commonest(cut := [width for width in widths if width > 1])
            return (len(cut) + cut.count(usual)) / max(len(widths) + unread, 1), usual > 2

        best = max(_SEPARATORS, key=merit)
        return " " if merit(" ")[0] > 2 * merit(best)[0] else best

    def load(self, columns: Sequence[int], names: Sequence[int]) -> pl.DataFrame:
        self._at, self._line, text = 0, 0, self._content.text
        for _ in itertools.islice(self._lines(), self._top - 1):
            pass
        pool, blocks = Pool(len(text)), list[Future[pl.DataFrame]]()
        with ThreadPoolExecutor(1) as coder:  # it numbers one block's cells while the next is parsed
            while self._at < len(text) or not blocks:
                end = text.find("\n", self._at + BLOCK_CHARACTERS) + 1 or len(text)
                block = self._regular(end, columns)
                block = self._irregular(end, columns, names) if block is None else block
                wait(blocks[-2:-1])
                blocks.append(coder.submit(pool.places, block))
        self._content.text = text = ""
        frame = pool.texts(pl.concat(block.result() for block in blocks))
        self.notes += self.origin.left_out([*filter(self._is_struck_out, self._comments)], "commented out")
        if self._long and names and columns[-1] in names:
            self._refuse_split_names(frame, names)
        return frame

    def _regular(self, end: int, columns: Sequence[int]) -> pl.DataFrame | None:
        """The rows up to ``end``, if every line is empty or has a cell for each column and is no comment."""
        separator, text = rf"\x{ord(self.separator):02x}", self._content.text[self._at : end]
        plain = r'[^"\n\t ]' if self.separator == " " else rf'[^"\n{separator}]'
        cell = rf'(?:{plain}{"+" if self.separator == " " else "*"}|"(?:[^"\n]|"")*")'
        first = rf'(?:[{plain}&&[^#%]]{plain}*|"(?:[^"\n]|"")*"{"" if self.separator == " " else "|"})'
        lines = rf"\A(?:(?:{first}(?:{separator}{cell}){{{self.width - 1}}})?\n)*\z"
        if len(text) > BLOCK_CHARACTERS + LONGEST_LINE or not 1 < self.width <= 200:
            return None
        text += "" if text.endswith("\n") else "\n"
        if not pl.Series([text]).str.contains(lines).item():
            return None
        data = f"{self.separator.join(map(str, range(self.width)))}\n{text}".encode()
        frame = pl.read_csv(data, separator=self.separator, columns=columns, infer_schema=False)
        before, self._at, self._line = self._line, end, self._line + len(frame)
        return frame.with_columns(line=pl.int_range(before + 1, self._line + 1, dtype=pl.Int32))

    def _irregular(self, end: int, columns: Sequence[int], names: Sequence[int]) -> pl.DataFrame:
        """A missing cell is empty, unless it is a name's. The lines with extra cells are noted."""
        rows, last = [], max(names, default=0)
        for line, row in self._rows(self.separator, end):
            is_long = len(row) > self.width and filled(row) > self.width
            splits_number = is_long and columns[-1] == self.width - 1 and row[self.width].isdigit()
            if len(row) <= last or splits_number:
                text = quoted(self.separator.join(row))
                raise self._misfit(line, f"{text} has {counted(len(row), 'cell')}")
            self._long += [line] * is_long
            rows.append([*(row[at] if at < len(row) else "" for at in columns), line])
        schema = {**dict.fromkeys(map(str, columns), pl.String), "line": pl.Int32}
        return pl.DataFrame(rows, schema, orient="row")

    def _refuse_split_names(self, frame: pl.DataFrame, names: Sequence[int]) -> None:
        """Where no later cell would show a shift, a row with extra cells needs names that others have."""
        cells = frame.cast({pl.Categorical: pl.String}).unpivot(list(map(str, names)), index="line")
        is_long = pl.col("line").is_in(self._long)
        strange = cells.filter(is_long).join(cells.filter(~is_long), on="value", how="anti")
        if len(strange) and len(self._long) < len(frame):
            raise self._misfit(strange["line"].sort()[0], "the row has extra cells and a new name")

    def _misfit(self, line: int, fault: str) -> InputError:
        others = "the header has" if self.header else "the other rows have"
        return InputError(
            f"{self.origin.where(line)}: {fault}, but {others} {self.width} cells; "
            "a cell that holds the separator needs quotation marks"
        )
