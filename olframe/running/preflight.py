"""Build the players once before any match, to find a bad parameter and the size of each game."""

from collections.abc import Iterable, Sequence

from olframe.engine.match import Match
from olframe.errors import InputError
from olframe.running.plan import Pairing, Plan
from olframe.running.pools import Pool
from olframe.running.schedule import Schedule
from olframe.running.tasks import Reply, Task

SECONDS = 10
"""A player that takes longer to build is left for its matches to judge."""


def preflight(plan: Plan, pairings: Sequence[Pairing], pool: Pool) -> dict[int, Match]:
    """The game of each Nature that could be built, as an unplayed match. Raises InputError on misuse."""

    def build(tasks: Iterable[Task]) -> dict[Pairing, Match]:
        built = {}
        for task, reply in pool(Schedule(tasks, {}), min(plan.timeout or SECONDS, SECONDS)):
            if isinstance(reply, Reply):
                if reply.misuse:
                    raise InputError(reply.match.error)
                built[task.pairing] = reply.match
        return built

    first, natures = plan.repeats[0], sorted({pairing.nature for pairing in pairings})
    built = build(Task(Pairing(0, nature, first), "nature") for nature in natures)
    games = {pairing.nature: match for pairing, match in built.items() if match.status == "ok"}
    smallest: dict[object, int] = {}
    for nature in sorted(games, key=lambda nature: games[nature].n or 0):
        smallest.setdefault((games[nature].game, games[nature].r), nature)
    # A learner with no parameter set has no bad one. Each other is tried until it finds a game to play.
    learners = sorted({pairing.learner for pairing in pairings if plan.learners[pairing.learner].params})
    for nature in smallest.values():
        built = build(Task(Pairing(learner, nature, first), "learner") for learner in learners)
        learners = [pairing.learner for pairing, match in built.items() if match.status == "unsupported"]
    return games
