"""Mirror descent as it is defined: every item held, Σ⁻¹ kept whole, and each projection left to SciPy."""

import math

import numpy as np
from scipy.optimize import brentq, minimize


def step(game, t, k):
    horizon = game.rounds or 2 ** math.ceil(math.log2(t))
    return 1 / (1.6 + math.sqrt(1.25 * horizon / (game.n * (k - 1) * math.log(2))))


def divergence(target, precision):
    """The Bregman divergence of -logdet from Σ to the target."""
    product = target @ precision
    return np.trace(product).real - np.linalg.slogdet(product)[1] - len(target)


def table_block(p):
    return np.eye(2 * len(p)) + len(p) * np.block([[np.diag(p.sum(1)), p], [p.T, np.diag(p.sum(0))]])


class Dense:
    """A subclass gives ``prior``, ``rows(items)``, ``project(J)`` and ``gradient(payoff)``."""

    def __init__(self, game, k, eta):
        self.game, self.t = game, 1
        self.step = (lambda t: eta) if eta else (lambda t: step(game, t, k))
        self.precision = np.linalg.inv(self.prior)
        self.costs = 0.0

    def solve(self, items):
        where = np.ix_(self.rows(items), self.rows(items))
        inverse = np.linalg.inv(np.linalg.inv(self.precision)[where])
        return where, inverse, *self.project(inverse)

    def predict(self, items):
        return self.solve(items)[2]

    def update(self, items, payoff):
        where, inverse, _, block = self.solve(items)
        eta, gradient = self.step(self.t), self.gradient(payoff)
        self.precision[where] += np.linalg.inv(block) - eta * gradient - inverse
        u = np.linalg.eigvals(eta * gradient @ block).real
        self.costs += (-u - np.log1p(-u)).sum() / eta
        self.t += 1
        g = self.step(self.t) / eta
        self.precision = g * self.precision + (1 - g) * np.linalg.inv(self.prior)


class DenseTables(Dense):
    def __init__(self, game, eta=None):
        n, k = game.n, game.k
        same_item = np.kron(np.eye(n), np.ones((k, k)))
        self.prior = 2 * np.eye(n * k) + (1 - same_item) / k
        super().__init__(game, k, eta)

    def rows(self, items):
        return [item * self.game.k + label for item in items for label in range(self.game.k)]

    def project(self, inverse):
        k = self.game.k
        corners = np.array([table_block(p.reshape(k, k)) for p in np.eye(k * k)]) - np.eye(2 * k)

        def objective(p):
            block = table_block(p.reshape(k, k))
            slope = np.tensordot(corners, inverse - np.linalg.inv(block))
            return (inverse * block).sum() - np.linalg.slogdet(block)[1], slope

        total = {"type": "eq", "fun": lambda p: p.sum() - 1, "jac": np.ones_like}
        found = minimize(
            objective, np.full(k * k, 1 / k**2), jac=True, method="SLSQP",
            bounds=[(0, 1)] * k**2, constraints=total, tol=1e-15,
        )  # fmt: skip
        return found.x.reshape(k, k), table_block(found.x.reshape(k, k))

    def gradient(self, payoff):
        zero = np.zeros_like(payoff)
        return np.block([[zero, payoff], [payoff.T, zero]]) / (2 * self.game.k)


def least(slope, limit):
    """Where a convex function with this slope is least on [-limit, limit]."""
    if slope(-limit) >= 0 or slope(limit) <= 0:
        return -limit if slope(-limit) >= 0 else limit
    return brentq(slope, -limit, limit, xtol=1e-14)


class DensePairs(Dense):
    """Max-cut and gambling. The objective is 2·Re(J₁₂·z̄) - ln(4 - |z|²)."""

    def __init__(self, game, eta=None):
        self.unit = 1j if game.kind == "gambling" else 1
        signs = np.sign(np.subtract.outer(range(game.n), range(game.n)))
        self.gamma = np.linalg.svd(signs, compute_uv=False).mean() if game.kind == "gambling" else 1
        self.prior = 2 * np.eye(game.n, dtype=complex)
        super().__init__(game, 2, eta)

    def rows(self, items):
        return list(items)

    def project(self, inverse):
        j = inverse[0, 1] / self.unit

        def across(x):
            return least(lambda y: j.imag + y / (4 - x * x - y * y), math.sqrt(4 - x * x) - 1e-9)

        x = least(lambda x: j.real + x / (4 - x * x - across(x) ** 2), 1 / self.gamma)
        z = (x + 1j * across(x)) * self.unit
        p = (1 + self.gamma * x) / 2
        return np.array([p, 1 - p]), np.array([[2, z], [z.conjugate(), 2]])

    def gradient(self, payoff):
        return (payoff[0] - payoff[1]) / 4 * np.array([[0, self.unit], [np.conj(self.unit), 0]])


def stream(game, rounds, seed=0, noise=0.2):
    """Queries that bring in new items gradually, paid by a hidden labeling or, at times, at random."""
    rng = np.random.default_rng(seed)
    labels, order = rng.integers(game.k, size=game.n), rng.permutation(game.n)
    for t in range(rounds):
        items = rng.choice(order[: game.r + 1 + 2 * t * game.n // rounds], game.r, replace=False)
        right = 2 * game.outcomes(labels[None, items])[0] - 1
        yield tuple(items.tolist()), rng.uniform(-1, 1, game.shape) if rng.random() < noise else right


def predictions(learner, rounds):
    played = []
    for items, payoff in rounds:
        played.append(learner.predict(items))
        learner.update(items, payoff)
    return np.array(played)
