"""Measures that compare a predicted timeline with an annotated one.

A span is a row (start, end) in seconds. A segment is any tuple that begins with start, end and label.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching

from actionbow._utils.arrays import FloatArray, LabelArray

type Segments = Sequence[tuple[Any, ...]]


def get_spans(segments: Segments) -> FloatArray:
    """Return the start and end of each segment, of shape (segments, 2).

    Parameters
    ----------
    segments : sequence of (start, end, label, ...)
    """
    return np.array([segment[:2] for segment in segments], float).reshape(-1, 2)


def compute_overlaps(first: FloatArray, second: FloatArray) -> FloatArray:
    """Compute the intersection over union of all pairs of spans, of shape (n, m).

    Parameters
    ----------
    first : array of shape (n, 2)
    second : array of shape (m, 2)

    Examples
    --------
    >>> compute_overlaps(np.array([[0.0, 2]]), np.array([[1.0, 4], [0, 2], [5, 6]])).tolist()
    [[0.25, 1.0, 0.0]]
    """
    first_starts, first_ends = first.T[:, :, None]
    second_starts, second_ends = second.T
    intersections = np.minimum(first_ends, second_ends) - np.maximum(first_starts, second_starts)
    unions = np.maximum(first_ends, second_ends) - np.minimum(first_starts, second_starts)
    return intersections.clip(min=0) / unions


def count_matches(predicted: Segments, actual: Segments, min_overlap: float) -> int:
    """Count the pairs of segments with equal labels that overlap enough. No segment is in two pairs.

    Parameters
    ----------
    predicted, actual : sequences of (start, end, label, ...)
    min_overlap : float
        The smallest intersection over union, from 0 to 1.
    """
    if not predicted or not actual:
        return 0
    predicted_labels = np.array([segment[2] for segment in predicted])
    actual_labels = np.array([segment[2] for segment in actual])
    overlaps = compute_overlaps(get_spans(predicted), get_spans(actual))
    is_match = (overlaps >= min_overlap) & (predicted_labels[:, None] == actual_labels)
    partners = maximum_bipartite_matching(csr_array(is_match))
    return int((partners >= 0).sum())


def compute_segment_f1(timelines: Sequence[tuple[Segments, Segments]], min_overlap: float) -> float:
    """Compute 2 · matches / (predicted + actual segments), pooled over recordings. It lies between 0 and 1.

    Parameters
    ----------
    timelines : sequence of (predicted, actual)
        The segments of each recording.
    min_overlap : float
        See `count_matches`.
    """
    match_count = sum(count_matches(predicted, actual, min_overlap) for predicted, actual in timelines)
    segment_count = sum(len(predicted) + len(actual) for predicted, actual in timelines)
    return 2 * match_count / segment_count if segment_count else 1.0


def compute_count_errors(predicted: Segments, actual: Segments) -> dict[Any, int]:
    """Compute the predicted minus the actual number of segments, for each label that occurs in either.

    Parameters
    ----------
    predicted, actual : sequences of (start, end, label, ...)
    """
    errors = Counter(segment[2] for segment in predicted)
    errors.subtract(segment[2] for segment in actual)
    return dict(errors)


def find_labels_at(segments: Segments, times: FloatArray) -> LabelArray:
    """Return the label at each time, or None outside all segments, as an object array of shape (times,).

    Parameters
    ----------
    segments : sequence of (start, end, label, ...)
        `end` is exclusive.
    times : array of shape (times,)
        In seconds, ascending.
    """
    labels = np.full(len(times), None, object)
    for start, end, label, *_ in segments:
        first, after = np.searchsorted(times, (start, end))
        labels[first:after] = label
    return labels
