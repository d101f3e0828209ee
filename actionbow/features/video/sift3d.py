"""3D SIFT (Scovanner, Ali and Shah 2007), as their program computes it: 80 directions in each of 2×2×2 cells.

Unlike the paper, the program does not rotate the neighbourhood to a dominant orientation.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.features.body import normalize_vectors
from actionbow.features.video.detector import GreyArray
from actionbow.features.video.interest_points import InterestPointFeature
from actionbow.features.video.orientation_bins import BIN_COUNT, find_bins

_RADIUS = 6
_CELL_COUNT = 8
# The intermediate arrays of this many points fit in the processor's cache.
_BATCH_SIZE = 32
# For each voxel of a window: its offset (t, y, x) from the point, its cell and its weight.
_OFFSETS = np.indices((2 * _RADIUS + 1,) * 3).reshape(3, -1).T - _RADIUS
_CELLS = (_OFFSETS >= 0) @ np.array([4, 1, 2])
_GAUSSIAN_WEIGHTS = np.exp(-np.square(_OFFSETS).sum(axis=1) / 50).astype(np.float32)


def compute_sift_descriptors(frames: GreyArray, points: IntArray) -> GreyArray:
    """Compute the 3D SIFT descriptor of each point.

    Parameters
    ----------
    frames : uint8 array of shape (time, y, x)
    points : integer array of shape (points, 3)
        Indices (t, y, x) into `frames`.

    Returns
    -------
    uint8 array of shape (points, 640)
        In the original program's order: bin, t, x, y.
    """
    descriptors = np.empty((len(points), BIN_COUNT * _CELL_COUNT), np.uint8)
    for start in range(0, len(points), _BATCH_SIZE):
        batch = slice(start, start + _BATCH_SIZE)
        gradients = _compute_gradients(frames, points[batch])
        descriptors[batch] = _quantize_histograms(_compute_histograms(gradients))
    return descriptors


def _compute_gradients(frames: GreyArray, points: IntArray) -> FloatArray:
    """Compute the central differences (right, up, later), of shape (3, voxels, points); 0 outside the video."""
    reach = _RADIUS + 1
    is_interior = ((points >= reach) & (points < np.array(frames.shape) - reach)).all(axis=1)
    # With the points last, NumPy's inner loops are long.
    patches = np.empty((*(2 * reach + 1,) * 3, len(points)), np.float32)
    patches_by_point = np.moveaxis(patches, -1, 0)
    if is_interior.any():
        corners = points[is_interior] - reach
        patches_by_point[is_interior] = sliding_window_view(frames, patches.shape[:3])[*corners.T]
    for index in np.flatnonzero(~is_interior):
        patches_by_point[index] = _extract_border_patch(frames, points[index], reach)
    inner = slice(1, -1)
    gradients = np.empty((3, *(2 * _RADIUS + 1,) * 3, len(points)), np.float32)
    np.subtract(patches[inner, inner, 2:], patches[inner, inner, :-2], out=gradients[0])
    np.subtract(patches[inner, :-2, inner], patches[inner, 2:, inner], out=gradients[1])
    np.subtract(patches[2:, inner, inner], patches[:-2, inner, inner], out=gradients[2])
    gradients = gradients.reshape(3, -1, len(points))
    for index in np.flatnonzero(~is_interior):
        voxels = points[index] + _OFFSETS
        is_outside = ((voxels < 0) | (voxels >= frames.shape)).any(axis=1)
        gradients[:, is_outside, index] = 0
    return gradients


def _extract_border_patch(frames: GreyArray, point: IntArray, reach: int) -> FloatArray:
    """Extrapolate the video linearly, so that a central difference at its border is twice the one-sided difference."""
    starts, ends = point - reach, point + reach + 1
    clipped_starts, clipped_ends = np.maximum(starts, 0), np.minimum(ends, frames.shape)
    patch = frames[*map(slice, clipped_starts, clipped_ends, strict=True)].astype(np.float32)
    padding = np.column_stack([clipped_starts - starts, ends - clipped_ends])
    return np.pad(patch, padding, "reflect", reflect_type="odd")


def _compute_histograms(gradients: FloatArray) -> FloatArray:
    """Sum the Gaussian-weighted gradient magnitudes by bin and cell, into an array of shape (points, 640)."""
    _, voxel_count, point_count = gradients.shape
    magnitudes = np.sqrt(np.einsum("ivp,ivp->vp", gradients, gradients))
    masses = (magnitudes * _GAUSSIAN_WEIGHTS[:, None]).ravel()
    assignments = find_bins(gradients.reshape(3, voxel_count * point_count))
    histogram_starts = ((_CELL_COUNT * np.arange(point_count) + _CELLS[:, None]) * BIN_COUNT).ravel()
    sums = np.zeros(point_count * _CELL_COUNT * BIN_COUNT, np.float32)
    for rank in range(3):
        np.add.at(sums, histogram_starts + assignments["bins"][:, rank], masses * assignments["weights"][:, rank])
    return sums.reshape(point_count, _CELL_COUNT, BIN_COUNT).mT.reshape(point_count, -1)


def _quantize_histograms(histograms: FloatArray) -> GreyArray:
    """Normalise to length 1, clip at 0.2, normalise again, and scale to bytes."""
    clipped = np.minimum(normalize_vectors(histograms), 0.2)
    scaled = 512 * normalize_vectors(clipped)
    return np.minimum(scaled + 0.5, 255).astype(np.uint8)


class Sift3D(InterestPointFeature):
    """The 3D SIFT descriptor of each interest point, with 640 dimensions. The defaults are from Liu et al., §5.

    Parameters
    ----------
    sigma, tau, threshold : float
        See `Detector`.
    """

    name = "sift3d"

    def __init__(self, sigma: float = 2, tau: float = 3, threshold: float = 1e-4) -> None:
        super().__init__(sigma, tau, threshold)

    def extract_rows(self, frames: GreyArray, points: IntArray) -> GreyArray:
        return compute_sift_descriptors(frames, points)
