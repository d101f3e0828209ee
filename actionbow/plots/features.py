"""Figures that explain the data and the features."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
lazy import seaborn as sns

from actionbow.encoding.words import get_complete_vectors
from actionbow.features.base import Feature
from actionbow.features.catalogue import make_feature
from actionbow.features.skeleton.joint_distances import PAIRS
from actionbow.plots.poses import StickFigure
from actionbow.plots.style import COLOURS, DASHES, create_panels, set_margins, trim_labels, use_style
from actionbow.recordings.joints import LIMBS
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording


@use_style
def plot_steps(steps: Sequence[str]) -> Figure:
    """Plot boxes that are joined by arrows.

    Parameters
    ----------
    steps : sequence of str
    """
    figure, (axes,) = create_panels(1, 1, 1.0)
    box_style = {"boxstyle": "round,pad=0.4", "fc": "#e3f0f8", "ec": COLOURS[0]}
    for index, step in enumerate(steps):
        axes.text(index, 0, step, ha="center", va="center", bbox=box_style)
        if index:
            axes.annotate("", (index - 0.43, 0), (index - 0.57, 0), arrowprops={"arrowstyle": "->"})
    axes.set(xlim=(-0.5, len(steps) - 0.5), ylim=(-1, 1))
    axes.set_axis_off()
    return set_margins(figure, left=0, right=1)


@use_style
def plot_durations(recordings: pd.DataFrame) -> Figure:
    """Plot the duration of every recording, by class.

    Parameters
    ----------
    recordings : DataFrame
        The output of `list_recordings`.
    """
    labels = recordings["label"].unique().tolist()
    table = recordings.assign(label=recordings["label"].map(dict(zip(labels, trim_labels(labels), strict=True))))
    figure, (axes,) = create_panels(1, 1, min(12, 1.2 + 0.27 * len(labels)))
    palette = COLOURS[: table["part"].nunique()]
    sns.stripplot(
        table, x="seconds", y="label", hue="part", palette=palette, dodge=True, jitter=False, alpha=0.6, ax=axes
    )
    axes.set(xlabel="Duration (seconds)", ylabel="", xlim=(0, None))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    return figure


@use_style
def plot_body_model(motion: Motion, seconds: float) -> Figure:
    """Plot the ten directions behind the joint angles, and the eleven distances.

    Parameters
    ----------
    motion : Motion
    seconds : float
        From the first frame.
    """
    figure, (left, right) = create_panels(2, 2, 3.6, width=7, sharey=True, sharex=True)
    stick = StickFigure(motion)
    frame_index = stick.get_frame_index(seconds)
    limb_bones = [limb[index : index + 2] for limb in LIMBS for index in (0, 1)]
    for bone in [("pelvis", "neck"), ("right_shoulder", "left_shoulder"), *limb_bones]:
        start, end = (stick.get_track(joint)[frame_index] for joint in bone)
        left.annotate("", tuple(end), tuple(start), arrowprops={"arrowstyle": "-|>", "lw": 1.5, "color": "k"})
    pelvis = stick.get_track("pelvis")[frame_index]
    segments = [[stick.get_track(joint)[frame_index] for joint in pair] for pair in PAIRS]
    for segment in [[pelvis, (pelvis[0], 0)], *segments]:
        right.plot(*np.transpose(segment), "k--o", linewidth=1, markersize=3)
    for axes, title in ((left, "10 body parts"), (right, "11 distances")):
        stick.draw_frame(axes, frame_index, alpha=0.45)
        axes.set_title(title)
    return set_margins(figure, left=0.02, bottom=0.04, top=0.92)


@use_style
def plot_descriptors(
    feature: str | Feature, examples: Mapping[object, Recording], columns: Sequence[str] = ()
) -> Figure:
    """Plot every value of a feature over each recording, and some of them as curves below.

    Parameters
    ----------
    feature : str or Feature
        It is fitted to the examples.
    examples : mapping from title to Motion or Video
    columns : sequence of str
        Among the `columns` of a `SkeletonFeature`. By default, the first two dimensions.
    """
    fitted = make_feature(feature).fit(list(examples.values()))
    descriptors = fitted.transform(list(examples.values()))
    curves = {column: getattr(fitted, "columns", ()).index(column) for column in columns}
    curves = curves or {f"dimension {index}": index for index in range(min(2, descriptors.vectors.shape[1]))}
    low, high = np.quantile(get_complete_vectors(descriptors), [0.002, 0.998])
    count = len(examples)
    figure, panels = create_panels(2 * count, count, 2.1, sharex="col", sharey="row")
    for top, bottom, one, title in zip(panels, panels[count:], descriptors, trim_labels(examples), strict=False):
        # Descriptors need not be evenly spaced, so each pixel column shows the next one.
        times = np.linspace(one.times[0], one.times[-1], 200)
        pixels = one.vectors[np.searchsorted(one.times, times).clip(max=len(one.times) - 1)].T
        extent = (times[0], times[-1] + 1e-3, len(pixels) - 0.5, -0.5)
        image = top.imshow(pixels, aspect="auto", extent=extent, vmin=low, vmax=high, interpolation="none")
        top.set_title(title)
        for (label, index), dash in zip(curves.items(), DASHES, strict=False):
            bottom.plot(one.times, one.vectors[:, index], dash, label=label)
        bottom.set_xlabel("Time (seconds)")
        bottom.xaxis.set_major_locator(MaxNLocator(3))
    panels[0].set_ylabel("Dimension")
    panels[0].yaxis.set_major_locator(MaxNLocator(3, integer=True))
    panels[count].set_ylabel("Value")
    panels[count].yaxis.set_major_locator(MaxNLocator(3))
    set_margins(figure, left=0.08, right=0.91, bottom=0.2, top=0.93, wspace=0.08, hspace=0.1)
    figure.colorbar(image, cax=figure.add_axes((0.92, 0.585, 0.012, 0.345)), ticks=MaxNLocator(3))
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="lower center", ncols=len(curves))
    return figure
