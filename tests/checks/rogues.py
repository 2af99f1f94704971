"""A learner and a Nature that keep every rule, and variants that each break one."""

import random
import sys
from typing import ClassVar

import numpy as np

import olframe


class Plain:
    """Backs the outcome that has paid the first item more."""

    def __init__(self, game, rng):
        if game.shape != (2,):
            raise olframe.Unsupported("needs two outcomes")
        self.game, self.rng, self.lead = game, rng, np.zeros(game.n)

    def predict(self, items):
        first = (1 + np.tanh(self.lead[items[0]] / 4)) / 2
        return np.array([first, 1 - first])

    def update(self, items, payoff):
        self.lead[items[0]] += payoff[0] - payoff[1]


class Sound(Plain):
    def study(self, items, payoff):
        self.update(items, payoff)

    def bound(self):
        return None if self.game.rounds is None else 2.0 * self.game.rounds

    def certificate(self):
        return self.bound()

    def mistake_bound(self):
        return self.game.n

    def forecast(self, items):
        return self.predict(items)

    def draw_probability(self, items):
        return 0.1

    def scores(self):
        return self.lead.copy()

    def uncertainties(self):
        return np.ones(len(self.lead))

    def observe(self, facts):
        pass

    def grow(self, n):
        self.lead = np.pad(self.lead, (0, n - len(self.lead)))

    def state(self):
        return {"lead": self.lead}

    def restore(self, state):
        self.lead = state["lead"].copy()

    def update_many(self, items, payoffs, facts):
        np.add.at(self.lead, items[:, 0], payoffs[:, 0] - payoffs[:, 1])

    def details(self):
        return {"note": "sound", "size": np.int64(3)}


def variant(base, name, **methods):
    return type(name, (base,), methods)


def after(base, method, then):
    """The base's method, followed by ``then`` on the same arguments."""

    def replacement(self, *arguments):
        result = getattr(base, method)(self, *arguments)
        then(self, *arguments)
        return result

    return replacement


class Communal(Plain):
    table: ClassVar[dict] = {}

    def __init__(self, game, rng):
        super().__init__(game, rng)
        self.lead = self.table.setdefault(game.n, self.lead)


class Forgetful(Plain):
    """Shared state that each new instance clears, so that matches played in turn look right."""

    def __init__(self, game, rng):
        super().__init__(game, rng)
        Forgetful.lead = self.__dict__.pop("lead")


class Scratchy(Plain):
    """Shares only what it carries from predict to update."""

    def predict(self, items):
        Scratchy.asked = items
        return super().predict(items)

    def update(self, items, payoff):
        super().update(self.asked, payoff)


class Hoarder(Plain):
    """Writes into the first payoff only later, as its running total."""

    total = None

    def update(self, items, payoff):
        self.total = payoff if self.total is None else np.add(self.total, payoff, out=self.total)


def _rewires(self, *_):
    if self.game.graph is not None:
        self.game.graph.data[:] = 2


def _learns(self, *_):
    self.lead += 0.1


def _unseeded(self, items):
    first = random.SystemRandom().random()
    return [first, 1 - first]


