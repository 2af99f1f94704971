"""auto on match results, untuned, beside peers that get the same columns and the same moments."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.common import data_directory, print_table
from benchmarks.histories import MATCHES, SEEDS, SMALL, as_played, league, real
from benchmarks.leagues import LEAGUES, Results
from benchmarks.raters import peers
from benchmarks.scoring import HEADER, compared


def winners_only(results: Results, seed: int) -> Results:
    """No draws and no scores, and the sides in a random order, on neutral ground."""
    kept = np.flatnonzero(results.signs)
    swap = np.random.default_rng(seed).random(len(kept)) < 0.5
    return Results(
        np.where(swap[:, None], results.items[kept, ::-1], results.items[kept]),
        np.where(swap, -1, 1) * results.signs[kept],
        times=None if results.times is None else results.times[kept],
        neutral=np.ones(len(kept), bool),
        chances=None if results.chances is None else np.abs(swap - results.chances[kept]),
    )


def log_odds(results: Results) -> np.ndarray:
    forecasts = league(results).backtest().to_frame()
    return np.log(forecasts["p_first"] / forecasts["p_second"]).to_numpy()


def real_files(data: Path) -> Iterator[list[str]]:
    for name in MATCHES:
        results, ours = as_played(real(data, "gambling", name)[0])
        yield [name, *compared([results], [ours], peers(results, with_river=name != "ATP 2022"))]
        if name == "football":
            results = winners_only(results, 0)
            yield [
                f"{name}, winners only",
                *compared([results], [log_odds(results)], peers(results, with_river=True)),
            ]


def shuffled_within_times(results: Results, seed: int) -> Results:
    """So that a peer does not learn a knockout's rounds in their true order, which the model is not told."""
    if results.times is None:
        return results
    order = np.lexsort((np.random.default_rng(seed).random(len(results.times)), results.times))
    return Results(*(None if column is None else column[order] for column in results))


def simulations() -> Iterator[list[str]]:
    for name, simulate in LEAGUES.items():
        seasons = [simulate(np.random.default_rng(100))]
        if len(seasons[0].signs) < SMALL:
            seasons = [simulate(np.random.default_rng(100 + seed)) for seed in range(SEEDS)]
        streams = [shuffled_within_times(results, seed) for seed, results in enumerate(seasons)]
        yield [name, *compared(streams, map(log_odds, streams), peers(streams[0], with_river=False))]


if __name__ == "__main__":
    print_table(["File", *HEADER], real_files(data_directory(__doc__)))
    print_table(["Simulation", *HEADER], simulations())
