import shlex

import pytest

PLUGIN = """
import numpy as np, olframe

class Boasts:
    def __init__(self, game, limit: float = 1.0):
        print("chatter")
        self.shape, self.limit = game.shape, limit
    def predict(self, items):
        return np.ones(self.shape) / np.prod(self.shape)
    def update(self, items, payoff):
        pass
    def bound(self):
        return self.limit

@olframe.hookimpl
def olframe_learners():
    return {"[red]": Boasts}
"""


@pytest.fixture
def plugin(tmp_path):
    (tmp_path / "my plugin.py").write_text(PLUGIN)
    return tmp_path / "my plugin.py"


def test_a_failure_says_what_was_expected_and_how_to_see_it_again(cli, plugin):
    status, out, _ = cli("check", "[red]", "--plugin", plugin, "--seed", 4)
    assert status == 1
    assert out.startswith("learner [red], against")
    assert "FAILED   bound\n    expected: Regret against the adaptive Natures is at most bound()." in out
    assert "5 checks passed, 1 failed." in out
    assert max(map(len, out.splitlines())) <= 80

    failure = out[out.index("  FAILED") : out.index("  n/a")]
    command = shlex.split(failure.partition("again:\n")[2].replace("\\\n", ""))
    status, again, _ = cli(*command[command.index("check") :])
    assert status == 1
    assert failure in again


def test_players_that_keep_the_rules_pass(cli, plugin):
    status, out, _ = cli("check", "[red]:limit={1000,2000}", "random", "--plugin", plugin, "--seconds", 0)
    assert status == 0
    assert (out.count("checks passed, 1 untested."), out.count("checks passed.")) == (2, 1)
    assert "passed   bound" not in out
    assert "chatter" not in out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["unifrom"], "did you mean 'uniform'"),
        (["uniform:eta=1"], "unknown parameter"),
        (["logdet-omd:eta=-1"], "eta"),
        (["uniform", "--only", "bond"], "did you mean 'bound'"),
        (["uniform", "--against", "uniform"], "unknown nature"),
    ],
)
def test_wrong_usage_exits_with_2(cli, words, cause):
    status, out, error = cli("check", *words)
    assert (status, out) == (2, "")
    assert cause in error
