"""The base of a learner that holds another."""

from typing import Any, ClassVar, get_args

from olframe.players.protocols import PassedOn, optional_method


class Wrapper:
    """Offers each optional method that its ``inner`` learner has.

    A subclass changes that in three ways. A method of its own is always offered. One such as ``_forecast``
    is offered as ``forecast`` if the inner learner has that. Those in ``withheld`` are not passed on. Nor
    are ``study`` and ``update_many``, which would go round the wrapper's ``predict`` and ``update``.

    >>> import olframe
    >>> wrapped = Wrapper(olframe.make_learner("elo", olframe.Game.gambling(3)))
    >>> wrapped.scores().tolist(), hasattr(wrapped, "bound")
    ([0.0, 0.0, 0.0], False)
    """

    withheld: ClassVar[tuple[PassedOn, ...]] = ()

    def __init__(self, inner: Any) -> None:
        self.inner = inner
        for name in get_args(PassedOn):
            if (
                name not in self.withheld
                and not hasattr(self, name)
                and (own := optional_method(inner, name))
            ):
                setattr(self, name, optional_method(self, f"_{name}") or own)  # type: ignore[call-overload]
