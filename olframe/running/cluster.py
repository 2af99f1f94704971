"""Play a schedule on a Dask cluster.

Each Dask task hands its match to a child process, as a local pool does. So a player that hangs or kills
its process costs the cluster no worker, and its record is the same as on one machine.
"""

from __future__ import annotations

import logging
import pickle
import queue
import threading
import time
import uuid
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from olframe.errors import InputError, OlframeError, import_extra
from olframe.running.pools import Deliver, Pool
from olframe.running.process import Dismissed, Worker
from olframe.running.schedule import Schedule
from olframe.running.shipment import Shipment
from olframe.running.tasks import Outcome, Silence, Task

CONNECT_SECONDS = 10
_IDLE_SECONDS = 10
_PATIENCE_SECONDS = 5

# On a Dask worker: the child processes of each run, and of those the ones that wait for a task.
_children: dict[Worker, str] = {}
_idle: dict[Worker, threading.Timer] = {}
_lock = threading.Lock()


@contextmanager
def cluster(shipment: Shipment, address: str) -> Iterator[Pool]:
    distributed = import_extra("distributed", "dask")
    try:
        # A client that fails on a malformed address hangs when it is collected, then prints a traceback.
        if isinstance(address, str) and not address.startswith("inproc://"):
            distributed.comm.get_address_host_port(address)
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    run = _Run(distributed, client, shipment)
    try:
        yield run.play
    finally:
        # If the scheduler is gone, Dask logs pages of tracebacks that say no more than our error does.
        with distributed.utils.silence_logging_cmgr(logging.CRITICAL), client, suppress(OSError):
            if client.status == "running":  # the children also end by themselves, a little later
                client.sync(
                    client.run, _dismiss, run.name, on_error="ignore", callback_timeout=_PATIENCE_SECONDS
                )


class _Run:
    def __init__(self, distributed: Any, client: Any, shipment: Shipment) -> None:
        self.name, self._distributed, self._client = uuid.uuid4().hex, distributed, client
        # As a task, unlike scattered data, it is made again if the workers that hold it are lost.
        with warnings.catch_warnings(action="ignore"):  # Dask remarks on any large argument
            self._shipment = client.submit(bytes, pickle.dumps(shipment), key=f"olframe-shipment-{self.name}")
        self._threads, self._counted, self._staffed = 0, 0.0, time.monotonic()
        self._submitted = 0

    def play(self, schedule: Schedule, timeout: float | None, deliver: Deliver) -> None:
        running: dict[Any, Task] = {}
        retried: set[Task] = set()
        done: queue.SimpleQueue[Any] = queue.SimpleQueue()

        def submit(task: Task) -> None:
            self._submitted += 1
            key, priority = f"olframe-{self.name}-{self._submitted}", -self._submitted
            arguments = self.name, self._shipment, pickle.dumps(task), timeout
            future = self._client.submit(_perform, *arguments, key=key, priority=priority)
            running[future] = task
            future.add_done_callback(done.put)

        while True:
            while len(running) <= 2 * self._capacity() and (task := schedule.take()):
                submit(task)
            if not running:
                return
            try:
                future = done.get(timeout=1)
            except queue.Empty:
                continue
            task = running.pop(future)
            try:
                outcome = future.result()
            except self._distributed.KilledWorker:  # Dask gives up on a task that saw several workers die
                outcome = Silence("every Dask worker that took this match died")
            except OlframeError:
                raise
            except Exception as error:
                raise OlframeError(f"the Dask cluster failed: {type(error).__name__}: {error}") from error
            # A machine that goes down may take the child first, so one death proves nothing about a player.
            if isinstance(outcome, Silence) and outcome.died and task not in retried:
                retried.add(task)
                submit(task)
            else:
                deliver(task, outcome)

    def _capacity(self) -> int:
        """The cluster's threads, counted again each second: workers come and go."""
        now = time.monotonic()
        if now - self._counted > 1:
            try:
                self._threads, self._counted = sum(self._client.nthreads().values()), now
            except Exception as error:
                raise OlframeError(f"lost the Dask scheduler: {error}") from error
            if self._threads:
                self._staffed = now
            elif now - self._staffed > _PATIENCE_SECONDS:
                warnings.warn("the Dask cluster has no worker; waiting for one", stacklevel=1)
                self._staffed = float("inf")
        return self._threads


def _perform(run: str, shipment: bytes, task: bytes, timeout: float | None) -> Outcome | Silence:
    """Runs on a Dask worker."""
    from distributed import Reschedule, get_worker

    host = get_worker()
    key = host.get_current_task()

    def wanted() -> bool:  # Dask cannot stop a thread, so the thread looks whether its client has left
        return getattr(host.state.tasks.get(key), "state", "cancelled") != "cancelled"

    with _lock:
        worker = next((worker for worker in _idle if _children[worker] == run), None)
        if worker:
            _idle.pop(worker).cancel()
        else:
            worker = Worker(pickle.loads(shipment))
            _children[worker] = run
    try:
        return worker.perform(pickle.loads(task), timeout, wanted)
    except Dismissed:
        raise Reschedule from None
    finally:
        with _lock:
            if worker in _children:
                timer = _idle[worker] = threading.Timer(_IDLE_SECONDS, _retire, [worker])
                timer.daemon = True
                timer.start()


def _retire(worker: Worker) -> None:
    with _lock:
        if _idle.pop(worker, None) is None:
            return
        del _children[worker]
    worker.close(patience=2)


def _dismiss(run: str) -> None:
    """Runs on every Dask worker when a run ends."""
    with _lock:
        leaving = {worker: _idle.pop(worker, None) for worker in _children if _children[worker] == run}
        for worker in leaving:
            del _children[worker]
    for worker, idle in leaving.items():
        if idle:
            idle.cancel()
        threading.Thread(target=worker.close, args=(2 if idle else 0,)).start()
