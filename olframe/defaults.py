"""The players that commands use when the user names none. No other module of ``olframe`` names one."""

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
REPLAY_LIMITS = {"harmonic": 5000}
"""The most items on which a learner plays unasked. Past them it soon takes minutes."""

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
