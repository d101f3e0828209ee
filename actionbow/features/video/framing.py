"""Cropping a video to the region where something moves, so that the actor's size and position do not matter.

The crop of a frame depends only on the frames near it in time. It therefore follows the actor through a long video, in
one pass and with constant memory.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.features.video.camera import NOISE_LEVEL, Frame, align_frame, compute_difference, estimate_camera_motion

# The number of steps on each side of a step that determine its crop.
_CONTEXT_STEPS = 30
# The crop contains this fraction of the frame differences along each axis, and is then enlarged by the margin.
_COVERAGE, _MARGIN = 0.96, 0.2
# The differences of this many steps of a context, such as scene cuts, are scaled down to the next largest.
_OUTLIER_STEPS = 2


class Crop(NamedTuple):
    """A region with the frame's aspect ratio. All three values are fractions of the frame's height or width."""

    top: float
    left: float
    size: float


class _Step(NamedTuple):
    """Two consecutive frames, the camera's motion between them, and their differences summed by row and by column."""

    frame: Frame
    next_frame: Frame
    camera_motion: FloatArray | None
    row_profile: FloatArray
    column_profile: FloatArray


def iter_framed_pairs(
    frames: Iterable[Frame], shape: tuple[int, int], max_zoom: float, stabilize: bool
) -> Iterator[tuple[Frame, Frame]]:
    """Yield each frame with the next one, both cropped to the action and resized.

    Parameters
    ----------
    frames : iterable of uint8 arrays of shape (y, x)
    shape : (height, width)
        The size of the output, in pixels.
    max_zoom : float
        The limit of the frame's size divided by the crop's. 1 keeps the whole frame.
    stabilize : bool
        Cancel the camera's motion within each pair.
    """
    for step, context in _iter_contexts(_iter_steps(frames, shape, stabilize)):
        row_profiles = np.array([neighbour.row_profile for neighbour in context])
        column_profiles = np.array([neighbour.column_profile for neighbour in context])
        crop = compute_crop(row_profiles, column_profiles, max_zoom)
        frame = _crop_frame(step.frame, crop, shape)
        next_frame = _crop_frame(step.next_frame, crop, shape)
        camera_motion = None if step.camera_motion is None else _crop_transform(step.camera_motion, crop, shape)
        yield frame, align_frame(frame, next_frame, camera_motion)


def compute_crop(row_profiles: FloatArray, column_profiles: FloatArray, max_zoom: float) -> Crop:
    """Find the region that contains most of the frame differences. Without any, it is the whole frame.

    Parameters
    ----------
    row_profiles : array of shape (steps, height)
    column_profiles : array of shape (steps, width)
        The frame differences of each step, summed over each row and over each column.
    max_zoom : float
        The crop's size is at least 1 / `max_zoom`.
    """
    totals = row_profiles.sum(axis=1)
    max_total = np.sort(totals)[-_OUTLIER_STEPS - 1 :][0]
    step_weights = np.minimum(totals, max_total) / np.maximum(totals, 1)
    top, bottom = _find_extent(step_weights @ row_profiles)
    left, right = _find_extent(step_weights @ column_profiles)
    size = max(bottom - top, right - left) * (1 + _MARGIN)
    size = min(max(size, 1 / max_zoom), 1)
    centre = np.array([top + bottom, left + right]) / 2
    crop_top, crop_left = np.clip(centre - size / 2, 0, 1 - size).tolist()
    return Crop(crop_top, crop_left, size)


def _find_extent(profile: FloatArray) -> list[float]:
    """Return the ends of the central interval that contains `_COVERAGE` of the sum, as fractions of the length."""
    # The constant makes a profile of zeros uniform.
    cumulative = np.cumulative_sum(profile + 1e-6, include_initial=True)
    quantiles = np.array([1 - _COVERAGE, 1 + _COVERAGE]) / 2
    return np.interp(quantiles * cumulative[-1], cumulative, np.linspace(0, 1, len(cumulative))).tolist()


def _iter_steps(frames: Iterable[Frame], shape: tuple[int, int], stabilize: bool) -> Iterator[_Step]:
    with_thumbnails = ((frame, _resize_frame(frame, shape)) for frame in frames)
    for (frame, thumbnail), (next_frame, next_thumbnail) in pairwise(with_thumbnails):
        camera_motion = estimate_camera_motion(thumbnail, next_thumbnail) if stabilize else None
        aligned = align_frame(thumbnail, next_thumbnail, camera_motion)
        difference = np.maximum(compute_difference(thumbnail, aligned), NOISE_LEVEL) - NOISE_LEVEL
        row_profile = difference.sum(axis=1, dtype=np.float64)
        column_profile = difference.sum(axis=0, dtype=np.float64)
        yield _Step(frame, next_frame, camera_motion, row_profile, column_profile)


def _iter_contexts(steps: Iterator[_Step]) -> Iterator[tuple[_Step, Sequence[_Step]]]:
    """Yield each step with all steps that are at most `_CONTEXT_STEPS` from it."""
    previous_steps = deque[_Step](maxlen=_CONTEXT_STEPS)
    pending_steps = deque(islice(steps, _CONTEXT_STEPS + 1))
    while pending_steps:
        yield pending_steps[0], [*previous_steps, *pending_steps]
        previous_steps.append(pending_steps.popleft())
        pending_steps.extend(islice(steps, 1))


def _crop_frame(frame: Frame, crop: Crop, shape: tuple[int, int]) -> Frame:
    height, width = frame.shape
    rows = slice(round(crop.top * height), round((crop.top + crop.size) * height))
    columns = slice(round(crop.left * width), round((crop.left + crop.size) * width))
    return _resize_frame(frame[rows, columns], shape)


def _resize_frame(frame: Frame, shape: tuple[int, int]) -> Frame:
    interpolation = cv2.INTER_AREA if shape[0] < len(frame) else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(frame, shape[::-1], interpolation=interpolation), np.uint8)


def _crop_transform(transform: FloatArray, crop: Crop, shape: tuple[int, int]) -> FloatArray:
    """Convert a transform from the pixels of the whole frame to those of the crop, both resized to `shape`."""
    height, width = shape
    crop_to_frame = np.array([[crop.size, 0, crop.left * width], [0, crop.size, crop.top * height], [0, 0, 1]])
    return np.linalg.solve(crop_to_frame, transform @ crop_to_frame)
