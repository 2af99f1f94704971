"""``bandit``: any learner under bandit feedback."""

import olframe
from olframe_bandit.exploring import bandit


@olframe.hookimpl
def olframe_learners() -> dict[str, object]:
    return {"bandit": bandit}
