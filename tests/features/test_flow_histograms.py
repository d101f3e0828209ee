"""`FlowHistograms` and its steps, on simulated clips."""

import tracemalloc

import cv2
import numpy as np
import pytest

import actionbow as ab
from actionbow.features.video import flow
from actionbow.features.video.camera import estimate_camera_motion
from actionbow.features.video.cells import compute_cell_histograms, compute_orientation_histograms, iter_step_ranges
from actionbow.features.video.flow import DEFAULT_LAYOUTS, FlowHistograms, check_video
from actionbow.features.video.framing import compute_crop, iter_framed_pairs
from actionbow.features.video.volumes import compute_speeds, extract_rows, mirror_rows, sample_origins

FINE, COARSE = DEFAULT_LAYOUTS


def make_texture(height, width):
    values = np.random.default_rng(0).integers(120, 220, (height // 6, width // 6), dtype=np.uint8)
    return cv2.resize(values, (width, height), interpolation=cv2.INTER_CUBIC)


def make_square_frames(frame_count=20):
    """A dark square of 16 pixels that oscillates within rows 40-56 and columns 24-56 of a 128 × 128 texture."""
    frames = np.repeat(make_texture(128, 128)[None], frame_count, axis=0)
    for index, frame in enumerate(frames):
        left = 24 + 2 * abs(index % 16 - 8)
        frame[40:56, left : left + 16] = 20
    return frames


def make_half_size_video(video, top, left, pan_amplitude):
    """Paste a clip into a texture of twice its size, and move the camera by up to `pan_amplitude` pixels."""
    height, width = video.shape
    scene = make_texture(4 * height, 4 * width)
    frames = []
    for index, frame in enumerate(video.frames(15)):
        scene[height : 2 * height, width : 2 * width] = frame
        y = height - top + round(pan_amplitude * np.sin(index / 7))
        x = width - left + round(pan_amplitude * np.cos(index / 5))
        frames.append(scene[y : y + 2 * height, x : x + 2 * width].copy())
    return ab.Video.from_frames(frames, 15)


@pytest.fixture(scope="module")
def model(simulated_video):
    train = simulated_video.select(simulated_video.groups <= 3)
    return ab.ActionClassifier().fit(train.recordings, train.labels, train.groups)


@pytest.fixture(scope="module")
def held_out(simulated_video):
    return simulated_video.select(simulated_video.groups == 4)


@pytest.mark.parametrize(
    ("top", "left", "pan_amplitude"), [(40, 36, 0), (75, 3, 0), (20, 55, 12)], ids=["centred", "off centre", "panning"]
)
def test_actors_at_half_size_are_classified(model, held_out, top, left, pan_amplitude):
    videos = [make_half_size_video(video, top, left, pan_amplitude) for video in held_out.recordings]
    assert model.predict(videos).tolist() == held_out.labels.tolist()


def test_windows_of_a_long_video_score_like_clips(model, held_out):
    clip = held_out.recordings[1]
    frames = np.array(list(clip.frames()))
    video = ab.Video.from_frames(np.concatenate([frames[[0] * 60], frames, frames[[-1] * 60]]), clip.fps)
    windows = np.array([[0, 1], [2, 2 + clip.duration]])
    static, action = model.encoder_.transform(model.feature_.iter_window_batches(video, windows))
    assert not static.any()
    actual, expected = model.classifier_.compute_scores([action, model.transform([clip])[0]])
    np.testing.assert_allclose(actual, expected, atol=0.1)


def test_the_mirrored_view_approximates_the_flipped_video(model, held_out):
    clip = held_out.recordings[3]
    flipped = ab.Video.from_frames(np.array(list(clip.frames()))[..., ::-1], clip.fps)
    (original, mirrored), (expected, _) = model.encoder_.split_views(model.transform([clip, flipped]))
    assert np.linalg.norm(mirrored - expected) < 0.7 * np.linalg.norm(original - expected)


@pytest.mark.parametrize("layout", DEFAULT_LAYOUTS, ids=lambda layout: layout.name)
def test_mirrored_rows_equal_the_rows_of_mirrored_flow(layout):
    size = 8 * layout.shape[1]
    frame = make_texture(size, size)
    velocities = np.random.default_rng(0).normal(size=(size, size, 2)).astype(np.float32)
    velocities[:, ::4] = velocities[:, 3::4] = 0  # the median of the sampled columns is 0 in both views
    flipped_velocities = velocities[:, ::-1] * np.array([-1, 1], np.float32)
    rows, expected = (
        extract_rows([compute_cell_histograms(*step)], layout, np.zeros((1, 3), int))
        for step in ((frame, velocities), (frame[:, ::-1], flipped_velocities))
    )
    np.testing.assert_allclose(mirror_rows(rows, layout), expected, atol=2e-3)


def test_a_vector_is_split_between_the_two_nearest_bins():
    angle = np.radians(45 + 45 / 4)
    x, y = (np.full((8, 8), 2 * component, np.float32) for component in (np.cos(angle), np.sin(angle)))
    np.testing.assert_allclose(compute_orientation_histograms(x, y)[0, 0], [0, 1.5, 0.5, 0, 0, 0, 0, 0], atol=0.01)


def test_camera_motion_is_recovered_despite_a_moving_actor():
    frame, next_frame = make_square_frames(2)
    expected = cv2.getRotationMatrix2D((50, 70), angle=1.5, scale=1.02) + np.array([[0, 0, 2], [0, 0, -1]])
    next_frame = cv2.warpAffine(next_frame, expected, (128, 128), borderMode=cv2.BORDER_REFLECT).astype(np.uint8)
    actual = estimate_camera_motion(frame, next_frame)
    assert actual is not None
    corners = np.array([[0, 0, 1], [127, 127, 1]]).T
    np.testing.assert_allclose(actual[:2] @ corners, expected @ corners, atol=0.3)


def test_an_actor_on_a_plain_background_is_not_taken_for_camera_motion():
    frames = np.tile(np.linspace(0, 250, 128).astype(np.uint8), (2, 128, 1))
    frames[0, 40:88, 40:76] = frames[1, 40:88, 43:79] = make_texture(48, 36)
    assert estimate_camera_motion(*frames) is None


def test_the_crop_contains_the_differences_with_a_margin_and_ignores_a_scene_cut():
    row_profiles, column_profiles = np.zeros((2, 61, 100))
    assert compute_crop(row_profiles, column_profiles, 3) == (0, 0, 1)
    row_profiles[:, 20:70], column_profiles[:, 85:95] = 1, 5
    size = 0.5 * 0.96 * 1.2
    expected = 0.45 - size / 2, 1 - size, size
    assert compute_crop(row_profiles, column_profiles, 3) == pytest.approx(expected, abs=1e-4)
    assert compute_crop(row_profiles, column_profiles, 1) == (0, 0, 1)
    row_profiles[30] = column_profiles[30] = 1_000
    assert compute_crop(row_profiles, column_profiles, 3) == pytest.approx(expected, abs=0.02)


def test_the_crop_follows_an_actor_who_changes_position():
    frames = make_square_frames(50)
    frames = np.concatenate([frames, frames[:, ::-1, ::-1]])
    pairs = list(iter_framed_pairs(frames, (128, 128), max_zoom=3, stabilize=False))
    assert len(pairs) == 99
    for frame, _ in (pairs[5], pairs[-5]):
        assert np.sqrt((frame < 70).sum()) == pytest.approx(3 * 16, rel=0.1)


@pytest.mark.parametrize("stride", [1, 5])
def test_volumes_are_read_correctly_across_chunks(stride):
    steps = np.random.default_rng(0).random((150, 9, 10, 4, 8), np.float32)
    speeds = compute_speeds(iter(steps), COARSE, stride)
    expected_speeds = [8 * steps[t : t + 10, 1:9, 2:10, 0].mean() for t in range(0, 141, stride)]
    np.testing.assert_allclose(speeds[:, 1, 2], expected_speeds, rtol=1e-5)

    origins = np.array([[0, 0, 0], [63, 1, 2], [64, 6, 7], [144, 3, 0]])
    rows = extract_rows(iter(steps), FINE, origins)
    for index, (t, y, x) in enumerate(origins):
        tiles = steps[t : t + 6, y : y + 3, x : x + 3, 2].reshape(3, 2, -1).mean(axis=1)
        np.testing.assert_allclose(rows[2, index] ** 2, tiles.ravel() / (tiles.sum() + 2.7), rtol=1e-4)


def test_volumes_are_sampled_in_proportion_to_their_speed():
    speeds = np.array([1.0, 0.0, 3.0]).reshape(3, 1, 1)
    origins = sample_origins(speeds, 100, min_speed=0, exponent=1, candidate_count=300)
    assert origins[:, 0].tolist() == [0] * 25 + [2] * 75


def test_step_ranges_may_overlap_skip_steps_and_pass_the_end():
    ranges = [(0, 4), (1, 3), (2, 2), (7, 9), (8, 20), (15, 20)]
    actual = [np.ravel(steps).tolist() for steps in iter_step_ranges(np.arange(10.0)[:, None], ranges)]
    assert actual == [[0, 1, 2, 3], [1, 2], [2], [7, 8], [8, 9], [9]]


def measure_peak_bytes(function, *args):
    tracemalloc.start()
    try:
        function(*args)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("use_windows", [False, True], ids=["whole clip", "windows"])
def test_memory_does_not_grow_with_the_duration(model, monkeypatch, use_windows):
    def iter_random_cells(video, settings):
        generator = np.random.default_rng(0)
        return (generator.random((16, 9, 4, 8), np.float32) for _ in range(round(15 * video.duration)))

    def describe_video(duration):
        video = ab.Video.from_frames(np.zeros((duration, 1, 1), np.uint8), 1)
        if use_windows:
            windows = np.array([[0, 2], [duration / 2, duration / 2 + 2], [duration - 2, duration]])
            return list(model.feature_.iter_window_batches(video, windows))
        return model.feature_.describe(video)

    # Optical flow of minutes of video is too slow for a test. 240 s of these cells are 66 MB.
    monkeypatch.setattr(flow, "iter_cell_histograms", iter_random_cells)
    assert measure_peak_bytes(describe_video, 240) < measure_peak_bytes(describe_video, 30) + 1e6


def test_framing_memory_does_not_grow_with_the_frame_count():
    def count_pairs(frame_count):
        frames = (np.full((128, 128), index % 256, np.uint8) for index in range(frame_count))
        assert sum(1 for _ in iter_framed_pairs(frames, (32, 32), max_zoom=3, stabilize=True)) == frame_count - 1

    assert measure_peak_bytes(count_pairs, 400) < 1.2 * measure_peak_bytes(count_pairs, 80)


@pytest.mark.parametrize(
    ("frame_indices", "fps", "message"),
    [([0] * 10, 15, "shows no motion"), ([0], 15, "is too short"), ([0, 1] * 301, 1, "limit for one action is 600 s")],
)
def test_unusable_videos_are_rejected(frame_indices, fps, message):
    with pytest.raises(ValueError, match=f"clip.mp4: .*{message}"):
        check_video(ab.Video.from_frames(make_square_frames(2)[frame_indices], fps, "clip.mp4"))


@pytest.mark.parametrize("shape", [(2, 128, 128), (20, 60, 1), (20, 2, 128)])
def test_very_short_and_very_narrow_videos_are_described(model, shape):
    frame_count, height, width = shape
    frames = np.roll(make_square_frames(), (-40, -28), axis=(1, 2))[:frame_count, :height, :width]
    video = ab.Video.from_frames(frames, 15)
    (descriptors,) = model.feature_.iter_window_batches(video, np.array([[0, video.duration]]))
    assert descriptors.vectors.shape == (1_024, 8 * 42)


@pytest.mark.parametrize("parameters", [{"max_zoom": 0.5}, {"n_components": 500}, {"layouts": [FINE, FINE]}], ids=str)
def test_invalid_parameters_are_named(parameters):
    with pytest.raises(ValueError, match=next(iter(parameters))):
        FlowHistograms(**parameters).fit([ab.Video.from_frames(make_square_frames(), 15)])
