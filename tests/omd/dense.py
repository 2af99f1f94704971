"""Mirror descent as it is defined: every item held, Σ⁻¹ kept whole, and each projection left to SciPy."""

import itertools
import math

import numpy as np
from scipy.optimize import brentq, minimize

from olframe_logdet.omd.pairs import gamma


def divergence(target, precision):
    """The Bregman divergence of -logdet from Σ to the target, or to each of several."""
    product = target @ precision
    return np.trace(product, axis1=-2, axis2=-1).real - np.linalg.slogdet(product)[1] - len(precision)


def table_block(p, shift=0.8):
    return shift * np.eye(2 * len(p)) + len(p) * np.block([[np.diag(p.sum(1)), p], [p.T, np.diag(p.sum(0))]])


class Dense:
    """A subclass gives ``prior``, ``a``, ``b``, ``rows(items)``, ``project(J)`` and ``gradient(payoff)``."""

    def __init__(self, game, adaptive):
        self.game, self.t, self.adaptive = game, 1, adaptive
        self.precision = np.linalg.inv(self.prior)
        self.costs = 0.0

    def step(self, t):
        if self.adaptive:
            return next(eta for eta in 2.5 * 0.9 ** np.arange(200) if eta * self.costs < self.a)
        return math.sqrt(self.a / self.b / (self.game.rounds or 2 ** math.ceil(math.log2(t))))

    def solve(self, items):
        where = np.ix_(self.rows(items), self.rows(items))
        inverse = np.linalg.inv(np.linalg.inv(self.precision)[where])
        return where, inverse, *self.project(inverse)

    def predict(self, items):
        return self.solve(items)[2]

    def update(self, items, payoff):
        where, inverse, _, block = self.solve(items)
        eta, gradient = self.step(self.t), self.gradient(payoff)
        _, reached = self.project(np.linalg.inv(block) - eta * gradient)
        self.precision[where] += np.linalg.inv(reached) - inverse
        gain = np.trace(gradient @ (reached - block)).real
        self.costs += gain - divergence(reached, np.linalg.inv(block)) / eta
        self.t += 1
        g = self.step(self.t) / eta
        self.precision = g * self.precision + (1 - g) * np.linalg.inv(self.prior)


class DenseTables(Dense):
    def __init__(self, game, adaptive=False):
        n, k, self.shift = game.n, game.k, 0.075 if adaptive else 0.8
        same_item = np.kron(np.eye(n), np.ones((k, k)))
        self.prior, self.weight = (1 + self.shift) * np.eye(n * k) + (1 - same_item) / k, 1
        self.a, self.b = n * (k - 1) * math.log(1 + 1 / self.shift), ((1 + self.shift) ** 2 + 1) / 4
        super().__init__(game, adaptive)

    def rows(self, items):
        return [item * self.game.k + label for item in items for label in range(self.game.k)]

    def project(self, inverse):
        k = self.game.k
        corners = np.array([table_block(p.reshape(k, k), 0) for p in np.eye(k * k)])

        def objective(p):
            block = table_block(p.reshape(k, k), self.shift)
            slope = np.tensordot(corners, inverse - np.linalg.inv(block))
            return (inverse * block).sum() - np.linalg.slogdet(block)[1], slope

        total = {"type": "eq", "fun": lambda p: p.sum() - 1, "jac": np.ones_like}
        found = minimize(
            objective, np.full(k * k, 1 / k**2), jac=True, method="SLSQP",
            bounds=[(0, 1)] * k**2, constraints=total, tol=1e-15,
        )  # fmt: skip
        return found.x.reshape(k, k), table_block(found.x.reshape(k, k), self.shift)

    def gradient(self, payoff):
        zero = np.zeros_like(payoff)
        return np.block([[zero, payoff], [payoff.T, zero]]) / (2 * self.game.k)


def least(slope, limit):
    """Where a convex function with this slope is least on [-limit, limit]."""
    if slope(-limit) >= 0 or slope(limit) <= 0:
        return -limit if slope(-limit) >= 0 else limit
    return brentq(slope, -limit, limit, xtol=1e-14)


class DensePairs(Dense):
    """Max-cut and gambling. The objective is 2·Re(J₁₂·z̄) - ln(d² - |z|²)."""

    def __init__(self, game, adaptive=False):
        self.d = 1.075 if adaptive else 1.4
        self.unit = 1j if game.kind == "gambling" else 1
        signs = np.sign(np.subtract.outer(range(game.n), range(game.n)))
        self.weight = np.linalg.svd(signs, compute_uv=False).mean() if game.kind == "gambling" else 1
        self.prior = self.d * np.eye(game.n, dtype=complex)
        self.a, self.b = game.n * math.log(self.d / (self.d - 1)), self.d**2 / 4
        super().__init__(game, adaptive)

    def rows(self, items):
        return list(items)

    def project(self, inverse):
        j, d = inverse[0, 1] / self.unit, self.d

        def across(x):
            return least(lambda y: j.imag + y / (d * d - x * x - y * y), math.sqrt(d * d - x * x) - 1e-9)

        x = least(lambda x: j.real + x / (d * d - x * x - across(x) ** 2), 1 / self.weight)
        z = (x + 1j * across(x)) * self.unit
        p = (1 + self.weight * x) / 2
        return np.array([p, 1 - p]), np.array([[d, z], [z.conjugate(), d]])

    def gradient(self, payoff):
        return (payoff[0] - payoff[1]) / 4 * np.array([[0, self.unit], [np.conj(self.unit), 0]])


def ranking_matrix(strength):
    """X = (|S| + iS)/γ, for the ranking's sign matrix S."""
    signs = np.sign(np.subtract.outer(strength, strength))
    values, vectors = np.linalg.eigh(1j * signs)
    return (vectors * (np.abs(values) + values)) @ vectors.conj().T / gamma(len(signs)), signs


def labelings(game, shift):
    """Each labeling, with its Σ."""
    if game.kind == "gambling":
        for labels in map(np.array, itertools.permutations(range(game.n))):
            yield labels, shift * np.eye(game.n) + ranking_matrix(labels)[0]
        return
    for labels in map(np.array, itertools.product(range(game.k), repeat=game.n)):
        v = np.eye(game.k)[labels]
        x = game.k * np.outer(v, v) if game.kind == "local" else (game.k * v @ v.T - 1) / (game.k - 1)
        yield labels, shift * np.eye(len(x)) + x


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
