"""A spec names a player and its parameters: ``name`` or ``name:key=value,key=value``."""

import enum
import hashlib
import io
import numbers
import os
import pickle
import re
import reprlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from olframe.errors import InputError, whole

_KEY = r"\s*[A-Za-z_][\w.-]*\s*="
_BRACES = re.compile(r"\{([^{}]*,[^{}]*|(\d{1,9})\.\.(\d{1,9})(?:\.\.([1-9]\d{0,8}))?)\}")
MAX_GRID = 10**6


class Spec:
    """A player by name or by class, with its parameters. ``str`` gives it as it was typed.

    >>> spec = Spec("planted:rounds=100,n=8")
    >>> spec.canonical
    'planted:n=8,rounds=100'
    >>> spec == Spec("planted", n=8, rounds=100)
    True
    """

    expression: str | None = None
    """Python that makes this player again, where its parameters cannot be written out."""

    def __init__(self, player: str | Callable[..., Any] | Spec, /, **params: Any) -> None:
        self._typed = player if isinstance(player, str) and not params else None
        self.player: str | Callable[..., Any]
        if isinstance(player, Spec):
            self.player, given = player.player, player.params
            self._typed = None if params else player._typed
        elif isinstance(player, str):
            self.player, given = _parse(player)
        elif callable(player):
            self.player, given = player, {}
        else:
            raise InputError(f"expected a spec or a class, not an object of type {type(player).__name__}")
        self.params: dict[str, Any] = {}
        # Spelt once: a player that changes a value must not change the name or the seed of later matches.
        self._spelt: dict[str, str] = {}
        kept = player._spelt if isinstance(player, Spec) else {}
        for key, value in {**given, **params}.items():
            if isinstance(value, Spec):
                self.params[key], self._spelt[key] = value.player, value.name
                self._spelt.update({f"{key}.{inner}": text for inner, text in value._spelt.items()})
                self.params.update({f"{key}.{inner}": setting for inner, setting in value.params.items()})
            else:
                self.params[key] = value
                self._spelt[key] = kept[key] if key in kept and key not in params else spell(value)

    @property
    def name(self) -> str:
        return spell(self.player)

    @property
    def canonical(self) -> str:
        """The spec with its keys sorted, as seeds and caches use it."""
        return self._text(sorted(self.params))

    @property
    def is_text(self) -> bool:
        """Whether ``str`` reads back as this spec, so that a command line can give it."""
        if not is_plain([self.player, *self.params.values()]) or grid_size(str(self)) > 1:
            return False
        try:
            return _parse(str(self)) == (self.player, self._spelt)
        except InputError:  # a value that repeats a key
            return False

    @property
    def is_literal(self) -> bool:
        """Whether :meth:`in_python` needs nothing in scope but ``olframe``."""
        return bool(self.expression) or is_plain([self.player, *self.params.values()])

    def in_python(self) -> str:
        """An expression that names this player, wherever its classes are in scope."""
        if self.expression:
            return self.expression
        if self._typed and self.is_literal:
            return repr(self._typed)
        if not self.params:
            return _in_python(self.player)
        return python_call("olframe.Spec", self.player, **self.params)

    def rng(self, role: str, seed: int, repeat: int = 0) -> np.random.Generator:
        """This player's own random numbers, which no other player's presence can change."""
        seed, repeat = whole("seed", seed), whole("repeat", repeat, least=0)
        digest = hashlib.sha256(f"{seed}|{repeat}|{role}|{self.canonical}".encode(errors="replace")).digest()
        return np.random.default_rng(int.from_bytes(digest[:16]))

    def _text(self, keys: list[str]) -> str:
        settings = ",".join(f"{key}={self._spelt[key]}" for key in keys)
        return f"{self.name}:{settings}" if settings else self.name

    def __str__(self) -> str:
        return self._typed or self._text(list(self.params))

    def __repr__(self) -> str:
        return f"Spec({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spec) and self.canonical == other.canonical

    def __hash__(self) -> int:
        return hash(self.canonical)


def expand(text: str) -> list[str]:
    """Expand braces as a shell does, so that a grid means the same with or without quotes.

    >>> expand("a:x={1,2},y=3")
    ['a:x=1,y=3', 'a:x=2,y=3']
    >>> expand("a:x={4..8..2}")
    ['a:x=4', 'a:x=6', 'a:x=8']
    """
    if not (found := _BRACES.search(text)):
        return [text]
    if (size := grid_size(text)) > MAX_GRID:
        raise InputError(f"the grid {text} has {size:,} specs; the limit is {MAX_GRID:,}")
    return [spec for choice in _choices(found) for spec in expand(_choose(found, choice))]


