"""What the three models have in common: each assembles a feature, an encoder and a classifier."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from functools import wraps
from itertools import batched, chain
from math import ceil
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from actionbow._utils.arrays import FloatArray, LabelArray
from actionbow._utils.parallel import iterate_jobs, limit_blas_threads
from actionbow.classifiers.base import MAX_TRAINING_RECORDINGS
from actionbow.classifiers.labels import check_class_labels
from actionbow.classifiers.selection import Classifier, fit_classifier
from actionbow.encoding.base import Encoder
from actionbow.features.base import Feature
from actionbow.recordings.recording import Recording, check_recordings

# In a smaller batch, Python's overhead exceeds the arithmetic.
_MIN_BATCH_SIZE = 24
_LARGE_RECORDING_COUNT = 2_000


def add_input_keywords[F: Callable[..., Any]](method: F) -> F:
    """Let a method's `X` and `y` also be passed as `recordings=` and `labels=`.

    Parameters
    ----------
    method : function
    """
    parameter_names = {"recordings": "X", "labels": "y"}

    @wraps(method)
    def run_method(*args: Any, **kwargs: Any) -> Any:
        return method(*args, **{parameter_names.get(name, name): value for name, value in kwargs.items()})

    return run_method  # ty: ignore[invalid-explicit-return]


def check_training_set(
    recordings: Iterable[Recording], labels: ArrayLike, groups: ArrayLike | None, max_recordings: int
) -> tuple[list[Recording], LabelArray, LabelArray | None]:
    """Return the arguments of `fit` as a list and arrays, or raise if they do not define a classification problem.

    Parameters
    ----------
    recordings : iterable of Motion or Video
    labels : array of shape (recordings,)
    groups : array of shape (recordings,) or None
    max_recordings : int
    """
    recordings = check_recordings(recordings)
    labels = np.asarray(labels)
    groups = None if groups is None else np.asarray(groups)
    if len(recordings) > max_recordings:
        raise ValueError(f"this model trains on at most {max_recordings:,} recordings, not {len(recordings):,}")
    for name, values in (("y", labels), ("groups", groups)):
        if values is not None and values.shape != (len(recordings),):
            raise ValueError(f"there are {len(recordings)} recordings, but {name}.shape is {values.shape}")
    if labels.dtype.kind == "O":  # such as a pandas column
        labels = np.array(labels.tolist())
    check_class_labels(labels)
    if len(np.unique(labels)) < 2:
        raise ValueError(f"training needs at least two classes, and every recording is labelled '{labels[0]}'")
    return recordings, labels, groups


def _has_classifier_method(name: str) -> Callable[[Any], bool]:
    return lambda model: hasattr(
        model.classifier_ if hasattr(model, "classifier_") else model._make_classifier(""), name
    )


class Model(ClassifierMixin, BaseEstimator):
    """Base class of the models. It equals `make_pipeline(feature, encoder, classifier)`, computed in batches.

    Attributes
    ----------
    feature_ : Feature
    encoder_ : Encoder
    classifier_ : scikit-learn classifier
    classes_ : array of shape (classes,)
    """

    __metadata_request__fit: ClassVar = {"groups": True}
    max_recordings: ClassVar[int] = MAX_TRAINING_RECORDINGS
    n_jobs: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _make_feature(self, recordings: Sequence[Recording]) -> Feature:
        raise NotImplementedError

    def _make_encoder(self) -> Encoder:
        raise NotImplementedError

    def _make_classifier(self, feature_name: str) -> Classifier:
        raise NotImplementedError

    @add_input_keywords
    def fit(self, X: Iterable[Recording], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit the feature, the encoder and the classifier in turn.

        Parameters
        ----------
        X : list of Motion or Video
        y : array of shape (recordings,)
            The labels.
        groups : array of shape (recordings,), optional
            The subject of each recording. Cross-validation inside the classifier then holds out whole subjects.
        """
        recordings, labels, groups = check_training_set(X, y, groups, self.max_recordings)
        self.feature_ = self._make_feature(recordings).fit(recordings)
        self.encoder_ = self._fit_encoder(recordings, labels)
        vectors = self._encode_recordings(recordings, self._allocate_training_vectors)
        # After a multithreaded product, BLAS threads spin for about 0.1 s and slow down whatever runs next.
        with limit_blas_threads() if len(recordings) <= _LARGE_RECORDING_COUNT else nullcontext():
            self.classifier_ = self._fit_classifier(vectors, labels, groups)
        self.classes_ = self.classifier_.classes_
        return self

    def _fit_encoder(self, recordings: Sequence[Recording], labels: LabelArray) -> Encoder:
        encoder = self._make_encoder()
        if getattr(encoder, "fits_batches", False):
            return encoder.fit(self.feature_.iter_batches(recordings), labels)
        return encoder.fit(self.feature_.transform(recordings), labels)

    def _fit_classifier(self, vectors: FloatArray, labels: LabelArray, groups: LabelArray | None) -> Classifier:
        return fit_classifier(self._make_classifier(self.feature_.name), vectors, labels, groups)

    def _allocate_training_vectors(self, shape: tuple[int, int], dtype: DTypeLike) -> Any:
        return np.empty(shape, dtype)

    def _encode_recordings(
        self, recordings: Sequence[Recording], allocate: Callable[..., Any] = np.empty
    ) -> FloatArray:
        batches = iter(self._map_batches(_encode_batch, recordings))
        first_batch = next(batches)
        vectors = allocate((len(recordings), first_batch.shape[1]), first_batch.dtype)
        start = 0
        for batch in chain([first_batch], batches):
            vectors[start : start + len(batch)] = batch
            start += len(batch)
        return vectors

    def _map_batches(self, function: Callable[..., Any], recordings: Sequence[Recording], *args: Any) -> Iterable[Any]:
        batches = batched(recordings, _compute_batch_size(len(recordings), self.feature_.batch_size), strict=False)
        jobs = [(self, batch, *args) for batch in batches]
        return iterate_jobs(function, jobs, "Describing recordings", threads=True, n_jobs=self.n_jobs, prefetch=True)

    def _run_classifier(self, method: str, recordings: Iterable[Recording]) -> Any:
        check_is_fitted(self)
        return np.concatenate(list(self._map_batches(_classify_batch, check_recordings(recordings), method)))

    def transform(self, X: Iterable[Recording]) -> FloatArray:
        """Compute the encoder's output, of shape (recordings, values).

        Parameters
        ----------
        X : list of Motion or Video
        """
        check_is_fitted(self)
        return self._encode_recordings(check_recordings(X))

    @add_input_keywords
    def predict(self, X: Iterable[Recording]) -> LabelArray:
        """Predict one of `classes_` for each recording.

        Parameters
        ----------
        X : list of Motion or Video
        """
        return self._run_classifier("predict", X)

    @available_if(_has_classifier_method("predict_proba"))
    def predict_proba(self, X: Iterable[Recording]) -> FloatArray:
        """Compute the probability of each of `classes_`, of shape (recordings, classes). Each row sums to 1.

        Parameters
        ----------
        X : list of Motion or Video
        """
        return self._run_classifier("predict_proba", X)

    @available_if(_has_classifier_method("decision_function"))
    def decision_function(self, X: Iterable[Recording]) -> FloatArray:
        """Compute the classifier's scores, of shape (recordings, classes), or (recordings,) for two classes.

        Parameters
        ----------
        X : list of Motion or Video
        """
        return self._run_classifier("decision_function", X)


def _compute_batch_size(recording_count: int, max_size: int) -> int:
    """Aim at an even number of equal batches, which keeps threads equally busy. It does not depend on `n_jobs`."""
    if recording_count > _LARGE_RECORDING_COUNT:  # the training matrix is large, so memory matters more
        return ceil(max_size / 2)
    batch_count = 2 * ceil(recording_count / (2 * max_size))
    return min(max_size, max(_MIN_BATCH_SIZE, ceil(recording_count / batch_count)))


def _encode_batch(model: Model, recordings: Sequence[Recording]) -> FloatArray:
    return model.encoder_.transform(model.feature_.describe_batch(recordings))


def _classify_batch(model: Model, recordings: Sequence[Recording], method: str) -> Any:
    return getattr(model.classifier_, method)(_encode_batch(model, recordings))
