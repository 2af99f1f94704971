"""Match records with chosen figures."""

import attrs
import numpy as np

from olframe import Bracket, Checkpoint, Match, Results

AWKWARD = [
    "[red]",
    "<b>x</b>",
    "=1+1",
    "$x_1$",
    "a|b",
    "\x1b[31mz",
    "_under",
    "*a*&amp;`c`",
    "\\end{x}%#~^",
    "雪",
]


def match(learner="a", regret=10.0, repeat=0, *, n=8, rounds=100, width=0.0, bound=None, **fields):
    curve = tuple(
        Checkpoint(rounds * part // 4, 0.0, Bracket(regret * part / 4, (regret + width) * part / 4), bound)
        for part in range(1, 5)
    )
    usual = {"nature": f"planted:n={n},rounds={rounds}", "game": "max-cut", "k": 2, "r": 2, "curve": curve}
    score = {"payoff": rounds - regret, "best": Bracket(rounds, rounds + width), "regret": curve[-1].regret}
    rest = {"comparator": "exact", "error_rate": 0.25, "seconds": rounds * 2e-6, "bound": bound}
    return Match(learner=learner, repeat=repeat, n=n, rounds=rounds, **usual | score | rest | fields)


def unfinished(learner, status, error, like=None, **fields):
    like = like or match()
    header = {key: getattr(like, key) for key in ("nature", "game", "n", "k", "r", "rounds")}
    return Match(learner=learner, status=status, error=error, **header | fields)


def repeats(regrets, **fields):
    """Results from a list of regrets for each learner."""
    return Results(
        match(learner, float(regret), repeat, **fields)
        for learner, values in regrets.items()
        for repeat, regret in enumerate(values)
    )


def grid(learners=("a", "b"), ns=(8, 16), horizons=(100, 400), count=3, noise=0.05, seed=0):
    """Regret that grows as √n · T^0.7."""
    rng = np.random.default_rng(seed)
    return Results(
        match(
            learner,
            (1 + at) * size * (1 + noise * rng.normal()),
            repeat,
            n=n,
            rounds=rounds,
            bound=4 * size * len(learners),
        )
        for n in ns
        for rounds in horizons
        for size in [n**0.5 * rounds**0.7]
        for at, learner in enumerate(learners)
        for repeat in range(count)
    )


def named(name):
    """A name in each place where a player's text is shown."""
    finished = [
        attrs.evolve(each, nature=each.nature.replace("planted", name), details={"note": name})
        for each in grid([name, "plain"], horizons=[100])
    ]
    return Results([*finished, unfinished(name, "failed", name, finished[0], repeat=9, reproduce=name)])
