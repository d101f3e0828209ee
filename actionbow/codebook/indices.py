"""The scores of a clustering that the size criteria compare (Manousaki et al., §4.2)."""

from typing import NamedTuple

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.codebook.lloyd import compute_squared_distances


class Partition(NamedTuple):
    """The non-empty clusters of a set of points.

    Attributes
    ----------
    counts : array of shape (clusters,)
    centres : array of shape (clusters, dimensions)
        Relative to the mean of all points.
    radii : array of shape (clusters,)
        The mean distance of a cluster's points from its centre.
    inertia : float
        The sum of the squared distances from each point to its centre.
    """

    counts: IntArray
    centres: FloatArray
    radii: FloatArray
    inertia: float


def build_partition(cluster_indices: IntArray, squared_distances: FloatArray, centres: FloatArray) -> Partition:
    """Summarise the assignment of points to centres.

    Parameters
    ----------
    cluster_indices, squared_distances : arrays of shape (points,)
        The nearest centre of each point, and the squared distance from it.
    centres : array of shape (clusters, dimensions)
        Relative to the mean of all points.
    """
    counts = np.bincount(cluster_indices, minlength=len(centres))
    distance_sums = np.bincount(cluster_indices, np.sqrt(squared_distances), len(centres))
    is_used = counts > 0
    radii = distance_sums[is_used] / counts[is_used]
    inertia = float(squared_distances.sum(dtype=np.float64))
    return Partition(counts[is_used], centres[is_used].astype(np.float64), radii, inertia)


def compute_calinski_harabasz(partition: Partition) -> float:
    """Divide the spread between clusters by that within them, per degree of freedom (§4.2). Larger is better.

    Parameters
    ----------
    partition : Partition
    """
    point_count, cluster_count = partition.counts.sum(), len(partition.counts)
    if not 1 < cluster_count < point_count:
        return np.nan
    between_squares = partition.counts @ np.square(partition.centres).sum(axis=1)
    between_variance = between_squares / (cluster_count - 1)
    within_variance = partition.inertia / (point_count - cluster_count)
    return float(between_variance / within_variance) if within_variance else np.inf


def compute_davies_bouldin(partition: Partition) -> float:
    """Average each cluster's largest overlap with another cluster (§4.2). Smaller is better.

    Parameters
    ----------
    partition : Partition
    """
    if not 1 < len(partition.counts) < partition.counts.sum():
        return np.nan
    separations = np.sqrt(compute_squared_distances(partition.centres))
    np.fill_diagonal(separations, np.inf)
    overlaps = (partition.radii[:, None] + partition.radii) / np.maximum(separations, 1e-300)
    return float(overlaps.max(axis=1).mean())


def compute_elbow_scores(sizes: FloatArray, inertias: FloatArray) -> FloatArray:
    """Measure how far the inertia lies below the line through its ends (§4.2). The elbow has the largest score.

    Parameters
    ----------
    sizes, inertias : arrays of shape (sizes,)
    """
    chord = np.interp(sizes, sizes[[0, -1]], inertias[[0, -1]])
    return (chord - inertias) / (np.ptp(inertias) or 1)


def compute_gaps(log_inertias: FloatArray, reference_log_inertias: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Compute the gap statistic and its standard error (§4.2; Tibshirani et al. 2001).

    Parameters
    ----------
    log_inertias : array of shape (sizes,)
    reference_log_inertias : array of shape (references, sizes)
        Of points without clusters.
    """
    gaps = reference_log_inertias.mean(axis=0) - log_inertias
    errors = reference_log_inertias.std(axis=0) * np.sqrt(1 + 1 / len(reference_log_inertias))
    return gaps, errors


def choose_by_gap(gaps: FloatArray, errors: FloatArray, rule: str) -> int:
    """Return the index of the chosen size.

    Parameters
    ----------
    gaps, errors : arrays of shape (sizes,)
    rule : {"global", "first"}
        MATLAB's: the first gap within one error of the largest. Tibshirani's: within one error of the next.
    """
    if rule == "global":
        largest = gaps.argmax()
        is_acceptable = gaps >= gaps[largest] - errors[largest]
    elif rule == "first":
        is_acceptable = np.append(gaps[:-1] >= gaps[1:] - errors[1:], True)
    else:
        raise ValueError(f"rule must be 'global' or 'first', not {rule!r}")
    return int(is_acceptable.argmax())
