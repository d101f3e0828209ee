"""Times that are written as text: durations, times of day and SMPTE timecodes."""

import re
from collections.abc import Sequence

import numpy as np

from actionbow._utils.arrays import FloatArray

_CLOCK = re.compile(r"(?<![\d:])(?:(\d{1,6}+):)?(\d{1,6}+):(\d{1,6})(?:[.,:](\d+))?")
_TIMECODE = re.compile(r"(?<![\d:])(\d{1,2}):(\d\d):(\d\d)([:;])(\d{1,3})(?:\.\d+)?$")
_DATE = re.compile(r"\d[-/.]\w+[-/.]\d|\d{4}\D.*:|[ap]\.?m", re.IGNORECASE)
_NOMINAL_RATES = (24, 25, 30, 48, 50, 60, 100, 120, 240, 1000)


def parse_clock_times(texts: Sequence[str]) -> FloatArray:
    """Convert text such as "0 days 00:00:40.129", "2024-03-01 13:05:01.5" or "01:02.5" to seconds.

    Parameters
    ----------
    texts : sequence of str
        In chronological order. Dates are ignored, so their format does not matter.

    Returns
    -------
    ndarray of shape (len(texts),)
        NaN for other text.
    """
    matches = [_CLOCK.search(text) for text in texts]
    seconds = np.array([_to_seconds(*match.groups("0")) if match else np.nan for match in matches], float)
    is_time = ~np.isnan(seconds)
    # The clock may pass midnight, noon or, if it shows no hours, the full hour.
    has_hours = any(match and match[1] for match in matches)
    seconds[is_time] = np.unwrap(seconds[is_time], period=12 * 3600 if has_hours else 3600)
    return seconds


def _to_seconds(hours: str, minutes: str, seconds: str, decimals: str) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(f"{seconds}.{decimals}")


def parse_time_column(texts: Sequence[str], fps: float | None) -> FloatArray | None:
    """Convert a column of text to seconds. A wall clock counts from its first row.

    Parameters
    ----------
    texts : sequence of str
        Clock times, or SMPTE timecodes (hh:mm:ss:ff).
    fps : float, optional
        The rate of timecodes that do not reveal theirs.

    Returns
    -------
    ndarray of shape (len(texts),) or None
        NaN for other text. None if the column holds timecodes of an unknown rate.
    """
    first_time = next((text for text in texts if _CLOCK.search(text)), "")
    seconds = _parse_timecodes(texts, fps) if _TIMECODE.search(first_time) else parse_clock_times(texts)
    if seconds is None or np.isnan(seconds).all():
        return None
    start = np.nanmin(seconds)
    is_wall_clock = start >= 3600 or _DATE.search(first_time)
    return seconds - start if is_wall_clock else seconds


def _parse_timecodes(texts: Sequence[str], fps: float | None) -> FloatArray | None:
    matches = [_TIMECODE.search(text) for text in texts]
    fields = np.array([match.group(1, 2, 3, 5) if match else (np.nan,) * 4 for match in matches], float)
    whole_seconds = fields[:, :3] @ np.array([3600, 60, 1])
    frames = fields[:, 3]
    is_time = ~np.isnan(frames)
    whole_seconds[is_time] = np.unwrap(whole_seconds[is_time], period=24 * 3600)
    first_match = next(match for match in matches if match)
    rate = _infer_timecode_rate(whole_seconds[is_time], frames[is_time], len(first_match[5]), fps)
    if rate is None:
        return None
    frame_numbers = whole_seconds * rate + frames
    if first_match[4] == ";" and rate in (30, 60):
        # Drop-frame timecode skips two numbers in 30 at each minute but every tenth, and runs at 29.97 Hz.
        minutes = whole_seconds // 60
        frame_numbers -= rate // 15 * (minutes - minutes // 10)
        return frame_numbers * 1.001 / rate
    return frame_numbers / rate


def _infer_timecode_rate(seconds: FloatArray, frames: FloatArray, digit_count: int, fps: float | None) -> int | None:
    """Return the number of units of the last field in a second. Some tools write milliseconds there."""
    steps = np.diff(frames)
    counts_frames = not (steps > 0).any() or np.median(steps[steps > 0]) == 1
    if digit_count == 3 and not counts_frames:
        return 1000
    if np.ptp(seconds) == 0:
        return None if fps is None else round(fps)
    if counts_frames:
        return int(frames.max()) + 1
    return next(rate for rate in _NOMINAL_RATES if rate > frames.max())
