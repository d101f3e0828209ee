"""95% confidence intervals."""

from typing import NamedTuple

import numpy as np
lazy from scipy import stats

from actionbow._utils.arrays import FloatArray, IntArray

_RESAMPLE_COUNT = 4_000


class Estimate(NamedTuple):
    """A measured `value` with the bounds `low` and `high` of its 95% interval."""

    value: float
    low: float
    high: float


def estimate_accuracy(correct_count: int, total_count: int) -> Estimate:
    """Compute an accuracy in percent, with its Wilson interval.

    Parameters
    ----------
    correct_count, total_count : int
    """
    interval = stats.binomtest(correct_count, total_count).proportion_ci(method="wilson")
    return Estimate(100 * correct_count / total_count, 100 * float(interval.low), 100 * float(interval.high))


def resample_means(values: FloatArray) -> FloatArray:
    """Compute the means over runs and groups, and their bootstrap replicates, resampling both axes independently.

    Arrays with equal numbers of runs and groups get the same resamples, so their replicates are paired.

    Parameters
    ----------
    values : array of shape (runs, groups, ...)

    Returns
    -------
    array of shape (1 + resamples, ...)
        The first entry is the observed mean.
    """
    generator = np.random.default_rng(0)
    run_weights, group_weights = (
        np.vstack([np.ones(count), generator.multinomial(count, np.full(count, 1 / count), _RESAMPLE_COUNT)]) / count
        for count in values.shape[:2]
    )
    means = np.zeros((1 + _RESAMPLE_COUNT, *values.shape[2:]))
    for weights, run_values in zip(run_weights.T, values, strict=True):
        means += np.tensordot(weights[:, None] * group_weights, run_values, axes=1)
    return means


def to_estimate(replicates: FloatArray) -> Estimate:
    """Convert a statistic of the output of `resample_means` to its value and its percentile interval.

    Parameters
    ----------
    replicates : array of shape (1 + resamples,)
    """
    low, high = np.percentile(replicates[1:], [2.5, 97.5])
    return Estimate(float(replicates[0]), float(low), float(high))


def estimate_ratio(numerators: FloatArray | IntArray, denominators: FloatArray | IntArray) -> Estimate:
    """Compute the ratio of two sums and its percentile interval, resampling runs and test groups independently.

    Parameters
    ----------
    numerators, denominators : arrays of shape (runs, groups)
    """
    pairs = np.stack(np.broadcast_arrays(numerators, denominators), axis=-1).astype(float)
    means = resample_means(pairs)
    return to_estimate(means[:, 0] / means[:, 1])
