"""Converting class scores to probabilities, from scores of held-out training recordings."""

import numpy as np
from scipy.special import log_softmax

from actionbow._utils.arrays import FloatArray, IntArray

_INVERSE_TEMPERATURES = np.geomspace(1, 40, 40)
_PRIOR_INVERSE_TEMPERATURE = 12
_MAX_CALIBRATION_ROWS = 2_000


def find_testable_rows(class_indices: IntArray, group_indices: IntArray) -> IntArray:
    """Return the rows whose class occurs in another group too. The class of any other row is unknown when held out.

    Parameters
    ----------
    class_indices, group_indices : integer arrays of shape (rows,)
    """
    group_count = group_indices.max() + 1
    distinct_pairs = np.unique(class_indices * group_count + group_indices)
    groups_per_class = np.bincount(distinct_pairs // group_count)
    return np.flatnonzero(groups_per_class[class_indices] > 1)


def fit_inverse_temperature(
    scores: FloatArray, class_indices: IntArray, group_indices: IntArray
) -> tuple[float, float]:
    """Find the factor β for which softmax(β · scores) has the smallest log loss.

    Parameters
    ----------
    scores : array of shape (rows, classes)
        Each from a model that was fitted without the row's group.
    class_indices, group_indices : integer arrays of shape (rows,)

    Returns
    -------
    inverse_temperature, loss : float
        The loss includes a log-normal prior on β, which matters when there are few rows.
    """
    rows = find_testable_rows(class_indices, group_indices)[-_MAX_CALIBRATION_ROWS:]
    logits = np.multiply.outer(_INVERSE_TEMPERATURES, scores[rows].T, dtype=np.float32)
    log_probabilities = log_softmax(logits, axis=1)
    # Each class counts equally, or the largest would set the confidence of all.
    class_sizes = np.bincount(class_indices[rows])
    row_weights = len(rows) / (class_sizes[class_indices[rows]] * max(np.count_nonzero(class_sizes), 1))
    log_likelihoods = log_probabilities[:, class_indices[rows], np.arange(len(rows))] @ row_weights
    prior_losses = 4 * np.log(_INVERSE_TEMPERATURES / _PRIOR_INVERSE_TEMPERATURE) ** 2
    losses = prior_losses - log_likelihoods
    return float(_INVERSE_TEMPERATURES[losses.argmin()]), float(losses.min())
