"""The rules of the built-in games. Each comparator is imported when it is first needed."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from olframe.base.aliases import Floats, Ints
from olframe.comparator.totals import Best, Totals
from olframe.games.rules import Rules

if TYPE_CHECKING:
    from olframe.games.game import Game


def _two_outcomes(first: Floats) -> Floats:
    return np.stack([first, 1 - first], axis=-1)


class Local(Rules):
    """The outcome is the tuple of labels itself."""

    kind = "local"

    def shape(self, game: Game) -> tuple[int, ...]:
        return (game.k,) * game.r

    def outcomes(self, game: Game, labels: Ints) -> Floats:
        picked = np.zeros((len(labels), *game.shape))
        picked[np.arange(len(labels)), *labels.T] = 1
        return picked

    def best(self, game: Game, totals: Totals, quick: bool) -> Best:
        from olframe.comparator.labelings import best_labeling

        return best_labeling(game.n, totals, quick)


class Clusters(Rules):
    """Outcomes: the same cluster, or different ones."""

    kind = "clusters"

    def contest(self, game: Game) -> tuple[object, ...]:
        return Clusters.kind, game.r, game.k  # a cut is two clusters

    def outcomes(self, game: Game, labels: Ints) -> Floats:
        return _two_outcomes(1.0 * (labels[:, 0] == labels[:, 1]))

    def best(self, game: Game, totals: Totals, quick: bool) -> Best:
        from olframe.comparator.partitions import best_partition

        return best_partition(game.n, game.k, totals, quick)


class MaxCut(Clusters):
    """Outcomes: the same side, or cut."""

    kind = "max-cut"


class Gambling(Rules):
    """Outcomes: the first wins, or the second. The higher label wins; equal labels toss a coin."""

    kind = "gambling"

    def contest(self, game: Game) -> tuple[object, ...]:
        return self.kind, game.r  # k is the size

    def outcomes(self, game: Game, labels: Ints) -> Floats:
        return _two_outcomes((1 + np.sign(labels[:, 0] - labels[:, 1])) / 2)

    def best(self, game: Game, totals: Totals, quick: bool) -> Best:
        from olframe.comparator.rankings import best_ranking

        return best_ranking(game.n, totals, quick)


class NodeLabels(Rules):
    """Outcomes: the label -1, or +1. Only labelings that cut at most ``game.budget`` compete."""

    kind = "node-labels"
    asks_once = True

    def contest(self, game: Game) -> tuple[object, ...]:
        return NodeLabels.kind, game.r, game.k  # bits are labels on a path

    def outcomes(self, game: Game, labels: Ints) -> Floats:
        return _two_outcomes(1.0 * (labels[:, 0] == 0))

    def best(self, game: Game, totals: Totals, quick: bool) -> Best:
        from olframe.comparator.budgets import best_within_budget

        return best_within_budget(game.adjacency, game.budget, totals, quick)


class Bits(NodeLabels):
    """Vertex labels without a graph. The budget limits the switches from one bit to the next."""

    kind = "bits"
