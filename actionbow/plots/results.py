"""Curves, ranges and confusion matrices that several notebooks share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from actionbow._utils.names import get_title
from actionbow.plots.style import (
    COLOURS,
    DASHES,
    MARKERS,
    WIDTH,
    create_panels,
    measure_label,
    trim_labels,
    use_style,
)

_MAX_CLASSES_SIDE_BY_SIDE = 14
_MAX_CLASSES_ANNOTATED = 40
_MAX_CLASSES_LABELLED = 120
# In inches, at the font size of the class names.
_CHARACTER_WIDTH = 0.075
# The smallest cells that hold a percentage, and that leave space for a label.
_ANNOTATED_CELL_SIZE, _LABELLED_CELL_SIZE = 0.22, 0.15
_LABEL_STYLE: dict[str, Any] = {"fontsize": 8.5, "clip_on": False}
_CELL_STYLE: dict[str, Any] = {"fontsize": 7.5, "ha": "center", "va": "center_baseline", "in_layout": False}


def draw_band(
    axes: Axes, rows: pd.DataFrame, x: str, y: str, index: int = 0, label: str | None = None, marker: str = ""
) -> None:
    """Draw the mean of `y` at each `x`, in a band from its minimum to its maximum.

    Parameters
    ----------
    axes : Axes
    rows : DataFrame
    x, y : str
        Column names.
    index : int
        Selects the colour and the dash pattern.
    label : str, optional
        For the legend.
    marker : str
    """
    curve = rows.groupby(x)[y].agg(["mean", "min", "max"])
    colour, dash = COLOURS[index % len(COLOURS)], DASHES[index % len(DASHES)]
    axes.plot(curve["mean"], linestyle=dash, color=colour, label=label, marker=marker, markersize=4)
    axes.fill_between(curve.index, curve["min"], curve["max"], color=colour, alpha=0.18, linewidth=0)


def set_log_axis(axes: Axes, label: str) -> None:
    """Make the x axis logarithmic, with plain numbers as tick labels."""
    axes.set(xscale="log", xlabel=label)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_locator(NullLocator())


def draw_confusion_matrix(axes: Axes, matrix: pd.DataFrame) -> None:
    """Draw a confusion matrix. Rows show the class's name and number, and columns the number alone.

    Parameters
    ----------
    axes : Axes
    matrix : DataFrame of shape (classes, classes)
        Percentages, with the true classes as its index and the predicted ones in the same order.
    """
    percentages = matrix.to_numpy(dtype=float)
    class_count = len(percentages)
    axes.imshow(percentages, cmap="Blues", vmin=0, vmax=100, aspect="auto", interpolation="nearest")
    if class_count <= _MAX_CLASSES_ANNOTATED:
        for row, column in np.argwhere(percentages >= 0.5).tolist():
            percentage = percentages[row, column]
            colour = "white" if percentage > 55 else "black"
            axes.text(column, row, f"{percentage:.0f}", color=colour, **_CELL_STYLE)

    # Plain texts are quicker to draw than ticks.
    axes.set(xticks=[], yticks=[])
    names = trim_labels(matrix.index)
    step = -(-class_count // _MAX_CLASSES_LABELLED)
    rotation = 0 if class_count <= _MAX_CLASSES_ANNOTATED else 90
    for index in range(0, class_count, step):
        row_label = f"{names[index]} [{index + 1}]"
        axes.text(
            -0.01, index, row_label, transform=axes.get_yaxis_transform(), ha="right", va="center", **_LABEL_STYLE
        )
        column_transform = axes.get_xaxis_transform()
        axes.text(
            index,
            -0.015,
            str(index + 1),
            transform=column_transform,
            ha="center",
            va="top",
            rotation=rotation,
            **_LABEL_STYLE,
        )


@use_style
def plot_confusion_matrices(matrices: Mapping[str, pd.DataFrame], columns: int = 2) -> Figure:
    """Plot confusion matrices.

    Parameters
    ----------
    matrices : mapping
        From a title to a DataFrame of percentages, with the true classes as its index.
    columns : int
        The maximum number of matrices in a row. Matrices with many classes or long names get a row each.
    """
    class_count = max(len(matrix) for matrix in matrices.values())
    names = [name for matrix in matrices.values() for name in trim_labels(matrix.index)]
    # All lengths are in inches.
    label_width = _CHARACTER_WIDTH * (max(map(measure_label, names)) + 5) + 0.25
    fits_side_by_side = class_count <= _MAX_CLASSES_SIDE_BY_SIDE and label_width < 2.4
    column_count = min(columns, len(matrices)) if fits_side_by_side else 1
    row_count = -(-len(matrices) // column_count)
    available_size = WIDTH / column_count - label_width - 0.1
    annotated_size = _ANNOTATED_CELL_SIZE * min(class_count, _MAX_CLASSES_ANNOTATED)
    labelled_size = _LABELLED_CELL_SIZE * min(class_count, _MAX_CLASSES_LABELLED)
    matrix_size = max(min(0.4 * class_count + 1, available_size), annotated_size, labelled_size)
    panel_width, panel_height = label_width + matrix_size + 0.1, matrix_size + 1.0
    width, height = column_count * panel_width, row_count * panel_height

    figure = Figure(figsize=(width, height))
    for index, (title, matrix) in enumerate(matrices.items()):
        left = panel_width * (index % column_count) + label_width
        bottom = height - panel_height * (index // column_count + 1) + 0.55
        axes = figure.add_axes((left / width, bottom / height, matrix_size / width, matrix_size / height))
        draw_confusion_matrix(axes, matrix)
        axes.set_title(title, loc="right" if _CHARACTER_WIDTH * measure_label(title) > matrix_size else "center")
        axes.set_xlabel("Predicted class", labelpad=20)
        axes.set_ylabel("True class", labelpad=72 * (label_width - 0.25))
    return figure


@use_style
def plot_category_ranges(
    table: pd.DataFrame, x: str, y: str, by: str, xlabel: str, ylabel: str = "Accuracy (%)"
) -> Figure:
    """Plot the mean and the range of `y` for each category of `x`, side by side for each value of `by`.

    Parameters
    ----------
    table : DataFrame
    x, y, by : str
        Column names.
    xlabel, ylabel : str
    """
    figure, (axes,) = create_panels(1, 1, 3.4)
    categories = pd.Index(table[x].unique())
    series = table.groupby(by, sort=False)
    for index, (name, rows) in enumerate(series):
        summary = rows.groupby(x, sort=False)[y].agg(["mean", "min", "max"])
        offset = 0.6 * ((index + 0.5) / len(series) - 0.5)
        positions = categories.get_indexer(summary.index) + offset
        colour = COLOURS[index % len(COLOURS)]
        axes.vlines(positions, summary["min"], summary["max"], color=colour)
        axes.plot(positions, summary["mean"], MARKERS[index % len(MARKERS)], color=colour, label=get_title(name))
    labels = trim_labels(map(get_title, categories))
    step = len(labels) // 50 + 1
    is_crowded = _CHARACTER_WIDTH * (max(map(measure_label, labels)) + 1) * len(labels) > WIDTH - 1
    axes.set_xticks(range(0, len(labels), step), labels[::step], rotation=90 if is_crowded else 0)
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside upper center", ncols=min(4, len(series)))
    return figure
