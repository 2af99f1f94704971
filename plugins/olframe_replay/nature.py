"""The Nature that plays recorded rounds."""

from pathlib import Path
from typing import Any

import attrs
import numpy as np

import olframe

Column = int | str
_NUMBERS_PER_BATCH = 4096
_TIE = 1e-12
_BEFORE, _AFTER = ("time", "neutral", "continues", "timeless"), ("scores",)
_NOT_READING = {"rng", "file", "kind", "seed", "shuffle", "given"}


@attrs.define(kw_only=True, eq=False, repr=False)
class Replay:
    """Plays a file of results, a labelled graph or a formula, whatever the learner predicts.

    Give ``file``, with the game and options of :func:`olframe.read_recording`, or a ``recording``.
    Rounds of one time are all predicted before any is learned. ``shuffle`` draws their order, and that of
    rounds with no time, afresh for each match; a graph's vertices are shuffled by default, since files often
    list them class by class. If it is false, the file's order is the order of play.
    """

    rng: np.random.Generator
    file: Path | None = None
    kind: str | None = attrs.field(default=None, alias="game")
    items: tuple[Column, Column] | None = None
    outcome: Column | None = None
    scores: tuple[Column, Column] | None = None
    winner_first: bool = False
    time: Column | None = None
    neutral: Column | None = None
    no_time: bool = False
    in_order: bool = False
    far_dates: bool = False
    directed: bool = True
    labels: str | Path | None = None
    positive: str | int | None = None
    weight: Column | None = None
    budget: float | None = None
    seed: int = 0
    shuffle: bool | None = None
    given: olframe.Recording | None = attrs.field(default=None, alias="recording")

    recording: olframe.Recording = attrs.field(init=False)
    game: olframe.Game = attrs.field(init=False)
    spec: olframe.Spec | None = attrs.field(init=False, default=None)
    _order: olframe.Ints | None = attrs.field(init=False, default=None)
    _facts: dict[str, Any] = attrs.field(init=False, factory=dict)
    _prepared: int = attrs.field(init=False, default=0)
    _due: list[Any] = attrs.field(init=False, factory=list)
    _round: Any = attrs.field(init=False, default=(None, None, {}, {}))
    _revealed: bool = attrs.field(init=False, default=False)
    _decided: int = attrs.field(init=False, default=0)
    _misses: float = attrs.field(init=False, default=0.0)

    def __attrs_post_init__(self) -> None:
        self.recording = recording = self._read()
        self.game = recording.game
        if self.game.rules.asks_once if self.shuffle is None else self.shuffle:
            self._order = order = self.rng.permutation(len(recording))
            if "time" in recording.facts:
                self._order = order = order[np.argsort(recording.facts["time"][order], kind="stable")]
            if self.game.order is not None:
                self.game = attrs.evolve(self.game, order=self.game.order[order])
        self._facts = {key: np.asarray(column) for key, column in recording.facts.items()}
        if self.shuffle is False:
            return
        if recording.order == "set":
            self._facts["timeless"] = np.ones(len(recording), bool)
        elif recording.order == "moments" and "time" in self._facts:
            rows = np.arange(len(recording)) if self._order is None else self._order
            times, continues = self._facts["time"][rows], np.zeros(len(rows), bool)
            continues[rows[:-1]] = times[1:] == times[:-1]
            if continues.any():
                self._facts["continues"] = continues

    def _read(self) -> olframe.Recording:
        fields = [field for field in attrs.fields(Replay) if field.init and field.name not in _NOT_READING]
        options = {field.name: getattr(self, field.name) for field in fields}
        if self.given is not None:
            if self.file or any(options[field.name] != field.default for field in fields):
                raise olframe.InputError("replay: a recording is already read, and takes only shuffle")
            return self.given
        if self.file is None:
            raise olframe.InputError("replay needs a file, as in replay:file=a.csv,game=gambling")
        options["shuffle"] = self.shuffle
        replayed: Any = olframe.replay(self.file, self.kind, seed=self.seed, **options)
        return replayed.recording

    @property
    def fingerprint(self) -> str:
        """Changes when the file's content does."""
        return self.recording.fingerprint

    def present(self) -> olframe.Items:
        if not self._due:
            self._prepare()
        self._round = now = self._due.pop()
        self._revealed = False
        return now[0]

    def facts_before(self) -> olframe.Facts:
        return self._round[2]

    def reveal(self, items: olframe.Items, prediction: olframe.Floats) -> olframe.Floats:
        self._revealed = True
        payoff = self._round[1]
        if np.shape(prediction) == payoff.shape == (2,):
            (first, second), (p, q) = payoff.tolist(), np.asarray(prediction).tolist()
            if first != second:
                self._decided += 1
                self._misses += 0.5 if abs(p - q) < _TIE else (p > q) != (first > second)
        return payoff

    def facts_after(self) -> olframe.Facts:
        return self._round[3] if self._revealed else {}

    def details(self) -> dict[str, str | float | bool]:
        """``reading`` tells how the source was read, and what was left out.

        ``moments`` counts them, where some hold several rounds.
        ``likelier_error_rate`` is how often the likelier of two outcomes was wrong; a tie counts one half.
        """
        details: dict[str, str | float | bool] = {"shuffled": self._order is not None}
        if "continues" in self._facts:
            details["moments"] = int(np.count_nonzero(~self._facts["continues"]))
        if self.recording.notes:
            details["reading"] = " ".join(self.recording.notes)
        if self._decided:
            details["likelier_error_rate"] = self._misses / self._decided
        return details

    def _prepare(self) -> None:
        """Turn the next rounds into Python objects together, which is far quicker than one at a time."""
        recording, start = self.recording, self._prepared
        if start == len(recording):
            raise olframe.InputError(f"all {start:,} rounds of the recording have been played")
        size = max(1, _NUMBERS_PER_BATCH // recording.payoffs[0].size)
        self._prepared = stop = min(start + size, len(recording))
        rows = (np.arange(start, stop) if self._order is None else self._order[start:stop])[::-1]
        queries = zip(*recording.items[rows].T.tolist(), strict=True)
        payoffs = recording.payoffs[rows].astype(np.float64)
        self._due = list(
            zip(queries, payoffs, *(self._columns(keys, rows) for keys in (_BEFORE, _AFTER)), strict=True)
        )

    def _columns(self, keys: tuple[str, ...], rows: olframe.Ints) -> list[dict[str, Any]]:
        facts: list[dict[str, Any]] = [{} for _ in range(len(rows))]
        for key in keys:
            if key in self._facts:
                column = self._facts[key][rows]
                values = column.tolist() if column.ndim == 1 else zip(*column.T.tolist(), strict=True)
                for known, value in zip(facts, values, strict=True):
                    known[key] = value
        return facts

    def __repr__(self) -> str:
        return f"Replay({self.recording!r})"
