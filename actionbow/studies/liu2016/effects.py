"""Effect sizes with 95% intervals, which resample the k-means runs and the test groups.

`predictions` is a table from `evaluate_variants`.
"""

import numpy as np
import pandas as pd

from actionbow._utils.arrays import FloatArray
from actionbow.evaluation.intervals import Estimate, estimate_ratio

_RECORDING_KEYS = ["dataset", "run", "group", "recording"]


def estimate_mean(rows: pd.DataFrame, column: str) -> Estimate:
    """Estimate the mean of a column.

    Parameters
    ----------
    rows : DataFrame
        With the columns `dataset`, `run` and `group`. Groups of different datasets are distinct.
    column : str
    """
    run_indices, _ = pd.factorize(rows["run"])
    group_indices = rows.groupby(["dataset", "group"], sort=False).ngroup().to_numpy()
    sums, counts = np.zeros((2, run_indices.max() + 1, group_indices.max() + 1))
    np.add.at(sums, (run_indices, group_indices), rows[column].to_numpy(float))
    np.add.at(counts, (run_indices, group_indices), 1)
    return estimate_ratio(sums, counts)


def estimate_accuracy(predictions: pd.DataFrame) -> Estimate:
    """Estimate the accuracy, in percent.

    Parameters
    ----------
    predictions : DataFrame
    """
    return estimate_mean(_add_scores(predictions), "score")


def estimate_gain(predictions: pd.DataFrame, baseline: pd.DataFrame) -> Estimate:
    """Estimate the accuracy of `predictions` minus that of `baseline`, in points, paired by run and recording.

    Parameters
    ----------
    predictions, baseline : DataFrame
        Only the runs and recordings that both have are compared. Several features are averaged.
    """
    scores, baseline_scores = (
        _add_scores(rows).groupby(_RECORDING_KEYS, sort=False)["score"].mean() for rows in (predictions, baseline)
    )
    scores, baseline_scores = scores.align(baseline_scores, join="inner")
    return estimate_mean((scores - baseline_scores).reset_index(), "score")


def compute_map_differences(first: FloatArray, second: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Compute the mean absolute difference of two salience maps, and its expectation if sections are paired at random.

    Parameters
    ----------
    first, second : arrays of shape (..., sections, classes)

    Returns
    -------
    aligned, random : arrays of shape (...)
    """
    aligned = np.abs(first - second).mean(axis=(-2, -1))
    section_count = first.shape[-2]
    shifted = [np.abs(first - np.roll(second, shift, axis=-2)).mean(axis=(-2, -1)) for shift in range(section_count)]
    return aligned, np.mean(shifted, axis=0)


def estimate_from_folds(values: FloatArray) -> Estimate:
    """Estimate a statistic of the training set from its value on each leave-one-group-out fold, by the jackknife.

    Any two of n folds share all but one of their groups, so their values differ n − 1 times less than the groups do.

    Parameters
    ----------
    values : array of shape (runs, folds)
    """
    run_means = values.mean(axis=1, keepdims=True)
    pseudo_values = run_means + (values.shape[1] - 1) * (run_means - values)
    return estimate_ratio(pseudo_values, np.ones_like(values))


def _add_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    return predictions.assign(score=100.0 * (predictions["truth"] == predictions["predicted"]))
