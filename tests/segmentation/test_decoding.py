from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actionbow.segmentation.decoding import decode_windows
from actionbow.segmentation.proposer import pool_windows
from actionbow.segmentation.segments import Segment, fill_gaps, merge_segments
from actionbow.segmentation.suppression import select_disjoint_windows, suppress_overlaps

SCORED_WINDOWS = st.lists(
    st.tuples(st.floats(0, 10), st.floats(0.2, 5), st.floats(-0.5, 0.5, allow_subnormal=False)), max_size=7
)


def split_columns(rows):
    starts, lengths, margins = np.array(sorted(rows)).reshape(-1, 3).T
    return np.column_stack([starts, starts + lengths]), margins


@given(SCORED_WINDOWS)
def test_the_selection_equals_an_exhaustive_search(rows):
    windows, margins = split_columns(rows)
    lengths = windows[:, 1] - windows[:, 0]
    cores = windows + lengths[:, None] * [0.1, -0.1]
    subsets = (subset for size in range(len(rows) + 1) for subset in combinations(np.argsort(cores[:, 0]), size))
    disjoint = (list(subset) for subset in subsets if all(cores[a, 1] <= cores[b, 0] for a, b in pairwise(subset)))
    expected = max((margins * lengths)[subset].sum() for subset in disjoint)
    assert (margins * lengths)[select_disjoint_windows(windows, margins)].sum() == pytest.approx(expected)


@given(SCORED_WINDOWS)
def test_decoded_spans_are_ordered_and_disjoint(rows):
    windows, margins = split_columns(rows)
    _, spans, _ = decode_windows(windows, margins[:, None], 0.1)
    assert (np.diff(spans.ravel()) >= 0).all()


def test_two_good_halves_beat_a_worse_whole():
    windows = np.array([[0, 2.0], [0, 4], [2, 4]])
    assert select_disjoint_windows(windows, np.array([0.3, 0.2, 0.3])).tolist() == [0, 2]
    assert select_disjoint_windows(windows, np.array([0.3, 0.4, 0.3])).tolist() == [1]


def test_only_duplicates_are_suppressed():
    windows = np.array([[0, 2.0], [0, 4], [0.2, 2.2], [6, 7]])
    assert suppress_overlaps(windows, np.array([0.2, 0.1, 0.3, -0.1])).tolist() == [2, 1]


def test_a_weak_window_counts_only_beside_a_repetition():
    windows = np.array([[0, 2.0], [2, 4], [20, 22]])
    rows, _, _ = decode_windows(windows, np.array([[0.3], [-0.05], [-0.05]]), 0.1)
    assert rows.tolist() == [0, 1]


def test_each_stage_pools_only_its_frames():
    frames = np.repeat(np.eye(6, dtype=np.float32), 15, axis=0)  # one second of each unit vector
    parts = pool_windows(frames, np.array([[1.0, 5.0]]), (1, 2))[0, :36].reshape(6, 6)
    assert (parts > 0).tolist() == np.eye(6, dtype=bool).tolist()


def test_merging_and_filling():
    segments = [Segment(1, 2, "a", 0.9), Segment(2.5, 3, "a", 0.7), Segment(5, 6, "a", 1), Segment(6, 7, "b", 1)]
    assert merge_segments(segments) == [Segment(1, 3, "a", 0.7), *segments[2:]]
    assert [segment[:2] for segment in fill_gaps(segments, 0, 9)] == [(0, 2.25), (2.25, 4), (4, 6), (6, 9)]
