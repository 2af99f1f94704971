"""The rater of ``Predictor("clusters")``.

It keeps the rows, and does its work at the next question. All the rows are fitted afresh whenever they have
grown by an eighth, and later ones are absorbed one by one. Where the fits fall depends on the rows alone, so
the answers do too, and a large table takes one fit.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto.compiled import eager
from olframe_auto.groups import chances, rates, search
from olframe_auto.groups.web import MOVES_KEPT, Web
from olframe_auto.loading import Rows
from olframe_auto.pairs import MOST_ITEMS
from olframe_common.records import record

_GROWTH = 8
_BYTES_AN_ITEM = 160
_NO_FORECASTS = np.zeros(0)
_ROW = record(
    **dict.fromkeys(("first", "second", "sign", "opening", "fit", "sames", "draws", "contradictions"), "i4"),
    moves="i8",
)
"""``opening`` is where the row's moment starts, and ``fit`` how many rows are fitted once that is over.
``sames`` and ``draws`` count the outcomes so far. The last two are the web's counts before the row."""


@eager
def _append(rows: Any, start: int, items: Any, signs: Any, continues: Any) -> None:
    last, opening = rows[max(start - 1, 0)], start
    fit, sames, draws = (last.fit, last.sames, last.draws) if start else (0, 0, 0)
    for at in range(len(signs)):
        row, stop = rows[start + at], start + at + 1
        sames, draws = sames + (signs[at] > 0), draws + (signs[at] == 0)
        row.first, row.second, row.sign = items[2 * at], items[2 * at + 1], signs[at]
        row.opening, row.sames, row.draws = opening, sames, draws
        if not continues[at]:
            # A fit takes in the last moment, which may yet be replayed, only if that is large.
            fit = (
                stop
                if _GROWTH * (stop - opening) > fit
                else opening
                if _GROWTH * (opening - fit) > fit
                else fit
            )
            for each in range(opening, stop):
                rows[each].fit = fit
            opening = stop


class Groups:
    """Any number of groups. Its one rival, in a backtest, is the base rates."""

    rivals = ("base rates",)

    def __init__(self, n: int) -> None:
        self._rows, self._count = np.zeros(64, _ROW), 0
        self.grow(n)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_web": None}

    def grow(self, n: int) -> None:
        if n > MOST_ITEMS:
            raise olframe.TooLarge(f"auto takes at most {MOST_ITEMS:,} items, not {n:,}")
        olframe.require_memory(n * _BYTES_AN_ITEM, f"clusters of {n:,} items")
        self._n, self._fit, self._held = n, 0, 0
        self._room = 0  # the rows that the web has room for; one that is taken back has used up its room
        self._web: Web | None = None

    def _fit_at(self, count: int) -> int:
        return int(self._rows[count - 1]["fit"]) if count else 0

    def _web_at(self, count: int, forecasts: olframe.Floats = _NO_FORECASTS, stop: int = 0) -> Web:
        """The web of so many rows. It may go on to ``stop``, with forecasts, if no fit falls in between."""
        web, self._web = self._web, None  # one that is interrupted is not used again
        fit, stop = self._fit_at(count), max(count, stop)
        if web is None or fit != self._fit or stop > self._room:
            fitted = self._rows[:fit]
            judged = np.column_stack([fitted["first"], fitted["second"], fitted["sign"]])
            self._room = stop + fit // 2 + 64
            web = rates.fitted(self._n, judged, self._room - fit)
            self._fit = self._held = fit
        if self._held < stop:
            chances.play(web, self._rows, self._held, stop, count, forecasts)
        self._web, self._held = web, stop
        return web

    def chance(self, i: int, j: int, neutral: bool, time: float) -> float:
        return chances.ask(self._web_at(self._count), i, j, False)

    def draw_chance(self, i: int, j: int, neutral: bool, time: float) -> float:
        return _draw_rate(int(self._rows[self._count - 1]["draws"]) if self._count else 0, self._count)

    def labels(self) -> NDArray[np.int32]:
        """A number for each item's group."""
        return self._web_at(self._count).labels.copy()

    def _keep(self, items: Any, signs: Any, continues: Any) -> None:
        if (stop := self._count + len(signs)) > len(self._rows):
            self._rows = np.concatenate([self._rows, np.zeros(stop // 2 + len(signs), _ROW)])
        _append(self._rows, self._count, np.array(items, np.int32), np.array(signs, np.int32), continues)
        self._count = stop

    def learn(self, i: int, j: int, neutral: bool, time: float, sign: float, scores: Any) -> int:
        self._keep((i, j), (sign,), np.zeros(1, bool))
        return 0

    def play(self, rows: Rows, count: int, scored: bool = False) -> dict[str, NDArray[Any]]:
        """As :meth:`Forecaster.play`. What is scored is the chance of each judgement, wrong ones included."""
        start, places = self._count, np.reshape(rows["place"], (count, 2))
        continues = np.array(rows.get("continues", np.zeros(count)), bool)
        self._keep(rows["item"], np.sign(places[:, 1] - places[:, 0]), continues)
        return self._scored(start) if scored else {"log_odds": np.zeros(count)}

    def _scored(self, start: int) -> dict[str, NDArray[Any]]:
        rows = self._rows[start : self._count]
        openings, signs, forecasts = rows["opening"], rows["sign"][:, None], np.empty(len(rows))
        before = self._rows[np.maximum(openings - 1, 0)]
        fits, sames, draws = (before[name] * (openings > 0) for name in ("fit", "sames", "draws"))
        firsts = np.flatnonzero(np.diff(fits, prepend=-1)).tolist()
        for first, stop in zip(firsts, [*firsts[1:], len(rows)], strict=True):
            self._web_at(start + first, forecasts[first:stop], start + stop)
        both, draw = (
            np.column_stack([(sames + 1) / (openings - draws + 2), forecasts]),
            _draw_rate(draws, openings),
        )
        given = np.where(signs == 0, draw[:, None], (1 - draw[:, None]) * np.where(signs > 0, both, 1 - both))
        return {
            "log_odds": np.log(forecasts / (1 - forecasts)),
            "draw": draw,
            "usual_draw": draw,
            "pairs": np.ones(len(rows), np.int64),
            "win": np.column_stack([forecasts, 1 - forecasts]).ravel(),
            "losses": -np.log(given),
            "misses": (1 - np.sign((both - 0.5) * signs)) / 2,
        }

    def slack(self) -> float:
        """It is no mixture of its rivals, and promises nothing."""
        return math.inf

    def checkpoint(self, rows: Rows, count: int) -> int:
        return self._count

    def rewind(self, count: int) -> None:
        web, self._web, self._count = self._web, None, count
        if web is not None and self._held > count:
            if self._fit > count or web.models["moves"][0] - self._rows[count]["moves"] > MOVES_KEPT:
                return
            search.retract(web, self._rows[count : self._held])
            self._held, self._room = count, self._room - (self._held - count)
        self._web = web

    def state(self) -> olframe.State:
        """Nothing, since one fit of the rows gives it all again."""
        return {}


def _draw_rate(draws: Any, rows: Any) -> Any:
    return (draws + 0.1) / (rows + 1)
