"""A summary of many vectors as a few thousand weighted points, on which k-means is fast."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.codebook.assignment import find_nearest

_COARSE_CELL_COUNT = 64
_SEEDING_ROUNDS = 4


class WeightedPoints(NamedTuple):
    """`points` of shape (count, dimensions), and the number of vectors that each represents."""

    points: FloatArray
    weights: FloatArray


def pool_clusters(data: WeightedPoints, cluster_indices: IntArray, cluster_count: int) -> WeightedPoints:
    """Compute the weighted mean and the total weight of each cluster. An empty cluster has weight 0.

    Parameters
    ----------
    data : WeightedPoints
    cluster_indices : integer array of shape (count,)
    cluster_count : int
    """
    point_count = len(cluster_indices)
    column_starts = np.arange(point_count + 1)
    membership = csc_array((data.weights, cluster_indices, column_starts), shape=(cluster_count, point_count))
    totals = np.bincount(cluster_indices, data.weights, cluster_count).astype(data.weights.dtype)
    means = membership @ data.points / np.maximum(totals, 1e-30)[:, None]
    return WeightedPoints(means, totals)


def remove_empty_clusters(clusters: WeightedPoints) -> WeightedPoints:
    """Remove the points of weight 0.

    Parameters
    ----------
    clusters : WeightedPoints
    """
    is_used = clusters.weights > 0
    return WeightedPoints(clusters.points[is_used], clusters.weights[is_used])


def assign_to_seeds(data: WeightedPoints, seed_count: int, rng: np.random.Generator) -> tuple[IntArray, FloatArray]:
    """Draw seeds in rounds, in proportion to the squared distance from earlier seeds, so that outliers get one.

    Parameters
    ----------
    data : WeightedPoints
    seed_count : int
    rng : Generator

    Returns
    -------
    seed_indices, costs : arrays of shape (count,)
        The nearest seed of each point, and the weighted squared distance from it.
    """
    points, weights = data
    squared_norms = np.vecdot(points, points)
    seed_indices = np.zeros(len(points), np.intp)
    costs = np.full(len(points), np.inf, points.dtype)
    sampling_weights, drawn_count = weights, 0
    round_ends = np.linspace(0, seed_count, min(seed_count, _SEEDING_ROUNDS) + 1).astype(int)
    for round_size in np.diff(round_ends):
        # The largest of these keys are a weighted sample without replacement.
        keys = sampling_weights / rng.standard_exponential(len(points))
        seeds = np.argpartition(-keys, round_size - 1)[:round_size]
        nearest = find_nearest(points, points[seeds])
        new_costs = np.maximum(nearest.scores + squared_norms, 0) * weights
        seed_indices = np.where(new_costs < costs, nearest.indices + drawn_count, seed_indices)
        sampling_weights = costs = np.minimum(new_costs, costs)
        drawn_count += round_size
    return seed_indices, costs


def summarize_vectors(vectors: FloatArray, count: int, rng: np.random.Generator) -> WeightedPoints:
    """Compute about `count` micro-clusters, or return the vectors themselves if they are hardly more than that.

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    count : int
    rng : Generator
    """
    data = WeightedPoints(vectors, np.ones(len(vectors), vectors.dtype))
    if len(vectors) <= 1.25 * count:
        return data
    # With two levels, a vector is compared with a few hundred seeds instead of thousands.
    cell_indices, costs = assign_to_seeds(data, _COARSE_CELL_COUNT, rng)
    cost_fractions = np.bincount(cell_indices, costs) / max(costs.sum(), 1e-30)
    cell_ends = np.cumsum(np.bincount(cell_indices))
    rows_by_cell = np.split(np.argsort(cell_indices, kind="stable"), cell_ends[:-1])
    cluster_indices, cluster_count = np.empty(len(vectors), np.intp), 0
    for rows, cost_fraction in zip(rows_by_cell, cost_fractions, strict=True):
        if len(rows):
            seed_count = int(np.clip(np.ceil(cost_fraction * count), 1, len(rows)))
            cell = WeightedPoints(vectors[rows], data.weights[rows])
            cluster_indices[rows] = cluster_count + assign_to_seeds(cell, seed_count, rng)[0]
            cluster_count += seed_count
    return remove_empty_clusters(pool_clusters(data, cluster_indices, cluster_count))
