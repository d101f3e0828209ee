from copy import replace

import numpy as np
import pytest
from sklearn.linear_model import RidgeClassifier

import actionbow as ab
from actionbow.encoding.base import Encoder
from actionbow.encoding.words import WordEncoder
from actionbow.evaluation.metrics import compute_accuracy_by
from actionbow.features.base import SkeletonFeature
from actionbow.plots.sequential import plot_interest_points
from actionbow.studies.liu2016.examples import compute_cut_trace, compute_detector_trace, compute_vote_trace
from actionbow.studies.liu2016.experiments import choose_features
from actionbow.studies.liu2016.retiming import compute_cut_shift, make_retimed_video, measure_cut_shifts
from actionbow.studies.liu2016.setups import Setup
from actionbow.studies.liu2016.variants import PlainVariant, SequentialVariant, compute_salience_maps, evaluate_variants
from actionbow.widgets.liu2016 import make_detector_explorer, make_vote_explorer


class WristHeights(SkeletonFeature):
    def rows(self, motion):
        return motion.select(["left_wrist", "right_wrist"])[..., 1]


class WordPresence(WordEncoder):
    def encode_words(self, words):
        return np.array([np.isin(np.arange(words.word_count), recording.indices) for recording in words], float)


class MeanRow(Encoder):
    def encode_batch(self, descriptors):
        return np.array([recording.vectors.mean(axis=0) for recording in descriptors])


@pytest.fixture(scope="module")
def video_setup(simulated_video):
    return Setup(simulated_video, "cuboid_gradient", 30, 60, 40, runs=1)


@pytest.fixture(scope="module")
def skeleton_setup(simulated):
    return Setup(simulated, WristHeights(), 12, 10, 3, runs=1)


def predict_first_fold(setup, variant):
    return evaluate_variants([setup], {"variant": variant})["predicted"].tolist()[: len(setup.folds[0][1])]


def fit_and_predict(model, dataset):
    train, test = dataset.split()
    return model.fit(train.recordings, train.labels, train.groups).predict(test.recordings).tolist()


def test_shuffled_labels_score_low_unless_the_weights_leak(video_setup):
    variants = {
        "real": SequentialVariant(),
        "shuffled": SequentialVariant(shuffle_labels=True),
        "leak": SequentialVariant(shuffle_labels=True, leak=True),
    }
    real, shuffled, leak = compute_accuracy_by(evaluate_variants([video_setup], variants), "variant")["accuracy"]
    assert shuffled < 33 < real
    assert leak > 70


@pytest.mark.parametrize("feature", ["cuboid_gradient", "sift3d"])
def test_the_study_predicts_as_the_models_do(video_setup, feature):
    setup = replace(video_setup, feature=feature)
    assert predict_first_fold(setup, SequentialVariant()) == fit_and_predict(setup.make_model(), setup.dataset)
    plain_model = ab.make_bow(feature, 30, "svm", metric="chi2")
    assert predict_first_fold(setup, PlainVariant("svm")) == fit_and_predict(plain_model, setup.dataset)


@pytest.mark.parametrize("parameters", [{"classifier": RidgeClassifier()}, {"weighted": False, "salience": "none"}])
def test_a_user_defined_feature_and_classifier(skeleton_setup, parameters):
    expected = fit_and_predict(skeleton_setup.make_model(**parameters), skeleton_setup.dataset)
    assert predict_first_fold(skeleton_setup, SequentialVariant(parameters)) == expected


@pytest.mark.parametrize("encoder", [WordPresence(12), MeanRow()])
def test_a_user_defined_encoder(skeleton_setup, encoder):
    model = ab.make_bow(WristHeights(), classifier=RidgeClassifier(), encoder=encoder)
    expected = fit_and_predict(model, skeleton_setup.dataset)
    assert predict_first_fold(skeleton_setup, PlainVariant(RidgeClassifier(), encoder)) == expected


def test_one_unweighted_subaction_equals_the_plain_nearest_neighbour(skeleton_setup):
    one_subaction = SequentialVariant({"n_subactions": 1, "weighted": False})
    assert predict_first_fold(skeleton_setup, one_subaction) == predict_first_fold(skeleton_setup, PlainVariant())


def test_salience_maps_are_those_of_the_model(skeleton_setup):
    model = skeleton_setup.make_model()
    fit_and_predict(model, skeleton_setup.dataset)
    np.testing.assert_allclose(compute_salience_maps(skeleton_setup)[0, 0], model.salience_)


def test_seeds_have_disjoint_runs(skeleton_setup):
    first, second = (replace(skeleton_setup, runs=10, seed=seed).random_states for seed in (0, 1))
    assert set(first).isdisjoint(second)


