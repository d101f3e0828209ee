"""Orientation histograms of optical flow, motion boundaries and image gradients, on a grid of cells.

A step is the interval between two frames at `STEP_RATE`. Its histograms have the shape (y, x, channels, bins).
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, repeat
from typing import NamedTuple

import cv2
import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow._utils.cache import cached_stream
from actionbow.features.video.camera import Frame
from actionbow.features.video.framing import iter_framed_pairs
from actionbow.recordings.video import Video

CHANNELS = ("flow", "x boundaries", "y boundaries", "gradients")
BIN_COUNT = 8
# Every video is resampled to this rate, in Hz.
STEP_RATE = 15
# The grid's height and the limits of its width, in cells.
GRID_HEIGHT, MIN_GRID_WIDTH, _MAX_GRID_WIDTH = 16, 9, 64
_CELL_PIXELS = 8


class FlowSettings(NamedTuple):
    """The parameters of `FlowHistograms` on which the cells depend."""

    max_zoom: float
    stabilize: bool
    patch_stride: int
    descent_iterations: int
    refinement_iterations: int


@cached_stream
def iter_cell_histograms(video: Video, settings: FlowSettings) -> Iterator[FloatArray]:
    """Yield the histograms of each step, of shape (y, x, channels, bins). They are cached on disk.

    Parameters
    ----------
    video : Video
    settings : FlowSettings
    """
    grid_width = round(GRID_HEIGHT * video.shape[1] / video.shape[0])
    grid_width = min(max(grid_width, MIN_GRID_WIDTH), _MAX_GRID_WIDTH)
    shape = GRID_HEIGHT * _CELL_PIXELS, grid_width * _CELL_PIXELS
    # The smallest crop needs no more pixels than this.
    height, width = np.clip(video.shape, shape, np.multiply(shape, settings.max_zoom)).astype(int).tolist()
    frame_rate = min(STEP_RATE, video.fps)
    frames = video.frames(frame_rate, size=(height, width))

    estimator = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    estimator.setPatchStride(settings.patch_stride)
    estimator.setGradientDescentIterations(settings.descent_iterations)
    estimator.setVariationalRefinementIterations(settings.refinement_iterations)
    pairs = iter_framed_pairs(frames, shape, settings.max_zoom, settings.stabilize)
    for index, (frame, next_frame) in enumerate(pairs):
        # In a video slower than STEP_RATE, a pair of frames spans several steps, which share its displacement.
        first_step, end_step = np.ceil(np.array([index, index + 1]) * STEP_RATE / frame_rate - 1e-3).astype(int)
        displacement = estimator.calc(frame, next_frame, None)  # ty: ignore[no-matching-overload]
        flow = displacement * np.float32(frame_rate / STEP_RATE)
        yield from repeat(compute_cell_histograms(frame, flow), end_step - first_step)


def compute_cell_histograms(frame: Frame, flow: FloatArray) -> FloatArray:
    """Compute the histograms of one step, of shape (y, x, channels, bins).

    Parameters
    ----------
    frame : uint8 array of shape (height, width)
    flow : float32 array of shape (height, width, 2)
        The (x, y) velocity, in pixels per step.
    """
    # The median is the part of the camera's motion that stabilisation has missed.
    flow_x, flow_y = (component - np.median(component[::4, ::4]) for component in cv2.split(flow))
    vector_fields = [(flow_x, flow_y), *map(_compute_gradient, (flow_x, flow_y, frame))]
    return np.stack([compute_orientation_histograms(x, y) for x, y in vector_fields], axis=2)


def compute_orientation_histograms(x: FloatArray, y: FloatArray) -> FloatArray:
    """Split each vector's length between the two bins nearest its direction, and average over each cell.

    Parameters
    ----------
    x, y : float32 arrays of shape (height, width)
        The components of a vector field.

    Returns
    -------
    float32 array of shape (cells in y, cells in x, bins)
    """
    lengths, angles = cv2.cartToPolar(x, y)
    bin_positions = angles * np.float32(BIN_COUNT / (2 * np.pi))
    lower_bins = np.floor(bin_positions)
    upper_weights = lengths * (bin_positions - lower_bins)
    lower_weights = lengths - upper_weights

    height, width = x.shape
    shape = height // _CELL_PIXELS, width // _CELL_PIXELS, BIN_COUNT
    bin_count = shape[0] * shape[1] * BIN_COUNT
    # BIN_COUNT is a power of 2, so the mask is a fast modulo.
    indices = _compute_cell_offsets(height, width) + (lower_bins.astype(np.intp) & (BIN_COUNT - 1))
    lower_sums = np.bincount(indices.ravel(), lower_weights.ravel(), bin_count).reshape(shape)
    upper_sums = np.bincount(indices.ravel(), upper_weights.ravel(), bin_count).reshape(shape)
    sums = lower_sums + np.roll(upper_sums, 1, axis=2)
    return (sums / _CELL_PIXELS**2).astype(np.float32)


def iter_step_ranges(steps: Iterable[FloatArray], ranges: Iterable[Iterable[int]]) -> Iterator[list[FloatArray]]:
    """Yield the steps of each range from one pass, with only the longest range in memory.

    Parameters
    ----------
    steps : iterable of arrays
    ranges : iterable of (first, end)
        Step indices, sorted by `first`. A range that is empty or past the end gets the nearest step, if there is one.
    """
    indexed_steps = enumerate(steps)
    buffer: list[tuple[int, FloatArray]] = []
    for first, end in ranges:
        end = max(end, first + 1)
        read_count = buffer[-1][0] + 1 if buffer else 0
        buffer = [(index, step) for index, step in buffer if index >= first] or buffer[-1:]
        for index, step in islice(indexed_steps, max(0, end - read_count)):
            if index <= first:
                buffer.clear()
            buffer.append((index, step))
        yield [step for index, step in buffer if index < end]


def _compute_gradient(image: FloatArray | Frame) -> tuple[FloatArray, FloatArray]:
    gradient_x = cv2.Sobel(image, cv2.CV_32F, 1, 0, ksize=1)
    gradient_y = cv2.Sobel(image, cv2.CV_32F, 0, 1, ksize=1)
    return np.asarray(gradient_x, np.float32), np.asarray(gradient_y, np.float32)


@lru_cache(maxsize=8)
def _compute_cell_offsets(height: int, width: int) -> IntArray:
    """Compute the flat index of the first bin of each pixel's cell, of shape (height, width)."""
    cell_y, cell_x = np.indices((height, width)) // _CELL_PIXELS
    return (cell_y * (width // _CELL_PIXELS) + cell_x) * BIN_COUNT
