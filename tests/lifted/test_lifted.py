import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import olframe
from olframe import Game
from omd.dense import predictions, stream


class Counter:
    """A third party's learner, with only the two required methods: it follows each pair's best outcome."""

    def __init__(self, game, rng):
        self.game, self.sums = game, {}

    def predict(self, items):
        assert len(set(items)) == 2
        assert all(0 <= item < self.game.n for item in items)
        sums = self.sums.get(items, np.zeros(self.game.shape))
        best = sums == sums.max()
        return (best / best.sum()).tolist()

    def update(self, items, payoff):
        self.sums[items] = self.sums.get(items, 0) + payoff
        payoff[...] = 0


def lifted(game, **params):
    return olframe.make_learner(olframe.Spec("lifted", **params), game)


@pytest.mark.parametrize("nature", ["random", "planted", "lure", "adaptive-max-cut"])
@pytest.mark.parametrize("horizon", ["known", "hidden"])
@settings(max_examples=8)
@given(
    shape=st.sampled_from([(2, 3), (2, 4), (2, 5), (3, 3)]),
    spare=st.integers(0, 2),
    rounds=st.integers(1, 500),
    seed=st.integers(0, 1000),
)
def test_regret_is_within_the_certificate_and_that_within_the_bound(
    nature, horizon, shape, spare, rounds, seed
):
    k, r = shape
    spec = f"{nature}:game=local,n={r + spare},k={k},r={r},rounds={rounds}"
    match = olframe.play("lifted", spec, seed=seed, horizon=horizon, checkpoints=2)
    assert match.regret.exact
    for point in match.curve:
        assert point.regret.upper <= point.certificate <= point.bound


@pytest.mark.parametrize("r", [3, 4, 5])
def test_it_learns_a_hidden_labeling(r):
    match = olframe.play("lifted", f"planted:game=local,n=6,r={r},rounds=3000,noise=0")
    assert match.error_rate < 0.1


@pytest.mark.parametrize(("k", "r"), [(2, 3), (3, 3), (2, 4), (2, 5)])
def test_every_order_of_a_query_is_the_same_query(k, r):
    rng = np.random.default_rng(0)
    learner, items = lifted(Game.local(9, k, r), base=Counter), rng.permutation(9)[:r]
    payoff = rng.uniform(-1, 1, (k,) * r)
    kept = payoff.copy()
    learner.update(tuple(items), payoff)
    assert (payoff == kept).all()
    for order in itertools.permutations(range(r)):
        best = payoff.transpose(order) == payoff.max()
        np.testing.assert_allclose(learner.predict(tuple(items[list(order)])), best)


def test_it_is_the_base_on_the_groups():
    game, rounds = Game.local(5, 2, 3, rounds=100), list(stream(Game.local(5, 2, 3), 100))
    groups = [*itertools.combinations(range(5), 2), *itertools.combinations(range(5), 1)]
    learner, base = lifted(game), olframe.make_learner("logdet-omd", Game.local(15, 4, rounds=100))
    for items, payoff in rounds:
        (a, b, c), order = sorted(items), np.argsort(items)
        pair = groups.index((a, b)), groups.index((c,))
        expected = base.predict(pair).reshape(2, 2, 2, 2).sum(axis=3)
        np.testing.assert_allclose(learner.predict(items).transpose(order), expected, atol=1e-9)
        learner.update(items, payoff)
        base.update(pair, np.kron(payoff.transpose(order).reshape(4, 2), [1, 1]))
    assert (learner.bound(), learner.certificate()) == pytest.approx((base.bound(), base.certificate()))


def test_a_base_without_a_guarantee_gives_none():
    match = olframe.play(
        olframe.Spec("lifted", base=Counter), "planted:game=local,n=5,r=3,rounds=300,noise=0"
    )
    assert (match.bound, match.certificate) == (None, None)
    assert match.error_rate < 0.05
    assert not isinstance(lifted(Game.local(5, 2, 3), base=Counter), olframe.Stateful | olframe.Growing)


def test_a_dotted_key_reaches_the_base():
    learner = olframe.make_learner("lifted:base.eta=0.25", Game.local(4, 2, 4, rounds=100))
    assert learner.bound() == pytest.approx(6 * 3 * math.log(1 + 1 / 0.8) / 0.25 + 100 * 1.06 * 0.25)


@pytest.mark.parametrize("r", [3, 4, 5])
def test_only_groups_that_occur_take_room(r):
    learner, payoff = lifted(Game.local(10**6, 2, r, rounds=10)), np.eye(1, 2**r).reshape((2,) * r)
    for t in range(10):
        learner.predict(tuple(range(1000, 1000 + r)))
        assert learner.details()["groups"] == 2 * t
        learner.update(tuple(range(t * r, t * r + r)), payoff)
    assert learner.predict(tuple(range(r))).argmax() == 0
    np.testing.assert_allclose(learner.predict(tuple(range(500, 500 + r))), 0.5**r)
    with pytest.raises(olframe.InputError, match="groups of 10 rounds"):
        learner.update(tuple(range(500, 500 + r)), payoff)


@pytest.mark.parametrize("r", [3, 4])
def test_a_restored_learner_goes_on_bit_for_bit(r):
    game = Game.local(8, 2, r)
    learner, other, rounds = lifted(game.replace(n=4)), lifted(game), list(stream(game, 200))
    learner.grow(8)
    predictions(learner, rounds[:70])
    other.restore(learner.state())
    other.predict(tuple(range(8 - r, 8)))
    assert predictions(other, rounds[70:]).tobytes() == predictions(learner, rounds[70:]).tobytes()
    assert other.bound() == learner.bound()


def test_on_pairs_it_is_its_base():
    nature = "planted:game=local,n=7,k=3,rounds=200"
    ours, base = olframe.play("lifted", nature), olframe.play("logdet-omd", nature)
    assert (ours.payoff, ours.bound) == pytest.approx((base.payoff, base.bound))


@pytest.mark.parametrize("game", [Game.max_cut(5), Game.gambling(5), Game.bits(5)], ids=str)
def test_games_of_two_outcomes_are_not_for_it(game):
    with pytest.raises(olframe.Unsupported, match="3 or more"):
        lifted(game)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (Game.local(5000, 2, 3, rounds=20_000), r"25,000 groups of 4 labels.* would need [\d.]+ GB"),
        (Game.local(10**6, 2, 5), r"groups of 8 labels.* would need .* GB"),
        (Game.local(5, 20, 3), "400 labels a group"),
    ],
)
def test_what_cannot_fit_is_refused_at_once(game, message, monkeypatch):
    monkeypatch.setenv("OLFRAME_MEMORY_GB", "1")
    with pytest.raises(olframe.TooLarge, match=message):
        lifted(game)


@pytest.mark.parametrize("items", [(0, 1), (0, 1, 1), (0, 1, 5), (-1, 0, 1), (0, 1, 2.5), None])
def test_a_bad_query_is_refused(items):
    with pytest.raises(olframe.InputError, match="3 distinct items from 0 to 4"):
        lifted(Game.local(5, 2, 3)).predict(items)


@pytest.mark.parametrize("payoff", [np.zeros((4, 2)), np.full((2, 2, 2), 2.0)])
def test_a_bad_payoff_is_refused(payoff):
    learner = lifted(Game.local(5, 2, 3))
    with pytest.raises(olframe.InputError, match="payoff"):
        learner.update((0, 1, 2), payoff)
    assert learner.details()["groups"] == 0
