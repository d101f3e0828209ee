"""Motion boundary histograms of the joint angles (Manousaki et al., §3.1.1)."""

import numpy as np
from scipy.ndimage import convolve1d, gaussian_filter1d

from actionbow._utils.arrays import FloatArray
from actionbow.features.base import FRAME_RATE, SkeletonFeature
from actionbow.features.skeleton.joint_angles import PARTS, compute_direction_angles, compute_part_directions
from actionbow.recordings.motion import Motion

PLANES = ("xy", "yz", "zx")
BIN_COUNT = 8
# Changes below this, in radians per frame, are rounding error, whose direction would depend on the file's units.
_MIN_CHANGE = 1e-9


def compute_orientation_votes(vectors: FloatArray) -> FloatArray:
    """Put each vector's magnitude in each plane into the bin of its orientation (Manousaki et al., §3.1.1).

    Parameters
    ----------
    vectors : array of shape (..., 3)

    Returns
    -------
    array of shape (..., 3 planes, 8 bins)
    """
    first, second = vectors, np.roll(vectors, -1, axis=-1)  # the planes xy, yz and zx
    magnitudes = np.sqrt(first**2 + second**2)
    turns = np.arctan2(second, first) / (2 * np.pi)
    bins = np.floor(BIN_COUNT * turns + 1e-6).astype(np.intp) % BIN_COUNT
    votes = np.zeros((*vectors.shape, BIN_COUNT), np.float32)
    np.put_along_axis(votes, bins[..., None], magnitudes[..., None], axis=-1)
    return votes


class MotionBoundaryHistograms(SkeletonFeature):
    """For each body part, a 3 × 8 histogram of how its world angles accelerate around each frame.

    Each interval between gaps in the recording is described separately.

    Parameters
    ----------
    window : float or None
        Seconds over which votes are pooled. None pools the whole recording, the paper's literal reading.
    derivatives : int
        2 as in the paper. 1 uses the angles' velocity.
    """

    name = "mbh"
    columns = tuple(f"{part}, {plane} bin {index}" for part in PARTS for plane in PLANES for index in range(BIN_COUNT))

    def __init__(self, window: float | None = 0.25, derivatives: int = 2) -> None:
        self.window = window
        self.derivatives = derivatives

    def rows(self, motion: Motion) -> FloatArray:
        angles = compute_direction_angles(compute_part_directions(motion), np.eye(3))
        is_observed = np.isfinite(angles).all(axis=(1, 2))
        edges = np.flatnonzero(np.diff(is_observed, prepend=False, append=False))
        intervals = [slice(start, end) for start, end in edges.reshape(-1, 2) if end - start >= 3]
        if not intervals:
            raise ValueError(f"{motion.name}: mbh needs 3 consecutive frames with all joints, at {FRAME_RATE:g} Hz")
        votes = np.full((len(motion), len(self.columns)), np.nan, np.float32)
        for frames in intervals:
            votes[frames] = self._compute_votes(angles[frames])
        if self.window is None:
            votes = np.nanmean(votes, axis=0, keepdims=True)
        else:
            width = 2 * int(self.window * FRAME_RATE / 2) + 1
            for frames in intervals:
                votes[frames] = convolve1d(votes[frames], np.full(width, 1 / width), axis=0, mode="constant")
        # The square root keeps one fast part from dominating the distances.
        return np.sqrt(votes)

    def _compute_votes(self, angles: FloatArray) -> FloatArray:
        # Differentiating amplifies sensor noise, so smooth by one frame first.
        changes = gaussian_filter1d(angles, 1, axis=0, mode="nearest")
        for _ in range(self.derivatives):
            changes = np.gradient(changes, axis=0)
        changes[np.abs(changes) < _MIN_CHANGE] = 0
        return compute_orientation_votes(changes).reshape(len(angles), -1)
