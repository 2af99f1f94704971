"""A file's bytes as text."""

import gzip
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

from olframe.errors import InputError

FilePath = str | os.PathLike[str]


@contextmanager
def open_text(path: FilePath) -> Iterator[TextIO]:
    """Open UTF-8 text, gzipped or not. It is read once from start to end, so a pipe will do."""
    try:
        with open(os.path.expanduser(path), "rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            with io.TextIOWrapper(stream, encoding="utf-8-sig") as text:
                yield text
    except UnicodeDecodeError as error:
        near = error.object[max(0, error.start - 15) : error.end + 15]
        raise InputError(
            f"{path} is not UTF-8 text (near {near!r}); save it as UTF-8, in a spreadsheet as 'CSV UTF-8'"
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged or truncated gzip file: {error}") from None
