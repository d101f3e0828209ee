import copy

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import multilabel_confusion_matrix
from sklearn.naive_bayes import MultinomialNB

import actionbow as ab
from actionbow.codebook.kmeans import PAPER_SIZES
from actionbow.encoding import sweep as encoding_sweep
from actionbow.evaluation import metrics
from actionbow.features.base import SkeletonFeature
from actionbow.features.catalogue import SKELETON_FEATURES
from actionbow.plots.worked_examples import make_worked_example
from actionbow.studies.manousaki2018 import published
from actionbow.studies.manousaki2018.folds import list_predictions
from actionbow.studies.manousaki2018.selection import select_best_on_test, select_on_training
from actionbow.studies.manousaki2018.settings import choose_settings, select_features
from actionbow.studies.manousaki2018.sizes import run_criteria
from actionbow.studies.manousaki2018.sweep import get_run_seed, run_sweep
from actionbow.studies.manousaki2018.words import find_word_examples


class HandHeights(SkeletonFeature):
    def rows(self, motion):
        return (motion.select(["left_wrist", "right_wrist"]) - motion.select(["pelvis"]))[..., 1]


class WordPresence(ab.HistogramEncoder):
    def encode_words(self, words):
        return np.sign(super().encode_words(words))


@pytest.fixture(scope="module")
def data(simulated):
    """Four classes by three subjects, each left out in turn."""
    is_selected = (simulated.groups <= 3) & np.isin(simulated.labels, simulated.classes[-4:])
    return copy.replace(simulated.select(is_selected), test_groups=())


def predict_with_model(data, model):
    predictions = []
    for train, test in data.folds():
        training = data.select(train)
        predictions += (
            model.fit(training.recordings, training.labels, training.groups)
            .predict(data.select(test).recordings)
            .tolist()
        )
    return predictions


def test_the_papers_measure_is_the_mean_one_versus_rest_accuracy():
    truth, predicted = np.random.default_rng(0).integers(11, size=(2, 330))
    expected = 100 * np.trace(multilabel_confusion_matrix(truth, predicted), axis1=1, axis2=2).mean() / 330
    assert metrics.to_paper_measure(metrics.compute_accuracy(truth, predicted), 11) == pytest.approx(expected)


def test_every_figure_of_table_1_implies_a_whole_number_of_errors():
    error_counts = 3.3 * (100 - metrics.from_paper_measure(published.TABLE_1["measure"], 11))
    assert (error_counts - error_counts.round()).abs().max() < 0.2


def test_the_sweep_predicts_as_the_model_does_in_every_fold(data):
    results = run_sweep(data, ["joint_angles"], [5, 35, 40], runs=2, seed=5)
    for row in results[(results["size"] == 35) & (results["run"] == 1)].itertuples():
        model = ab.make_bow("joint_angles", 35, row.classifier, get_run_seed(5, 1))
        assert row.predicted.tolist() == predict_with_model(data, model)
    predictions = list_predictions(data, results.head(1))
    assert results["test"][0] == pytest.approx(metrics.compute_accuracy(predictions["truth"], predictions["predicted"]))


@pytest.mark.parametrize("encoder", [WordPresence(6), ab.VladEncoder(6)])
def test_the_sweep_takes_any_feature_encoder_and_classifier(data, encoder):
    classifier = MultinomialNB() if isinstance(encoder, WordPresence) else "knn"
    results = run_sweep(data, [HandHeights()], [6], runs=1, classifiers=[classifier], encoder=encoder)
    assert results["feature"].tolist() == ["HandHeights"]
    model = ab.make_bow(HandHeights(), classifier=classifier, encoder=encoder)
    assert results["predicted"][0].tolist() == predict_with_model(data, model)


def test_a_criterion_predicts_as_the_model_does(data):
    data = copy.replace(data.select(data.groups <= 2), test_groups=[2])
    results, choices = run_criteria(data, [HandHeights()], ["affinity_propagation"], [2], classifiers=["knn"])
    model = ab.make_bow(HandHeights(), "affinity_propagation", "knn")
    assert results["predicted"][0].tolist() == predict_with_model(data, model)
    assert list(choices) == [("HandHeights", "affinity_propagation")]


