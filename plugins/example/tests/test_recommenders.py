"""These tests need the plugin installed: they find its learners through the entry point."""

import numpy as np
import pytest
from river import optim, reco

import olframe
from olframe.testing import parametrize_with_checks

LEARNERS = ("river-baseline", "river-funk-mf", "river-biased-mf")


@parametrize_with_checks(*LEARNERS)
def test_keeps_the_rules(check):
    check()


def test_predicts_what_river_predicts():
    learner = olframe.make_learner("river-baseline:rate=0.05", olframe.Game.max_cut(5))
    model = reco.Baseline(optimizer=optim.SGD(0.05))
    for items, sign in [((0, 1), 1), ((1, 2), -1), ((0, 2), -1), ((3, 1), 1)]:
        learner.predict(items)
        learner.update(items, np.array([sign, -sign], dtype=float))
        model.learn_one(*items, sign)
    same, cut = learner.predict((0, 1))
    assert same - cut == pytest.approx(model.predict_one(0, 1))


@pytest.mark.parametrize(
    ("learner", "game"),
    [("river-funk-mf", "max-cut"), ("river-biased-mf", "max-cut"), ("river-baseline", "gambling")],
)
def test_learns_a_planted_answer(learner, game):
    assert olframe.play(learner, f"planted:game={game},n=10,rounds=2000,noise=0").error_rate < 0.25


def test_order_means_nothing_in_an_undirected_game():
    learner = olframe.make_learner("river-biased-mf", olframe.Game.max_cut(4, directed=False))
    learner.predict((2, 1))
    learner.update((2, 1), np.array([1.0, -1.0]))
    assert learner.predict((1, 2)).tolist() == learner.predict((2, 1)).tolist() != [0.5, 0.5]


def test_refuses_other_games_and_bad_parameters():
    with pytest.raises(olframe.Unsupported, match="pairs"):
        olframe.make_learner("river-baseline", olframe.Game.bits(4))
    for setting in ("rate=0", "l2=-1", "factors=0"):
        with pytest.raises(olframe.InputError, match=setting.partition("=")[0]):
            olframe.make_learner(f"river-funk-mf:{setting}", olframe.Game.max_cut(4))
