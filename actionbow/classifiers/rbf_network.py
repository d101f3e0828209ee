"""The radial basis function network (Manousaki et al., §3.3)."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import get_lapack_funcs, lstsq

from actionbow._utils.arrays import BoolArray, FloatArray
from actionbow.classifiers.base import DistanceClassifier

# The candidates of the leave-one-out choice. Accuracy changes slowly with the penalty, so they are far apart.
PENALTIES = (0.001, 0.03, 1.0)
_MIN_VARIANCE = 1e-6
# The exact fit ignores singular values below this fraction of the largest.
_RANK_CUTOFF = 1e-13


class OutputLayer(NamedTuple):
    """`weights` of shape (units, classes), `biases` of shape (classes,), and the mean squared leave-one-out error."""

    weights: FloatArray
    biases: FloatArray
    error: float


def compute_activations(distances: FloatArray, spread: float) -> FloatArray:
    """Compute the output of each Gaussian unit, which is 0.5 at the distance `spread` (Manousaki et al., §3.3).

    Parameters
    ----------
    distances : array of shape (recordings, units)
        Squared.
    spread : float
    """
    return np.exp(-np.log(2) / spread**2 * distances)


def solve_penalized(activations: FloatArray, targets: FloatArray, ridge: float) -> OutputLayer:
    """Solve (activations + ridge · I) · weights + biases = targets, with weights that sum to zero.

    Parameters
    ----------
    activations : array of shape (recordings, recordings)
    targets : array of shape (recordings, classes)
    ridge : float
    """
    system = activations.copy()
    system.flat[:: len(system) + 1] += ridge
    factorize_cholesky, invert_triangular = get_lapack_funcs(("potrf", "trtri"), (system,))
    factor, status = factorize_cholesky(system.T, lower=True, overwrite_a=True)
    if status:
        raise ValueError(f"the RBF network's system is not positive definite with ridge={ridge:g}; increase penalty")
    inverse_factor, _ = invert_triangular(factor, lower=True, overwrite_c=True)
    right_sides = np.column_stack([targets, np.ones(len(targets))])
    solutions = inverse_factor.T @ (inverse_factor @ right_sides)
    target_solutions, bias_solution = solutions[:, :-1], solutions[:, -1]
    biases = target_solutions.sum(axis=0) / bias_solution.sum()
    weights = target_solutions - np.outer(bias_solution, biases)
    # Leaving a recording out gives the residual: its weight over its diagonal entry of the inverse system.
    inverse_diagonal = np.vecdot(inverse_factor.T, inverse_factor.T) - bias_solution**2 / bias_solution.sum()
    residuals = weights / np.maximum(inverse_diagonal, 1e-12)[:, None]
    return OutputLayer(weights, biases, float(np.square(residuals).mean()))


def solve_exactly(activations: FloatArray, targets: FloatArray) -> OutputLayer:
    """Interpolate the targets, as MATLAB's `newrbe` does. Wide units need a rank-aware solver.

    Parameters
    ----------
    activations : array of shape (recordings, recordings)
    targets : array of shape (recordings, classes)
    """
    inputs = np.column_stack([activations, np.ones(len(activations))])
    solution = lstsq(inputs, targets, _RANK_CUTOFF, lapack_driver="gelsy")[0]
    return OutputLayer(solution[:-1], solution[-1], np.nan)


class RBFNetwork(DistanceClassifier):
    """A Gaussian unit on every training vector, and a linear output layer with a ridge penalty.

    Parameters
    ----------
    spread : float
        The distance at which a unit's activation is 0.5.
    penalty : float or None
        The ridge, relative to 1 − the mean activation. None chooses one of `PENALTIES` by leave-one-out.
        0 fits the training labels exactly, as MATLAB's `newrbe` does, and can fall to chance.
    metric : {"euclidean", "chi2"}

    Attributes
    ----------
    penalty_ : float
    """

    def __init__(self, spread: float = 0.4, penalty: float | None = None, metric: str = "euclidean") -> None:
        self.spread = spread
        self.penalty = penalty
        self.metric = metric

    def _fit(self, distances: FloatArray, members: BoolArray) -> None:
        if not self.spread > 0 or not (self.penalty is None or self.penalty >= 0):
            raise ValueError(f"expected spread > 0 and penalty >= 0, got spread={self.spread}, penalty={self.penalty}")
        activations = compute_activations(np.asarray(distances, np.float64), self.spread)
        targets = members.astype(np.float64)
        if self.penalty == 0:
            layers = {0.0: solve_exactly(activations, targets)}
        else:
            variance = max(1 - float(activations.mean()), _MIN_VARIANCE)
            penalties = PENALTIES if self.penalty is None else [self.penalty]
            layers = {penalty: solve_penalized(activations, targets, penalty * variance) for penalty in penalties}
        self.penalty_ = min(layers, key=lambda penalty: layers[penalty].error)
        self.weights_, self.bias_, _ = layers[self.penalty_]

    def score_distances(self, distances: FloatArray) -> FloatArray:
        return compute_activations(distances, self.spread) @ self.weights_ + self.bias_

    def get_parameter_grid(self) -> Sequence[dict[str, Any]]:
        return [{"spread": spread} for spread in (0.21, 0.4, 1.0, 12.0)]
