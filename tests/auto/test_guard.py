"""The guard's bound, against learners and Natures that try to break it."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import olframe
from olframe import Game, Spec
from olframe_guard import regret

GAMES = [
    "n=8,rounds=600",
    "game=gambling,n=5,rounds=600",
    "game=clusters,n=6,k=3,rounds=600",
    "game=local,n=4,k=3,rounds=300",
    "game=local,n=4,k=2,r=3,rounds=300",
]
WIN = np.array([1.0, -1.0])


class Loser:
    """Plays the outcome that has paid least on this query."""

    def __init__(self, game):
        self.shape, self.paid = game.shape, {}

    def predict(self, items):
        paid = self.paid.get(items, np.zeros(self.shape))
        return (np.arange(paid.size) == paid.argmin()).reshape(self.shape) * 1.0

    def update(self, items, payoff):
        self.paid[items] = self.paid.get(items, 0) + payoff
        payoff[...] = 1  # which must not reach the guard's accounts


class Broken:
    def __init__(self, game):
        pass

    def predict(self, items):
        raise RuntimeError("no idea")

    def update(self, items, payoff):
        raise KeyError(items)

    forecast = predict


def answering(answer):
    class Fixed(Loser):
        def predict(self, items):
            return answer

    return Fixed


def assert_sound(match):
    """The comparator is exact at these sizes, and every checkpoint is checked."""
    for point in match.curve:
        assert point.regret.upper <= point.certificate + 1e-6 <= point.bound + 2e-6


@pytest.mark.parametrize("horizon", ["known", "hidden"])
@pytest.mark.parametrize("nature", ["planted", "lure", "adaptive-max-cut"])
@pytest.mark.parametrize("game", GAMES)
def test_a_learner_that_tries_to_lose_stays_within_the_bound(game, nature, horizon):
    assert_sound(olframe.play(Spec("guard", learner=Loser), f"{nature}:{game}", horizon=horizon))


def test_the_guard_costs_its_stated_term_and_no_more():
    nature, margin = "planted:n=8,rounds=4000,noise=0", 2 + 0.1 * math.sqrt(8 * 4000)
    alone, base, guarded = (
        olframe.play(learner, nature) for learner in (Loser, "logdet-omd", Spec("guard", learner=Loser))
    )
    assert guarded.bound == pytest.approx(base.bound + margin)
    assert base.payoff - margin - 1e-6 <= guarded.payoff < base.payoff - margin + 1
    assert alone.regret.lower > 10 * guarded.bound


def test_a_good_learner_is_left_alone():
    nature = "planted:n=8,rounds=2000"
    assert olframe.play("guard", nature).payoff > olframe.play("auto", nature).payoff - 5


class Schemer:
    """A Nature and a learner in league: it steers the lean toward a cut, and proposes the worst answer."""

    def __init__(self, game, seed, patience, stake):
        self.game, self.rng, self.patience, self.stake = game, np.random.default_rng(seed), patience, stake
        self.labels, self.round = self.rng.permutation(game.n) % game.k, 0

    def present(self):
        items = tuple(self.rng.permutation(self.game.n)[:2].tolist())
        self.round += 1
        lies = self.rng.random() < 0.2
        self.payoff = (2 * self.game.outcomes(self.labels[None, items])[0] - 1) * (-1 if lies else self.stake)
        return items

    def reveal(self, items, prediction):
        return self.payoff

    def predict(self, items):
        return np.eye(2)[self.payoff.argmax() if self.round < self.patience else self.payoff.argmin()]

    def update(self, items, payoff):
        pass


schemes = {
    "kind": st.sampled_from([Game.max_cut, Game.gambling]),
    "n": st.integers(2, 7),
    "rounds": st.integers(1, 900),
    "seed": st.integers(0, 99),
    "patience": st.integers(0, 300),
    "stake": st.sampled_from([1, 0.3]),
    "horizon": st.sampled_from(["known", "hidden"]),
}


@pytest.mark.parametrize("awake_up_to", [0, 1024], ids=["asleep", "awake"])
@given(**schemes)
def test_no_scheme_passes_the_bound(awake_up_to, kind, n, rounds, seed, patience, stake, horizon):
    schemer = Schemer(kind(n, rounds), seed, patience, stake)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(regret, "AWAKE_UP_TO", awake_up_to)
        match = olframe.play(Spec("guard", learner=lambda game: schemer), schemer, horizon=horizon)
        promised = olframe.make_learner("guard:learner=uniform", schemer.game).bound()
    assert_sound(match)
    if horizon == "known" and rounds > 8 * n:
        assert match.bound <= promised + 1e-9


def test_a_large_guard_sleeps_until_it_is_needed():
    n, rounds = 1100, 2600
    learner = olframe.make_learner(
        Spec("guard", learner=answering(np.array([0, 1]))), Game.max_cut(n, rounds)
    )
    promised, earned = learner.bound(), 0
    assert promised == pytest.approx(2.64 * math.sqrt(n * rounds) + 4, rel=1e-3)
    for _ in range(rounds):
        earned += learner.predict((0, 1)) @ WIN
        learner.update((0, 1), WIN)
    assert learner.details() == {"guard": f"awake from round {n + 2}"}  # 2t first passes 2√(nt) at n + 1
    assert rounds - earned <= learner.certificate() + 1e-6 <= learner.bound() == promised


def test_a_base_that_does_not_fit_gives_no_bound_and_says_why(monkeypatch):
    monkeypatch.setenv("OLFRAME_MEMORY_GB", "0.001")
    learner = olframe.make_learner(Spec("guard", learner=answering([0, 1])), Game.max_cut(1100))
    for _ in range(1200):
        assert learner.predict((0, 1)).tolist() == [0, 1]
        learner.update((0, 1), WIN)
    assert learner.bound() is learner.certificate() is None
    assert "needed in round 1,102 and does not fit" in learner.details()["note"]


@pytest.mark.parametrize(
    "answer",
    [None, "yes", [0.5], [2, -1], [0.7, 0.7], [math.nan, 1], [math.inf, 0], [1j, 1], [[1], [0, 1]], {}],
    ids=repr,
)
def test_nonsense_is_replaced_by_the_base(answer):
    nature = "planted:n=6,rounds=100"
    match = olframe.play(Spec("guard", learner=answering(answer)), nature)
    assert match.payoff == pytest.approx(olframe.play("logdet-omd", nature).payoff)
    assert match.details["faults"] == 100


@pytest.mark.parametrize("game", [*GAMES, "game=bits,n=12", "graph=tree,n=12"])
def test_a_learner_that_raises_is_stood_in_for_and_reported(game):
    match = olframe.play(Spec("guard", learner=Broken), f"planted:{game}")
    assert match.regret.upper <= match.bound
    assert "(RuntimeError: no idea)" in match.details["note"]


@pytest.mark.parametrize(
    "nature", ["star-graph:n=41", "adaptive-max-cut:graph=grid,n=36", "planted:game=bits"]
)
def test_the_vertex_games_have_a_mistake_bound(nature):
    for learner in ("auto", Spec("guard", learner=Loser)):
        match = olframe.play(learner, nature)
        assert match.mistakes <= match.mistake_bound


def test_another_base_may_be_named():
    nature = "lure:n=6,rounds=500"
    match = olframe.play(Spec("guard", learner=Loser, base="hedge"), nature)
    assert_sound(match)
    assert match.bound == pytest.approx(olframe.play("hedge", nature).bound + 2 + 0.1 * math.sqrt(3000))
    with pytest.raises(olframe.InputError, match="must have a regret bound"):
        olframe.make_learner("guard:base=elo", Game.gambling(4))


@pytest.mark.parametrize("spec", ["auto", "guard:learner=uniform"])
@pytest.mark.parametrize("game", [Game.max_cut(5), Game.gambling(5), Game.local(5, 2), Game.max_cut(2000)])
def test_a_callers_mistake_is_refused_and_teaches_nothing(spec, game):
    learner, payoff = olframe.make_learner(spec, game), np.ones(game.shape)
    before = learner.certificate()
    for items in [(0, game.n), (-1, 0), (1, 1), (0,), (0, 1, 2), (0.0, 1), None]:
        for call in (learner.predict, lambda items: learner.update(items, payoff)):
            with pytest.raises(olframe.InputError, match="distinct items"):
                call(items)
    for wrong in [2 * payoff, payoff * math.nan, np.ones(3), None]:
        with pytest.raises(olframe.InputError, match="a payoff is"):
            learner.update((0, 1), wrong)
    assert learner.certificate() == before


@pytest.mark.parametrize("learner", ["auto", "guard", Spec("guard", learner=Loser)])
@pytest.mark.parametrize("nature", ["planted", "adaptive-max-cut"])
def test_queries_of_one_item(learner, nature):
    match = olframe.play(learner, f"{nature}:game=local,n=3,k=4,r=1,rounds=900")
    assert match.regret.upper <= match.certificate <= match.bound + 1e-6 < 200
