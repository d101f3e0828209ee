"""Ridge regression in its dual form, with leave-one-group-out residuals in closed form."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import inv

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow._utils.parallel import limit_blas_threads, run_jobs
from actionbow.classifiers.quantized_rows import QuantizedRows

# Up to this many rows are solved exactly. More are solved by block coordinate descent, in linear time.
BLOCK_SIZE = 800
_PASS_COUNT = 3


class RidgeSolution(NamedTuple):
    """`weights` has shape (values, targets), `bias` (targets,) and `held_out_scores` (rows, targets)."""

    weights: FloatArray
    bias: FloatArray
    held_out_scores: FloatArray


def split_blocks(row_count: int, generator: np.random.Generator) -> list[IntArray]:
    """Split the row indices at random into blocks of up to `BLOCK_SIZE`.

    Parameters
    ----------
    row_count : int
    generator : numpy.random.Generator
    """
    block_count = -(-row_count // BLOCK_SIZE)
    return [np.sort(block) for block in np.array_split(generator.permutation(row_count), block_count)]


def get_block_rows(vectors: FloatArray | QuantizedRows, block: IntArray) -> FloatArray:
    """Return the rows `block` of `vectors`, copying only if necessary.

    Parameters
    ----------
    vectors : array of shape (rows, values)
    block : sorted integer array
    """
    return vectors[:] if len(block) == len(vectors) else vectors[block]


def compute_column_weights(column_count: int, antisymmetric_weight: float) -> FloatArray:
    """Compute the kernel weight of each column, of shape (column_count,). Their mean is 1.

    Parameters
    ----------
    column_count : int
    antisymmetric_weight : float
        The weight of the second half of the columns, relative to the first.
    """
    weights = np.ones(column_count, np.float32)
    weights[column_count // 2 :] = antisymmetric_weight
    return weights * np.float32(2 / (1 + antisymmetric_weight))


def compute_gram_matrices(rows: FloatArray, antisymmetric_weights: Sequence[float]) -> list[FloatArray]:
    """Compute X·diag(column weights)·Xᵀ, of shape (rows, rows), for each weight.

    Parameters
    ----------
    rows : array of shape (rows, values)
    antisymmetric_weights : sequence of float
    """
    jobs = [(half,) for half in np.hsplit(rows, [rows.shape[1] // 2])]
    symmetric_gram, antisymmetric_gram = run_jobs(_compute_gram_matrix, jobs, "Comparing recordings", threads=True)
    return [(symmetric_gram + weight * antisymmetric_gram) * (2 / (1 + weight)) for weight in antisymmetric_weights]


def _compute_gram_matrix(rows: FloatArray) -> FloatArray:
    return rows @ rows.T


def compute_inverse_kernel(gram_matrix: FloatArray, alpha: float) -> FloatArray:
    """Compute (X·Xᵀ + 1 + αI)⁻¹. The constant 1 provides the bias.

    Parameters
    ----------
    gram_matrix : array of shape (rows, rows)
    alpha : float
    """
    kernel = gram_matrix.astype(np.float64) + 1
    kernel[np.diag_indices_from(kernel)] += alpha
    with limit_blas_threads():  # SciPy's thread pool would compete with NumPy's
        return inv(kernel, assume_a="pos", check_finite=False)


def compute_held_out_residuals(inverse: FloatArray, targets: FloatArray, group_indices: IntArray) -> FloatArray:
    """Compute each group's residuals under the model fitted without it: ((K⁻¹)_gg)⁻¹ · (K⁻¹·Y)_g.

    Parameters
    ----------
    inverse : array of shape (rows, rows)
        From `compute_inverse_kernel`.
    targets : array of shape (rows, targets)
    group_indices : integer array of shape (rows,)
    """
    duals = inverse @ targets
    residuals = duals / np.diag(inverse)[:, None]
    for group in np.flatnonzero(np.bincount(group_indices) > 1):
        rows = np.flatnonzero(group_indices == group)
        residuals[rows] = np.linalg.solve(inverse[np.ix_(rows, rows)], duals[rows])
    return residuals


def solve_ridge(
    vectors: FloatArray | QuantizedRows,
    targets: FloatArray,
    group_indices: IntArray,
    blocks: Sequence[IntArray],
    first_inverse: FloatArray,
    antisymmetric_weight: float,
    alpha: float,
) -> RidgeSolution:
    """Minimise ‖X·W + b − Y‖² + α·(Σ_j ‖W_j‖² / column_weights_j + ‖b‖²), one block of rows at a time.

    Parameters
    ----------
    vectors : array of shape (rows, values)
    targets : array of shape (rows, targets)
    group_indices : integer array of shape (rows,)
    blocks : sequence of integer arrays
        From `split_blocks`.
    first_inverse : array
        `compute_inverse_kernel` of the first block, which model selection has already computed.
    antisymmetric_weight : float
        See `compute_column_weights`.
    alpha : float
    """
    column_weights = compute_column_weights(vectors.shape[1], antisymmetric_weight)
    weights = np.zeros((vectors.shape[1], targets.shape[1]), vectors[:1].dtype)
    bias = np.zeros(targets.shape[1])
    mean_weights, mean_bias = np.zeros_like(weights), np.zeros_like(bias)
    duals, held_out_scores = np.zeros_like(targets), np.zeros_like(targets)
    inverses = [first_inverse]
    pass_count = 1 if len(blocks) == 1 else _PASS_COUNT
    for pass_index in range(pass_count):
        for block_index, block in enumerate(blocks):
            rows = get_block_rows(vectors, block)
            scores = rows @ weights + bias if pass_index or block_index else 0
            residuals = targets[block] - scores - alpha * duals[block]
            if block_index == len(inverses):
                (gram_matrix,) = compute_gram_matrices(rows, [antisymmetric_weight])
                inverses.append(compute_inverse_kernel(gram_matrix, alpha))
            if pass_index == 0:
                held_out_residuals = compute_held_out_residuals(inverses[block_index], residuals, group_indices[block])
                held_out_scores[block] = targets[block] - held_out_residuals
            step = inverses[block_index] @ residuals
            duals[block] += step
            weights += (step.T.astype(rows.dtype) @ rows * column_weights).T
            bias += step.sum(axis=0)
            del rows  # or two blocks are in memory while the next is read
            # The mean over the last pass has less variance than its final iterate.
            if pass_index == pass_count - 1:
                mean_weights += weights / len(blocks)
                mean_bias += bias / len(blocks)
    return RidgeSolution(mean_weights, mean_bias, held_out_scores)
