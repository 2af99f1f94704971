"""States that olframe 0.1.0 saved, each with its claims, a prediction and every labeling's lead by then."""

from pathlib import Path

import numpy as np
import pytest

import olframe
from enumerated import Record, against_the_lean
from olframe import Game
from omd.dense import divergence, labelings

GAMES = [Game.max_cut(4), Game.clusters(4, 3), Game.gambling(4), Game.local(3, 3)]


@pytest.mark.parametrize(("rounds", "played"), [(900, 300), (None, 300), (None, 256)])
@pytest.mark.parametrize("game", GAMES, ids=str)
def test_an_old_state_keeps_what_it_learned_and_a_true_bound(game, rounds, played):
    prefix = f"{game.kind}/{rounds}/{played}/"
    with np.load(Path(__file__).parent / "version-1" / "states.npz") as file:
        saved = {name.removeprefix(prefix): file[name] for name in file if name.startswith(prefix)}
    opened, learner = (olframe.make_learner("logdet-omd", game.replace(rounds=rounds)) for _ in range(2))
    opened.restore(saved)
    learner.restore(opened.state())
    np.testing.assert_allclose(learner.predict((0, 1)), saved["prediction"], atol=1e-9)
    if played == 300:  # after 256 rounds the next, smaller step has been paid for
        assert learner.certificate() == pytest.approx(saved["claims"][0])
        assert learner.bound() <= saved["claims"][1] + 1e-9

    # Even the divergence still to be made up, which no Nature here draws out, is covered.
    sigma, k = learner._sigma, len(learner._sigma.own)
    order = (np.argsort(saved["items"])[:, None] * k + np.arange(k)).ravel() + sigma.first
    precision = np.linalg.inv(sigma.rows(0, sigma.side)[np.ix_(order, order)])
    to_come = divergence(np.array([target for _, target in labelings(game, 1)]), precision)
    learner.update((0, 1), np.zeros(game.shape))
    assert (saved["totals"] + learner._weight * to_come / learner._step).max() <= learner.certificate()

    record = Record(game)
    for _ in record.play(learner, against_the_lean(game, 900), 300):
        assert (saved["totals"] + record.totals[-1]).max() <= learner.certificate() <= learner.bound()
