"""Descriptors of the standard joints of a human body.

Only the left arm and leg are described. The right ones are the left ones of the mirror image, so they share words.
"""

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.features.keypoints.vectors import compute_directions, concatenate_components, describe_movement
from actionbow.recordings.joints import LIMB_JOINTS

BODY_POINTS = (*LIMB_JOINTS, "head")
BODY_MIRROR_INDICES = np.array([3, 4, 5, 0, 1, 2, 9, 10, 11, 6, 7, 8, 12])
_SHOULDER, _WRIST, _OTHER_SHOULDER, _OTHER_WRIST, _HIP, _OTHER_HIP, _HEAD = 0, 2, 3, 5, 6, 9, 12
_REACH_WEIGHT = 1.6


def compute_body_blocks(tracks: FloatArray, movement: bool) -> dict[str, FloatArray]:
    """Compute the blocks "arm", "leg", "hands" and "trunk", each of shape (dimensions, views, actors, samples).

    Parameters
    ----------
    tracks : array of shape (`BODY_POINTS`, 3 time offsets, coordinates, views, actors, samples)
        In body heights.
    movement : bool
        Describe the movement as well as the pose.
    """
    positions = tracks[:, 0]
    neck = _compute_midpoint(tracks[_SHOULDER], tracks[_OTHER_SHOULDER])
    pelvis = _compute_midpoint(tracks[_HIP], tracks[_OTHER_HIP])
    wrist, other_wrist = positions[_WRIST], positions[_OTHER_WRIST]
    hand_offsets = [wrist - other_wrist, wrist - neck[0], other_wrist - neck[0]]
    poses = {
        "arm": _describe_limb(positions[_SHOULDER : _SHOULDER + 3], neck[0]),
        "leg": _describe_limb(positions[_HIP : _HIP + 3], pelvis[0]),
        "hands": [_REACH_WEIGHT * offset for offset in hand_offsets],
        "trunk": [
            compute_directions(positions[_SHOULDER] - positions[_OTHER_SHOULDER]),
            compute_directions(neck[0] - pelvis[0]),
            0.5 * compute_directions(positions[_HEAD] - neck[0]),
        ],
    }
    if not movement:
        return {name: concatenate_components(pose) for name, pose in poses.items()}
    wrist_movement = describe_movement(tracks[_WRIST])
    movements = {
        "arm": wrist_movement,
        # A foot is mostly at rest on the floor, so its movement is measured relative to the pelvis.
        "leg": describe_movement(tracks[_HIP + 2] - pelvis),
        "hands": wrist_movement + describe_movement(tracks[_OTHER_WRIST]),
        "trunk": describe_movement(neck),
    }
    return {name: concatenate_components(pose + movements[name]) for name, pose in poses.items()}


def _compute_midpoint(point: FloatArray, opposite_point: FloatArray) -> FloatArray:
    """Return the mean of the two, or `point` where the opposite side is hidden."""
    midpoint = (point + opposite_point) / 2
    return np.where(np.isnan(midpoint), point, midpoint)


def _describe_limb(joints: FloatArray, root: FloatArray) -> list[FloatArray]:
    proximal, middle, distal = joints
    return [_REACH_WEIGHT * (distal - root), compute_directions(middle - proximal), compute_directions(distal - middle)]
