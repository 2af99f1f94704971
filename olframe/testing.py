"""Run the checks of ``olframe check`` from your own tests.

>>> check("per-query", only="bound")
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from typing import Any

from olframe.base.text import printable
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
) -> None:
    """Check a learner or a Nature, given as a spec or a class, and raise AssertionError if it fails.

    ``only`` names the checks to run. ``against`` replaces the usual opponents.
    """
    __tracebackhide__ = True
    lines = []
    for verdict in run_checks(player, several(only), several(against), seed):
        for failure in verdict.failures:
            lines.append(f"{verdict.role} {verdict.player} failed the check {failure.check}")
            lines += [f"  {label}: {text}" for label, text in explain(failure)]
            lines.append(f"  to see it again: {failure.reproduce}")
    if lines:
        raise AssertionError("\n".join(map(printable, lines)))


def parametrize_with_checks(*players: SpecLike, **options: Any) -> Callable[[Any], Any]:
    """A pytest decorator that makes one test of each check on each player. ``options`` go to :func:`check`.

    Write ``@parametrize_with_checks(MyLearner)`` over ``def test_rules(check): check()``.
    """
    import pytest

    cases = [
        pytest.param(functools.partial(check, player, only=name, **options), id=f"{spec_of(player)}-{name}")
        for player in players
        for name in check_names(player)
    ]
    return pytest.mark.parametrize("check", cases)
