import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import additive_chi2_kernel
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import actionbow as ab
from actionbow.classifiers import voting
from actionbow.classifiers.distances import compute_distances
from actionbow.classifiers.sequential_vote import SequentialVoteClassifier
from actionbow.encoding.subactions import SubactionEncoder, accumulate_distance, assign_clips, assign_sections
from actionbow.encoding.words import Words


def compute_histograms(word_indices, n_clips, n_subactions, **options):
    row_count = len(word_indices)
    words = Words(np.array(word_indices), np.arange(row_count) / 30, np.array([row_count]), max(word_indices) + 1)
    encoder = SubactionEncoder(words.word_count, n_clips, n_subactions, **options)
    return encoder.compute_cuts(words).histograms.tolist()


@pytest.fixture(scope="module")
def sit_and_stand(simulated):
    return simulated.select(np.isin(simulated.labels, ["sit down", "stand up"])).split()


def test_clips_have_equal_word_counts():
    times = np.array([0, 0, 0, 0, 0, 1, 2, 9])
    assert assign_clips(times, 4, whole_frames=False).tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    assert assign_clips(times, 4, whole_frames=True).tolist() == [0, 0, 0, 0, 0, 1, 2, 2]
    assert assign_clips(times[:3], 50, whole_frames=False).tolist() == [0, 1, 2]


def test_distance_in_closed_form():
    assert accumulate_distance(np.array([[1, 0], [1, 0], [0.5, 0.5], [0, 1]])) == pytest.approx([0, 0, 1 / 3, 2 / 3])
    assert assign_sections(np.array([0, 0.1, 0.5, 1]), 2).tolist() == [0, 0, 1, 1]
    assert assign_sections(np.zeros(4), 2).tolist() == [0, 0, 1, 1]


@given(arrays(float, (7, 5), elements=st.sampled_from([0, 0, 0.25, 1, 3])))
def test_chi2_equals_that_of_scikit_learn(rows):
    expected = -additive_chi2_kernel(rows[:3], rows) / 2
    np.testing.assert_allclose(compute_distances(rows[:3], rows, "chi2"), expected, atol=1e-11)


def test_chi2_of_several_batches():
    rows = np.random.default_rng(0).poisson(0.5, (200, 40)).astype(float)
    np.testing.assert_allclose(compute_distances(rows, rows, "chi2"), -additive_chi2_kernel(rows) / 2, atol=1e-11)


def test_cuts_follow_the_stages_not_the_time():
    slow_start = [0] * 7 + [1, 2, 2]
    assert compute_histograms(slow_start, 10, 3) == np.eye(3).tolist()
    assert compute_histograms(slow_start, 10, 3, adaptive=False)[1] == [1, 0, 0]


def test_a_step_over_several_sections_leaves_them_empty():
    assert compute_histograms([0, 0, 1, 1], 4, 3) == [[1, 0], [0, 0], [0, 1]]
    assert compute_histograms([0, 0, 1, 1], 4, 3, fill=True) == [[1, 0], [1, 0], [0, 1]]


def test_weights_salience_and_votes_in_closed_form():
    confusions = voting.compute_confusions(np.array([0, 0, 1, 1, 1]), np.array([[0], [0], [0], [1], [-1]]), 2)
    assert confusions.tolist() == [[[1, 0], [0.5, 0.5]]]
    weights, salience = voting.compute_weights(confusions), voting.compute_salience(confusions)
    np.testing.assert_allclose(weights, [[[2 / 3, 0], [1 / 3, 1]]])
    np.testing.assert_allclose(salience, [[5 / 6, 0.5]])
    votes = voting.compute_votes(np.array([[0], [-1]]), weights, salience)
    np.testing.assert_allclose(votes, [[[5 / 9, 5 / 18]], [[0, 0]]])


@parametrize_with_checks([SequentialVoteClassifier(), SequentialVoteClassifier(classifier=LogisticRegression())])
def test_the_vote_classifier_passes_the_estimator_checks(estimator, check):
    check(estimator)


def test_a_section_with_one_class_suits_any_classifier():
    vectors = np.array([[1, 0, 1, 0]] * 4 + [[0, 1, 0, 0]] * 4)
    voter = SequentialVoteClassifier(2, LogisticRegression()).fit(vectors, list("aaaabbbb"))
    assert voter.predict_sections(vectors[[0, -1]]).tolist() == [[0, 0], [1, voting.NO_LABEL]]


def test_leaving_out_a_group_hides_its_duplicates():
    vectors, labels = np.repeat([[4, 0], [3, 1], [0, 4]], 2, axis=0), [0, 0, 1, 1, 0, 0]
    groups = [1, 1, 2, 2, 3, 3]
    assert SequentialVoteClassifier().fit(vectors, labels, groups).training_labels_.ravel().tolist() == labels
    voter = SequentialVoteClassifier(leave_group_out=True).fit(vectors, labels, groups)
    assert voter.training_labels_.ravel().tolist() == [1, 1, 0, 0, 1, 1]


def test_order_separates_sitting_down_from_standing_up(sit_and_stand):
    train, test = sit_and_stand
    model = clone(ab.make_sequential_bow("joint_distances", 6, 20, 3)).fit(train.recordings, train.labels)
    assert model.score(test.recordings, test.labels) > 0.9
    inspection = model.inspect(test.recordings[0])
    assert inspection.label == model.predict(test.recordings[:1])[0]
    assert inspection.label == model.classes_[inspection.votes.sum(axis=0).argmax()]
    assert (inspection.cuts.times.shape, model.weights_.shape, model.salience_.shape) == ((4,), (3, 2, 2), (3, 2))


def test_the_model_equals_the_pipeline_of_its_steps(sit_and_stand):
    train, test = sit_and_stand
    pipeline = make_pipeline(ab.make_feature("mbh"), SubactionEncoder(6, 20, 3), SequentialVoteClassifier(3))
    model = ab.make_sequential_bow("mbh", 6, 20, 3)
    for estimator in pipeline, model:
        estimator.fit(train.recordings, train.labels)
    assert np.array_equal(pipeline[-1].weights_, model.weights_)
    assert np.array_equal(pipeline.predict(test.recordings), model.predict(test.recordings))


def test_more_subactions_than_clips(simulated):
    with pytest.raises(ValueError, match="n_subactions ≤ n_clips"):
        ab.make_sequential_bow("mbh", 5, 3, 4).fit(simulated.recordings, simulated.labels)


def test_berkeley_mhad(real_dataset):
    train, test = real_dataset("berkeley-mhad").split()
    model = ab.make_sequential_bow("joint_angles", 75, 20, 3)
    assert model.fit(train.recordings, train.labels).score(test.recordings, test.labels) >= 0.95
    shuffled_labels = np.random.default_rng(0).permutation(train.labels)
    assert model.fit(train.recordings, shuffled_labels).score(test.recordings, test.labels) < 0.2
