"""Algorithm 1, follow the regularised leader, and the base class for a regulariser of your own."""

import olframe
from olframe_logdet.ftrl.learners import FollowTheRegularisedLeader, MatrixMultiplicativeWeights
from olframe_logdet.ftrl.regularisers import LogDet, Regulariser, VonNeumann

__all__ = ["FollowTheRegularisedLeader", "LogDet", "MatrixMultiplicativeWeights", "Regulariser", "VonNeumann"]


@olframe.hookimpl
def olframe_learners() -> dict[str, type]:
    return {"logdet-ftrl": FollowTheRegularisedLeader, "mmw": MatrixMultiplicativeWeights}
