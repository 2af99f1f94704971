import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import olframe

LITERALS = st.integers(-5, 5).filter(bool)


@given(st.lists(st.lists(LITERALS, max_size=5), min_size=1, max_size=8))
def test_payoffs_are_the_clauses_truth_under_every_assignment(tmp_path_factory, clauses):
    path = tmp_path_factory.mktemp("cnf") / "f.cnf"
    lines = [" ".join(map(str, [*clause, 0])) for clause in clauses]
    path.write_text("\n".join(["c a comment", f"p cnf 5  {len(clauses)} ", *lines, "%", "0", ""]))
    recording = olframe.read_recording(path, "sat")
    assert recording.game.r == max(2, *(len(set(map(abs, clause))) for clause in clauses))
    for clause, items, payoff in zip(clauses, recording.items.tolist(), recording.payoffs, strict=True):
        assert len(set(items)) == len(items)
        for truth in itertools.product((0, 1), repeat=5):
            satisfied = any(truth[abs(literal) - 1] == (literal > 0) for literal in clause)
            assert payoff[tuple(truth[item] for item in items)] == (1 if satisfied else -1)


@pytest.mark.parametrize(
    "text",
    [
        "p cnf 3 2\n1 -2 0 2\nc between\n\n 3 0\n",
        "\ufeffp cnf 3 2\r\n1\t-2 0\r\n2 3",
        "p cnf 3 2\n1 -2 1 0\n2 3 3 0\n%\n0\n",
    ],
)
def test_every_form_is_the_same_formula(save, text):
    clean = olframe.read_recording(save("p cnf 3 2\n1 -2 0\n2 3 0\n"), "sat")
    assert olframe.read_recording(save(text), "sat").fingerprint == clean.fingerprint


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p cnf 3 2\n1 2 0\n1 x 0\n", "line 3: 'x' is not a literal"),
        ("p cnf 3 2\n1 2 0\n\n1 -4 0\n", "line 4: the literal -4 is beyond"),
        ("p cnf 3 3\n1 2 0\n1 3 0\n", "declares 3 clauses, but the file has 2"),
        ("p wcnf 3 1 9\n2 1 2 0\n", "line 1: expected one line 'p cnf"),
        ("1 2 0\n", "no line 'p cnf"),
        ("p cnf 3 0\n\n", "no clauses"),
    ],
)
def test_faults(save, text, message):
    with pytest.raises(olframe.InputError, match=message):
        olframe.read_recording(save(text), "sat")


def test_a_clause_too_long_is_refused(save):
    with pytest.raises(olframe.TooLarge, match="line 3: a clause of 40 variables"):
        olframe.read_recording(save(f"p cnf 40 2\n1 0\n{' '.join(map(str, range(1, 41)))} 0\n"), "sat")


def test_too_many_variables_are_refused(save):
    with pytest.raises(olframe.TooLarge, match="declares 1,000,000,000 variables"):
        olframe.read_recording(save("p cnf 1000000000 1\n1 2 0\n"))


def test_replay_leaves_out_a_default_learner_that_would_take_minutes(cli, tmp_path):
    clauses = (" ".join(str(1 + (start + at) % 40) for at in range(16)) + " 0\n" for start in range(30))
    (tmp_path / "wide.cnf").write_text("p cnf 40 30\n" + "".join(clauses))
    status, out, err = cli("replay", tmp_path / "wide.cnf")
    assert (status, "lifted" in out, "--learners lifted per-query uniform" in err) == (0, False, True)
