"""auto's regret, and the agreement of all the ways to teach it."""

import copy
import itertools
import math
import pickle

import numpy as np
import pytest

import olframe
from olframe import Game
from olframe_guard import leaning
from olframe_guard.regret import RegretGuard

KINDS = [Game.max_cut, Game.gambling]


@pytest.mark.parametrize("spec", ["auto", "guard:learner=per-query"])
def test_the_conformance_checks_pass(cli, spec):
    status, out, _ = cli("check", spec)
    assert status == 0, out


@pytest.mark.parametrize(
    ("nature", "most"), [("random", 1.5), ("lure", 1.5), ("adaptive-max-cut", 1.5), ("planted", 0.25)]
)
def test_regret_against_each_nature(nature, most):
    match = olframe.play("auto", f"{nature}:n=64,rounds=6400", checkpoints=1)
    assert match.regret.upper <= min(most * math.sqrt(64 * 6400), match.certificate)
    assert match.certificate <= match.bound


@pytest.mark.parametrize("game", ["game=gambling", "game=clusters,k=3", "game=local,k=3", "game=local,r=3"])
def test_it_learns_a_planted_labeling_faster_than_its_base(game):
    nature = f"planted:{game},n=12,rounds=1000"
    base = olframe.play("lifted" if "r=3" in game else "logdet-omd", nature, checkpoints=1)
    assert olframe.play("auto", nature, checkpoints=1).regret.upper < base.regret.lower / 2


def noise(n, rounds, seed=0):
    """Coin flips at mixed stakes, with some draws, which soon wake the guard."""
    rng = np.random.default_rng(seed)
    first = rng.integers(n, size=rounds)
    items = np.column_stack([first, (first + rng.integers(1, n, size=rounds)) % n])
    return items, np.outer(rng.choice([-1, -1, -0.5, 0, 1, 1], size=rounds), [1, -1])


def rows(items, payoffs):
    return zip(map(tuple, items.tolist()), payoffs, strict=True)


def play(learner, items, payoffs):
    played = []
    for query, payoff in rows(items, payoffs):
        played.append(learner.predict(query).tolist())
        learner.update(query, payoff)
    return played


def study(learner, items, payoffs):
    for query, payoff in rows(items, payoffs):
        learner.study(query, payoff)


def batch(learner, items, payoffs):
    learner.update_many(items, payoffs, {})


def grown(kind, teach):
    """Awake at 4 items, asleep at 80 and then woken, and grown twice more."""
    learner = olframe.make_learner("auto", kind(4))
    for n, rounds in ((4, 30), (80, 900 if kind == Game.max_cut else 9000), (81, 0), (200, 50)):
        learner.grow(n)
        teach(learner, *noise(n, rounds))
    return learner


def future(learner):
    return play(learner, *noise(200, 100, seed=1)), learner.bound(), learner.certificate(), learner.details()


@pytest.mark.parametrize("kind", KINDS)
def test_every_way_of_teaching_and_copying_gives_the_same_learner(kind, monkeypatch):
    monkeypatch.setattr(leaning, "_ROWS_AT_ONCE", 100)
    expected, waiting = future(grown(kind, play)), grown(kind, batch)
    assert len(waiting.state()["backlog"]) > 50  # so the deferred rounds are put to the test
    restored = olframe.make_learner("auto", kind(200))
    restored.restore(waiting.state())
    copies = copy.deepcopy(waiting), pickle.loads(pickle.dumps(waiting))
    for learner in (waiting, grown(kind, study), restored, *copies):
        assert future(learner) == expected


def test_an_interrupted_settling_loses_no_round_and_keeps_a_bound(monkeypatch):
    learner, (items, payoffs) = olframe.make_learner("auto", Game.max_cut(70)), noise(70, 300)
    batch(learner, items, payoffs)
    undisturbed, settle, calls = copy.deepcopy(learner), RegretGuard.settle, itertools.count()

    def interrupted(*arguments):
        if next(calls) == 100:
            raise KeyboardInterrupt
        settle(*arguments)

    monkeypatch.setattr(RegretGuard, "settle", interrupted)
    with pytest.raises(KeyboardInterrupt):
        learner.bound()
    assert learner.bound() == undisturbed.bound()
    assert learner.state()["guard.played"] == 300


@pytest.mark.parametrize("kind", KINDS)
def test_the_bound_holds_as_the_game_grows(kind):
    learner, rng, earned = olframe.make_learner("auto", kind(2)), np.random.default_rng(0), 0.0
    queries, payoffs = [], []
    for n in (2, 3, 7, 12):
        learner.grow(n)
        for _ in range(500):
            queries.append(tuple(rng.permutation(n)[:2].tolist()))
            played, truth = (
                learner.predict(queries[-1]),
                2 * kind(n).outcomes([np.mod(queries[-1], 2)])[0] - 1,
            )
            payoffs.append(truth if played @ truth < 0.15 else -truth)
            earned += played @ payoffs[-1]
            learner.update(queries[-1], payoffs[-1])
        regret = kind(n).best(olframe.Totals.of(queries, payoffs)).upper - earned
        assert regret <= learner.certificate() + 1e-6 <= learner.bound() + 2e-6


def test_a_faulty_row_stops_a_batch_before_any_is_learned():
    learner, (items, payoffs) = olframe.make_learner("auto", Game.max_cut(9)), noise(9, 20)
    for wrong in [(items + 1, payoffs, {}), (items, 2 * payoffs, {}), (items, payoffs, {"time": np.ones(3)})]:
        with pytest.raises(olframe.InputError):
            learner.update_many(*wrong)
    assert learner.forecast((0, 1)).tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("layout", lambda array: array + 1, "layout is number 2"),
        ("boldness", lambda array: array + 9, "out of range"),
        ("learner.items.neighbours", lambda array: array + 9, "a neighbour that it does not hold"),
        ("learner.pairs.key", lambda array: array + 9, "names an item"),
        ("learner.model.main.weights", lambda array: array * np.nan, "not finite"),
        ("learner.items.vectors", lambda array: array[:-1], "vectors"),
    ],
)
def test_a_damaged_state_is_refused_and_changes_nothing(name, change, message):
    learner = olframe.make_learner("auto", Game.max_cut(9))
    play(learner, *noise(9, 50))
    state, before = learner.state(), learner.forecast((0, 1)).tolist()
    with pytest.raises(olframe.InputError, match=message):
        learner.restore({**state, name: change(state[name])})
    assert learner.forecast((0, 1)).tolist() == before


def test_a_game_that_cannot_fit_is_refused_at_once():
    with pytest.raises(olframe.TooLarge, match="items"):
        olframe.make_learner("auto", Game.max_cut(10**10))
