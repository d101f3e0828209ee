"""Geometry that the skeleton features share. A missing position (NaN) gives NaN in that frame only."""

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.recordings.joints import LIMB_JOINTS, LIMBS
from actionbow.recordings.motion import Motion

# Hip to ankle plus pelvis to neck, as a fraction of standing height.
_LEG_AND_TRUNK_FRACTION = 0.8


def compute_lengths(vectors: FloatArray) -> FloatArray:
    """Compute the Euclidean length of each vector, of shape (...).

    Parameters
    ----------
    vectors : array of shape (..., dimensions)
    """
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def normalize_vectors(vectors: FloatArray) -> FloatArray:
    """Scale each vector to length 1. A zero vector stays zero.

    Parameters
    ----------
    vectors : array of shape (..., dimensions)
    """
    lengths = np.maximum(compute_lengths(vectors), np.finfo(vectors.dtype).tiny)
    return vectors / lengths[..., None]


def select_limb_points(motion: Motion) -> FloatArray:
    """Return the joints of the left arm, right arm, left leg and right leg, each from the trunk outwards.

    Parameters
    ----------
    motion : Motion

    Returns
    -------
    array of shape (frames, 4 limbs, 3 joints, dimensions)
    """
    return motion.select(LIMB_JOINTS).reshape(len(motion), 4, 3, -1)


def compute_axes(upwards: FloatArray, leftwards: FloatArray) -> FloatArray:
    """Compute orthonormal axes, of shape (frames, 3, 3), whose rows point left, up and forwards.

    Parameters
    ----------
    upwards : array of shape (frames, 3)
        The exact direction of the second axis.
    leftwards : array of shape (frames, 3)
        The approximate direction of the first axis.
    """
    up = normalize_vectors(upwards)
    forwards = normalize_vectors(np.cross(leftwards, up))
    left = np.cross(up, forwards)
    return np.stack([left, up, forwards], axis=1)


def compute_heading_axes(motion: Motion) -> FloatArray:
    """Compute upright axes that turn with the hips, of shape (frames, 3, 3).

    Parameters
    ----------
    motion : Motion
    """
    hip_line = motion.joint("left_hip") - motion.joint("right_hip")
    vertical = np.broadcast_to((0.0, 1.0, 0.0), hip_line.shape)
    return compute_axes(vertical, hip_line)


def body_height(motion: Motion) -> float:
    """Estimate the standing height, in the recording's unit, from bone lengths, which sitting does not change.

    Parameters
    ----------
    motion : Motion
        Each bone is measured in the frames in which it was observed.
    """
    leg_bones = [np.diff(motion.select(leg), axis=1) for leg in LIMBS[2:]]
    trunk = motion.joint("neck") - motion.joint("pelvis")
    bone_lengths = compute_lengths(np.concatenate([*leg_bones, trunk[:, None]], axis=1))
    if np.isnan(bone_lengths).all(axis=0).any():
        raise ValueError(f"{motion.name}: body height needs both legs and the trunk, and a bone is never observed")
    if np.isnan(bone_lengths).any():
        bone_lengths = np.where(np.isnan(bone_lengths), np.nanmedian(bone_lengths, axis=0), bone_lengths)
    mean_leg_lengths = bone_lengths[:, :-1].sum(axis=1) / 2
    height = float(np.median(mean_leg_lengths + bone_lengths[:, -1])) / _LEG_AND_TRUNK_FRACTION
    if height == 0:
        raise ValueError(f"{motion.name}: the legs and the trunk have length 0")
    return height
