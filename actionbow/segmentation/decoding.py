"""From scored windows to a sequence of labelled spans: select disjoint windows, refine them, and label them."""

import numpy as np

from actionbow._utils.arrays import BoolArray, FloatArray, IntArray
from actionbow.segmentation.suppression import compute_mean_windows, select_disjoint_windows

NO_CLASS = -1
# Two spans can be repetitions if their gap and the longer one are at most these multiples of the shorter one.
_MAX_REPETITION_GAP, _MAX_REPETITION_LENGTH = 1.2, 1.7


def decode_windows(
    windows: FloatArray, margins: FloatArray, repetition_bonus: float
) -> tuple[IntArray, FloatArray, IntArray]:
    """Find the best timeline.

    Parameters
    ----------
    windows : array of shape (windows, 2)
        Sorted by start.
    margins : array of shape (windows, classes)
        Each score minus the threshold.
    repetition_bonus : float
        See `assign_classes`.

    Returns
    -------
    window_indices : integer array of shape (segments,)
    spans : array of shape (segments, 2)
        The refined windows: disjoint, and in order of time.
    class_indices : integer array of shape (segments,)
    """
    best_margins = margins.max(axis=1)
    # A window between two repetitions can gain the bonus twice.
    potential_margins = best_margins + 2 * repetition_bonus
    selected = select_disjoint_windows(windows, potential_margins + best_margins.clip(min=0))
    spans = compute_mean_windows(windows, potential_margins, margins.argmax(axis=1), selected)
    class_indices = assign_classes(margins[selected], np.where(find_possible_repetitions(spans), repetition_bonus, 0.0))
    is_action = class_indices != NO_CLASS
    return selected[is_action], _split_overlaps(spans[is_action]), class_indices[is_action]


def find_possible_repetitions(spans: FloatArray) -> BoolArray:
    """Return whether each span is close to the previous one in time and in length, of shape (spans,).

    Parameters
    ----------
    spans : array of shape (spans, 2)
        In order of time.
    """
    lengths = spans[:, 1] - spans[:, 0]
    shorter, longer = np.minimum(lengths[:-1], lengths[1:]), np.maximum(lengths[:-1], lengths[1:])
    gaps = spans[1:, 0] - spans[:-1, 1]
    is_possible = np.zeros(len(spans), bool)
    is_possible[1:] = (gaps < _MAX_REPETITION_GAP * shorter) & (longer < _MAX_REPETITION_LENGTH * shorter)
    return is_possible


def assign_classes(margins: FloatArray, bonuses: FloatArray) -> IntArray:
    """Find the class indices with the largest sum of margins and bonuses (Viterbi). `NO_CLASS` has margin 0.

    The bonus lets clear repetitions carry a doubtful one between them, which would otherwise spoil the count.

    Parameters
    ----------
    margins : array of shape (spans, classes)
    bonuses : array of shape (spans,)
        What each span gains by having the class of the previous one.

    Examples
    --------
    >>> margins = np.array([[0.3, -0.4], [-0.1, 0.05], [0.3, -0.4], [-0.2, -0.3]])
    >>> assign_classes(margins, np.zeros(4)).tolist(), assign_classes(margins, np.full(4, 0.1)).tolist()
    ([0, 1, 0, -1], [0, 0, 0, -1])
    """
    class_count = margins.shape[1]
    states = np.arange(class_count + 1)  # the last one is no class
    totals = np.zeros(class_count + 1)
    previous_states = []
    for span_margins, bonus in zip(margins, bonuses, strict=True):
        repeated_totals = totals + bonus * (states < class_count)
        previous_states.append(np.where(repeated_totals > totals.max(), states, totals.argmax()))
        totals = np.maximum(repeated_totals, totals.max()) + np.append(span_margins, 0)

    path = np.empty(len(margins), np.intp)
    state = totals.argmax()
    for index in reversed(range(len(margins))):
        path[index] = state
        state = previous_states[index][state]
    return np.where(path < class_count, path, NO_CLASS)


def _split_overlaps(spans: FloatArray) -> FloatArray:
    """Move the boundaries of overlapping neighbours to the middle of their overlap."""
    starts, ends = spans.T.copy()
    middles = (ends[:-1] + starts[1:]) / 2
    ends[:-1] = np.minimum(ends[:-1], middles)
    starts[1:] = np.maximum(starts[1:], middles)
    boundaries = np.column_stack([starts, ends]).ravel()
    return np.maximum.accumulate(boundaries).reshape(-1, 2)
