"""Figures of the worked examples of Liu et al. 2016."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from actionbow._utils.arrays import FloatArray
from actionbow.plots.sequential import draw_cuts
from actionbow.plots.style import COLOURS, create_panels, set_margins, use_style
from actionbow.studies.liu2016.examples import CutTrace, DetectorTrace, VoteTrace


@use_style
def plot_detector_trace(trace: DetectorTrace) -> Figure:
    """Plot one pixel, its two filtered signals and the response, frame by frame.

    Parameters
    ----------
    trace : DetectorTrace
    """
    figure, (pixel_axes, filter_axes, response_axes) = create_panels(3, 3, 2.3)
    pixel_axes.plot(trace.steps["pixel"], "o-", color=COLOURS[6], markersize=4)
    filter_axes.plot(trace.steps["even"], "o-", label="even", markersize=4)
    filter_axes.plot(trace.steps["odd"], "s--", label="odd", markersize=4)
    filter_axes.legend(fontsize=8)
    response_axes.plot(trace.steps["R"], "o-", color=COLOURS[2], markersize=4)
    for axes, title in zip(figure.axes, ["The pixel", "Filtered", "R = even² + odd²"], strict=True):
        axes.set(title=title, xlabel="Frame")
        axes.locator_params(axis="y", nbins=4)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return set_margins(figure, left=0.06, bottom=0.22, top=0.88, wspace=0.28)


@use_style
def plot_cut_trace(trace: CutTrace) -> Figure:
    """Plot the accumulated distance with its equal parts, and the histogram of each sub-action.

    Parameters
    ----------
    trace : CutTrace
    """
    figure, (cut_axes, histogram_axes) = create_panels(2, 2, 2.5, width_ratios=(2, 1))
    section_count = len(trace.cuts.histograms)
    draw_cuts(cut_axes, trace.cuts)
    for level in np.linspace(0, trace.cuts.distances[-1], section_count + 1)[1:]:
        cut_axes.axhline(level, color=COLOURS[-1], linewidth=0.6, linestyle=":")
    cut_axes.set_title("D, with dotted lines at the multiples of T")
    row_names = [f"sub-action {index + 1}" for index in range(section_count)]
    _draw_matrix(histogram_axes, trace.cuts.histograms, row_names, trace.letters, "Histograms")
    return set_margins(figure, left=0.08, bottom=0.2, top=0.88, wspace=0.35)


@use_style
def plot_vote_trace(trace: VoteTrace) -> Figure:
    """Plot M, ω and s, with the sections side by side.

    Parameters
    ----------
    trace : VoteTrace
    """
    voter = trace.voter
    classes = voter.classes_.tolist()
    figure, panels = create_panels(3, 1, 1.15, width=7, height_ratios=(len(classes), len(classes), 1))
    true_classes = [f"i = {label}" for label in classes]
    columns = [f"j = {section + 1}, k = {label}" for section in range(voter.n_sections) for label in classes]
    _draw_matrix(panels[0], np.hstack(list(voter.confusions_)), true_classes, [], "Confusions M")
    _draw_matrix(
        panels[1], np.hstack(list(voter.weights_)), true_classes, [], "Weights ω: M with columns scaled to sum 1"
    )
    _draw_matrix(panels[2], voter.salience_.reshape(1, -1), [], columns, "Salience s")
    for axes in panels:
        for section in range(1, voter.n_sections):
            axes.axvline(section * len(classes) - 0.5, color="white", linewidth=6)
    return set_margins(figure, left=0.1, bottom=0.12, top=0.91, hspace=0.55)


def _draw_matrix(axes: Axes, values: FloatArray, row_names: list[str], column_names: list[str], title: str) -> None:
    axes.imshow(values, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    for (row, column), value in np.ndenumerate(values):
        axes.text(column, row, f"{value:.2f}", ha="center", va="center", color="white" if value > 0.55 else "black")
    axes.set_xticks(range(len(column_names)), column_names)
    axes.set_yticks(range(len(row_names)), row_names)
    axes.set_title(title)
    axes.spines[:].set_visible(False)
