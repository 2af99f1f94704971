"""Every comparator against a plain loop over all labelings."""

import itertools
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import olframe
from olframe import Game, Totals
from olframe.comparator import labelings, partitions, rankings, semidefinite

GAMES = [
    Game.max_cut(9),
    Game.clusters(6, 3),
    Game.clusters(4, 9),
    Game.local(8, 2),
    Game.local(5, 4),
    Game.local(5, 3, r=3),
    Game.local(7, 2, r=4),
    Game.local(4, 3, r=1),
    Game.gambling(6),
]


def stream(game, seed, rounds, whole):
    rng = np.random.default_rng(seed)
    items = rng.random((rounds, game.n)).argsort(axis=1)[:, : game.r]
    payoffs = rng.uniform(-1, 1, (rounds, *game.shape))
    return items, np.sign(payoffs) if whole else payoffs


def payoffs_of(game, labelings, items, payoffs):
    picked = game.outcomes(np.array(labelings)[:, items].reshape(-1, game.r))
    return picked.reshape(len(labelings), -1) @ payoffs.ravel()


def optimum(game, items, payoffs):
    if game.kind == "gambling":
        every = itertools.permutations(range(game.n))
    else:
        every = itertools.product(range(game.k), repeat=game.n)
    return payoffs_of(game, list(every), items, payoffs).max()


streams = given(seed=st.integers(0, 10**6), rounds=st.integers(1, 80), whole=st.booleans())


@pytest.mark.parametrize("game", GAMES, ids=repr)
@settings(max_examples=10)
@streams
def test_small_games_are_exact(game, seed, rounds, whole):
    items, payoffs = stream(game, seed, rounds, whole)
    best = game.best(Totals.of(items, payoffs))
    assert (best.method, best.lower) == ("exact", best.upper)
    assert best.lower == pytest.approx(optimum(game, items, payoffs))
    assert best.lower == pytest.approx(payoffs_of(game, [best.labeling], items, payoffs)[0])


@pytest.mark.parametrize("rows", [4, 4096])
@pytest.mark.parametrize("game", GAMES, ids=repr)
@settings(max_examples=10)
@streams
def test_search_and_certificate_bracket_the_optimum(game, rows, seed, rounds, whole):
    items, payoffs = stream(game, seed, rounds, whole)
    totals = Totals.of(items, payoffs)
    with (
        mock.patch.object(partitions, "is_quick", return_value=False),
        mock.patch.object(labelings, "is_quick", return_value=False),
        mock.patch.object(rankings, "_LARGEST_EXACT", 0),
        mock.patch.object(semidefinite, "most_rows", return_value=rows),
    ):
        best = game.best(totals)
    assert best.lower - 1e-9 <= optimum(game, items, payoffs) <= best.upper + 1e-9
    assert best.upper <= totals.ceiling() + 1e-9
    assert best.lower == pytest.approx(payoffs_of(game, [best.labeling], items, payoffs)[0])


def test_the_cut_certificate_meets_the_semidefinite_value():
    import cvxpy

    game = Game.max_cut(30)
    items, payoffs = stream(game, 0, 300, whole=False)
    gram = cvxpy.Variable((30, 30), PSD=True)
    same = (1 + gram[items[:, 0], items[:, 1]]) / 2
    objective = cvxpy.Maximize(same @ payoffs[:, 0] + (1 - same) @ payoffs[:, 1])
    relaxed = cvxpy.Problem(objective, [cvxpy.diag(gram) == 1]).solve(solver="CLARABEL")
    assert relaxed - 1e-5 <= game.best(Totals.of(items, payoffs)).upper <= relaxed * 1.001


def test_a_long_odd_cycle_loses_one_edge():
    pairs = np.column_stack([np.arange(41), np.roll(np.arange(41), 1)])
    best = Game.max_cut(41).best(Totals.of(pairs, np.tile([0.0, 1.0], (41, 1))))
    assert (best.lower, best.upper) == (40, 40)


@pytest.mark.parametrize("game", ["max-cut", "clusters", "local,k=3", "local,r=3", "gambling"])
def test_a_planted_labeling_without_noise_is_found(game):
    best = olframe.play("uniform", f"planted:n=60,rounds=1500,noise=0,game={game}", checkpoints=1).best
    assert best == olframe.Bracket(1500, 1500)


def test_a_stream_over_many_items_gets_a_bracket():
    best = olframe.play("uniform", "random:n=100000,rounds=20000", checkpoints=1).best
    assert 19_000 < best.lower <= best.upper <= 20_000