LEARNERS = [
    ("valid-moves", "sums to 1.2", variant(Plain, "Overfull", predict=lambda self, items: [0.6, 0.6])),
    ("valid-moves", "ZeroDivisionError.*rogues.py", variant(Plain, "Crashes", update=lambda *_: 1 / 0)),
    ("valid-moves", "SystemExit", variant(Plain, "Exits", update=lambda *_: sys.exit(0))),
    ("valid-moves", "KeyError", variant(Plain, "Stillborn", __init__=lambda self, game, rng: {}["a"])),
    ("valid-moves", "rounds = None", variant(Plain, "Blind", update=lambda self, *_: 1 / self.game.rounds)),
    (
        "valid-moves",
        "draws",
        variant(Plain, "Signs", update=lambda self, items, payoff: [-1, 1].index(payoff[0])),
    ),
    ("same-seed", "in a second learner, round 1", variant(Plain, "Unseeded", predict=_unseeded)),
    ("no-shared-state", "beside other instances", Communal),
    ("no-shared-state", "beside other instances", Forgetful),
    ("no-shared-state", "beside other instances", Scratchy),
    (
        "arguments-unchanged",
        "round 1",
        variant(Plain, "Scribbles", update=lambda self, items, payoff: payoff.fill(0)),
    ),
    ("arguments-unchanged", "round 1", Hoarder),
    ("arguments-unchanged", "graph", variant(Plain, "Rewires", update=_rewires)),
    ("bound", "above the bound of 40", variant(Plain, "Boasts", bound=lambda self: 40)),
    ("bound", "horizon hidden", variant(Plain, "Sly", bound=lambda self: 1e9 if self.game.rounds else 1)),
    ("certificate", "above the certificate", variant(Sound, "Forged", certificate=lambda self: 1.0)),
    ("certificate", "above the bound", variant(Sound, "Loose", certificate=lambda self: 1e9)),
    ("mistake-bound", "above the mistake bound of 1", variant(Sound, "Proud", mistake_bound=lambda self: 1)),
    ("forecast", "and then", variant(Plain, "Peeks", forecast=after(Plain, "predict", _learns))),
    ("draw-probability", "gave 1.5", variant(Sound, "Drawn", draw_probability=lambda self, items: 1.5)),
    ("scores", "shape", variant(Sound, "Short", scores=lambda self: self.lead[1:])),
    ("scores", "after calls", variant(Sound, "Shifts", scores=after(Sound, "uncertainties", _learns))),
    ("uncertainties", "-1", variant(Sound, "Sure", uncertainties=lambda self: -np.ones(len(self.lead)))),
    ("observe", "KeyError", variant(Plain, "Needy", observe=lambda self, facts: facts["time"])),
    (
        "observe",
        "left its argument",
        variant(Plain, "Takes", observe=lambda self, facts: facts.pop("time", 0)),
    ),
    ("grow", "IndexError", variant(Sound, "Stunted", grow=lambda self, n: None)),
    ("grow", "after calls", variant(Sound, "Wipes", grow=lambda self, n: setattr(self, "lead", np.zeros(n)))),
    ("state", "restored after 20 rounds", variant(Sound, "Amnesic", restore=lambda self, state: None)),
    ("state", "not an array", variant(Sound, "Listy", state=lambda self: {"lead": self.lead.tolist()})),
    ("state", "no restore", variant(Plain, "Half", state=Sound.state)),
    ("study", "after studying 20 rounds", variant(Sound, "Idle", study=lambda *_: None)),
    ("update-many", "after a batch", variant(Sound, "Lazy", update_many=lambda *_: None)),
    (
        "update-many",
        "wrote into its payoffs",
        variant(
            Sound,
            "Eats",
            update_many=after(Sound, "update_many", lambda self, items, rows, facts: rows.fill(0)),
        ),
    ),
    ("details", "note", variant(Sound, "Chatty", details=lambda self: {"note": ["a"]})),
]


class Weather:
    def __init__(self, rng):
        self.rng, self.game = rng, olframe.Game.max_cut(6, rounds=50)

    def present(self):
        return tuple(self.rng.choice(6, 2, replace=False))

    def reveal(self, items, prediction):
        return np.array([1.0, -1.0]) * (1 if prediction[0] < self.rng.random() else -1)

    def facts_before(self):
        return {"neutral": True, "time": 3.0}

    def facts_after(self):
        return {"scores": (1, 0)}

    def details(self):
        return {"note": "rain"}


class Gossip(Weather):
    def present(self):
        Gossip.asked = super().present()
        return self.asked

    def reveal(self, items, prediction):
        return np.array([1.0, -1.0]) * (-1) ** int(self.asked[0])


class Endless(Weather):
    def __init__(self, rng):
        self.rng, self.game = rng, olframe.Game.max_cut(6)


NATURES = [
    ("valid-moves", "distinct", variant(Weather, "Stutters", present=lambda self: (1, 1))),
    ("valid-moves", r"within \[-1, 1\]", variant(Weather, "Lavish", reveal=lambda *_: [2, 0])),
    ("valid-moves", "rounds is None", Endless),
    (
        "same-seed",
        "second",
        variant(Weather, "Wild", present=lambda _: random.SystemRandom().sample(range(6), 2)),
    ),
    ("no-shared-state", "beside another", Gossip),
    (
        "arguments-unchanged",
        "became",
        variant(
            Weather, "Smudges", reveal=after(Weather, "reveal", lambda self, items, shown: shown.fill(0))
        ),
    ),
    ("facts", "facts_before.. gave scores", variant(Weather, "Leaks", facts_before=Weather.facts_after)),
    ("facts", "time", variant(Weather, "Dated", facts_before=lambda self: {"time": "Monday"})),
    (
        "facts",
        "after being asked",
        variant(Weather, "Restless", facts_after=lambda self: {"x": self.rng.random()}),
    ),
    ("details", "None", variant(Weather, "Mute", details=lambda self: None)),
]
