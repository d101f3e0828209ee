"""From frame numbers and time columns to rows at a constant rate."""

import re
from typing import NamedTuple

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.io.keypoints import Keypoints
from actionbow.io.options import MissingOptions, check_size
from actionbow.recordings.gaps import MAX_GAP_SECONDS, fill_short_gaps, interpolate_rows

_PROVISIONAL_FPS = 30.0
_NAMED_UNITS = {
    r"ms|msecs?|milli\w*": 1e-3,
    r"[uµ]s|usecs?|micro\w*": 1e-6,
    r"ns|nano\w*": 1e-9,
    "s|secs?|seconds?": 1,
    "mins?|minutes?": 60,
}
# The steps that sensors of 2 to a few hundred Hz take in each unit. Any other step could mean two things.
_PLAUSIBLE_STEPS = {1: (0.0019, 0.5), 1e-3: (3.9, 500), 1e-6: (3_900, 200_000), 1e-9: (1.9e6, 5e8)}
# Rounded times deviate from a constant rate by less than this fraction of a step.
_MAX_ROUNDING_ERROR = 0.35
_MAX_FRAMES_PER_ROW = 200
_MAX_UNTIMED_FRACTION = 0.2
# A clock that starts later counts from an epoch or from a boot, not from the start of the session.
_MAX_START_SECONDS = 24 * 3600


class UniformFrames(NamedTuple):
    """Positions (frames, joints, 3 or 2) at a constant rate, and the file's row nearest to each frame."""

    positions: FloatArray
    fps: float
    start_time: float
    rows: IntArray


class _UnusableTimesError(ValueError):
    """The time column gives no frame rate."""


def fill_clock_gaps(keypoints: Keypoints) -> Keypoints:
    """Drop placeholder rows that have no valid frame or time, and interpolate a few empty cells of those columns."""
    for field in ("frames", "times"):
        clock = getattr(keypoints, field)
        if clock is None:
            continue
        is_invalid = ~np.isfinite(clock)
        # Loggers write a first row of zeros, long before the first real timestamp.
        is_invalid[0] |= len(clock) > 2 and clock[0] == 0 and clock[1] > 100 * abs(clock[-1] - clock[1]) / len(clock)
        invalid = np.flatnonzero(is_invalid)
        placeholders = invalid[np.isnan(keypoints.positions[invalid]).all(axis=(1, 2))]
        if placeholders.size:
            keypoints = keypoints.select_rows(np.delete(np.arange(len(clock)), placeholders))
        setattr(keypoints, field, _interpolate_clock(getattr(keypoints, field), is_integer=field == "frames"))
    return keypoints


def _interpolate_clock(clock: FloatArray, is_integer: bool) -> FloatArray | None:
    """Fill a few NaN linearly, also beyond the ends. Return None if there are more."""
    is_valid = np.isfinite(clock)
    if is_valid.all():
        return clock
    valid = np.flatnonzero(is_valid)
    if len(valid) < 2 or len(clock) - len(valid) > max(1, _MAX_UNTIMED_FRACTION * len(clock)):
        return None
    rows = np.arange(len(clock))
    step = np.median(np.diff(clock[valid]) / np.diff(valid))
    overhangs = rows - np.clip(rows, valid[0], valid[-1])
    filled = np.interp(rows, valid, clock[valid]) + step * overhangs
    return np.rint(filled) if is_integer else filled


def resample_uniformly(keypoints: Keypoints, fps: float | None, missing: MissingOptions) -> UniformFrames:
    """Put one person's rows at a constant rate. Frames that the file skips are NaN.

    Parameters
    ----------
    keypoints : Keypoints
        With one row a frame.
    fps : float, optional
        It takes precedence over the header's rate, and that over the time column.
    missing : MissingOptions
        Receives a message if `fps` is needed.
    """
    fps = keypoints.fps if fps is None else fps
    if fps is None:
        try:
            return _resample_by_times(keypoints)
        except _UnusableTimesError as error:
            missing.append(f"{error}; pass fps= (--fps)")
            fps = _PROVISIONAL_FPS
    return _resample_by_frames(keypoints, fps)


def _resample_by_frames(keypoints: Keypoints, fps: float) -> UniformFrames:
    frames, times = keypoints.frames, keypoints.times
    numbers = np.arange(len(keypoints.positions), dtype=float) if frames is None else frames
    # Unless the format says so, a first frame of 1 may be counted from 0 or from 1.
    origin = keypoints.frame_origin
    first_number = float(numbers.min())
    start_time = max(first_number - (origin or 0), 0) / fps if origin is not None or first_number > 1 else 0.0
    if times is not None and len(times) > 1 and fps > 0:
        time_step = float(np.median(np.diff(np.sort(times))))
        frame_step = float(np.median(np.diff(np.sort(numbers))))
        for unit in _NAMED_UNITS.values():
            frames_per_row = time_step * unit * fps
            is_decimated = keypoints.fps == fps and abs(frames_per_row - 1) < 0.1
            if is_decimated or abs(frames_per_row - frame_step) < 0.25 * frame_step:
                start_time = float(times.min()) * unit
                # An export at a lower rate may keep the frame numbers of the capture.
                numbers = np.rint((numbers - first_number) / frame_step) if is_decimated and frame_step else numbers
                break
    positions, rows = _expand_rows(keypoints.positions, numbers)
    return UniformFrames(positions, fps, _reset_epoch(start_time), rows)


