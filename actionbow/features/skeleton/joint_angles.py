"""3D joint angles (Manousaki et al., §3.1): 30 in the body's frame, 30 in the world's, and 4 at elbows and knees."""

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.features.base import SkeletonFeature
from actionbow.features.body import compute_axes, compute_heading_axes, normalize_vectors, select_limb_points
from actionbow.recordings.joints import SIDES
from actionbow.recordings.motion import Motion

PARTS = (
    *(f"{side} {bone}" for limb in (("upper arm", "forearm"), ("thigh", "shin")) for side in SIDES for bone in limb),
    "trunk",
    "shoulder line",
)


def compute_part_directions(motion: Motion) -> FloatArray:
    """Compute the unit vectors along the ten `PARTS`, of shape (frames, 10, 3).

    Parameters
    ----------
    motion : Motion
    """
    limbs = select_limb_points(motion)
    limb_bones = np.diff(limbs, axis=2).reshape(-1, 8, 3)
    trunk = motion.joint("neck") - motion.joint("pelvis")
    shoulder_line = limbs[:, 0, 0] - limbs[:, 1, 0]
    return normalize_vectors(np.concatenate([limb_bones, trunk[:, None], shoulder_line[:, None]], axis=1))


def compute_direction_angles(directions: FloatArray, axes: FloatArray) -> FloatArray:
    """Compute the angle in radians between each direction and each axis (Manousaki et al., §3.1).

    Parameters
    ----------
    directions : array of shape (..., directions, 3)
    axes : array of shape (..., axes, 3)
        Both are unit vectors.
    """
    cosines = directions @ axes.mT
    return np.arccos(np.clip(cosines, -1, 1))


class JointAngles(SkeletonFeature):
    """The angle, in radians, between each body part and each axis: 64 values per frame.

    Parameters
    ----------
    upright : bool
        Whether the body's axes only turn with the hips, instead of leaning with the trunk.
    """

    name = "joint_angles"
    columns = (
        *(f"{part}, {frame} {axis}" for frame in ("body", "world") for part in PARTS for axis in "xyz"),
        *(f"{side} {joint} bend" for joint in ("elbow", "knee") for side in SIDES),
    )

    def __init__(self, upright: bool = False) -> None:
        self.upright = upright

    def rows(self, motion: Motion) -> FloatArray:
        directions = compute_part_directions(motion)
        if self.upright:
            body_axes = compute_heading_axes(motion)
        else:
            hip_line = motion.joint("left_hip") - motion.joint("right_hip")
            body_axes = compute_axes(directions[:, PARTS.index("trunk")], hip_line)
        body_angles = compute_direction_angles(directions, body_axes)
        world_angles = compute_direction_angles(directions, np.eye(3))
        upper_bones, lower_bones = directions[:, 0:8:2, None], directions[:, 1:8:2, None]
        bends = compute_direction_angles(upper_bones, lower_bones)
        return np.hstack([angles.reshape(len(motion), -1) for angles in (body_angles, world_angles, bends)])
