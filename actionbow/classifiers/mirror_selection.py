"""Choosing how much the side of the body matters to a ridge classifier.

An encoding with a mirrored view has a symmetric half and an antisymmetric half. Reducing the weight of the second lets
a left-handed example teach a right-handed action. It is never 0, so classes that differ only in side stay apart.
"""

from collections.abc import Sequence

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.classifiers.calibration import fit_inverse_temperature
from actionbow.classifiers.ridge_solver import compute_gram_matrices, compute_held_out_residuals, compute_inverse_kernel


def select_antisymmetric_weight(
    rows: FloatArray, targets: FloatArray, group_indices: IntArray, candidates: Sequence[float], alpha: float
) -> tuple[float, FloatArray, FloatArray]:
    """Find the candidate with the smallest log loss on held-out groups.

    Parameters
    ----------
    rows : array of shape (rows, values)
    targets : array of shape (rows, classes)
    group_indices : integer array of shape (rows,)
    candidates : sequence of float
    alpha : float

    Returns
    -------
    weight : float
    gram_matrix, inverse : arrays of shape (rows, rows)
        The similarities with that weight, and their `compute_inverse_kernel`.
    """
    results = []
    for weight, gram_matrix in zip(candidates, compute_gram_matrices(rows, candidates), strict=True):
        inverse = compute_inverse_kernel(gram_matrix, alpha)
        scores = targets - compute_held_out_residuals(inverse, targets, group_indices)
        loss = fit_inverse_temperature(scores, targets.argmax(axis=1), group_indices)[1]
        results.append((loss, weight, gram_matrix, inverse))
    return min(results, key=lambda result: result[0])[1:]
