import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.cluster import AffinityPropagation, KMeans
from sklearn.datasets import make_blobs
from threadpoolctl import threadpool_limits

import actionbow as ab
from actionbow.codebook import indices
from actionbow.codebook.affinity import find_exemplars
from actionbow.codebook.assignment import assign_words, find_nearest, iter_assignments, update_assignment
from actionbow.codebook.criteria import CRITERIA
from actionbow.codebook.kmeans import PAPER_SIZES
from actionbow.codebook.smrs import find_representatives
from actionbow.features.skeleton.joint_angles import JointAngles


@pytest.fixture(scope="module")
def frames(simulated):
    return np.concatenate([JointAngles().describe(motion).vectors for motion in simulated.split()[0].recordings])


def compute_inertia(vectors, centres):
    return cdist(vectors, centres, "sqeuclidean").min(axis=1).sum()


@pytest.mark.parametrize("noisy", [False, True])
def test_inertia_is_within_two_percent_of_scikit_learn(frames, noisy):
    rng = np.random.default_rng(0)
    spread = np.where(rng.random((len(frames), 1)) < 0.01, 2, 0.1)
    vectors = (frames + noisy * spread * rng.normal(size=frames.shape)).astype(np.float32)
    codebooks = ab.sweep_codebooks(vectors, PAPER_SIZES)
    assert [len(centres) for centres in codebooks.values()] == list(codebooks) == list(PAPER_SIZES)
    assert len(codebooks) == 94
    for size in (1, 4, 10, 25, 105):
        with threadpool_limits(1):
            expected = KMeans(size, n_init=3, random_state=0).fit(vectors).inertia_
        assert compute_inertia(vectors, codebooks[size]) < 1.02 * expected


def test_the_seed_decides_and_the_thread_count_does_not(frames):
    with threadpool_limits(1):
        single_threaded = ab.sweep_codebooks(frames, [40], 3)[40]
    assert np.array_equal(single_threaded, ab.sweep_codebooks(frames, [40], 3)[40])
    assert not np.array_equal(single_threaded, ab.sweep_codebooks(frames, [40], 4)[40])


def test_repeated_vectors_far_from_zero():
    distinct = 1e6 + np.eye(3)
    vectors = np.repeat(distinct, 6000, axis=0)
    for size, centres in ab.sweep_codebooks(vectors, [3, 5]).items():
        assert len(centres) == size
        np.testing.assert_allclose(centres[assign_words(distinct, centres)], distinct, rtol=0, atol=1e-3)


@pytest.mark.parametrize(
    ("vectors", "sizes", "cause"),
    [(np.eye(4), [5], "5 words from 4 frames"), (np.eye(4), [0], "whole number"), ([[np.nan]], [1], "NaN")],
)
def test_impossible_requests(vectors, sizes, cause):
    with pytest.raises(ValueError, match=cause):
        ab.sweep_codebooks(vectors, sizes)


def test_the_codebook_of_a_size_does_not_depend_on_the_other_sizes(frames):
    codebooks = ab.sweep_codebooks(frames[::3], [3, 17, 33, 35, 50, 77, 400])
    for size in (3, 17, 33, 77):
        assert np.array_equal(ab.sweep_codebooks(frames[::3], [size])[size], codebooks[size])


def test_incremental_and_shared_searches_match_a_full_search():
    rng = np.random.default_rng(0)
    vectors, centres = rng.normal(size=(700, 4)).astype(np.float32), rng.normal(size=(30, 4)).astype(np.float32)
    assignment, codebooks = find_nearest(vectors, centres), []
    for fraction in (0, 0.1, 0.2, 0.1, 1, 0.1):
        has_moved = rng.random(30) < fraction
        centres = centres + has_moved[:, None] * rng.normal(size=(30, 4)).astype(np.float32)
        assignment = update_assignment(vectors, centres, assignment, has_moved)
        assert np.array_equal(assignment.indices, cdist(vectors, centres).argmin(axis=1))
        codebooks.append(rng.permutation(centres)[rng.integers(5) :])
    codebooks += [vectors[:450], np.tile(centres, (2, 1))]
    for actual, centres in zip(iter_assignments(vectors, codebooks), codebooks, strict=True):
        distances = cdist(vectors, centres, "sqeuclidean")
        assert np.array_equal(actual.indices, distances.argmin(axis=1))
        np.testing.assert_allclose(actual.scores + np.vecdot(vectors, vectors), distances.min(axis=1), atol=1e-4)


