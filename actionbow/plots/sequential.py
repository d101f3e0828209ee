"""Figures of the sequential bag of words (Liu et al. 2016)."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.encoding.subactions import Cuts
from actionbow.models.sequential import Inspection
from actionbow.plots.results import draw_band, set_log_axis
from actionbow.plots.style import COLOURS, WIDTH, create_panels, set_margins, trim_label, trim_labels, use_style

_INTERVAL_COUNT = 4
# In pixels.
_MAX_TILE_SIDE, _TILE_GAP = 260, 6
_MAX_LABELLED_CLASSES = 30


@use_style
def plot_interest_points(frames: IntArray, points: IntArray, *, show_frames: bool) -> Figure:
    """Plot the interest points of each quarter of a video.

    Parameters
    ----------
    frames : uint8 array of shape (time, y, x)
    points : integer array of shape (points, 3)
        Indices (t, y, x).
    show_frames : bool
        Draw the points over the middle frame of each quarter. If False, no pixel of the video is drawn.
    """
    stride = -(-max(frames.shape[1:]) // _MAX_TILE_SIDE)
    small_frames = frames[:, ::stride, ::stride]
    _, height, width = small_frames.shape
    # One raster image is several times faster to draw than four scatter plots.
    image = np.full((height, _INTERVAL_COUNT * (width + _TILE_GAP) - _TILE_GAP, 3), 255, np.uint8)
    image_height = min(3.0, WIDTH * height / image.shape[1])
    figure = Figure(figsize=(WIDTH, image_height + 0.5))
    axes = figure.add_axes((0.01, 0.15 / (image_height + 0.5), 0.98, image_height / (image_height + 0.5)))
    for tile_index, frame_indices in enumerate(np.array_split(np.arange(len(frames)), _INTERVAL_COUNT)):
        left = tile_index * (width + _TILE_GAP)
        tile = image[:, left : left + width]
        tile[:] = small_frames[frame_indices[len(frame_indices) // 2], :, :, None] if show_frames else 235
        _, rows, columns = points[np.isin(points[:, 0], frame_indices)].T // stride
        tile[rows, columns] = 255 * np.array(to_rgb(COLOURS[1]))
        title = f"Frames {frame_indices[0]}-{frame_indices[-1]}: {len(rows)} points"
        axes.text(left + width / 2, 1.03, title, transform=axes.get_xaxis_transform(), ha="center", fontsize=9)
    axes.imshow(image, interpolation="none")
    axes.set_axis_off()
    return figure


def draw_cuts(axes: Axes, cuts: Cuts) -> None:
    """Draw the accumulated distance over time, with a dashed line at each cut.

    Parameters
    ----------
    axes : Axes
    cuts : Cuts
    """
    heights = np.interp(cuts.times, cuts.clip_times, cuts.distances)
    axes.plot(cuts.clip_times, cuts.distances, ".-")
    axes.vlines(cuts.times, 0, heights, COLOURS[1], "dashed", linewidth=0.8)
    axes.plot(cuts.times, heights, "o", color=COLOURS[1], markersize=4)
    axes.locator_params(nbins=4)
    axes.set(xlabel="Time (seconds)", ylabel="Accumulated χ²", ylim=(0, None))


@use_style
def plot_cuts(cuts: Sequence[Cuts], titles: Sequence[str]) -> Figure:
    """Plot the accumulated distance of each recording, as in Fig. 7.

    Parameters
    ----------
    cuts : sequence of Cuts
    titles : sequence of str
    """
    figure, panels = create_panels(len(cuts), 2, 2.6)
    for axes, recording_cuts, title in zip(panels, cuts, titles, strict=True):
        draw_cuts(axes, recording_cuts)
        axes.set_title(trim_label(title, 50))
    return set_margins(figure, left=0.08, bottom=0.2, top=0.88) if len(cuts) <= 2 else figure


def _draw_sections(axes: Axes, values: FloatArray, title: str) -> None:
    """Draw a heat map of shape (sections, classes), with the sections along the x axis."""
    section_count, class_count = values.shape
    extent = (0.5, section_count + 0.5, class_count - 0.5, -0.5)
    axes.imshow(values.T, aspect="auto", vmin=0, vmax=1, extent=extent, interpolation="nearest")
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.set(title=title, yticks=[])


def _draw_class_names(axes: Axes, classes: Sequence[object]) -> None:
    names = trim_labels(classes, 22)
    # Plain texts are faster to draw than ticks.
    for index in range(0, len(names), -(-len(names) // _MAX_LABELLED_CLASSES)):
        axes.text(-0.01, index, names[index], transform=axes.get_yaxis_transform(), ha="right", va="center", size=8.5)


def _get_heat_map_height(class_count: int) -> float:
    return 1.0 + 0.16 * min(class_count, _MAX_LABELLED_CLASSES)


@use_style
def plot_salience_maps(maps: Mapping[str, pd.DataFrame]) -> Figure:
    """Plot salience maps, as in Fig. 9. Two maps of the same sections and classes are also subtracted.

    Parameters
    ----------
    maps : mapping from str to DataFrame
        With a row for each section and a column for each class.
    """
    first, *others = maps.values()
    if len(others) == 1 and first.shape == others[0].shape and list(first) == list(others[0]):
        maps = {**maps, "Absolute difference": (first - others[0]).abs()}
    class_count = max(table.shape[1] for table in maps.values())
    figure, panels = create_panels(len(maps), 1, _get_heat_map_height(class_count))
    for axes, (name, table) in zip(panels, maps.items(), strict=True):
        _draw_sections(axes, table.to_numpy(), name)
        _draw_class_names(axes, list(table))
    panels[-1].set_xlabel("Section")
    figure.colorbar(panels[0].images[0], ax=panels, pad=0.01, aspect=12 * len(maps))
    return figure


@use_style
def plot_vote(inspection: Inspection, salience: FloatArray, classes: Sequence[object]) -> Figure:
    """Plot one recording's cuts and votes, beside the model's salience.

    Parameters
    ----------
    inspection : Inspection
    salience : array of shape (sections, classes)
    classes : sequence
    """
    panel_height = _get_heat_map_height(len(classes))
    figure, (salience_axes, cut_axes, vote_axes, total_axes) = create_panels(4, 2, panel_height)
    draw_cuts(cut_axes, inspection.cuts)
    cut_axes.set_title("Cuts")
    _draw_sections(salience_axes, salience, "Salience, from 0 (dark) to 1")
    _draw_sections(vote_axes, inspection.votes, "Votes, from 0 (dark) to 1")
    for axes in salience_axes, vote_axes:
        _draw_class_names(axes, classes)
    vote_axes.set_xlabel("Section")
    colours = [COLOURS[int(name == inspection.label)] for name in classes]
    total_axes.hlines(range(len(classes)), 0, inspection.votes.sum(axis=0), colours, linewidth=7)
    total_axes.locator_params(axis="x", nbins=4)
    total_axes.set(xlabel="Sum of votes", yticks=[], xlim=(0, None), ylim=vote_axes.get_ylim())
    total_axes.set_title(f"Result: {trim_label(inspection.label, 22)}")
    margins = {"bottom": 0.28 / panel_height, "top": 1 - 0.16 / panel_height, "hspace": 0.8 / (panel_height - 0.84)}
    return set_margins(figure, left=0.2, right=0.97, wspace=0.22, **margins)


@use_style
def plot_grid(table: pd.DataFrame) -> Figure:
    """Plot the gain against Ns, with a line for each Nc and a panel for each dataset.

    Parameters
    ----------
    table : DataFrame
        From `make_grid_table`.
    """
    figure, panels = create_panels(table["dataset"].nunique(), 3, 3.3, sharey=True)
    for axes, (name, dataset_rows) in zip(panels, table.groupby("dataset", sort=False), strict=True):
        axes.axhline(0, color=COLOURS[-1], linewidth=0.8)
        for index, (clip_count, rows) in enumerate(dataset_rows.groupby("n_clips")):
            draw_band(axes, rows, "n_subactions", "gain", index, f"Nc = {clip_count}", "o")
        set_log_axis(axes, "Sub-actions (Ns)")
        axes.set_xticks(dataset_rows["n_subactions"].unique().astype(int))
        axes.set_title(trim_label(name))
    panels[0].set_ylabel("Gain over the plain 1-NN (points)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure
