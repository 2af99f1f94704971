"""Run the checks of ``olframe check`` from your own tests.

>>> check("per-query", only="same-seed")
"""

import functools
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from olframe.base.text import printable
from olframe.checks.climbing import SECONDS
from olframe.checks.run import check_names, explain, run_checks
from olframe.errors import several
from olframe.players.build import SpecLike, spec_of

__all__ = ["check", "parametrize_with_checks"]


def check(
    player: SpecLike,
    *,
    only: str | Iterable[str] = (),
    against: SpecLike | Iterable[SpecLike] = (),
    seed: int = 0,
    seconds: float = SECONDS,
) -> None:
    """Check a learner or a Nature, given as a spec or a class, and raise AssertionError if it fails.

    ``only`` names the checks to run. ``against`` replaces the usual opponents. ``seconds`` is the time for
    each kind of bound in larger games. A bound that was never at risk gives a warning.
    """
    __tracebackhide__ = True
    for doubt in _doubts(player, only, against, seed, seconds):
        warnings.warn(doubt, stacklevel=2)


def _doubts(
    player: SpecLike, only: Any, against: Any = (), seed: int = 0, seconds: float = SECONDS
) -> list[str]:
    """What is to be said of the checks that neither passed nor failed. A failure raises AssertionError."""
    __tracebackhide__ = True
    lines, doubts = [], []
    for verdict in run_checks(player, several(only), several(against), seed, seconds):
        for failure in verdict.failures:
            lines.append(f"{verdict.role} {verdict.player} failed the check {failure.check}")
            lines += [f"  {label}: {text}" for label, text in explain(failure)]
            lines.append(f"  to see it again: {failure.reproduce}")
        doubts += [
            printable(f"{verdict.role} {verdict.player}, check {it.check} ({it.status}): {it.seen}")
            for it in verdict.outcomes
            if it.status in ("untested", "warning")
        ]
    if lines:
        raise AssertionError("\n".join(map(printable, lines)))
    return doubts


def parametrize_with_checks(*players: SpecLike, **options: Any) -> Callable[[Any], Any]:
    """A pytest decorator that makes one test of each check on each player. ``options`` go to :func:`check`.

    Write ``@parametrize_with_checks(MyLearner)`` over ``def test_rules(check): check()``. Where that function
    would warn, the test is skipped, with the reason.
    """
    import pytest

    def run(player: SpecLike, **settings: Any) -> None:
        __tracebackhide__ = True
        if doubts := _doubts(player, **settings):
            pytest.skip("; ".join(doubts))

    cases = [
        pytest.param(functools.partial(run, player, only=name, **options), id=f"{spec_of(player)}-{name}")
        for player in players
        for name in check_names(player)
    ]
    return pytest.mark.parametrize("check", cases)
