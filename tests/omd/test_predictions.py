"""What logdet-omd plays, against its definition."""

import cvxpy
import numpy as np
import pytest

import olframe
from olframe import Game
from olframe_logdet.omd import projection_kernels, sigma
from omd.dense import DensePairs, DenseTables, predictions, stream, table_block

horizons = pytest.mark.parametrize("known", [True, False], ids=["known", "hidden"])


def omd(game, spec="logdet-omd"):
    return olframe.make_learner(spec, game)


def hard_then_easy(game):
    hard = [(items, np.sign(payoff - payoff.mean())) for items, payoff in stream(game, 50, noise=1)]
    return hard + 5 * list(stream(game, 10, noise=0))


_DEFINED = {}


def defined(game, steps):
    """The definition's predictions and certificate, and the factor by which its step falls."""
    if (str(game), steps) not in _DEFINED:
        dense = (DenseTables if game.kind == "local" else DensePairs)(game, steps == "adaptive")
        first, played = dense.step(1), predictions(dense, hard_then_easy(game))
        certificate = dense.weight * (dense.a / dense.step(100) + dense.costs)
        _DEFINED[str(game), steps] = played, certificate, dense.step(100) / first
    return _DEFINED[str(game), steps]


@pytest.mark.parametrize("steps", ["known", "hidden", "adaptive"])
@pytest.mark.parametrize("delayed", [False, True])
@pytest.mark.parametrize(
    "game", [Game.max_cut(9), Game.gambling(9), Game.local(6, 2), Game.local(4, 3)], ids=str
)
def test_leaving_out_unseen_items_equals_the_dense_definition(game, steps, delayed, delay):
    if delayed:
        delay()
    game, rounds = game.replace(rounds=100 if steps == "known" else None), hard_then_easy(game)
    learner = omd(game, "logdet-ada" if steps == "adaptive" else "logdet-omd")
    played, (expected, certificate, fall) = predictions(learner, rounds), defined(game, steps)
    assert steps == "adaptive" or (played == 0).any(), "the stream should reach the boundary"
    assert fall < 0.9 or steps == "known"
    np.testing.assert_allclose(played, expected, atol=1e-6)
    assert learner.certificate() == pytest.approx(certificate)


@pytest.mark.parametrize("game", [Game.max_cut(210), Game.gambling(110), Game.local(70, 3)], ids=str)
def test_a_matrix_of_several_panels_equals_the_dense_definition(game):
    rng = np.random.default_rng(0)
    order = rng.permutation(game.n).tolist()
    # A chain meets every item, and the rounds after it join distant rows.
    queries = [*zip(order[::2], order[1::2], strict=True)]
    queries += [tuple(rng.choice(order[::7], 2, replace=False).tolist()) for _ in range(140 - len(queries))]
    rounds = [(items, rng.uniform(-1, 1, game.shape)) for items in queries]
    dense = (DenseTables if game.kind == "local" else DensePairs)(game)
    np.testing.assert_allclose(predictions(omd(game), rounds), predictions(dense, rounds), atol=1e-6)


@horizons
@pytest.mark.parametrize("game", [Game.max_cut(40), Game.gambling(40), Game.local(12, 4)], ids=str)
def test_delayed_changes_equal_immediate_ones(game, known, delay):
    game, rounds = game.replace(rounds=3000 if known else None), list(stream(game, 3000))
    learner = omd(game)
    immediate = predictions(learner, rounds)
    assert learner.state()["pending"].size == 0
    delay()
    learner = omd(game)
    np.testing.assert_allclose(predictions(learner, rounds), immediate, atol=1e-9)
    predictions(learner, rounds[:1])
    assert learner.state()["pending"].size > 0


@pytest.mark.parametrize("eta", [0.1, 3])
@pytest.mark.parametrize("game", [Game.max_cut(8), *(Game.clusters(8, k) for k in (2, 3, 5))], ids=str)
def test_the_closed_form_equals_the_general_path(game, eta):
    rounds, fast = list(stream(game, 400)), omd(game, f"logdet-omd:eta={eta},shift=0.3")
    factory = olframe.learner_factory(f"logdet-omd:eta={eta * game.k / 2},shift=0.3")
    general = omd(game, olframe.as_local(factory))
    np.testing.assert_allclose(predictions(fast, rounds), predictions(general, rounds), atol=1e-9)
    assert fast.certificate() == pytest.approx(general.certificate())
    assert fast.bound() < general.bound()


