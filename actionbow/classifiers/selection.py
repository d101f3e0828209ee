"""Fitting any classifier to many folds of one set of vectors, and the parameter search (Manousaki et al., §4.1)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from actionbow._utils.arrays import FloatArray, IntArray, LabelArray
from actionbow.classifiers.base import DistanceClassifier
from actionbow.classifiers.distances import compute_distances
lazy from actionbow.evaluation.splitter import Fold

# scikit-learn has no static type for "any classifier".
type Classifier = Any


def fit_classifier(
    classifier: Classifier, vectors: FloatArray, labels: LabelArray, groups: LabelArray | None
) -> Classifier:
    """Fit a classifier, passing `groups` if it or an estimator inside it takes them.

    Parameters
    ----------
    classifier : scikit-learn classifier
    vectors : array of shape (recordings, values)
    labels : array of shape (recordings,)
    groups : array of shape (recordings,) or None
    """
    if groups is not None and has_fit_parameter(classifier, "groups"):
        return classifier.fit(vectors, labels, groups=groups)
    if groups is not None and get_routing_for_object(classifier).consumes("fit", ["groups"]):
        with config_context(enable_metadata_routing=True):
            return classifier.fit(vectors, labels, groups=groups)
    return classifier.fit(vectors, labels)


class FoldPredictor:
    """Fits classifiers to subsets of fixed vectors. All instances of `DistanceClassifier` reuse one distance matrix.

    Parameters
    ----------
    vectors : array of shape (recordings, values)
    labels : array of shape (recordings,)
    groups : array of shape (recordings,), optional
    """

    def __init__(self, vectors: FloatArray, labels: LabelArray, groups: LabelArray | None = None) -> None:
        self.vectors = vectors
        self.labels = labels
        self.groups = groups
        self._distances_by_metric: dict[str, FloatArray] = {}

    def get_distances(self, metric: str) -> FloatArray:
        """Return the distances between all vectors, of shape (recordings, recordings).

        Parameters
        ----------
        metric : {"euclidean", "chi2"}
        """
        if metric not in self._distances_by_metric:
            vectors = np.asarray(self.vectors, np.float64)
            self._distances_by_metric[metric] = compute_distances(vectors, vectors, metric)
        return self._distances_by_metric[metric]

    def predict_fold(self, classifier: Classifier, train: IntArray, test: IntArray) -> LabelArray:
        """Fit `classifier` to the rows `train`, and predict the rows `test`.

        Parameters
        ----------
        classifier : scikit-learn classifier
        train, test : integer arrays
        """
        if isinstance(classifier, DistanceClassifier):
            return classifier.predict_folds([self.get_distances(classifier.metric)], self.labels, [(train, test)])[0][0]
        groups = None if self.groups is None else self.groups[train]
        return fit_classifier(classifier, self.vectors[train], self.labels[train], groups).predict(self.vectors[test])

    def score_folds(self, classifier: Classifier, folds: Sequence[Fold]) -> float:
        """Compute the cross-validated accuracy, from 0 to 1.

        Parameters
        ----------
        classifier : scikit-learn classifier
        folds : sequence of (training indices, test indices)
        """
        (predictions,) = predict_folds([self], classifier, folds)
        test_rows = np.concatenate([test for _, test in folds])
        return float(np.mean(np.concatenate(predictions) == self.labels[test_rows]))

    def search_parameters(self, classifier: Classifier, folds: Sequence[Fold]) -> dict[str, Any]:
        """Find the most accurate entry of the classifier's parameter grid. A tie keeps its current parameters.

        Parameters
        ----------
        classifier : DistanceClassifier
        folds : sequence of (training indices, test indices)
        """
        if not isinstance(classifier, DistanceClassifier):
            raise ValueError(f"search=True has no parameter grid for {classifier!r}; wrap it in GridSearchCV instead")
        candidates = [{}, *classifier.get_parameter_grid()]
        accuracies = []
        for parameters in candidates:
            candidate = clone(classifier).set_params(**parameters)
            candidate.metric = classifier.metric  # a subclass need not have it as a parameter
            accuracies.append(self.score_folds(candidate, folds))
        return candidates[int(np.argmax(accuracies))]


def predict_folds(
    predictors: Sequence[FoldPredictor], classifier: Classifier, folds: Sequence[Fold]
) -> list[list[LabelArray]]:
    """Call `predict_fold` of several encodings of the same recordings on every fold. The SVM solves them all at once.

    Parameters
    ----------
    predictors : sequence of FoldPredictor
        With equal labels.
    classifier : scikit-learn classifier
    folds : sequence of (training indices, test indices)

    Returns
    -------
    list of lists
        The predicted labels by predictor and fold.
    """
    if isinstance(classifier, DistanceClassifier):
        distance_matrices = [predictor.get_distances(classifier.metric) for predictor in predictors]
        return classifier.predict_folds(distance_matrices, predictors[0].labels, folds)
    return [[predictor.predict_fold(clone(classifier), *fold) for fold in folds] for predictor in predictors]
