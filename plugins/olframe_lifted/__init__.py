"""``lifted``: games with r > 2, reduced to pairs."""

import olframe
from olframe_lifted.lifted import Lifted


@olframe.hookimpl
def olframe_learners() -> dict[str, type]:
    return {"lifted": Lifted}
