import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from olframe.data.contests import Contests
from olframe.data.order import _sorting

RESULTS = st.lists(
    st.lists(st.lists(st.integers(0, 9), min_size=1, max_size=3), min_size=2, max_size=4), min_size=1
)


def contests(results):
    sides = [side for result in results for side in result]
    columns = {
        "sides": [len(result) for result in results],
        "time": [sum(map(sum, result)) for result in results],
        "members": [len(side) for side in sides],
        "score": [sum(side) for side in sides],
        "item": [item for side in sides for item in side],
    }
    return Contests(range(10), len(results), {name: np.array(column) for name, column in columns.items()})


@given(RESULTS, st.lists(st.integers(0, 99), min_size=1))
def test_taking_rows_keeps_each_team_and_race_whole(results, picks):
    rows = np.array(picks) % len(results)
    taken, expected = contests(results).take(rows), contests([results[row] for row in rows])
    assert {name: column.tolist() for name, column in taken.columns.items()} == {
        name: column.tolist() for name, column in expected.columns.items()
    }


def test_rows_are_sorted_by_every_bit_of_their_keys():
    keys = np.array([2**63, 3, 2, 1, 0], np.uint64)
    assert _sorting(np.array([0, 0, 0, 9, 9]), keys).tolist() == [2, 1, 0, 4, 3]
