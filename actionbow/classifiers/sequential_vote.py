"""One classifier per section, and a weighted vote among them (Liu et al., §4)."""

from copy import deepcopy
from numbers import Integral
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from actionbow._utils.arrays import FloatArray, IntArray, LabelArray
from actionbow.classifiers import voting
from actionbow.classifiers.base import DistanceClassifier
from actionbow.classifiers.distances import compute_distances
from actionbow.classifiers.labels import check_class_labels
from actionbow.classifiers.nearest_neighbour import NearestNeighbour
from actionbow.classifiers.selection import Classifier, FoldPredictor, fit_classifier
lazy from actionbow.evaluation.splitter import make_inner_folds


class _SectionModel:
    """The fitted classifier of one section.

    A `DistanceClassifier` is called with distances, because validating its input for each of 90 sections would take
    longer than classifying it.
    """

    def __init__(self, template: Classifier, predictor: FoldPredictor) -> None:
        self.template = template if isinstance(template, DistanceClassifier) else clone(template)
        self.training_vectors = predictor.vectors
        if (predictor.labels == predictor.labels[0]).all():
            self.classifier = DummyClassifier().fit(predictor.vectors, predictor.labels)
        elif isinstance(template, DistanceClassifier):
            distances = predictor.get_distances(template.metric)
            self.classifier = deepcopy(template).fit_distances(distances, predictor.labels)
        else:
            self.classifier = fit_classifier(clone(template), predictor.vectors, predictor.labels, predictor.groups)

    def predict(self, vectors: FloatArray) -> IntArray:
        if isinstance(self.classifier, DistanceClassifier):
            distances = compute_distances(vectors, self.training_vectors, self.classifier.metric)
            return self.classifier.predict_distances(distances)
        return self.classifier.predict(vectors)

    def predict_held_out(self, predictor: FoldPredictor, leave_group_out: bool) -> IntArray:
        """Label each training sub-action without using it (§4.1): by leave-one-out for 1-NN, else by 6 folds."""
        labels, groups = predictor.labels, np.asarray(predictor.groups)
        if (labels == labels[0]).all():
            return labels
        if isinstance(self.classifier, NearestNeighbour):
            if not leave_group_out or (groups == groups[0]).all():
                groups = np.arange(len(labels))
            is_same_group = groups[:, None] == groups
            distances = predictor.get_distances(self.classifier.metric)
            return self.classifier.predict_distances(np.where(is_same_group, np.inf, distances))
        predictions = np.empty_like(labels)
        for train, test in make_inner_folds(labels, groups):
            if (labels[train] == labels[train[0]]).all():  # most classifiers reject a single class
                predictions[test] = labels[train[0]]
            else:
                predictions[test] = predictor.predict_fold(deepcopy(self.template), train, test)
        return predictions


