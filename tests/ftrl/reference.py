"""Algorithm 1 as the paper states it, in cvxpy, sharing no code with the learners.

Every game goes through the full matrix A of side nk, with every item held.
"""

import warnings

import cvxpy
import numpy as np
from scipy.linalg import null_space

import olframe


def transcript(learner, nature, horizon="known", seed=0):
    """Play; return the learner, the game, and each round's (items, prediction, payoff)."""
    opponent = olframe.make_nature(nature, seed)
    game = opponent.game
    player = olframe.make_learner(learner, game if horizon == "known" else game.replace(rounds=None))
    rounds = []
    for _ in range(game.rounds):
        items = opponent.present()
        prediction = player.predict(items)
        payoff = np.array(opponent.reveal(items, prediction))
        player.update(items, payoff)
        rounds.append((items, prediction, payoff))
    return player, game, rounds


def predictions(learner, game, rounds):
    """What another learner predicts on the same rounds."""
    player, found = olframe.make_learner(learner, game), []
    for items, _, payoff in rounds:
        found.append(player.predict(items))
        player.update(items, payoff)
    return np.array(found)


class Paper:
    """Maximises η⟨C, A⟩ + R(kA), for R = "logdet" or "von-neumann"."""

    def __init__(self, game, regulariser):
        self.game, self.regulariser = game, regulariser
        n, k = game.n, game.k
        self.outcomes = game.outcomes(np.indices((k, k)).reshape(2, -1).T).reshape(k * k, -1)
        # The set has no interior, so solvers need A = P Z Pᵀ, where P spans the labelings' vectors.
        equal_sums = np.kron(np.diff(np.eye(n), axis=0), np.ones(k))
        self.P = null_space(equal_sums)

    def payoffs(self, rounds):
        """C."""
        n, k = self.game.n, self.game.k
        C = np.zeros((n, k, n, k))
        for (i, j), _, payoff in rounds:
            C[i, :, j, :] += (self.outcomes @ payoff.ravel()).reshape(k, k)
        C = C.reshape(n * k, n * k)
        return (C + C.T) / 2

    def solve(self, eta, rounds):
        """The optimal A, and the optimum."""
        n, k, P = self.game.n, self.game.k, self.P
        Z = cvxpy.Variable((P.shape[1],) * 2, PSD=True)
        A = P @ Z @ P.T
        rows, columns = np.triu_indices(n * k, 1)
        within = rows // k == columns // k
        constraints = [
            cvxpy.sum(A) == n * n,
            A[rows[within], columns[within]] == 0,
            A[rows[~within], columns[~within]] >= 0,
        ]
        if self.regulariser == "logdet":
            R = cvxpy.log_det(np.eye(P.shape[1]) + k * Z)
        else:
            R = cvxpy.von_neumann_entr(k * Z)
        gain = cvxpy.sum(cvxpy.multiply(eta * P.T @ self.payoffs(rounds) @ P, Z))
        problem = cvxpy.Problem(cvxpy.Maximize(gain + R), constraints)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solution may be inaccurate")
            problem.solve("CLARABEL", tol_gap_abs=1e-12, tol_gap_rel=1e-12, tol_feas=1e-12, max_threads=1)
        return A.value, problem.value

    def prediction(self, A, items):
        n, k = self.game.n, self.game.k
        block = A.reshape(n, k, n, k)[items[0], :, items[1], :]
        return (block.ravel() @ self.outcomes).reshape(self.game.shape)
