"""Pairwise joint distances (Manousaki et al., §3.1), as fractions of body height."""

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.features.base import SkeletonFeature
from actionbow.features.body import body_height, compute_lengths
from actionbow.recordings.motion import Motion

PAIRS = (
    ("pelvis", "left_wrist"),
    ("pelvis", "left_ankle"),
    ("pelvis", "right_wrist"),
    ("pelvis", "right_ankle"),
    ("left_wrist", "left_ankle"),
    ("right_wrist", "right_ankle"),
    ("left_wrist", "right_wrist"),
    ("left_ankle", "right_ankle"),
    ("left_shoulder", "left_wrist"),
    ("right_shoulder", "right_wrist"),
)
# A low quantile instead of the minimum, so that one tracking error does not move the floor.
_FLOOR_QUANTILE = 0.05


def estimate_floor_level(motion: Motion) -> float:
    """Estimate the y coordinate of the ankles when they are on the floor, from the frames that have an ankle.

    Parameters
    ----------
    motion : Motion
    """
    lower_ankle_levels = np.fmin(motion.joint("left_ankle")[:, 1], motion.joint("right_ankle")[:, 1])
    return float(np.nanquantile(lower_ankle_levels, _FLOOR_QUANTILE))


class JointDistances(SkeletonFeature):
    """The pelvis's height above the floor and the ten distances of `PAIRS`, divided by the body height."""

    name = "joint_distances"
    joints = ("pelvis", "neck", *(joint for joint in SkeletonFeature.joints[2:] if "elbow" not in joint))
    columns = ("pelvis to floor", *(" to ".join(pair).replace("_", " ") for pair in PAIRS))

    def rows(self, motion: Motion) -> FloatArray:
        height = body_height(motion)
        starts, ends = (motion.select(joints) for joints in zip(*PAIRS, strict=True))
        pair_distances = compute_lengths(ends - starts)
        floor_distances = np.abs(motion.joint("pelvis")[:, 1] - estimate_floor_level(motion))
        return np.column_stack([floor_distances, pair_distances]) / height
