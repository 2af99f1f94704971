"""Where tasks are performed. A pool takes a schedule and a timeout, and yields each task with its reply."""

import queue
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from typing import Any

from olframe.running.bundle import Bundle
from olframe.running.plan import Plan
from olframe.running.process import Workers
from olframe.running.schedule import Schedule
from olframe.running.tasks import NoReply, Reply, Task, perform

type Replies = Iterator[tuple[Task, Reply | NoReply]]
type Pool = Callable[[Schedule, float | None], Replies]


@contextmanager
def this_process(plan: Plan) -> Iterator[Pool]:
    import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which the limit below must reach)
    from threadpoolctl import threadpool_limits

    def play(schedule: Schedule, timeout: float | None) -> Replies:
        while task := schedule.take():
            yield task, perform(plan, task, passing=(KeyboardInterrupt,))

    with threadpool_limits(1):
        yield play


@contextmanager
def processes(bundle: Bundle, count: int) -> Iterator[Pool]:
    def play(schedule: Schedule, timeout: float | None) -> Replies:
        def submit(slot: int, task: Task) -> Any:
            return threads.submit(workers.perform, slot, task, timeout)

        return ((task, future.result()) for task, future in dispatch(schedule, lambda: count, submit))

    with ThreadPoolExecutor(count) as threads, closing(Workers(bundle)) as workers:
        for slot in range(count):
            workers.start(slot)
        yield play
        workers.close(patience=2)


def dispatch(
    schedule: Schedule, slots: Callable[[], int], submit: Callable[[int, Task], Any]
) -> Iterator[tuple[Task, Any]]:
    """Keep a task in every slot, and yield each with its future once that is done."""
    running: dict[int, tuple[Task, Any]] = {}
    done: queue.SimpleQueue[int] = queue.SimpleQueue()
    finished = None
    while True:
        for slot in sorted(set(range(slots())) - running.keys()):
            if not (task := schedule.take(slot)):
                break
            running[slot] = task, submit(slot, task)
            running[slot][1].add_done_callback(lambda _, slot=slot: done.put(slot))
        if finished:  # only now, so that its slot works while the match is stored
            yield finished
        if not running:
            return
        finished = None
        with suppress(queue.Empty):  # once Polars is imported, Ctrl-C ends no wait that has no time limit
            finished = running.pop(done.get(timeout=0.2))
