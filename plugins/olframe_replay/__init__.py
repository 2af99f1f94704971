"""The Nature that replays files and frames."""

import olframe
from olframe_replay.nature import Replay


@olframe.hookimpl
def olframe_natures() -> dict[str, type]:
    return {"replay": Replay}
