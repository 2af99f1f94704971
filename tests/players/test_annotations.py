"""Annotations that Python evaluates only when they are asked for."""

import inspect
import typing

import pytest

import olframe
from olframe.running.objects import ObjectDigest

if typing.TYPE_CHECKING:
    from numpy.random import Generator

type Size = int
type Mode = typing.Literal["quick", "slow"] | Size


class Lazy:
    predict = update = print

    def __init__(self, game: olframe.Game, rng: Generator, mode: Mode = 1, source: Generator | None = None):
        self.settings = mode, source


def built(**settings):
    return olframe.make_learner(olframe.Spec(Lazy, **settings), olframe.Game.max_cut(3))


def test_a_parameter_may_have_an_alias_or_a_type_that_is_never_imported():
    assert (built(mode="7", source="2.5").settings, built(mode="slow").settings) == ((7, 2.5), ("slow", None))
    with pytest.raises(olframe.InputError, match="one of quick, slow or a whole number"):
        built(mode="fast")


def test_reading_annotations_leaves_a_digest_alone():
    class Annotated:
        size: int = 3

    before = ObjectDigest(Annotated).digest
    assert Annotated.__annotations__ == {"size": int}
    assert ObjectDigest(Annotated).digest == before


def test_every_public_function_shows_its_signature():
    functions = [each for name in olframe.__all__ if inspect.isfunction(each := getattr(olframe, name))]
    signatures = {function.__name__: inspect.signature(function) for function in functions}
    assert "source" in signatures["read_recording"].parameters
