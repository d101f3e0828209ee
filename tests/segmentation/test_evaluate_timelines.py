import base64
import re
from copy import replace

import numpy as np
import pytest

import actionbow as ab
from actionbow.datasets.dataset import Origin
from actionbow.reporting.page import Page
from actionbow.segmentation.segments import Segment
from actionbow.workflows.evaluate_timelines import (
    Comparison,
    TimelineEvaluation,
    _split_blocks,
    display_timeline_evaluation,
    evaluate_timelines,
)


@pytest.fixture
def ten_seconds():
    return ab.Motion(np.zeros((100, 1, 2)), ["point"], 10, start_time=100)


def test_scores_of_a_constructed_timeline(ten_seconds, simulated):
    actual = [Segment(100, 104, "a", 1), Segment(105, 106, "b", 1)]
    predicted = [Segment(100, 102, "a", 1), Segment(102, 104, "a", 1), Segment(105, 108, "b", 1)]
    evaluation = TimelineEvaluation([Comparison(ten_seconds, actual, predicted)], "One block.")
    assert evaluation.scores == pytest.approx({"f1_25": 0.8, "f1_50": 0.4, "frame_accuracy": 80, "count_error": 0.5})
    outputs = []
    display_timeline_evaluation(Page(simulated, outputs=outputs), evaluation)
    svg = re.search(r"svg\+xml;base64,([^\"]+)", outputs[-1][0])[1]
    assert "a × 2 of 1" in base64.b64decode(svg).decode()


def test_training_blocks_keep_a_margin_from_the_test_block(ten_seconds):
    origins = [Origin(ten_seconds, 100 + start, 100.8 + start) for start in range(10)]
    blocks = _split_blocks(origins, [index in (4, 5) for index in range(10)])
    assert [positions for _, positions in blocks] == [[0, 1, 2], [4, 5], [7, 8, 9]]
    spans = np.array([(block.start_time, block.start_time + block.duration) for block, _ in blocks])
    assert spans - 100 == pytest.approx(np.array([(0, 2.9), (3.9, 5.9), (6.9, 10)]))


def test_one_long_recording_is_tested_in_blocks(two_phase_data):
    data = two_phase_data.select(two_phase_data.groups == 1)
    evaluation = evaluate_timelines(replace(data, groups=np.arange(len(data)) * 2 // len(data)))
    assert "contiguous blocks" in evaluation.format_summary()
    assert sum(len(item.actual) for item in evaluation.comparisons) == len(data)
    assert evaluation.scores["frame_accuracy"] > 80


def test_untrimmed_utkinect(real_dataset):
    assert evaluate_timelines(real_dataset("utkinect")).scores["f1_50"] > 0.73