def test_only_new_sizes_and_features_are_computed(data, monkeypatch):
    first = run_sweep(data, ["joint_distances"], [3, 9], runs=1, seed=7)
    requests = []

    def track_request(vectors, sizes, seed):
        sizes = list(sizes)
        requests.append((vectors.shape[1], *sizes))
        return ab.sweep_codebooks(vectors, sizes, seed)

    monkeypatch.setattr(encoding_sweep, "sweep_codebooks", track_request)
    second = run_sweep(data, ["joint_distances", "joint_angles"], [3, 4, 9], runs=1, seed=7)
    assert set(requests) == {(11, 4), (64, 3, 4, 9)}
    assert len(first.merge(second, on=["feature", "classifier", "size", "cv", "test"])) == len(first)


def test_the_test_subjects_do_not_affect_the_choice_of_size(data):
    data = copy.replace(data, test_groups=[3])
    turned = [
        motion.turned(90) if group == 3 else motion for motion, group in zip(data.recordings, data.groups, strict=True)
    ]
    before, after = (
        run_sweep(version, ["joint_angles"], [5, 12], 1, 0, ["knn"])
        for version in (data, copy.replace(data, recordings=turned))
    )
    assert before["cv"].tolist() == after["cv"].tolist()
    assert before["test"].tolist() != after["test"].tolist()


def test_each_fold_selects_its_setting_without_its_test_scores():
    data = ab.Dataset("two subjects", [None] * 4, list("abab"), [1, 1, 2, 2])
    rows = [(10, [90, 10], list("abba"), 50), (20, [10, 90], list("baaa"), 25), (30, [60, 60], list("abab"), 100)]
    results = pd.DataFrame(rows, columns=["size", "fold_cv", "predicted", "test"])
    results = results.assign(feature="mbh", classifier="knn", run=0, cv=0.0)
    (selected,) = select_on_training(data, results).itertuples()
    assert (selected.predicted.tolist(), selected.test, selected.cv) == (list("abaa"), 75, 90)
    assert select_best_on_test(results)["size"].tolist() == [30]


def test_word_examples_do_not_depend_on_the_other_sizes(data):
    several, single = (find_word_examples(data, "joint_angles", sizes) for sizes in ([4, 17, 20], [17]))
    pd.testing.assert_frame_equal(several[several["size"] == 17].reset_index(drop=True), single)
    assert single["percent"].sum() == pytest.approx(100)


def test_features_that_do_not_apply_are_replaced(data, simulated_video):
    flat = copy.replace(
        data, recordings=[motion.with_positions(motion.positions[..., :2]) for motion in data.recordings]
    )
    for dataset, expected, reason in [(flat, "body_parts", "2D"), (simulated_video, "cuboid_gradient", "videos")]:
        features, note = select_features(dataset, SKELETON_FEATURES)
        assert list(features) == [expected]
        assert reason in note
    assert select_features(data, "mbh") == ({"mbh": "mbh"}, "")


def test_only_the_papers_data_and_settings_are_its_experiment(data):
    named = copy.replace(data, name=published.DATASET)
    settings = choose_settings(named, SKELETON_FEATURES, [], 5)
    assert not settings.is_paper_experiment
    assert max(settings.sizes) < max(PAPER_SIZES)
    named.is_published = True
    assert choose_settings(named, SKELETON_FEATURES, [], 5).is_paper_experiment
    for arguments in [
        (["mbh"], [], 5),
        (SKELETON_FEATURES, [30], 5),
        (SKELETON_FEATURES, [], 1),
        (SKELETON_FEATURES, [], 5, ["gap"]),
    ]:
        assert not choose_settings(named, *arguments).is_paper_experiment


@pytest.mark.parametrize(
    ("name", "row", "expected"),
    [
        ("joint_angles", 3, {"angle (degrees)": 16.26}),
        ("mbh", 0, {"φ (degrees)": 53.13, "bin": 1, "m": "5.00"}),
        ("histogram", 2, {"frame": 4, "word": 1}),
        ("indices", 2, {"W": 6, "below the chord": 358.2, "Calinski-Harabasz": 300, "Davies-Bouldin": "0.133"}),
        ("affinity_propagation", 0, {"final exemplar": 1}),
        ("smrs", 1, {"selected": "no"}),
    ],
)
def test_the_worked_examples_give_the_numbers_in_the_notebooks(name, row, expected):
    assert make_worked_example(name).table.iloc[row][list(expected)].to_dict() == pytest.approx(expected, abs=0.01)
