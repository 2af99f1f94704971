"""Teams and races beside openskill and TrueSkill: log loss on the second half of each file, and speed.

A peer has the best of its settings in hindsight, and its leads are scaled by the best factor in hindsight.
"""

import itertools
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import trueskill
from openskill.models import BradleyTerryFull, PlackettLuce
from scipy.optimize import minimize_scalar

import olframe
from benchmarks.common import data_directory, fastest, print_table
from benchmarks.histories import taught
from benchmarks.information import DOUBLES, RACES, second_half, table

Event = tuple[list[list[str]], list[int]]
FILES = {"teams_doubles": DOUBLES, "races_f1": RACES, "races_speedway": RACES}


def events(rows: pl.DataFrame) -> list[Event]:
    if "race" in rows:
        races = rows.group_by("race", maintain_order=True).agg("name", "place").select("name", "place")
        return [([[name] for name in names], places) for names, places in races.rows() if len(names) > 1]
    duels = rows["first", "second", "result"].rows()
    return [([one.split("|"), other.split("|")], [0, result]) for one, other, result in duels]


def peer_loss(played: list[Event], system: Any, new: Callable[[], Any]) -> float:
    ratings: dict[str, Any] = {}
    leads, weights = [], []
    for at, (sides, places) in enumerate(played):
        teams = [[ratings.get(name) or new() for name in side] for side in sides]
        ahead, behind = np.nonzero(np.less.outer(places, places))
        if at >= len(played) // 2 and len(ahead):
            means = np.array([sum(each.mu for each in team) for team in teams])
            doubts = np.array([sum(each.sigma**2 + system.beta**2 for each in team) for team in teams])
            leads.append((means[ahead] - means[behind]) / np.sqrt(doubts[ahead] + doubts[behind]))
            weights.append(np.full(len(ahead), 1 / len(ahead)))
        for side, team in zip(sides, system.rate(teams, ranks=list(places)), strict=True):
            ratings.update(zip(side, team, strict=True))
    lead, weight = np.concatenate(leads), np.concatenate(weights)
    return minimize_scalar(lambda scale: np.average(np.logaddexp(0, -scale * lead), weights=weight)).fun


def accuracy(data: Path) -> Iterator[list[str]]:
    for file, columns in FILES.items():
        rows = table(data, file)
        played, grid = events(rows), list(itertools.product((2.0, 4.0), (25 / 300, 0.25)))
        opens = [
            kind(sigma=sigma, tau=tau) for kind in (PlackettLuce, BradleyTerryFull) for sigma, tau in grid
        ]
        trues = [trueskill.TrueSkill(sigma=sigma, tau=tau) for sigma, tau in grid]
        losses = [
            second_half(rows, columns)[0],
            min(peer_loss(played, system, system.rating) for system in opens),
            min(peer_loss(played, system, system.create_rating) for system in trues),
        ]
        yield [file, *(f"{loss:.4f}" for loss in losses)]


def by_openskill(played: list[Event]) -> None:
    system, ratings = PlackettLuce(), dict[str, Any]()
    for sides, places in played:
        teams = [[ratings.get(name) or system.rating() for name in side] for side in sides]
        system.predict_win(teams)
        for side, team in zip(sides, system.rate(teams, ranks=list(places)), strict=True):
            ratings.update(zip(side, team, strict=True))


def by_olframe(played: list[Event]) -> None:
    model = olframe.Predictor("gambling")
    for sides, places in played:
        if len(sides) == 2:
            model.probability(sides[0], sides[1], neutral=True)
            model.learn(sides[0], sides[1], int(math.copysign(1, places[1] - places[0])), neutral=True)
        else:
            names = [side[0] for side in sides]
            model.win_probabilities(names)
            model.learn_event(names, places)


def speed(data: Path) -> Iterator[list[str]]:
    for file, columns in FILES.items():
        rows = table(data, file)
        played = events(rows)
        runs = (
            lambda played=played: by_openskill(played),
            lambda played=played: by_olframe(played),
            lambda rows=rows, columns=columns: taught("gambling", rows, **columns),
        )
        peer, single, bulk = (fastest(run) / len(played) * 1e6 for run in runs)
        yield [file, f"{peer:.0f}", *(f"{own:.1f} ({peer / own:.1f}×)" for own in (single, bulk))]


def large_event(entrants: int = 10_000) -> float:
    model, places = olframe.Predictor("gambling"), np.random.default_rng(0).permutation(entrants).tolist()
    start = time.perf_counter()
    model.learn_event([f"runner {at}" for at in range(entrants)], places)
    return time.perf_counter() - start


if __name__ == "__main__":
    folder = data_directory(__doc__)
    print_table(["µs to forecast and learn an event", "openskill", "One at a time", "In bulk"], speed(folder))
    print(f"An event of 10,000 entrants is learned in {large_event():.2f} s.\n", flush=True)
    print_table(["Log loss", "olframe", "openskill", "TrueSkill"], accuracy(folder))
