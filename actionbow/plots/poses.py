"""Stick figures of any keypoints."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from actionbow._utils.arrays import FloatArray
from actionbow.datasets.dataset import Dataset
from actionbow.plots.bones import Bone, choose_bones, collect_tracks, is_plain_body
from actionbow.plots.style import COLOURS, WIDTH, trim_label, trim_labels, use_style
from actionbow.recordings.joints import parse_joint_name
from actionbow.recordings.motion import Motion

CENTRE_COLOUR = "#333333"
_SIDE_COLOURS = {"left": COLOURS[0], "right": COLOURS[1]}
_VIEW_ANGLE = np.radians(40)
_POSES_PER_ROW = 6
_MAX_TRAJECTORIES = 4


class StickFigure:
    """A recording's bones, projected onto the page and scaled to a size of about 1.

    A 3D body is seen from the front and a little to one side. All times count from the first frame.

    Parameters
    ----------
    motion : Motion
    bones : sequence of (str, str), optional
        Pairs of joint names. By default each body gets the standard skeleton, and any other keypoints
        get the bones of `compute_bones`.

    Attributes
    ----------
    lines : array of shape (frames, bones, 2 ends, 2)
        NaN where a joint was not observed.
    bounds : array of shape (2, 2)
        The lower left and the upper right corner of all frames.
    colours : list of str
        For each bone: blue on the left, orange on the right.
    """

    def __init__(self, motion: Motion, bones: Sequence[Bone] | None = None) -> None:
        self.motion = motion
        self._tracks = collect_tracks(motion)
        self.bones = [bone for bone in bones or choose_bones(motion) if self._tracks.keys() >= set(bone)]
        # A single point is a bone of zero length, which a round cap draws as a dot.
        self.bones = self.bones or [(joint, joint) for joint in motion.joints]
        self.colours = [_get_colour(bone) for bone in self.bones]
        self.line_width = 2.0 if len(self.bones) <= 50 else 1.0

        joint_names = [joint for bone in self.bones for joint in bone]
        positions = np.stack([self._tracks[joint] for joint in joint_names], axis=1)
        self._projection = _compute_projection(motion)
        points = positions @ self._projection
        is_observed = np.isfinite(points).all(axis=2)
        observed_points = points[is_observed] if is_observed.any() else np.zeros((1, 2))
        self._origin = np.array([np.median(observed_points[:, 0]), observed_points[:, 1].min()])
        self._size = _estimate_size(points[is_observed.any(axis=1)])
        self.lines = ((points - self._origin) / self._size).reshape(len(motion), len(self.bones), 2, 2)
        corners = np.array([observed_points.min(axis=0), observed_points.max(axis=0)])
        self.bounds = (corners - self._origin) / self._size

    def get_frame_index(self, seconds: float) -> int:
        """Return the index of the frame that is nearest to `seconds`."""
        return min(max(round(seconds * self.motion.fps), 0), len(self.motion) - 1)

    def get_track(self, joint: str) -> FloatArray:
        """Return where `joint` is drawn in each frame, with shape (frames, 2)."""
        return (self._tracks[joint] @ self._projection - self._origin) / self._size

    def get_centre(self, frame_index: int) -> float:
        """Return the middle of the horizontal extent at `frame_index`, or 0 if nothing is observed there."""
        x = self.lines[frame_index, ..., 0]
        observed_x = x[np.isfinite(x)]
        return float(observed_x.min() + observed_x.max()) / 2 if observed_x.size else 0.0

    def find_distinct_times(self, count: int) -> FloatArray:
        """Find the times of `count` poses by farthest-point sampling.

        Uniform sampling could hit a repeated action at the same phase each time.
        """
        poses = self.lines.reshape(len(self.lines), -1)
        chosen_indices = [int(np.isfinite(poses).sum(axis=1).argmax())]
        distances = np.full(len(poses), np.inf)
        for _ in range(count - 1):
            new_distances = np.nansum((poses - poses[chosen_indices[-1]]) ** 2, axis=1)
            distances = np.minimum(distances, new_distances)
            chosen_indices.append(int(distances.argmax()))
        return np.sort(chosen_indices) / self.motion.fps

    def draw_frame(self, axes: Axes, frame_index: int, shift: tuple[float, float] = (0, 0), alpha: float = 1) -> None:
        """Draw one frame.

        Parameters
        ----------
        axes : Axes
        frame_index : int
        shift : (float, float)
            Added to the coordinates.
        alpha : float
        """
        lines = self.lines[frame_index] + shift
        separators = np.full((len(lines), 1, 2), np.nan)
        separated_lines = np.concatenate([lines, separators], axis=1)
        # One path for each colour is far quicker to draw than one for each bone.
        colours = list(dict.fromkeys(self.colours))
        paths = [separated_lines[np.array(self.colours) == colour].reshape(-1, 2) for colour in colours]
        collection = LineCollection(paths, colors=colours, linewidths=self.line_width, alpha=alpha, capstyle="round")
        axes.add_collection(collection)
        axes.set_aspect("equal")
        axes.set_axis_off()


def _get_colour(bone: Bone) -> str:
    end_side, start_side = (parse_joint_name(joint)[0] for joint in reversed(bone))
    return _SIDE_COLOURS.get(end_side or start_side or "", CENTRE_COLOUR)


def _compute_projection(motion: Motion) -> FloatArray:
    """Compute the matrix of shape (dimensions, 2) that projects positions onto the page."""
    if motion.dimensions == 2:
        return np.eye(2)
    if is_plain_body(motion):
        x, _, z = np.nansum(motion.joint("left_shoulder") - motion.joint("right_shoulder"), axis=0)
        heading = np.arctan2(z, x) + _VIEW_ANGLE
    else:
        # Look across the principal horizontal axis, so that people stand side by side and animals in profile.
        x, z = (motion.positions[..., axis] for axis in (0, 2))
        is_observed = np.isfinite(x + z)
        x, z = (np.where(is_observed, values - _compute_frame_means(values), 0) for values in (x, z))
        heading = np.arctan2(2 * np.sum(x * z), np.sum(x * x - z * z)) / 2
    return np.array([[np.cos(heading), 0], [0, 1], [np.sin(heading), 0]])


def _compute_frame_means(values: FloatArray) -> FloatArray:
    """Compute the mean of each row's observed values, with shape (frames, 1)."""
    counts = np.isfinite(values).sum(axis=1, keepdims=True)
    return np.nansum(values, axis=1, keepdims=True) / np.maximum(counts, 1)


