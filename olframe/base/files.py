"""Write a file whole or not at all, and take turns at one."""

import errno
import glob
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file that replaces ``path`` only once it is complete and on disk."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
        with open(path, "wb") as file:
            yield file
        return
    refuse_read_only(path)
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        error.filename, error.filename2 = os.fspath(path), None
        raise
    finally:
        partial.unlink(missing_ok=True)


def refuse_read_only(path: str | os.PathLike[str]) -> None:
    """Replacing a file takes only the directory's permission, so the file's own is checked here."""
    if os.path.isfile(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "the file is read-only", os.fspath(path))


@contextmanager
def locked(path: str | os.PathLike[str], waiting: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Be the only writer of a file, calling ``waiting`` if another is first. A thread may nest this.

    It clears away what a writer that was killed has left. The lock itself dies with its process.
    """
    from filelock import FileLock, Timeout

    target = Path(path).resolve()
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        yield  # a device, or a path that the writer will refuse
        return
    lock = FileLock(target.with_name(f".{target.name}.lock"), is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        waiting()
        lock.acquire()
    try:
        for partial in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.partial"):
            partial.unlink(missing_ok=True)
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # filelock makes a waiter on the removed file start again
                os.unlink(lock.lock_file)
        lock.release()
