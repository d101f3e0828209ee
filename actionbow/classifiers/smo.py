"""Sequential minimal optimisation of many binary SVMs at once (Fan, Chen and Lin, JMLR 2005).

With signed weights w = y·α, each SVM minimises ½·wᵀKw − yᵀw subject to Σw = 0 and 0 ≤ y·w ≤ C. A step moves weight
from one sample to another. The problems are the rows of the arrays, so that one NumPy call takes a step in all of them.
"""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from actionbow._utils.arrays import FloatArray, IntArray

# The largest violation of the optimality conditions, as in LIBSVM.
_TOLERANCE = 1e-3
_STEPS_PER_CHECK = 8
_MAX_STEPS = 200_000
_MIN_CURVATURE = 1e-12
# Up to this value of C·|K|, the rounding error of float32 is far below the tolerance.
_MAX_FLOAT32_SCALE = 100


def solve_svms(
    kernels: FloatArray, kernel_indices: IntArray, signs: FloatArray, cost: float
) -> tuple[FloatArray, FloatArray]:
    """Fit binary SVMs. The solution of a problem does not depend on the other problems.

    Parameters
    ----------
    kernels : array of shape (kernels, samples, samples)
    kernel_indices : integer array of shape (problems,)
        The kernel of each problem.
    signs : array of shape (problems, samples)
        +1 or −1 for the class of a training sample, and 0 for a sample that the problem leaves out.
    cost : float
        The parameter C.

    Returns
    -------
    weights : array of shape (problems, samples)
    biases : array of shape (problems,)
        The decision values are `kernel @ weights.T + biases`.
    """
    sample_count = signs.shape[1]
    dtype = np.float32 if cost * max(kernels.max(), -kernels.min()) <= _MAX_FLOAT32_SCALE else np.float64
    kernels = kernels.astype(dtype)
    diagonals = kernels.diagonal(axis1=1, axis2=2)
    curvatures = np.maximum(diagonals[:, :, None] + diagonals[:, None] - 2 * kernels, _MIN_CURVATURE)
    kernel_rows = kernels.reshape(-1, sample_count)
    scale_rows = 1 / np.sqrt(curvatures).reshape(-1, sample_count)

    weights, biases = np.zeros(signs.shape), np.zeros(len(signs))
    # Without both classes, the solution is the constant sign of the class that is present.
    has_positives, has_negatives = (signs > 0).any(axis=1), (signs < 0).any(axis=1)
    biases[:] = np.where(has_positives, 1, -1)
    problems = np.flatnonzero(has_positives & has_negatives)
    state = _initialize_state(signs[problems].astype(dtype), cost)
    for step_count in range(0, _MAX_STEPS + 1, _STEPS_PER_CHECK):
        residuals, slack_above, _, increase_mask, decrease_mask = state
        highest = (residuals + increase_mask).max(axis=1)
        lowest = (residuals + decrease_mask).min(axis=1)
        is_solved = highest - lowest < _TOLERANCE
        if step_count == _MAX_STEPS and not is_solved.all():
            warnings.warn(f"the SVM did not converge in {_MAX_STEPS} steps; lower C", ConvergenceWarning, stacklevel=2)
            is_solved[:] = True
        if is_solved.any():
            solved = problems[is_solved]
            weights[solved] = dtype(cost) * (signs[solved] > 0) - slack_above[is_solved]
            biases[solved] = (highest[is_solved] + lowest[is_solved]) / 2
            problems, state = problems[~is_solved], state.compress(~is_solved, axis=1)
        if not len(problems):
            break
        _run_steps(state, kernel_rows, scale_rows, kernel_indices[problems] * sample_count)
    return weights, biases


def _initialize_state(signs: FloatArray, cost: float) -> FloatArray:
    """Return five arrays like `signs`, for weights of zero.

    They are the residuals y − Kw; how far each weight can increase, and decrease; and for each of these directions
    a mask to add, which is infinite where the weight is at its bound.
    """
    slack_above, slack_below = cost * (signs > 0), cost * (signs < 0)
    increase_mask = np.where(slack_above > 0, 0, -np.inf)
    decrease_mask = np.where(slack_below > 0, 0, np.inf)
    return np.array([signs, slack_above, slack_below, increase_mask, decrease_mask], signs.dtype)


def _run_steps(state: FloatArray, kernel_rows: FloatArray, scale_rows: FloatArray, first_rows: IntArray) -> None:
    """Update `state` in place. `first_rows` has the index at which each problem's kernel starts in `kernel_rows`."""
    residuals, _, _, increase_mask, decrease_mask = state
    flat_residuals, slack_above, slack_below, flat_increase_mask, flat_decrease_mask = state.reshape(5, -1)
    row_starts = np.arange(len(residuals)) * residuals.shape[1]
    for _ in range(_STEPS_PER_CHECK):
        # The weight of the sample with the largest residual increases ...
        receivers = (residuals + increase_mask).argmax(axis=1)
        receiver_cells = row_starts + receivers
        # ... at the expense of the sample for which the objective falls most: by (gap / √curvature)² / 2.
        gains = residuals + decrease_mask
        np.subtract(flat_residuals[receiver_cells, None], gains, out=gains)
        scales = scale_rows.take(first_rows + receivers, axis=0)
        gains *= scales
        donors = gains.argmax(axis=1)
        donor_cells = row_starts + donors

        unconstrained_steps = np.maximum(gains.take(donor_cells), 0) * scales.take(donor_cells)
        steps = np.minimum(unconstrained_steps, np.minimum(slack_above[receiver_cells], slack_below[donor_cells]))
        cells = np.concatenate([receiver_cells, donor_cells])
        changes = np.concatenate([steps, -steps])
        slack_above[cells] -= changes
        slack_below[cells] += changes
        flat_increase_mask[cells] = np.where(slack_above[cells] > 0, 0, -np.inf)
        flat_decrease_mask[cells] = np.where(slack_below[cells] > 0, 0, np.inf)

        kernel_differences = kernel_rows.take(first_rows + receivers, axis=0)
        kernel_differences -= kernel_rows.take(first_rows + donors, axis=0)
        kernel_differences *= steps[:, None]
        residuals -= kernel_differences
