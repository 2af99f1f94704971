from __future__ import annotations

import enum
import os
import subprocess
import sys
from pathlib import Path
from typing import Literal

import attrs
import networkx
import numpy as np
import pytest

import olframe
from olframe import Game, Spec

GAME = Game.max_cut(4)


@attrs.define
class Typed:
    game: olframe.Game
    rng: np.random.Generator
    count: int = 1
    rate: float | None = None
    flag: bool = False
    mode: Literal["fast", "slow"] = "fast"
    pair: tuple[str, str] = ("a", "b")
    file: Path | None = None
    inner: olframe.LearnerFactory | None = None

    def predict(self, items):
        return self.rng.dirichlet([1, 1])

    def update(self, items, payoff):
        pass


class Plain(Typed):
    def __init__(self, size=3, anything=None):
        self.size, self.anything = size, anything


@pytest.fixture(autouse=True)
def _registered(fresh_registry):
    class Plugin:
        @olframe.hookimpl
        def olframe_learners(self):
            return {"typed": Typed, "plain": Plain}

    olframe.load_plugin(Plugin())


def test_a_spec_splits_at_the_first_colon_and_only_at_commas_before_a_key():
    spec = Spec("replay:file=C:/a,b.csv,items=x,y, time = t")
    assert (spec.name, spec.params) == ("replay", {"file": "C:/a,b.csv", "items": "x,y", "time": "t"})


def test_values_take_their_parameters_types():
    made = olframe.make_learner("typed:count=1e3,rate=2,flag=True,mode=slow,pair=x,y,file=f.csv", GAME)
    assert attrs.astuple(made, recurse=False)[2:8] == (1000, 2.0, True, "slow", ("x", "y"), Path("f.csv"))
    plain = olframe.make_learner("plain:size=5,anything=0.5", GAME)
    assert (plain.size, plain.anything) == (5, 0.5)


@pytest.mark.parametrize(
    "spec",
    [
        "typed:inner=typed,inner.count=7",
        "typed:inner=typed:count=7",
        Spec(Typed, inner=Spec(Typed, count=7)),
        Spec("typed", inner=Typed, **{"inner.count": 7}),
    ],
)
def test_a_dotted_key_reaches_the_inner_learner(spec):
    assert olframe.make_learner(spec, GAME).inner(GAME, np.random.default_rng(0)).count == 7


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("typd", r"did you mean 'typed'.*valid choices: .*uniform"),
        ("typed:cuont=1", r"did you mean 'count'.*valid choices: count, file, flag"),
        ("typed:game=x", "unknown parameter 'game'"),
        ("typed:count=1.5", "count: expected a whole number, got '1.5'"),
        ("typed:rate=nan", "expected a number or none"),
        ("typed:flag=maybe", "true or false"),
        ("typed:mode=quick", "one of fast, slow"),
        ("typed:pair=a", "pair: expected"),
        ("typed:count.x=1", "unknown parameter 'count.x'"),
        ("typed:inner=nope", "unknown learner 'nope'"),
        ("typed:inner=typed,inner.cuont=1", "did you mean 'count'"),
        ("typed:inner.count=1", "name the inner learner"),
        ("typed:count", "expected key=value"),
        ("typed:count=1,count=2", "count twice"),
        ("plain:size=big", "a whole number"),
        (Spec("typed", count=True), "a whole number"),
        (dict, "not a learner"),
    ],
)
def test_a_bad_spec_lists_what_is_valid(spec, message):
    with pytest.raises(olframe.InputError, match=message):
        olframe.make_learner(spec, GAME)


def test_a_learners_seed_depends_on_its_own_spec_alone():
    def draw(spec, seed=0):
        return olframe.make_learner(spec, GAME, seed).predict((0, 1))[0]

    assert draw("typed:count=2,flag=true") == draw(Spec("typed", flag=True, count=2))
    assert len({draw("typed"), draw("typed", 1), draw("typed:count=2")}) == 3


