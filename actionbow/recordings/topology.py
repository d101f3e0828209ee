"""Learning which keypoints are connected, from their movement alone."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
lazy from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.recordings.joints import LIMBS, group_by_person
from actionbow.recordings.motion import Motion

# Two points on one bone keep their distance. This fraction of the distance itself makes the nearer of such pairs win.
_DISTANCE_WEIGHT = 0.15
_MAX_CHAIN_BONES = 4
_FRAMES_PER_RECORDING = 24
# Larger point sets, such as a face mesh, are drawn without the bones of their densest regions.
_MAX_DRAWN_POINTS = 150
_OPPOSITE_SIDES = {"left": "right", "right": "left", "l": "r", "r": "l", "lt": "rt", "rt": "lt"}
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def find_mirror_indices(names: Sequence[str]) -> IntArray:
    """Find the index of each keypoint's counterpart on the other side of the body, or its own if it has none.

    Parameters
    ----------
    names : sequence of str

    Examples
    --------
    >>> find_mirror_indices(["nose", "LeftPaw", "RightPaw", "ear_l", "ear_r", "LASI", "RASI", "tail"]).tolist()
    [0, 2, 1, 4, 3, 6, 5, 7]
    """
    index_by_name = {name.lower(): index for index, name in enumerate(names)}
    mirror_indices = np.arange(len(names))
    for index, name in enumerate(names):
        # The side is a word of the name, or else the first letter of a word, as in "LASI".
        words = [match.span() for match in _WORD.finditer(name)]
        prefixes = [(start, start + length) for length in (5, 4, 1) for start, _ in words]
        for start, end in words + prefixes:
            if opposite := _OPPOSITE_SIDES.get(name[start:end].lower()):
                counterpart = index_by_name.get((name[:start] + opposite + name[end:]).lower())
                if counterpart is not None:
                    mirror_indices[index] = counterpart
                    break
    is_mutual = mirror_indices[mirror_indices] == np.arange(len(names))
    return np.where(is_mutual, mirror_indices, np.arange(len(names)))


def compute_link_costs(positions: FloatArray, point_index: int) -> FloatArray:
    """Compute how unlike a bone the link from one keypoint to each other is: sd(distance) + 0.15 · mean(distance).

    Parameters
    ----------
    positions : array of shape (points, coordinates, recordings, frames)
        NaN where a point is not observed.
    point_index : int

    Returns
    -------
    array of shape (points,)
        Infinite for a pair that is never observed together.
    """
    distances = np.sqrt(np.square(positions - positions[point_index]).sum(axis=1))
    distances = distances.reshape(len(positions), -1)
    is_observed = ~np.isnan(distances)
    counts = np.maximum(is_observed.sum(axis=1), 1)
    means = np.where(is_observed, distances, 0).sum(axis=1) / counts
    deviations = np.where(is_observed, distances - means[:, None], 0)
    standard_deviations = np.sqrt(np.square(deviations).sum(axis=1) / counts)
    return np.where(is_observed.any(axis=1), standard_deviations + _DISTANCE_WEIGHT * means, np.inf)


def select_distant_points(
    positions: FloatArray,
    max_count: int,
    mirror_indices: IntArray,
    initial_indices: Sequence[int] = (),
    min_cost: float = 0,
) -> tuple[IntArray, FloatArray]:
    """Select keypoints by farthest-point sampling on the link costs, so that a rigid, dense region gets few.

    Parameters
    ----------
    positions : array of shape (points, coordinates, recordings, frames)
    max_count : int
        It may be exceeded by one, since a point is always selected with its mirror counterpart.
    mirror_indices : integer array of shape (points,)
    initial_indices : sequence of int
        Points that are selected first.
    min_cost : float
        The selection ends early once every other point has a cheaper link to a selected one.

    Returns
    -------
    indices : integer array of shape (selected,)
        In order of selection.
    costs : array of shape (selected, selected)
    """
    costs_by_point: dict[int, FloatArray] = {}
    nearest_costs = np.full(len(positions), np.inf)
    pending = list(initial_indices)
    while len(costs_by_point) < min(max_count, len(positions)):
        if not pending and nearest_costs.max() < min_cost:
            break
        index = pending.pop(0) if pending else int(nearest_costs.argmax())
        for selected in (index, int(mirror_indices[index])):
            if selected not in costs_by_point:
                costs_by_point[selected] = compute_link_costs(positions, selected)
                nearest_costs = np.minimum(nearest_costs, costs_by_point[selected])
                nearest_costs[selected] = -1
    indices = np.array(list(costs_by_point))
    return indices, np.array(list(costs_by_point.values()))[:, indices]


def compute_spanning_tree(costs: FloatArray, names: Sequence[str]) -> IntArray:
    """Compute the minimum spanning tree, as pairs of point indices of shape (bones, 2).

    Parameters
    ----------
    costs : array of shape (points, points)
        Infinite costs are not links, so the result may be a forest.
    names : sequence of str
        The limb bones between standard joints are known, and cost nothing.
    """
    costs = costs.copy()
    people = group_by_person(tuple(names)) or {"": {name: index for index, name in enumerate(names)}}
    for indices in people.values():
        for first, second in (bone for limb in LIMBS for bone in pairwise(limb)):
            if first in indices and second in indices:
                costs[indices[first], indices[second]] = 0
    # SciPy reads 0 as "no link", and adding a constant does not change the tree.
    graph = np.where(np.isfinite(costs), costs.astype(np.float64) + 1, 0)
    np.fill_diagonal(graph, 0)
    return np.column_stack(minimum_spanning_tree(graph).nonzero())


def find_chains(bones: IntArray, point_count: int) -> list[list[int]]:
    """Find the paths from each leaf towards a branch or the tree's centre, of at most four bones, tip first.

    Parameters
    ----------
    bones : integer array of shape (bones, 2)
    point_count : int
    """
    adjacency = np.zeros((point_count, point_count))
    adjacency[*bones.T] = 1
    hop_counts = shortest_path(adjacency, directed=False, unweighted=True)
    root = int(np.where(np.isfinite(hop_counts), hop_counts, point_count).sum(axis=1).argmin())
    neighbours = defaultdict[int, list[int]](list)
    for first, second in bones.tolist():
        neighbours[first].append(second)
        neighbours[second].append(first)
    chains = []
    for leaf in sorted(point for point in neighbours if len(neighbours[point]) == 1 and point != root):
        chain = [leaf, neighbours[leaf][0]]
        while len(chain) <= _MAX_CHAIN_BONES and len(neighbours[chain[-1]]) == 2 and chain[-1] != root:
            chain += [point for point in neighbours[chain[-1]] if point != chain[-2]]
        chains.append(chain)
    return chains


def compute_bones(motions: Sequence[Motion]) -> list[tuple[str, str]]:
    """Infer the bones of any set of keypoints, for drawing. No bone joins two people.

    Parameters
    ----------
    motions : sequence of Motion
        The keypoints are those of the first.

    Returns
    -------
    list of (str, str)
        Pairs of names from `motions[0].joints`.
    """
    names = motions[0].joints
    samples = [
        motion.positions[np.linspace(0, len(motion) - 1, _FRAMES_PER_RECORDING).astype(int)]
        for motion in motions[:16]
        if motion.joints == names
    ]
    positions = np.array(samples).transpose(2, 3, 0, 1)
    positions = positions / (np.nanmax(np.abs(positions)) or 1)
    indices, costs = select_distant_points(positions, _MAX_DRAWN_POINTS, np.arange(len(names)))
    if group_by_person(tuple(names)):
        people = np.array([names[index].partition("/")[0] for index in indices])
        costs[people[:, None] != people] = np.inf
    bones = compute_spanning_tree(costs, [names[index] for index in indices])
    return [(names[first], names[second]) for first, second in indices[bones].tolist()]
