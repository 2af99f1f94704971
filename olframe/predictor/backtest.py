"""How good a model's forecasts were, each made before its row's moment."""

import functools
from collections.abc import Callable, Mapping

import attrs
import numpy as np
import polars as pl

from olframe.base.aliases import Ints
from olframe.data.contests import time_text
from olframe.data.words import counted
from olframe.errors import InputError
from olframe.predictor import version1
from olframe.predictor.history import History
from olframe.predictor.scoring import OURS, Replay, Run, Score, Tally, chances

_BINS = 10
_STAGES = ("model", "model without the odds", "model without side information")


@attrs.frozen(eq=False, repr=False, slots=False)
class Backtest:
    """The ``scores`` of the forecasts, as "olframe", and of their rivals. ``notes`` say what was measured.

    ``guarantee`` is the most by which "olframe" can exceed the least of the ``rivals``, on any data. It is
    None for a learner other than the default, and in clusters.
    """

    scores: dict[str, Score]
    notes: tuple[str, ...]
    rows: int
    moments: int
    guarantee: float | None
    _frame: pl.DataFrame
    _without: Mapping[str, Callable[[], float]]

    @property
    def log_loss(self) -> float:
        return self.scores[OURS].log_loss

    @property
    def error_rate(self) -> float | None:
        return self.scores[OURS].error_rate

    @property
    def rivals(self) -> dict[str, float]:
        """Each forecaster's log loss, as a mean over the moments' means."""
        return {name: score.by_moment for name, score in self.scores.items()}

    def to_frame(self) -> pl.DataFrame:
        """Each result's forecast, in the order given. ``row`` is its index in the model's ``history()``.

        Where there are events, each side has a row, as it has there: it is the first, and the others together
        are the second. The results are then numbered in ``event``.
        """
        return self._frame

    @functools.cached_property
    def worth(self) -> dict[str, float]:
        """How much higher the log loss is without each piece of side information. Each takes a replay."""
        return {name: loss() - self.log_loss for name, loss in self._without.items()}

    def calibration(self) -> pl.DataFrame:
        """The forecasts of every outcome, in bins of a tenth: how many, their mean, and how many came true.

        Draws are left out of a history that has none.
        """
        outcomes = self._frame["outcome"]
        columns = {"p_first": 1, "p_second": -1} | ({"p_draw": 0} if (outcomes == 0).any() else {})
        if "event" in self._frame:  # a loss is another side's win
            columns = {"p_first": 1}
        pooled = pl.concat(
            pl.DataFrame({"forecast": self._frame[name], "happened": outcomes == outcome})
            for name, outcome in columns.items()
        )
        low = (pl.col("forecast") * _BINS).floor().clip(0, _BINS - 1) / _BINS
        bins = pooled.group_by(low=low).agg(pl.len().alias("forecasts"), pl.mean("forecast", "happened"))
        return bins.sort("low").select("low", (pl.col("low") + 1 / _BINS).alias("high"), pl.exclude("low"))

    def __repr__(self) -> str:
        return f"<Backtest of {self.rows:,} results: log loss {self.log_loss:.4f}>"


