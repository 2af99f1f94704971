"""State, batches, memory and bad input."""

import copy
import pickle
import tracemalloc

import numpy as np
import pytest

import olframe
from olframe import Game
from omd.dense import predictions, stream

SMALL = [Game.max_cut(9), Game.gambling(9), Game.clusters(9, 3), Game.local(9, 3)]
LARGE = [Game.max_cut(130), Game.gambling(70), Game.local(40, 3)]
small_games = pytest.mark.parametrize("game", SMALL, ids=str)
all_games = pytest.mark.parametrize("game", SMALL + LARGE, ids=str)


both = pytest.mark.parametrize("name", ["logdet-omd", "logdet-ada"])


def omd(game, name="logdet-omd"):
    return olframe.make_learner(name, game)


def frozen(learner):
    return {name: (part.shape, part.tobytes()) for name, part in learner.state().items()}


def restored(learner):
    other = omd(learner.game, learner._tuning.name)
    other.restore(learner.state())
    return other


@all_games
@pytest.mark.parametrize(
    "clone", [restored, copy.deepcopy, lambda learner: pickle.loads(pickle.dumps(learner, 5))]
)
@pytest.mark.parametrize(
    ("name", "played"), [("logdet-omd", 0), ("logdet-omd", 128), ("logdet-omd", 251), ("logdet-ada", 251)]
)
def test_a_copy_goes_on_bit_for_bit(game, clone, name, played):
    rounds, learner = list(stream(game, 600)), omd(game, name)
    predictions(learner, rounds[:played])
    other = clone(learner)
    assert predictions(other, rounds[played:]).tobytes() == predictions(learner, rounds[played:]).tobytes()
    assert (frozen(other), other.certificate()) == (frozen(learner), learner.certificate())


def test_a_grown_learner_is_restored_with_its_capacity():
    learner, other, rounds = omd(Game.gambling(2)), omd(Game.gambling(5)), list(stream(Game.gambling(5), 60))
    learner.update((0, 1), np.array([1.0, -1.0]))
    learner.grow(5)
    predictions(learner, rounds[:30])
    other.restore(learner.state())
    assert predictions(other, rounds[30:]).tobytes() == predictions(learner, rounds[30:]).tobytes()
    assert other.bound() == learner.bound()


@all_games
def test_asking_changes_nothing(game):
    asked, left_alone, rng = omd(game), omd(game), np.random.default_rng(0)
    for t, (items, payoff) in enumerate(stream(game, 300)):
        asked.predict(items)[...] = 7
        asked.predict(tuple(rng.choice(game.n, 2, replace=False)))
        if t % 50 == 0:
            getattr(asked, "scores", asked.certificate)()
            for part in asked.state().values():
                part[...] = 7
        asked.update(items, payoff)
        left_alone.update(items, payoff)
    assert frozen(asked) == frozen(left_alone)


@all_games
@pytest.mark.parametrize(
    ("name", "horizon"), [("logdet-omd", None), ("logdet-omd", 700), ("logdet-ada", None)]
)
def test_a_batch_equals_its_rows(game, name, horizon, monkeypatch):
    monkeypatch.setattr("olframe_logdet.omd.pairs._CHUNK", 150)
    game, rounds = game.replace(rounds=horizon), list(stream(game, 700))
    items, payoffs = map(np.array, zip(*rounds, strict=True))
    batched, single = omd(game, name), omd(game, name)
    assert isinstance(batched, olframe.Batched)
    batched.update_many(items[:0], payoffs[:0], {})
    batched.update_many(items[:101].astype(np.int32), payoffs[:101], {})
    assert (
        batched.play_rows(items[101:], payoffs[101:]).tolist() == predictions(single, rounds)[101:].tolist()
    )
    assert frozen(batched) == frozen(single)


@small_games
@pytest.mark.parametrize(
    "items", [(0, 9), (-1, 0), (1, 1), (8, 8), (0,), (0, 1, 2), (0, 0.5), ("a", 1), None]
)
def test_a_bad_query_is_refused(game, items):
    learner, payoff = omd(game), np.zeros(game.shape)
    learner.update((0, 1), payoff)
    before = frozen(learner)
    with pytest.raises(olframe.InputError, match="two distinct items from 0 to 8"):
        learner.predict(items)
    with pytest.raises(olframe.InputError, match="two distinct items from 0 to 8"):
        learner.update(items, payoff)
    with pytest.raises(olframe.InputError, match="items"):
        learner.update_many(np.array([items]), payoff[None], {})
    assert frozen(learner) == before


