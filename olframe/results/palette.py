"""The colour and the marker of each learner."""

import zlib
from collections.abc import Collection, Iterable

from olframe.results.cells import spec_and_setting
from olframe.results.specs import parsed

COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    *("#7b3294", "#8c6d31", "#6b8e23", "#882255"),
)
"""The first six are Okabe and Ito's, which colour-blind readers can tell apart."""

MARKERS = dict(zip("os^Dv<>PXh", "●■▲◆▼◀▶✚✖⬢", strict=True))
"""matplotlib's name for each colour's marker, and the character that looks like it."""

GREY = "#9aa0a6"
_CLEAREST = 7
_SAME_HUE = {0: 5, 5: 0, 1: 4, 4: 1}


class Palette:
    """Gives a learner the first free style, counting with ``hashed`` from one that its spec decides.

    A second shade of one hue waits until the other hues are gone. A learner keeps its style. Once all are
    taken, a new learner gets that of the one drawn longest ago.
    """

    def __init__(self, hashed: bool = False) -> None:
        self._hashed = hashed
        self._styles: dict[str, int] = {}
        self._wishes: dict[str, int] = {}

    def styles(self, learners: Iterable[str]) -> dict[str, int]:
        """A different place in ``COLOURS`` for each learner. There must be enough."""
        keys = {learner: _key(learner) for learner in learners}
        for key in sorted(set(keys.values()), key=lambda key: (key not in self._styles, key)):
            self._styles[key] = self._styles.pop(key) if key in self._styles else self._free(key)
        return {learner: self._styles[key] for learner, key in keys.items()}

    def expect(self, learners: Collection[str]) -> None:
        """Each of these will get, if it is free, the style that it would have in a figure of them all."""
        styles = Palette(self._hashed).styles(learners) if len(learners) <= len(COLOURS) else {}
        self._wishes = {_key(learner): style for learner, style in styles.items()}

    def _free(self, key: str) -> int:
        taken = self._styles.values()
        unplanned = [style for other, style in self._styles.items() if style != self._wishes.get(other)]
        wish = self._wishes.get(key)
        if wish is not None and wish not in taken and _SAME_HUE.get(wish) not in unplanned:
            return wish
        first = zlib.crc32(key.encode(errors="replace")) if self._hashed else 0
        order = [*((first + step) % _CLEAREST for step in range(_CLEAREST)), *range(_CLEAREST, len(COLOURS))]
        free = [style for style in order if style not in taken]
        free.sort(key=lambda style: style >= _CLEAREST or _SAME_HUE.get(style) in taken)
        return free[0] if free else self._styles.pop(next(iter(self._styles)))


def _key(learner: str) -> str:
    spec, setting = spec_and_setting(learner)
    return parsed(spec).canonical + setting


FIGURES = Palette(hashed=True)
"""Shared by all that a program plots, so that a learner keeps its colour from figure to figure."""
