"""The checks of frame rates and time intervals that `Motion` and `Video` have in common."""

import math

MIN_FPS, MAX_FPS = 0.5, 20_000.0
# Annotations are rounded, so an interval may overshoot either end of a recording by this many seconds.
_MAX_OVERSHOOT = 1.0


def check_fps(fps: float | None, name: str) -> float:
    """Return `fps` as a float, or raise if it is out of range. `name` is the recording's."""
    if fps is None or not MIN_FPS <= fps <= MAX_FPS:
        raise ValueError(f"{name}: fps must be from {MIN_FPS:g} to {MAX_FPS:g} frames per second, not {fps}")
    return float(fps)


def check_start_time(start_time: float, name: str) -> float:
    """Return `start_time` as a float, or raise if it is not finite. `name` is the recording's."""
    if not math.isfinite(start_time):
        raise ValueError(f"{name}: start_time must be a finite number of seconds, not {start_time}")
    return float(start_time)


def clip_interval(start: float, end: float, start_time: float, duration: float, name: str) -> tuple[float, float]:
    """Convert an interval on a recording's clock to seconds from its first frame, or raise if it lies outside.

    Parameters
    ----------
    start, end : float
        Seconds on the recording's clock. Either may be infinite.
    start_time, duration : float
        The recording's, in seconds.
    name : str
        The recording's name, for the error message.
    """
    end_time = start_time + duration
    earliest = start_time - _MAX_OVERSHOOT
    if start_time >= 0:
        earliest = max(earliest, 0)
    overlaps = max(start, start_time) < min(end, end_time)
    if not overlaps or -math.inf < start < earliest or end_time + _MAX_OVERSHOOT < end < math.inf:
        raise ValueError(
            f"{name}: start={start:g}, end={end:g} is empty or outside the recording "
            f"(start_time={start_time:.2f} s, duration={duration:.2f} s)"
        )
    return max(start - start_time, 0.0), min(end - start_time, duration)
