"""Refuse a job that cannot fit, before anything is allocated."""

import functools
import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from olframe.errors import InputError, TooLarge

_SETTING = "OLFRAME_MEMORY_GB"
_ROOT = Path("/")


def _control_group_limits() -> Iterator[int]:
    """What Linux allows this process's control group, and each above it: a container or a batch job."""
    for line in _read(_ROOT / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers in ("", "memory"):  # version 2, or version 1
            file, own = "memory.limit_in_bytes" if controllers else "memory.max", Path(group.lstrip("/"))
            found = (_read(_ROOT / "sys/fs/cgroup" / controllers / at / file) for at in (own, *own.parents))
            yield from (int(text) for text in found if text.isdigit())


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""


def _process_limits() -> Iterator[int]:
    """What ``ulimit -v`` and ``ulimit -d`` allow."""
    if sys.platform != "win32":
        import resource

        found = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
        yield from (limit for limit in found if limit != resource.RLIM_INFINITY)


@functools.cache
def _usable_memory() -> int:
    import psutil

    return min([psutil.virtual_memory().total, *_control_group_limits(), *_process_limits()])


def memory_limit() -> float:
    """The bytes that one player may hold: half of what this process may use, or ``OLFRAME_MEMORY_GB``."""
    setting = os.environ.get(_SETTING)
    if not setting:
        return _usable_memory() / 2
    try:
        gigabytes = float(setting)
    except ValueError:
        gigabytes = math.nan
    if not gigabytes > 0:
        raise InputError(f"{_SETTING} must be a positive number of gigabytes, not {setting!r}")
    return gigabytes * 1e9


def require_memory(size: float, what: str) -> None:
    """Raise :class:`TooLarge` if ``what`` needs more than the limit; ``size`` is in bytes."""
    limit = memory_limit()
    if size > limit:
        raise TooLarge(
            f"{what} would need {_gigabytes(size)} of memory; the limit is {_gigabytes(limit)} "
            f"(set {_SETTING} to change it)"
        )


def _gigabytes(size: float) -> str:
    if size > 1e18:  # counts of labelings can pass the range of a float
        return f"about 10^{math.log10(size) - 9:.0f} GB"
    return f"{size / 1e9:,.0f} GB" if size >= 1e11 else f"{size / 1e9:.3g} GB"
