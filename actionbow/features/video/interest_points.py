"""The base class of the features at interest points. A video is decoded and searched once, and the result cached."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from sklearn.base import clone

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow._utils.cache import cached_stream
from actionbow._utils.parallel import run_jobs
from actionbow.features.base import FRAME_RATE, Feature
from actionbow.features.descriptors import Descriptors
from actionbow.features.video.detector import Detector, GreyArray
from actionbow.recordings.video import Video

# The paper's scales are in pixels of small frames, so larger frames are resized to this shorter side.
MAX_SIDE = 480
# Compression noise alone can produce a few points.
MIN_POINTS = 10
# A video with more points is described at every 2nd, 4th, ... of them, which bounds the memory.
MAX_POINTS = 60_000
_EXTRACTION_BATCH_SIZE = 8_192

type PointBatch = tuple[IntArray, GreyArray]


class InterestPointFeature(Feature[Video]):
    """Base class of the features that describe the neighbourhood of each interest point (Liu et al., §3.1).

    A subclass implements `extract_rows`, and `convert_rows` if it learns. A video is resampled to 30 Hz, and resized
    to at most 480 pixels on its shorter side. It is described at no more than 60,000 evenly subsampled points.

    Parameters
    ----------
    sigma, tau, threshold : float
        See `Detector`.
    """

    batch_size = 1
    max_training_rows = 12_000

    def __init__(self, sigma: float, tau: float, threshold: float) -> None:
        self.sigma = sigma
        self.tau = tau
        self.threshold = threshold

    @property
    def detector(self) -> Detector:
        """The detector of the interest points."""
        return Detector(self.sigma, self.tau, self.threshold)

    def extract_rows(self, frames: GreyArray, points: IntArray) -> GreyArray:
        """Compute a compact row for each point. It is cached, so it must not depend on fitted state.

        Parameters
        ----------
        frames : uint8 array of shape (time, y, x)
        points : integer array of shape (points, 3)
            Indices (t, y, x) into `frames`.
        """
        raise NotImplementedError(f"{type(self).__name__} must implement extract_rows(frames, points)")

    def convert_rows(self, rows: GreyArray) -> FloatArray:
        """Convert extracted rows to descriptors, of shape (points, dimensions).

        Parameters
        ----------
        rows : array of shape (points, ...)
        """
        return rows.astype(np.float32)

    def iter_rows(self, video: Video) -> Iterator[PointBatch]:
        """Yield batches of points (t, y, x) in order of time, with their extracted rows.

        Parameters
        ----------
        video : Video
        """
        if not isinstance(video, Video):
            raise TypeError(f"{self.name} needs a Video, not {video!r:.80}")
        return _extract_video(video, clone(self))

    def prepare_rows(self, recordings: Sequence[Video]) -> None:
        """Extract the rows of many videos on all cores, so that later calls read them from the cache.

        Parameters
        ----------
        recordings : sequence of Video
        """
        run_jobs(_count_batches, [(self, video) for video in recordings], "Detecting interest points", threads=True)

    def describe(self, recording: Video) -> Descriptors:
        points, rows = sample_points(self.iter_rows(recording), MAX_POINTS)
        positions = (points[:, 1:] / compute_resize_factor(recording)).astype(np.float32)
        return Descriptors.from_rows({self.name: self.convert_rows(rows)}, points[:, 0] / FRAME_RATE, positions)


def sample_points(batches: Iterable[PointBatch], max_points: int) -> PointBatch:
    """Join batches, keeping every 2ᵏ-th point for the smallest k that leaves at most `max_points`.

    Parameters
    ----------
    batches : iterable of (points, rows)
    max_points : int
    """
    kept: list[PointBatch] = []
    stride, total_count = 1, 0
    for points, rows in batches:
        selection = slice(-total_count % stride, None, stride)
        kept.append((points[selection], np.ascontiguousarray(rows[selection])))
        total_count += len(points)
        while total_count > stride * max_points:
            points, rows = _concatenate_batches(kept)
            kept, stride = [(points[::2], rows[::2].copy())], 2 * stride
    return _concatenate_batches(kept)


def compute_resize_factor(video: Video) -> float:
    """Compute the factor, at most 1, by which the frames are resized before detection.

    Parameters
    ----------
    video : Video
    """
    return min(1, MAX_SIDE / min(video.shape))


def iter_resized_frames(video: Video) -> Iterator[GreyArray]:
    """Yield the frames as the detector receives them: at 30 Hz, and at most `MAX_SIDE` on the shorter side.

    Parameters
    ----------
    video : Video
    """
    height, width = (round(side * compute_resize_factor(video)) for side in video.shape)
    return video.frames(FRAME_RATE, (height, width))


def _concatenate_batches(batches: Sequence[PointBatch]) -> PointBatch:
    if len(batches) == 1:
        return batches[0]
    return np.concatenate([points for points, _ in batches]), np.concatenate([rows for _, rows in batches])


def _count_batches(feature: InterestPointFeature, video: Video) -> int:
    return sum(1 for _ in feature.iter_rows(video))


@cached_stream
def _extract_video(video: Video, feature: InterestPointFeature) -> Iterator[PointBatch]:
    point_count = 0
    for detections in feature.detector.iter_detections(iter_resized_frames(video), video.name):
        point_count += len(detections.points)
        for start in range(0, len(detections.points), _EXTRACTION_BATCH_SIZE):
            points = detections.points[start : start + _EXTRACTION_BATCH_SIZE]
            yield points + np.array([detections.start, 0, 0]), feature.extract_rows(detections.frames, points)
    if point_count < MIN_POINTS:
        raise ValueError(
            f"{video.name}: shows no motion to classify ({point_count} interest points; {MIN_POINTS} are needed)"
        )
