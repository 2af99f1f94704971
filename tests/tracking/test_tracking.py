"""Regret on every interval, by enumeration."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import olframe
from enumerated import Record, against_the_lean
from olframe import Game, Spec
from olframe_tracking.betting import Bets, greatest_lead
from olframe_tracking.blocks import Blocks


def played(learner, game, rounds, stretch):
    record = Record(game)
    list(record.play(learner, against_the_lean(game, stretch), rounds))
    return record


@pytest.mark.parametrize(
    ("spec", "game"),
    [
        ("tracking", Game.max_cut(4, 120)),
        ("tracking", Game.gambling(3)),
        ("tracking:base=logdet-omd", Game.local(3, 2)),
        ("tracking:base=hedge", Game.local(4, 2, r=3, rounds=50)),  # play goes past the horizon
    ],
    ids=str,
)
def test_every_interval_is_within_its_certificate_and_that_within_its_bound(spec, game):
    learner = olframe.make_learner(spec, game)
    record = played(learner, game, 120, stretch=40)
    for stop in range(121):
        for start in range(stop + 1):
            claims = learner.interval_certificate(start, stop), learner.interval_bound(start, stop)
            assert record.regret(start, stop) <= claims[0] + 1e-9 <= claims[1] + 2e-9


def test_the_bound_holds_on_intervals_where_the_base_alone_breaks_it():
    game, side = Game.max_cut(4, 4096), np.array([0.9, -0.8])

    def turncoat(t):
        return (0, 1), lambda prediction: side if t < 3072 else -side

    learner, ours, alone = olframe.make_learner("tracking:base=hedge", game), Record(game), Record(game)
    for t in ours.play(learner, turncoat, 4096):
        if t % 64 == 0:
            assert ours.regret() <= learner.certificate() <= learner.bound()
    list(alone.play(olframe.make_learner("hedge", game), turncoat, 4096))
    ends = range(0, 4097, 64)
    for start, stop in ((start, stop) for start in ends for stop in ends if start < stop):
        certificate = learner.interval_certificate(start, stop)
        assert ours.regret(start, stop) <= certificate <= learner.interval_bound(start, stop)
    assert alone.regret(3072, 4096) > 2 * learner.interval_bound(3072, 4096)


@given(unit=st.integers(1, 9), start=st.integers(0, 3000), length=st.integers(0, 3000))
def test_an_interval_is_a_few_blocks(unit, start, length):
    blocks, stop = Blocks(unit), start + length
    found = list(blocks.within(start, stop))
    firsts = [(number + (level > 0)) * blocks.length(level) for level, number in found]
    covered = [
        t
        for first, (level, _) in zip(firsts, found, strict=True)
        for t in range(first, first + (unit << level))
    ]
    assert covered == list(range(-(-start // unit) * unit, stop // unit * unit))
    assert sum(math.sqrt(unit << level) for level, _ in found) <= 5 * math.sqrt(length)
    started = (unit << level for t in range(max(stop, 1)) for level in blocks.starting(t))
    assert blocks.total_length(stop) == sum(started)


@pytest.mark.parametrize("edge", [0, 0.02, 0.3])
def test_no_expert_gains_more_than_its_stake_allows(edge):
    """Nature pays the expert with the less weight, and now and then the poor one whatever its weight."""
    rng, bets, leads, most = np.random.default_rng(0), Bets(), np.zeros(2), 0
    bets.seat(0, 1)
    bets.seat(1, 999)
    for t in range(1, 3001):
        weights = bets.weights()
        payoff = np.array([1, -1] if weights[0] < 0.5 or rng.random() < edge else [-1, 1])
        bets.settle(payoff - weights @ payoff)
        leads += payoff - weights @ payoff
        most = max(most, leads[0] / greatest_lead(t, 0.001), leads[1] / greatest_lead(t, 0.999))
    assert bets._wealth.sum() == pytest.approx(1000)
    assert 0.3 < most <= 1


def test_it_follows_a_world_that_changes():
    nature = "planted:n=16,rounds=6000,switches=9"
    ours, base = (olframe.play(name, nature, checkpoints=1) for name in ("tracking", "logdet-ada"))
    assert ours.switching_regret.upper < 0.7 * base.switching_regret.lower
    assert ours.regret.upper <= ours.certificate <= ours.bound


class Listener:
    """Plays the outcome that the fact ``neutral`` names."""

    def __init__(self, game):
        self.neutral = False

    def observe(self, facts):
        self.neutral = facts["neutral"]

    def predict(self, items):
        return np.eye(2)[int(self.neutral)]

    def update(self, items, payoff):
        assert payoff.tolist() == [1, -1]
        payoff[...] = 0

    def bound(self):
        return None


def test_every_copy_has_the_facts_and_a_payoff_of_its_own():
    learner = olframe.make_learner(Spec("tracking", base=Listener), Game.gambling(2))
    for t in range(20):
        learner.observe({"neutral": t % 2})
        assert learner.predict((0, 1))[t % 2] == pytest.approx(1)
        learner.update((0, 1), np.array([1.0, -1.0]))
    assert learner.bound() is learner.certificate() is learner.interval_bound(0, 8) is None


def test_what_it_cannot_track_is_refused():
    with pytest.raises(olframe.InputError, match="must have a regret bound"):
        olframe.make_learner("tracking:base=elo", Game.gambling(4))
    with pytest.raises(olframe.Unsupported, match="each comes once"):
        olframe.make_learner("tracking:base=per-query", Game.bits(4))
    with pytest.raises(olframe.Unsupported, match="bandit feedback"):
        olframe.make_learner("tracking:base=logdet-bandit", Game.max_cut(4))


def test_a_callers_mistake_teaches_nothing():
    learner = olframe.make_learner("tracking", Game.max_cut(3))
    played(learner, learner.game, 10, stretch=10)
    before = learner.certificate()
    for call, *arguments in [
        (learner.predict, (0, 3)),
        (learner.update, (1, 1), [1, -1]),
        (learner.update, (0, 1), [2, 0]),
        *((learner.interval_bound, *ends) for ends in [(0, 11), (-1, 5), (6, 5), (0.5, 5)]),
    ]:
        with pytest.raises(olframe.InputError):
            call(*arguments)
    assert learner.certificate() == before
