"""The base class of the classifiers that work on distances between vectors."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from actionbow._utils.arrays import BoolArray, FloatArray, IntArray, LabelArray
from actionbow.classifiers.distances import compute_distances
from actionbow.classifiers.labels import check_class_labels
lazy from actionbow.evaluation.splitter import Fold

# Distances between all training recordings take quadratic memory.
MAX_TRAINING_RECORDINGS = 10_000
_PREDICTION_BATCH_SIZE = 500


def to_decision_values(scores: FloatArray) -> FloatArray:
    """Convert class scores to the shape that scikit-learn expects of `decision_function`.

    Parameters
    ----------
    scores : array of shape (recordings, classes)

    Returns
    -------
    array of shape (recordings, classes), or (recordings,) for two classes
    """
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def select_block(matrix: FloatArray, rows: IntArray, columns: IntArray) -> FloatArray:
    """Copy the given rows and columns of a matrix. It is several times faster than `numpy.ix_`.

    Parameters
    ----------
    matrix : two-dimensional array
    rows, columns : integer arrays
    """
    return matrix.take(rows, axis=0).take(columns, axis=1)


class DistanceClassifier(ClassifierMixin, BaseEstimator):
    """Base class of the classifiers that compare a vector with every training vector.

    A subclass implements `_fit(distances, members)` and `score_distances(distances)`. `fit` and `predict` take vectors.
    `fit_distances` and `predict_distances` take distances, so that one matrix serves many classifiers and folds.

    Parameters
    ----------
    metric : {"euclidean", "chi2"}
        The squared Euclidean distance, or the χ² distance between histograms.
    """

    metric = "euclidean"

    def __init__(self, metric: str = "euclidean") -> None:
        self.metric = metric

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # In a subclass, `decision_function(distances)` is another name for `score_distances`.
        if "decision_function" in vars(cls):
            cls.score_distances = vars(cls)["decision_function"]
            del cls.decision_function

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.metric == "chi2"
        return tags

    def _fit(self, distances: FloatArray, members: BoolArray) -> None:
        """Learn from `distances` (recordings, recordings) and the one-hot labels `members` (recordings, classes)."""
        raise NotImplementedError(f"{type(self).__name__} must implement _fit(distances, members)")

    def score_distances(self, distances: FloatArray) -> FloatArray:
        """Compute a score for each class, of shape (recordings, classes). The largest is the prediction.

        Parameters
        ----------
        distances : array of shape (recordings, training recordings)
        """
        raise NotImplementedError(f"{type(self).__name__} must implement score_distances(distances)")

    def get_parameter_grid(self) -> Sequence[dict[str, Any]]:
        """Return the parameter combinations that `make_bow(search=True)` tries."""
        return []

    def fit_distances(self, distances: FloatArray, labels: LabelArray) -> Self:
        """Fit to precomputed distances.

        Parameters
        ----------
        distances : array of shape (recordings, recordings)
        labels : array of shape (recordings,)
        """
        self.classes_, class_indices = np.unique(labels, return_inverse=True)
        members = class_indices[:, None] == np.arange(len(self.classes_))
        self._fit(distances, members)
        return self

    def predict_distances(self, distances: FloatArray) -> LabelArray:
        """Predict labels from precomputed distances.

        Parameters
        ----------
        distances : array of shape (recordings, training recordings)
        """
        return self.classes_[self.score_distances(distances).argmax(axis=1)]

    def predict_folds(
        self, distance_matrices: Sequence[FloatArray], labels: LabelArray, folds: Sequence[Fold]
    ) -> list[list[LabelArray]]:
        """Fit to the training rows of each fold and predict its test rows, for each matrix.

        Parameters
        ----------
        distance_matrices : sequence of arrays of shape (recordings, recordings)
            For example, one for each codebook.
        labels : array of shape (recordings,)
        folds : sequence of (training indices, test indices)

        Returns
        -------
        list of lists
            The predicted labels by matrix and fold.
        """

        def predict_fold(distances: FloatArray, train: IntArray, test: IntArray) -> LabelArray:
            self.fit_distances(select_block(distances, train, train), labels[train])
            return self.predict_distances(select_block(distances, test, train))

        return [[predict_fold(distances, train, test) for train, test in folds] for distances in distance_matrices]

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to vectors.

        Parameters
        ----------
        X : array of shape (recordings, values)
        y : array of shape (recordings,)
        """
        vectors, labels = validate_data(self, X, y, dtype=np.float64)
        check_class_labels(labels)
        self._check_sign(vectors)
        if len(vectors) > MAX_TRAINING_RECORDINGS:
            raise ValueError(
                f"{type(self).__name__} takes {MAX_TRAINING_RECORDINGS:,} recordings, got {len(vectors):,}"
            )
        self.training_vectors_ = vectors
        return self.fit_distances(compute_distances(vectors, vectors, self.metric), labels)

    def decision_function(self, X: ArrayLike) -> FloatArray:
        """Compute the class scores, of shape (recordings, classes), or (recordings,) for two classes.

        Parameters
        ----------
        X : array of shape (recordings, values)
        """
        return to_decision_values(self._score_vectors(X))

    def predict(self, X: ArrayLike) -> LabelArray:
        """Predict labels, of shape (recordings,).

        Parameters
        ----------
        X : array of shape (recordings, values)
        """
        class_indices = self._score_vectors(X).argmax(axis=1)
        return self.classes_[class_indices]

    def _score_vectors(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self, "training_vectors_")
        vectors = validate_data(self, X, dtype=np.float64, reset=False)
        self._check_sign(vectors)
        scores = []
        for start in range(0, len(vectors), _PREDICTION_BATCH_SIZE):
            batch = vectors[start : start + _PREDICTION_BATCH_SIZE]
            scores.append(self.score_distances(compute_distances(batch, self.training_vectors_, self.metric)))
        return np.concatenate(scores)

    def _check_sign(self, vectors: FloatArray) -> None:
        if self.metric == "chi2":
            check_non_negative(vectors, f"{type(self).__name__} with metric='chi2'")
