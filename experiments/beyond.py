"""The experiments that go beyond the sources. ``Results.plot`` draws each figure, and nothing edits it."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import cast

from benchmarks.common import print_table
from experiments.figures import ADAPTIVE, Figure, exponents, field, lower, per_root, redraw, upper
from olframe import Bracket, Match, Results

NATURES = ["random", "planted", "lure", ADAPTIVE]
WIDTH = 7.5


def mean(matches: Iterable[Match], figure: Figure) -> float:
    return fmean(map(figure, matches))


def regret(matches: Results) -> str:
    """The mean regret over √(nT), as a bracket unless its ends agree."""
    ends = (f"{mean(matches, per_root(end)):.2f}" for end in (lower, upper))
    return " to ".join(dict.fromkeys(ends))


def bound(matches: Results) -> str:
    return f"{mean(matches, per_root(field('bound'))):.2f}"


def specs(results: Results, side: str) -> list[str]:
    return list(dict.fromkeys(getattr(match, side) for match in results))


def shift(results: Results, path: Path) -> None:
    labels = {name: name for name in NATURES} | {"learner.shift": r"shift $\delta$"}
    results.plot(path, x="learner.shift", labels=labels, width=WIDTH)
    each = {spec: results.select(learner=spec) for spec in specs(results, "learner")}
    rows = (
        [spec, bound(own), *(regret(own.select(nature=n)) for n in NATURES)] for spec, own in each.items()
    )
    print_table(["Learner", "Bound", *NATURES], rows)


def adaptive_step(results: Results, path: Path) -> None:
    short, long = (results.select(rounds=rounds) for rounds in (25_600, 256_000))
    labels = {"planted:noise=0": "planted, no noise", "planted:noise=0.1": "planted", ADAPTIVE: ADAPTIVE}
    shown = long + short.select(**{"nature.noise": 0.1}) + short.select(nature=ADAPTIVE)
    shown.plot(path, labels=labels, width=WIDTH)
    each = [short.select(learner=name) for name in ("logdet-ada", "logdet-omd")]
    rows = [[spec, *(regret(own.select(nature=spec)) for own in each)] for spec in specs(short, "nature")]
    print_table(["Nature", "`logdet-ada`", "`logdet-omd`"], [*rows, ["bound", *map(bound, each)]])
    own = long.select(learner="logdet-ada")
    first, last = mean(own, lambda match: match.curve[0].regret.upper), mean(own, upper)
    print(f"Without noise: {first:,.0f} after 25,600 rounds and {last:,.0f} after 256,000.\n")


def tracking(results: Results, path: Path) -> None:
    played = results.select(status="ok")
    labels = {f"planted:n={n}": f"n = {n}" for n in (32, 10)}
    played.plot(path, metric="switching_regret", labels=labels, width=WIDTH)

    def cell(own: Results) -> str:
        return f"{mean(own, lambda match: cast(Bracket, match.switching_regret).upper):,.0f}" if own else ""

    rows = (
        [spec, *(cell(played.select(learner=spec, n=n)) for n in (32, 10))]
        for spec in specs(played, "learner")
    )
    print_table(["Learner", "n = 32", "n = 10"], rows)


def bandit(results: Results, path: Path) -> None:
    results.select(nature=["planted", ADAPTIVE]).plot(path, kind="growth", width=WIDTH)
    rows = []
    for name in ("logdet-bandit", "bandit"):
        for nature in NATURES:
            own = results.select(learner=name, nature=nature)
            sizes = [own.select(rounds=rounds) for rounds in (500, 2000, 8000, 32_000)]
            rows.append([name, nature, *map(regret, sizes), *exponents(own)])
        rows.append([name, "bound", *map(bound, sizes), ""])
    print_table(["Learner", "Nature", "T = 500", "2,000", "8,000", "32,000", "Exponent of T"], rows)


if __name__ == "__main__":
    redraw(__doc__, [shift, adaptive_step, tracking, bandit], lambda draw, results, path: draw(results, path))
