import pickle

import numpy as np
import pytest

import actionbow as ab
from actionbow.evaluation.segments import compute_segment_f1, get_spans


def run_stream(stream, frames):
    return [segment for frame in frames for segment in stream.update(frame)] + stream.flush()


def test_the_stream_agrees_with_the_timeline_within_its_delay(timeline_model, long_recording):
    motion, _ = long_recording
    stream = ab.StreamClassifier(timeline_model, joints=motion.joints, fps=30)
    reused_array, segments = np.empty(motion.positions.shape[1:]), []
    for positions in motion.positions:
        reused_array[:] = positions
        for segment in stream.update(reused_array):
            stated_delay = 0.6 + 0.3 * (segment.end - segment.start)
            assert stated_delay <= stream.time - segment.end < stated_delay + stream.search_interval + 0.3
            segments.append(segment)
    assert len(segments) == 3
    assert compute_segment_f1([(segments + stream.flush(), ab.timeline(timeline_model, motion))], 0.75) == 1
    assert stream.flush() == []


def test_missing_frames_and_invalid_frames(timeline_model, long_recording):
    motion, expected = long_recording
    stream = ab.StreamClassifier(timeline_model, motion.joints, 30, start_time=50)
    frames = list(motion.positions[: round(30 * expected[0][1]) + 30])
    for index in range(5, len(frames), 9):
        frames[index] = (None, np.zeros_like(frames[0]), frames[0] * np.nan)[index // 9 % 3]
    for frame, message in ((frames[0][:, :2], r"\(15, 2\), expected \(15, 3\)"), ("x", "must be numbers")):
        with pytest.raises(ValueError, match=message):
            stream.update(frame)
    for offset in (50, 50 + len(frames) / 30):  # the stream goes on after a flush
        start, end, label = expected[0]
        assert compute_segment_f1([(run_stream(stream, frames), [(start + offset, end + offset, label)])], 0.5) == 1


def test_memory_is_constant(timeline_model, long_recording):
    stream, sizes = ab.StreamClassifier(timeline_model, long_recording[0].joints, 30), []
    for _ in range(2):
        assert not any(stream.update(None) for _ in range(900))
        sizes.append(len(pickle.dumps(stream)))
    assert sizes[1] == pytest.approx(sizes[0], abs=100)


def test_unknown_joints_are_refused_at_once(timeline_model):
    with pytest.raises(ValueError, match="has none of the model's joints"):
        ab.StreamClassifier(timeline_model, ["a", "b"], 30)


def test_a_stream_of_frame_labels_has_no_gaps(two_phase_data, two_phase_model):
    motion = two_phase_data.origins[-1].recording
    segments = run_stream(ab.StreamClassifier(two_phase_model, motion.joints, 30), motion.positions)
    starts, ends = get_spans(segments).T
    assert [0, *ends] == pytest.approx([*starts, motion.duration])
    assert compute_segment_f1([(segments, ab.timeline(two_phase_model, motion))], 0.5) == 1
