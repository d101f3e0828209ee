"""Timelines and explanations."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, cycle, islice
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.evaluation.segments import Segments, get_spans
from actionbow.models.explanation import Explanation
from actionbow.plots.poses import StickFigure
from actionbow.plots.style import COLOURS, WIDTH, measure_label, trim_label, trim_labels, use_style
from actionbow.recordings.joints import parse_joint_name
from actionbow.recordings.motion import Motion

MAX_TIMELINES = 30
_MAX_PARTS = 12
_KEY_POSE_COUNT = 5
_COLOUR_MAP = "RdBu_r"
_ANNOTATION_COLOUR = "#999999"
# In inches. The layout is fixed, because the automatic one is too slow for a widget.
_ROW_HEIGHT, _TITLE_HEIGHT, _AXIS_HEIGHT, _POSE_HEIGHT, _MAX_ROWS_HEIGHT = 0.26, 0.35, 0.5, 2.0, 200
_CHARACTER_WIDTH, _RIGHT_MARGIN = 0.085, 0.2


@use_style
def plot_timelines(
    timelines: Mapping[str, Segments],
    time_range: tuple[float, float] | None = None,
    annotations: Mapping[str, Segments] | None = None,
) -> Figure:
    """Draw a panel for each recording, with a row for each label, its count, and a bar for each segment.

    Parameters
    ----------
    timelines : mapping
        From a recording's name to its segments. The first 30 recordings are drawn.
    time_range : (float, float), optional
        The limits of the time axis, in seconds. By default they fit the segments.
    annotations : mapping like `timelines`, optional
        The true segments, which are drawn in grey above the predicted ones.
    """
    timelines = dict(islice(timelines.items(), MAX_TIMELINES))
    annotated = {name: annotations[name] if annotations else [] for name in timelines}
    labels = {name: _list_labels([*annotated[name], *segments]) for name, segments in timelines.items()}
    all_labels = dict.fromkeys(chain.from_iterable(labels.values()))
    colours = dict(zip(all_labels, cycle(COLOURS[:6])))  # without black and grey
    tick_labels = {
        name: _format_counts(labels[name], segments, annotated[name] if annotations else None)
        for name, segments in timelines.items()
    }
    row_counts = np.array([max(len(names), 1) for names in labels.values()])
    row_height = min(_ROW_HEIGHT, _MAX_ROWS_HEIGHT / row_counts.sum())
    left_margin = _compute_left_margin([text for texts in tick_labels.values() for text in texts])
    figure, panels = _create_stacked_panels(row_height * row_counts, left_margin)
    for axes, (name, segments) in zip(panels, timelines.items(), strict=True):
        bar_colours = [colours[segment[2]] for segment in segments]
        _draw_bars(axes, segments, labels[name], (0, 0.4) if annotations else (-0.4, 0.4), bar_colours)
        _draw_bars(axes, annotated[name], labels[name], (-0.4, 0), [_ANNOTATION_COLOUR])
        axes.autoscale_view()
        axes.set_yticks(range(len(labels[name])), tick_labels[name])
        axes.set(xlim=time_range, ylim=(max(len(labels[name]), 1) - 0.5, -0.5), xlabel="Time (seconds)")
        axes.set_title(trim_label(name, 80) + ("" if segments else ": no action found"))
    return figure


@use_style
def plot_explanation(motion: Motion, explanation: Explanation) -> Figure:
    """Draw the poses at the key times, each part coloured by its evidence, above the evidence at every time.

    Parameters
    ----------
    motion : Motion
    explanation : Explanation
        From `actionbow.explain`. Of more than 12 parts, the map shows those with the most evidence either way.
    """
    strengths = np.abs(explanation.evidence).sum(axis=1)
    part_indices = np.sort(np.argsort(-strengths)[:_MAX_PARTS])
    names = trim_labels([explanation.parts[index] for index in part_indices])
    totals = explanation.evidence[part_indices].sum(axis=1)
    tick_labels = [f"{name} ({total:+.2f})" for name, total in zip(names, totals, strict=True)]
    heights = np.array([_POSE_HEIGHT, _ROW_HEIGHT * len(part_indices)])
    figure, (pose_axes, map_axes) = _create_stacked_panels(heights, _compute_left_margin(tick_labels))

    limit = float(np.abs(explanation.evidence).max()) or 1.0
    _draw_key_poses(pose_axes, motion, explanation, limit)
    pose_axes.set_title(f"Evidence for {trim_label(explanation.label, 60)}")
    times = explanation.times
    edges = np.concatenate([[motion.start_time], (times[:-1] + times[1:]) / 2, [motion.start_time + motion.duration]])
    rows = np.arange(len(part_indices) + 1) - 0.5
    map_axes.pcolormesh(edges, rows, explanation.evidence[part_indices], cmap=_COLOUR_MAP, vmin=-limit, vmax=limit)
    map_axes.set_yticks(range(len(part_indices)), tick_labels)
    map_axes.set(title="Red is evidence for the label, blue against", xlabel="Time (seconds)", ylim=rows[[-1, 0]])
    return figure


def _list_labels(segments: Segments) -> list[Any]:
    return list(dict.fromkeys(segment[2] for segment in segments))


def _format_counts(labels: Sequence[Any], segments: Segments, annotated: Segments | None) -> list[str]:
    counts = Counter(segment[2] for segment in segments)
    true_counts = Counter(segment[2] for segment in annotated or [])
    return [
        f"{text} × {counts[label]}" if annotated is None else f"{text} × {counts[label]} of {true_counts[label]}"
        for label, text in zip(labels, trim_labels(labels), strict=True)
    ]


def _compute_left_margin(tick_labels: Sequence[str]) -> float:
    return min(0.3 + _CHARACTER_WIDTH * max(map(measure_label, tick_labels), default=0), WIDTH / 2)


def _create_stacked_panels(heights: FloatArray, left_margin: float) -> tuple[Figure, list[Axes]]:
    """Create axes of the given heights from top to bottom, each with room for a title and a time axis."""
    bottoms = np.cumsum(_TITLE_HEIGHT + heights + _AXIS_HEIGHT) - _AXIS_HEIGHT
    total_height = float(bottoms[-1]) + _AXIS_HEIGHT
    figure = Figure(figsize=(WIDTH, total_height))
    left, width = left_margin / WIDTH, (WIDTH - left_margin - _RIGHT_MARGIN) / WIDTH
    panels = []
    for bottom, height in zip((bottoms / total_height).tolist(), (heights / total_height).tolist(), strict=True):
        panels.append(figure.add_axes((left, 1 - bottom, width, height)))
        panels[-1].xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        panels[-1].ticklabel_format(axis="x", style="plain", useOffset=False)
    return figure, panels


def _draw_bars(
    axes: Axes, segments: Segments, labels: Sequence[Any], extent: tuple[float, float], colours: Sequence[str]
) -> None:
    if not segments:
        return
    rows = np.array([labels.index(segment[2]) for segment in segments])
    x = get_spans(segments)[:, [0, 0, 1, 1]]
    y = rows[:, None] + np.array(extent)[[0, 1, 1, 0]]
    # A white edge separates repetitions, unless the bars are so many that it would hide them.
    edge_width = 0.8 if len(segments) <= 100 else 0
    bars = PolyCollection(list(np.stack([x, y], axis=2)), facecolors=colours, edgecolors="white", linewidths=edge_width)
    axes.add_collection(bars)


def _draw_key_poses(axes: Axes, motion: Motion, explanation: Explanation, limit: float) -> None:
    stick = StickFigure(motion)
    bone_parts = _find_bone_parts(stick, explanation)
    key_times = np.unique(explanation.find_key_times(_KEY_POSE_COUNT))
    frame_indices = [stick.get_frame_index(seconds - motion.start_time) for seconds in key_times.tolist()]
    poses = [stick.lines[index] - (stick.get_centre(index), 0) for index in frame_indices]
    spacing = max(2.2 * np.nanmax(np.array(poses)[..., 0], initial=0), 0.9)
    lines = np.concatenate([pose + (index * spacing, 0) for index, pose in enumerate(poses)])  # noqa: RUF005
    sample_indices = np.abs(explanation.times - key_times[:, None]).argmin(axis=1)
    evidence = explanation.evidence[bone_parts][:, sample_indices].T.ravel()
    colours = colormaps[_COLOUR_MAP](0.5 + 0.5 * evidence / limit)
    width = 2 * stick.line_width
    axes.add_collection(LineCollection(list(lines), colors="#555555", linewidths=width + 1.5, capstyle="round"))
    axes.add_collection(LineCollection(list(lines), colors=colours, linewidths=width, capstyle="round"))
    for index, seconds in enumerate(key_times):
        axes.text(index * spacing, -0.08, f"{seconds:.1f} s", ha="center", va="top")
    axes.set(aspect="equal", xlim=(-0.6 * spacing, (len(poses) - 0.4) * spacing), ylim=(-0.1, stick.bounds[1, 1] + 0.1))
    axes.set_axis_off()


def _find_bone_parts(stick: StickFigure, explanation: Explanation) -> IntArray:
    """Give each bone the part with the joint nearest to its end, which may be derived and belong to no part."""
    members = [(index, joint) for index, joints in enumerate(explanation.part_joints.values()) for joint in joints]
    frames = np.linspace(0, len(stick.lines) - 1, 8).astype(int)
    joint_positions = np.stack([stick.get_track(joint)[frames] for _, joint in members], axis=1)
    offsets = stick.lines[frames, :, 1, None] - joint_positions[:, None]
    distances = np.fmax.reduce(np.linalg.norm(offsets, axis=3), axis=0)
    # A derived neck or pelvis is nearest to a shoulder or a hip, but belongs to no limb.
    is_derived = ~(np.fmin.reduce(distances, axis=1) < 1e-9)
    has_side = np.array([parse_joint_name(explanation.parts[index])[0] is not None for index, _ in members])
    distances += 1e6 * np.outer(is_derived, has_side)
    nearest_members = np.where(np.isnan(distances), np.inf, distances).argmin(axis=1)
    return np.array([index for index, _ in members])[nearest_members]
