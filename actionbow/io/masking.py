"""Replacing the positions that a tracker did not observe with NaN."""

import re
from collections.abc import Sequence

import numpy as np

from actionbow._utils.arrays import BoolArray, FloatArray
from actionbow.recordings.gaps import find_missing
from actionbow.recordings.joints import find_standard_joints

MIN_CONFIDENCE = 0.1
# Below this visibility a MediaPipe joint is outside the image, and its position is extrapolated.
_MIN_VISIBILITY_IN_IMAGE = 0.01
_HAND_OR_FACE_POINT = re.compile(r"(^|_)(hand|face)_")


def find_body_joints(names: Sequence[str]) -> BoolArray:
    """Return whether each joint is part of the body, as opposed to a point of a hand or of the face."""
    return np.array([not _HAND_OR_FACE_POINT.search(name) for name in names])


def mask_low_confidence(positions: FloatArray, confidences: FloatArray, names: list[str], is_mediapipe: bool) -> None:
    """Set the positions with a confidence under `MIN_CONFIDENCE` to NaN, in place.

    Parameters
    ----------
    positions : ndarray of shape (rows, joints, 3 or 2)
    confidences : ndarray of shape (rows, joints)
        Ignored if never positive: the column was not filled in.
    names : list of str
    is_mediapipe : bool
        MediaPipe estimates occluded joints, so one that is occluded throughout is kept.
    """
    is_filled = (confidences > 0).any(axis=0)
    if not is_filled.any():
        return
    is_low = confidences < MIN_CONFIDENCE
    # MediaPipe rates only the body, and writes zero for the face and hands.
    is_low[:, ~is_filled & ~find_body_joints(names)] = False
    if is_mediapipe:
        occluded = np.flatnonzero(is_low.all(axis=0))
        is_in_image = np.median(confidences[:, occluded], axis=0) >= _MIN_VISIBILITY_IN_IMAGE
        is_low[:, occluded[is_in_image]] = False
    positions[is_low] = np.nan


def mask_placeholders(positions: FloatArray, names: list[str]) -> None:
    """Set placeholders to NaN, in place: infinity, all zeros and all −1. A joint that really is there stays.

    Parameters
    ----------
    positions : ndarray of shape (rows, joints, 3 or 2)
    names : list of str
        A central joint among these may be the origin throughout.
    """
    if (is_infinite := np.isinf(positions)).any():
        positions[is_infinite] = np.nan  # how a Kinect marks a joint outside its image
    is_suspect = _find_constant(positions, 0) | _find_constant(positions, -1)
    if not is_suspect.any():
        return
    original_values = positions[..., 0].copy()
    positions[is_suspect] = np.nan
    is_observed = ~find_missing(positions)
    if not is_observed.any():
        return
    fullest_pose = positions[is_observed.sum(axis=1).argmax()]
    lower, upper = np.nanmin(fullest_pose, axis=0), np.nanmax(fullest_pose, axis=0)
    margin = 0.05 * np.linalg.norm(upper - lower)
    surrounds_origin = (lower < margin).all() and (upper > -margin).all() and (lower < 0).any()
    has_observation = is_observed.any(axis=1)
    roots = _list_possible_roots(names)
    for joint in np.flatnonzero(is_suspect.any(axis=0)):
        rows = np.flatnonzero(is_suspect[:, joint] & has_observation)
        observed = np.flatnonzero(is_observed[:, joint])
        if observed.size:
            expected = np.column_stack([np.interp(rows, observed, track) for track in positions[observed, joint].T])
            residuals = np.linalg.norm(expected - original_values[rows, joint, None], axis=1)
            rows = rows[residuals < margin]
        elif not (joint in roots and surrounds_origin):
            continue
        positions[rows, joint] = original_values[rows, joint, None]


def _find_constant(positions: FloatArray, value: float) -> BoolArray:
    """Return whether all coordinates of each position equal `value`."""
    is_constant = positions[..., 0] == value
    if is_constant.any():
        is_constant[is_constant] = (positions[is_constant] == value).all(axis=1)
    return is_constant


def _list_possible_roots(names: list[str]) -> list[int]:
    """Return the joints on which a recording can be centred: a central one, or the first, such as a hand's wrist."""
    columns = find_standard_joints(tuple(names))
    central = [indices[0] for joint, indices in columns.items() if "_" not in joint]
    return central if columns else [0]
