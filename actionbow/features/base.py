"""The feature protocol: a scikit-learn transformer from recordings to descriptors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from actionbow._utils.arrays import FloatArray
from actionbow.features.descriptors import Descriptors
from actionbow.recordings.joints import BODY_JOINTS
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording, check_recordings

# The papers' features resample every recording to this rate, in Hz.
FRAME_RATE = 30.0


class Feature[R: Recording](TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):
    """Base class of the transformers from recordings to `Descriptors`.

    A subclass implements `describe`, or `describe_batch` if it is vectorised over recordings. If it learns from the
    training recordings, it also implements `fit`.

    Attributes
    ----------
    name : str
        The feature's name in result tables. The default is the class name.
    batch_size : int
        The number of recordings that are described together.
    max_training_rows : int
        The size of the sample from which the papers' models learn a codebook for this feature.
    max_training_recordings : int
        The number of recordings from which `ActionClassifier` learns its codebooks.
    vlad_parameters : mapping
        The parameters of `ActionClassifier`'s `VladEncoder` that differ from the defaults for this feature.
    """

    name: ClassVar[str]
    batch_size: ClassVar[int] = 128
    max_training_rows: ClassVar[int] = 200_000
    max_training_recordings: ClassVar[int] = 128
    vlad_parameters: ClassVar[Mapping[str, Any]] = {}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(auto_wrap_output_keys=None, **options)
        if "name" not in vars(cls):
            cls.name = cls.__name__

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.requires_fit = type(self).fit is not Feature.fit
        return tags

    def fit(self, X: Iterable[R], y: ArrayLike | None = None) -> Self:
        """Learn from the training recordings. The base class learns nothing.

        Parameters
        ----------
        X : list of Motion or Video
        y : ignored
        """
        return self

    def describe(self, recording: R) -> Descriptors:
        """Compute the descriptors of one recording.

        Parameters
        ----------
        recording : Motion or Video
        """
        if type(self).describe_batch is Feature.describe_batch:
            raise NotImplementedError(f"{type(self).__name__} must implement describe(recording)")
        return self.describe_batch([recording])

    def describe_batch(self, recordings: Sequence[R]) -> Descriptors:
        """Compute the descriptors of up to `batch_size` recordings.

        Parameters
        ----------
        recordings : sequence of Motion or Video
        """
        return Descriptors.concatenate([self.describe(recording) for recording in recordings])

    def iter_batches(self, X: Iterable[R]) -> Iterator[Descriptors]:
        """Yield the result of `transform` in batches, which bounds the memory.

        Parameters
        ----------
        X : list of Motion or Video
        """
        for recordings in batched(check_recordings(X), self.batch_size, strict=False):
            yield self.describe_batch(recordings)

    def iter_window_batches(self, recording: R, windows: FloatArray) -> Iterator[Descriptors]:
        """Yield the descriptors of time windows of one recording, each described as a recording.

        Parameters
        ----------
        recording : Motion or Video
        windows : array of shape (windows, 2)
            Start and end in seconds from the first frame, sorted by start.
        """
        for batch in batched((windows + recording.start_time).tolist(), self.batch_size, strict=False):
            yield self.describe_batch([recording.between(start, end) for start, end in batch])

    def transform(self, X: Iterable[R]) -> Descriptors:
        """Compute the descriptors of all recordings.

        Parameters
        ----------
        X : list of Motion or Video
        """
        return Descriptors.concatenate(list(self.iter_batches(X)))


class SkeletonFeature(Feature[Motion]):
    """Base class of the features of 3D joints that have one row per frame. A subclass implements `rows`.

    Attributes
    ----------
    columns : tuple of str
        The name of each dimension.
    joints : tuple of str
        The standard joints that a recording must have.
    """

    columns: ClassVar[tuple[str, ...]]
    joints: ClassVar[tuple[str, ...]] = BODY_JOINTS

    def rows(self, motion: Motion) -> FloatArray:
        """Compute the descriptor of each frame, of shape (frames, dimensions). Rows that contain NaN are dropped.

        Parameters
        ----------
        motion : Motion
            3D, at 30 Hz, with all of `joints`.
        """
        raise NotImplementedError(f"{type(self).__name__} must implement rows(motion)")

    def describe(self, recording: Motion) -> Descriptors:
        self._check_motion(recording)
        rows = np.asarray(self.rows(recording.resampled(FRAME_RATE)))
        rows = rows.reshape(len(rows), -1)
        times = np.arange(len(rows)) / FRAME_RATE
        is_observed = np.isfinite(rows).all(axis=1)
        if not is_observed.any():
            raise ValueError(f"{recording.name}: no frame has all the joints that {self.name} needs")
        return Descriptors.from_rows({self.name: rows[is_observed]}, times[is_observed])

    def _check_motion(self, recording: Recording) -> None:
        if not isinstance(recording, Motion):
            raise TypeError(f"{self.name} needs a skeleton (a Motion), not {recording!r:.80}")
        if recording.dimensions != 3:
            raise ValueError(f"{recording.name}: {self.name} needs 3D joints, and these are 2D")
        if not np.ptp(recording.select(self.joints), axis=1).any():
            raise ValueError(f"{recording.name}: all joints have the same position")
