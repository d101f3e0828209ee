"""What every parser but BVH's returns."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray, LabelArray

_ROW_FIELDS = ("positions", "confidences", "frames", "times", "person_ids", "subjects", "takes", "labels")


@dataclass
class Keypoints:
    """The contents of a file, uninterpreted. A row is one person in one frame.

    Attributes
    ----------
    positions : ndarray of shape (rows, joints, 3 or 2)
    names : list of str, optional
        The file's joint names.
    confidences : ndarray of shape (rows, joints), optional
    frames, times : ndarray of shape (rows,), optional
        Frame numbers, and times in the file's unit.
    time_heading : str
        The name of the time column, which may state its unit.
    person_ids, subjects, takes, labels : ndarray of str, shape (rows,), optional
        A tracker's ids, which may be only the detection order; and the subject, take and class of each row.
    fps : float, optional
        The rate that the header declares.
    frame_origin : int, optional
        The frame number at time zero, if the format defines it.
    layouts : tuple of str
        The layouts that the format can have, the default first.
    up : str, optional
        The up axis that the file or its format declares.
    default_up : str, optional
        The up axis that most files of the format have.
    is_default_up_reliable : bool
        Whether a body that is horizontal by `default_up` can be taken to be lying.
    has_named_axes : bool
        False if only their order says which values are x and y.
    """

    positions: FloatArray
    names: list[str] | None = None
    confidences: FloatArray | None = None
    frames: FloatArray | None = None
    times: FloatArray | None = None
    time_heading: str = ""
    person_ids: LabelArray | None = None
    subjects: LabelArray | None = None
    takes: LabelArray | None = None
    labels: LabelArray | None = None
    fps: float | None = None
    frame_origin: int | None = None
    layouts: tuple[str, ...] = ()
    up: str | None = None
    default_up: str | None = None
    is_default_up_reliable: bool = False
    has_named_axes: bool = True

    @property
    def clock(self) -> FloatArray | None:
        """The values that order the rows in time: frame numbers, or else times."""
        return self.times if self.frames is None else self.frames

    def select_rows(self, rows: IntArray) -> Self:
        """Return a copy with these row indices only."""
        arrays = {field: getattr(self, field) for field in _ROW_FIELDS}
        return replace(self, **{field: array[rows] for field, array in arrays.items() if array is not None})


def sample_frames(positions: FloatArray, count: int = 48) -> FloatArray:
    """Return at most `count` evenly spaced frames of (frames, joints, 3 or 2), skipping empty ones."""
    if len(positions) <= count:
        return positions
    frames = np.linspace(0, len(positions) - 1, count).astype(int)
    if np.isnan(positions[frames]).all(axis=(1, 2)).any():
        observed = np.flatnonzero(~np.isnan(positions[..., 0]).all(axis=1))
        if observed.size:
            frames = observed[np.linspace(0, len(observed) - 1, min(count, len(observed))).astype(int)]
    return positions[frames]


def compute_median(values: FloatArray) -> FloatArray:
    """Return the median along the first axis, ignoring NaN. Unlike `np.nanmedian`, it is fast and never warns."""
    ordered = np.sort(values, axis=0)  # NaN comes last
    counts = (~np.isnan(values)).sum(axis=0, keepdims=True)
    lower = np.take_along_axis(ordered, np.maximum(counts - 1, 0) // 2, axis=0)
    upper = np.take_along_axis(ordered, counts // 2, axis=0)
    return ((lower + upper) / 2)[0]


def compute_pose_sizes(positions: FloatArray) -> FloatArray:
    """Return the diagonal of each pose's bounding box: (frames, joints, 3 or 2) -> (frames,)."""
    extents = np.fmax.reduce(positions, axis=1) - np.fmin.reduce(positions, axis=1)
    return np.linalg.norm(extents, axis=1)
