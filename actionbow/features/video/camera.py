"""Estimating the camera's motion between two frames, and cancelling it (after Wang and Schmid, ICCV 2013)."""

import cv2
import numpy as np
from numpy.typing import NDArray

from actionbow._utils.arrays import FloatArray

type Frame = NDArray[np.uint8]

# Differences of up to this many grey levels are attributed to noise.
NOISE_LEVEL = 8
_MIN_CORNERS, _MAX_CORNERS = 8, 80
# In pixels: the spacing of the corners, the side of the tracking window, and RANSAC's inlier threshold.
_CORNER_DISTANCE, _WINDOW_SIZE, _MAX_ERROR = 9, 9, 0.3
_TRACKING_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)


def estimate_camera_motion(frame: Frame, next_frame: Frame) -> FloatArray | None:
    """Find the translation, rotation and scaling that most of the corners follow.

    Parameters
    ----------
    frame, next_frame : uint8 arrays of shape (height, width)

    Returns
    -------
    array of shape (3, 3) or None
        Maps (x, y, 1) in `frame` to `next_frame`, in pixels. None if a static camera fits the frames as well.
    """
    corners = cv2.goodFeaturesToTrack(frame, _MAX_CORNERS, qualityLevel=0.005, minDistance=_CORNER_DISTANCE)
    if corners is None:
        return None
    next_corners, status, _ = cv2.calcOpticalFlowPyrLK(
        frame, next_frame, corners, corners.copy(), winSize=(_WINDOW_SIZE,) * 2, maxLevel=2, criteria=_TRACKING_CRITERIA
    )
    is_tracked = status.ravel() == 1
    if is_tracked.sum() < _MIN_CORNERS:
        return None
    affine, _ = cv2.estimateAffinePartial2D(
        corners[is_tracked], next_corners[is_tracked], ransacReprojThreshold=_MAX_ERROR, maxIters=100
    )
    if affine is None:
        return None
    transform = np.vstack([affine, (0, 0, 1)])
    # Before a plain background most corners lie on the actor, and following them would misalign everything else.
    moving_error = _compute_alignment_error(frame, align_frame(frame, next_frame, transform))
    static_error = _compute_alignment_error(frame, next_frame)
    return transform if moving_error < static_error else None


def align_frame(frame: Frame, next_frame: Frame, transform: FloatArray | None) -> Frame:
    """Warp `next_frame` onto `frame`. Pixels that have left the picture are copied from `frame`, so they are static.

    Parameters
    ----------
    frame, next_frame : uint8 arrays of shape (height, width)
    transform : array of shape (3, 3) or None
        See `estimate_camera_motion`.
    """
    if transform is None:
        return next_frame
    aligned = frame.copy()
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cv2.warpAffine(next_frame, transform[:2], frame.shape[::-1], aligned, flags, cv2.BORDER_TRANSPARENT)
    return aligned


def compute_difference(frame: Frame, next_frame: Frame) -> Frame:
    """Compute the absolute difference of the smoothed frames, in grey levels.

    Parameters
    ----------
    frame, next_frame : uint8 arrays of shape (height, width)
    """
    smoothed, next_smoothed = (cv2.GaussianBlur(image, (3, 3), 0) for image in (frame, next_frame))
    return np.asarray(cv2.absdiff(smoothed, next_smoothed), np.uint8)


def _compute_alignment_error(frame: Frame, next_frame: Frame) -> int:
    # The cap makes the error measure the misaligned area, however high the actor's contrast is.
    return int(np.minimum(compute_difference(frame, next_frame), NOISE_LEVEL).sum())
