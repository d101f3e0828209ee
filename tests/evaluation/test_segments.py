import numpy as np
import pytest

from actionbow.evaluation.segments import compute_count_errors, compute_segment_f1, count_matches, find_labels_at

ACTUAL = [(0, 4, "a"), (5, 6, "b")]
PREDICTED = [(0, 2, "a"), (2, 4, "a"), (5, 8, "b"), (9, 10, "c")]


def test_an_annotated_segment_matches_only_once():
    assert count_matches(PREDICTED, ACTUAL, 0.5) == 1
    assert count_matches(PREDICTED, ACTUAL, 0.25) == 2
    assert count_matches([(0, 4, "b")], ACTUAL, 0.25) == 0


def test_f1_pools_the_recordings():
    assert compute_segment_f1([(PREDICTED, ACTUAL)], 0.25) == pytest.approx(2 * 2 / 6)
    assert compute_segment_f1([(PREDICTED, ACTUAL), ([], ACTUAL)], 0.25) == pytest.approx(2 * 2 / 8)


def test_count_errors_have_a_sign():
    assert compute_count_errors(PREDICTED[:2], ACTUAL) == {"a": 1, "b": -1}


def test_the_end_of_a_segment_is_exclusive():
    assert find_labels_at(ACTUAL, np.array([0, 3.9, 4, 5, 6])).tolist() == ["a", "a", None, "b", None]
