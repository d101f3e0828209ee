import numpy as np
import pytest
from sklearn.base import clone
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from actionbow.classifiers.distances import compute_distances
from actionbow.classifiers.nearest_neighbour import NearestNeighbour
from actionbow.classifiers.rbf_network import PENALTIES, RBFNetwork, compute_activations, solve_penalized
from actionbow.classifiers.selection import FoldPredictor, predict_folds
from actionbow.classifiers.svm import OneVersusRestSVM

RNG = np.random.default_rng(0)
TRAIN, TEST, LABELS = RNG.dirichlet(np.ones(6), 60), RNG.dirichlet(np.ones(6), 20), np.arange(60) % 4
CLASSIFIERS = [NearestNeighbour(), OneVersusRestSVM(), RBFNetwork()]


@parametrize_with_checks(CLASSIFIERS)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("cost", "gamma"), [(8, 2), (8, None), (0.01, 1), (500, 8)])
def test_the_svm_matches_one_versus_rest_svc(cost, gamma):
    reference = SVC(C=cost, kernel="linear") if gamma is None else SVC(C=cost, gamma=gamma)
    expected = OneVsRestClassifier(reference).fit(TRAIN, LABELS).decision_function(TEST)
    actual = OneVersusRestSVM(cost, gamma).fit(TRAIN, LABELS).decision_function(TEST)
    np.testing.assert_allclose(actual, expected, atol=1e-2)


def test_nearest_neighbour_matches_scikit_learn():
    expected = KNeighborsClassifier(1).fit(TRAIN, LABELS).predict(TEST)
    assert np.array_equal(NearestNeighbour().fit(TRAIN, LABELS).predict(TEST), expected)


@pytest.mark.parametrize("classifier", [*CLASSIFIERS, SVC()])
def test_predicting_all_folds_at_once_equals_fitting_each(classifier):
    rows = np.arange(60)
    is_test = [rows >= 40, rows % 3 == 0, LABELS == 2, LABELS != 1]  # the last two folds lack classes
    folds = [(rows[~mask], rows[mask]) for mask in is_test[: 3 if isinstance(classifier, SVC) else 4]]
    encodings = [TRAIN, np.sqrt(TRAIN)]
    predictions = predict_folds([FoldPredictor(vectors, LABELS) for vectors in encodings], clone(classifier), folds)
    for vectors, by_fold in zip(encodings, predictions, strict=True):
        for (train, test), actual in zip(folds, by_fold, strict=True):
            assert np.array_equal(actual, clone(classifier).fit(vectors[train], LABELS[train]).predict(vectors[test]))


@pytest.mark.parametrize("penalty", [0, 1e-9])
def test_the_rbf_network_without_penalty_interpolates_even_duplicates(penalty):
    network = RBFNetwork(0.3, penalty).fit(np.tile(TRAIN, (2, 1)), np.tile(LABELS, 2))
    np.testing.assert_allclose(network.decision_function(TRAIN), np.eye(4)[LABELS], atol=1e-4)


def test_the_leave_one_out_error_equals_that_of_refitting():
    activations, targets = compute_activations(compute_distances(TRAIN, TRAIN), 0.4), np.eye(4)[LABELS]
    residuals = []
    for index in range(60):
        others = np.delete(np.arange(60), index)
        layer = solve_penalized(activations[np.ix_(others, others)], targets[others], 0.1)
        residuals.append(targets[index] - activations[index, others] @ layer.weights - layer.biases)
    assert solve_penalized(activations, targets, 0.1).error == pytest.approx(np.square(residuals).mean())


def test_the_rbf_network_penalizes_noise_more_than_signal():
    assert RBFNetwork().fit(TRAIN, LABELS).penalty_ == max(PENALTIES)
    assert RBFNetwork().fit(TRAIN + np.eye(6)[LABELS], LABELS).penalty_ == min(PENALTIES)