def _estimate_size(points: FloatArray) -> float:
    """Estimate a pose's longer side from `points` of shape (frames, points, 2). It is a standing body's height."""
    extents = np.fmax.reduce(points, axis=1) - np.fmin.reduce(points, axis=1)
    longer_sides = extents.max(axis=1)
    size = float(np.percentile(longer_sides, 75)) if len(points) else 0
    return size or 1.0


def _create_canvas(x_limits: tuple[float, float], y_limits: tuple[float, float]) -> tuple[Figure, Axes]:
    """Create a figure that one Axes fills. A grid of Axes with automatic layout is much slower to draw."""
    aspect_ratio = (y_limits[1] - y_limits[0]) / (x_limits[1] - x_limits[0])
    figure = Figure(figsize=(WIDTH, WIDTH * aspect_ratio))
    axes = figure.add_axes((0, 0, 1, 1), xlim=x_limits, ylim=y_limits)
    return figure, axes


def _measure_cell(frames: Sequence[tuple[StickFigure, int]], min_width: float) -> tuple[float, float]:
    """Return a width and a height that hold each (stick figure, frame index)."""
    half_widths = [np.nan_to_num(stick.lines[index, ..., 0] - stick.get_centre(index)).max() for stick, index in frames]
    heights = [np.nan_to_num(stick.lines[index, ..., 1]).max() for stick, index in frames]
    return max(min_width, 2.15 * float(np.percentile(half_widths, 92))), max(0.5, float(max(heights)))


