"""Accuracy as a function of codebook size (Manousaki et al., Figs. 3 and 5)."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from actionbow._utils.arrays import FloatArray
from actionbow.evaluation.intervals import resample_means
from actionbow.models.classifiers import CLASSIFIERS

# A size is as good as the best if its smoothed accuracy is within this many points of the maximum.
PLATEAU_MARGIN = 2.0
# Smoothing averages the sizes within this factor of a size.
_SMOOTHING_FACTOR = 1.25


def compute_median_curves(results: pd.DataFrame, by: str) -> pd.DataFrame:
    """Compute the median test accuracy for each value of `by`, size and run (Fig. 3).

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep`.
    by : {"feature", "classifier"}
        The median is over the other of these. A median over classifiers leaves out the RBF network's exact fit.
    """
    rows = results if by == "classifier" else results[results["classifier"] != "rbfnn_exact"]
    return rows.groupby([by, "size", "run"], sort=False)["test"].median().reset_index()


def make_smoothing_weights(sizes: Sequence[int], targets: Sequence[int]) -> FloatArray:
    """Make the matrix, of shape (sizes, targets), that averages a curve over the sizes near each target.

    Parameters
    ----------
    sizes, targets : sequences of int
    """
    log_distances = np.abs(np.log(np.divide.outer(sizes, targets)))
    is_near = log_distances <= np.maximum(np.log(_SMOOTHING_FACTOR), log_distances.min(axis=0))
    return is_near / is_near.sum(axis=0)


def find_good_sizes(results: pd.DataFrame) -> pd.DataFrame:
    """Find the range of sizes that are as good as the best. The maximum of a flat, noisy curve is arbitrary.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep`.

    Returns
    -------
    DataFrame
        Indexed by feature. `threshold` and `largest` are the ends of the range, and `level` is the best accuracy.
    """
    curves = compute_median_curves(results, "feature").pivot_table("test", "feature", "size", sort=False)
    sizes = sorted(curves.columns)
    smoothed = pd.DataFrame(curves[sizes].to_numpy() @ make_smoothing_weights(sizes, sizes), curves.index, sizes)
    levels = smoothed.max(axis=1)
    is_good = smoothed.ge(levels - PLATEAU_MARGIN, axis=0)
    return pd.DataFrame(
        {"threshold": is_good.idxmax(axis=1), "largest": is_good.iloc[:, ::-1].idxmax(axis=1), "level": levels}
    )


def collect_accuracies(results: pd.DataFrame, axes: Mapping[str, Sequence[object]]) -> FloatArray:
    """Arrange the accuracy of each test group as an array of shape (runs, groups, *axes), for `resample_means`.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep`.
    axes : mapping
        From a column to its values, in the order of the array.
    """
    levels = {"run": sorted(set(results["run"])), **axes}
    index = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
    accuracies = np.array(results.set_index(list(levels))["group_test"].loc[index].tolist())
    return np.moveaxis(accuracies.reshape(*map(len, levels.values()), -1), -1, 1)


def resample_feature_curves(results: pd.DataFrame, features: Sequence[str], sizes: Sequence[int]) -> FloatArray:
    """Compute the median over the paper's classifiers, of shape (1 + resamples, features, sizes).

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep`.
    features : sequence of str
    sizes : sequence of int
    """
    accuracies = collect_accuracies(results, {"feature": features, "size": sizes, "classifier": CLASSIFIERS})
    return np.sort(resample_means(accuracies), axis=-1)[..., len(CLASSIFIERS) // 2]
