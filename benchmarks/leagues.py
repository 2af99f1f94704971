"""Simulated competitions of several kinds. Skills are in log-odds; times are in days."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.common import random_pairs
from olframe import Floats, Ints


class Results(NamedTuple):
    """Matches in order. A sign is +1 if the first side won, -1 if it lost and 0 for a draw."""

    items: Ints
    signs: Floats
    times: Floats | None = None
    scores: Floats | None = None
    neutral: NDArray[np.bool_] | None = None
    chances: Floats | None = None
    """The true chance that the first side wins, given no draw."""

    def moments(self) -> list[range]:
        """The rows of each time. A row with no time is a moment of its own."""
        count = len(self.signs)
        starts = np.arange(1, count) if self.times is None else 1 + np.flatnonzero(np.diff(self.times))
        return [range(*ends) for ends in itertools.pairwise([0, *starts.tolist(), count])]


class Fixtures:
    """Plays matches. The margin is the lead plus logistic noise; within ``draw`` of 0 it is a draw."""

    def __init__(self, rng: np.random.Generator, home: float = 0.0, draw: float = 0.0) -> None:
        self._rng, self._home, self._draw = rng, home, draw
        self._rounds: list[tuple[NDArray[Any], ...]] = []

    def play(self, pairs: Ints, skills: Floats, time: float, edge: Floats | float = 0.0) -> Floats:
        lead = skills[pairs[:, 0]] - skills[pairs[:, 1]] + self._home + edge
        margins = lead + self._rng.logistic(size=len(lead))
        margins[abs(margins) < self._draw] = 0
        win, loss = 1 / (1 + np.exp(self._draw - lead)), 1 / (1 + np.exp(self._draw + lead))
        self._rounds.append((pairs, margins, np.full(len(lead), float(time)), win / (win + loss)))
        return margins

    def results(self, points: float | None = None, dated: bool = True) -> Results:
        """``points`` is the number scored per unit of margin, in a sport that has scores."""
        items, margins, times, chances = map(np.concatenate, zip(*self._rounds, strict=True))
        scores = None if points is None else np.ceil(points * np.maximum(np.c_[margins, -margins], 0))
        neutral = np.full(len(items), self._home == 0)
        return Results(items, np.sign(margins), times if dated else None, scores, neutral, chances)


def _paired(players: Ints) -> Ints:
    return players[: len(players) // 2 * 2].reshape(-1, 2)


def _seasons(
    rng: np.random.Generator, spread: float, kept: float, seasons: int, days: int, points: float
) -> Results:
    """Thirty clubs with a home advantage, whose skills have the correlation ``kept`` across a summer."""
    fixtures, skills, form = Fixtures(rng, home=0.4), rng.normal(0, spread, 30), np.zeros(30)
    for season in range(seasons):
        skills = kept * skills + rng.normal(0, spread * np.sqrt(1 - kept**2), 30)
        for day in np.linspace(0, 170, days).round():
            form = 0.95 * form + rng.normal(0, 0.1 * spread, 30)
            fixtures.play(_paired(rng.permutation(30)), skills + form, 365 * season + day)
    return fixtures.results(points)


def long_seasons(rng: np.random.Generator) -> Results:
    return _seasons(rng, spread=0.65, kept=0.7, seasons=12, days=82, points=7)


def short_seasons(rng: np.random.Generator) -> Results:
    return _seasons(rng, spread=0.7, kept=0.55, seasons=40, days=16, points=8)


def even_clubs(rng: np.random.Generator) -> Results:
    return _seasons(rng, spread=0.25, kept=0.65, seasons=6, days=160, points=2)


def knockouts(rng: np.random.Generator) -> Results:
    """Weekly draws of 64 on three surfaces, among players who arrive, peak and fade. The best play most."""
    n, fixtures = 1200, Fixtures(rng)
    talent, debut, surface = rng.normal(0, 0.9, n), rng.uniform(-400, 320, n), rng.normal(0, 0.3, (3, n))
    for week in range(320):
        talent += rng.normal(0, 0.03, n)
        age = (week - debut) / 400
        skills = talent - 4 * (age - 0.5) ** 2
        entry = np.where((age > 0) & (age < 1), 2 * skills + rng.gumbel(size=n), -np.inf)
        field = rng.permutation(np.argsort(-entry)[:64])
        while len(field) > 1:
            pairs = _paired(field)
            margins = fixtures.play(pairs, skills + surface[week // 8 % 3], 7 * week)
            field = np.where(margins > 0, pairs[:, 0], pairs[:, 1])
    return fixtures.results()


def ladder(rng: np.random.Generator) -> Results:
    """Chess-like: many players, a few of them keen, who are matched by level and improve with play."""
    n, fixtures = 2500, Fixtures(rng, home=0.2, draw=0.5)
    skills, keenness, games = rng.normal(0, 1.5, n), rng.normal(0, 1.2, n), np.zeros(n)
    for day in range(250):
        skills += rng.normal(0, 0.02, n)
        present = np.argsort(-keenness - rng.gumbel(size=n))[:160]
        pairs = _paired(present[np.argsort(skills[present] + rng.normal(0, 0.8, 160))])
        fixtures.play(rng.permuted(pairs, axis=1), skills, day)
        games[present] += 1
        skills[present] += 0.4 / (10 + games[present])
    return fixtures.results()


def arena(rng: np.random.Generator) -> Results:
    """Fixed skills, many ties and no times. Each arrival tends to be better, and is sampled most."""
    n, fixtures = 60, Fixtures(rng, draw=0.7)
    skills = rng.normal(0, 0.6, n) + np.linspace(0, 1.5, n)
    for step in range(5000):
        open_to = 12 + step * (n - 11) // 5000
        present = np.argsort(-np.arange(open_to) / 12 - rng.gumbel(size=open_to))[:6]
        fixtures.play(_paired(rng.permutation(present)), skills, step)
    return fixtures.results(dated=False)


def _fixed_skills(
    rng: np.random.Generator, n: int, rows: int, spread: float, rivalry: float = 0.0
) -> Results:
    fixtures, pairs = Fixtures(rng), np.column_stack(random_pairs(rng, n, rows))
    styles = rng.normal(size=n) + 1j * rng.normal(size=n)
    edge = rivalry * (styles[pairs[:, 0]] * styles[pairs[:, 1]].conj()).imag
    fixtures.play(pairs, rng.normal(0, spread, n), 0, edge)
    return fixtures.results(dated=False)


def office(rng: np.random.Generator) -> Results:
    return _fixed_skills(rng, n=12, rows=400, spread=1.0)


def sparse(rng: np.random.Generator) -> Results:
    return _fixed_skills(rng, n=2000, rows=12_000, spread=1.2)


def lopsided(rng: np.random.Generator) -> Results:
    return _fixed_skills(rng, n=200, rows=8000, spread=5.0)


def styles(rng: np.random.Generator) -> Results:
    """Some styles beat others, as in rock, paper, scissors."""
    return _fixed_skills(rng, n=40, rows=8000, spread=0.7, rivalry=0.4)


LEAGUES: dict[str, Callable[[np.random.Generator], Results]] = {
    "long seasons": long_seasons,
    "short seasons": short_seasons,
    "even clubs": even_clubs,
    "knockouts": knockouts,
    "ladder": ladder,
    "arena": arena,
    "office": office,
    "sparse": sparse,
    "lopsided": lopsided,
    "styles": styles,
}
