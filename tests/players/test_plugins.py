import json

import pytest

import olframe
from olframe.players.registry import Registry, registry

COIN = """
import attrs, numpy as np, olframe

@attrs.define
class Coin:
    "Leans one way."
    game: olframe.Game
    bias: float = 0.5
    def predict(self, items): return np.array([self.bias, 1 - self.bias])
    def update(self, items, payoff): pass

@olframe.hookimpl
def olframe_learners(): return {"[red]coin": Coin}
"""


@pytest.fixture
def write(tmp_path):
    def write(code, name="mine.py"):
        (tmp_path / name).write_text(code)
        return tmp_path / name

    return write


def test_the_listing_shows_each_player_its_parameters_and_origin(cli, write):
    status, out, _ = cli("plugins", "--plugin", write(COIN, "random.py"))
    assert status == 0
    assert all(text in out for text in ("[red]coin", "Leans one way.", "bias=0.5", "random.py", "(olframe)"))


def test_a_plugin_that_fails_to_import_is_named_and_the_rest_run(cli, write):
    broken = write("print('hello'); import no_such_module", "broken.py")
    status, out, err = cli("plugins", "--json", "--plugin", broken, "--plugin", write(COIN))
    assert status == 0
    assert "broken.py failed to load: ModuleNotFoundError" in err
    assert "[red]coin" in {player["name"] for player in json.loads(out)}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[red]coin", "uniform", r"duplicate learner name 'uniform', already .* olframe_baselines.*hedge"),
        ("olframe_learners", "olframe_learner", "valid choices: olframe_learners, olframe_natures"),
        ("olframe_learners", "players", "valid choices: olframe_learners, olframe_natures"),
        ("@olframe.hookimpl", "", "has no hook"),
        ("olframe_learners()", "olframe_learners(game)", "game"),
        ('{"[red]coin": Coin}', "[Coin]", "must return a dict"),
        ("return {", "{", "must return a dict"),
        ("[red]coin", "a:b", "a name is text"),
        (": Coin}", ": Coin(None)}", "not an instance"),
    ],
)
def test_a_faulty_plugin_is_refused_by_name(write, old, new, message):
    with pytest.raises(olframe.PluginError, match=f"(?s)mine.py.*{message}"):
        olframe.load_plugin(write(COIN.replace(old, new)))


def test_a_refused_plugin_leaves_no_player_behind(write):
    natures = "@olframe.hookimpl\ndef olframe_natures(): return {'planted': Coin}"
    with pytest.raises(olframe.PluginError, match="duplicate nature name"):
        olframe.load_plugin(write(COIN + natures))
    assert "[red]coin" not in registry().entries["learner"]
    olframe.load_plugin(write(COIN))
    assert registry().files == [registry().find("learner", "[red]coin").file] == [write(COIN)]


def test_a_missing_plugin_file_is_wrong_usage(cli):
    assert cli("plugins", "--plugin", "nowhere.py")[::2] == (2, "error: plugin nowhere.py: no such file\n")


def test_a_broken_entry_point_leaves_the_others_working(tmp_path, write, monkeypatch):
    (tmp_path / "extra-1.dist-info").mkdir()
    write("Name: extra\nVersion: 1\n", "extra-1.dist-info/METADATA")
    write("[olframe]\na = a_broken_one\nb = a_good_one\n", "extra-1.dist-info/entry_points.txt")
    write("raise SystemExit", "a_broken_one.py")
    write(COIN, "a_good_one.py")
    monkeypatch.syspath_prepend(tmp_path)
    registry = Registry()
    with pytest.warns(UserWarning, match=r"a_broken_one \(extra\) failed to load"):
        registry.load_installed()
    assert registry.find("learner", "[red]coin").origin == "a_good_one (extra)"
    assert registry.find("learner", "uniform").distribution == "olframe"
