"""Two ways to choose a setting from the rows of a study: by test score, as in the paper, or on the training groups."""

from collections.abc import Sequence
from statistics import mode

import numpy as np
import pandas as pd

from actionbow.datasets.dataset import Dataset
from actionbow.evaluation.intervals import Estimate, estimate_ratio
from actionbow.studies.manousaki2018.folds import HeldOutSet

PAIR = ("feature", "classifier")
_SETTING = (*PAIR, "size")


def select_best_on_test(results: pd.DataFrame, by: Sequence[str] = PAIR) -> pd.DataFrame:
    """Select the single row of each group with the highest test score, as the paper does. It is optimistic.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep`.
    by : sequence of str
        The columns that define the groups.
    """
    return results.loc[results.groupby(list(by), sort=False)["test"].idxmax()].reset_index(drop=True)


def select_on_training(data: Dataset, results: pd.DataFrame, by: Sequence[str] = PAIR) -> pd.DataFrame:
    """In each fold, select the setting with the best accuracy across that fold's training groups.

    Parameters
    ----------
    data : Dataset
    results : DataFrame
        Rows of `run_sweep`.
    by : sequence of str
        A setting is selected for each combination of these columns. If empty, one is selected overall.

    Returns
    -------
    DataFrame
        A row per group and run. If the folds differ, it is named after the setting that most of them selected.
    """
    held_out = HeldOutSet(data)
    selected_rows = []
    for _, rows in results.groupby(list(by), sort=False) if by else [((), results)]:
        validated = rows[rows["cv"].notna()]
        fold_cv = pd.DataFrame(validated["fold_cv"].tolist(), pd.MultiIndex.from_frame(validated[list(_SETTING)]))
        mean_cv = fold_cv.groupby(level=list(_SETTING), sort=False).mean()
        fold_settings = mean_cv.idxmax().tolist()
        is_selected = {setting: (rows[list(_SETTING)] == list(setting)).all(axis=1) for setting in fold_settings}
        # With the shape (folds, runs, test recordings).
        candidates = np.array([rows.loc[is_selected[setting], "predicted"].tolist() for setting in fold_settings])
        predictions = candidates[held_out.fold_indices, :, np.arange(len(held_out.labels))].T
        for row, predicted in zip(rows[is_selected[mode(fold_settings)]].to_dict("records"), predictions, strict=True):
            accuracies = held_out.measure_accuracy(predicted == held_out.labels)
            selected_rows.append({**row, **accuracies, "predicted": predicted, "cv": mean_cv.max().mean()})
    return pd.DataFrame(selected_rows)


def compute_run_means(results: pd.DataFrame, by: Sequence[str] = _SETTING) -> pd.DataFrame:
    """Compute the mean `cv` and `test` accuracy of each group.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep`.
    by : sequence of str
    """
    return results.groupby(list(by), sort=False, as_index=False)[["cv", "test"]].mean()


def estimate_test_accuracy(data: Dataset, rows: pd.DataFrame) -> Estimate:
    """Compute the mean accuracy of one setting's runs, with an interval from resampling runs and test groups.

    Parameters
    ----------
    data : Dataset
    rows : DataFrame
        A row of `run_sweep` for each run.
    """
    group_sizes = HeldOutSet(data).group_sizes
    return estimate_ratio(np.array(rows["group_test"].tolist()) * group_sizes, group_sizes[None])
