"""Shorthand for the tests of the table reader."""

from olframe.data.results_table import read_results


def read(source, **options):
    return read_results(source, **options)[0]


def notes(source, **options):
    return read_results(source, **options)[1].notes


def named_rows(results):
    pairs = zip(results.pairs.tolist(), results.outcomes.tolist(), strict=True)
    return [(results.names[a], results.names[b], outcome) for (a, b), outcome in pairs]
