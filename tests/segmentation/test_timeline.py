from copy import replace
from pathlib import Path

import numpy as np
import pytest

import actionbow as ab
from actionbow.evaluation.segments import compute_segment_f1, get_spans
from actionbow.recordings.montage import join_motions
from actionbow.segmentation.timeline import compute_frame_labels


def list_labels(segments):
    return [segment[2] for segment in segments]


def test_known_actions_are_found_and_the_rest_left_out(timeline_model, long_recording):
    motion, expected = long_recording
    assert compute_segment_f1([(ab.timeline(timeline_model, motion), expected)], 0.5) == 1
    assert ab.timeline(timeline_model, motion.with_positions(motion.positions[[0] * 300])) == []


@pytest.mark.parametrize("pause_probability", [0, 1])
@pytest.mark.parametrize("label", ["throwing", "jumping jacks"])
def test_each_repetition_is_one_segment(simulated, timeline_model, label, pause_probability):
    clips = [simulated.get_example(label, 9)] * 6
    motion, _ = join_motions(clips, 1, np.random.default_rng(0), pause_probability)
    segments = ab.timeline(timeline_model, motion)
    assert list_labels(segments) == [label] * 6
    if not pause_probability:
        (merged,) = ab.timeline(timeline_model, motion, merge=True)
        assert (merged.start, merged.end) == (segments[0].start, segments[-1].end)


def test_times_are_on_the_clock_of_the_recording(timeline_model, long_recording):
    motion, _ = long_recording
    later = ab.Motion(motion.positions, motion.joints, motion.fps, start_time=1_000)
    expected = get_spans(ab.timeline(timeline_model, motion)) + 1_000
    assert get_spans(ab.timeline(timeline_model, later)) == pytest.approx(expected, abs=0.05)


def test_sections_give_the_same_timeline(timeline_model, long_recording, monkeypatch):
    motion, _ = long_recording
    expected = ab.timeline(timeline_model, motion)
    monkeypatch.setattr("actionbow.segmentation.timeline._SECTION_LENGTH", 9.6)
    assert compute_segment_f1([(ab.timeline(timeline_model, motion), expected)], 0.8) == 1


def test_a_gap_gets_no_segment(timeline_model, long_recording):
    motion, expected = long_recording
    positions = motion.positions.copy()
    positions[round(expected[1][0] * motion.fps) : round(expected[1][1] * motion.fps)] = np.nan
    segments = ab.timeline(timeline_model, motion.with_positions(positions))
    assert list_labels(segments) == ["throwing", "jumping jacks", "throwing"]
    assert ab.timeline(timeline_model, motion.with_positions(positions * np.nan)) == []


@pytest.mark.parametrize("frame_count", [1, 2, 9])
def test_a_few_frames_hold_no_action(timeline_model, long_recording, frame_count):
    motion, _ = long_recording
    assert ab.timeline(timeline_model, motion.with_positions(motion.positions[:frame_count])) == []


def test_unnamed_2d_points_of_two_people(simulated):
    def convert_motion(motion):
        flat = motion.positions[:, ::2, :2]
        names = [f"person{person}/point{index}" for person in (1, 2) for index in range(flat.shape[1])]
        return ab.Motion(np.hstack([flat, flat[::-1] + np.array([1.5, 0])]), names, motion.fps)

    labels = ["jumping jacks", "bending"]
    data = simulated.select(np.isin(simulated.labels, labels) & (simulated.groups <= 4))
    model = ab.train(replace(data, recordings=map(convert_motion, data.recordings)))
    clips = [convert_motion(simulated.get_example(label, 9)) for label in labels]
    motion, _ = join_motions(clips, 2, np.random.default_rng(0))
    assert list_labels(ab.timeline(model, motion)) == labels


def test_every_frame_gets_a_label_if_every_training_frame_had_one(two_phase_data, two_phase_model):
    test = two_phase_data.select(two_phase_data.groups == 4)
    motion = test.origins[0].recording
    expected = [(*origin[1:], label) for origin, label in zip(test.origins, test.labels, strict=True)]
    segments = ab.timeline(two_phase_model, motion)
    labels = compute_frame_labels(motion, segments)
    assert None not in labels.tolist()
    assert (labels == compute_frame_labels(motion, expected)).mean() > 0.9
    assert list_labels(segments) == list_labels(expected)


def test_a_model_without_a_detector_says_so(simulated):
    model = ab.ActionClassifier().fit(simulated.recordings[:4], simulated.labels[:4])
    with pytest.raises(ValueError, match="has not learnt timelines"):
        ab.timeline(model, simulated.recordings[0])


def test_a_version_1_model_finds_its_classes():
    model = ab.load_model(Path(__file__).parents[1] / "models/released/skeleton-1.model")
    names = [f"{side}_{joint}" for side in ("left", "right") for joint in ("shoulder", "elbow", "wrist")]
    positions = np.tile([(side * 0.2, 1.5 - 0.3 * i, 0.05 * i) for side in (1, -1) for i in range(3)], (360, 1, 1))
    for first, frequency in ((90, 2), (240, 2 / 3)):
        positions[first : first + 45, 2, 2] += 0.2 * np.sin(2 * np.pi * frequency * np.arange(45) / 30)
    segments = ab.timeline(model, ab.Motion(positions, names, 30))
    assert compute_segment_f1([(segments, [(3, 4.5, "fast"), (8, 9.5, "slow")])], 0.5) == 1


def test_video(simulated_video):
    is_selected = (simulated_video.groups < 4) & np.isin(simulated_video.labels, ["punching", "jumping in place"])
    model = ab.train(simulated_video.select(is_selected))
    frames = np.array(list(simulated_video.get_example("punching", 5).frames()))
    video = ab.Video.from_frames(np.pad(frames, [(60, 60), (0, 0), (0, 0)], "edge"), 30, start_time=12)
    assert compute_segment_f1([(ab.timeline(model, video), [(14, 14 + len(frames) / 30, "punching")])], 0.5) == 1