@small_games
def test_a_bad_payoff_is_refused(game):
    learner, good = omd(game), np.ones(game.shape)
    before = frozen(learner)
    for payoff in (good * 1.01, good * -np.inf, good * np.nan, good[:1], good[None], 1.0):
        with pytest.raises(olframe.InputError, match=r"within \[-1, 1\]"):
            learner.update((0, 1), payoff)
    with pytest.raises(olframe.InputError, match="nan"):
        learner.update_many(np.array([[0, 1], [1, 2]]), np.array([good, good * np.nan]), {})
    assert frozen(learner) == before


@small_games
def test_lists_and_whole_numbers_are_accepted(game):
    plain, loose = omd(game), omd(game)
    for items, payoff in stream(game, 20, noise=0):
        plain.update(items, payoff)
        loose.update(np.array(items), payoff.astype(int).tolist())
    assert frozen(plain) == frozen(loose)


@small_games
@pytest.mark.parametrize("part", ["counts", "accounts", "items", "triangle", "pending"])
def test_a_damaged_state_is_refused(game, part):
    learner = omd(game)
    predictions(learner, stream(game, 30))
    state, before = dict(learner.state()), frozen(learner)
    for damaged in ({**state, part: state[part][:-1]}, {name: state[name] for name in state if name != part}):
        with pytest.raises(olframe.InputError, match="not a state of logdet-omd"):
            learner.restore(damaged)
    assert frozen(learner) == before


@pytest.mark.parametrize("setting", ["eta=0", "eta=-0.1", "eta=1e4", "shift=0", "shift=-1", "shift=1e3"])
def test_a_setting_out_of_range_is_refused(setting):
    with pytest.raises(olframe.InputError, match=f"{setting.split('=')[0]} must be a number from"):
        olframe.make_learner(f"logdet-omd:{setting}", Game.max_cut(5))


@both
@pytest.mark.parametrize("game", [Game.local(6, 2, r=3), Game.bits(6)], ids=str)
def test_only_pairs_are_played(game, name):
    with pytest.raises(olframe.Unsupported, match=f"{name} plays pairs.*lifted"):
        omd(game, name)


@pytest.mark.parametrize(
    "game", [Game.max_cut(10**6), Game.gambling(10**12), Game.local(10**5, 4, rounds=10**6)], ids=str
)
def test_what_cannot_fit_is_refused_at_once_with_its_size(game, monkeypatch):
    monkeypatch.setenv("OLFRAME_MEMORY_GB", "1")
    with pytest.raises(olframe.TooLarge, match=r"would need .*\d GB"):
        omd(game)


def test_growth_that_cannot_fit_loses_nothing(monkeypatch):
    monkeypatch.setenv("OLFRAME_MEMORY_GB", "1")
    learner = omd(Game.max_cut(9))
    predictions(learner, stream(learner.game, 30))
    before = frozen(learner)
    with pytest.raises(olframe.TooLarge):
        learner.grow(10**6)
    assert frozen(learner) == before


@pytest.mark.parametrize(
    ("game", "seen", "row_bytes"),
    [
        (Game.max_cut(10**9, rounds=500), 700, 8),
        (Game.max_cut(5000), 700, 8),
        (Game.gambling(5000), 700, 16),
        (Game.local(2000, 4), 200, 8 * 4 * 4),
    ],
    ids=str,
)
def test_memory_follows_the_items_seen(game, seen, row_bytes):
    payoff, spacing = np.random.default_rng(0).uniform(-1, 1, game.shape), game.n // seen
    predictions(omd(game), [((0, 1), payoff)] * 3)  # kernels are loaded
    tracemalloc.start()
    try:
        learner = omd(game)
        predictions(learner, [((item * spacing, (item + 1) * spacing), payoff) for item in range(seen - 1)])
        held, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 0.5 * row_bytes * seen**2 < held < row_bytes * seen**2
    assert peak < 2 * held  # from NumPy 2.5, an array that grows in place is traced at both sizes