def backtest(history: History, start: float) -> Backtest:
    """Replay the whole history, and score its rows from ``start`` on, or all if that is NaN."""
    stored, hashed, is_mixed = history.rows(), history.hashed, history.maker.is_mixed
    if not len(stored):
        raise InputError(
            f"there is no row to backtest: {version1.ASK}" if hashed else "the model has no results"
        )
    replay, whole, priced, frames = Replay(history, start), Tally(), Tally(), []
    has_events, is_set, undrawn = stored.size("side") > 2 * len(stored), False, np.zeros(2)
    for run in replay:
        whole.add(run)
        if "odds" in stored:
            priced.add(run, np.isfinite(run.rows.both("odds")[:, 0]))
        frames.append(_sides_frame(run, stored.first_sides) if has_events else _frame(run))
        is_set |= bool((run.rows["turn"] < 0).any())
        undrawn += [np.log1p(-run.answers[name]).sum() for name in ("draw", "usual_draw")]
    if not whole.rows:
        last = time_text(history.journal.span.last, history.calendar)
        when = f"the last is {last}" if "time" in stored else "they have no times"
        raise InputError(
            f"no result is as late as {time_text(start, history.calendar)}; {when}"
            if start == start
            else "every event is a tie, so there is nothing to score"
        )
    names, notes = (*replay.mixture.rivals, OURS), []
    scores = dict(zip(names, whole.scores(), strict=True))
    idle = {_STAGES[1], "odds"} if not priced.rows else set()
    idle |= set() if stored.information else {_STAGES[2]}
    idle |= set() if is_mixed else set(_STAGES)
    scores = {name: scores[name] for name in (OURS, *names) if name not in idle}
    if priced.rows:
        both = dict(zip(names, priced.scores(), strict=True))
        notes.append(
            f"On the {counted(priced.rows, 'result')} with odds, the log loss is {both[OURS].log_loss:.4f}, "
            f"and that of the odds {both['odds'].log_loss:.4f}."
        )
    if replay.borrows_draws:
        notes.append("The learner gives no chance of a draw, so the rate of earlier draws stands in.")
    elos = [score.log_loss for name, score in scores.items() if name.startswith("elo,")]
    if elos and not has_events and whole.decided == whole.rows:
        ours, theirs = (scores[OURS].log_loss, min(elos)) + undrawn / whole.rows
        notes.append(
            "No result was a draw, and a model takes a while to learn that. Given no draw, its log loss is "
            f"{ours:.4f}, and Elo's {theirs:.4f}."
        )
    if is_set:
        notes.append(
            "Rows with no times are played in a random order, so this measures filling in missing results, "
            "not forecasting. If they are listed in the order of play, give --in-order."
        )
    if hashed:
        notes.append(f"The first {len(hashed.keys):,} results are not scored: {version1.ASK}.")
    if history.maker.game.kind == "clusters":
        notes.append(
            "These are forecasts of the judgements, wrong ones included, knowing which pair is put up. "
            "The chance that two items truly match cannot be scored without the truth."
        )
    slack = replay.mixture.slack() if is_mixed else np.inf
    guarantee = slack / whole.moments if slack < np.inf else None
    then = history.as_of(np.inf) if stored.information else history  # the model may learn on
    without = {
        " ".join(name.split("/", 1)): functools.partial(
            _loss, then, start, name, "draw_odds" * (name == "odds")
        )
        for name in stored.information
        if name != "draw_odds"
    }
    frame = pl.concat(frames).sort("row")
    return Backtest(scores, tuple(notes), whole.rows, whole.moments, guarantee, frame, without)


def _loss(history: History, start: float, *without: str) -> float:
    tally = Tally()
    for run in Replay(history, start, without):
        tally.add(run)
    return tally.scores()[-1].log_loss


def _frame(run: Run) -> pl.DataFrame:
    columns = dict(zip(("p_first", "p_draw", "p_second"), chances(run.answers), strict=True))
    return pl.DataFrame({"row": run.positions, **columns, "outcome": run.rows.outcomes.astype(np.int64)})


def _sides_frame(run: Run, first_sides: Ints) -> pl.DataFrame:
    """A side that shares the first place has drawn."""
    rows, owners = run.rows, run.rows.owners("side")
    wins, draws, is_first = run.answers["win"], run.answers["draw"][owners], rows["place"] == 1
    is_shared = np.bincount(owners, is_first)[owners] > 1
    columns = {
        "row": (first_sides[run.positions] - rows.first_sides)[owners] + np.arange(len(owners)),
        "event": run.positions[owners],
        "p_first": wins * (1 - draws),
        "p_draw": draws,
        "p_second": (1 - wins) * (1 - draws),
        "outcome": np.where(is_first, ~is_shared, -1),
    }
    return pl.DataFrame(columns)
