"""GML and GraphML, through NetworkX."""

import math
import os
import re
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import numpy as np
import polars as pl

from olframe.base.memory import require_memory
from olframe.data.edges import Edges, Labels, class_names
from olframe.data.unpacking import Content
from olframe.data.words import clean_name, heading_key, listed, quoted
from olframe.errors import InputError

_BYTES_PER_CHARACTER = 25
"""About what NetworkX holds while it parses."""


def _parse_gml(text: str) -> Any:
    import networkx

    # NetworkX refuses a repeated edge unless the file says that it has some, and reads 5e-05 as 5.
    text = re.sub(r"\bmultigraph\s+[01]\b", "", text, count=1)
    text = re.sub(r'\A((?:"[^"]*"|#.*\n|[^"#])*?\bgraph\s*\[)', r"\1 multigraph 1 ", text, count=1)
    exponent = r'"[^"]*"|#.*|(\s[-+]?\d+)(?=[eE][-+]?\d)'
    return networkx.parse_gml(re.sub(exponent, lambda at: at[0] + ".0" * bool(at[1]), text), label=None)


def _parse_graphml(text: str) -> Any:
    import networkx

    # NetworkX reads the first graph, with yEd's groups, and no default that holds for all elements.
    root = ElementTree.fromstring(text.lstrip())
    groups = root.findall(".//{*}node[@yfiles.foldertype='group']/{*}graph")
    if len(root.findall(".//{*}graph")) - len(groups) > 1:
        raise ValueError("it has nested or several graphs, and olframe reads one flat graph")
    keys = [key for key in root.findall("{*}key[{*}default]") if key.get("for", "all") == "all"]
    shared = {key.get("attr.name"): key.findtext("{*}default") for key in keys}
    del root, groups
    graph = networkx.parse_graphml(text.lstrip(), force_multigraph=True)
    graph.graph.update({key: shared | graph.graph[key] for key in ("node_default", "edge_default")})
    return graph


PARSERS: dict[str, Callable[[str], Any]] = {"GML": _parse_gml, "GraphML": _parse_graphml}


def load_network(source: Any) -> Network | None:
    """The graph of a GML or GraphML file, or of a NetworkX object; None for any other source."""
    if not isinstance(source, Content) or source.format not in PARSERS:
        return Network("the graph", source) if hasattr(type(source), "nbunch_iter") else None
    what = f"{source.name}, as {source.format} (an edge list needs far less),"
    require_memory(_BYTES_PER_CHARACTER * len(source.text), what)
    try:
        graph = PARSERS[source.format](source.text)
    except Exception as error:  # NetworkX lets errors of many kinds through
        raise InputError(f"{source.name} is not valid {source.format}: {error}") from None
    return Network(source.name, graph)


def _texts(values: list[Any]) -> pl.Series:
    return pl.Series(["" if value is None else clean_name(str(value)) for value in values], dtype=pl.String)


class Network:
    """A NetworkX graph, seen as edges and labels."""

    def __init__(self, name: str, graph: Any) -> None:
        self.name, self._graph = name, graph
        self.attributes = sorted({str(key) for _, data in graph.nodes(data=True) for key in data})
        self.names = _texts(list(graph))
        if self.names.n_unique() < len(graph):
            raise InputError(f"{name} has two vertices called {quoted(self.names.mode()[0])}")

    def attribute(self, key: str) -> pl.Series:
        default = self._graph.graph.get("node_default", {}).get(key)
        return _texts([value for _, value in self._graph.nodes(data=key, default=default)])

    def name_by_label(self, wanted: pl.Series | None) -> None:
        """Call vertices by their attribute ``label`` if it is a name, unless the ``wanted`` names are ids."""
        labels = self.attribute("label")
        if labels.n_unique() < len(labels) or "" in labels:
            return
        if wanted is None or labels.is_in(wanted.implode()).sum() >= self.names.is_in(wanted.implode()).sum():
            self.names = labels

    def holds(self, labels: object) -> bool:
        """Whether ``labels`` is meant as an attribute: it is one, or it is text that names no file."""
        if not isinstance(labels, str):
            return False
        return labels in self.attributes or not (labels == "-" or os.path.exists(os.path.expanduser(labels)))

    def class_attribute(self, asked: str | None) -> str:
        """The attribute ``asked``, or else the only one that can hold classes."""
        if asked is None:
            found = [key for key in self.attributes if key in ("value", "class")] or [
                key for key in self.attributes if 2 <= self.attribute(key).n_unique() <= len(self.names) / 2
            ]
        else:
            found = [key for key in self.attributes if key == asked]
            found = found or [key for key in self.attributes if heading_key(key) == heading_key(asked)]
        if len(found) != 1:
            problem = f"{quoted(asked)} is no file and no attribute" if asked else "the classes are unknown"
            raise InputError(
                f"{self.name}: {problem}; give --labels a file, or one of the vertices' attributes: "
                f"{listed(self.attributes, 40) or 'there are none'}"
            )
        return found[0]

    def labels(self, asked: str | None) -> Labels:
        key = self.class_attribute(asked)
        notes = () if asked else (f"The classes are the attribute {quoted(key)}.",)
        return Labels(self.names, class_names(self.attribute(key)), notes)

    def edges(self, asked: str | None) -> Edges:
        """The weights are the attribute ``asked``, or else ``weight`` or ``value``."""
        edges = list(iter(self._graph.edges(data=True)))  # a view would walk the graph to count them first
        number = {node: at for at, node in enumerate(self._graph)}
        ends = np.array([number[end] for u, v, _ in edges for end in (u, v)], np.int32).reshape(-1, 2)
        defaults = self._graph.graph.get("edge_default", {})
        keys = {key for _, _, data in edges for key in data} | set(defaults)
        if asked is not None and asked not in keys:
            raise InputError(f"{self.name}: no edge has the attribute {quoted(asked)}")
        key = asked or next((key for key in ("weight", "Weight", "value") if key in keys), None)
        if key is None:
            return Edges(self.names, ends)
        weights = np.array([self._weight(u, v, data.get(key, defaults.get(key, 1))) for u, v, data in edges])
        return Edges(self.names, ends, weights, (f"The weights are the attribute {quoted(key)}.",))

    def _weight(self, u: object, v: object, value: Any) -> float:
        try:
            weight = float(value)
        except TypeError, ValueError:
            weight = math.nan
        if 0 <= weight < math.inf:
            return weight
        raise InputError(
            f"{self.name}: the edge from {quoted(u)} to {quoted(v)} has the weight {quoted(value)}; "
            "a weight is a number, at least 0"
        )
