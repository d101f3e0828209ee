"""The steps of k-means on weighted points: initialisation, Lloyd's iteration, and merging by Ward's rule."""

from typing import NamedTuple

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.codebook.assignment import Assignment, find_nearest, update_assignment
from actionbow.codebook.summary import WeightedPoints, pool_clusters

_RESTART_COUNT = 16
_RESTART_STEPS = 5
_TRIALS_PER_SEED = 4


class Clustering(NamedTuple):
    """`centres` of shape (clusters, dimensions), and the assignment of the points to them."""

    centres: FloatArray
    assignment: Assignment


def start_clustering(data: WeightedPoints, centres: FloatArray) -> Clustering:
    """Assign the points to initial centres.

    Parameters
    ----------
    data : WeightedPoints
    centres : array of shape (clusters, dimensions)
    """
    return Clustering(centres, find_nearest(data.points, centres))


def run_lloyd(
    data: WeightedPoints, total_squares: float, clustering: Clustering, max_steps: int, tolerance: float
) -> Clustering:
    """Run Lloyd's iteration: move each centre to the mean of its points, and assign the points again.

    Parameters
    ----------
    data : WeightedPoints
    total_squares : float
        The weighted sum of the points' squared norms.
    clustering : Clustering
    max_steps : int
    tolerance : float
        A centre moves only if that saves more than this fraction of the mean inertia of a cluster.
    """
    centres, assignment = clustering
    for _ in range(max_steps):
        means, weights = pool_clusters(data, assignment.indices, len(centres))
        gains = weights * np.square(means - centres).sum(axis=1)
        inertia = total_squares + float(assignment.scores @ data.weights)
        has_moved = gains > tolerance * max(inertia, 0) / len(centres)
        if len(empty_clusters := np.flatnonzero(weights == 0)):
            costs = (assignment.scores + np.vecdot(data.points, data.points)) * data.weights
            means[empty_clusters] = data.points[np.argsort(-costs)[: len(empty_clusters)]]
            has_moved[empty_clusters] = True
        if not has_moved.any():
            break
        centres = np.where(has_moved[:, None], means, centres)
        assignment = update_assignment(data.points, centres, assignment, has_moved)
    return Clustering(centres, assignment)


def compute_squared_distances(points: FloatArray) -> FloatArray:
    """Compute the squared distances between all points, of shape (count, count).

    Parameters
    ----------
    points : array of shape (count, dimensions)
    """
    squared_norms = np.vecdot(points, points)
    return np.maximum(squared_norms[:, None] + squared_norms - 2 * (points @ points.T), 0)


def compute_merge_costs(clusters: WeightedPoints) -> FloatArray:
    """Compute the inertia that merging each pair would add (Ward's rule), of shape (clusters, clusters).

    Parameters
    ----------
    clusters : WeightedPoints
    """
    inverse_weights = 1 / clusters.weights
    costs = compute_squared_distances(clusters.points) / (inverse_weights[:, None] + inverse_weights)
    np.fill_diagonal(costs, np.inf)
    return costs


def merge_clusters(data: WeightedPoints, clustering: Clustering, size: int) -> Clustering:
    """Merge the cheapest pairs until `size` clusters are left. The other centres stay the same bit for bit.

    Parameters
    ----------
    data : WeightedPoints
    clustering : Clustering
    size : int
    """
    centres, (cluster_indices, scores) = clustering
    weights = np.bincount(cluster_indices, data.weights, len(centres))
    clusters = WeightedPoints(centres, np.maximum(weights, 1e-6).astype(centres.dtype))
    new_indices = np.arange(len(centres))
    while (excess_count := len(clusters.points) - size) > 0:
        costs = compute_merge_costs(clusters)
        partners = costs.argmin(axis=1).tolist()
        targets, merged = np.arange(len(costs)), set[int]()
        for first in np.argsort(costs.min(axis=1), kind="stable")[:excess_count].tolist():
            if first not in merged and partners[first] not in merged:
                merged |= {first, partners[first]}
                targets[first] = partners[first]
        survivors, targets = np.unique(targets, return_inverse=True)
        clusters = pool_clusters(clusters, targets, len(survivors))
        new_indices = targets[new_indices]
    has_moved = np.bincount(new_indices) > 1
    is_unchanged = ~has_moved[new_indices]
    new_centres = clusters.points.copy()
    new_centres[new_indices[is_unchanged]] = centres[is_unchanged]
    previous = Assignment(new_indices[cluster_indices], scores)
    return Clustering(new_centres, update_assignment(data.points, new_centres, previous, has_moved))


def choose_initial_centres(data: WeightedPoints, size: int, rng: np.random.Generator) -> FloatArray:
    """Run greedy k-means++ and a few Lloyd steps several times at once, and return the best centres.

    Parameters
    ----------
    data : WeightedPoints
        A few hundred points.
    size : int
    rng : Generator
    """
    points, weights = data
    distances = compute_squared_distances(points)
    restarts = np.arange(_RESTART_COUNT)
    seeds = np.empty((_RESTART_COUNT, size), np.intp)
    nearest_distances = np.full((_RESTART_COUNT, len(points)), distances.max())
    for seed_index in range(size):
        cumulative_costs = np.cumsum(nearest_distances * weights, axis=1)[:, None]
        trial_count = _TRIALS_PER_SEED if seed_index else 1
        draws = rng.random((_RESTART_COUNT, trial_count, 1), np.float32) * cumulative_costs[..., -1:]
        trials = (cumulative_costs >= draws).argmax(axis=2)
        trial_distances = np.minimum(distances[trials], nearest_distances[:, None])
        best_trials = (trial_distances @ weights).argmin(axis=1)
        seeds[:, seed_index] = trials[restarts, best_trials]
        nearest_distances = trial_distances[restarts, best_trials]

    centres = points[seeds]  # (restarts, size, dimensions)
    for _ in range(_RESTART_STEPS):
        scores = np.vecdot(centres, centres)[:, None] - 2 * (points @ centres.mT)
        is_member = scores.argmin(axis=2)[:, None] == np.arange(size)[:, None]
        member_weights = is_member * weights
        totals = member_weights.sum(axis=2)
        centres = member_weights @ points / np.maximum(totals, 1e-30)[..., None]
    # The inertia is a constant less this sum.
    explained_squares = (totals * np.vecdot(centres, centres)).sum(axis=1)
    return centres[explained_squares.argmax()]
