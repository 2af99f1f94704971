"""A file's bytes, unpacked and decoded, and the format that they are in."""

import fnmatch
import glob
import gzip
import io
import os
import re
import shlex
import sys
import zipfile
import zlib
from collections.abc import Sequence
from typing import IO, Any

import attrs

from olframe.base.memory import memory_limit, require_memory
from olframe.data.words import listed
from olframe.errors import InputError, TooLarge

_COPIES = 4  # of a file, that reading it may hold at once
_MOST_GROWTH, _ALWAYS_UNPACKED = 100, 256 * 10**6
_BYTES_A_ROW = 120
_ENCODINGS, _MARKED = ("utf-8", "windows-1252"), ("utf-16le", "utf-16be")
_NO_DATA = re.compile(r"(^|/)(\.|__MACOSX|readme|licen[cs]e)|/$", re.IGNORECASE)
_BINARY = {
    "Excel": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1",
    "PDF": rb"%PDF",
    "SQLite": rb"SQLite format",
    "Arrow": rb"ARROW1",
    "R data": rb"RD[AX]\d\n|X\n\0",
    "bzip2, xz, zstd or 7z": rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf",
}
_TEXT = {
    "Matrix Market": r"%%MatrixMarket",
    "PGN": r'\[\w+ +"',
    "JSON": r'\{\s*"|\[\s*[\[\]{]',
    "GML": r"(?:(?:#|creator|version).*\n\s*)*graph\s*\[",
    "GraphML": r"(?s:(?=<).*<graphml)",
    "HTML or XML": r"<(?:\?xml|!doctype|html|table)",
    "Pajek": r"\*(?:vertices|network) ",
    "DIMACS CNF": r"(?:c.*\n\s*)*p\s+cnf\s",
}
"""How each format starts. Any other text is delimited."""


@attrs.define(eq=False)
class Content:
    """``data`` of a binary format, or else ``text`` with plain line ends. ``part`` is a pattern of sheets."""

    name: str
    format: str
    data: bytes = b""
    text: str = ""
    part: str = ""


def load(source: Any) -> list[Any]:
    """The :class:`Content` of a path, a pattern, ``-`` or a list. Anything else, such as a frame, is kept."""
    if isinstance(source, list | tuple):
        return [content for each in source for content in load(each)]
    if not isinstance(source, str | os.PathLike):
        return [source]
    if (name := os.fspath(source)) == "-":
        return _unpacked("standard input", _bounded("standard input", sys.stdin.buffer), "")
    path, part = os.path.expanduser(name), ""
    if not os.path.exists(path):
        if matches := sorted(glob.glob(path, recursive=True)):
            return load(matches)
        if found := re.fullmatch(r"(?i)(.+?\.(?:zip|xls.?|ods))#(.+)", path):
            name, path, part = found[1], found[1], found[2]
    with open(path, "rb") as file:
        require_memory(_COPIES * os.fstat(file.fileno()).st_size, f"reading {name}")
        return _unpacked(name, _bounded(name, file), part)


def require_rows(name: str, rows: int) -> None:
    require_memory(_BYTES_A_ROW * rows, f"the {rows:,} rows of {name}")


def chosen(name: str, parts: Sequence[str], pattern: str) -> list[str]:
    """The files of an archive, or the sheets of a workbook, that ``pattern`` asks for; or the only one."""
    found = [part for part in parts if part == pattern] or [
        part for part in parts if fnmatch.fnmatch(part.lower(), pattern.lower() or "*")
    ]
    if not found or (len(found) > 1 and not pattern):
        how = f"; name one, as in {shlex.quote(f'{name}#{parts[0]}')}, or all with #*" if parts else ""
        raise InputError(f"{name} holds {listed(parts) or 'no table'}{how}")
    return found


def _refuse_size(name: str, size: int, packed: int) -> None:
    if packed and size > max(_ALWAYS_UNPACKED, _MOST_GROWTH * packed):
        raise TooLarge(f"{name} unpacks to over 256 MB and over 100 times its size; unpack it first")
    if _COPIES * size > memory_limit():
        require_memory(_COPIES * size, f"reading the first {size / 1e6:,.0f} MB of {name}")


def _bounded(name: str, file: IO[bytes] | gzip.GzipFile, packed: int = 0) -> bytes:
    whole = io.BytesIO()
    while whole.write(file.read(1 << 22)):
        _refuse_size(name, whole.tell(), packed)
    return whole.getvalue()


def _unpacked(name: str, data: bytes, part: str) -> list[Content]:
    try:
        if data.startswith(b"\x1f\x8b"):
            data = _bounded(name, gzip.GzipFile(fileobj=io.BytesIO(data)), len(data))
        if data.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(io.BytesIO(data))
            _refuse_size(name, sum(member.file_size for member in archive.infolist()), len(data))
            if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # these mark a workbook
                members = sorted(member for member in archive.namelist() if not _NO_DATA.search(member))
                return [_content(f"{name}#{one}", archive.read(one)) for one in chosen(name, members, part)]
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"{name} is a damaged, locked or truncated gzip or zip file: {error}") from None
    return [_content(name, data, part)]


def _content(name: str, data: bytes, part: str = "") -> Content:
    from bs4.dammit import UnicodeDammit

    for kind, start in _BINARY.items():
        if re.match(start, data):
            return Content(name, kind, data=data, part=part)
    # A byte-order mark decides, as for UTF-16; or else the first of the encodings that fits.
    decoded = UnicodeDammit(data or b"\n", user_encodings=_ENCODINGS)
    text, is_known = decoded.unicode_markup or "", decoded.original_encoding in (*_ENCODINGS, *_MARKED)
    if not is_known or decoded.contains_replacement_characters or "\0" in text:
        raise InputError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252; save it as 'CSV UTF-8'")
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    head = text[: 1 << 16].lstrip()
    kinds = (kind for kind, start in _TEXT.items() if re.match(start, head, re.IGNORECASE))
    return Content(name, "GML" if re.search(r"(?i)\.gml(\.gz)?$", name) else next(kinds, "text"), text=text)
