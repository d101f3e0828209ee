"""The periodic interest point detector of Dollár et al. 2005 (Liu et al., §3.1), as their program computes it."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow._utils.parallel import limit_blas_threads
from actionbow.recordings.video import check_frames

type GreyArray = NDArray[np.uint8]

# Two cuboids may overlap by this many radii, out of 2. It sets the size of the non-maximum suppression.
_MAX_OVERLAP = 1.85
_CHUNK_PIXELS = 1 << 24


def make_gaussian_kernel(sigma: float, truncate: float) -> FloatArray:
    """Sample g(i) = exp(−i² / 2σ²) at the integers, and normalise its sum to 1.

    Parameters
    ----------
    sigma : float
        In samples.
    truncate : float
        The kernel's radius, in multiples of `sigma`.
    """
    radius = ceil(truncate * sigma)
    offsets = np.arange(-radius, radius + 1)
    taps = np.exp(-(offsets**2) / (2 * sigma**2))
    return taps / taps.sum()


def make_gabor_filters(tau: float) -> FloatArray:
    """Sample h_even = −cos(πt/τ)·exp(−t²/4τ²), and h_odd with the sine, as an array of shape (2, taps) (§3.1).

    This is the frequency of Dollár's program, 0.5/τ. The papers print 4/τ, at which h_odd is zero in every frame.

    Parameters
    ----------
    tau : float
        In frames.
    """
    offsets = np.arange(-ceil(2 * tau), ceil(2 * tau) + 1)
    phases = np.pi * offsets / tau
    envelope = np.exp(-(offsets**2) / (4 * tau**2))
    filters = -np.array([np.cos(phases), np.sin(phases)]) * envelope
    for taps in filters:
        is_nonzero = np.abs(taps) > 1e-5
        if is_nonzero.any():
            taps[is_nonzero] -= taps[is_nonzero].mean()  # a constant pixel then has no response
            taps /= np.abs(taps).sum()
    return filters


def compute_response(filters: FloatArray, smoothed_pixels: FloatArray) -> FloatArray:
    """Compute R = (I ∗ g ∗ h_even)² + (I ∗ g ∗ h_odd)² in one frame, of shape (pixels,) (§3.1).

    Parameters
    ----------
    filters : array of shape (2, taps)
        h_even and h_odd.
    smoothed_pixels : array of shape (taps, pixels)
        I ∗ g in the frames around this one.
    """
    filtered = filters @ smoothed_pixels
    even_energy, odd_energy = np.square(filtered, out=filtered)
    return even_energy + odd_energy


class Detections(NamedTuple):
    """The interest points of one chunk of a video.

    Attributes
    ----------
    frames : uint8 array of shape (time, y, x)
    start : int
        The index of the chunk's first frame in the video.
    points : integer array of shape (points, 3)
        Indices (t, y, x) into `frames`, in order of time.
    strengths : array of shape (points,)
        R at each point.
    """

    frames: GreyArray
    start: int
    points: IntArray
    strengths: FloatArray


@dataclass(frozen=True)
class Detector:
    """Finds the local maxima of the response R (see `compute_response`).

    Parameters
    ----------
    sigma : float
        The spatial scale, in pixels.
    tau : float
        The temporal scale, in frames.
    threshold : float
        The least R of a point, for grey values scaled to the range from −1 to 1.
    """

    sigma: float = 1
    tau: float = 2
    threshold: float = 2e-4

    def __post_init__(self) -> None:
        if not (self.sigma > 0 and self.tau >= 1 and self.threshold >= 0):
            raise ValueError(f"the detector needs sigma > 0, tau ≥ 1 and threshold ≥ 0, not {self}")

    @property
    def radii(self) -> tuple[int, int, int]:
        """The radii of a cuboid along (t, y, x)."""
        return ceil(3 * self.tau), ceil(3 * self.sigma), ceil(3 * self.sigma)

    def iter_detections(
        self, frames: Iterable[GreyArray], name: str, chunk_frames: int | None = None
    ) -> Iterator[Detections]:
        """Search a video in chunks. They overlap, so that each contains the whole cuboid of its points.

        Parameters
        ----------
        frames : iterable of uint8 arrays of shape (y, x)
        name : str
            The video's name in error messages.
        chunk_frames : int, optional
            The number of new frames in each chunk.
        """
        frames = iter(frames)
        overlap = 2 * self.radii[0]
        chunk = list(islice(frames, overlap + 1))
        if len(chunk) <= overlap:
            raise ValueError(f"{name}: is too short: it has {len(chunk)} frames, and the filters need {overlap + 1}")
        if min(chunk[0].shape) <= 2 * self.radii[1]:
            raise ValueError(f"{name}: is too small: the filters need {2 * self.radii[1] + 1} pixels along each axis")
        chunk_length = overlap + (chunk_frames or max(overlap, _CHUNK_PIXELS // chunk[0].size))
        start = 0
        while True:
            chunk += islice(frames, chunk_length - len(chunk))
            if len(chunk) <= overlap:
                return
            stacked_frames = np.array(chunk)
            with limit_blas_threads():
                points, strengths = self._find_maxima(stacked_frames)
            yield Detections(stacked_frames, start, points, strengths)
            start += len(chunk) - overlap
            chunk = chunk[-overlap:]

    def iter_responses(self, frames: GreyArray) -> Iterator[FloatArray]:
        """Yield R, of shape (y, x), for all but the first and the last ⌈2τ⌉ frames.

        R is zero where the spatial filter would leave the frame.

        Parameters
        ----------
        frames : uint8 array of shape (time, y, x)
        """
        kernel = np.asarray(make_gaussian_kernel(self.sigma, 2.25), np.float32)
        scaled_kernel = np.asarray(kernel * (2 / 255), np.float32)  # with delta=-1, maps 0..255 to -1..1
        filters = make_gabor_filters(self.tau).astype(np.float32)
        tap_count, margin = filters.shape[1], len(kernel) // 2
        # A ring buffer that stores each frame twice, so that the latest `tap_count` are contiguous and in order.
        smoothed = np.empty((2 * tap_count, *frames.shape[1:]), np.float32)
        for frame_index in range(len(frames)):
            newest = frame_index % tap_count
            cv2.sepFilter2D(frames[frame_index], cv2.CV_32F, scaled_kernel, kernel, dst=smoothed[newest], delta=-1)
            smoothed[newest + tap_count] = smoothed[newest]
            if frame_index >= tap_count - 1:
                window = smoothed[newest + 1 : newest + 1 + tap_count]
                response = compute_response(filters, window.reshape(tap_count, -1)).reshape(frames.shape[1:])
                response[:margin] = response[-margin:] = response[:, :margin] = response[:, -margin:] = 0
                yield response

    def _find_maxima(self, frames: GreyArray) -> tuple[IntArray, FloatArray]:
        radii = np.array(self.radii)
        suppression_radii = np.maximum(1, np.ceil(radii * (2 - _MAX_OVERLAP) - 1e-9))
        time_radius, space_radius, _ = map(int, suppression_radii)
        box = np.ones((2 * space_radius + 1, 2 * space_radius + 1), np.uint8)
        responses = deque[FloatArray](maxlen=2 * time_radius + 1)
        box_maxima = deque[FloatArray](maxlen=2 * time_radius + 1)
        point_batches, strength_batches = [np.empty((0, 3), np.intp)], [np.empty(0, np.float32)]
        first_centre = ceil(2 * self.tau) - time_radius
        for centre, response in enumerate(self.iter_responses(frames), start=first_centre):
            responses.append(response.ravel())
            box_maxima.append(np.asarray(cv2.dilate(response, box), np.float32).ravel())
            if len(responses) < 2 * time_radius + 1:
                continue
            central_response = responses[time_radius]
            is_candidate = (central_response > self.threshold) & (central_response >= box_maxima[time_radius])
            pixels = np.flatnonzero(is_candidate)
            neighbourhood_maxima = np.max([maxima[pixels] for maxima in box_maxima], axis=0)
            pixels = pixels[central_response[pixels] >= neighbourhood_maxima]
            pixels = pixels[np.argsort(-central_response[pixels], kind="stable")]
            rows, columns = np.divmod(pixels, frames.shape[2])
            point_batches.append(np.column_stack([np.full(len(pixels), centre), rows, columns]))
            strength_batches.append(central_response[pixels])
        points, strengths = np.concatenate(point_batches), np.concatenate(strength_batches)
        has_whole_cuboid = ((points >= radii) & (points < frames.shape - radii)).all(axis=1)
        return points[has_whole_cuboid], strengths[has_whole_cuboid]


def detect_interest_points(
    frames: ArrayLike, sigma: float = 1, tau: float = 2, threshold: float = 2e-4, chunk_frames: int | None = None
) -> IntArray:
    """Find the interest points of a video with the periodic detector of Dollár et al.

    Parameters
    ----------
    frames : uint8 array of shape (time, y, x)
        Grey frames.
    sigma : float
        The spatial scale, in pixels.
    tau : float
        The temporal scale, in frames.
    threshold : float
        The least response of a point, for grey values scaled to the range from −1 to 1.
    chunk_frames : int, optional
        The number of frames that are searched at a time. It bounds the working memory.

    Returns
    -------
    integer array of shape (points, 3)
        The indices (t, y, x), strongest first.
    """
    detector = Detector(sigma, tau, threshold)
    point_batches, strength_batches = [], []
    for detections in detector.iter_detections(check_frames(frames), "the video", chunk_frames):
        point_batches.append(detections.points + np.array([detections.start, 0, 0]))
        strength_batches.append(detections.strengths)
    points, strengths = np.concatenate(point_batches), np.concatenate(strength_batches)
    t, y, x = points.T
    return points[np.lexsort((y, x, t, -strengths))]