def projected(k, seed):
    """J for a block that is far from feasible, and the learner's projection."""
    rng = np.random.default_rng(seed)
    block = table_block(rng.dirichlet(np.full(k * k, 0.3 + seed)).reshape(k, k))
    noise = rng.normal(size=block.shape) / k / (1 + 3 * seed)
    block = (np.eye(2 * k) + noise) @ block @ (np.eye(2 * k) + noise).T
    blocks, vectors, *rest = projection_kernels.work_arrays(k)
    blocks[projection_kernels.J], vectors[projection_kernels.P] = np.linalg.inv(block), block[:k, k:].ravel()
    assert projection_kernels.project(0.8, blocks, vectors, *rest)
    return np.linalg.inv(block), vectors[projection_kernels.P].reshape(k, k)


@pytest.mark.parametrize("k", [2, 3, 6])
def test_the_projection_agrees_with_cvxpy(k):
    inverse, played = projected(k, seed=0)
    p = cvxpy.Variable((k, k), nonneg=True)
    rows, columns = cvxpy.diag(cvxpy.sum(p, axis=1)), cvxpy.diag(cvxpy.sum(p, axis=0))
    block = 0.8 * np.eye(2 * k) + k * cvxpy.bmat([[rows, p], [p.T, columns]])
    objective = cvxpy.Minimize(cvxpy.trace(inverse @ block) - cvxpy.log_det(block))
    cvxpy.Problem(objective, [cvxpy.sum(p) == 1]).solve(solver="CLARABEL")
    np.testing.assert_allclose(played, p.value, atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("k", [2, 4, 8, 9, 16, 27])
def test_the_projection_is_optimal_with_any_number_of_labels(k, seed):
    inverse, p = projected(k, seed)
    gradient = inverse - np.linalg.inv(table_block(p))
    slope = gradient.diagonal()[:k, None] + gradient.diagonal()[k:] + 2 * gradient[:k, k:]
    assert p.min() >= 0
    assert p.sum() == pytest.approx(1, abs=1e-14)
    assert k * ((p * slope).sum() - slope.min()) < 1e-8  # the duality gap


@pytest.mark.parametrize(
    "game", [Game.max_cut(12, directed=False), Game.max_cut(120, directed=False)], ids=str
)
def test_an_undirected_pair_has_one_answer(game):
    learner = omd(game)
    for items, payoff in stream(game, 500):
        assert learner.predict(items).tolist() == learner.predict(items[::-1]).tolist()
        learner.update(items, payoff)


@pytest.mark.parametrize(
    ("game", "turn"),
    [(Game.gambling(7), np.flip), (Game.local(7, 3), np.transpose)],
    ids=["gambling", "local"],
)
def test_swapping_a_pair_swaps_its_outcomes(game, turn):
    rounds = list(stream(game, 200))
    swapped = predictions(omd(game), [(items[::-1], turn(payoff)) for items, payoff in rounds])
    np.testing.assert_allclose([turn(p) for p in swapped], predictions(omd(game), rounds), atol=1e-9)


def test_a_long_match_does_not_drift():
    """With a fixed step, a round changes Σ⁻¹ only at its pair: elsewhere it stays exactly 0."""
    n, rng = sigma.PANEL + 10, np.random.default_rng(0)
    first = rng.integers(n, size=100_000)
    sides = rng.choice([-1.0, 1.0], n)
    items = np.column_stack([first, (first + rng.integers(1, 4, len(first))) % n])
    learner = omd(Game.max_cut(n), "logdet-omd:eta=0.1")
    learner.update_many(items, np.outer(sides[items].prod(axis=1), [1, -1]), {})
    order = learner.state()["items"]
    precision = np.linalg.inv(learner._sigma.rows(0, n)[:, :n])
    distance = np.abs(np.subtract.outer(order, order))
    assert np.abs(precision[(distance > 3) & (distance < n - 3)]).max() < 1e-10


def test_the_sign_of_a_score_is_the_side_in_each_component():
    rng = np.random.default_rng(0)
    learner, sides = omd(Game.max_cut(45, 2000)), rng.choice([-1, 1], 45)
    for _ in range(2000):
        i, j = (rng.choice(20, 2, replace=False) + 20 * rng.integers(2)).tolist()
        same = sides[i] * sides[j] * (1 if rng.random() > 0.1 else -1)
        learner.update((i, j), np.array([same, -same]))
    agreement = np.sign(learner.scores()) * sides
    assert [abs(part.sum()) for part in np.split(agreement, [20, 40])] == [20, 20, 0]


def test_scores_rank_the_teams():
    rng = np.random.default_rng(0)
    learner, strength = omd(Game.gambling(10, 2000)), rng.permutation(10)
    assert learner.scores().tolist() == [0] * 10
    for _ in range(2000):
        i, j = rng.choice(10, 2, replace=False).tolist()
        learner.update((i, j), np.sign(strength[i] - strength[j]) * np.array([1, -1]))
    assert learner.scores().argsort().tolist() == strength.argsort().tolist()
