"""The size criteria: their evidence, and where their choices fall."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from actionbow._utils.names import format_word_count, get_title
from actionbow.codebook.criteria import SizeChoice
from actionbow.plots.results import draw_band, set_log_axis
from actionbow.plots.style import COLOURS, MARKERS, create_panels, set_margins, use_style
from actionbow.studies.manousaki2018.curves import compute_median_curves, find_good_sizes
from actionbow.studies.manousaki2018.size_tables import get_chosen_sizes

_SCORE_LABELS = {
    "elbow": "Inertia per frame",
    "gap": "Gap",
    "calinski_harabasz": "Index (high is good)",
    "davies_bouldin": "Index (low is good)",
    "affinity_propagation": "Fraction of the sample",
    "smrs": "Row norm",
}
_EXEMPLAR_LABELS = {"affinity_propagation": "Exemplars, by size", "smrs": "Frames, by norm (grey: dropped)"}


def _draw_evidence(axes: Axes, choice: SizeChoice) -> None:
    table = choice.evidence
    axes.set(title=f"{get_title(choice.method)}: {format_word_count(choice.size)}", ylabel=_SCORE_LABELS[choice.method])
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    if choice.method in _EXEMPLAR_LABELS:
        rows = table[table["score"] > 0]
        colours = np.where(rows["chosen"], COLOURS[1], "#bbbbbb").tolist()
        axes.vlines(np.arange(len(rows)) + 1, 0, rows["score"], colours)
        axes.set_xlabel(_EXEMPLAR_LABELS[choice.method])
        return
    curve = table.set_index("size")["inertia" if choice.method == "elbow" else "score"]
    axes.plot(curve)
    axes.plot(choice.size, curve[choice.size], "o", color=COLOURS[1])
    axes.set_xlabel("Words")
    if choice.method == "gap":
        axes.fill_between(curve.index, table["score"] - table["error"], table["score"] + table["error"], alpha=0.3)
    if choice.method == "elbow":
        axes.plot(curve.iloc[[0, -1]], ":", color="grey")
    elif curve.index.max() > 20:
        set_log_axis(axes, "Words")


def _draw_choices(axes: Axes, results: pd.DataFrame, feature: str, sizes: Mapping[str, int]) -> None:
    feature_rows = results.loc[results["feature"] == feature, ["feature", "classifier", "size", "run", "test"]]
    rows = compute_median_curves(feature_rows, "feature")
    good_sizes = find_good_sizes(feature_rows).iloc[0]
    axes.axvspan(good_sizes["threshold"], good_sizes["largest"], color="#eeeeee", label="As good as the best")
    draw_band(axes, rows, "size", "test")
    curve = rows.groupby("size")["test"].mean()
    for index, (method, size) in enumerate(sizes.items()):
        accuracy = np.interp(size, curve.index, curve)
        colour = COLOURS[(index + 1) % len(COLOURS)]
        axes.plot(
            size, accuracy, MARKERS[index], label=get_title(method), color=colour, ms=9, fillstyle="none", mew=1.8
        )
    set_log_axis(axes, "Words")
    axes.set(title=get_title(feature), ylabel="Median test accuracy (%)")


@use_style
def plot_evidence(choices: Sequence[SizeChoice]) -> Figure:
    """Plot the scores by which each criterion made its choice.

    Parameters
    ----------
    choices : sequence of SizeChoice
    """
    figure, panels = create_panels(len(choices), 4 if len(choices) == 4 else 3, 2.6)
    for axes, choice in zip(panels, choices, strict=True):
        _draw_evidence(axes, choice)
    height = figure.get_figheight()
    return set_margins(figure, left=0.09, bottom=0.55 / height, top=1 - 0.3 / height, wspace=0.5, hspace=0.5)


@use_style
def plot_evidence_and_choice(results: pd.DataFrame, feature: str, choice: SizeChoice) -> Figure:
    """Plot one criterion's scores, and its choice on the accuracy curve.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep`.
    feature : str
    choice : SizeChoice
    """
    figure, (left, right) = create_panels(2, 2, 3.2)
    _draw_evidence(left, choice)
    _draw_choices(right, results, feature, {choice.method: choice.size})
    return set_margins(figure, left=0.09, bottom=0.17, top=0.9, wspace=0.25)


@use_style
def plot_choices(results: pd.DataFrame, criteria: pd.DataFrame) -> Figure:
    """Plot Fig. 5 of Manousaki et al.: each criterion's size on each feature's accuracy curve.

    Parameters
    ----------
    results, criteria : DataFrame
        Rows of `run_sweep` and of `run_criteria`.
    """
    chosen_sizes = get_chosen_sizes(criteria).to_dict("index")
    figure, panels = create_panels(len(chosen_sizes), 2, 3.3, sharey=True)
    for axes, (feature, sizes) in zip(panels, chosen_sizes.items(), strict=True):
        _draw_choices(axes, results, feature, sizes)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="lower center", ncols=4)
    height = figure.get_figheight()
    return set_margins(figure, left=0.08, bottom=1.05 / height, top=1 - 0.3 / height, wspace=0.12, hspace=0.35)
