"""The segments of a timeline, and operations on lists of them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

# A shorter gap between two segments of one label is a boundary error rather than a pause.
MAX_MERGED_GAP = 1.0  # seconds


class Segment(NamedTuple):
    """One occurrence of an action.

    Attributes
    ----------
    start, end : float
        Seconds on the recording's clock. `end` is exclusive.
    label : str or int
    probability : float
        The probability of `label` against the other labels.
    """

    start: float
    end: float
    label: Any
    probability: float


def merge_segments(segments: Sequence[Segment], max_gap: float = MAX_MERGED_GAP) -> list[Segment]:
    """Join consecutive segments that have the same label. The result has the smallest of their probabilities.

    Parameters
    ----------
    segments : sequence of Segment
        In order of time.
    max_gap : float
        The longest time between two segments that are joined, in seconds.
    """
    merged = list(segments[:1])
    for segment in segments[1:]:
        previous = merged[-1]
        if segment.label == previous.label and segment.start - previous.end <= max_gap:
            probability = min(previous.probability, segment.probability)
            merged[-1] = previous._replace(end=segment.end, probability=probability)
        else:
            merged.append(segment)
    return merged


def fill_gaps(segments: Sequence[Segment], start: float, end: float) -> list[Segment]:
    """Extend segments until they cover a time interval. Neighbours meet in the middle of their gap.

    Parameters
    ----------
    segments : sequence of Segment
        In order of time.
    start, end : float
        In seconds.
    """
    middles = [(previous.end + segment.start) / 2 for previous, segment in pairwise(segments)]
    spans = pairwise([start, *middles, end])
    return [segment._replace(start=span[0], end=span[1]) for segment, span in zip(segments, spans, strict=False)]
