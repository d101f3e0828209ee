"""The gradient descriptor of Dollár et al. 2005, reduced by PCA.

The descriptor is six times as long as its cuboid, but linear in it. So it is never formed: the exact PCA follows from
the scatter matrix of the cuboids, and one matrix maps a cuboid to its principal components.
"""

from collections.abc import Iterable
from functools import cache
from math import prod
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike
from scipy.linalg import eigh
from scipy.ndimage import correlate1d
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow._utils.cache import cached
from actionbow._utils.parallel import iterate_jobs, limit_blas_threads
from actionbow.features.video.detector import GreyArray, make_gaussian_kernel
from actionbow.features.video.interest_points import InterestPointFeature
from actionbow.recordings.recording import check_recordings
from actionbow.recordings.video import Video

MAX_CUBOID_VOXELS = 4_000
# The intermediate arrays of this many cuboids fit in the processor's cache.
_PROJECTION_BATCH_SIZE = 256
_SCATTER_BATCH_SIZE = 2_048


def normalize_cuboids(cuboids: GreyArray) -> FloatArray:
    """Flatten each cuboid to a float32 row with mean 0 and standard deviation ¼.

    Parameters
    ----------
    cuboids : array of shape (cuboids, t, y, x)
    """
    rows = cuboids.reshape(len(cuboids), -1).astype(np.float32)
    rows -= np.einsum("ij->i", rows)[:, None] / rows.shape[1]
    variances = np.vecdot(rows, rows) / rows.shape[1]
    rows *= 0.25 / np.sqrt(np.maximum(variances, 1e-12))[:, None]
    return rows


def compute_gradient_descriptors(cuboids: FloatArray) -> FloatArray:
    """Smooth each cuboid at two scales, and differentiate it along x, y and t, as Dollár's program does.

    Parameters
    ----------
    cuboids : array of shape (cuboids, t, y, x)
        Normalised.

    Returns
    -------
    array of shape (cuboids, 6 * voxels)
        In the original program's order: scale, derivative, t, x, y.
    """
    derivatives = []
    for sigma in (1, 2):
        smoothed = correlate1d(cuboids, make_gaussian_kernel(0.5, 2), axis=1, mode="constant")
        for axis in (2, 3):
            smoothed = correlate1d(smoothed, make_gaussian_kernel(sigma, 2), axis=axis, mode="constant")
        for axis in (3, 2, 1):
            derivative = np.gradient(smoothed, axis=axis)
            derivatives.append(derivative.swapaxes(2, 3).reshape(len(cuboids), -1))
    return np.hstack(derivatives)


@cache
def _compute_isometry(cuboid_shape: tuple[int, ...]) -> FloatArray:
    """Compute a square matrix that maps cuboids to vectors with the same distances as their descriptors."""
    unit_cuboids = np.eye(prod(cuboid_shape)).reshape(-1, *cuboid_shape)
    operator = compute_gradient_descriptors(unit_cuboids)
    eigenvalues, eigenvectors = np.linalg.eigh(operator @ operator.T)
    return eigenvectors * np.sqrt(np.maximum(eigenvalues, 0))


class CuboidGradient(InterestPointFeature):
    """The gradients of the cuboid around each interest point, reduced by PCA. The defaults are from Liu et al., §5.

    Parameters
    ----------
    sigma, tau, threshold : float
        See `Detector`.
    n_components : int
        The number of principal components.

    Attributes
    ----------
    projection_ : array of shape (voxels, n_components)
        From a normalised cuboid to its principal components.
    offset_ : array of shape (n_components,)
        The projection of the mean training cuboid.
    """

    name = "cuboid_gradient"

    def __init__(self, sigma: float = 1, tau: float = 2, threshold: float = 2e-4, n_components: int = 100) -> None:
        super().__init__(sigma, tau, threshold)
        self.n_components = n_components

    @property
    def _cuboid_shape(self) -> tuple[int, ...]:
        return tuple(2 * radius + 1 for radius in self.detector.radii)

    def extract_rows(self, frames: GreyArray, points: IntArray) -> GreyArray:
        corners = points - self.detector.radii
        return sliding_window_view(frames, self._cuboid_shape)[*corners.T]

    def fit(self, X: Iterable[Video], y: ArrayLike | None = None) -> Self:
        """Learn the principal components.

        Parameters
        ----------
        X : list of Video
        y : ignored
        """
        videos = check_recordings(X)
        voxel_count = prod(self._cuboid_shape)
        if not 1 <= self.n_components <= voxel_count <= MAX_CUBOID_VOXELS:
            raise ValueError(
                f"a cuboid has {voxel_count} voxels at sigma={self.sigma} and tau={self.tau}; expected from "
                f"n_components={self.n_components} to {MAX_CUBOID_VOXELS}"
            )
        scatter = np.zeros((voxel_count + 1, voxel_count + 1))
        jobs = [(video, clone(self)) for video in videos]
        for video_scatter in iterate_jobs(_compute_scatter, jobs, "Detecting interest points", threads=True):
            scatter += video_scatter
        scatter /= scatter[-1, -1]
        mean = scatter[-1, :-1]
        cuboid_covariance = scatter[:-1, :-1] - np.outer(mean, mean)
        with limit_blas_threads():
            isometry = _compute_isometry(self._cuboid_shape)
            descriptor_covariance = isometry.T @ cuboid_covariance @ isometry
            largest = voxel_count - self.n_components, voxel_count - 1
            _, components = eigh(descriptor_covariance, subset_by_index=largest)
            self.projection_ = (isometry @ components[:, ::-1]).astype(np.float32)
        self.offset_ = (mean @ self.projection_).astype(np.float32)
        return self

    def convert_rows(self, rows: GreyArray) -> FloatArray:
        check_is_fitted(self)
        components = np.empty((len(rows), self.n_components), np.float32)
        for start in range(0, len(rows), _PROJECTION_BATCH_SIZE):
            batch = slice(start, start + _PROJECTION_BATCH_SIZE)
            components[batch] = normalize_cuboids(rows[batch]) @ self.projection_ - self.offset_
        return components


@cached
def _compute_scatter(video: Video, feature: CuboidGradient) -> FloatArray:
    """Compute Σ xxᵀ over a video's cuboids, each with a 1 appended, so that the last row has their sum and count."""
    size = prod(feature._cuboid_shape) + 1
    scatter = np.zeros((size, size), np.float32)
    for _, cuboids in feature.iter_rows(video):
        for start in range(0, len(cuboids), _SCATTER_BATCH_SIZE):
            batch = cuboids[start : start + _SCATTER_BATCH_SIZE]
            rows = np.column_stack([normalize_cuboids(batch), np.ones(len(batch), np.float32)])
            scatter += rows.T @ rows
    return scatter
