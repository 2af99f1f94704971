"""The program of a worker process: take a shipment, then answer tasks until the pipe closes."""

from __future__ import annotations

import faulthandler
import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

from olframe.running.tasks import describe, perform

_WATCH_SECONDS = 0.05
_LOADING = ("<frozen importlib._bootstrap>", os.path.join("numba", "core", "dispatcher.py"))


def serve(reading: int, writing: int) -> None:
    """Replies are None or a complaint for the shipment, an outcome for a task, or seconds spent loading."""
    faulthandler.enable()
    inbox, outbox, lock = open(reading, "rb"), open(writing, "wb"), threading.Lock()  # noqa: SIM115
    if hasattr(os, "register_at_fork"):  # a player's child must not keep the pipes open
        os.register_at_fork(after_in_child=lambda: _detach(inbox, outbox))

    def reply(message: object) -> None:
        with lock:
            outbox.write(pickle.dumps(message))
            outbox.flush()

    try:
        shipment = pickle.load(inbox)
        try:
            plan = shipment.unpack()
        except Exception as error:
            reply(describe(error))
            return
        written = _watch_writes(shipment.data)
        if plan.timeout:
            threading.Thread(target=_report_loading, args=(reply,), daemon=True).start()
        reply(None)
        while True:
            outcome = perform(plan, pickle.load(inbox))
            reply(outcome._replace(written=tuple(written)))
    except (EOFError, BrokenPipeError):
        return


def _detach(*pipes: BinaryIO) -> None:
    with open(os.devnull, "r+b") as nothing:
        for pipe in pipes:
            os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)


def _report_loading(reply: Callable[[float], None]) -> None:
    """Tell how long imports and Numba's compiler take. Only the first match pays that, so no timeout does."""
    main, last = threading.main_thread().ident or 0, time.monotonic()
    while True:
        time.sleep(_WATCH_SECONDS)
        before, last = last, time.monotonic()
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._current_frames()[main])]
        if any(file.endswith(_LOADING) for file in files):
            reply(last - before)


def _watch_writes(names: Iterable[str]) -> set[str]:
    """A set that gains each of these files once a player writes to it: a log is no input."""
    watched = {os.path.abspath(os.path.expanduser(name)): name for name in names}
    written: set[str] = set()

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(args[0], int) and args[2] & os.O_WRONLY:
            name = watched.get(os.path.abspath(os.fsdecode(args[0])))
            written.update([name] if name else [])

    if watched:
        sys.addaudithook(audit)
    return written
