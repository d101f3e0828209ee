"""Finding recordings that are copies of each other."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.spatial import KDTree

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow._utils.hashing import compute_digest
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording

_SAMPLED_FRAMES = 8
_QUANTILES = np.array([0.2, 0.5, 0.8, 1])
_TOLERANCE = 1e-3  # relative to the largest distance of a joint from the centre


def find_originals(recordings: Sequence[Recording], paths: Sequence[Path]) -> IntArray:
    """Find, for each recording, the index of the first one with the same content.

    Videos must have the same bytes. Skeletons may differ in format, unit, joint order and rounding.

    Parameters
    ----------
    recordings : sequence of Motion or Video
    paths : sequence of Path
        The file of each recording.
    """
    originals = np.arange(len(recordings))
    is_motion = np.array([isinstance(recording, Motion) for recording in recordings])
    motion_indices, video_indices = np.flatnonzero(is_motion), np.flatnonzero(~is_motion)
    if motion_indices.size:
        signatures = np.array([_compute_signature(motion) for motion in recordings if isinstance(motion, Motion)])
        originals[motion_indices] = motion_indices[_find_first_neighbours(signatures)]
    if video_indices.size:
        originals[video_indices] = video_indices[_find_first_copies([paths[index] for index in video_indices.tolist()])]
    return originals


def _find_first_copies(paths: Sequence[Path]) -> list[int]:
    sizes = [path.stat().st_size for path in paths]
    size_counts = Counter(sizes)
    # A file of a unique size need not be read.
    keys = [compute_digest(path) if size_counts[size] > 1 else size for path, size in zip(paths, sizes, strict=True)]
    first_indices: dict[str | int, int] = {}
    return [first_indices.setdefault(key, index) for index, key in enumerate(keys)]


def _find_first_neighbours(signatures: FloatArray) -> IntArray:
    """Return, for each row, the index of an earlier row within `_TOLERANCE`, or its own index."""
    tree = KDTree(signatures)
    originals = np.full(len(signatures), -1)
    for index, signature in enumerate(signatures):
        if originals[index] < 0:  # copies are not queried, so many copies of one recording cost linear time
            neighbours = np.array(tree.query_ball_point(signature, _TOLERANCE, p=np.inf))
            originals[neighbours[originals[neighbours] < 0]] = index
    return originals


def _compute_signature(motion: Motion) -> FloatArray:
    """Return the frame count, and quantiles of the joints' distances from their centre in some frames, without unit."""
    observed_frames = np.flatnonzero(~np.isnan(motion.positions[..., 0]).all(axis=1))
    frame_indices = observed_frames[np.linspace(0, len(observed_frames) - 1, _SAMPLED_FRAMES).astype(int)]
    poses = motion.positions[frame_indices]
    distances = np.linalg.norm(poses - np.nanmean(poses, axis=(0, 1)), axis=2)
    sorted_distances = np.sort(distances, axis=1)  # NaN comes last
    last_ranks = np.isfinite(distances).sum(axis=1, keepdims=True) - 1
    quantiles = np.take_along_axis(sorted_distances, (last_ranks * _QUANTILES).astype(int), axis=1)
    return np.append(len(motion), quantiles / (quantiles.max() or 1))
