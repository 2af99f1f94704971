import json

import pytest

import olframe
from olframe.running.experiment import read_experiment

EXPERIMENT = """
seed = 3
repeats = 2
plugins = ["../it's faulty.py"]
learners = ["uniform", { name = "faulty", size = [1, 2] }]

[[natures]]
name = "random"
n = [4, 5]
rounds = [8, 10]
zip = ["n", "rounds"]
"""


@pytest.fixture
def experiment(faulty, tmp_path):
    (tmp_path / "paper").mkdir()
    path = tmp_path / "paper/experiment.toml"
    path.write_text(EXPERIMENT, encoding="utf-8-sig", newline="\r\n")
    return path


def test_a_file_plays_as_its_specs_do(experiment, timeless):
    results = olframe.run_experiment(experiment, seed=4)
    learners, natures = ["uniform", "faulty:size={1,2}"], ["random:n=4,rounds=8", "random:n=5,rounds=10"]
    assert timeless(results) == timeless(olframe.tournament(learners, natures, repeats=2, seed=4))


def test_flags_override_the_file(experiment, cli):
    status, out, _ = cli("tournament", experiment, "--learners", "faulty", "--repeats", 1, "--json")
    assert status == 0
    assert [(r["learner"], r["n"], r["seed"]) for r in json.loads(out)] == [
        ("faulty", 4, 3),
        ("faulty", 5, 3),
    ]


@pytest.mark.parametrize(
    ("text", "specs"),
    [
        ('learners = "a"', ["a"]),
        ('learners = {name = ["a", "b:y=1"], x = [1, 2]}', ["a:x=1", "a:x=2", "b:y=1,x=1", "b:y=1,x=2"]),
        ("[learners.a]\nx = [[1, 2], [3, 4]]\ny = true", ["a:x=1,2,y=true", "a:x=3,4,y=true"]),
        (
            'learners = [{name = "a", base = {name = "b", x = [1, 2]}}]',
            ["a:base=b,base.x=1", "a:base=b,base.x=2"],
        ),
        (
            'learners = [{name = "a", x = [1, 2], y = [3, 4], z = [5, 6], zip = ["x", "z"]}]',
            ["a:x=1,z=5,y=3", "a:x=1,z=5,y=4", "a:x=2,z=6,y=3", "a:x=2,z=6,y=4"],
        ),
    ],
)
def test_grids(text, specs, tmp_path):
    (tmp_path / "e.toml").write_text(text)
    assert list(map(str, read_experiment(tmp_path / "e.toml")["learners"])) == specs


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeats", "repeets", "unknown key 'repeets' (did you mean 'repeats'?)"),
        ("size", "sise", "unknown parameter 'sise' (did you mean 'size'?)"),
        ('name = "random"', 'nmae = "random"', "needs the key 'name'; one has only ['nmae'"),
        ("zip", "zipp", "'zipp' (did you mean 'zip'?)"),
        ("zip", "horizon = 'hidden'\nzip", "horizon belongs above the first table"),
        ('"rounds"]', '"round"]', "did you mean 'rounds'"),
        ("[8, 10]", "[8]", "n has 2, rounds has 1"),
        ("[1, 2]", "[]", "size is empty"),
        ("repeats = 2", 'repeats = "2"', "repeats must be a whole number"),
        ("repeats = 2", "repeats = ", "line 3"),
        ("learners =", "# learners =", "no learners"),
        ("it's", "its", "no such file"),
    ],
)
def test_a_mistake_is_named(old, new, message, experiment, cli):
    experiment.write_text(EXPERIMENT.replace(old, new))
    status, out, err = cli("tournament", experiment)
    assert (status, out) == (2, "")
    assert message in err


def test_a_line_that_is_not_toml_is_quoted(tmp_path):
    (tmp_path / "a.toml").write_text("seed = 1\nrepeats =\xa02\n", encoding="utf-8")
    with pytest.raises(olframe.InputError, match=r"line 2.*'repeats =\\xa02'"):
        olframe.run_experiment(tmp_path / "a.toml")
