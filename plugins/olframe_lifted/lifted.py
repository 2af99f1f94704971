"""Queries of more than two items, played as pairs of groups."""

import math
from collections.abc import Mapping

import attrs
import numpy as np

import olframe

_MOST_LABELS = 256
"""A pair of groups with more labels than this has more outcomes than a game may."""


@attrs.define(slots=False, eq=False)
class Lifted(olframe.Wrapper):
    """Plays r > 2 through any learner for pairs, by treating each half of a query as one item.

    A query's items are sorted and split into groups of ⌈r/2⌉ and ⌊r/2⌋, each an item of ``base``'s game with
    k^⌈r/2⌉ labels. A labeling of the items labels the groups, so ``base``'s guarantee carries over. Groups
    share nothing, even where they overlap: it takes many rounds per group to learn. In ``Game.local`` with
    r = 2 each group is one item, and this is ``base`` itself.

    >>> learner = olframe.make_learner("lifted", olframe.Game.local(50, 2, r=3, rounds=218))
    >>> learner.predict((7, 3, 20)).shape
    (2, 2, 2)
    """

    withheld = ("mistake_bound", "forecast", "draw_probability", "scores", "uncertainties")

    game: olframe.Game
    rng: np.random.Generator
    base: olframe.LearnerFactory = olframe.learner_factory("logdet-omd")  # noqa: RUF009  (it is frozen)

    def __attrs_post_init__(self) -> None:
        game = self.game
        if game.r < 2 or (game.r == 2 and game.kind != "local"):
            raise olframe.Unsupported(f"lifted is for queries of 3 or more items, and here r = {game.r}")
        if game.kind != "local":
            raise olframe.Unsupported(f"lifted plays Game.local; olframe.as_local adapts it to {game.kind}")
        self._half = (game.r + 1) // 2
        self._labels = game.k**self._half
        if self._labels > _MOST_LABELS:
            raise olframe.TooLarge(
                f"lifted would need {self._labels} labels a group; the limit is {_MOST_LABELS}"
            )
        self._grown, self._room = game, self._most_groups(game.n)
        self._groups: dict[olframe.Items, int] = {}
        try:
            inner = self.base(olframe.Game.local(self._room, self._labels, 2, game.rounds), self.rng)
        except olframe.TooLarge as error:
            raise olframe.TooLarge(
                f"lifted may meet {self._room:,} groups of {self._labels} labels, and {error}"
            ) from error
        olframe.Wrapper.__init__(self, inner)

    def _most_groups(self, n: int) -> int:
        """A round brings at most one group of each size, or two if the sizes are equal."""
        r, rounds = self.game.r, self.game.rounds or math.inf
        if r % 2 == 0:
            return int(min(math.comb(n, self._half), 2 * rounds))
        return int(min(math.comb(n, self._half), rounds) + min(math.comb(n, self._half - 1), rounds))

    def _split(self, items: olframe.Items) -> tuple[list[int], dict[olframe.Items, int]]:
        """The positions that sort the query, and its two groups' numbers. A new group takes the next."""
        query = self._grown.check_query(items)
        ascending = sorted(query)
        first, second = tuple(ascending[: self._half]), tuple(ascending[self._half :])
        unused = len(self._groups)
        one = self._groups.get(first, unused)
        other = self._groups.get(second, unused + (one == unused))
        return list(map(query.index, ascending)), {first: one, second: other}

    def predict(self, items: olframe.Items) -> olframe.Floats:
        order, groups = self._split(items)
        shape, pair = self.game.shape, tuple(groups.values())
        if max(pair) >= self._room:  # only past the horizon
            return np.full(shape, 1 / math.prod(shape))
        table = np.asarray(self.inner.predict(pair))
        if table.shape != (self._labels,) * 2:
            raise olframe.IllegalMove(
                f"lifted's base gave a prediction of shape {table.shape}, not {(self._labels,) * 2}"
            )
        prediction = np.empty(shape)
        # For odd r the smaller group has a spare axis.
        np.add.reduce(table.reshape(*shape, -1), axis=-1, out=prediction.transpose(order))
        return prediction

    def update(self, items: olframe.Items, payoff: olframe.Floats) -> None:
        order, groups = self._split(items)
        pair, payoff = tuple(groups.values()), np.asarray(payoff, dtype=np.float64)
        if payoff.shape != self.game.shape:
            raise olframe.InputError(f"a payoff has the shape {self.game.shape}, not {payoff.shape}")
        if max(pair) >= self._room:
            raise olframe.InputError(
                f"lifted has room only for the groups of {self.game.rounds:,} rounds; "
                "give the game more rounds, or rounds=None"
            )
        table = payoff.transpose(order).repeat(self._labels**2 // payoff.size)
        self.inner.update(pair, table.reshape(self._labels, self._labels))
        self._groups.update(groups)

    def details(self) -> Mapping[str, str | float | bool]:
        own = olframe.optional_method(self.inner, "details")
        return {**(own() if own else {}), "groups": len(self._groups)}

    def _grow(self, n: int) -> None:
        if n > self._grown.n:
            room = self._most_groups(n)
            self.inner.grow(room)
            self._grown, self._room = self.game.replace(n=n), room

    def _state(self) -> olframe.State:
        groups = np.full((len(self._groups), self._half), -1, dtype=np.int64)
        for group, number in self._groups.items():
            groups[number, : len(group)] = group
        return {"groups": groups, **{f"base.{name}": part for name, part in self.inner.state().items()}}

    def _restore(self, state: olframe.State) -> None:
        groups = np.asarray(state.get("groups", []))
        if groups.shape[1:] != (self._half,) or len(groups) > self._room:
            raise olframe.InputError(f"not a state of lifted in {self.game}")
        self.inner.restore({name.removeprefix("base."): state[name] for name in state if name != "groups"})
        self._groups = {tuple(row[row >= 0].tolist()): number for number, row in enumerate(groups)}
