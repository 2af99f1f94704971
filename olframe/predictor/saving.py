"""A model's history as the header and the arrays of a file, and back."""

from typing import Any

import numpy as np

from olframe.base.aliases import State
from olframe.data.columns import Reading
from olframe.data.contests import Contests, field_of, places_of
from olframe.predictor import version1
from olframe.predictor.archive import FilePath, write_model
from olframe.predictor.history import History
from olframe.predictor.journal import Journal
from olframe.predictor.raters import Maker
from olframe.predictor.roster import Roster


def save(history: History, path: FilePath) -> None:
    maker, hashed, (guard, guard_state) = history.maker, history.hashed, history.guard.state()
    header = {
        "game": maker.game.kind,
        "directed": maker.game.directed,
        "learner": str(maker.blueprint.spec),
        "seed": maker.seed,
        "names": history.roster.names,
        "renamed": history.roster.renamed,
        "rows": history.journal.count,
        "words": list(history.journal.words.items()),
        "reading": history.reading.to_record(),
        "calendar": history.calendar,
        "stamp": history.stamp,
        "guard": guard,
        "random": hashed.opening.random if hashed else None,
    }
    with history.timeline.cache() as cache:
        parts = {
            "rows": history.rows().columns,
            "cache": cache,
            "guard": guard_state,
            "hashed": hashed.arrays() if hashed else {},
        }
        write_model(
            path, header, {f"{part}/{name}": array for part in parts for name, array in parts[part].items()}
        )


def restored(maker: Maker, header: dict[str, Any], arrays: dict[str, Any]) -> History:
    """Raises ValueError or KeyError if the parts do not fit together. Empties ``arrays``, to save memory."""

    def part(name: str) -> State:
        return {
            key.removeprefix(f"{name}/"): arrays.pop(key)
            for key in list(arrays)
            if key.startswith(f"{name}/")
        }

    roster = Roster(header["names"], header.get("renamed"))
    if header["version"] == 1:
        hashed = version1.Hashed.of(arrays, header["random"])
        if hashed.opening.names != len(roster.names):
            raise ValueError("its counts of names disagree")
        history = History(maker, roster, Journal(), hashed if len(hashed.keys) else None)
        history.reading = version1.reading_of(header["conventions"], hashed.is_dated)
        history.calendar = history.reading.calendar
        history.timeline.rater()
        return history
    earlier = version1.Hashed.of(part("hashed"), header["random"]) if header["random"] else None
    rows = Contests(roster.names, header["rows"], part("rows"), dict(header.get("words", ())))
    history = History(maker, roster, Journal(_checked(rows)), earlier)
    del rows
    history.reading, history.calendar = Reading.from_record(header["reading"]), header["calendar"]
    is_current = history.stamp is not None and history.stamp == header["stamp"]
    history.guard.restore(header["guard"], part("guard") if is_current else {})
    if is_current and (cache := part("cache")):
        history.timeline.resume(cache)
    return history


def _checked(rows: Contests) -> Contests:
    for name, column in rows.columns.items():
        if column.shape != (rows.size(field_of(name).level),):
            raise ValueError(f"its column {name} has the shape {column.shape}")
    if not rows.is_duels or "sides" in rows:
        sides, members, places = rows["sides"], rows["members"], rows["place"]
        if (sides < 2).any() or (members < 1).any() or members.sum() != rows.size("member"):
            raise ValueError("its counts of sides and members disagree")
        if (places != places_of(places.astype(float), sides)).any():
            raise ValueError("its places are out of range")
    if np.any((rows["item"] < 0) | (rows["item"] >= len(rows.names))) or rows.repeats().any():
        raise ValueError("a row names an item that it does not hold")
    return rows
