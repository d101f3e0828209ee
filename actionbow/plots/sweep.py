"""The results of the sweep over codebook sizes."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from actionbow._utils.names import get_title
from actionbow.datasets.dataset import Dataset
from actionbow.evaluation.metrics import from_paper_measure, to_paper_measure
from actionbow.plots.poses import draw_words
from actionbow.plots.results import draw_band, draw_confusion_matrix, set_log_axis
from actionbow.plots.style import create_panels, set_margins, use_style
from actionbow.studies.manousaki2018.curves import compute_median_curves


def _draw_curves(axes: Axes, results: pd.DataFrame, by: str) -> None:
    for index, (name, rows) in enumerate(compute_median_curves(results, by).groupby(by, sort=False)):
        marker = "o" if rows["size"].nunique() < 15 else ""
        draw_band(axes, rows, "size", "test", index, get_title(name), marker)
    axes.set(xlabel="Words", ylim=(0, 100))
    axes.legend(loc="lower right")


@use_style
def plot_accuracy_by_size(results: pd.DataFrame, class_count: int) -> Figure:
    """Plot Fig. 3 of Manousaki et al.: the median accuracy of each classifier and of each feature.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep`.
    class_count : int
        For the axis with the paper's measure.
    """
    figure, (left, right) = create_panels(2, 2, 3.7, sharey=True)
    _draw_curves(left, results, "classifier")
    _draw_curves(right, results, "feature")
    left.set(title="Median over features", ylabel="Test accuracy (%)")
    right.set_title("Median over classifiers")
    conversions = (
        lambda value: to_paper_measure(value, class_count),
        lambda value: from_paper_measure(value, class_count),
    )
    right.secondary_yaxis("right", functions=conversions).set_ylabel("The paper's measure (%)")
    return set_margins(figure, left=0.07, right=0.92, bottom=0.13, top=0.92, wspace=0.06)


@use_style
def plot_feature_curves(results: pd.DataFrame) -> Figure:
    """Plot each feature's median accuracy against the codebook size, on a logarithmic axis.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep`.
    """
    figure, (axes,) = create_panels(1, 1, 3.5)
    _draw_curves(axes, results, "feature")
    set_log_axis(axes, "Words")
    axes.set_ylabel("Median test accuracy (%)")
    return set_margins(figure, left=0.07, bottom=0.14, top=0.97)


@use_style
def plot_confusion_and_words(matrix: pd.DataFrame, data: Dataset, words: pd.DataFrame | None) -> Figure:
    """Plot a confusion matrix beside the poses of some words.

    Parameters
    ----------
    matrix : DataFrame
        Percentages, with the true classes as its index.
    data : Dataset
    words : DataFrame or None
        Rows of `find_word_examples`, or None for videos.
    """
    figure, (left, right) = create_panels(2, 2, min(9, max(4.5, 0.2 * len(matrix))), width_ratios=(1.1, 1))
    draw_confusion_matrix(left, matrix)
    left.set_title("Confusion (%), true class in rows")
    right.set_axis_off()
    if words is not None:
        draw_words(right, data, words, 2)
        right.set_title("The commonest words")
    return set_margins(figure, left=0.23, right=0.99, bottom=0.08, top=0.92, wspace=0.04)
