"""How good a model's forecasts were, each made before its row's moment."""

from __future__ import annotations

from typing import NamedTuple

import attrs
import numpy as np
import polars as pl

from olframe import defaults
from olframe.base.aliases import Floats, Ints
from olframe.data.contests import time_text
from olframe.data.order import starts
from olframe.errors import InputError
from olframe.predictor import rivals, version1
from olframe.predictor.history import History
from olframe.predictor.timeline import Timeline

OURS, BASE_RATES = "olframe", "base rates"
_BINS = 10
_LEAST = 1e-15


class Score(NamedTuple):
    """Over rows, the log loss of win, draw and loss, and the errors on those not drawn, a tie counting half.
    ``by_moment`` is the mean over moments of their mean log loss."""

    log_loss: float
    error_rate: float | None
    by_moment: float


@attrs.frozen(eq=False, repr=False)
class Backtest:
    """The ``scores`` of the model, as "olframe", and of its rivals. ``notes`` say what was measured."""

    scores: dict[str, Score]
    notes: tuple[str, ...]
    moments: int
    _frame: pl.DataFrame

    guarantee = None
    """The most by which the model's loss can exceed the best rival's; None, since no theorem bounds it."""

    @property
    def rows(self) -> int:
        return len(self._frame)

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
        """Each result's forecast, in the order given. ``row`` is its index in the model's ``history()``."""
        return self._frame

    def calibration(self) -> pl.DataFrame:
        """The forecasts of every outcome, in bins of a tenth: how many, their mean, and how many came true.

        Draws are left out of a history that has none.
        """
        outcomes = self._frame["outcome"]
        columns = {"p_first": 1, "p_second": -1} | ({"p_draw": 0} if (outcomes == 0).any() else {})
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
    stored, hashed = history.rows(), history.hashed
    if not len(stored):
        raise InputError(
            f"there is no row to backtest: {version1.ASK}" if hashed else "the model has no results"
        )
    timeline = Timeline(history.maker, history.journal, history.roster, hashed.opening if hashed else None)
    order, continues, (log_odds, draws) = timeline.forecasts()
    rows, span = stored.take(order), history.journal.span
    scored = ~(starts(rows) < start)
    if not scored.any():
        last = (
            f"the last is {time_text(span.last, history.calendar)}"
            if "time" in rows
            else "they have no times"
        )
        raise InputError(f"no result is as late as {time_text(start, history.calendar)}; {last}")
    outcomes, ends = rows.outcomes[scored], ~continues[scored]
    moments: Ints = np.cumsum(ends) - ends

    def chances(log_odds: Floats, draws: Floats) -> Floats:
        wins, draws = (1 + np.tanh(log_odds[scored] / 2)) / 2, draws[scored]
        return np.stack([wins * (1 - draws), draws, (1 - wins) * (1 - draws)])

    def score(log_odds: Floats, draws: Floats) -> Score:
        losses = -np.log(np.maximum(np.choose(1 - outcomes, chances(log_odds, draws)), _LEAST))
        misses = (1 - np.sign(log_odds[scored] * outcomes)[outcomes != 0]) / 2
        by_moment = np.bincount(moments, losses) / np.bincount(moments)
        return Score(
            float(losses.mean()), float(misses.mean()) if len(misses) else None, float(by_moment.mean())
        )

    notes, rates, is_match = [], rivals.draw_rates(rows, continues), history.maker.game.kind == "gambling"
    if not draws.any() and (rows.outcomes == 0).any():
        draws = rates
        notes.append("The learner gives no chance of a draw, so the rate of earlier draws stands in.")
    scores = {OURS: score(log_odds, draws)}
    if is_match:
        elos = ((score(leads, rates), setting, leads) for setting, leads in rivals.elos(rows, continues))
        scores[defaults.RIVAL], setting, leads = min(elos, key=lambda elo: elo[0].log_loss)
        notes.append(f"Elo has its best setting in hindsight, {setting}, and the rate of earlier draws.")
    scores[BASE_RATES] = score(rivals.base_rates(rows, continues, rows["neutral"] & is_match), rates)
    if is_match and outcomes.all():
        notes.append(
            "No result was a draw, and a model takes a while to learn that. Given no draw, its log loss is "
            f"{score(log_odds, 0 * draws).log_loss:.4f}, and Elo's {score(leads, 0 * draws).log_loss:.4f}."
        )
    if (rows["turn"][scored] < 0).any():
        notes.append(
            "Rows with no times are played in a random order, so this measures filling in missing results, "
            "not forecasting. If they are listed in the order of play, give --in-order."
        )
    if hashed:
        notes.append(f"The first {len(hashed.keys):,} results are not scored: {version1.ASK}.")
    columns = dict(zip(("p_first", "p_draw", "p_second"), chances(log_odds, draws), strict=True))
    frame = pl.DataFrame({"row": order[scored], **columns, "outcome": outcomes.astype(np.int64)}).sort("row")
    return Backtest(scores, tuple(notes), int(ends.sum()), frame)
