"""Showing stored results, from 100 to 10,000 matches, beside the time that it takes just to load them."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import olframe
from benchmarks.common import fastest, print_table, python_seconds

LEARNERS = ["uniform", "per-query", "logdet-omd:eta={0.05,0.1,0.2}"]
# Many repeats make long sums; many Natures make many charts.
EXPERIMENTS = [
    ("planted:n={4,6},rounds={64,128}", 5),
    ("planted:n={4,6},rounds={64,128}", 50),
    (f"planted:n={{4,5,6,7,8}},rounds={{{','.join(map(str, range(64, 104)))}}}", 1),
    ("planted:n={4,5,6,7,8},rounds={64,72,80,88}", 100),
]


def measure(natures: str, repeats: int, out: Path) -> list[str]:
    results = olframe.tournament(LEARNERS, natures, repeats=repeats, out=out, jobs=2)
    report = python_seconds("-m", "olframe", "report", out, repeats=2)
    loading = python_seconds("-c", "import olframe, sys; olframe.load_results(sys.argv[1])", out, repeats=2)
    others = [fastest(show, 2) for show in (results.__str__, results.to_csv, results.to_latex)]
    return [
        f"{len(results):,}",
        f"{len({match.nature for match in results})} × {repeats}",
        f"{report:.2f} s",
        f"{(out / 'report.html').stat().st_size / 1e6:.2f} MB",
        *(f"{seconds:.2f} s" for seconds in (loading, *others)),
    ]


def rows(scratch: Path) -> Iterator[list[str]]:
    for at, (natures, repeats) in enumerate(EXPERIMENTS):
        yield measure(natures, repeats, scratch / str(at))


def main() -> None:
    header = (
        "Matches",
        "Natures × repeats",
        "`olframe report`",
        "Size",
        "Start and load",
        "Terminal",
        "CSV",
        "LaTeX",
    )
    with tempfile.TemporaryDirectory() as scratch:
        print_table(header, rows(Path(scratch)))
    print("Target: the report of 1,000 matches in under 5 s and 5 MB.")


if __name__ == "__main__":
    main()
