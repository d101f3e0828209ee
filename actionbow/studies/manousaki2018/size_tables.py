"""Tables 2 and 3 of Manousaki et al., from the rows of `run_sweep` and `run_criteria`."""

import pandas as pd

from actionbow._utils.names import get_title
from actionbow.datasets.dataset import Dataset
from actionbow.studies.manousaki2018 import published
from actionbow.studies.manousaki2018.curves import find_good_sizes
from actionbow.studies.manousaki2018.selection import compute_run_means, select_best_on_test, select_on_training
from actionbow.studies.manousaki2018.tables import add_published, apply_titles, format_scores


def get_chosen_sizes(criteria: pd.DataFrame) -> pd.DataFrame:
    """Return each criterion's size, with a row per feature and a column per method.

    Parameters
    ----------
    criteria : DataFrame
        Rows of `run_criteria`.
    """
    return criteria.pivot_table("size", "feature", "method", aggfunc="first", sort=False)


def build_table_2(results: pd.DataFrame, criteria: pd.DataFrame, *, with_published: bool) -> pd.DataFrame:
    """Build Table 2: each criterion's size, the range of sizes that are as good as the best, and the threshold.

    Parameters
    ----------
    results, criteria : DataFrame
        Rows of `run_sweep` and of `run_criteria`.
    with_published : bool
        Add a row with the paper's figures for each feature.
    """
    good_sizes = find_good_sizes(results)
    table = get_chosen_sizes(criteria).rename_axis(columns=None)
    table["best"] = good_sizes["threshold"].astype(str) + " to " + good_sizes["largest"].astype(str)
    table["threshold"] = good_sizes["threshold"]
    if with_published:
        sources = {"ours": table, "published": published.TABLE_2.loc[table.index, table.columns].astype({"best": str})}
        table = pd.concat(sources, names=["source", "feature"]).swaplevel().loc[table.index]
    return apply_titles(table.reset_index(), ["feature"]).rename(columns=get_title)


def build_table_3(
    data: Dataset, results: pd.DataFrame, criteria: pd.DataFrame, *, with_published: bool
) -> pd.DataFrame:
    """Build Table 3: the accuracy of each criterion's codebook, with the classifier chosen on test and on training.

    Parameters
    ----------
    data : Dataset
    results, criteria : DataFrame
        Rows of `run_sweep` and of `run_criteria`.
    with_published : bool
        Add the paper's figures.
    """
    keys = ["feature", "method"]
    rows = pd.concat([criteria, results.assign(method="best")], ignore_index=True)
    table = format_scores(select_best_on_test(rows, keys), [*keys, "classifier"], len(data.classes))
    fair_scores = compute_run_means(select_on_training(data, rows, keys), keys).set_index(keys)["test"]
    table = table.join(fair_scores.rename("chosen on training"), on=keys)
    if with_published:
        table = add_published(table, apply_titles(published.TABLE_3, ["classifier"]), keys)
    table = table.set_index("feature").loc[criteria["feature"].unique()].reset_index()
    return apply_titles(table, [*keys, "classifier"])
