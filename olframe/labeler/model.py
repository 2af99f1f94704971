"""``Labeler``: a graph, some labels, and the model that names the other vertices' classes."""

import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
import polars as pl

from olframe import defaults
from olframe.base.aliases import Floats, Ints
from olframe.data.columns import ColumnName
from olframe.data.edges import Labels, read_labels
from olframe.data.words import counted, listed, quoted
from olframe.errors import InputError, closest
from olframe.labeler import saving
from olframe.labeler.graphs import NamedGraph, read_graph, spelled
from olframe.labeler.labels import UNLABELLED, Class, Known, as_class, as_given, is_missing
from olframe.players.build import factory_of
from olframe.players.spec import Spec
from olframe.predictor.archive import FilePath

_CHANCES_AT_ONCE = 1 << 20


class Proposer(Protocol):
    """What the ``proposers(adjacency)`` of ``defaults.LABELER`` makes, for a number of classes."""

    def learn(self, vertex: int, label: int) -> None: ...
    def learn_many(self, vertices: Ints, labels: Ints) -> None: ...
    def forecast(self, vertex: int) -> list[float]: ...
    def forecast_many(self, vertices: Ints) -> Floats: ...


class Labeler:
    """Gives every vertex of a graph a class and its probability, from the labels of some.

    ``graph`` is a NetworkX graph, an adjacency matrix, or a file or a frame as :func:`replay` reads them,
    with its ``items`` and ``weight``. ``labels`` is what ``learn_many`` takes, or a vertex attribute.
    Probabilities are over the classes given so far, and take the labelled vertices for a random sample.

    >>> import networkx
    >>> labeler = Labeler(networkx.barbell_graph(5, 0))
    >>> labeler.learn(0, "physics")
    >>> labeler.learn(9, "biology")
    >>> labeler.labels()[3], labeler.probabilities(3)["physics"] > 0.5
    ('physics', True)
    """

    notes: tuple[str, ...]
    """How the graph and the latest file of labels were read."""

    def __init__(
        self,
        graph: Any,
        labels: Any = None,
        *,
        items: Sequence[ColumnName] | None = None,
        weight: ColumnName | None = None,
    ) -> None:
        named, labels, notes = read_graph(graph, as_given(labels), items, weight)
        self._hold(named, Known([], np.full(len(named.vertices), UNLABELLED)))
        if labels is not None:
            self.learn_many(labels)
        self.notes = notes + self.notes

    def _hold(self, graph: NamedGraph, known: Known) -> None:
        self.graph, self._known, self.notes = graph, known, ()
        self._maker: Callable[[int], Proposer] | None = None
        self._proposer: Proposer | None = None

    @property
    def classes(self) -> list[Class]:
        return list(self._known.classes)

    @property
    def labelled(self) -> dict[Hashable, Class]:
        """The labels that it was given."""
        vertices, (classes, given) = self.graph.vertices, (self._known.classes, self._known.given)
        return {vertices[at]: classes[given[at]] for at in np.flatnonzero(given != UNLABELLED).tolist()}

    def learn(self, vertex: Any, label: Class, *, replace: bool = False) -> None:
        """Learn one label. To give a vertex another class than it has, say ``replace``."""
        number, label, known = self._number(vertex), as_class(label), self._known
        place = known.place(label)
        if place is None or known.given[number] != UNLABELLED or not known.has_room():
            self.learn_many({self.graph.vertices[number]: label}, replace=replace)
            return
        known.append(number, place)
        if self._proposer:
            self._proposer.learn(number, place)

    def learn_many(self, labels: Any, *, replace: bool = False) -> int:
        """Learn a dict, Series, frame or file of vertices and classes, in any order, whole or not at all.

        Returns how many labels were new or replaced. A vertex whose class is None or NaN stays unlabelled.
        """
        names, classes, notes = self._listed(as_given(labels))
        graph, known = self.graph, self._known
        numbers = np.array([graph.number(name) for name in names], np.int64)
        stated = np.array([label is not None for label in classes], bool)
        if (lone := np.flatnonzero(numbers < 0)).size:
            strangers = [spelled(names[at]) for at in lone]
            if not graph.is_open or "" in strangers:
                raise self._stranger(names[lone[0]])
            if stated.any() and (numbers[stated] < 0).all():
                raise InputError(
                    f"no labelled vertex is in the graph: the labels are for {listed(strangers, 3)}, "
                    f"but the graph's vertices are {listed(graph.vertices, 3)}"
                )
            graph, moved = graph.including(strangers)
            old, given = moved[: len(known.given)], np.full(len(graph.vertices), UNLABELLED)
            given[old] = known.given
            known, numbers = Known(known.classes, given), old[numbers]
            numbers[lone] = moved[len(old) :]
            many = counted(len(lone), "vertex", "vertices")
            doubt = (
                f"The labels name {many} that the graph does not, kept with no edge: {listed(strangers, 3)}."
            )
            warnings.warn(doubt, stacklevel=2)

        changes: dict[int, Class] = {}
        had = np.array([*known.classes, None], object)[known.given[numbers]]
        for name, number, label, former in zip(names, numbers.tolist(), classes, had, strict=True):
            former = changes.get(number, former)
            if label is not None and (former is None or str(former) != str(label)):
                if former is not None and not replace:
                    raise InputError(
                        f"vertex {quoted(name)} already has the class {quoted(former)}, not {quoted(label)}; "
                        "correct it with replace=True, or --overlap replace"
                    )
                changes[number] = label
        if graph is not self.graph:
            self._hold(graph, known)
        if changes:
            self._known = known.merged(np.array(list(changes)), list(changes.values()))
            self._proposer = None
        self.notes = notes
        return len(changes)

    def _listed(self, labels: Any) -> tuple[list[Any], list[Class | None], tuple[str, ...]]:
        if isinstance(labels, Mapping):
            return (
                list(labels),
                [None if is_missing(each) else as_class(each) for each in labels.values()],
                (),
            )
        if not isinstance(labels, Labels):
            labels = read_labels(labels, pl.Series(list(self.graph.texts), dtype=pl.String))
        # Within a file Red is red, so it is between files too.
        met = {str(label).lower(): label for label in self._known.classes}
        texts = labels.classes.to_list()
        meant = {
            text: text if self._known.place(text) is not None else met.get(text.lower(), text or None)
            for text in set(texts)
        }
        return labels.vertices.to_list(), [meant[text] for text in texts], labels.notes

    def probabilities(self, vertex: Any) -> dict[Class, float]:
        """By class. A labelled vertex is certain of its own. Before any label there is no class."""
        number, known = self._number(vertex), self._known
        if known.given[number] != UNLABELLED or not known.classes:
            return {label: float(at == known.given[number]) for at, label in enumerate(known.classes)}
        return dict(zip(known.classes, self._taught().forecast(number), strict=True))

    def labels(self) -> dict[Hashable, Class]:
        """By vertex: the class that was given, or else the likeliest. Before any label it is empty."""
        classes, places = self._known.classes, self._known.given.copy()
        if not classes:
            return {}
        vertices, likeliest, _ = self._guesses()
        places[vertices] = likeliest
        return {vertex: classes[at] for vertex, at in zip(self.graph.vertices, places.tolist(), strict=True)}

    def to_frame(self) -> pl.DataFrame:
        """The unlabelled vertices, as ``vertex``, ``class`` and ``probability``. Names are text."""
        vertices, places, chances = self._guesses()
        return pl.DataFrame(
            {
                "vertex": pl.Series(list(self.graph.texts), dtype=pl.String).gather(vertices),
                "class": pl.Series(list(map(str, self._known.classes)), dtype=pl.String).gather(places),
                "probability": chances,
            }
        )

    def out_of_reach(self) -> list[Hashable]:
        """The vertices from which no path leads to a label. Little but the classes' sizes speaks for them."""
        from scipy.sparse.csgraph import connected_components

        parts = connected_components(self.graph.adjacency, directed=False)[1]
        is_reached = np.isin(parts, parts[self._known.given != UNLABELLED])
        return [self.graph.vertices[at] for at in np.flatnonzero(~is_reached).tolist()]

    def save(self, path: FilePath) -> None:
        """Write the graph and the labels, whole or not at all."""
        saving.save(path, self.graph, self._known)

    @classmethod
    def load(cls, path: FilePath) -> Labeler:
        """Read a labeler. It goes on exactly as the saved one would have, unless the code has changed."""
        labeler = cls.__new__(cls)
        labeler._hold(*saving.load(path))
        return labeler

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle learns its labels again, since the model holds compiled code."""
        return self.__dict__ | {"_maker": None, "_proposer": None}

    def _number(self, vertex: Any) -> int:
        if (number := self.graph.number(vertex)) < 0:
            raise self._stranger(vertex)
        return number

    def _stranger(self, vertex: Any) -> InputError:
        near = closest(spelled(vertex), self.graph.texts)
        hint = f" (closest: {quoted(near)})" if near else ""
        return InputError(f"{quoted(vertex)} is not a vertex of the graph{hint}")

    def _taught(self) -> Proposer:
        if self._proposer is None:
            if self._maker is None:
                learner: Any = factory_of("learner", Spec(defaults.LABELER))
                self._maker = learner.proposers(self.graph.adjacency)
            proposer, order = self._maker(len(self._known.classes)), self._known.in_order()
            proposer.learn_many(order, self._known.given[order])
            self._proposer = proposer
        return self._proposer

    def _guesses(self) -> tuple[Ints, Ints, Floats]:
        """The unlabelled vertices, if there is any class; the likeliest of each; and its probability."""
        count = len(self._known.classes)
        vertices = np.flatnonzero((self._known.given == UNLABELLED) & bool(count))
        places, chances = np.zeros(len(vertices), np.int64), np.zeros(len(vertices))
        step = _CHANCES_AT_ONCE // (count + 1) + 1
        for start in range(0, len(vertices), step):
            part = slice(start, start + step)
            table = self._taught().forecast_many(vertices[part])
            places[part], chances[part] = table.argmax(axis=1), table.max(axis=1)
        return vertices, places, chances
