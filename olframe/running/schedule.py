"""The order in which tasks are played."""

import math
from collections.abc import Hashable, Iterable, Mapping

from olframe.running.tasks import Reply, Task


class Schedule:
    """Longest first, so that no worker is left with a long match at the end.

    ``sizes`` estimates the work of each Nature, and a learner's pace is measured as its matches end. The
    matches on one stream (a Nature and a repeat) stay with one worker where that costs little, because a
    process remembers the best labeling of a stream.
    """

    def __init__(self, tasks: Iterable[Task], sizes: Mapping[int, float]) -> None:
        self._sizes = sizes
        streams: dict[tuple[int, int], list[Task]] = {}
        for task in tasks:
            streams.setdefault(task.pairing[1:], []).append(task)
        # Every list here is taken from its end.
        self._waiting = sorted(streams.values(), key=self._size, reverse=True)[::-1]
        self._begun: dict[Hashable, list[Task]] = {}
        self._pace: dict[int, float] = {}

    def take(self, worker: Hashable = None) -> Task | None:
        """The next task for a worker, or None when all are taken."""
        stream = self._begun.get(worker)
        if not stream:
            stream = max(filter(None, self._begun.values()), key=self._size, default=None)
            if self._waiting and not (stream and self._size(stream) > 2 * self._size(self._waiting[-1])):
                stream = self._waiting.pop()[::-1]
                stream.sort(key=lambda task: self._pace.get(task.pairing.learner, math.inf))
            if not stream:
                return None
            self._begun[worker] = stream
        return stream.pop()

    def note(self, task: Task, reply: Reply) -> None:
        if reply.match.seconds is not None:
            self._pace[task.pairing.learner] = reply.match.seconds / self._size([task])

    def _size(self, stream: list[Task]) -> float:
        return self._sizes.get(stream[0].pairing.nature, math.inf)