def _resample_by_times(keypoints: Keypoints) -> UniformFrames:
    times, rows = _sort_times(keypoints)
    unit = _infer_unit(keypoints.time_heading, float(np.median(np.diff(times))))
    start_time = _reset_epoch(float(times[0]) * unit)
    seconds = (times - times[0]) * unit
    intervals = np.diff(seconds)
    step = float(np.median(intervals))
    is_in_order = len(rows) == len(keypoints.positions) and (np.diff(rows) > 0).all()
    positions = keypoints.positions if is_in_order else keypoints.positions[rows]

    # Rounded times of a constant rate, perhaps with dropped frames, need no interpolation.
    consecutive = np.arange(len(seconds), dtype=float)
    with_dropped = np.r_[0, np.cumsum(np.maximum(np.rint(intervals / step), 1))]
    for numbers in (consecutive, with_dropped):
        fps = float(numbers[-1] / seconds[-1])
        if np.abs(seconds * fps - numbers).max() < _MAX_ROUNDING_ERROR:
            positions, nearest = _expand_rows(positions, numbers)
            return UniformFrames(positions, fps, start_time, rows[nearest])

    _check_span(seconds[-1] / step, positions)
    max_interval = max(MAX_GAP_SECONDS, step) + step
    fill_short_gaps(positions, seconds, max_interval)
    ticks = np.arange(int(seconds[-1] / step + 1.001)) * step
    indices = np.interp(ticks, seconds, consecutive)
    resampled = interpolate_rows(positions, indices)
    nearest = np.rint(indices).astype(int)
    is_in_gap = intervals[np.minimum(indices.astype(int), len(intervals) - 1)] > max_interval
    is_near_row = np.abs(ticks - seconds[nearest]) <= step / 2
    resampled[is_in_gap] = positions[nearest[is_in_gap]]
    resampled[is_in_gap & ~is_near_row] = np.nan
    return UniformFrames(resampled, 1 / step, start_time, rows[nearest])


def _sort_times(keypoints: Keypoints) -> tuple[FloatArray, IntArray]:
    """Return the distinct times in increasing order, and the first row of each."""
    times, frames, heading = keypoints.times, keypoints.frames, keypoints.time_heading
    if times is None and heading:
        raise _UnusableTimesError(f"has a {heading!r} column from which no frame rate follows")
    if times is None or len(times) < 2:
        raise _UnusableTimesError("gives no frame rate (no header and no time column to take it from)")
    distinct, rows = np.unique(times, return_index=True)
    in_frame_order = times if frames is None else times[np.argsort(frames, kind="stable")]
    if (np.diff(in_frame_order) < 0).any() and (frames is not None or len(distinct) < len(times)):
        raise _UnusableTimesError(f"has a {heading!r} column that sometimes runs backwards")
    if len(distinct) < max(2, 0.8 * len(times)):
        raise _UnusableTimesError(f"has a {heading!r} column too coarse to give a frame rate")
    return distinct, rows


def _infer_unit(heading: str, step: float) -> float:
    """Return the seconds in one unit of a time column, from its heading or else from its median step."""
    words = re.findall(r"[a-zµ]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).lower())
    for pattern, unit in _NAMED_UNITS.items():
        if any(re.fullmatch(pattern, word) for word in words):
            return unit
    for unit, (min_step, max_step) in _PLAUSIBLE_STEPS.items():
        if min_step < step <= max_step:
            return unit
    raise _UnusableTimesError(
        f"has a {heading!r} column with steps of {step:g}, whose unit is unclear without a heading such as 'time (s)'"
    )


def _reset_epoch(start_time: float) -> float:
    return start_time if abs(start_time) < _MAX_START_SECONDS else 0.0


def _expand_rows(positions: FloatArray, numbers: FloatArray) -> tuple[FloatArray, IntArray]:
    """Return a frame for every number from the first to the last, NaN if skipped, and the nearest row of each."""
    offsets = numbers - numbers.min()
    rows = np.arange(len(offsets))
    if np.array_equal(offsets, rows):
        return positions, rows
    _check_span(float(offsets.max()), positions)
    frame_count = int(offsets.max()) + 1
    expanded = np.full((frame_count, *positions.shape[1:]), np.nan)
    expanded[offsets.astype(np.intp)] = positions
    order = np.argsort(offsets)
    nearest = np.rint(np.interp(np.arange(frame_count), offsets[order], rows)).astype(int)
    return expanded, order[nearest]


def _check_span(frame_count: float, positions: FloatArray) -> None:
    if frame_count > _MAX_FRAMES_PER_ROW * len(positions):
        raise ValueError(
            f"has {len(positions)} rows spread over {frame_count:,.0f} frames; is a frame number or time wrong?"
        )
    check_size(frame_count, positions.shape[1])
