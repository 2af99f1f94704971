"""Play the experiments on the sources' claims, draw their figures in docs/theory.md and print its tables."""

import argparse
import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, cast

import attrs
import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator

import olframe
from benchmarks.common import print_table
from olframe import Match, Results

HERE = Path(__file__).parent
ADAPTIVE = "adaptive-max-cut"
COIN_FLIP_LIMIT = 1.08
Figure = Callable[[Match], float]


def lower(match: Match) -> float:
    """The regret against the best labeling found. The true regret is at least this."""
    return cast(olframe.Bracket, match.regret).lower


def upper(match: Match) -> float:
    return cast(olframe.Bracket, match.regret).upper


def field(name: str) -> Figure:
    return lambda match: getattr(match, name)


def per_root(figure: Figure) -> Figure:
    return lambda match: figure(match) / math.sqrt(field("n")(match) * field("rounds")(match))


def means(matches: Iterable[Match], by: str, figure: Figure) -> dict[float, float]:
    groups: dict[float, list[float]] = {}
    for match in matches:
        groups.setdefault(getattr(match, by), []).append(figure(match))
    return {size: fmean(values) for size, values in sorted(groups.items())}


def exponents(results: Results, end: Figure = lower) -> list[str]:
    """The exponents of one end of the regret's bracket, each with half of its 95% interval."""
    (fit,) = Results(attrs.evolve(m, regret=olframe.Bracket(end(m), end(m))) for m in results).growth()
    return [
        f"{each.value:.2f}" + (f" ± {each.interval[1] - each.value:.2f}" if each.interval else "")
        for each in fit.exponents
    ]


def line(axes: Axes, points: dict[float, float], label: str | None, style: str = "o-", **more: str) -> None:
    axes.plot(list(points), list(points.values()), style, label=label, markersize=3.5, **more)  # type: ignore[arg-type]
    axes.set_xticks(list(points), [f"{size:,}" for size in points])


def panels(titles: Sequence[str], x: str, y: str, log_y: bool = False) -> list[Axes]:
    _, row = plt.subplots(1, len(titles), figsize=(8.4, 3.3), layout="constrained", squeeze=False)
    for axes, title in zip(row[0], titles, strict=True):
        axes.set(title=title, xlabel=x, ylabel=y, xscale="log", yscale="log" if log_y else "linear")
        axes.xaxis.set_minor_locator(NullLocator())
        if log_y:
            axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.yaxis.set_major_formatter("{x:,g}")
            axes.yaxis.set_minor_formatter(NullFormatter())
        axes.spines[["top", "right"]].set_visible(False)
    return list(row[0])


def sqrt_nt(results: Results) -> None:
    rows = []
    for axes, nature in zip(
        panels(natures := ["random", ADAPTIVE], "n", "regret / √(nT)"), natures, strict=True
    ):
        played = results.select(nature=nature)
        for each in (16, 64, 256):
            chosen = [match for match in played if match.rounds == each * field("n")(match)]
            line(axes, means(chosen, "n", per_root(lower)), f"T = {each}n")
        line(axes, means(chosen, "n", per_root(upper)), "T = 256n, upper end", ":", color="C2")
        line(axes, means(chosen, "n", per_root(field("bound"))), "T = 256n, bound", "k--")
        axes.axhline(COIN_FLIP_LIMIT, color="0.5", linewidth=1, label="limit on coin flips")
        axes.set_ylim(0.6, 2)
        for name, end in (("lower", lower), ("upper", upper)):
            largest = means(chosen, "n", per_root(end))[1024]
            rows.append([f"`{nature}`", name, *exponents(played, end), f"{largest:.2f}"])
    print_table(["Nature", "End", "Exponent of n", "Exponent of T", "Regret/√(nT), largest game"], rows)


def logdet_against_mmw(results: Results) -> None:
    """A learner's best step is the one whose regret against its worse Nature is least."""
    found = {}
    for name, colour in (("logdet-ftrl", "C0"), ("mmw", "C1")):
        played = results.select(learner=name)
        worst = {}
        for spec in dict.fromkeys(match.learner for match in played):
            own = Results(match for match in played if match.learner == spec)
            each = [means(own.select(nature=n), "n", per_root(lower)) for n in (ADAPTIVE, "planted")]
            worst[spec] = {n: max(regrets[n] for regrets in each) for n in each[0]}
        best = {n: min(worst, key=lambda spec: worst[spec][n]) for n in worst[name]}
        bound = means((match for match in played if match.learner == name), "n", per_root(field("bound")))
        found[name] = bound, worst[name], {n: worst[spec][n] for n, spec in best.items()}, colour
        print(f"Best steps: {best}\n")
    titles = ["bound", "regret at the theory's step", "regret at the best step"]
    for at, axes in enumerate(panels(titles, "n", "divided by √(nT)")):
        for name, (*curves, colour) in found.items():
            line(axes, curves[at], name, color=colour)
        axes.set_ylim(1, 2.6)
    (*logdet, _), (*mmw, _) = found.values()
    pairs = list(zip(logdet, mmw, strict=True))
    cells = ([n, *(f"{a[n]:.2f}, {b[n]:.2f} ({b[n] / a[n]:.2f}×)" for a, b in pairs)] for n in logdet[0])
    print_table(["n", *(title.capitalize() for title in titles)], cells)


