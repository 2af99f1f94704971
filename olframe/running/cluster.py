"""A pool on a Dask cluster, through Dask's public interface.

Dask can neither stop a thread nor survive its crash, so each thread hands its matches to a worker process,
as a local pool's does.
"""

import logging
import pickle
import platform
import threading
import time
import uuid
import warnings
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from olframe.errors import InputError, OlframeError, import_extra
from olframe.players.modules import OLFRAME, digest_code, read_code
from olframe.running.bundle import Bundle
from olframe.running.pools import Pool, Replies, dispatch
from olframe.running.process import Dismissed, Workers
from olframe.running.schedule import Schedule
from olframe.running.sources import Sources
from olframe.running.tasks import NoReply, Reply, Task

CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 5


@contextmanager
def cluster(bundle: Bundle, address: str, sources: Sources) -> Iterator[Pool]:
    distributed = import_extra("distributed", "dask")
    try:
        # A client that fails on a malformed address hangs when it is collected, then prints a traceback.
        if isinstance(address, str) and not address.startswith("inproc://"):
            distributed.comm.get_address_host_port(address)
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    # If the scheduler is gone, closing logs pages of tracebacks that say no more than our error does.
    logger = logging.getLogger("distributed.client")
    with ExitStack() as leaving:
        leaving.callback(logger.setLevel, logger.level)
        leaving.callback(client.close)
        leaving.callback(logger.setLevel, logging.CRITICAL)
        yield _Submitter(client, bundle, sources).play


class _Submitter:
    """The client's side of a run."""

    def __init__(self, client: Any, bundle: Bundle, sources: Sources) -> None:
        self._client, self._sources, self._name = client, sources, f"olframe-{uuid.uuid4().hex}"
        # As a task, unlike scattered data, it is made again if the workers that hold it are lost.
        with warnings.catch_warnings(action="ignore"):  # Dask remarks on any large argument
            self._host = client.submit(_Host, _installation(), pickle.dumps(bundle), key=self._name)
        self._threads, self._counted, self._staffed = 0, 0.0, time.monotonic()
        self._submitted = 0

    def play(self, schedule: Schedule, timeout: float | None) -> Replies:
        from distributed import KilledWorker

        def submit(slot: int, task: Task) -> Any:
            self._submitted += 1
            key = f"{self._name}-{self._submitted}"
            order = pickle.dumps((key, task, timeout))
            return self._client.submit(_Host.perform, self._host, order, key=key, priority=-self._submitted)

        for task, future in dispatch(schedule, self._slots, submit):
            try:
                reply = future.result()
            except KilledWorker:  # Dask gives up on a task that saw several workers die
                reply = NoReply("every Dask worker that took this match died")
            except OlframeError:
                raise
            except Exception as error:
                raise OlframeError(f"the Dask cluster failed: {type(error).__name__}: {error}") from error
            if isinstance(reply, Reply) and reply.sources:
                self._sources.compare(reply.sources)
            yield task, reply

    def _slots(self) -> int:
        """Enough that no thread waits for a task. They are counted each second: workers come and go."""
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
        return 2 * self._threads + 1


class _Host:
    """A Dask worker's side of a run: its processes.

    It is a task's result, so Dask copies it to each worker that needs it, and drops it when the client
    leaves. That ends the processes.
    """

    def __init__(self, installation: dict[str, str], bundle: bytes) -> None:
        self._given, self._lock = (installation, bundle), threading.Lock()
        self._workers: Workers | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Host, self._given

    def _open(self) -> Workers:
        expected, bundle = self._given
        for name, found in _installation().items():
            if found != expected[name]:
                raise OlframeError(
                    f"a Dask worker has {name} {found}, and this machine has {expected[name]}; "
                    "install the same one everywhere"
                )
        workers = Workers(pickle.loads(bundle))
        weakref.finalize(self, threading.Thread(target=workers.close, args=(2,)).start).atexit = False
        return workers

    def perform(self, order: bytes) -> Reply | NoReply:
        from distributed import Reschedule, get_client, get_worker

        with self._lock:
            self._workers = self._workers or self._open()
        (key, task, timeout), address = pickle.loads(order), get_worker().address

        def wanted() -> bool:
            with suppress(Exception):  # without its scheduler, no task is wanted
                return key in get_client(timeout=_PATIENCE_SECONDS).processing([address]).get(address, ())
            return False

        try:
            reply = self._workers.perform(threading.get_ident(), task, timeout, wanted)
            # A machine that goes down may take the child first, so one death proves nothing about a player.
            if isinstance(reply, NoReply) and reply.died:
                reply = self._workers.perform(threading.get_ident(), task, timeout, wanted)
        except Dismissed:
            raise Reschedule from None
        return reply


def _installation() -> dict[str, str]:
    """What must match before anything else is unpickled: another Python's bytecode can crash this one."""
    python = ".".join(platform.python_version_tuple()[:2])
    return {"Python": python, "olframe": digest_code(OLFRAME, read_code(OLFRAME))}
