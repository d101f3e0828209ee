"""Sparse modelling representative selection (Elhamifar, Sapiro and Vidal, CVPR 2012; Manousaki et al., §4.2).

It finds the few frames from which all frames can be reconstructed, by minimising λ·Σᵢ‖row i of C‖ + ½‖Y − YC‖² over
matrices C whose columns sum to 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from actionbow._utils.arrays import BoolArray, FloatArray, IntArray

_TOLERANCE = 1e-7
_MAX_UPDATES = 5_000
_SELECTED_FRACTION = 0.99
_FAR_FRACTION = 0.95


@dataclass(frozen=True)
class Representatives:
    """The result of SMRS.

    Attributes
    ----------
    penalty : float
        λ.
    row_norms : array of shape (rows,)
    selected, pruned : integer arrays
        Row indices by descending norm, before and after near-duplicates are removed.
    update_count : int
    """

    penalty: float
    row_norms: FloatArray
    selected: IntArray
    pruned: IntArray
    update_count: int


def find_representatives(vectors: FloatArray, alpha: float) -> Representatives:
    """Run SMRS.

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    alpha : float
        Above 1. A larger value keeps more rows.
    """
    if not alpha > 1:
        raise ValueError(f"alpha must be above 1, not {alpha}")
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    penalty = float(np.linalg.norm(centred @ centred.T, axis=1).max() / alpha)
    if penalty == 0:
        raise ValueError("SMRS needs vectors that differ")
    row_norms, update_count = _solve_admm(centred / np.sqrt(penalty), alpha)
    order = np.argsort(-row_norms, kind="stable")
    selected = order[: _count_leading_values(row_norms[order], _SELECTED_FRACTION)]
    pruned = selected[_mask_near_duplicates(centred[selected])]
    return Representatives(penalty, row_norms, selected, pruned, update_count)


def apply_row_shrinkage(matrix: FloatArray, threshold: float) -> FloatArray:
    """Shorten each row by `threshold`, so that a short row becomes zero. This step makes C sparse.

    Parameters
    ----------
    matrix : array of shape (rows, columns)
    threshold : float
    """
    norms = np.sqrt(np.vecdot(matrix, matrix))
    factors = np.maximum(norms - threshold, 0) / np.maximum(norms, 1e-300)
    return factors[:, None] * matrix


def _count_leading_values(values: FloatArray, fraction: float) -> int:
    """Return the length of the shortest prefix whose sum exceeds `fraction` of the total."""
    last_index = np.searchsorted(np.cumsum(values), fraction * values.sum(), side="right")
    return min(int(last_index) + 1, len(values))


def _solve_admm(scaled: FloatArray, rho: float) -> tuple[FloatArray, int]:
    """Return the row norms of C and the number of updates.

    With B = [Y/√(λρ), 1], the Z step solves (I + BBᵀ)Z = BBᵀ + C − U/ρ + 1vᵀ/ρ. B is thin, so by Woodbury's
    identity a step costs O(n²d), not O(n³).
    """
    count = len(scaled)
    if scaled.shape[1] > count:
        scaled = np.linalg.qr(scaled.T, mode="r").T
    basis = np.column_stack([scaled / np.sqrt(rho), np.ones(count)])
    projector = basis @ np.linalg.inv(np.eye(basis.shape[1]) + basis.T @ basis)
    coefficients, multiplier = np.zeros((2, count, count))
    # The last row also carries the multiplier of the column sums.
    target = basis.T.copy()
    for update_count in range(1, _MAX_UPDATES + 1):
        dense_coefficients = coefficients - multiplier
        dense_coefficients += projector @ (target - basis.T @ dense_coefficients)
        multiplier += dense_coefficients
        coefficients = apply_row_shrinkage(multiplier, 1 / rho)
        multiplier -= coefficients
        sum_errors = 1 - dense_coefficients.sum(axis=0)
        target[-1] += sum_errors
        if np.abs(sum_errors).mean() <= _TOLERANCE and np.abs(dense_coefficients - coefficients).mean() <= _TOLERANCE:
            return np.linalg.norm(coefficients, axis=1), update_count
    raise RuntimeError(f"SMRS did not converge in {_MAX_UPDATES} updates; try a larger alpha")


def _mask_near_duplicates(points: FloatArray) -> BoolArray:
    """Return a mask that is False for each point that is among the nearest to an earlier kept point."""
    is_kept = np.ones(len(points), bool)
    for index, distances in enumerate(cdist(points, points)):
        if is_kept[index]:
            farthest_first = np.argsort(-distances, kind="stable")
            far_count = _count_leading_values(distances[farthest_first], _FAR_FRACTION)
            neighbours = farthest_first[far_count - 1 :]
            is_kept[neighbours[neighbours > index]] = False
    return is_kept
