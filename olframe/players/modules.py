"""Code on disk: where a top-level module is, what it holds, and what it may import."""

import ast
import functools
import hashlib
import importlib.metadata
import importlib.util
import os
import site
import sys
import sysconfig
import warnings
from collections.abc import Collection, Iterable
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES, SOURCE_SUFFIXES
from pathlib import Path

OLFRAME = Path(__file__).resolve().parents[1]
_CODE = (*SOURCE_SUFFIXES, *EXTENSION_SUFFIXES)
_IMPORTERS = ("import_module", "__import__")


def digest(*parts: bytes | str) -> str:
    """A short name for a sequence of contents."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="backslashreplace")
        total.update(len(data).to_bytes(8) + data)
    return total.hexdigest()[:16]


def top_level(module: str) -> str:
    return module.partition(".")[0]


def locate(name: str) -> Path | None:
    """The file or directory from which a new process would import a top-level module."""
    for finder in sys.meta_path if name.isidentifier() and name != "__main__" else ():
        # A finder that is neither Python's nor an editable install's, such as pytest's, may do real work.
        found = finder.find_spec(name, None) if isinstance(finder, type) else None
        if found and found.submodule_search_locations:
            return Path(next(iter(found.submodule_search_locations))).resolve()
        if found:
            return Path(found.origin).resolve() if found.has_location and found.origin else None
    return None


def is_installed(root: Path) -> bool:
    """Whether code lies in Python's own directories, or in those of an environment that this one sees, as
    against a folder that the user edits."""
    folders = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    return root.parent.name in ("site-packages", "dist-packages") or any(
        root.is_relative_to(Path(folder).resolve()) for folder in folders
    )


def library_version(name: str) -> str | None:
    """The version of a package that came from an index. One built from a path can change and keep its own."""
    try:
        found = importlib.metadata.distribution(name)
    except importlib.metadata.PackageNotFoundError:
        owners = _distributions().get(name)
        if not owners:
            return None
        found = importlib.metadata.distribution(min(owners))
    is_from_conda = "conda" in (found.read_text("INSTALLER") or "")  # its builds keep the builder's path
    return found.version if is_from_conda or not found.read_text("direct_url.json") else None


_distributions = functools.cache(importlib.metadata.packages_distributions)


def read_code(root: Path, leaving: Collection[str] = ()) -> dict[Path, bytes]:
    """The contents of a module, or of a package without the named parts of its top folder."""
    paths = [root]
    for folder, inner, names in os.walk(root):
        left_out = leaving if folder == str(root) else ()
        inner[:] = [name for name in inner if name.isidentifier() and name not in left_out]
        paths += (Path(folder, name) for name in names if name.endswith(_CODE) and name not in left_out)
    return {path: path.read_bytes() for path in sorted(paths) if path.is_file()}


def digest_code(root: Path, files: dict[Path, bytes]) -> str:
    """A digest of what :func:`read_code` gave, wherever ``root`` is."""
    return digest(*(part for path in files for part in (path.relative_to(root).as_posix(), files[path])))


def possible_imports(files: Iterable[bytes]) -> set[str]:
    """The modules that these files' import statements name, and their calls of ``import_module``."""
    found: set[str] = set()
    for source in files:
        # A file that is not Python is compiled, or will fail if it is ever imported.
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            for node in ast.walk(ast.parse(source)):
                match node:
                    case ast.Import(names):
                        found.update(alias.name for alias in names)
                    case ast.ImportFrom(str(module), level=0):
                        found.add(module)
                    case ast.Call(ast.Name(called) | ast.Attribute(attr=called)) if called in _IMPORTERS:
                        found.update(str(n.value) for n in ast.walk(node) if isinstance(n, ast.Constant))
    return found


def drop_old_bytecode(source: Path) -> None:
    """Python trusts cached bytecode after an edit that kept the file's size, within the same second."""
    with suppress(OSError):
        cached = Path(importlib.util.cache_from_source(str(source)))
        if cached.stat().st_mtime_ns < source.stat().st_mtime_ns:
            cached.unlink()
