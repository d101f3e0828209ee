import numpy as np
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import parametrize_with_checks

from actionbow.classifiers import ridge_solver
from actionbow.classifiers.quantized_rows import QuantizedRows
from actionbow.classifiers.ridge import CalibratedRidgeClassifier


def make_clusters(labels, separation=0.01):
    generator = np.random.default_rng(0)
    return separation * generator.normal(size=(3, 400))[labels] + 0.05 * generator.normal(size=(len(labels), 400))


def fit_reference(vectors, targets):
    return Ridge(0.05, fit_intercept=False).fit(np.column_stack([vectors, np.ones(len(vectors))]), targets)


@parametrize_with_checks([CalibratedRidgeClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_the_weights_equal_those_of_scikit_learn():
    labels = np.arange(60) % 3
    vectors = make_clusters(labels)
    expected = fit_reference(vectors, np.eye(3)[labels]).coef_[:, :-1]
    np.testing.assert_allclose(CalibratedRidgeClassifier().fit(vectors, labels).coef_, expected, atol=1e-6)


def test_held_out_residuals_equal_those_of_a_refit():
    labels, groups = np.arange(60) % 3, np.arange(60) // 20
    vectors, targets = make_clusters(labels), np.eye(3)[labels]
    inverse = ridge_solver.compute_inverse_kernel(vectors @ vectors.T, 0.05)
    expected = targets[40:] - fit_reference(vectors[:40], targets[:40]).predict(np.c_[vectors[40:], np.ones(20)])
    np.testing.assert_allclose(ridge_solver.compute_held_out_residuals(inverse, targets, groups)[40:], expected)


def test_solving_quantized_blocks_is_as_accurate(monkeypatch):
    labels = np.arange(1200) % 3
    vectors = make_clusters(labels)
    exact_accuracy = CalibratedRidgeClassifier().fit(vectors[:600], labels[:600]).score(vectors[600:], labels[600:])
    monkeypatch.setattr(ridge_solver, "BLOCK_SIZE", 100)
    quantized = QuantizedRows((600, 400))
    quantized[:] = vectors[:600]
    block_accuracy = CalibratedRidgeClassifier().fit(quantized, labels[:600]).score(vectors[600:], labels[600:])
    assert block_accuracy > exact_accuracy - 0.02 > 0.75


def test_a_rare_class_is_recalled():
    labels = np.repeat([0, 1, 0, 1], [100, 3, 200, 200])
    vectors = make_clusters(labels, separation=0.02)
    uncompensated = fit_reference(vectors[:103], labels[:103]).predict(np.c_[vectors[303:], np.ones(200)]) > 0.5
    predicted = CalibratedRidgeClassifier().fit(vectors[:103], labels[:103]).predict(vectors[103:])
    assert predicted[200:].mean() > 0.88 > 0.6 > uncompensated.mean()
    assert predicted[:200].mean() < 0.04
