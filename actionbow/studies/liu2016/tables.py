"""The tables of notebook 05. `predictions` is a table from `evaluate_variants`."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from actionbow._utils.arrays import FloatArray
from actionbow._utils.names import get_title
from actionbow.evaluation.intervals import Estimate
from actionbow.evaluation.metrics import compute_accuracy_by
from actionbow.studies.liu2016.effects import compute_map_differences, estimate_accuracy, estimate_gain, estimate_mean


def select_rows(predictions: pd.DataFrame, **values: object) -> pd.DataFrame:
    """Select the rows that have the given value in each named column.

    Parameters
    ----------
    predictions : DataFrame
    **values
        Such as `variant="sequential"`.
    """
    matches = [predictions[column] == value for column, value in values.items()]
    return predictions[np.all(matches, axis=0)]


def make_accuracy_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the accuracy of each dataset, feature and variant, in percent, with its 95% interval.

    Parameters
    ----------
    predictions : DataFrame
    """
    records = [keys | _to_columns(estimate_accuracy(rows), "accuracy") for keys, rows in _iter_cases(predictions)]
    return pd.DataFrame(records)


def make_gain_table(predictions: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the gain of each dataset, feature and variant over a baseline, in points, with its 95% interval.

    Parameters
    ----------
    predictions : DataFrame
    baseline : DataFrame
        The predictions of one variant, on at least the same datasets, features and runs.
    """
    records = []
    for keys, rows in _iter_cases(predictions):
        baseline_rows = select_rows(baseline, feature=rows["feature"].iloc[0])
        records.append(keys | _to_columns(estimate_gain(rows, baseline_rows), "gain"))
    return pd.DataFrame(records)


def make_feature_table(predictions: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the first feature's gain over each other one, for each dataset and variant, in points.

    Parameters
    ----------
    predictions : DataFrame
    """
    first_feature, *other_features = predictions["feature"].unique()
    records = []
    for _, rows in predictions.groupby(["dataset", "variant"], sort=False):
        keys = rows[["dataset", "variant"]].iloc[0].to_dict()
        for feature in other_features:
            gain = estimate_gain(select_rows(rows, feature=first_feature), select_rows(rows, feature=feature))
            comparison = f"{get_title(first_feature)} − {get_title(feature)}"
            records.append(keys | {"features": comparison} | _to_columns(gain, "gain"))
    return pd.DataFrame(records)


def make_grid_table(grid: pd.DataFrame, baseline: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the `gain` over a baseline for each `dataset`, `n_clips`, `n_subactions` and `run`, in points.

    Parameters
    ----------
    grid : DataFrame
        From `evaluate_grid`.
    baseline : DataFrame
        The predictions of one variant on at least the same runs.
    """
    keys = ["dataset", "feature", "run"]
    baseline_accuracies = compute_accuracy_by(baseline, *keys).rename(columns={"accuracy": "baseline"})
    table = compute_accuracy_by(grid, *keys, "n_clips", "n_subactions").merge(baseline_accuracies, on=keys)
    return table.assign(gain=table["accuracy"] - table["baseline"])


def make_salience_table(first: FloatArray, second: FloatArray) -> pd.DataFrame:
    """Tabulate the mean absolute difference between two sets of salience maps, beside the control.

    Parameters
    ----------
    first, second : arrays of shape (runs, folds, sections, classes)
    """
    aligned, random = compute_map_differences(first, second)
    pairings = ["each section with the same section", "sections paired at random"]
    return pd.DataFrame({"pairing": pairings, "mean difference": [aligned.mean(), random.mean()]})


def make_shift_table(shifts: pd.DataFrame) -> pd.DataFrame:
    """Tabulate the mean shift of each kind of cuts on each dataset, in percent of the duration.

    Parameters
    ----------
    shifts : DataFrame
        From `measure_cut_shifts`.
    """
    records = []
    for _, rows in shifts.groupby(["dataset", "cuts"], sort=False):
        keys = rows[["dataset", "cuts"]].iloc[0].to_dict()
        means = {f"at speed {speed:g}": mean for speed, mean in rows.groupby("speed")["shift"].mean().items()}
        records.append(keys | means | _to_columns(estimate_mean(rows, "shift"), "mean"))
    return pd.DataFrame(records)


def format_gain(gain: Estimate) -> str:
    """Format a gain with its interval.

    Parameters
    ----------
    gain : Estimate

    Examples
    --------
    >>> format_gain(Estimate(1.24, -3, 5.5))
    '+1.2 (-3.0 to +5.5)'
    """
    return f"{gain.value:+z.1f} ({gain.low:+z.1f} to {gain.high:+z.1f})"


def _iter_cases(predictions: pd.DataFrame) -> Iterator[tuple[dict[str, object], pd.DataFrame]]:
    for dataset, dataset_rows in predictions.groupby("dataset", sort=False):
        for feature, feature_rows in dataset_rows.groupby("feature", sort=False):
            for variant, rows in feature_rows.groupby("variant", sort=False):
                yield {"dataset": dataset, "feature": get_title(feature), "variant": variant}, rows


def _to_columns(estimate: Estimate, name: str) -> dict[str, float]:
    return {name: estimate.value, "95% low": estimate.low, "95% high": estimate.high}