@use_style
def plot_pose_sequences(
    motions: Sequence[Motion], titles: Sequence[object], times: Sequence[FloatArray] | None = None
) -> Figure:
    """Plot a row of poses for each recording.

    Parameters
    ----------
    motions : sequence of Motion
    titles : sequence of str
    times : sequence of arrays, optional
        For each recording, the seconds since its first frame. By default, those of six distinct poses.
        The labels show the recording's clock.
    """
    sticks = [StickFigure(motion) for motion in motions]
    if times is None:
        times = [stick.find_distinct_times(_POSES_PER_ROW) for stick in sticks]
    frames = [(stick, stick.get_frame_index(time)) for stick, row in zip(sticks, times, strict=True) for time in row]
    pose_width, pose_height = _measure_cell(frames, min_width=0.8)
    if len(motions[0].split_people()) > 1:
        pose_width += 0.5  # so that each pair reads as one pose
    row_width = pose_width * (max(_POSES_PER_ROW, *map(len, times)) + 0.8)
    column_count = 2 if pose_width < 1.4 else 1
    text_height = column_count * row_width / 44
    row_height = pose_height + 3 * text_height
    row_count = -(-len(motions) // column_count)
    figure, axes = _create_canvas((0, column_count * row_width), (-row_count * row_height - 0.3 * text_height, 0))
    for index, (stick, title) in enumerate(zip(sticks, trim_labels(titles, 50), strict=True)):
        centre_x = row_width * (index % column_count + 0.5)
        floor_y = -row_height * (index // column_count + 1) + 1.5 * text_height
        axes.text(centre_x, floor_y + pose_height + 0.3 * text_height, title, ha="center", va="bottom", fontsize=10)
        for pose_index, seconds in enumerate(times[index]):
            x = centre_x + pose_width * (pose_index - (len(times[index]) - 1) / 2)
            frame_index = stick.get_frame_index(seconds)
            stick.draw_frame(axes, frame_index, (x - stick.get_centre(frame_index), floor_y))
            label = f"{stick.motion.start_time + seconds:.1f} s"
            axes.text(x, floor_y - 0.9 * text_height, label, ha="center", fontsize=8, color="#555555")
    return figure


def draw_words(axes: Axes, dataset: Dataset, examples: pd.DataFrame, columns: int) -> None:
    """Draw words as a grid of poses.

    Parameters
    ----------
    axes : Axes
    dataset : Dataset
    examples : DataFrame
        A row for each word, with the columns `word`, `percent` (of all frames), `label`, and the `recording`
        (an index into `dataset`) and `time` of the frame that is nearest to the word.
    columns : int
    """
    records = examples.to_dict("records")
    sticks = [StickFigure(_get_motion(dataset, record["recording"])) for record in records]
    frames = [(stick, stick.get_frame_index(record["time"])) for stick, record in zip(sticks, records, strict=True)]
    cell_width, pose_height = _measure_cell(frames, min_width=1.5)
    cell_height = pose_height + 0.3 * cell_width
    for index, (record, (stick, frame_index)) in enumerate(zip(records, frames, strict=True)):
        x, y = cell_width * (index % columns), -cell_height * (index // columns)
        stick.draw_frame(axes, frame_index, (x - stick.get_centre(frame_index), y))
        label = f"word {record['word']}: {record['percent']:.1f}%\n{trim_label(record['label'], 24)}"
        axes.text(x, y - 0.07, label, ha="center", va="top", fontsize=7.5)
    row_count = -(-len(records) // columns)
    top = pose_height + 0.1
    axes.set(xlim=(-cell_width / 2, cell_width * (columns - 0.5)), ylim=(top - row_count * cell_height - 0.1, top))


def _get_motion(dataset: Dataset, index: int) -> Motion:
    recording = dataset.recordings[index]
    if not isinstance(recording, Motion):
        raise TypeError(f"{recording.name}: is a video, and a stick figure needs keypoints")
    return recording


@use_style
def plot_words(dataset: Dataset, examples: pd.DataFrame) -> Figure:
    """Plot words as poses, six in a row. `dataset` and `examples` are as for `draw_words`."""
    row_count = -(-len(examples) // _POSES_PER_ROW)
    figure = Figure(figsize=(WIDTH, 1.7 * row_count))
    draw_words(figure.add_axes((0, 0, 1, 0.96)), dataset, examples, _POSES_PER_ROW)
    return figure


@use_style
def plot_trajectories(motions: Sequence[Motion], titles: Sequence[object]) -> Figure:
    """Plot the paths of the wrists and ankles, or else of the joints that move farthest.

    Parameters
    ----------
    motions : sequence of Motion
    titles : sequence of str
    """
    sticks = [StickFigure(motion) for motion in motions]
    cell_width = max(1.8, *(np.ptp(stick.bounds[:, 0]) + 0.2 for stick in sticks))
    pose_height = max(stick.bounds[1, 1] for stick in sticks)
    cell_height = pose_height + 0.2 * cell_width
    column_count = 4 if len(sticks) > 3 else 3
    row_count = -(-len(sticks) // column_count)
    figure, axes = _create_canvas((0, column_count * cell_width), (-row_count * cell_height - 0.1, 0))
    for index, (stick, title) in enumerate(zip(sticks, trim_labels(titles, 26), strict=True)):
        centre_x = cell_width * (index % column_count + 0.5)
        shift = (centre_x - stick.bounds[:, 0].mean(), -cell_height * (index // column_count + 1))
        stick.draw_frame(axes, len(stick.motion) // 2, shift, alpha=0.4)
        for joint in _choose_tracked_joints(stick.motion):
            axes.plot(*(stick.get_track(joint) + shift).T, color=_get_colour((joint, joint)), linewidth=0.8)
        axes.text(centre_x, shift[1] + pose_height + 0.05, title, ha="center", va="bottom", fontsize=10)
    return figure


def _choose_tracked_joints(motion: Motion) -> list[str]:
    if is_plain_body(motion):
        return [f"{side}_{joint}" for side in _SIDE_COLOURS for joint in ("wrist", "ankle")]
    variances = np.nanvar(motion.positions, axis=0).sum(axis=1)
    return [motion.joints[index] for index in np.argsort(-variances)[:_MAX_TRAJECTORIES]]
