"""`auto`, the default predictor."""

from collections.abc import Callable
from typing import Any

import olframe


@olframe.hookimpl
def olframe_learners() -> dict[str, Callable[..., Any]]:
    from olframe_auto.learners import auto

    return {"auto": auto}
