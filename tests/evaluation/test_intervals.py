import numpy as np
import pytest

from actionbow.evaluation.intervals import (
    estimate_accuracy,
    estimate_ratio,
    resample_means,
    to_estimate,
)


def test_the_wilson_interval_of_a_perfect_score():
    assert estimate_accuracy(60, 60) == pytest.approx((100, 94.0, 100), abs=0.05)


@pytest.mark.parametrize("shape", [(1, 400), (400, 1)])
def test_both_axes_are_resampled(shape):
    values = np.random.default_rng(0).normal(size=shape)
    expected = values.mean() + 1.96 * values.std() / 20 * np.array([0, -1, 1])
    assert estimate_ratio(values, np.ones(shape)) == pytest.approx(expected, abs=0.01)


def test_conditions_stay_paired():
    values = np.random.default_rng(0).normal(size=(5, 6, 1)) + np.array([2, 0])
    assert to_estimate(resample_means(values[..., 0]) - resample_means(values[..., 1])) == pytest.approx((2, 2, 2))
