"""Regret against the best labeling of each segment."""

import itertools

import numpy as np
import pytest

import olframe


class Drifting:
    """Fractional payoffs. It names a segment only once that has begun."""

    def __init__(self, starts):
        self.game, self._rng = olframe.Game.max_cut(5, rounds=64), np.random.default_rng(0)
        self.starts, self.rounds = starts, []

    def present(self):
        return tuple(self._rng.choice(5, 2, replace=False))

    def reveal(self, items, prediction):
        self.rounds.append((items, self._rng.uniform(-1, 1, 2)))
        return self.rounds[-1][1]

    def segments(self):
        return [start for start in self.starts if start < len(self.rounds)]


def best(rounds):
    return max(
        sum(payoff[int(sides[i] != sides[j])] for (i, j), payoff in rounds)
        for sides in itertools.product((0, 1), repeat=5)
    )


@pytest.mark.parametrize("starts", [[0], [3, 16, 17, 63], [5, 0, 40, 5]])
def test_it_is_what_enumeration_gives_at_every_checkpoint(starts):
    match = olframe.play("per-query", nature := Drifting(starts))
    for at in match.curve:
        edges = sorted({0, at.round, *(start for start in starts if start < at.round)})
        expected = sum(best(nature.rounds[a:b]) for a, b in itertools.pairwise(edges)) - at.payoff
        assert (at.switching_regret.lower, at.switching_regret.upper) == pytest.approx((expected, expected))
    assert match.switching_regret == match.curve[-1].switching_regret
    assert olframe.Match.from_record(match.to_record()) == match


def test_it_is_none_where_no_segment_is_named():
    assert olframe.play("uniform", "planted:n=4,rounds=8").switching_regret is None
    assert olframe.play("uniform", Drifting([])).switching_regret is None


@pytest.mark.parametrize(("starts", "message"), [([-1], "run from 0 to 63"), ([2.5], "whole numbers")])
def test_bad_segments_are_named(starts, message):
    with pytest.raises(olframe.IllegalMove, match=f"Nature Drifting gave the segments .*{message}"):
        olframe.play("uniform", Drifting(starts))


@pytest.mark.parametrize("game", ["max-cut", "gambling", "clusters", "local"])
@pytest.mark.parametrize(("rounds", "switches"), [(192, 2), (500, 6)])
def test_planted_changes_its_labeling_exactly_where_it_says(game, rounds, switches):
    spec = f"planted:game={game},n=6,rounds={rounds},noise=0,switches={switches}"
    assert olframe.make_nature(spec).segments() == [
        rounds * at // (switches + 1) for at in range(switches + 1)
    ]
    match = olframe.play("uniform", spec, checkpoints=1)
    assert match.switching_regret.lower + match.payoff == pytest.approx(rounds)
    assert match.best.upper < 0.9 * rounds


@pytest.mark.parametrize("settings", ["switches=-1", "switches=8,rounds=8", "switches=1,game=bits"])
def test_planted_refuses_switches_that_it_cannot_make(settings):
    with pytest.raises(olframe.InputError, match="switches"):
        olframe.make_nature(f"planted:{settings}")
