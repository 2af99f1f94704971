"""Classes for the vertices of a graph, from the labels of a few."""
