"""Examples of the algorithms of Manousaki et al. that are small enough to check by hand.

Every number comes from the package's own functions, which a notebook shows beside it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from actionbow._utils.arrays import FloatArray, normalize_histograms
from actionbow.codebook import affinity, indices, smrs
from actionbow.codebook.assignment import assign_words
from actionbow.codebook.criteria import CRITERIA, Candidates
from actionbow.encoding.histogram import count_words
from actionbow.features.skeleton.joint_angles import compute_direction_angles
from actionbow.features.skeleton.mbh import BIN_COUNT, PLANES, compute_orientation_votes
from actionbow.plots.criteria import plot_evidence
from actionbow.plots.style import COLOURS, create_panels, set_margins, use_style

# One-dimensional frames in three groups.
_FRAMES = np.array([0.0, 1, 2, 10, 11, 12, 20, 21, 22])[:, None]


class WorkedExample(NamedTuple):
    """A `figure` and a `table` of intermediate arrays, and the `functions` that computed them."""

    figure: Figure
    table: pd.DataFrame
    functions: tuple[Callable[..., object], ...]


def _draw_arrow(axes: Axes, tip: FloatArray, colour: str, label: str) -> None:
    axes.annotate("", tuple(tip), (0, 0), arrowprops={"arrowstyle": "-|>", "color": colour, "lw": 1.8})
    axes.text(1.3 * tip[0], 1.12 * tip[1], label, color=colour, ha="center", va="center")


def _draw_matrix(axes: Axes, matrix: FloatArray, title: str) -> None:
    limit = float(np.abs(matrix).max())
    axes.imshow(matrix, cmap="RdBu", vmin=-2 * limit, vmax=2 * limit, aspect="auto", interpolation="none")
    for (row, column), value in np.ndenumerate(matrix):
        axes.text(column, row, f"{round(value, 2) + 0:g}", ha="center", va="center", fontsize=8)
    axes.set_title(title)
    axes.set_axis_off()


def _make_angle_example() -> WorkedExample:
    direction = np.array([0.6, 0.8, 0.0])
    frames = {"world": np.eye(3), "body": np.array([[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]])}
    figure, panels = create_panels(2, 2, 2.8, width=7)
    rows = []
    for axes, (frame, frame_axes) in zip(panels, frames.items(), strict=True):
        degrees = np.degrees(compute_direction_angles(direction[None], frame_axes))[0]
        for name, axis, angle in zip("xyz", frame_axes, degrees, strict=True):
            rows.append((f"{frame} {name}", "({:g}, {:g}, {:g})".format(*axis), f"{direction @ axis:.2f}", angle))
        for name, axis, angle in zip("xy", frame_axes, degrees, strict=False):
            _draw_arrow(axes, axis[:2], "#555555", f"{name}: {angle:.1f}°")
        _draw_arrow(axes, direction[:2], COLOURS[1], "d")
        axes.set(xlim=(-0.9, 1.4), ylim=(-0.1, 1.3), aspect="equal", title=f"The {frame}'s axes")
        axes.set_axis_off()
    table = pd.DataFrame(rows, columns=["axis", "e", "d · e", "angle (degrees)"])
    return WorkedExample(set_margins(figure, left=0.02, bottom=0.02, top=0.9), table, (compute_direction_angles,))


def _make_mbh_example() -> WorkedExample:
    acceleration = np.array([3.0, 4.0, -1.0])
    votes = compute_orientation_votes(acceleration)
    projections = np.column_stack([acceleration, np.roll(acceleration, -1)])
    figure, panels = create_panels(4, 4, 2.4, width_ratios=(1, 1, 1, 1.7))
    for axes, plane, projection in zip(panels, PLANES, projections, strict=False):
        for bin_index in range(BIN_COUNT):
            edge, middle = np.exp(2j * np.pi * np.array([bin_index, bin_index + 0.5]) / BIN_COUNT)
            axes.plot([0, 5.5 * edge.real], [0, 5.5 * edge.imag], color="#cccccc", linewidth=0.8)
            axes.text(6 * middle.real, 6 * middle.imag, str(bin_index), color="#555555", ha="center", va="center")
        _draw_arrow(axes, projection, COLOURS[1], "")
        axes.set(xlim=(-6.5, 6.5), ylim=(-6.5, 6.5), aspect="equal", title=f"Plane {plane}")
        axes.set_axis_off()
    _draw_matrix(panels[-1], votes.astype(float), "Votes: 3 planes × 8 bins")
    columns = {
        "plane": PLANES,
        "projection": ["({:g}, {:g})".format(*projection) for projection in projections],
        "φ (degrees)": np.degrees(np.arctan2(projections[:, 1], projections[:, 0])) % 360,
        "bin": votes.argmax(axis=1),
        "m": [f"{magnitude:.2f}" for magnitude in votes.max(axis=1)],
    }
    figure = set_margins(figure, left=0.01, bottom=0.05, top=0.85, wspace=0.08)
    return WorkedExample(figure, pd.DataFrame(columns), (compute_orientation_votes,))


def _make_histogram_example() -> WorkedExample:
    frames, centres = np.array([[0.0], [2], [4], [9], [1]]), np.array([[1.0], [5], [10]])
    words = assign_words(frames, centres)
    counts = count_words(words, np.zeros_like(words), len(centres), 1)
    figure, (left, middle, right) = create_panels(3, 3, 1.9, width_ratios=(2, 1, 1))
    _draw_matrix(left, np.abs(frames - centres.T).T, "Distances: 3 centres × 5 frames")
    _draw_matrix(middle, counts.T.astype(float), "Counts")
    _draw_matrix(right, normalize_histograms(counts).T, "Histogram")
    table = pd.DataFrame(
        {"frame": frames[:, 0].astype(int), "nearest centre": centres[words, 0].astype(int), "word": words}
    )
    return WorkedExample(set_margins(figure, left=0.02, bottom=0.05, top=0.83), table, (count_words,))


def _make_index_example() -> WorkedExample:
    candidates = Candidates(_FRAMES, range(1, 7), seed=0)
    choices = {method: candidates.choose_codebook(method) for method in list(CRITERIA)[:4]}
    scores = {method: choice.evidence.set_index("size")["score"] for method, choice in choices.items()}
    partitions = dict(zip(candidates.sizes, candidates.partitions, strict=True))
    centres = {size: np.sort(codebook[:, 0]).round(3) + 0 for size, codebook in candidates.codebooks.items()}
    columns = {
        "centres": {size: ", ".join(f"{value:g}" for value in values) for size, values in centres.items()},
        "W": {size: partition.inertia for size, partition in partitions.items()},
        "below the chord": scores["elbow"] * len(_FRAMES) * np.ptp(candidates.inertias),
        "Calinski-Harabasz": scores["calinski_harabasz"],
        "Davies-Bouldin": scores["davies_bouldin"].map("{:.3f}".format),
        "uniform W": len(_FRAMES) * candidates.inertias * np.exp(scores["gap"]),
        "gap": scores["gap"].map("{:.2f}".format),
    }
    functions = (
        indices.compute_elbow_scores,
        indices.compute_calinski_harabasz,
        indices.compute_davies_bouldin,
        indices.compute_gaps,
        indices.choose_by_gap,
    )
    return WorkedExample(plot_evidence(list(choices.values())), pd.DataFrame(columns).rename_axis("k"), functions)


def _make_affinity_example() -> WorkedExample:
    frames = np.array([[0.0], [1], [2], [7], [8], [9]])
    similarities = affinity.compute_similarities(frames)
    responsibilities = affinity.compute_responsibilities(similarities, np.zeros_like(similarities))
    diagonal = np.arange(len(frames)), np.arange(len(frames))
    votes = np.maximum(responsibilities, 0)
    votes[diagonal] = responsibilities[diagonal]
    availabilities = affinity.compute_availabilities(votes, votes.sum(axis=0), diagonal)
    figure, panels = create_panels(3, 3, 2.4)
    matrices = {
        "Similarities s": similarities,
        "Responsibilities r": responsibilities,
        "Availabilities a": availabilities,
    }
    for axes, (title, matrix) in zip(panels, matrices.items(), strict=True):
        _draw_matrix(axes, matrix, title)
    exemplars, cluster_indices = affinity.find_exemplars(frames)
    table = pd.DataFrame({"frame": frames[:, 0], "final exemplar": frames[exemplars[cluster_indices], 0]}).astype(int)
    functions = (affinity.compute_responsibilities, affinity.compute_availabilities)
    return WorkedExample(set_margins(figure, left=0.02, bottom=0.04, top=0.87, wspace=0.08), table, functions)


def _make_smrs_example() -> WorkedExample:
    frames = np.array([[0.0], [1], [3], [4]])
    # Each frame (column) as a weighted sum of the frames (rows), with a little weight on the inner ones.
    coefficients = np.array([[1, 0.6, 0.2, 0], [0, 0.2, 0, 0], [0, 0, 0.2, 0], [0, 0.2, 0.6, 1]])
    figure, (left, right) = create_panels(2, 2, 2.0, width=7)
    _draw_matrix(left, coefficients, "C, with Y = YC")
    _draw_matrix(right, smrs.apply_row_shrinkage(coefficients, 0.2), "Each row shortened by 0.2")
    representatives = smrs.find_representatives(frames, alpha=20)
    columns = {
        "frame": frames[:, 0].astype(int),
        "row norm of this C": [f"{norm:.2f}" for norm in np.linalg.norm(coefficients, axis=1)],
        "row norm at convergence": [f"{norm:.2f}" for norm in representatives.row_norms],
        "selected": np.where(np.isin(np.arange(len(frames)), representatives.selected), "yes", "no"),
    }
    figure = set_margins(figure, left=0.02, bottom=0.05, top=0.85)
    return WorkedExample(figure, pd.DataFrame(columns), (smrs.apply_row_shrinkage,))


_EXAMPLES = {
    "joint_angles": _make_angle_example,
    "mbh": _make_mbh_example,
    "histogram": _make_histogram_example,
    "indices": _make_index_example,
    "affinity_propagation": _make_affinity_example,
    "smrs": _make_smrs_example,
}


@use_style
def make_worked_example(name: str) -> WorkedExample:
    """Run one algorithm on a few numbers.

    Parameters
    ----------
    name : {"joint_angles", "mbh", "histogram", "indices", "affinity_propagation", "smrs"}
        "indices" covers the four criteria that compare k-means codebooks.
    """
    if name not in _EXAMPLES:
        raise ValueError(f"name={name!r} is not one of {', '.join(_EXAMPLES)}")
    return _EXAMPLES[name]()
