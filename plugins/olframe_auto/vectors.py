"""Arithmetic on a record's short vectors, several numbers at once.

LLVM unrolls a loop of a known length and then takes one number at a time, which doubles the cost of a round.
So in a kernel these become single instructions on whole vectors. ``values`` must be a field of a record,
whose type gives the length; the other vector must be contiguous and as long.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload


def blend(target: Any, kept: float, values: Any, share: float) -> None:
    """Make ``target`` so much of itself and so much of ``values``. If none is kept, it need not be finite."""
    whole = np.asarray(target)
    kind = whole.dtype.type
    added = np.asarray(values, kind) * kind(share)
    whole[:] = whole * kind(kept) + added if kept else added


def dot(vector: Any, values: Any) -> float:
    """The terms are folded in half while their number is even, and then added in turn."""
    terms = np.multiply(vector, values)
    while len(terms) % 2 == 0:
        terms = terms[: len(terms) // 2] + terms[len(terms) // 2 :]
    return float(terms.cumsum()[-1])


@overload(blend)  # type: ignore[untyped-decorator]
def _compiled_blend(target: Any, kept: float, values: Any, share: float) -> Any:
    def implementation(target: Any, kept: float, values: Any, share: float) -> None:
        _blend(target, kept, values, share)

    return implementation


@overload(dot)  # type: ignore[untyped-decorator]
def _compiled_dot(vector: Any, values: Any) -> Any:
    def implementation(vector: Any, values: Any) -> float:
        return _dot(vector, values)

    return implementation


def _address(context: Any, builder: Any, kind: Any, array: Any, size: int) -> Any:
    whole = ir.VectorType(context.get_data_type(kind.dtype), size)
    return builder.bitcast(context.make_array(kind)(context, builder, array).data, whole.as_pointer())


def _picked(builder: Any, vector: Any, places: Any) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(places)), list(places))
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic  # type: ignore[untyped-decorator]
def _blend(typing: Any, target: Any, kept: Any, values: Any, share: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        here, there = (
            _address(context, builder, signature.args[at], arguments[at], values.nitems) for at in (0, 2)
        )
        old, new = builder.load(here, align=4), builder.load(there, align=4)
        if old.type != new.type:
            widens = target.dtype.bitwidth > values.dtype.bitwidth
            new = (builder.fpext if widens else builder.fptrunc)(new, old.type)
        none = ir.Constant(old.type, None)
        parts = [
            builder.fmul(
                vector,
                _picked(
                    builder, builder.insert_element(none, factor, ir.IntType(32)(0)), [0] * values.nitems
                ),
            )
            for vector, factor in ((old, arguments[1]), (new, arguments[3]))
        ]
        is_kept = builder.fcmp_ordered("!=", arguments[1], arguments[1].type(0))
        builder.store(builder.select(is_kept, builder.fadd(*parts), parts[1]), here, align=4)

    return types.none(target, target.dtype, values, target.dtype), generate


@intrinsic  # type: ignore[untyped-decorator]
def _dot(typing: Any, vector: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        both = (
            _address(context, builder, *each, values.nitems)
            for each in zip(signature.args, arguments, strict=True)
        )
        terms, size = builder.fmul(*(builder.load(address, align=4) for address in both)), values.nitems
        while size % 2 == 0:
            size //= 2
            terms = builder.fadd(
                *(_picked(builder, terms, range(start, start + size)) for start in (0, size))
            )
        total = builder.extract_element(terms, ir.IntType(32)(0))
        for at in range(1, size):
            total = builder.fadd(total, builder.extract_element(terms, ir.IntType(32)(at)))
        return context.cast(builder, total, values.dtype, types.float64)

    return types.float64(vector, values), generate
