"""Shorthand for the tests of the table reader."""

from olframe.data.results_table import read_results


def read(source, **options):
    return read_results(source, **options)[0]


def notes(source, **options):
    return read_results(source, **options)[1].notes
