"""Methods side by side with a panel for each dataset, and the worked example of VLAD."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from actionbow._utils.arrays import FloatArray
from actionbow.plots.results import draw_band, set_log_axis
from actionbow.plots.style import COLOURS, MARKERS, create_panels, trim_label, use_style

_PANELS_PER_ROW = 4


@use_style
def plot_vlad_example(rows: FloatArray, centres: FloatArray, memberships: FloatArray, sums: FloatArray) -> Figure:
    """Plot, for each word, the weighted offsets of two-dimensional rows and their sum.

    Parameters
    ----------
    rows : array of shape (rows, 2)
    centres : array of shape (words, 2)
    memberships : array of shape (words, rows)
    sums : array of shape (words, 3)
        Each word's summed offset, and its count.
    """
    figure, panels = create_panels(len(centres), _PANELS_PER_ROW, 3.2, 7.5, sharex=True, sharey=True)
    for word_index, (axes, centre, (x_sum, y_sum, count)) in enumerate(zip(panels, centres, sums, strict=True)):
        for row_index, (row, membership) in enumerate(zip(rows, memberships[word_index], strict=True)):
            axes.plot(*np.transpose([centre, row]), color=COLOURS[0], linewidth=5 * membership, alpha=0.4)
            axes.annotate(f"x{row_index + 1}: {membership:.2g}", row, xytext=(6, 4), textcoords="offset points")
        axes.plot(*rows.T, "o", color=COLOURS[0])
        axes.plot(*centres.T, "s", color="grey")
        axes.quiver(*centre, x_sum, y_sum, color=COLOURS[1], angles="xy", scale_units="xy", scale=1, zorder=3)
        axes.set_title(f"Word {word_index + 1}: sum ({x_sum:.2g}, {y_sum:.2g}), count {count:.2g}")
        axes.margins(0.3, 0.15)
        axes.locator_params(integer=True)
    return figure


@use_style
def plot_accuracy_against_time(table: pd.DataFrame) -> Figure:
    """Plot each method's accuracy and its interval against its time.

    Parameters
    ----------
    table : DataFrame
        `compare_accuracy` merged with `compare_times`.
    """
    figure, panels = _create_dataset_panels(table)
    for axes, index, method, rows in _iter_series(table, panels):
        colour = COLOURS[index % len(COLOURS)]
        axes.vlines(rows["seconds"], rows["low"], rows["high"], color=colour)
        axes.plot(rows["seconds"], rows["accuracy"], MARKERS[index % len(MARKERS)], color=colour, label=method)
    for axes in panels:
        set_log_axis(axes, "Seconds to fit and predict")
        axes.set_xlim(table["seconds"].min() / 2, table["seconds"].max() * 2)
        axes.xaxis.set_major_locator(LogLocator())
    return _add_legend(figure)


@use_style
def plot_curves(scores: pd.DataFrame, label: str, *, logarithmic: bool = False) -> Figure:
    """Plot accuracy against `level`, in a band from the worst run to the best.

    Parameters
    ----------
    scores : DataFrame
        From `compute_learning_curves` or `compute_noise_curves`.
    label : str
        Of the x axis.
    logarithmic : bool
    """
    figure, panels = _create_dataset_panels(scores)
    for axes, index, method, rows in _iter_series(scores, panels):
        draw_band(axes, rows, "level", "accuracy", index, method, MARKERS[index % len(MARKERS)])
    for axes, (_, rows) in zip(panels, scores.groupby("dataset", sort=False), strict=True):
        if logarithmic:
            set_log_axis(axes, label)
        axes.set(xlabel=label, xticks=np.unique(rows["level"]))
    return _add_legend(figure)


def _create_dataset_panels(table: pd.DataFrame) -> tuple[Figure, list[Axes]]:
    names = table["dataset"].unique()
    column_count = 3 if len(names) in (5, 6) else _PANELS_PER_ROW
    figure, panels = create_panels(len(names), column_count, 2.9)
    for axes, name in zip(panels, names, strict=True):
        axes.set_title(trim_label(name))
    for axes in panels[::column_count]:
        axes.set_ylabel("Accuracy (%)")
    return figure, panels


def _iter_series(table: pd.DataFrame, panels: list[Axes]) -> Iterator[tuple[Axes, int, str, pd.DataFrame]]:
    """Yield each panel's rows for each method, with the index that selects the method's colour."""
    methods, datasets = list(table["method"].unique()), list(table["dataset"].unique())
    for axes, dataset in zip(panels, datasets, strict=True):
        for method, rows in table[table["dataset"] == dataset].groupby("method", sort=False):
            yield axes, methods.index(method), str(method), rows


def _add_legend(figure: Figure) -> Figure:
    lines = {str(line.get_label()): line for axes in figure.axes for line in axes.get_legend_handles_labels()[0]}
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=5)
    return figure
