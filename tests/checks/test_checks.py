import re

import pytest

import olframe
from checks import rogues
from olframe import testing
from olframe.checks.run import CHECKS, run_checks
from olframe.players.registry import registry

FEW = ["adaptive-max-cut:n=6,rounds=80", "adaptive-max-cut:game=node-labels,graph=tree,n=12"]
ROGUES = [("learner", *case) for case in rogues.LEARNERS] + [("nature", *case) for case in rogues.NATURES]
BUILT_IN = sorted(
    {
        name
        for found in registry().entries.values()
        for name, entry in found.items()
        if "(olframe)" in entry.origin
    }
)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_passes(name):
    outcomes = [outcome for verdict in run_checks(name, seconds=0) for outcome in verdict.outcomes]
    assert [outcome for outcome in outcomes if outcome.status in ("failed", "warning")] == []


@pytest.mark.parametrize("player", [rogues.Sound, rogues.Weather])
def test_a_sound_player_passes_every_check(player):
    (verdict,) = run_checks(player, seconds=0)
    left = {outcome.check: outcome.status for outcome in verdict.outcomes if outcome.status != "passed"}
    vacuous = dict.fromkeys(("bound", "certificate", "mistake-bound"), "untested") | {"expected-bound": "n/a"}
    assert left == (vacuous if player is rogues.Sound else {})


@pytest.mark.parametrize(
    ("role", "check", "seen", "player"), ROGUES, ids=[case[-1].__name__ for case in ROGUES]
)
def test_a_rogue_fails_its_own_check_and_no_other(role, check, seen, player):
    (verdict,) = run_checks(player, against=FEW if role == "learner" else ())
    assert [failure.check for failure in verdict.failures] == [check]
    assert re.search(seen, verdict.failures[0].seen)
    with pytest.raises(AssertionError, match=f"failed the check {check}"):
        eval(verdict.failures[0].reproduce, {"olframe": olframe, player.__name__: player})


def test_every_check_has_a_rogue():
    elsewhere = {("learner", "expected-bound"), ("learner", "sampling")}  # in test_claims.py
    assert {case[:2] for case in ROGUES} | elsewhere == {
        (role, check.name) for role in CHECKS for check in CHECKS[role]
    }


def test_a_check_that_cannot_run_reports_what_stops_it():
    unseeded = next(player for check, _, player in rogues.LEARNERS if check == "same-seed")
    with pytest.raises(AssertionError, match="failed the check same-seed"):
        testing.check(unseeded, only="no-shared-state")


def test_a_learner_that_plays_no_game_fails_until_it_is_given_one():
    class Big(rogues.Plain):
        def __init__(self, game, rng):
            if game.n < 20:
                raise olframe.Unsupported("needs 20 items")
            super().__init__(game, rng)

    with pytest.raises(AssertionError, match=r"(?s)--against.*needs 20 items"):
        testing.check(Big)
    testing.check(Big, against="random:n=20,rounds=30")


def test_a_required_inner_learner_gets_a_stand_in_and_other_parameters_are_asked_for():
    def wrapper(game, rng, inner: olframe.LearnerFactory, size: int):
        return inner(game, rng)

    testing.check(olframe.Spec(wrapper, size=1), only="valid-moves", against=FEW)
    with pytest.raises(olframe.InputError, match="size is required"):
        testing.check(wrapper)


def test_an_object_is_refused():
    with pytest.raises(olframe.InputError, match="not an object"):
        testing.check(olframe.make_nature("random"))


@testing.parametrize_with_checks(rogues.Weather, seed=3)
def test_the_decorator_makes_a_test_of_each_check(check, request):
    assert request.node.callspec.id == f"Weather-{check.keywords['only']}"
    check()


def test_data_of_a_nature_is_not_taken_for_its_facts():
    class Hoarder(rogues.Weather):
        facts_after = 3.0

    (verdict,) = run_checks(Hoarder, only=["facts"])
    assert [outcome.status for outcome in verdict.outcomes] == ["passed"]


def test_a_failure_of_an_inner_class_is_reproduced_in_python():
    class Boaster:
        def __init__(self, game, claim: float):
            self.predict = olframe.make_learner("uniform", game).predict
            self.update, self.bound = lambda items, payoff: None, lambda: claim

    spec = olframe.Spec("lifted", base=olframe.Spec(Boaster, claim=1))
    (verdict,) = run_checks(spec, only=["bound"], against=["planted:n=5,r=3,rounds=60"])
    with pytest.raises(AssertionError, match="above the bound of 1 "):
        eval(verdict.failures[0].reproduce, {"olframe": olframe, "Boaster": Boaster})
