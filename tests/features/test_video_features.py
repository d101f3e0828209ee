import numpy as np
import pytest
from builders import make_static_motion
from sklearn.decomposition import PCA

import actionbow as ab
from actionbow.features.body import normalize_vectors
from actionbow.features.video.cuboid_gradient import CuboidGradient, compute_gradient_descriptors, normalize_cuboids
from actionbow.features.video.detector import make_gabor_filters
from actionbow.features.video.interest_points import sample_points
from actionbow.features.video.orientation_bins import assign_bins, find_bins, get_bin_directions
from actionbow.features.video.sift3d import Sift3D, compute_sift_descriptors


@pytest.fixture(scope="module")
def cuboids(real_path):
    return np.load(real_path("../reference/cuboids.npz"))


@pytest.mark.parametrize("setting", "ab")
def test_the_detector_matches_the_original_program(cuboids, setting):
    sigma, tau, threshold, _ = cuboids[f"params_{setting}"]
    np.testing.assert_allclose(make_gabor_filters(tau), cuboids[f"gabor_{setting}"], atol=1e-12)
    assert np.array_equal(
        ab.detect_interest_points(cuboids["video"], sigma, tau, threshold), cuboids[f"points_{setting}"]
    )


def test_the_gradient_descriptor_matches_the_original_program(cuboids):
    blocks = CuboidGradient().extract_rows(cuboids["video"], cuboids["points_a"][cuboids["cuboid_index"]])
    assert np.array_equal(blocks, cuboids["cuboids"])
    np.testing.assert_allclose(
        compute_gradient_descriptors(normalize_cuboids(blocks).reshape(blocks.shape)), cuboids["descriptors"], atol=1e-6
    )


def test_sift_matches_the_original_program(real_path):
    reference = np.load(real_path("../reference/sift3d.npz"))
    np.testing.assert_allclose(get_bin_directions(), reference["face_centres"], atol=1e-9)
    actual = compute_sift_descriptors(reference["video"], reference["points"])
    assert np.vecdot(normalize_vectors(actual / 1), normalize_vectors(reference["descriptors"] / 1)).min() > 0.9995


def test_a_flash_is_found_where_it_happens():
    frames = np.zeros((30, 20, 24), np.uint8)
    frames[14, 8, 15] = 255
    # The odd filter has its largest response one frame before and after.
    assert ab.detect_interest_points(frames)[0].tolist() in ([13, 8, 15], [15, 8, 15])


@pytest.mark.parametrize("settings", [(1, 2, 2e-4), (2, 3, 1e-4), (0.5, 1.1, 1e-4)])
def test_the_chunk_size_changes_nothing(simulated_video, settings):
    frames = np.array(list(simulated_video.recordings[0].frames()))
    expected = ab.detect_interest_points(frames, *settings)
    assert len(expected) > 20
    for size in (1, 7, 40):
        assert np.array_equal(ab.detect_interest_points(frames, *settings, chunk_frames=size), expected)


def test_sift_of_a_ramp_points_along_it():
    frames = np.broadcast_to(np.arange(20, dtype=np.uint8) * 5, (20, 20, 20))
    nonzero_bins = np.flatnonzero(compute_sift_descriptors(frames, np.array([[10, 10, 10]])).reshape(80, 8).all(axis=1))
    assert len(nonzero_bins) == 3
    assert get_bin_directions()[nonzero_bins, 0] == pytest.approx(np.sort(get_bin_directions()[:, 0])[-3:])


def test_the_pca_from_scatter_matrices_is_the_pca_of_the_descriptors(simulated_video):
    videos = simulated_video.recordings[:2]
    feature = CuboidGradient(n_components=5).fit(videos)
    blocks = np.concatenate([rows for video in videos for _, rows in feature.iter_rows(video)])
    expected = PCA(5, svd_solver="full").fit_transform(
        compute_gradient_descriptors(normalize_cuboids(blocks).reshape(blocks.shape))
    )
    actual = np.concatenate([feature.describe(video).vectors for video in videos])
    np.testing.assert_allclose(np.abs(actual), np.abs(expected), atol=2e-3)


def test_a_video_is_decoded_once(simulated_video, monkeypatch):
    video, feature = simulated_video.recordings[7], Sift3D()
    first = feature.describe(video)
    monkeypatch.setattr(ab.Video, "frames", None)
    assert np.array_equal(feature.describe(video).vectors, first.vectors)


@pytest.mark.parametrize(
    ("shape", "cause"), [((12, 40, 40), "too short"), ((40, 5, 40), "too small"), ((40, 40, 40), "no motion")]
)
def test_unusable_videos_are_named(shape, cause):
    noise = np.random.default_rng(0).integers(100, 104, shape, dtype=np.uint8)
    with pytest.raises(ValueError, match=f"video 3: .*{cause}"):
        Sift3D().describe(ab.Video.from_frames(noise, 30, "video 3"))


def test_features_reject_the_other_kind_of_recording(simulated_video):
    with pytest.raises(TypeError, match="needs a Video"):
        ab.make_sequential_bow().fit([make_static_motion(), make_static_motion()], ["a", "b"])
    with pytest.raises(TypeError, match="needs a skeleton"):
        ab.make_bow().fit(simulated_video.recordings[:2], ["a", "b"])


def test_the_lookup_table_agrees_with_the_exact_bins():
    gradients = np.random.default_rng(0).integers(-40, 41, (5_000, 3)).astype(np.float32)
    weights = np.zeros((2, len(gradients), 80))
    for dense, assignments in zip(weights, [find_bins(gradients.T), assign_bins(gradients)], strict=True):
        np.put_along_axis(dense, assignments["bins"].astype(int), assignments["weights"], axis=1)
    assert np.abs(weights[0] - weights[1]).max(axis=1).mean() < 0.01


@pytest.mark.parametrize("batch_size", [1, 7, 100])
@pytest.mark.parametrize(("max_points", "stride"), [(100, 1), (99, 2), (25, 4), (24, 8)])
def test_subsampling_is_even_whatever_the_batch_size(batch_size, max_points, stride):
    indices = np.arange(100)
    batches = [(batch, -batch) for batch in np.split(indices, range(batch_size, 100, batch_size))]
    points, rows = sample_points(batches, max_points)
    assert points.tolist() == (-rows).tolist() == indices[::stride].tolist()


def test_a_long_video_is_described_at_a_bounded_number_of_points(simulated_video, monkeypatch):
    video = simulated_video.recordings[0]
    complete = Sift3D().describe(video)
    monkeypatch.setattr("actionbow.features.video.interest_points.MAX_POINTS", len(complete.times) - 1)
    assert np.array_equal(Sift3D().describe(video).vectors, complete.vectors[::2])
