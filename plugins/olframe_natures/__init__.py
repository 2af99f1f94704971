"""Natures that generate their own streams, in every game."""

import olframe
from olframe_natures.adaptive import Adaptive
from olframe_natures.coins import Coins
from olframe_natures.lure import Lure
from olframe_natures.planted import Planted


@olframe.hookimpl
def olframe_natures() -> dict[str, type]:
    return {"random": Coins, "planted": Planted, "lure": Lure, "adaptive-max-cut": Adaptive}
