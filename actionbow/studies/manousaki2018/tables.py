"""Table 1 of Manousaki et al., from the rows of `run_sweep`, and the formatting that all tables share."""

from collections.abc import Sequence

import pandas as pd

from actionbow._utils.names import get_title
from actionbow.datasets.dataset import Dataset
from actionbow.evaluation.metrics import from_paper_measure, to_paper_measure
from actionbow.studies.manousaki2018 import published
from actionbow.studies.manousaki2018.selection import (
    PAIR,
    estimate_test_accuracy,
    select_best_on_test,
    select_on_training,
)


def apply_titles(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """Replace the internal names in some columns by their titles.

    Parameters
    ----------
    table : DataFrame
    columns : sequence of str
    """
    return table.assign(**{column: table[column].map(get_title, na_action="ignore") for column in columns})


def format_scores(rows: pd.DataFrame, keys: Sequence[str], class_count: int) -> pd.DataFrame:
    """Return the `keys` of each row with its size, its accuracy and the paper's measure.

    Parameters
    ----------
    rows : DataFrame
    keys : sequence of str
    class_count : int
    """
    table = rows[[*keys, "size", "test"]].rename(columns={"size": "words", "test": "accuracy"})
    table["paper's measure"] = to_paper_measure(rows["test"], class_count)
    return table


def add_published(table: pd.DataFrame, published_table: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Add the columns of a published table, and the accuracy that its measure implies.

    Parameters
    ----------
    table, published_table : DataFrame
    keys : sequence of str
        The columns that match their rows.
    """
    figures = published_table.set_index(list(keys)).rename(columns={"size": "words"})
    figures["implied accuracy"] = from_paper_measure(figures["measure"], published.CLASS_COUNT)
    return table.join(figures.add_prefix("published "), on=list(keys))


def build_table_1(data: Dataset, results: pd.DataFrame, *, with_published: bool) -> pd.DataFrame:
    """Build Table 1 as the paper does: the size and the run with the best test score.

    Parameters
    ----------
    data : Dataset
    results : DataFrame
        Rows of `run_sweep`.
    with_published : bool
        Add the paper's figures.
    """
    table = format_scores(select_best_on_test(results), PAIR, len(data.classes))
    return apply_titles(add_published(table, published.TABLE_1, PAIR) if with_published else table, PAIR)


def build_fair_table(data: Dataset, results: pd.DataFrame, by: Sequence[str] = PAIR) -> pd.DataFrame:
    """Build Table 1 with each setting chosen on the training groups: the mean over runs, and its 95% interval.

    Parameters
    ----------
    data : Dataset
    results : DataFrame
        Rows of `run_sweep`.
    by : sequence of str
        See `select_on_training`.
    """
    records = []
    for _, rows in select_on_training(data, results, by).groupby([*PAIR, "size"], sort=False):
        accuracy, low, high = estimate_test_accuracy(data, rows)
        records.append({**rows.iloc[0], "test": accuracy, "low": low, "high": high})
    selected = pd.DataFrame(records)
    table = format_scores(selected, PAIR, len(data.classes))
    table.insert(4, "95% interval", [f"{record['low']:.1f} to {record['high']:.1f}" for record in records])
    table["across training subjects"] = selected["cv"]
    return apply_titles(table, PAIR)
