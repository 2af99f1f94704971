"""What a model has learned, as the kernels' arrays and as a state to save."""

import json
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import olframe
from olframe_auto import mixture, pairs
from olframe_auto.side import kernels as information
from olframe_auto.side.effects import EFFECT
from olframe_common import saved

_LAYOUT = 2
"""Raise this when an array of the state changes its name, shape or meaning."""


class Learned(NamedTuple):
    """The first arrays of a ``Memory``, and the ``names`` of its columns of side information."""

    models: NDArray[Any]
    items: NDArray[Any]
    slots: NDArray[Any]
    columns: NDArray[Any]
    effects: NDArray[Any]
    names: list[str]

    @classmethod
    def new(cls, game: olframe.Game, kernels: ModuleType) -> Learned:
        model = kernels.new_model(game)
        information.start(model)
        model["trust"] = model["prior_trust"] = mixture.priors(len(kernels.RIVALS))
        slots, effects = (pairs.table(np.zeros(0, kind), 0) for kind in (kernels.PAIR, EFFECT))
        return cls(
            model.repeat(2), np.zeros(0, kernels.ITEM), slots, np.zeros(0, information.COLUMN), effects, []
        )

    @property
    def held(self) -> NDArray[np.void]:
        """The items up to the last that has played."""
        return self.items[: self.models["extent"][0]]

    def state(self) -> olframe.State:
        parts = {
            "model": self.models[:1],
            "items": self.held,
            "pairs": pairs.entries(self.slots),
            "columns": self.columns["learned"],
            "effects": pairs.entries(self.effects),
        }
        state = {
            "layout": np.array([_LAYOUT]),
            "names": np.frombuffer(json.dumps(self.names).encode(), np.uint8),
        }
        for name, records in parts.items():
            state |= saved.nest(name, saved.columns(records)) if len(records) or name in _ALWAYS else {}
        return state

    def restored(self, state: olframe.State, kernels: ModuleType) -> Learned:
        """What a state holds, if it fits this model. Its ``items`` are only those that have played."""

        def part(name: str, kind: np.dtype[np.void], count: int, most: int) -> NDArray[np.void]:
            if not (count or name in _ALWAYS):
                return np.zeros(0, kind)
            return saved.records(saved.part(name, state), kind, count, min(count, most))

        if "layout" not in state:
            from olframe_auto.layout1 import upgraded

            state = upgraded(state, self, kernels)
        elif (layout := np.ravel(state["layout"]).tolist()) != [_LAYOUT]:
            raise saved.damaged(f"its layout is {layout}, which needs a newer olframe")
        try:
            names = [str(name) for name in json.loads(state["names"].tobytes())]
        except KeyError, TypeError, ValueError:
            raise saved.damaged("it does not name its columns") from None
        model = part("model", kernels.MODEL, 1, 1)
        extent, met, known = (int(model[name][0]) for name in ("extent", "pairs", "effects"))
        held, entries = (
            part("items", kernels.ITEM, extent, len(self.items)),
            part("pairs", kernels.PAIR, met, met),
        )
        if not pairs.are_valid(entries["key"], extent):
            raise saved.damaged("a pair is listed twice, or names an item that it does not hold")
        columns = np.zeros(len(names), information.COLUMN)
        columns["learned"] = part("columns", information.COLUMN["learned"], len(names), len(names))
        effects = pairs.table(part("effects", EFFECT, known, known), known)
        return Learned(model.repeat(2), held, pairs.table(entries, met), columns, effects, names)


_ALWAYS = ("model", "items", "pairs")
