"""Interpolation of missing positions, and of rows at fractional indices."""

import numpy as np

from actionbow._utils.arrays import BoolArray, FloatArray

# A whole punch or clap fits in a longer gap, so a straight line across one would invent a movement.
MAX_GAP_SECONDS = 0.5


def compute_max_gap_frames(fps: float) -> int:
    """Return the number of consecutive missing frames that is still interpolated: at least one."""
    return max(1, int(MAX_GAP_SECONDS * fps + 0.01))


def fill_short_gaps(positions: FloatArray, times: FloatArray, max_interval: float) -> None:
    """Fill each joint's short gaps in place: linearly between observations, and constantly at both ends.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3 or 2)
        A position with any NaN coordinate is missing. In a long gap, all of its coordinates become NaN.
    times : ndarray of shape (frames,)
        Increasing, in any unit.
    max_interval : float
        The longest time between two observations that is interpolated, in the unit of `times`.
    """
    for joint, is_missing in enumerate(np.ascontiguousarray(find_missing(positions).T)):
        missing = np.flatnonzero(is_missing)
        if not missing.size:
            continue
        track = positions[:, joint]
        track[missing] = np.nan
        observed = np.flatnonzero(~is_missing)
        if not observed.size:
            continue
        # The observations on both sides of each missing frame. At an end, they are the same one.
        insertions = np.searchsorted(observed, missing)
        before = observed[np.maximum(insertions - 1, 0)]
        after = observed[np.minimum(insertions, len(observed) - 1)]
        is_at_end = before == after
        end_intervals = np.where(missing < before, times[after] - times[0], times[-1] - times[before])
        intervals = np.where(is_at_end, end_intervals, times[after] - times[before])
        is_short = np.where(is_at_end, intervals < max_interval, intervals <= max_interval)
        fractions = (times[missing] - times[before]) / intervals
        interpolated = track[before] + fractions[:, None] * (track[after] - track[before])
        track[missing[is_short]] = interpolated[is_short]


def find_missing(positions: FloatArray) -> BoolArray:
    """Return whether each position has a NaN coordinate: (..., 3 or 2) -> (...)."""
    # Several times faster than reducing over the short last axis.
    is_missing = np.isnan(positions[..., 0])
    for axis in range(1, positions.shape[-1]):
        is_missing |= np.isnan(positions[..., axis])
    return is_missing


def interpolate_rows(rows: FloatArray, indices: FloatArray) -> FloatArray:
    """Interpolate linearly between rows, which are held constant beyond both ends.

    Parameters
    ----------
    rows : ndarray of shape (rows, ...)
        A result that depends on a NaN is NaN.
    indices : ndarray
        Fractional row indices.

    Returns
    -------
    ndarray of shape (*indices.shape, ...)
    """
    indices = np.clip(indices, 0, len(rows) - 1)
    lower = indices.astype(np.intp)
    upper = np.ceil(indices).astype(np.intp)
    fractions = (indices - lower).astype(rows.dtype)
    fractions = fractions.reshape(indices.shape + (1,) * (rows.ndim - 1))
    lower_rows = rows[lower]
    return lower_rows + fractions * (rows[upper] - lower_rows)
