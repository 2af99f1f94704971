"""Take a claim up through ever larger games, and say what they showed."""

import time
from collections.abc import Callable, Sequence

from olframe.checks.trial import Evidence, Ladders, NotOffered, OutOfTime, Trial
from olframe.errors import Unsupported
from olframe.players.protocols import Feedback
from olframe.players.spec import Spec

SECONDS = 10
_ADVICE = "Name a larger game with --against, or give more --seconds"


class Climb:
    """Ladders of Natures, and the processor time that is left for them. Matches are played only once."""

    def __init__(
        self, learner: Spec, ladders: Ladders, feedbacks: Sequence[Feedback], seed: int, seconds: float
    ) -> None:
        self._left = seconds
        self._ladders = [
            [Trial(learner, Spec(nature), seed, feedback, repeats=1) for nature in ladder]
            for ladder in ladders
            for feedback in feedbacks
        ]

    def ascend(self, attempt: Callable[[Trial], None]) -> bool:
        """Go up each ladder until the learner refuses, claims nothing or has used its share of the time.

        Returns whether time cut any ladder short.
        """
        hurried = False
        for at, ladder in enumerate(self._ladders):
            started = time.process_time()
            try:
                for trial in ladder:
                    trial.deadline.at = started + self._left / (len(self._ladders) - at)
                    attempt(trial)
            except Unsupported, NotOffered:
                continue
            except OutOfTime:
                hurried = True
            finally:
                self._left -= time.process_time() - started
        return hurried


def summary(found: Sequence[tuple[Trial, Evidence]], hurried: bool) -> tuple[bool, str]:
    """Whether the claim was ever at risk, and how close it came."""
    if not found:
        return False, f"it claimed nothing against an opponent that it applies to. {_ADVICE}"
    biting = [(trial, each) for trial, each in found if each.bites]
    if not biting:
        longest, last = max(found, key=lambda pair: pair[1].rounds)
        return False, (
            f"it was never below half the rounds, so it was at no real risk: {last.limit:,.1f} for "
            f"{last.rounds:,} rounds against {longest.nature_spec}. {_ADVICE}"
        )
    trial, closest = max(biting, key=lambda pair: pair[1].share)
    safe = {each.game.kind for each, _ in found} - {each.game.kind for each, _ in biting}
    return True, (
        f"{closest.what} reached {closest.share:.0%} of it, {closest.value:,.1f} of {closest.limit:,.1f}, "
        f"against {trial.nature_spec}. It was at risk up to n = {max(each.game.n for each, _ in biting):,} "
        f"and up to {max(each.rounds for _, each in biting):,} rounds"
        + f", but not in {', '.join(sorted(safe))}" * bool(safe)
        + ". Time ran out before the largest games; give more --seconds to play them" * hurried
    )
