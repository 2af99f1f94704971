"""Bandit feedback."""

import numpy as np
import pytest

import olframe
from olframe import testing

LEANING = np.array([[0.5, 0.0], [0.2, 0.3]])


class Listener:
    def __init__(self):
        self.told, self.heard = [], []

    def predict(self, items):
        return LEANING

    def update_bandit(self, items, outcome, payoff):
        self.told.append((outcome, payoff))

    def observe(self, facts):
        self.heard.append(facts)


class Numbered:
    """Each payoff names its outcome."""

    def __init__(self, rounds: int = 4000, continues: bool = False):
        self.game, self.shown, self._continues = olframe.Game.local(3, 2, rounds=rounds), [], continues

    def present(self):
        return 0, 1

    def facts_before(self):
        return {"neutral": True, "continues": self._continues and len(self.shown) % 2 == 0}

    def reveal(self, items, prediction):
        self.shown.append(prediction)
        return np.arange(4).reshape(2, 2) / 4

    def facts_after(self):
        return {"scores": (1, 0)}


class Both:
    def __init__(self, game):
        self.shape = game.shape

    def predict(self, items):
        return np.full(self.shape, 1 / np.prod(self.shape))

    def update(self, items, payoff):
        pass

    def update_bandit(self, items, outcome, payoff):
        pass

    def bound(self):
        return 1000

    def certificate(self):
        return 999

    def expected_bound(self):
        return 1


class Exp3:
    def __init__(self, game, eta: float = 0.2):
        self.losses, self.eta = np.zeros((game.n,) * game.r + game.shape), eta

    def predict(self, items):
        weights = np.exp(self.eta * (self.losses[items].min() - self.losses[items]))
        self.prediction = weights / weights.sum()
        return self.prediction

    def update_bandit(self, items, outcome, payoff):
        self.losses[items].flat[outcome] += (1 - payoff) / 2 / self.prediction.flat[outcome]

    def state(self):
        return {"losses": self.losses}

    def restore(self, state):
        self.losses = state["losses"].copy()


@pytest.mark.parametrize("continues", [False, True])
def test_the_learner_is_told_its_draw_and_nothing_more(continues):
    learner, nature = Listener(), Numbered(continues=continues)
    match = olframe.play(learner, nature, feedback="bandit")
    outcomes, payoffs = np.transpose(learner.told)
    assert (payoffs == outcomes / 4).all()
    assert len(outcomes) == 4000
    assert 1 not in outcomes
    assert np.bincount(outcomes.astype(int)) / 4000 == pytest.approx(LEANING.ravel(), abs=0.025)
    assert learner.heard
    assert not any("scores" in facts for facts in learner.heard)
    assert (np.array(nature.shown) == LEANING).all()
    assert (match.feedback, match.payoff) == ("bandit", pytest.approx(4000 * (0.2 * 0.5 + 0.3 * 0.75)))


def test_the_draws_follow_the_seed_and_the_repeat():
    def draws(**settings):
        olframe.play(learner := Listener(), Numbered(40), feedback="bandit", **settings)
        return tuple(learner.told)

    assert len({draws(), draws(), draws(seed=1), draws(repeat=1)}) == 3


@pytest.mark.parametrize(
    ("learner", "feedback", "needed"),
    [
        (Exp3, "full", "bandit"),
        ("uniform", "bandit", "full"),
        (olframe.Spec("guard", learner=Exp3), "full", "bandit"),
        (olframe.as_local(Exp3), "full", "bandit"),
    ],
)
def test_a_learner_without_the_method_is_not_applicable(learner, feedback, needed):
    (match,) = olframe.tournament([learner], ["planted:n=4,rounds=8"], feedback=feedback)
    assert match.status == "unsupported"
    assert f"needs {needed} feedback" in match.error


def test_a_predictor_refuses_a_bandit_learner():
    with pytest.raises(olframe.Unsupported, match="needs bandit feedback"):
        olframe.Predictor(learner=Exp3).learn("a", "b", 1)


def test_each_feedback_has_its_own_claims_and_its_own_row():
    full, bandit = (olframe.play(Both, "planted:n=4,rounds=80", feedback=kind) for kind in ("full", "bandit"))
    assert (full.bound, full.certificate, full.bound_in_expectation) == (1000, 999, False)
    assert (bandit.bound, bandit.certificate, bandit.bound_in_expectation) == (1, None, True)
    shown = olframe.Results([full, bandit]).to_markdown()
    assert "Both (bandit feedback)" in shown
    assert "| E 1.0 |" in shown
    assert "in expectation" in shown
    assert "exceeded" not in shown


def test_the_checks_take_a_bandit_learner():
    testing.check(Exp3, against=["adaptive-max-cut:n=5,rounds=60", "planted:n=3,k=3,rounds=60"])


def test_a_flag_and_a_key_set_it_and_a_store_keeps_the_two_apart(cli, tmp_path):
    file = tmp_path / "bandit.toml"
    file.write_text(
        'learners = "uniform"\nnatures = "planted:n=4,rounds=8"\nfeedback = "bandit"\nout = "runs"'
    )
    assert "needs full feedback" in cli("tournament", file)[1]
    assert cli("tournament", file, "--feedback", "full")[0] == 0
    stored = {(match.feedback, match.status) for match in olframe.load_results(tmp_path / "runs")}
    assert stored == {("bandit", "unsupported"), ("full", "ok")}
    with pytest.raises(olframe.InputError, match="unknown feedback 'partial'"):
        olframe.play("uniform", "random", feedback="partial")
