"""The program of a worker process: take a bundle, then answer tasks until the pipe closes."""

import faulthandler
import os
import pickle
import threading
import time
from collections.abc import Callable
from typing import BinaryIO

from olframe.players.registry import registry
from olframe.running.imports import ImportWatch
from olframe.running.sources import Sources
from olframe.running.tasks import describe, perform

_TICK_SECONDS = 0.05


def serve(reading: int, writing: int) -> None:
    """Sends None or a complaint for the bundle, a reply for each task, and the seconds spent loading."""
    faulthandler.enable()
    inbox, outbox, lock = open(reading, "rb"), open(writing, "wb"), threading.Lock()  # noqa: SIM115
    if hasattr(os, "register_at_fork"):  # a player's child must not keep the pipes open
        os.register_at_fork(after_in_child=lambda: _detach(inbox, outbox))

    def send(message: object) -> None:
        with lock:
            outbox.write(pickle.dumps(message))
            outbox.flush()

    try:
        bundle, watch = pickle.load(inbox), ImportWatch()
        try:
            plan = bundle.unpack()
            sources = Sources(plan, bundle.data)
        except Exception as error:
            send(describe(error))
            return
        if plan.timeout:
            sources.current()  # large files are read on no match's time
            watch.include_compiling()
            threading.Thread(target=_report_loading, args=(watch, send), daemon=True).start()
        send(None)
        while True:
            task = pickle.load(inbox)
            registry().looked_up.clear()
            reply = perform(plan, task)
            send(reply._replace(sources=sources.used_by(task.pairing, watch.imports)))
    except EOFError, BrokenPipeError:
        return


def _detach(*pipes: BinaryIO) -> None:
    with open(os.devnull, "r+b") as nothing:
        for pipe in pipes:
            os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)


def _report_loading(watch: ImportWatch, send: Callable[[float], None]) -> None:
    """Only a process's first matches pay for imports and compilation, so no timeout counts them."""
    last = time.monotonic()
    while True:
        time.sleep(_TICK_SECONDS)
        before, last = last, time.monotonic()
        if watch.loading:
            send(last - before)
