"""Scoring the windows of a long recording by how well each coincides with one action.

A classifier must give every window some label. The detector instead learns a window's overlap with an action of each
class, in two steps: a cheap proposer scores all windows, and a ridge regression on the model's own encoding scores the
few that it proposes. Without a proposer, as for video, the regression scores a coarser set of all windows.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from actionbow._utils.arrays import FloatArray, IntArray, RandomStateLike, resolve_seed
from actionbow._utils.parallel import limit_blas_threads
from actionbow._utils.progress import track_progress
from actionbow.classifiers.quantized_rows import QuantizedRows
from actionbow.classifiers.ridge import CalibratedRidgeClassifier
from actionbow.classifiers.selection import Classifier
from actionbow.encoding.vlad import VladEncoder
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording
from actionbow.segmentation.frame_encoder import FrameEncoder
from actionbow.segmentation.proposer import WindowProposer, pool_windows
from actionbow.segmentation.suppression import compute_mean_windows, select_disjoint_windows, suppress_overlaps
from actionbow.segmentation.training import Origin, TrainingRecordings, sample_windows
from actionbow.segmentation.windows import find_observed_windows, iter_window_encodings, make_sliding_windows

if TYPE_CHECKING:
    from actionbow.models.base import Model

# Each step's target rises from 0 to 1 between these two overlaps.
_PROPOSER_OVERLAPS, _REGRESSION_OVERLAPS = (0.4, 0.9), (0.3, 0.85)
_PROPOSER_WINDOWS_PER_ACTION, _MIN_PROPOSER_WINDOWS = 20, 3_000
_REGRESSION_WINDOWS_PER_ACTION, _MAX_REGRESSION_WINDOWS, _MAX_REGRESSION_WINDOWS_PER_CLASS = 8, 1_600, 40
_REGRESSION_PENALTY = 0.1
_MIN_PROPOSAL_SCORE, _MIN_ALTERNATIVE_SCORE = 0.2, 0.3
_PROPOSER_WEIGHT = 0.35
_MAX_PEAK_OVERLAP = 0.08
# A segment must reach this fraction of the median score of held-out training actions, within these limits.
_THRESHOLD_FRACTION, _THRESHOLD_FRACTION_WITHOUT_PROPOSER = 0.95, 0.8
_THRESHOLD_LIMITS = 0.3, 0.45
_REPETITION_BONUS = 0.06
# Below any score, so that windows cover the whole recording.
_COVERING_THRESHOLD = -0.2
_BRIEF_WINDOW_LENGTH = 0.45  # seconds
_MAX_GROUPS = 10


class ScoredWindows(NamedTuple):
    """Windows of shape (windows, 2), with their scores and the classifier's probabilities, each (windows, classes)."""

    windows: FloatArray
    scores: FloatArray
    probabilities: FloatArray


