"""A ridge classifier with calibrated probabilities."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from actionbow._utils.arrays import BoolArray, FloatArray, LabelArray, RandomStateLike, resolve_seed
from actionbow.classifiers.balancing import compute_class_gains
from actionbow.classifiers.base import to_decision_values
from actionbow.classifiers.calibration import fit_inverse_temperature
from actionbow.classifiers.labels import check_class_labels
from actionbow.classifiers.mirror_selection import select_antisymmetric_weight
from actionbow.classifiers.open_set import compute_prototypes, fit_open_set_model, sample_familiarities
from actionbow.classifiers.quantized_rows import QuantizedRows
from actionbow.classifiers.ridge_solver import get_block_rows, solve_ridge, split_blocks

MAX_CLASSES = 1_000


class CalibratedRidgeClassifier(ClassifierMixin, BaseEstimator):
    """Ridge regression onto one-hot labels, with a softmax whose temperature is fitted to held-out scores.

    The scores of a class with far fewer examples than the largest are scaled up, so that it is not overlooked.

    Parameters
    ----------
    alpha : float
        The ridge penalty. The default suits vectors of about unit length.
    antisymmetric_weights : sequence of float
        Candidates for the weight of the second half of the columns, which `VladEncoder` fills with the difference
        between a recording and its mirror image. The log loss on held-out groups selects one.
    random_state : int, RandomState or None
        Seeds the split of more than 800 recordings into blocks.

    Attributes
    ----------
    coef_ : array of shape (classes, values)
    intercept_ : array of shape (classes,)
    mean_ : array of shape (values,)
        The mean training vector.
    antisymmetric_weight_ : float
    inverse_temperature_ : float
    median_score_ : float
        The median held-out score of the true class.
    open_set_model_ : OpenSetModel
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self, alpha: float = 0.05, antisymmetric_weights: Sequence[float] = (1.0,), random_state: RandomStateLike = 0
    ) -> None:
        self.alpha = alpha
        self.antisymmetric_weights = antisymmetric_weights
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike | QuantizedRows,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        target_scores: ArrayLike | None = None,
    ) -> Self:
        """Fit the weights and the calibration.

        Parameters
        ----------
        X : array of shape (recordings, values)
        y : array of shape (recordings,)
        groups : array of shape (recordings,), optional
            The subject of each recording. With it, the probabilities are calibrated for new subjects.
        target_scores : array of shape (recordings,), optional
            The regression target of each recording's class, from 0 to 1. The default is 1. With it, rare
            classes are not compensated and `predict_open_set` is not calibrated.
        """
        if isinstance(X, QuantizedRows):
            vectors, labels, self.n_features_in_ = X, np.asarray(y), X.shape[1]
        else:
            vectors, labels = validate_data(self, X, y, dtype=[np.float64, np.float32])
        check_class_labels(labels)
        classes, class_indices = np.unique(labels, return_inverse=True)
        if len(classes) > MAX_CLASSES:
            raise ValueError(f"this model learns at most {MAX_CLASSES:,} classes, not {len(classes):,}")
        has_several_groups = groups is not None and len(np.unique(groups)) > 1
        group_indices = np.unique(groups, return_inverse=True)[1] if has_several_groups else np.arange(len(labels))
        is_regression = target_scores is not None
        target_scores = np.ones(len(labels)) if target_scores is None else np.asarray(target_scores)
        targets = np.eye(len(classes))[class_indices] * target_scores[:, None]

        blocks = split_blocks(len(labels), np.random.default_rng(resolve_seed(self.random_state)))
        first = blocks[0]
        self.antisymmetric_weight_, gram_matrix, inverse = select_antisymmetric_weight(
            get_block_rows(vectors, first), targets[first], group_indices[first], self.antisymmetric_weights, self.alpha
        )
        solution = solve_ridge(vectors, targets, group_indices, blocks, inverse, self.antisymmetric_weight_, self.alpha)
        gains = np.ones(len(classes))
        if not is_regression:
            gains = compute_class_gains(solution.held_out_scores, class_indices, group_indices)
        self.coef_ = (solution.weights * gains.astype(solution.weights.dtype)).T
        self.intercept_ = solution.bias * gains
        scores = solution.held_out_scores * gains

        # The later blocks were scored by a model that had seen most of the data.
        later = np.concatenate(blocks[len(blocks) // 2 :])
        calibration = fit_inverse_temperature(scores[later], class_indices[later], group_indices[later])
        self.inverse_temperature_ = calibration[0]
        # Only the first block was scored by a model that had seen none of the same groups.
        full_rows = first[target_scores[first] == target_scores[first].max()]
        self.median_score_ = float(np.median(scores[full_rows, class_indices[full_rows]]))

        if not is_regression:
            self.mean_, prototypes = compute_prototypes(vectors, class_indices, blocks, self.antisymmetric_weight_)
            known, unknown = sample_familiarities(gram_matrix, class_indices[first], group_indices[first], self.alpha)
            has_subjects = bool(np.bincount(group_indices).max() > 1)
            self.open_set_model_ = fit_open_set_model(prototypes, known, unknown, has_subjects)
        self.classes_ = classes
        return self

    def compute_scores(self, X: ArrayLike) -> FloatArray:
        """Compute the regression output, of shape (recordings, classes): about 1 for the true class, 0 for others.

        Parameters
        ----------
        X : array of shape (recordings, values)
        """
        check_is_fitted(self, "classes_")
        vectors = validate_data(self, X, dtype=[np.float64, np.float32], reset=False)
        return vectors @ self.coef_.T + self.intercept_

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Compute the class scores, of shape (recordings, classes), or (recordings,) for two classes.

        Parameters
        ----------
        X : array of shape (recordings, values)
        """
        return to_decision_values(self.compute_scores(X))

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Compute the probability of each class, of shape (recordings, classes). Each row sums to 1.

        Parameters
        ----------
        X : array of shape (recordings, values)
        """
        scores = self.compute_scores(X)
        return softmax(self.inverse_temperature_ * scores, axis=1)

    def predict_open_set(self, X: ArrayLike) -> tuple[LabelArray, FloatArray, BoolArray]:
        """Predict labels, allowing for the possibility that no class matches.

        Parameters
        ----------
        X : array of shape (recordings, values)

        Returns
        -------
        nearest_labels : array of shape (recordings,)
        probabilities : array of shape (recordings,)
            Of the nearest label.
        is_known : boolean array of shape (recordings,)
        """
        scores = self.compute_scores(X)
        closed_set_probabilities = softmax(self.inverse_temperature_ * scores, axis=1).max(axis=1)
        known_probabilities, is_known = self.open_set_model_.score_familiarity(np.asarray(X), scores)
        return self.classes_[scores.argmax(axis=1)], closed_set_probabilities * known_probabilities, is_known

    def predict(self, X: ArrayLike) -> LabelArray:
        """Predict labels, of shape (recordings,).

        Parameters
        ----------
        X : array of shape (recordings, values)
        """
        class_indices = self.compute_scores(X).argmax(axis=1)
        return self.classes_[class_indices]
