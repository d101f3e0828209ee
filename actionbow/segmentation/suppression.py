"""Reducing many scored, overlapping windows to a few.

Throughout, `windows` has shape (windows, 2) and is sorted by start, and a margin is a score minus its threshold.
"""

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.evaluation.segments import compute_overlaps

# Windows do not conflict in this fraction of their length at either end, because their boundaries are approximate.
_BOUNDARY_TOLERANCE = 0.1
# Two windows with a larger intersection over union are estimates of the same action.
_DUPLICATE_OVERLAP = 0.55


def select_disjoint_windows(windows: FloatArray, margins: FloatArray) -> IntArray:
    """Select the disjoint windows with the largest sum of margin × length (weighted interval scheduling).

    Parameters
    ----------
    windows : array of shape (windows, 2)
    margins : array of shape (windows,)

    Returns
    -------
    integer array
        The indices of the selected windows, in order of time.
    """
    lengths = windows[:, 1] - windows[:, 0]
    starts = windows[:, 0] + _BOUNDARY_TOLERANCE * lengths
    ends = windows[:, 1] - _BOUNDARY_TOLERANCE * lengths
    candidates = np.flatnonzero(margins > 0)
    candidates = candidates[np.argsort(ends[candidates], kind="stable")]
    gains = (margins * lengths)[candidates].tolist()
    # For each candidate, the number of candidates that end before it starts.
    earlier_counts = np.searchsorted(ends[candidates], starts[candidates], side="right").tolist()

    best_totals = [0.0]  # best_totals[n] uses only the first n candidates
    for gain, earlier_count in zip(gains, earlier_counts, strict=True):
        best_totals.append(max(best_totals[-1], best_totals[earlier_count] + gain))

    selected, count = [], len(candidates)
    while count:
        if best_totals[count] == best_totals[count - 1]:
            count -= 1
        else:
            selected.append(count - 1)
            count = earlier_counts[count - 1]
    return candidates[selected[::-1]]


def suppress_overlaps(windows: FloatArray, margins: FloatArray, max_overlap: float = _DUPLICATE_OVERLAP) -> IntArray:
    """Select windows from the largest positive margin down, skipping any that overlap a selected one too much.

    Parameters
    ----------
    windows : array of shape (windows, 2)
    margins : array of shape (windows,)
    max_overlap : float
        The largest intersection over union of two selected windows.

    Returns
    -------
    integer array
        The indices of the selected windows.
    """
    starts = windows[:, 0].copy()
    is_available = margins > 0
    selected = []
    for index in np.argsort(-margins, kind="stable")[: is_available.sum()].tolist():
        if is_available[index]:
            selected.append(index)
            is_available[_find_overlapping(windows, starts, index, max_overlap)] = False
    return np.array(selected, np.intp)


def compute_mean_windows(
    windows: FloatArray, margins: FloatArray, class_indices: IntArray, selected: IntArray
) -> FloatArray:
    """Refine each selected window to the weighted mean of its duplicates of the same class.

    Parameters
    ----------
    windows : array of shape (windows, 2)
    margins, class_indices : arrays of shape (windows,)
    selected : integer array
        Indices of windows with a positive margin.

    Returns
    -------
    array of shape (selected, 2)
    """
    starts = windows[:, 0].copy()
    refined = np.empty((len(selected), 2))
    for row, index in enumerate(selected.tolist()):
        duplicates = _find_overlapping(windows, starts, index, _DUPLICATE_OVERLAP)
        duplicates = duplicates[class_indices[duplicates] == class_indices[index]]
        weights = margins[duplicates].clip(min=0).astype(float) ** 2
        refined[row] = weights @ windows[duplicates] / weights.sum()
    return refined


def _find_overlapping(windows: FloatArray, starts: FloatArray, index: int, min_overlap: float) -> IntArray:
    start, end = windows[index]
    # With an earlier start, the union is too long for that overlap.
    first, after = starts.searchsorted((end - (end - start) / min_overlap, end))
    overlaps = compute_overlaps(windows[index : index + 1], windows[first:after])[0]
    return first + np.flatnonzero(overlaps > min_overlap)