def test_as_local_pulls_payoffs_back_and_pushes_distributions_forward():
    seen = []

    @attrs.define
    class Corner:
        game: Game
        weight: float = 0.0

        def predict(self, items):
            table = np.zeros(self.game.shape)
            table[0, 0], table[2, 1] = 1 - self.weight, self.weight
            return table

        def update(self, items, payoff):
            seen.append(payoff.tolist())

    learner = olframe.make_learner(Spec(olframe.as_local(Corner), weight=0.5), Game.gambling(3))
    assert learner.predict((0, 1)).tolist() == [0.75, 0.25]
    learner.update((0, 1), np.array([1.0, -1.0]))
    assert seen == [[[0, -1, -1], [1, 0, -1], [1, 1, 0]]]
    assert not isinstance(learner, olframe.Bounded)
    assert isinstance(olframe.make_learner("hedge", Game.gambling(3)), olframe.Bounded)


class Lopsided:
    """A learner for Game.local to which (i, j) and (j, i) are different queries."""

    def __init__(self):
        self.paid = {}

    def predict(self, items):
        weights = np.exp(self.paid.get(items, np.zeros((2, 2))))
        return weights / weights.sum()

    def update(self, items, payoff):
        self.paid[items] = payoff


@pytest.mark.parametrize("directed", [True, False])
def test_as_local_answers_both_orders_alike_in_an_undirected_game(directed):
    learner = olframe.make_learner(olframe.as_local(Lopsided), Game.max_cut(3, directed=directed))
    learner.update((2, 0), np.array([1.0, -1.0]))
    assert learner.predict((2, 0))[0] > 0.8
    assert (learner.predict((0, 2)).tolist() == learner.predict((2, 0)).tolist()) != directed


def test_as_local_names_the_shape_that_it_expects():
    with pytest.raises(olframe.IllegalMove, match=r"shape \(3, 3\), not \(2, 2\)"):
        olframe.play(olframe.as_local(Lopsided), "random:game=clusters,k=3")


def test_a_learner_needs_a_game():
    with pytest.raises(olframe.InputError, match=r"expected a game.*got 'max-cut'"):
        olframe.make_learner("uniform", "max-cut")


def test_a_graph_has_the_same_seed_after_it_has_been_used():
    graph = networkx.path_graph(5)
    before = Spec("mine", graph=graph).canonical
    Game.node_labels(graph)
    graph.degree(0)
    assert Spec("mine", graph=graph).canonical == before
    graph.add_edge(0, 4)
    assert Spec("mine", graph=graph).canonical != before


def test_a_set_has_the_same_name_and_seed_in_every_process():
    program = """if True:
        import olframe
        words = set("the quick brown fox".split())
        spec = olframe.Spec("a", top=words, inside={"words": frozenset(words)})
        print(spec, spec.rng("learner", 0).random())
    """
    (printed,) = {
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "123"
    }
    assert printed.startswith(b"a:top=brown,fox,quick,the,inside=<dict ")
    assert Spec("a", x={"y": {1}}) != Spec("a", x={"y": {2}})


def test_a_value_that_looks_like_two_settings_names_another_player():
    assert Spec("a", x="1,y=2") != Spec("a", x=1, y=2)


def test_a_player_that_writes_into_a_parameter_keeps_its_name_and_seed():
    class Spy(Lopsided):
        def __init__(self, rng, log):
            super().__init__()
            log.append(rng.random())

    log = []
    spec = Spec(Spy, log=log)
    assert {olframe.play(spec, "random:game=local,n=3,rounds=2").learner for _ in range(2)} == {"Spy:log="}
    assert log[0] == log[1]


class Colour(enum.Enum):
    red, blue = 1, 2


class Parent(Lopsided):
    def __init__(self, game, colour: Colour = Colour.red, sizes: tuple = ()):
        self.given = game.n, colour, sizes


class Child(Parent):
    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)


@pytest.mark.parametrize("player", [Parent, Child, olframe.as_local(Child)])
def test_enums_and_bare_tuples_are_read_from_text_and_pass_through_kwargs(player):
    learner = olframe.make_learner(Spec(player, colour="blue", sizes="1,2"), Game.local(3, 2))
    assert learner.given == (3, Colour.blue, (1, 2))
    with pytest.raises(olframe.InputError, match="expected one of red, blue, got 'green'"):
        olframe.make_learner(Spec(player, colour="green"), Game.local(3, 2))
    assert str(Spec("a", colour=Colour.blue)) == "a:colour=blue"
