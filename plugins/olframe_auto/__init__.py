"""`auto`, the default predictor, and `guard`, which holds any learner to a regret bound."""

from collections.abc import Callable
from typing import Any

import olframe


@olframe.hookimpl
def olframe_learners() -> dict[str, Callable[..., Any]]:
    from olframe_auto.learners import auto, guard

    return {"auto": auto, "guard": guard}
