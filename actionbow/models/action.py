"""The project's own model: soft VLAD of each body part or video channel, and a ridge classifier."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from actionbow._utils.arrays import FloatArray, LabelArray, RandomStateLike, sample_items
from actionbow.classifiers.quantized_rows import QuantizedRows
from actionbow.classifiers.ridge import CalibratedRidgeClassifier
from actionbow.classifiers.ridge_solver import BLOCK_SIZE
from actionbow.classifiers.selection import Classifier
from actionbow.encoding.base import Encoder
from actionbow.encoding.vlad import VladEncoder
from actionbow.features.base import Feature
from actionbow.features.catalogue import make_feature
from actionbow.features.descriptors import Descriptors
from actionbow.features.keypoints.body_parts import BodyParts
from actionbow.features.keypoints.movement import measure_movement
from actionbow.models.base import Model, add_input_keywords, check_training_set
from actionbow.models.classifiers import make_classifier
from actionbow.recordings.recording import Recording, check_recordings
from actionbow.recordings.video import Video
from actionbow.segmentation.detector import WindowDetector

ANTISYMMETRIC_WEIGHTS = (1.0, 0.25, 0.06)
# A recording is motionless if its `measure_movement` is below this many body heights, and also below the fraction
# `_MOTIONLESS_FRACTION` of that of the nearest class.
_MAX_MOTIONLESS_MOVEMENT, _MOTIONLESS_FRACTION = 0.025, 0.5
# A class that moves less than this is a static pose, which a motionless recording may match.
_MIN_CLASS_MOVEMENT = 0.012
_MOVEMENT_SAMPLES_PER_CLASS = 4


class OpenSetPrediction(NamedTuple):
    """Predictions that allow for "none of these". Each array has shape (recordings,).

    Parameters
    ----------
    labels : object array
        None where no class matches.
    probabilities : array
        That the nearest label is right.
    nearest_labels : array
        What `predict` returns.
    """

    labels: LabelArray
    probabilities: FloatArray
    nearest_labels: LabelArray


class ActionClassifier(Model):
    """Classify any keypoints (3D or 2D) or videos. It needs no tuning: the other parameters are for ablations.

    Parameters
    ----------
    random_state : int, RandomState or None
        Seeds the codebooks.
    features : str or Feature, optional
        See `make_feature`. The default is "body_parts" for skeletons and "flow_histograms" for video.
    encoder : Encoder, optional
        The default is a `VladEncoder` with the feature's `vlad_parameters`.
    classifier : str or scikit-learn classifier, optional
        The default is a `CalibratedRidgeClassifier`.
    n_stages : int
        The number of stages that are encoded besides the whole recording. 0 ignores order.
    residuals : bool
        Sum the descriptors' offsets from their words. If False, only count the words.
    mirror : bool
        Let a recording also teach its mirror image, as far as that helps on held-out training recordings.
    timeline : bool
        Also fit the detector that `actionbow.timeline` needs. `actionbow.train` sets it.
    n_jobs : int or None
        The number of threads that describe recordings. -1 uses all cores. It does not affect the result.

    Attributes
    ----------
    feature_, encoder_, classifier_
        The fitted steps.
    detector_ : WindowDetector or None
    classes_ : array of shape (classes,)
    min_movements_ : array of shape (classes,)
        The movement, in body heights, below which a recording cannot belong to each class.
    """

    max_recordings: ClassVar[int] = 500_000

    def __init__(
        self,
        random_state: RandomStateLike = 0,
        *,
        features: str | Feature | None = None,
        encoder: Encoder | None = None,
        classifier: str | Classifier | None = None,
        n_stages: int = 3,
        residuals: bool = True,
        mirror: bool = True,
        timeline: bool = False,
        n_jobs: int | None = -1,
    ) -> None:
        self.random_state = random_state
        self.features = features
        self.encoder = encoder
        self.classifier = classifier
        self.n_stages = n_stages
        self.residuals = residuals
        self.mirror = mirror
        self.timeline = timeline
        self.n_jobs = n_jobs

    @add_input_keywords
    def fit(
        self,
        X: Iterable[Recording],
        y: ArrayLike,
        groups: ArrayLike | None = None,
        origins: Sequence[Any] | None = None,
    ) -> Self:
        """Fit the feature, the encoder, the classifier and, with `timeline`, the window detector.

        Parameters
        ----------
        X : list of Motion or Video
        y : array of shape (recordings,)
            The labels.
        groups : array of shape (recordings,), optional
            The subject of each recording. With it, the probabilities are calibrated for new subjects.
        origins : sequence, optional
            `Dataset.origins`: the long recording that each example was cut from, for the window detector.
        """
        recordings, labels, groups = check_training_set(X, y, groups, self.max_recordings)
        super().fit(recordings, labels, groups)
        self.min_movements_ = self._estimate_min_movements(recordings, labels)
        self.detector_ = None
        if self.timeline:
            self.detector_ = WindowDetector(self.random_state).fit(recordings, labels, groups, origins, model=self)
        return self

    def _estimate_min_movements(self, recordings: Sequence[Recording], labels: LabelArray) -> FloatArray:
        if not isinstance(self.feature_, BodyParts):
            return np.zeros(len(self.classes_))
        samples = [
            sample_items(np.flatnonzero(labels == label).tolist(), _MOVEMENT_SAMPLES_PER_CLASS)
            for label in self.classes_
        ]
        sampled_recordings = [recordings[row] for rows in samples for row in rows]
        movements = np.concatenate(list(self._map_batches(_measure_batch, sampled_recordings)))
        class_movements = np.split(movements, np.cumsum([len(rows) for rows in samples[:-1]]))
        medians = np.array([np.median(values) for values in class_movements])
        min_movements = np.minimum(_MOTIONLESS_FRACTION * medians, _MAX_MOTIONLESS_MOVEMENT)
        return np.where(medians < _MIN_CLASS_MOVEMENT, 0, min_movements)

    def predict_open_set(self, X: Iterable[Recording]) -> OpenSetPrediction:
        """Predict labels, with None for an unknown action and for a motionless recording of a moving class.

        Parameters
        ----------
        X : list of Motion or Video

        Returns
        -------
        OpenSetPrediction
        """
        check_is_fitted(self)
        if not isinstance(self.classifier_, CalibratedRidgeClassifier):
            raise ValueError(f"open-set prediction needs the default classifier, not {self.classifier_!r}")
        batches = list(self._map_batches(_predict_open_set_batch, check_recordings(X)))
        return OpenSetPrediction(*map(np.concatenate, zip(*batches, strict=True)))

    def _make_feature(self, recordings: Sequence[Recording]) -> Feature:
        if self.features is not None:
            return make_feature(self.features)
        return make_feature("flow_histograms" if isinstance(recordings[0], Video) else "body_parts")

    def _make_encoder(self) -> Encoder:
        if self.encoder is not None:
            return clone(self.encoder)
        encoder = VladEncoder(random_state=self.random_state, n_stages=self.n_stages, residuals=self.residuals)
        return encoder.set_params(**self.feature_.vlad_parameters)

    def _fit_encoder(self, recordings: Sequence[Recording], labels: LabelArray) -> Encoder:
        if self.encoder is not None:
            return super()._fit_encoder(recordings, labels)
        # The codebooks learn from a few thousand rows, so most recordings need not be described twice.
        sample = sample_items(recordings, self.feature_.max_training_recordings)
        return self._make_encoder().fit(self._map_batches(_describe_batch, sample))

    def _allocate_training_vectors(self, shape: tuple[int, int], dtype: DTypeLike) -> Any:
        has_default_steps = self.encoder is None and self.classifier is None
        return QuantizedRows(shape) if has_default_steps and shape[0] > BLOCK_SIZE else np.empty(shape, dtype)

    def _make_classifier(self, feature_name: str) -> Classifier:
        if self.classifier is not None:
            return make_classifier(self.classifier, feature_name)
        has_mirrored_view = getattr(getattr(self, "encoder_", None), "n_views_", 1) == 2
        weights = ANTISYMMETRIC_WEIGHTS if self.mirror and has_mirrored_view else (1.0,)
        return CalibratedRidgeClassifier(antisymmetric_weights=weights, random_state=self.random_state)


def _describe_batch(model: Model, recordings: Sequence[Recording]) -> Descriptors:
    return model.feature_.describe_batch(recordings)


def _measure_batch(model: Any, recordings: Sequence[Any]) -> FloatArray:
    return measure_movement(recordings, model.feature_.rig_)


def _predict_open_set_batch(model: ActionClassifier, recordings: Sequence[Recording]) -> OpenSetPrediction:
    vectors = model.encoder_.transform(_describe_batch(model, recordings))
    nearest_labels, probabilities, is_known = model.classifier_.predict_open_set(vectors)
    min_movements = model.min_movements_[np.searchsorted(model.classes_, nearest_labels)]
    if min_movements.any():
        is_moving = _measure_batch(model, recordings) >= min_movements
        probabilities, is_known = probabilities * is_moving, is_known & is_moving
    labels = nearest_labels.astype(object)
    labels[~is_known] = None
    return OpenSetPrediction(labels, probabilities, nearest_labels)