class SequentialVoteClassifier(ClassifierMixin, BaseEstimator):
    """Classify each of `n_sections` equal column ranges separately, and combine the labels by a weighted vote.

    Parameters
    ----------
    n_sections : int
        The paper's Ns.
    classifier : scikit-learn classifier, optional
        Cloned for each section. The default is 1-NN with the χ² distance.
    weighted : bool
        Distribute a section's vote by its weights. If False, it all goes to the section's label.
    salience : {"expected", "section", "none"}
        The reading of the salience formula.
    leave_group_out : bool
        While learning the weights, hide a recording's whole group from its 1-NN, not only the recording.

    Attributes
    ----------
    confusions_, weights_ : arrays of shape (sections, true class, predicted class)
    salience_ : array of shape (sections, classes)
    training_labels_ : integer array of shape (recordings, sections)
        The held-out label of each training sub-action, as an index into `classes_`.
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        n_sections: int = 1,
        classifier: Classifier | None = None,
        *,
        weighted: bool = True,
        salience: str = "expected",
        leave_group_out: bool = False,
    ) -> None:
        self.n_sections = n_sections
        self.classifier = classifier
        self.weighted = weighted
        self.salience = salience
        self.leave_group_out = leave_group_out

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self._has_chi2_metric()
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the sections' classifiers, and learn the weights from their held-out labels.

        Parameters
        ----------
        X : array of shape (recordings, n_sections * values)
            A section that is all zero is an empty sub-action.
        y : array of shape (recordings,)
        groups : array of shape (recordings,), optional
        """
        vectors, labels = validate_data(self, X, y, dtype=np.float64)
        check_class_labels(labels)
        sections = self._split_sections(vectors)
        class_indices = np.unique(labels, return_inverse=True)[1]
        groups = np.arange(len(labels)) if groups is None else np.asarray(groups)
        self.section_models_: list[_SectionModel | None] = []
        self.training_labels_ = np.full((len(labels), self.n_sections), voting.NO_LABEL)
        for section, histograms in enumerate(sections):
            rows = np.flatnonzero(histograms.any(axis=1))
            if len(rows) < 2:
                self.section_models_.append(None)
                continue
            predictor = FoldPredictor(histograms[rows], class_indices[rows], groups[rows])
            model = _SectionModel(self._get_template(), predictor)
            self.training_labels_[rows, section] = model.predict_held_out(predictor, self.leave_group_out)
            self.section_models_.append(model)
        return self.fit_votes(self.training_labels_, labels)

    def fit_votes(self, section_labels: IntArray, labels: LabelArray) -> Self:
        """Learn only the weights and the salience, which is all that `predict_from_sections` needs.

        Parameters
        ----------
        section_labels : integer array of shape (recordings, sections)
            The held-out label of each sub-action, as an index into the sorted classes. It is -1 if empty.
        labels : array of shape (recordings,)
        """
        self.classes_, class_indices = np.unique(labels, return_inverse=True)
        self.confusions_ = voting.compute_confusions(class_indices, section_labels, len(self.classes_))
        identity = np.broadcast_to(np.eye(len(self.classes_)), self.confusions_.shape)
        self.weights_ = voting.compute_weights(self.confusions_) if self.weighted else identity
        self.salience_ = voting.compute_salience(self.confusions_, self.salience)
        return self

    def _get_template(self) -> Classifier:
        return NearestNeighbour("chi2") if self.classifier is None else self.classifier

    def _has_chi2_metric(self) -> bool:
        template = self._get_template()
        return isinstance(template, DistanceClassifier) and template.metric == "chi2"

    def _split_sections(self, vectors: FloatArray) -> FloatArray:
        if self._has_chi2_metric():
            check_non_negative(vectors, "SequentialVoteClassifier with the χ² distance")
        if not isinstance(self.n_sections, Integral) or self.n_sections < 1:
            raise ValueError(f"n_sections must be a positive integer, not {self.n_sections!r}")
        if vectors.shape[1] % self.n_sections:
            raise ValueError(f"X has {vectors.shape[1]} columns, expected a multiple of n_sections={self.n_sections}")
        return vectors.reshape(len(vectors), self.n_sections, -1).swapaxes(0, 1)

    def predict_sections(self, X: ArrayLike) -> IntArray:
        """Predict each section's index into `classes_`, of shape (recordings, sections). It is -1 if empty.

        Parameters
        ----------
        X : array of shape (recordings, n_sections * values)
        """
        check_is_fitted(self, "section_models_")
        vectors = validate_data(self, X, dtype=np.float64, reset=False)
        section_labels = np.full((len(vectors), self.n_sections), voting.NO_LABEL)
        for section, histograms in enumerate(self._split_sections(vectors)):
            model = self.section_models_[section]
            rows = np.flatnonzero(histograms.any(axis=1))
            if model is not None and rows.size:
                section_labels[rows, section] = model.predict(histograms[rows])
        return section_labels

    def predict(self, X: ArrayLike) -> LabelArray:
        """Predict labels, of shape (recordings,).

        Parameters
        ----------
        X : array of shape (recordings, n_sections * values)
        """
        return self.predict_from_sections(self.predict_sections(X))

    def predict_from_sections(self, section_labels: IntArray) -> LabelArray:
        """Combine the sections' labels by the weighted vote, into labels of shape (recordings,).

        Parameters
        ----------
        section_labels : integer array of shape (recordings, sections)
            The result of `predict_sections`.
        """
        votes = voting.compute_votes(section_labels, self.weights_, self.salience_)
        return self.classes_[voting.aggregate_votes(section_labels, votes)]
