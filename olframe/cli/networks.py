"""What ``olframe predict`` prints of a network: its clusters, or its accounts' reputations."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from olframe.cli.console import say
from olframe.cli.listing import Column
from olframe.errors import InputError

if TYPE_CHECKING:
    from olframe.predictor.model import Predictor
    from olframe.predictor.roster import Name


def cluster_columns(model: Predictor, args: argparse.Namespace) -> list[Column]:
    """A row for each item of the ``--top`` largest clusters."""
    clusters, appearances = model.clusters()[: args.top], model.appearances()
    names = [name for cluster in clusters for name in sorted(cluster, key=str)]
    return [
        Column("cluster", [at for at, cluster in enumerate(clusters, 1) for _ in cluster], "d"),
        Column("name", names),
        Column("size", [len(cluster) for cluster in clusters for _ in cluster], ",d"),
        Column("results", [appearances[name] for name in names], ",d"),
    ]


def reputation_columns(model: Predictor, names: Sequence[Name]) -> list[Column]:
    """One column for a directed network, and none for any other model."""
    if model.game != "max-cut" or not model.directed:
        return []
    try:
        reputation = model.reputation()
    except InputError as error:  # an old model's sides can still be shown
        say(f"warning: {error}")
        return []
    return [Column("reputation", [reputation[name] for name in names], ".1%")]
