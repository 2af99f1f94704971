"""``tracking``: any learner's bound, made to hold on every interval of rounds."""

import olframe
from olframe_tracking.tracking import Tracking


@olframe.hookimpl
def olframe_learners() -> dict[str, object]:
    return {"tracking": Tracking}
