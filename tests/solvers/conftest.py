import os

import pytest

SOLVERS = ("native", "scs", "clarabel")


def pytest_generate_tests(metafunc):
    """Run each test on the solver that OLFRAME_TEST_SOLVER names, or else on all."""
    chosen = os.environ.get("OLFRAME_TEST_SOLVER")
    if chosen and chosen not in SOLVERS:
        raise pytest.UsageError(f"OLFRAME_TEST_SOLVER must be one of {', '.join(SOLVERS)}; got {chosen!r}")
    if "solver" in metafunc.fixturenames:
        metafunc.parametrize("solver", [chosen] if chosen else SOLVERS)


@pytest.fixture
def ran(monkeypatch):
    """The solvers that have run since the set was last cleared, as seen where their work is done."""
    from cvxpy.reductions.solvers.conic_solvers.clarabel_conif import CLARABEL
    from cvxpy.reductions.solvers.conic_solvers.scs_conif import SCS

    from olframe_logdet.ftrl.newton import Newton
    from olframe_logdet.ftrl.splitting import Splitting

    seen = set()

    def watch(owner, method, name):
        original = getattr(owner, method)

        def watched(*args, **kwargs):
            seen.add(name)
            return original(*args, **kwargs)

        monkeypatch.setattr(owner, method, watched)

    watch(SCS, "solve_via_data", "scs")
    watch(CLARABEL, "solve_via_data", "clarabel")
    watch(Newton, "solve", "native")
    watch(Splitting, "solve", "native")
    return seen
