import numba
import numpy as np
import pytest

from olframe_auto.vectors import blend, dot


@pytest.mark.parametrize(("size", "kind"), [(7, "f4"), (12, "f8"), (32, "f4")])
def test_the_compiled_arithmetic_is_numpys(size, kind):
    @numba.njit
    def run(records, kept):
        blend(records[0].target, kept, records[0].values, 0.25)
        return dot(records[0].values, records[0].values)

    records = np.zeros(1, [("target", "f8", size), ("values", kind, size), ("beyond", "f8", 32)])
    records["target"], records["values"] = target, values = np.random.default_rng(0).normal(size=(2, size))
    assert run(records, -2.0) == pytest.approx(values @ values, rel=1e-5)
    assert records["target"][0] == pytest.approx(values / 4 - 2 * target, abs=1e-6)
    records["target"] = np.nan
    run(records, 0.0)
    assert records["target"][0] == pytest.approx(values / 4, abs=1e-6)
    assert not records["beyond"].any()