def grid_size(text: str) -> int:
    """The number of specs that :func:`expand` would give, without making them."""
    size = 1
    while found := _BRACES.search(text):
        size, text = size * len(_choices(found)), _choose(found, _choices(found)[0])
    return size


def _choices(braces: re.Match[str]) -> Sequence[int | str]:
    if not braces[2]:
        return braces[1].split(",")
    first, last, step = int(braces[2]), int(braces[3]), int(braces[4] or 1)
    return range(first, last + 1, step) if first <= last else range(first, last - 1, -step)


def _choose(braces: re.Match[str], choice: int | str) -> str:
    return braces.string[: braces.start()] + str(choice).strip() + braces.string[braces.end() :]


def _parse(text: str) -> tuple[str, dict[str, Any]]:
    name, _, rest = (part.strip() for part in text.partition(":"))
    params: dict[str, Any] = {}
    for setting in re.split(f",(?={_KEY})", rest) if rest else ():
        if not re.match(_KEY, setting):
            raise InputError(f"in the spec {text!r}, expected key=value but found {setting!r}")
        key, _, value = (part.strip() for part in setting.partition("="))
        key = key.replace("-", "_")
        if key in params:
            raise InputError(f"the spec {text!r} gives {key} twice")
        params[key] = value
    return name, params


def is_plain(value: Any) -> bool:
    """Whether a value is text, a number, a path, None or a sequence of these."""
    if isinstance(value, tuple | list):
        return all(map(is_plain, value))
    return value is None or isinstance(value, str | int | float | os.PathLike)


def python_call(function: str, /, *values: Any, **keywords: Any) -> str:
    """The text of a call. A class or a function appears by its name.

    >>> python_call("f", "a", int, size=[1, 2], **{"inner.size": 3})
    "f('a', int, size=[1, 2], **{'inner.size': 3})"
    """
    named = (
        f"{key}={_in_python(value)}" if key.isidentifier() else f"**{{{key!r}: {_in_python(value)}}}"
        for key, value in keywords.items()
    )
    return f"{function}({', '.join([*map(_in_python, values), *named])})"


def _in_python(value: Any) -> str:
    if isinstance(value, tuple | list | set | frozenset) and value:
        parts = list(map(_in_python, value))
        if isinstance(value, set | frozenset):
            return f"{{{', '.join(sorted(parts))}}}"
        return f"[{', '.join(parts)}]" if isinstance(value, list) else f"({', '.join(parts)},)"
    if isinstance(value, np.generic):
        value = value.item()
    if is_plain(value):
        return repr(os.fspath(value) if isinstance(value, os.PathLike) else value)
    return getattr(value, "__name__", None) or reprlib.repr(value)


def spell(value: Any) -> str:
    """A value's text, which is the same in every process."""
    if isinstance(value, bool) or value is None:
        return str(value).lower()
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, numbers.Number):
        return str(value)
    if isinstance(value, str | os.PathLike):
        text = str(os.fspath(value))
        return repr(text) if re.search(f",{_KEY}", text) else text  # bare, it would name another spec
    if isinstance(value, tuple | list):
        return ",".join(map(spell, value))
    if isinstance(value, set | frozenset):
        return ",".join(sorted(map(spell, value)))
    if hasattr(value, "__name__"):
        return value.__name__
    if hasattr(value, "fingerprint"):
        return f"<{value.fingerprint}>"
    content = value
    if hasattr(type(value), "adjacency"):  # a NetworkX graph, whose pickle holds the views taken so far
        content = list(value.nodes(data=True)), list(value.edges(data=True))
    try:
        return f"<{type(value).__name__} {_content_hash(content)}>"
    except pickle.PicklingError, TypeError, AttributeError, RecursionError:
        return f"<{type(value).__name__}>"


class _SortingPickler(pickle.Pickler):
    """Writes each set in an order that does not depend on the process."""

    def persistent_id(self, value: Any) -> list[str] | None:
        return sorted(map(_content_hash, value)) if isinstance(value, set | frozenset) else None


def _content_hash(value: Any) -> str:
    _SortingPickler(buffer := io.BytesIO(), 5).dump(value)
    return hashlib.sha256(buffer.getvalue()).hexdigest()[:12]
