"""Play a schedule on this machine: in this process, or in worker processes."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeAlias

from olframe.running.plan import Plan
from olframe.running.process import Dismissed, Worker
from olframe.running.schedule import Schedule
from olframe.running.shipment import Shipment
from olframe.running.tasks import Outcome, Silence, Task, perform

Deliver: TypeAlias = Callable[[Task, Outcome | Silence], None]
"""Takes a task's outcome, or the reason why there is none. It is never called twice at once."""

Pool: TypeAlias = Callable[[Schedule, float | None, Deliver], None]
"""Performs every task of a schedule, each within a timeout."""


@contextmanager
def this_process(plan: Plan) -> Iterator[Pool]:
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which the limit below must reach)
    from threadpoolctl import threadpool_limits

    def play(schedule: Schedule, timeout: float | None, deliver: Deliver) -> None:
        while task := schedule.take():
            deliver(task, perform(plan, task, passing=(KeyboardInterrupt,)))

    with threadpool_limits(1):
        yield play


@contextmanager
def processes(shipment: Shipment, count: int) -> Iterator[Pool]:
    """Each worker is fed by a thread, so Ctrl-C, which goes to the main thread, interrupts no delivery."""
    lock = threading.Lock()

    def feed(worker: Worker, schedule: Schedule, timeout: float | None, deliver: Deliver) -> None:
        with suppress(Dismissed):
            while True:
                with lock:
                    task = schedule.take(worker)
                if task is None:
                    return
                outcome = worker.perform(task, timeout)
                with lock:
                    deliver(task, outcome)

    def play(schedule: Schedule, timeout: float | None, deliver: Deliver) -> None:
        for fed in as_completed([threads.submit(feed, each, schedule, timeout, deliver) for each in workers]):
            fed.result()

    with ThreadPoolExecutor(count) as threads, ExitStack() as stack:
        workers = []
        for _ in range(count):
            workers.append(Worker(shipment))
            stack.callback(workers[-1].close)
        yield play
        list(threads.map(lambda worker: worker.close(patience=2), workers))
