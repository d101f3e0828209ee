"""What a body's posture and position say about the up axis."""

from typing import Self

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.io.keypoints import compute_median, compute_pose_sizes, sample_frames
from actionbow.recordings.joints import SIDES, JointColumns

# A body points along an axis if the cosine of their angle exceeds this.
_MIN_ALIGNMENT = 0.8
# In body sizes: how far above and below zero the lowest joint of someone on the floor can be.
_MAX_FLOOR_HEIGHT = 0.12
_MAX_FLOOR_DEPTH = 0.03
# Pairs of joints from bottom to top, the most reliable first.
_VERTICAL_SEGMENTS = (
    ("ankle", "shoulder"),
    ("knee", "shoulder"),
    ("pelvis", "neck"),
    ("hip", "shoulder"),
    ("ankle", "hip"),
    ("pelvis", "head"),
    ("neck", "head"),
)


def get_opposite_axis(axis: str) -> str:
    """Return "-y" for "y", "y" for "-y", and so on."""
    return axis[1:] if axis.startswith("-") else f"-{axis}"


def project_onto_axis(vectors: FloatArray, axis: str) -> FloatArray:
    """Return the component of vectors (..., 3 or 2) along an axis such as "-y"."""
    components = vectors[..., "xyz".index(axis[-1])]
    return -components if axis.startswith("-") else components


class Posture:
    """Statistics of a sample of frames, in the file's coordinates.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3 or 2)
    columns : dict
        The indices of the standard joints.

    Attributes
    ----------
    body : ndarray of shape (sampled frames, joints, 3 or 2)
        The standard joints, or all joints if there are few standard ones.
    size : float
        The largest diagonal of the body's bounding box.
    directions : ndarray of shape (frames, 3 or 2)
        Unit vectors from the feet towards the head, for the sampled frames in which they are known.
    """

    def __init__(self, positions: FloatArray, columns: JointColumns) -> None:
        self.sample = sample_frames(positions)
        self.columns = columns
        body_columns = sorted({column for indices in columns.values() for column in indices})
        body = self.sample[:, body_columns] if len(body_columns) > 4 else self.sample
        is_observed = ~np.isnan(body).all(axis=(1, 2))
        self.body = body[is_observed] if is_observed.any() else self.sample
        self.size = float(np.fmax.reduce(compute_pose_sizes(self.body)))
        self.directions = self._compute_directions()

    def project_to_image(self) -> Self:
        """Return the posture in x and y alone."""
        return type(self)(self.sample[..., :2], self.columns)

    def get_joint(self, joint: str) -> FloatArray:
        """Return a central joint, or the mean of a left and right pair such as "hip". NaN if it is absent."""
        names = (joint, *(f"{side}_{joint}" for side in SIDES))
        indices = [index for name in names for index in self.columns.get(name, ())]
        if not indices:
            return np.full_like(self.sample[:, 0], np.nan)
        return self.sample[:, indices].mean(axis=1)

    def _compute_directions(self) -> FloatArray:
        fullest = self.sample[:0, 0]
        for lower, upper in _VERTICAL_SEGMENTS:
            vectors = self.get_joint(upper) - self.get_joint(lower)
            lengths = np.linalg.norm(vectors, axis=1)
            directions = vectors[lengths > 0] / lengths[lengths > 0, None]
            if len(directions) > len(self.sample) / 2:
                return directions
            fullest = max(fullest, directions, key=len)
        return fullest

    def compute_alignment(self, axis: str) -> float:
        """Return the mean cosine between the body and `axis`, or 0 if the body's direction is unknown."""
        return float(project_onto_axis(self.directions, axis).mean()) if len(self.directions) else 0.0

    def compute_upright_fraction(self, axis: str) -> float:
        """Return the fraction of the frames in which the body points along `axis`."""
        is_aligned = project_onto_axis(self.directions, axis) > _MIN_ALIGNMENT
        return float(is_aligned.mean()) if len(is_aligned) else 0.0

    def compute_lowest_heights(self, axis: str) -> FloatArray:
        """Return the height of the lowest joint along `axis` in each sampled frame, in body sizes, sorted."""
        heights = np.fmin.reduce(project_onto_axis(self.body, axis), axis=1)
        return np.sort(heights[~np.isnan(heights)]) / (self.size or 1)

    def is_centred(self) -> bool:
        """Return whether the pelvis or the neck is the origin throughout."""
        offsets = (np.fmax.reduce(np.abs(self.get_joint(joint)), axis=None) for joint in ("pelvis", "neck"))
        return any(offset < 0.05 * self.size for offset in offsets)

    def is_on_floor(self, axis: str, *, strictly: bool = False) -> bool:
        """Return whether the body rests on the plane where `axis` is zero. `strictly` allows no joint in that plane."""
        heights = self.compute_lowest_heights(axis)
        is_above = heights[0] > 0.002 if strictly else heights[len(heights) // 20] > -_MAX_FLOOR_DEPTH
        return bool(is_above and heights[len(heights) // 2] < _MAX_FLOOR_HEIGHT)

    def is_standing_on_floor(self, axis: str) -> bool:
        """Return whether a body that points along `axis` reaches down to zero, if only between jumps.

        A body with no ankles need only be high enough for legs to fit below it.
        """
        heights = self.compute_lowest_heights(axis)
        lowest = heights[len(heights) // 20]
        max_height = 1.5 if np.isnan(self.get_joint("ankle")).all() else _MAX_FLOOR_HEIGHT
        return bool(-_MAX_FLOOR_DEPTH < lowest < max_height)

    def is_flat_on_floor(self, axis: str) -> bool:
        """Return whether the body is strictly above the plane where `axis` is zero, with its hips close to it."""
        hip_height = compute_median(project_onto_axis(self.get_joint("hip"), axis))
        return self.is_on_floor(axis, strictly=True) and not hip_height > _MAX_FLOOR_HEIGHT * self.size

    def has_arms_overhead(self, axis: str) -> bool:
        """Return whether both wrists stay far beyond the shoulders along `axis`, as in a handstand."""
        reach = project_onto_axis(self.get_joint("wrist") - self.get_joint("shoulder"), axis)
        reach = reach[~np.isnan(reach)]
        return bool(len(reach) and (reach > 0.15 * self.size).mean() > 0.9)

    def compute_centre(self) -> FloatArray:
        """Return the median position of the body's joints, (3 or 2,)."""
        return compute_median(self.body.reshape(-1, self.body.shape[2]))
