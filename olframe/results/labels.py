"""The names that a figure or a table shows. Only a label that the user wrote can hold mathematics."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from olframe.base.text import printable
from olframe.errors import InputError
from olframe.results.cells import spec_and_setting
from olframe.results.specs import as_spec, parsed, setting

_MATHS = re.compile(r"(?<!\\)\$(.+?)(?<!\\)\$")
_COMMAND = re.compile(r"\\[a-zA-Z]+")


class Label(str):
    r"""Text in which ``$…$`` is TeX mathematics and ``\$`` is a dollar. In a plain ``str`` all is text."""


def pieces(text: str) -> list[str]:
    r"""Plain text and mathematics by turns, starting and ending with text.

    >>> pieces(Label(r"\$5 at $t=0$")), pieces("$t$")
    (['$5 at ', 't=0', ''], ['$t$'])
    """
    if not isinstance(text, Label):
        return [printable(text)]
    parts = _MATHS.split(printable(text))
    return [part if at % 2 else part.replace(r"\$", "$") for at, part in enumerate(parts)]


def _spelt(parts: Iterable[str]) -> Label:
    """The inverse of :func:`pieces`."""
    return Label(
        "".join(f"${part}$" if at % 2 else part.replace("$", r"\$") for at, part in enumerate(parts))
    )


def joined(*texts: str) -> str:
    """The texts in a row, each meaning what it did."""
    if not any(isinstance(text, Label) for text in texts):
        return "".join(texts)
    return Label("".join(_spelt(pieces(text)) for text in texts))


def _width(maths: str) -> int:
    """Roughly, in characters."""
    return max(1, len(re.sub(r"[{}^_ ]", "", _COMMAND.sub("x", maths))) + maths.count("="))


def length(text: str) -> int:
    return sum(_width(part) if at % 2 else len(part) for at, part in enumerate(pieces(text)))


def wrapped(text: str, width: int, whole_words: bool = False) -> list[str]:
    """Lines that break at spaces, hyphens and a spec's punctuation where possible, never in a formula."""
    parts = pieces(text)
    formulas = iter(parts[1::2])
    # Control characters, which pieces() leaves in no text, stand for each formula and each place to break.
    plain = "".join(
        "\0" + "\1" * (_width(part) - 1) if at % 2 else re.sub(r"([,:])(?=[^\W\d])", "\\1\t", part)
        for at, part in enumerate(parts)
    )
    lines, wrapper = [], textwrap.TextWrapper(width, expand_tabs=False, replace_whitespace=False)
    wrapper.break_long_words = wrapper.break_on_hyphens = not whole_words
    for line in wrapper.wrap(plain):
        first, *rest = re.sub("[\t\1]", "", line).split("\0")
        lines.append(
            _spelt([first, *(x for part in rest for x in (next(formulas), part))]) if rest else first
        )
    return [line for line in lines if line]


class BySpec[T]:
    """The user's choices for players. A key covers each spec that has its name and its parameters."""

    def __init__(self, what: str, given: Mapping[Any, T] | None) -> None:
        if not isinstance(given, Mapping | None):
            raise InputError(f"{what} must be a dict, by spec; got {given!r}")
        specs = [(as_spec(key), value) for key, value in (given or {}).items()]
        self.values = {
            spec.canonical: value for spec, value in sorted(specs, key=lambda it: -len(it[0].params))
        }

    def key(self, player: str) -> str | None:
        """The most specific key that covers a player."""
        name, own = parsed(player).name, _settings(player).items()
        return next((k for k in self.values if parsed(k).name == name and _settings(k).items() <= own), None)


def _settings(spec: str) -> dict[str, Any]:
    return {key: setting(value) for key, value in parsed(spec).params.items()}


def differing(specs: Iterable[str]) -> set[str]:
    """The parameters on which these specs do not all agree."""
    found = [_settings(spec) for spec in specs]
    return {key for each in found for key in each if any(other.get(key) != each[key] for other in found)}


class Labels(BySpec[str]):
    """Display names for players, for the metric and for the parameter of an axis."""

    def __init__(self, given: Mapping[Any, str] | None = None) -> None:
        super().__init__("labels", given)
        for key, label in self.values.items():
            if not (isinstance(label, str) and label.strip()):
                raise InputError(f"the label of {key} must be some text; got {label!r}")

    def axis(self, name: str, default: str) -> str:
        return Label(self.values[name]) if name in self.values else default

    def players(self, players: Iterable[str]) -> dict[str, str]:
        """A name for each. Those that share a label are told apart by the parameters in which they differ."""
        split = {player: spec_and_setting(player) for player in players}
        groups = defaultdict(list)
        for player, (spec, _) in split.items():
            groups[self.key(spec)].append(player)
        names: dict[str, str] = {player: player for player in split}
        for key, group in groups.items():
            apart = differing(split[player][0] for player in group) if key else set()
            for player in group if key else ():
                spec, played = split[player]
                own = ", ".join(f"{k}={value}" for k, value in parsed(spec).params.items() if k in apart)
                names[player] = joined(Label(self.values[key or ""]), f" ({own})" if own else "", played)
        return names
