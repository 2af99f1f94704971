"""What logdet-ada, tracking and the bandits cost a round, beside logdet-omd, in processor time."""

import math
import time
from collections.abc import Iterator
from typing import Any

import olframe
from benchmarks.baseline import record
from benchmarks.common import print_table

LEARNERS = "logdet-omd", "logdet-ada", "tracking", "logdet-bandit", "bandit"


def seconds(name: str, nature: str) -> float:
    """The least time a round, on recorded rounds. A bandit is shown its likelier outcome's payoff."""
    game, rounds = record("uniform", nature)
    times = []
    for _ in range(3):
        learner: Any = olframe.make_learner(name, game)
        is_bandit, start = hasattr(learner, "update_bandit"), time.process_time()
        for items, payoff in rounds:
            prediction = learner.predict(items)
            if is_bandit:
                outcome = int(prediction[1] > prediction[0])
                learner.update_bandit(items, outcome, payoff.item(outcome))
            else:
                learner.update(items, payoff)
        times.append(time.process_time() - start)
    return min(times) / len(rounds)


def rows() -> Iterator[list[str]]:
    for n, rounds in ((32, 3200), (32, 32_000), (32, 320_000), (256, 25_600)):
        each = {name: seconds(name, f"planted:n={n},rounds={rounds},switches=9") for name in LEARNERS}
        ratio, copies = each["tracking"] / each["logdet-ada"], math.log2(rounds / n) + 2
        times = (f"{took * 1e6:.1f} µs" for took in each.values())
        yield [f"{n}", f"{rounds:,}", *times, f"{ratio:.0f}×", f"{copies:.0f}"]


if __name__ == "__main__":
    with olframe.one_blas_thread():
        names = (f"`{name}`" for name in LEARNERS)
        print_table(["n", "T", *names, "`tracking` over its base", "log₂(T/n) + 2"], rows())
