"""Build players from specs."""

from collections.abc import Callable
from typing import Any

import attrs
import numpy as np

from olframe.errors import InputError, unknown
from olframe.games.game import Game
from olframe.players.parameters import REQUIRED, Parameter, parameters, wanted
from olframe.players.protocols import Feedback, Learner, Nature, feedbacks, require_feedback
from olframe.players.registry import Role, registry
from olframe.players.spec import Spec

type SpecLike = str | Spec | Callable[..., Any]

SUPPLIED: dict[Role, tuple[str, ...]] = {"learner": ("game", "rng"), "nature": ("rng",)}
"""The arguments that the engine gives a player. All others come from its spec."""


@attrs.frozen
class Blueprint:
    """A spec whose name and parameters have been checked."""

    spec: Spec
    role: Role
    factory: Callable[..., Any]
    arguments: dict[str, Any]

    def build(self, feedback: Feedback | None = "full", **supplied: Any) -> Any:
        """The player. A learner must take this ``feedback``, if one is named."""
        player = self.factory(**wanted(self.factory, **supplied), **self.arguments)
        needs: tuple[str, ...] = ("game", "present", "reveal")
        if self.role == "learner":
            needs = ("predict",) if feedbacks(player) else ("predict", "update")
        for name in needs:
            if not hasattr(player, name):
                raise InputError(f"{self.spec} is not a {self.role}: it has no {name!r}")
        if self.role == "learner" and feedback:
            require_feedback(player, feedback)
        return player


@attrs.frozen(repr=False)
class SpecFactory:
    """The :class:`LearnerFactory` of a spec. The name is looked up when a learner is built."""

    spec: Spec

    def __call__(self, game: Game, rng: np.random.Generator, feedback: Feedback = "full") -> Learner:
        return resolve("learner", self.spec).build(feedback, game=game, rng=rng)

    @property
    def __name__(self) -> str:
        return str(self.spec)

    def __repr__(self) -> str:
        return str(self.spec)


def learner_factory(spec: SpecLike) -> SpecFactory:
    """A ``factory(game, rng)`` for a spec: the way to give an inner learner a default."""
    return spec if isinstance(spec, SpecFactory) else SpecFactory(Spec(spec))


def factory_of(role: Role, spec: Spec) -> Callable[..., Any]:
    """The class or function that a spec names."""
    return registry().find(role, spec.player).factory if isinstance(spec.player, str) else spec.player


def settable(role: Role, factory: Callable[..., Any]) -> dict[str, Parameter]:
    """The parameters that a spec may set."""
    return {name: found for name, found in parameters(factory).items() if name not in SUPPLIED[role]}


def resolve(role: Role, player: SpecLike) -> Blueprint:
    """Check a spec, inner learners included, without building anything."""
    spec = Spec(player)
    factory = factory_of(role, spec)
    valid = settable(role, factory)
    for key in spec.params:
        head, dot, _ = key.partition(".")
        if head not in valid or (dot and not valid[head].is_learner):
            raise InputError(f"{spec}: {unknown('parameter', key, valid)}")
    arguments = {}
    for name, parameter in valid.items():
        value = spec.params.get(name, parameter.default)
        if value is REQUIRED:
            raise InputError(f"{spec}: the parameter {name} is required ({parameter.expected})")
        if parameter.is_learner:
            arguments[name] = _inner_learner(spec, name, value)
        elif name in spec.params:
            try:
                arguments[name] = parameter.convert(value)
            except ValueError as error:
                raise InputError(f"{spec}: parameter {name}: {error}") from None
    return Blueprint(spec, role, factory, arguments)


def _inner_learner(outer: Spec, name: str, value: Any) -> SpecFactory | None:
    prefix = f"{name}."
    params = {key.removeprefix(prefix): outer.params[key] for key in outer.params if key.startswith(prefix)}
    if value is None:
        if params:
            raise InputError(
                f"{outer}: name the inner learner with {name}=NAME before setting its parameters"
            )
        return None
    inner = Spec(learner_factory(value).spec, **params)
    resolve("learner", inner)
    return SpecFactory(inner)


def make_learner(spec: SpecLike, game: Game, seed: int = 0, repeat: int = 0) -> Learner:
    """Build a learner, seeded as a match with this ``seed`` and ``repeat`` would seed it.

    >>> make_learner("uniform", Game.max_cut(10)).predict((3, 7)).tolist()
    [0.5, 0.5]
    """
    if not isinstance(game, Game):
        raise InputError(f"expected a game, such as olframe.Game.max_cut(10); got {game!r}")
    blueprint = resolve("learner", spec)
    return blueprint.build(None, game=game, rng=blueprint.spec.rng("learner", seed, repeat))


def make_nature(spec: SpecLike, seed: int = 0, repeat: int = 0) -> Nature:
    """Build a Nature, seeded as a match with this ``seed`` and ``repeat`` would seed it."""
    blueprint = resolve("nature", spec)
    return blueprint.build(rng=blueprint.spec.rng("nature", seed, repeat))


def spec_of(player: object) -> Spec | None:
    """The spec that builds a fresh ``player``, or None for an object that cannot be built again.

    An object whose ``spec`` attribute is a :class:`Spec`, as ``olframe.replay`` returns, stands for it.
    """
    own = getattr(player, "spec", None)
    if isinstance(own, Spec):
        return own
    is_object = not isinstance(player, type) and (hasattr(player, "predict") or hasattr(player, "present"))
    return None if is_object else Spec(player)  # type: ignore[arg-type]
