"""The one-versus-rest support vector machine (Manousaki et al., §3.3)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
lazy from sklearn.model_selection import ParameterGrid

from actionbow._utils.arrays import BoolArray, FloatArray, LabelArray
from actionbow.classifiers.base import DistanceClassifier, select_block
from actionbow.classifiers.smo import solve_svms
lazy from actionbow.evaluation.splitter import Fold


class OneVersusRestSVM(DistanceClassifier):
    """One binary SVM per class.

    Parameters
    ----------
    C : float
        The cost of a margin violation.
    gamma : float or None
        The kernel is exp(−gamma · distance), or linear if `gamma` is None.
    metric : {"euclidean", "chi2"}
    """

    def __init__(self, C: float = 8.0, gamma: float | None = 1.0, metric: str = "euclidean") -> None:
        self.C = C
        self.gamma = gamma
        self.metric = metric

    def _compute_kernel(self, distances: FloatArray) -> FloatArray:
        # −d²/2 differs from the dot product by terms that cancel, because an SVM's signed weights sum to zero.
        return -0.5 * distances if self.gamma is None else np.exp(-self.gamma * distances)

    def _solve_problems(self, distances: FloatArray, signs: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Solve each row of `signs` with each matrix of `distances`. The results have the matrices on axis 0."""
        if not self.C > 0:
            raise ValueError(f"C must be positive, not {self.C}")
        matrix_count = len(distances)
        kernel_indices = np.repeat(np.arange(matrix_count), len(signs))
        all_signs = np.tile(signs, (matrix_count, 1))
        weights, biases = solve_svms(self._compute_kernel(distances), kernel_indices, all_signs, self.C)
        return weights.reshape(matrix_count, *signs.shape), biases.reshape(matrix_count, len(signs))

    def _fit(self, distances: FloatArray, members: BoolArray) -> None:
        weights, biases = self._solve_problems(distances[None], np.where(members.T, 1.0, -1.0))
        self.weights_, self.bias_ = weights[0].T, biases[0]

    def score_distances(self, distances: FloatArray) -> FloatArray:
        return self._compute_kernel(distances) @ self.weights_ + self.bias_

    def predict_folds(
        self, distance_matrices: Sequence[FloatArray], labels: LabelArray, folds: Sequence[Fold]
    ) -> list[list[LabelArray]]:
        if type(self) is not OneVersusRestSVM:  # a subclass may fit or score differently
            return super().predict_folds(distance_matrices, labels, folds)
        # One kernel serves every class and fold. A sign of 0 leaves a sample out of a fold.
        samples = np.unique(np.concatenate([train for train, _ in folds]))
        classes = np.unique(labels[samples])
        class_signs = np.where(classes[:, None] == labels[samples], 1.0, -1.0)
        signs = np.array([class_signs * np.isin(samples, train) for train, _ in folds])
        training_distances = np.array([select_block(distances, samples, samples) for distances in distance_matrices])
        all_weights, all_biases = self._solve_problems(training_distances, signs.reshape(-1, len(samples)))
        all_weights = all_weights.reshape(-1, *signs.shape)
        all_biases = all_biases.reshape(-1, len(folds), len(classes))
        all_biases[:, ~(signs > 0).any(axis=2)] = -np.inf  # a class that the fold lacks

        def predict_fold(matrix_index: int, fold_index: int) -> LabelArray:
            self.classes_ = classes
            self.weights_, self.bias_ = all_weights[matrix_index, fold_index].T, all_biases[matrix_index, fold_index]
            return self.predict_distances(select_block(distance_matrices[matrix_index], folds[fold_index][1], samples))

        return [[predict_fold(matrix, fold) for fold in range(len(folds))] for matrix in range(len(distance_matrices))]

    def get_parameter_grid(self) -> Sequence[dict[str, Any]]:
        return list(ParameterGrid({"C": [1.0, 8.0, 64.0], "gamma": [None, 0.5, 2.0, 8.0, 32.0]}))
