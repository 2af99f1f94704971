"""The players that commands use when the user names none. No other module of ``olframe`` names one."""

import math
from collections.abc import Callable

PREDICTOR = "auto"
LABELER = "rel-guarded"
REPLAY = "replay"

SHARED_PACKAGES = ("olframe_common", "olframe_guard")
"""The packages that built-in plugins import, whose code is therefore theirs too."""

TOURNAMENT_LEARNERS = ("logdet-ftrl", "logdet-omd", "mmw", "lifted", "rel", "per-query")
TOURNAMENT_NATURES = (
    "random:n=16,rounds=800",
    "planted:n=16,rounds=800",
    "adaptive-max-cut:n=16,rounds=800",
    "adaptive-max-cut:n=8,r=3,rounds=400",
    "star-graph:n=101",
)
TOURNAMENT_REPEATS = 3

REPLAY_LEARNERS = {
    "max-cut": ("auto", "per-query", "uniform"),
    "gambling": ("auto", "elo", "per-query", "uniform"),
    "node-labels": ("auto", "harmonic", "neighbours"),
    "sat": ("lifted", "per-query", "uniform"),
}
REPLAY_LIMITS: dict[str, Callable[[int, int, int], bool]] = {
    "harmonic": lambda n, r, rounds: n > 5000,
    "lifted": lambda n, r, rounds: _lifted_work(n, r, rounds) > 1.5e12,
}
"""Whether a learner, which plays unasked, could take minutes on so many items, items a query and rounds."""


def _lifted_work(n: int, r: int, rounds: int) -> int:
    """A round changes a matrix, with a row for each label of each half of a clause, by a rank of 2 labels."""
    halves = sum(min(math.comb(n, size), rounds * (2 - r % 2)) for size in {r // 2, r - r // 2})
    labels: int = 2 ** (r - r // 2)
    return rounds * (halves * labels) ** 2 * labels


CHECK_LEARNERS = ("uniform", "per-query")
"""The learners that ``olframe check`` plays against a Nature."""

CHECK_NATURES = (
    "adaptive-max-cut:n=8,rounds=200",
    "lure:n=8,rounds=200",
    "adaptive-max-cut:game=gambling,n=4,rounds=60",
    "adaptive-max-cut:game=clusters,n=5,k=3,rounds=60",
    "adaptive-max-cut:game=local,n=5,k=2,rounds=60",
    "adaptive-max-cut:game=local,n=4,k=2,r=3,rounds=60",
    "adaptive-max-cut:game=node-labels,graph=tree,n=12",
    "adaptive-max-cut:game=bits,n=10",
)
"""The Natures that ``olframe check`` plays against a learner."""

CHECK_REGRET_LADDERS = tuple(
    tuple(f"{nature},{size}" for size in sizes)
    for nature, *sizes in (
        ("adaptive-max-cut:game=gambling", "n=4,rounds=800", "n=8,rounds=4000"),
        ("adaptive-max-cut:game=clusters", "n=5,rounds=800", "n=8,rounds=4000"),
        ("adaptive-max-cut:game=local", "n=5,rounds=800", "n=10,rounds=4000"),
        ("adaptive-max-cut:game=local,r=3", "n=4,rounds=800", "n=6,rounds=4000"),
        ("adaptive-max-cut:graph=tree", "n=100", "n=800"),
        ("adaptive-max-cut:game=bits", "n=100", "n=800"),
        ("lure:game=max-cut", "n=8,rounds=1600", "n=8,rounds=25000"),
        (
            "adaptive-max-cut:game=max-cut",
            *("n=8,rounds=1600", "n=16,rounds=3200", "n=8,rounds=6400"),
            *("n=48,rounds=4800", "n=128,rounds=16000", "n=320,rounds=40000", "n=512,rounds=130000"),
        ),
    )
)
"""Ever larger Natures, for a claim about regret. Time that one ladder leaves goes to those after it."""

CHECK_OBLIVIOUS_LADDERS = tuple(
    tuple(f"planted:{settings},rounds={rounds}" for rounds in (200, 1600, 12800))
    for settings in ("game=gambling,n=4", "game=clusters,n=5", "game=local,n=4", "n=4", "n=8,noise=0.3")
)
"""The same for a bound in expectation."""

CHECK_MISTAKE_LADDERS = tuple(
    tuple(f"planted:{graph},n={n},noise=0" for n in (100, 800))
    for graph in ("game=bits", "graph=tree", "graph=blocks")
)
"""The same for a mistake bound, which says something only where the labels follow the graph."""
