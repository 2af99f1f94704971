"""Worker processes, seen from outside: start one, give it a task, and outlive whatever it does."""

import math
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import IO, Any

from olframe.errors import OlframeError
from olframe.running.bundle import Bundle
from olframe.running.tasks import NoReply, Reply, Task

LOADING_SECONDS = 120
"""The most that imports and compilation can add to one match's timeout."""

# The order of a sum depends on the number of threads, so every match gets one, wherever it is played.
_ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "RAYON")
} | {"VECLIB_MAXIMUM_THREADS": "1"}

# Before anything can print or read, the pipes move aside and standard output becomes standard error.
_PROGRAM = """\
import os, sys
pipes = os.dup(0), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path[:] = sys.argv[1:]
del sys.argv[1:]
from olframe.running.worker import serve
serve(*pipes)
"""
_GONE, _LATE = object(), object()
_LOOK_SECONDS = 1


class Dismissed(Exception):
    """The task is no longer wanted."""


class Workers:
    """A process for each numbered slot, replaced when a task kills or hangs it. One thread uses a slot."""

    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self._lock, self._closed = bundle, threading.Lock(), False
        self._processes: dict[int, _Process] = {}

    def start(self, slot: int) -> _Process:
        with self._lock:
            if self._closed:
                raise Dismissed
            if (old := self._processes.get(slot)) and old.child.poll() is None:
                return old
            if old:
                old.end()
            self._processes[slot] = _Process(self._bundle)
            return self._processes[slot]

    def perform(
        self, slot: int, task: Task, timeout: float | None, wanted: Callable[[], bool] = lambda: True
    ) -> Reply | NoReply:
        process = self.start(slot)
        complaint = process.ask(process.unsent, None, wanted) if process.unsent else None
        process.unsent = None
        reply = complaint or process.ask(task, timeout, wanted)
        if isinstance(reply, Reply):
            return reply
        if self._closed:
            raise Dismissed
        if complaint:
            cause = f"it {process.fate()}" if complaint is _GONE else complaint
            raise OlframeError(f"a worker process could not start: {cause}")
        if reply is _GONE:
            return NoReply(f"the match's process {process.fate()}")
        process.end()
        return NoReply(f"timed out: still running at the timeout of {timeout:g} s", died=False)

    def close(self, patience: float = 0) -> None:
        """End every process and all that it started. Each gets ``patience`` seconds to flush its files."""
        with self._lock:
            self._closed = True
        for process in self._processes.values() if patience else ():
            process.hang_up()
        for process in self._processes.values():
            process.end(patience)


class _Process:
    """A child in a group of its own, so that Ctrl-C passes it by and one signal ends its whole family."""

    def __init__(self, bundle: Bundle) -> None:
        self._cleanup, self._ending = ExitStack(), threading.Lock()
        self.unsent: Bundle | None = self._cleanup.enter_context(bundle.on_disk())
        group = None
        if os.name == "posix":
            # The group's leader waits for its input to close, as it does even when we are killed outright.
            # A thread in the child could not act while compiled code holds the interpreter's lock.
            leader = subprocess.Popen(
                ["/bin/sh", "-c", "read _; kill -9 0"], stdin=subprocess.PIPE, process_group=0
            )
            group = self._cleanup.enter_context(leader).pid
        self.child = subprocess.Popen(
            [sys.executable, "-u", "-c", _PROGRAM, *map(os.path.abspath, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD},
            process_group=group,
        )
        assert self.child.stdin
        self._pipe = self.child.stdin
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        threading.Thread(target=self._listen, args=(self.child.stdout,), daemon=True).start()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(Exception):  # a dying child can leave any part of a reply
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(_GONE)

    def ask(self, message: object, timeout: float | None, wanted: Callable[[], bool]) -> Any:
        with suppress(OSError, ValueError):  # if the child is gone, the listener says so
            self._pipe.write(pickle.dumps(message))
            self._pipe.flush()
        deadline, loading = time.monotonic() + (timeout or math.inf), 0.0
        while True:
            left = deadline + min(loading, LOADING_SECONDS) - time.monotonic()
            try:
                reply = self._replies.get(timeout=min(max(left, 0), _LOOK_SECONDS))
            except queue.Empty:
                if left <= 0:
                    return _LATE
                if not wanted():
                    self.end()
                    raise Dismissed from None
                continue
            if not isinstance(reply, float):
                return reply
            loading += reply

    def fate(self) -> str:
        """How the child died."""
        self.end(patience=1)
        status = self.child.returncode
        if status >= 0:
            return f"exited with status {status}"
        return f"was killed by {next((known.name for known in signal.Signals if known == -status), -status)}"

    def hang_up(self) -> None:
        with suppress(OSError):
            self._pipe.close()

    def end(self, patience: float = 0) -> None:
        with self._ending:
            with suppress(subprocess.TimeoutExpired):
                self.child.wait(patience)
            self.child.kill()
            self.child.wait()
            self._cleanup.close()
            self.hang_up()
