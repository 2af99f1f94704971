"""What every way of computing Rel offers. Units are mistakes: Φ is n times the lecture's φ."""

import abc

from olframe_graphs.vertices import Labels


class RelMethod(abc.ABC):
    """A strategy with mistakes ≤ Φ(labels) + ``shift`` + ``sampling``."""

    method: str
    shift: float
    """Rel(∅), or a proven upper bound on it where there are playouts."""
    sampling = 0.0
    smooth = True
    """One flip changes the Φ that was asked for by at most 1."""
    looseness = 0.0
    """The most by which ``shift`` may exceed the least possible, where an envelope stands in for Φ."""
    excess: float | None = 0.0
    """The most by which Φ exceeds the distance to the labelings within the budget, if that is known."""

    @abc.abstractmethod
    def mean(self, vertex: int) -> float:
        """q, before it is clipped."""

    @abc.abstractmethod
    def reveal(self, vertex: int, label: int) -> None:
        """A tie has the label 0, and leaves the vertex as if it were to come last."""

    def potential(self, labels: Labels) -> float | None:
        """Φ, or None to use the distance to the labelings within the budget, plus ``excess``."""
        return None

    def details(self) -> dict[str, str | float | bool]:
        return {}
