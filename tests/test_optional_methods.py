"""Whatever holds another party's learner must not take its data for an optional method."""

import numpy as np
import pytest

import olframe

OPTIONAL = (
    *("bound", "certificate", "mistake_bound", "forecast", "draw_probability", "scores", "uncertainties"),
    *("observe", "grow", "state", "restore", "study", "update_many", "details"),
)


class Plain:
    def __init__(self, game):
        self.shape = game.shape

    def predict(self, items):
        return np.full(self.shape, 1 / np.prod(self.shape))

    def update(self, items, payoff):
        pass


class Hoarder(Plain):
    def __init__(self, game):
        super().__init__(game)
        vars(self).update(dict.fromkeys(OPTIONAL, 3.0))


@pytest.mark.parametrize(
    ("holder", "parameter", "nature"),
    [
        ("lifted", "base", "planted:n=5,r=3,rounds=20"),
        ("guard", "learner", "planted:n=5,rounds=20"),
        ("guard", "learner", "star-graph:n=9"),
        ("rel-guarded", "learner", "star-graph:n=9"),
    ],
)
def test_a_learner_that_holds_another(holder, parameter, nature):
    def seen(inner):
        spec = olframe.Spec(holder, **{parameter: inner})
        match, learner = (
            olframe.play(spec, nature),
            olframe.make_learner(spec, olframe.make_nature(nature).game),
        )
        offered = [name for name in OPTIONAL if hasattr(learner, name)]
        return match.payoff, match.log_loss, match.bound, match.certificate, match.details, offered

    assert seen(Hoarder) == seen(Plain)


def test_the_guard_refuses_such_a_base():
    with pytest.raises(olframe.InputError, match="must have a regret bound"):
        olframe.make_learner(olframe.Spec("guard", base=Hoarder), olframe.Game.max_cut(4))


def test_the_predictor(tmp_path):
    model = olframe.Predictor(learner=Hoarder)
    for team in range(20):
        model.learn(f"team {team}", f"team {team + 1}", scores=(1, 0), neutral=True)
    assert (model.probabilities("team 0", "team 1"), model.bound()) == ((0.5, 0, 0.5), None)
    with pytest.raises(olframe.Unsupported, match="keeps no score"):
        model.ranking()
    model.save(tmp_path / "model")
    assert olframe.Predictor.load(tmp_path / "model", Hoarder).rows == 20


class Listener(Plain):
    def observe(self, facts):
        self.heard.append(facts)


@pytest.mark.parametrize(
    ("holder", "game"),
    [
        (olframe.Spec("guard", learner=Listener), olframe.Game.max_cut(4)),
        (olframe.Spec("guard", learner=Listener), olframe.Game.bits(4)),
        (olframe.Spec("rel-guarded", learner=Listener), olframe.Game.bits(4)),
        (olframe.Spec("lifted", base=Listener), olframe.Game.local(4, 2, r=3)),
        (olframe.as_local(Listener), olframe.Game.max_cut(4)),
    ],
)
def test_every_wrapper_passes_on_what_is_observed(holder, game):
    Listener.heard = []
    olframe.make_learner(holder, game).observe({"time": 3.0})
    assert Listener.heard == [{"time": 3.0}]
