"""Guards, which hold any learner's proposals to a bound.

There are two theorems. :mod:`regret` bounds regret in the games of pairs and tuples, and :mod:`mistakes`
bounds mistakes on a graph's vertices. ``auto``, ``guard`` and ``rel-guarded`` are built on them.
"""

from collections.abc import Callable
from typing import Any

import olframe


@olframe.hookimpl
def olframe_learners() -> dict[str, Callable[..., Any]]:
    from olframe_guard.guarded import guard

    return {"guard": guard}