def per_query(results: Results) -> None:
    across, along = panels(["T = 160,000", "n = 24"], "n", "regret", log_y=True)
    along.set_xlabel("T")
    for name in ("per-query", "logdet-omd"):
        line(across, means(results.select(learner=name, rounds=160_000), "n", lower), name)
        line(along, means(results.select(learner=name, n=24), "rounds", lower), name)
    rows = ([f"`{name}`", *exponents(results.select(learner=name))] for name in ("per-query", "logdet-omd"))
    print_table(["Learner", "Exponent of n", "Exponent of T"], rows)


def labels(results: Results) -> None:
    (axes,), natures = (
        panels(["n = 8, T = 10,000"], "k", "regret", log_y=True),
        ("random", "planted", ADAPTIVE),
    )
    for nature in natures:
        line(axes, means(results.select(nature=nature), "k", lower), nature)
    bounds = means(results, "k", field("bound"))
    line(axes, bounds, "bound", "k--")
    for power, style in ((1.5, ":"), (0.5, "-.")):
        line(axes, {k: bounds[2] * (k / 2) ** power for k in bounds}, f"slope {power}", style, color="0.5")
    rows = ([f"`{nature}`", *exponents(results.select(nature=nature))] for nature in natures)
    print_table(["Nature", "Exponent of k"], rows)


def lifted(results: Results) -> None:
    cases = [(r, nature) for nature in (ADAPTIVE, "planted") for r in (3, 4)]
    rows = []
    for axes, (r, nature) in zip(
        panels([f"{b}, r = {a}" for a, b in cases], "n", "regret", True), cases, strict=True
    ):
        row = [f"`{nature}`", str(r)]
        for name in ("lifted", "hedge", "per-query"):
            played = results.select(learner=name, r=r, nature=nature)
            line(axes, regrets := means(played, "n", lower), name)
            row.append(f"{regrets[14]:,.0f}; {exponents(played)[0]}")
        axes.set_ylim(50, 5000)
        rows.append(row)
    print_table(["Nature", "r", "`lifted`", "`hedge`", "`per-query`"], rows)


def star(results: Results) -> None:
    constants = {n: (count - 1) / math.sqrt(n) for n, count in means(results, "n", field("mistakes")).items()}
    (axes,) = panels(["rel on star-graph"], "n", "(mistakes - 1) / √n")
    line(axes, constants, "measured")
    axes.axhline(1 / math.sqrt(2 * math.pi), color="0.5", linewidth=1, label="1/√(2π)")
    print_table(["n", *(f"{n:,}" for n in constants)], [["c", *(f"{c:.5f}" for c in constants.values())]])


def redraw(
    description: str | None, drawers: Sequence[Callable[..., None]], run: Callable[[Any, Results, Path], None]
) -> None:
    """Play each drawer's experiment, and ``run`` the drawer on the results, with its figure's path."""
    named = {draw.__name__.replace("_", "-"): draw for draw in drawers}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("store", type=Path, help="a folder that keeps the matches, so that a rerun is quick")
    parser.add_argument("--only", nargs="+", choices=named, default=named)
    args = parser.parse_args()
    for name in args.only:
        print(f"## {name}\n")
        results = olframe.run_experiment(HERE / f"{name}.toml", out=args.store / name)
        run(named[name], results, HERE.parent / "docs" / "figures" / f"{name}.png")


def with_legend(draw: Callable[[Results], None], results: Results, path: Path) -> None:
    plt.rcParams.update({"font.size": 8.5, "axes.grid": True, "grid.alpha": 0.25})
    draw(results)
    figure = plt.gcf()
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False
    )
    figure.savefig(path, dpi=130)


if __name__ == "__main__":
    redraw(__doc__, [sqrt_nt, logdet_against_mmw, per_query, labels, lifted, star], with_legend)
