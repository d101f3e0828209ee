"""Time windows of a long recording. A window is a row (start, end), in seconds from the first frame."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from actionbow._utils.arrays import BoolArray, FloatArray
from actionbow.recordings.gaps import find_missing
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording

if TYPE_CHECKING:
    from actionbow.models.base import Model

_MIN_LENGTH = 0.24  # seconds
_MIN_STEP = 1 / 15  # seconds


def make_sliding_windows(
    duration: float, length_range: Sequence[float], length_ratio: float, steps_per_length: float
) -> FloatArray:
    """Create windows of several lengths that cover a recording, of shape (windows, 2), sorted by start.

    Parameters
    ----------
    duration : float
        The recording's length in seconds. No window is longer.
    length_range : (float, float)
        The shortest and the longest window, in seconds.
    length_ratio : float
        The largest ratio between consecutive lengths.
    steps_per_length : float
        A window advances by its length divided by this.
    """
    shortest, longest = np.maximum(length_range, _MIN_LENGTH)
    length_count = int(np.ceil(np.log(longest / shortest) / np.log(length_ratio))) + 1
    windows = []
    for length in np.geomspace(shortest, longest, length_count).clip(max=duration):
        last_start = duration - length
        step = max(length / steps_per_length, _MIN_STEP)
        starts = np.append(np.arange(0, last_start, step), last_start)
        windows.append(np.column_stack([starts, starts + length]))
    return np.unique(np.vstack(windows), axis=0)


def find_observed_windows(recording: Recording, windows: FloatArray, min_fraction: float = 0.5) -> BoolArray:
    """Return whether each window has enough frames in which some joint was observed, of shape (windows,).

    Parameters
    ----------
    recording : Motion or Video
        All frames of a video count as observed.
    windows : array of shape (windows, 2)
    min_fraction : float
        The fraction of a window's frames that must be exceeded.
    """
    if not isinstance(recording, Motion):
        return np.ones(len(windows), bool)
    is_observed = ~find_missing(recording.positions).all(axis=1)
    cumulative_counts = np.concatenate([[0], np.cumsum(is_observed)])
    firsts, afters = np.rint(windows * recording.fps).astype(int).T
    firsts = firsts.clip(0, len(recording) - 1)
    afters = afters.clip(firsts + 1, len(recording))
    return cumulative_counts[afters] - cumulative_counts[firsts] > min_fraction * (afters - firsts)


def iter_window_encodings(model: Model, recording: Recording, windows: FloatArray) -> Iterator[FloatArray]:
    """Yield batches of the model's own encodings of windows, each of shape (windows, values).

    Parameters
    ----------
    model : Model
        With a fitted `feature_` and `encoder_`.
    recording : Motion or Video
    windows : array of shape (windows, 2)
        Sorted by start.
    """
    for descriptors in model.feature_.iter_window_batches(recording, windows):
        yield model.encoder_.transform(descriptors)