def test_invalid_experiments_are_rejected(skeleton_setup):
    with pytest.raises(ValueError, match="runs must be"):
        replace(skeleton_setup, runs=0)
    with pytest.raises(ValueError, match="n_words"):
        SequentialVariant({"n_words": 5})
    with pytest.raises(ValueError, match="differ in dataset name"):
        evaluate_variants([skeleton_setup, skeleton_setup], {"plain": PlainVariant()})


def test_joint_angles_are_chosen_only_for_3d_bodies(simulated):
    planar = [ab.Motion(motion.positions[..., :2], motion.joints, motion.fps) for motion in simulated.recordings]
    assert choose_features(simulated) == ["joint_angles"]
    assert choose_features(replace(simulated, recordings=planar)) != ["joint_angles"]


def test_retiming_in_closed_form():
    frames = np.broadcast_to(np.arange(12, dtype=np.uint8)[:, None, None], (12, 4, 4))
    retimed_video, positions = make_retimed_video(ab.Video.from_frames(frames, 30), speed=2)
    assert [frame[0, 0] for frame in retimed_video.frames()] == positions.tolist() == [0, 2, 4, *range(6, 12)]
    cut_times = np.array([0, 4, 7, 11]) / 30
    assert compute_cut_shift(cut_times, np.array([0, 2, 4, 8]) / 30, positions) == pytest.approx(0)
    assert compute_cut_shift(cut_times, np.array([0, 3, 5, 8]) / 30, positions) == pytest.approx(100 * 1.5 / 12)


def test_half_speed_blends_adjacent_frames():
    frames = np.broadcast_to(np.array([0, 10, 30, 70], np.uint8)[:, None, None], (4, 4, 4))
    retimed_video, _ = make_retimed_video(ab.Video.from_frames(frames, 30), speed=0.5)
    assert [frame[0, 0] for frame in retimed_video.frames()] == [0, 5, 10, 20, 30, 70]


def test_equal_time_cuts_move_when_a_video_is_retimed(video_setup, monkeypatch):
    monkeypatch.setattr("actionbow.studies.liu2016.retiming.MAX_VIDEOS", 3)
    shifts = measure_cut_shifts([video_setup])
    assert shifts.groupby(["cuts", "speed"]).size().tolist() == [3] * 10
    assert 3 < shifts.loc[shifts["cuts"] == "equal-time", "shift"].mean() < 15


def test_the_worked_examples_give_the_numbers_in_notebook_05():
    detector = compute_detector_trace([0] * 7 + [1] * 7)
    sums = detector.taps[[1, 2, 3, 4]].sum(axis=1)
    assert detector.steps["R"][[0, 6, 13]].tolist() == pytest.approx([0, np.square(sums).sum(), 0])
    cuts = compute_cut_trace("AAAAAAABBBCC", 6, 3).steps
    assert cuts["D"].tolist() == pytest.approx([0, 0, 0, 1 / 3, 2 / 3, 5 / 3])
    assert cuts["sub-action"].tolist() == [1, 1, 1, 1, 2, 3]
    vote = compute_vote_trace({"K": ["KKK", "KKK", "PKK", "PPK"], "P": ["KKP", "KKP", "PPP", "PPP"]}, "KKP")
    assert vote.steps["vote for K"].tolist() == pytest.approx([0.25, 0.6 * 0.65, 0])
    assert vote.label == "P"


def test_a_figure_without_frames_is_independent_of_the_pixels():
    points = np.array([[3, 4, 5]])
    videos = np.random.default_rng(0).integers(0, 256, (2, 8, 20, 20), dtype=np.uint8)
    images = [plot_interest_points(frames, points, show_frames=False).axes[0].images[0] for frames in videos]
    assert np.array_equal(images[0].get_array(), images[1].get_array())


def test_a_report_shows_frames_of_a_simulated_video_only(simulated_video, monkeypatch):
    monkeypatch.setenv("ACTIONBOW_HEADLESS", "1")
    for simulated in True, False:
        _, figure = make_detector_explorer(simulated_video.recordings[0], simulated=simulated).draw_initial()
        colours = np.unique(figure.axes[0].images[0].get_array().reshape(-1, 3), axis=0)
        assert (len(colours) > 3) == simulated


def test_the_vote_explorer_shows_the_label_of_the_model(skeleton_setup):
    explorer = make_vote_explorer(skeleton_setup)
    _, test = skeleton_setup.folds[0]
    caption, _ = explorer.draw(index=test[0], n_clips=10, n_subactions=3)
    assert f"<strong>{predict_first_fold(skeleton_setup, SequentialVariant())[0]}</strong>" in caption
    with pytest.raises(ValueError, match="cannot make"):
        explorer.draw(index=test[0], n_clips=5, n_subactions=6)