def test_indices_match_scikit_learn():
    vectors = make_blobs(400, 5, centers=6, cluster_std=3, random_state=0)[0]
    vectors -= vectors.mean(axis=0)
    model = KMeans(4, tol=0, random_state=0).fit(vectors)
    partition = indices.build_partition(
        model.labels_, model.transform(vectors).min(axis=1) ** 2, model.cluster_centers_
    )
    expected = metrics.calinski_harabasz_score(vectors, model.labels_)
    assert indices.compute_calinski_harabasz(partition) == pytest.approx(expected)
    expected = metrics.davies_bouldin_score(vectors, model.labels_)
    assert indices.compute_davies_bouldin(partition) == pytest.approx(expected)


def test_affinity_propagation_matches_scikit_learn():
    vectors = make_blobs(400, 5, centers=6, cluster_std=3, random_state=0)[0]
    expected = AffinityPropagation(damping=0.85, max_iter=600, convergence_iter=30, random_state=0).fit(vectors)
    exemplars, cluster_indices = find_exemplars(vectors)
    assert exemplars.tolist() == expected.cluster_centers_indices_.tolist()
    assert cluster_indices.tolist() == expected.labels_.tolist()


def test_the_two_gap_rules():
    gaps, errors = np.array([0, 1, 0.9, 1.95, 2]), np.full(5, 0.1)
    assert (indices.choose_by_gap(gaps, errors, "first"), indices.choose_by_gap(gaps, errors, "global")) == (1, 3)


@pytest.mark.parametrize("method", CRITERIA)
@pytest.mark.parametrize("planted", [4, 9])
def test_every_criterion_finds_planted_clusters(method, planted):
    vectors, _, truth = make_blobs(450, 12, centers=planted, cluster_std=0.4, random_state=2, return_centers=True)
    choice = ab.select_codebook_size(vectors, method)
    assert choice.size == planted
    assert len(set(cdist(choice.centres, truth).argmin(axis=1))) == planted
    assert choice.evidence["score"].notna().all()


def test_affinity_propagation_must_converge(frames):
    with pytest.raises(RuntimeError, match="did not converge"):
        ab.select_codebook_size(frames, "affinity_propagation", sample_size=200, max_iter=20)


@pytest.mark.parametrize("name", ["angles", "dists"])
@pytest.mark.parametrize("alpha", [5, 20])
def test_smrs_matches_the_original_program(real_path, name, alpha):
    reference, case = np.load(real_path("../reference/smrs.npz")), f"{name}_a{alpha}_"
    actual = find_representatives(reference[name].astype(np.float64), alpha)
    assert actual.penalty == pytest.approx(reference[case + "lambda"])
    assert actual.update_count == reference[case + "iterations"]
    np.testing.assert_allclose(actual.row_norms, reference[case + "row_norms"], atol=1e-9)
    assert actual.selected.tolist() == reference[case + "selected"].tolist()
    assert actual.pruned.tolist() == reference[case + "pruned"].tolist()


def test_long_vectors_are_clustered_in_a_subspace():
    vectors, _, expected = make_blobs(600, 300, centers=5, random_state=0, return_centers=True)
    actual = ab.sweep_codebooks(vectors, [5])[5]
    assert np.abs(actual[assign_words(expected, actual)] - expected).max() < 0.5
