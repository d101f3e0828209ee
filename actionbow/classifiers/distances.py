"""Distances between vectors, such as histograms of words."""

import numpy as np

from actionbow._utils.arrays import FloatArray

METRICS = ("euclidean", "chi2")
# This many terms of the χ² sum are computed at a time, so that they fit in the processor's cache.
_MAX_BATCH_TERMS = 1 << 17


def compute_distances(first: FloatArray, second: FloatArray, metric: str = "euclidean") -> FloatArray:
    """Compute the distance between each row of `first` and each row of `second`.

    Parameters
    ----------
    first : array of shape (m, values)
    second : array of shape (n, values)
    metric : {"euclidean", "chi2"}
        The squared Euclidean distance, or the χ² distance between non-negative rows.

    Returns
    -------
    array of shape (m, n)
    """
    match metric:
        case "euclidean":
            return compute_squared_distances(first, second)
        case "chi2":
            return compute_chi2_distances(first, second)
    raise ValueError(f"unknown metric {metric!r}; choose from {', '.join(METRICS)}")


def compute_squared_distances(first: FloatArray, second: FloatArray) -> FloatArray:
    """Compute ‖a − b‖² = ‖a‖² + ‖b‖² − 2·a·b for all pairs of rows, of shape (m, n).

    Parameters
    ----------
    first : array of shape (m, values)
    second : array of shape (n, values)
    """
    distances = first @ second.T
    distances *= -2
    distances += np.vecdot(first, first)[:, None]
    distances += np.vecdot(second, second)
    return np.maximum(distances, 0, out=distances)


def compute_chi2_distances(first: FloatArray, second: FloatArray) -> FloatArray:
    """Compute χ²(a, b) = ½·Σ (a − b)² / (a + b) for all pairs of rows, of shape (m, n) (Liu et al., §3.2.2).

    It equals ½·Σ (a + b) − 2·Σ ab / (a + b). The last sum needs only the nonzero bins of a, and histograms are sparse.

    Parameters
    ----------
    first : non-negative array of shape (m, values)
    second : non-negative array of shape (n, values)
    """
    distances = (first.sum(axis=1)[:, None] + second.sum(axis=1)) / 2
    with np.errstate(divide="ignore"):
        second_reciprocals = 1 / second
    bin_counts = (first > 0).sum(axis=1)
    nonempty_rows = np.flatnonzero(bin_counts)
    batch_size = max(1, _MAX_BATCH_TERMS // max(len(second) * int(bin_counts.max(initial=0)), 1))
    for start in range(0, len(nonempty_rows), batch_size):
        rows = nonempty_rows[start : start + batch_size]
        values = first[rows].ravel()
        cells = np.flatnonzero(values > 0)
        # ab / (a + b) is 1 / (1/a + 1/b), which is 0 where b is 0.
        terms = second_reciprocals.take(cells % first.shape[1], axis=1)
        terms += 1 / values[cells]
        np.reciprocal(terms, out=terms)
        row_starts = np.cumsum(bin_counts[rows]) - bin_counts[rows]
        distances[rows] -= 2 * np.add.reduceat(terms, row_starts, axis=1).T
    # Rounding makes equal distances equal whatever the order of the sum, so that ties break reproducibly.
    return np.abs(distances.round(12))
