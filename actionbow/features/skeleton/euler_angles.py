"""Euler angles of 16 joints (Manousaki et al., §3.1): as recorded, or derived from the limbs' directions."""

from collections.abc import Iterable
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from actionbow._utils.arrays import FloatArray
from actionbow.features.base import SkeletonFeature
from actionbow.features.body import compute_axes, compute_heading_axes, normalize_vectors, select_limb_points
from actionbow.recordings.joints import LIMB_JOINTS, STANDARD_JOINTS
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import check_recordings

_DOWN = np.array([0.0, -1.0, 0.0])
_OUTWARDS = np.array([[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0]])


def _compute_reflections(normals: FloatArray) -> FloatArray:
    return np.eye(3) - 2 * normals[..., :, None] * normals[..., None, :]


def compute_shortest_rotations(start: FloatArray, end: FloatArray) -> FloatArray:
    """Compute the matrices, of shape (..., 3, 3), of the shortest rotations between unit vectors: two reflections.

    Parameters
    ----------
    start, end : arrays of shape (..., 3)
    """
    bisectors = normalize_vectors(start + end + (0, 0, 1e-9))  # the offset selects an axis for opposite vectors
    return _compute_reflections(bisectors) @ _compute_reflections(start)


def compute_zxy_angles(matrices: FloatArray) -> FloatArray:
    """Compute the angles about x, y and z of R = Rz·Rx·Ry, the order of Berkeley MHAD's files, in radians.

    Parameters
    ----------
    matrices : array of shape (..., 3, 3)
    """
    x = np.arcsin(np.clip(matrices[..., 2, 1], -1, 1))
    y = np.arctan2(-matrices[..., 2, 0], matrices[..., 2, 2])
    z = np.arctan2(-matrices[..., 0, 1], matrices[..., 1, 1])
    return np.stack([x, y, z], axis=-1)


def derive_rotations(motion: Motion) -> FloatArray:
    """Compute each rotation relative to its parent, from a rest pose with hanging limbs. Positions show no twist.

    Parameters
    ----------
    motion : Motion

    Returns
    -------
    array of shape (frames, 16, 3, 3)
        Pelvis, chest, collarbones, then each limb's upper bone, lower bone and whole length.
    """
    limbs, neck = select_limb_points(motion), motion.joint("neck")
    shoulders = limbs[:, :2, 0]
    pelvis_axes = compute_heading_axes(motion)
    chest_axes = compute_axes(neck - motion.joint("pelvis"), shoulders[:, 0] - shoulders[:, 1])
    torso = np.stack([pelvis_axes.mT, pelvis_axes @ chest_axes.mT], axis=1)
    collarbone_directions = normalize_vectors(shoulders - neck[:, None]) @ chest_axes.mT
    collarbones = compute_shortest_rotations(_OUTWARDS, collarbone_directions)

    parent_axes = np.stack([chest_axes, chest_axes, pelvis_axes, pelvis_axes], axis=1)
    bases, middles, tips = np.unstack(limbs @ parent_axes.mT, axis=2)
    upper_bones = compute_shortest_rotations(_DOWN, normalize_vectors(middles - bases))
    lower_directions = np.vecmat(normalize_vectors(tips - middles), upper_bones)
    lower_bones = compute_shortest_rotations(_DOWN, lower_directions)
    whole_limbs = compute_shortest_rotations(_DOWN, normalize_vectors(tips - bases))
    limb_rotations = np.stack([upper_bones, lower_bones, whole_limbs], axis=2).reshape(-1, 12, 3, 3)
    return np.concatenate([torso, collarbones, limb_rotations], axis=1)


def _has_recorded_rotations(motion: Motion) -> bool:
    has_rotations = isinstance(motion, Motion) and motion.rotations is not None
    return has_rotations and all(len(motion.columns.get(joint, ())) == 1 for joint in STANDARD_JOINTS)


class EulerAngles(SkeletonFeature):
    """48 angles per frame, in radians.

    Parameters
    ----------
    kind : {"auto", "recorded", "derived"}
        "auto" takes the recorded angles if all training recordings have them from one rig. The two kinds mean
        different things, so a fitted feature keeps to its `kind_`.
    """

    name = "euler_angles"
    columns = tuple(
        f"{joint.replace('_', ' ')}, {axis}"
        for joint in ("pelvis", "chest", "left collarbone", "right collarbone", *LIMB_JOINTS)
        for axis in "xyz"
    )

    def __init__(self, kind: Literal["auto", "recorded", "derived"] = "auto") -> None:
        self.kind = kind

    def fit(self, X: Iterable[Motion], y: ArrayLike | None = None) -> Self:
        motions = check_recordings(X)
        if self.kind not in ("auto", "recorded", "derived"):
            raise ValueError(f"kind must be 'auto', 'recorded' or 'derived', not {self.kind!r}")
        self.kind_ = self.kind
        if self.kind == "auto":
            is_one_rig = all(
                _has_recorded_rotations(motion) and motion.joints == motions[0].joints for motion in motions
            )
            self.kind_ = "recorded" if is_one_rig else "derived"
        self.rig_ = motions[0].joints if self.kind_ == "recorded" else None
        return self

    def rows(self, motion: Motion) -> FloatArray:
        if getattr(self, "kind_", self.kind) != "recorded":
            return compute_zxy_angles(derive_rotations(motion)).reshape(len(motion), -1)
        is_same_rig = motion.joints == getattr(self, "rig_", motion.joints)
        if motion.rotations is None or not is_same_rig or not _has_recorded_rotations(motion):
            raise ValueError(
                f"{motion.name}: lacks the recorded rotations of the rig that this model was fitted on; "
                "fit it with EulerAngles(kind='derived') to work from positions"
            )
        joint_indices = [motion.columns[joint][0] for joint in STANDARD_JOINTS]
        return np.radians(motion.rotations[:, joint_indices]).reshape(len(motion), -1)