class WindowDetector(BaseEstimator):
    """Estimate the overlap of time windows with an action of each class.

    Parameters
    ----------
    random_state : int, RandomState or None

    Attributes
    ----------
    duration_range_ : list of float
        The 5th and 95th percentiles of the training examples' durations, in seconds.
    frame_encoder_ : FrameEncoder or None
    proposer_ : WindowProposer or None
        Both are None for video, and in a model file of version 1.
    classifier_ : CalibratedRidgeClassifier
        The regression on the model's encodings.
    labels_every_frame_ : bool
        Whether every training frame had a label. Timelines then have no gaps.
    merges_segments_ : bool
        Whether, in addition, the label always changed between consecutive examples. Timelines then do the same.
    """

    frame_encoder_: FrameEncoder | None = None
    proposer_: WindowProposer | None = None
    labels_every_frame_ = False
    merges_segments_ = False

    def __init__(self, random_state: RandomStateLike = 0) -> None:
        self.random_state = random_state

    def fit(
        self,
        X: Sequence[Recording],
        y: ArrayLike,
        groups: ArrayLike | None = None,
        origins: Sequence[Origin | None] | None = None,
        *,
        model: Model,
    ) -> Self:
        """Fit both steps to windows of the examples' origins, and of montages of the examples.

        Parameters
        ----------
        X : list of Motion or Video
            The examples, each of one action.
        y : array of shape (examples,)
        groups : array of shape (examples,), optional
            The subject of each example.
        origins : sequence of (recording, start, end) or None, optional
            The long recording that each example was cut from. Whatever no example covers there is no action.
        model : Model
            With its feature, encoder and classifier fitted to `X` and `y`.
        """
        origins = [None] * len(X) if origins is None else list(origins)
        if len(origins) != len(X):
            raise ValueError(f"there are {len(X)} recordings, but {len(origins)} origins")
        seed = resolve_seed(self.random_state)
        generator = np.random.default_rng(seed)
        class_indices = np.searchsorted(model.classes_, y)
        group_indices = np.arange(len(X)) if groups is None else np.unique(groups, return_inverse=True)[1]
        training = TrainingRecordings(X, class_indices, group_indices % _MAX_GROUPS, origins, generator)
        self.duration_range_ = np.quantile([example.duration for example in X], [0.05, 0.95]).tolist()
        self.labels_every_frame_ = training.labels_every_frame
        self.merges_segments_ = training.labels_every_frame and not training.has_repetitions
        self.frame_encoder_ = self.proposer_ = None
        with limit_blas_threads():
            sources = [origin[0] if origin else example for example, origin in zip(X, origins, strict=True)]
            if motions := [source for source in sources if isinstance(source, Motion)]:
                self.frame_encoder_ = FrameEncoder(random_state=seed).fit(motions, feature=model.feature_)
                self.proposer_ = self._fit_proposer(model, self.frame_encoder_, training, generator)
        self.classifier_ = self._fit_regression(model, training, generator)
        return self

    def _fit_proposer(
        self, model: Model, frame_encoder: FrameEncoder, training: TrainingRecordings, generator: np.random.Generator
    ) -> WindowProposer:
        windows_per_action = max(_PROPOSER_WINDOWS_PER_ACTION, _MIN_PROPOSER_WINDOWS // training.action_count)
        one_hot = np.eye(len(model.classes_), dtype=np.float32)
        inputs, targets = [], []
        for annotated in track_progress(training, "Learning to propose segments", len(training)):
            motion = annotated.recording
            count = windows_per_action * len(annotated.spans)
            candidates = self._make_training_windows(motion)
            windows, class_indices, overlaps = sample_windows(annotated, candidates, count, generator)
            if len(windows) and isinstance(motion, Motion):
                frames = frame_encoder.transform(motion, feature=model.feature_)
                inputs.append(pool_windows(frames, windows, self.duration_range_))
                targets.append(one_hot[class_indices] * np.interp(overlaps, _PROPOSER_OVERLAPS, (0, 1))[:, None])
        return WindowProposer(random_state=self.random_state).fit(np.vstack(inputs), np.vstack(targets, dtype="f4"))

    def _fit_regression(
        self, model: Model, training: TrainingRecordings, generator: np.random.Generator
    ) -> CalibratedRidgeClassifier:
        max_count = max(_MAX_REGRESSION_WINDOWS, _MAX_REGRESSION_WINDOWS_PER_CLASS * len(model.classes_))
        windows_per_action = min(_REGRESSION_WINDOWS_PER_ACTION, max_count / training.action_count)
        windows, annotations = [], []
        for annotated in training:
            count = int(windows_per_action * len(annotated.spans) + generator.random())
            candidates = self._make_training_windows(annotated.recording)
            sampled_windows, class_indices, overlaps = sample_windows(annotated, candidates, count, generator)
            windows.append(sampled_windows)
            annotations.append((class_indices, overlaps, np.full(len(overlaps), annotated.group_index)))
        class_indices, overlaps, group_indices = map(np.concatenate, zip(*annotations, strict=True))

        antisymmetric_weight = getattr(model.classifier_, "antisymmetric_weight_", 1.0)
        regression = CalibratedRidgeClassifier(_REGRESSION_PENALTY, [antisymmetric_weight])
        targets = np.interp(overlaps, _REGRESSION_OVERLAPS, (0, 1))
        encodings = _encode_training_windows(model, training, windows)
        return regression.fit(encodings, model.classes_[class_indices], group_indices, targets)

    def _make_training_windows(self, recording: Recording) -> FloatArray:
        shortest, longest = self.length_range
        # Even a single clip then has windows that overlap it little.
        shortest = min(0.8 * shortest, recording.duration / 4)
        return make_sliding_windows(recording.duration, (shortest, longest), length_ratio=1.25, steps_per_length=8)

    @property
    def length_range(self) -> tuple[float, float]:
        """The lengths of the shortest and the longest window, in seconds."""
        short, long = self.duration_range_
        if self.frame_encoder_ is None:  # the regression has learnt no trimmed or faster repetitions
            return 0.9 * short, 1.1 * long
        # A repetition lacks the rest before and after an example, of which a brief example has little.
        return float(np.clip(_BRIEF_WINDOW_LENGTH, 0.5 * short, 0.7 * short)), 1.25 * long

    @property
    def threshold(self) -> float:
        """The score that a window must exceed to become a segment."""
        if self.labels_every_frame_:
            return _COVERING_THRESHOLD
        fraction = _THRESHOLD_FRACTION_WITHOUT_PROPOSER if self.proposer_ is None else _THRESHOLD_FRACTION
        return float(np.clip(fraction * self.classifier_.median_score_, *_THRESHOLD_LIMITS))

    @property
    def repetition_bonus(self) -> float:
        """The score that a segment gains by repeating the label of the previous one."""
        return 0.0 if self.labels_every_frame_ else _REPETITION_BONUS

    def score_windows(self, recording: Recording, *, model: Model) -> ScoredWindows:
        """Score the windows that may be an action. They are in seconds from the first frame, sorted by start.

        Parameters
        ----------
        recording : Motion or Video
        model : Model
            The one given to `fit`.
        """
        windows, proposal_scores = self._select_candidates(recording, model)
        scores = np.zeros((len(windows), len(model.classes_)))
        probabilities = np.zeros_like(scores)
        first = 0
        for encodings in iter_window_encodings(model, recording, windows):
            rows = slice(first, first + len(encodings))
            is_described = encodings.any(axis=1, keepdims=True)  # a motionless video has no descriptors
            scores[rows, _get_columns(self.classifier_, model)] = (
                self.classifier_.compute_scores(encodings) * is_described
            )
            classifier = model.classifier_ if hasattr(model.classifier_, "predict_proba") else self.classifier_
            probabilities[rows, _get_columns(classifier, model)] = classifier.predict_proba(encodings)
            first = rows.stop
        if proposal_scores is not None:
            scores += _PROPOSER_WEIGHT * (proposal_scores - scores)
            return ScoredWindows(windows, scores, probabilities)
        # Alone, the regression also scores parts of an action highly, so only its peaks are candidates.
        margins = scores.max(axis=1) - self.threshold
        peaks = suppress_overlaps(windows, margins, _MAX_PEAK_OVERLAP)
        windows, peaks = _compute_refined_windows(windows, margins, scores, peaks)
        return ScoredWindows(windows, scores[peaks], probabilities[peaks])

    def _select_candidates(self, recording: Recording, model: Model) -> tuple[FloatArray, FloatArray | None]:
        """Return the windows for the regression, and the proposer's scores of shape (windows, classes) if any."""
        if self.frame_encoder_ is None or self.proposer_ is None or not isinstance(recording, Motion):
            windows = make_sliding_windows(
                recording.duration, self.length_range, length_ratio=1.45, steps_per_length=4.5
            )
            return windows[find_observed_windows(recording, windows)], None
        windows = make_sliding_windows(recording.duration, self.length_range, length_ratio=1.25, steps_per_length=6.5)
        windows = windows[find_observed_windows(recording, windows)]
        frames = self.frame_encoder_.transform(recording, feature=model.feature_)
        scores = self.proposer_.score_windows(frames, windows, self.duration_range_)
        best_scores = scores.max(axis=1)
        margins = best_scores - min(_MIN_PROPOSAL_SCORE, self.threshold)
        # The best timeline by the proposer alone, and its alternatives, such as one long action for two short ones.
        alternatives = suppress_overlaps(windows, best_scores - _MIN_ALTERNATIVE_SCORE)
        selected = np.union1d(select_disjoint_windows(windows, margins), alternatives)
        proposals, selected = _compute_refined_windows(windows, margins, scores, selected)
        is_observed = find_observed_windows(recording, proposals)
        return proposals[is_observed], scores[selected[is_observed]]


def _get_columns(classifier: Classifier, model: Model) -> IntArray:
    """Return the index of each of the classifier's classes. A very rare class can be absent from the regression."""
    return np.searchsorted(model.classes_, classifier.classes_)


def _compute_refined_windows(
    windows: FloatArray, margins: FloatArray, scores: FloatArray, selected: IntArray
) -> tuple[FloatArray, IntArray]:
    """Return the refined windows sorted by start, and `selected` in the same order."""
    refined = compute_mean_windows(windows, margins, scores.argmax(axis=1), selected)
    order = np.argsort(refined[:, 0], kind="stable")
    return refined[order], selected[order]


def _encode_training_windows(
    model: Model, training: TrainingRecordings, windows: Sequence[FloatArray]
) -> QuantizedRows | FloatArray:
    # These rows dominate the memory of training, so they are written in place. VLAD's lie between -1 and 1.
    shape = sum(map(len, windows)), model.transform(training.examples[:1]).shape[1]
    encodings = QuantizedRows(shape) if isinstance(model.encoder_, VladEncoder) else np.empty(shape, np.float32)
    first = 0
    pairs = zip(training, windows, strict=True)
    for annotated, sampled_windows in track_progress(pairs, "Learning to score segments", len(training)):
        for batch in iter_window_encodings(model, annotated.recording, sampled_windows):
            encodings[first : first + len(batch)] = batch
            first += len(batch)
    return encodings
