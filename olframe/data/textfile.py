"""A file's bytes as text."""

import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

from olframe.errors import InputError

FilePath = str | os.PathLike[str]


@contextmanager
def open_text(path: FilePath) -> Iterator[TextIO]:
    """Open UTF-8 text, gzipped if its name ends in ``.gz``. It is read once, so a pipe will do."""
    opener: Any = gzip.open if os.fspath(path).lower().endswith(".gz") else open
    try:
        with opener(os.path.expanduser(path), "rt", encoding="utf-8-sig") as text:
            yield text
    except UnicodeDecodeError as error:
        near = error.object[max(0, error.start - 15) : error.end + 15]
        raise InputError(
            f"{path} is not UTF-8 text (near {near!r}); save it as UTF-8, in a spreadsheet as 'CSV UTF-8', "
            "and end the name of a gzipped file in .gz"
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is a damaged or truncated gzip file: {error}") from None
