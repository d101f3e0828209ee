"""Deciding whether a recording belongs to any of the known classes.

Its familiarity is its best class score, plus its similarity to that class's mean relative to the similarity within the
class. Leaving out training groups shows the familiarity of known actions. Leaving out classes as well shows that of
unknown ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

from actionbow._utils.arrays import BoolArray, FloatArray, IntArray
from actionbow.classifiers.quantized_rows import QuantizedRows
from actionbow.classifiers.ridge_solver import compute_column_weights, get_block_rows

_FOLD_COUNT = 3
# The threshold rejects at most this fraction of the held-out recordings of known classes.
_MAX_KNOWN_REJECTION = 0.05
_EXTRAPOLATION = 0.15
# The prior of the familiarity, with the weight of one recording: the mean if known, if unknown, and the spread.
_PRIOR_KNOWN, _PRIOR_UNKNOWN, _PRIOR_DEVIATION = 1.4, 0.8, 0.25


@dataclass(frozen=True)
class OpenSetModel:
    """A logistic function from familiarity to the probability of a known class, and a rejection threshold.

    Parameters
    ----------
    prototypes : array of shape (classes, values)
        Each class's mean vector in the kernel's metric, divided by the mean similarity within the class.
    midpoint, slope, threshold : float
    """

    prototypes: FloatArray
    midpoint: float
    slope: float
    threshold: float

    def score_familiarity(self, vectors: FloatArray, scores: FloatArray) -> tuple[FloatArray, BoolArray]:
        """Compute the probability that each vector belongs to a known class, and whether it passes the threshold.

        Parameters
        ----------
        vectors : array of shape (recordings, values)
        scores : array of shape (recordings, classes)
        """
        familiarities = compute_familiarities(scores, vectors @ self.prototypes.T)
        return expit(self.slope * (familiarities - self.midpoint)), familiarities >= self.threshold


def compute_familiarities(scores: FloatArray, relative_similarities: FloatArray) -> FloatArray:
    """Add the best class's score, up to 1, and the relative similarity to that class.

    Parameters
    ----------
    scores, relative_similarities : arrays of shape (recordings, classes)
    """
    best = np.arange(len(scores)), scores.argmax(axis=1)
    return np.minimum(scores[best], 1) + relative_similarities[best]


def compute_within_similarities(class_norms: FloatArray, self_similarities: FloatArray, counts: IntArray) -> FloatArray:
    """Compute the mean similarity of two different vectors of each class, shrunk towards the mean of all classes.

    Parameters
    ----------
    class_norms : array of shape (classes,)
        The squared length of the sum of each class's vectors.
    self_similarities : array of shape (classes,)
        The sum of their squared lengths.
    counts : integer array of shape (classes,)
    """
    pair_sums = class_norms - self_similarities
    pair_counts = counts * (counts - 1)
    prior = 0.55 * self_similarities.sum() / counts.sum()
    overall_mean = (pair_sums.sum() + prior) / (pair_counts.sum() + 1)
    return np.maximum((pair_sums + 2 * overall_mean) / (pair_counts + 2), 0.1 * prior + 1e-12)


def compute_prototypes(
    vectors: FloatArray | QuantizedRows,
    class_indices: IntArray,
    blocks: Sequence[IntArray],
    antisymmetric_weight: float,
) -> tuple[FloatArray, FloatArray]:
    """Compute the mean vector, of shape (values,), and the `prototypes` of an `OpenSetModel`.

    Parameters
    ----------
    vectors : array of shape (rows, values)
    class_indices : integer array of shape (rows,)
    blocks : sequence of integer arrays
        The rows that are converted to single precision at a time.
    antisymmetric_weight : float
    """
    counts = np.bincount(class_indices)
    column_weights = compute_column_weights(vectors.shape[1], antisymmetric_weight)
    class_sums = np.zeros((len(counts), vectors.shape[1]), np.float32)
    self_similarities = np.zeros(len(counts))
    for block in blocks:
        rows = get_block_rows(vectors, block)
        members = np.eye(len(counts), dtype=rows.dtype)[class_indices[block]].T
        class_sums += members @ rows
        symmetric, antisymmetric = np.hsplit(rows, [rows.shape[1] // 2])
        self_similarities += members @ np.vecdot(symmetric, symmetric) * column_weights[0]
        self_similarities += members @ np.vecdot(antisymmetric, antisymmetric) * column_weights[-1]
        del rows, symmetric, antisymmetric  # or two blocks are in memory while the next is read
    weighted_sums = class_sums * column_weights
    within_similarities = compute_within_similarities(np.vecdot(weighted_sums, class_sums), self_similarities, counts)
    weighted_sums /= (counts * within_similarities)[:, None]
    return class_sums.sum(axis=0) / len(vectors), weighted_sums


def score_held_out(
    gram_matrix: FloatArray, class_indices: IntArray, is_training: BoolArray, is_test: BoolArray, alpha: float
) -> FloatArray:
    """Compute the familiarity of the test rows to a ridge classifier of the training rows.

    Parameters
    ----------
    gram_matrix : array of shape (rows, rows)
    class_indices : integer array of shape (rows,)
    is_training, is_test : boolean arrays of shape (rows,)
    alpha : float
    """
    to_training = gram_matrix[is_training].T.astype(np.float64)
    training_gram, test_gram = to_training[is_training], to_training[is_test]
    classes, training_classes = np.unique(class_indices[is_training], return_inverse=True)
    members = np.eye(len(classes))[training_classes]
    factor = cho_factor(training_gram + 1 + alpha * np.eye(len(members)), check_finite=False)
    scores = (test_gram + 1) @ cho_solve(factor, members, check_finite=False)
    if len(classes) == 1:
        scores /= 2  # the class that was left out would have had the other half
    counts = np.bincount(training_classes)
    class_norms = (members * (training_gram @ members)).sum(axis=0)
    within_similarities = compute_within_similarities(class_norms, np.diag(training_gram) @ members, counts)
    return compute_familiarities(scores, test_gram @ members / counts / within_similarities)


def sample_familiarities(
    gram_matrix: FloatArray, class_indices: IntArray, group_indices: IntArray, alpha: float
) -> tuple[FloatArray, FloatArray]:
    """Collect the familiarities of held-out groups, once with their class known and once with it left out.

    Parameters
    ----------
    gram_matrix : array of shape (rows, rows)
    class_indices, group_indices : integer arrays of shape (rows,)
    alpha : float
    """
    # Numbering the groups in order of class spreads each class over the folds.
    ordered_groups = list(dict.fromkeys(group_indices[np.argsort(class_indices, kind="stable")].tolist()))
    group_folds = np.argsort(ordered_groups)[np.searchsorted(np.unique(group_indices), group_indices)] % _FOLD_COUNT
    class_folds = class_indices % _FOLD_COUNT
    known: list[FloatArray] = [np.empty(0)]
    unknown: list[FloatArray] = [np.empty(0)]
    for group_fold in range(_FOLD_COUNT):
        is_held_out = group_folds == group_fold
        is_testable = is_held_out & np.isin(class_indices, class_indices[~is_held_out])
        if is_testable.any():
            known.append(score_held_out(gram_matrix, class_indices, ~is_held_out, is_testable, alpha))
        for class_fold in range(_FOLD_COUNT):
            is_training = ~is_held_out & (class_folds != class_fold)
            is_test = is_held_out & (class_folds == class_fold)
            if is_training.any() and is_test.any():
                unknown.append(score_held_out(gram_matrix, class_indices, is_training, is_test, alpha))
    return np.concatenate(known), np.concatenate(unknown)


def fit_open_set_model(
    prototypes: FloatArray, known: FloatArray, unknown: FloatArray, has_subjects: bool
) -> OpenSetModel:
    """Fit two Gaussians of equal variance, whose posterior is a logistic function, and choose the threshold.

    Parameters
    ----------
    prototypes : array of shape (classes, values)
    known, unknown : arrays of shape (rows,)
        From `sample_familiarities`.
    has_subjects : bool
        Whether whole subjects were held out. If not, new subjects will score lower than `known`.
    """
    known_mean = (known.sum() + _PRIOR_KNOWN) / (len(known) + 1)
    unknown_mean = (unknown.sum() + _PRIOR_UNKNOWN) / (len(unknown) + 1)
    deviations = np.concatenate([known - known_mean, unknown - unknown_mean, [_PRIOR_DEVIATION] * 2])
    slope = float(np.clip((known_mean - unknown_mean) / np.mean(deviations**2), 4, 20))
    gap = float(known_mean - unknown_mean)
    lowest_known = np.quantile(known, _MAX_KNOWN_REJECTION) if len(known) else _PRIOR_KNOWN - _PRIOR_DEVIATION
    # The smallest of n held-out values has 1/(n + 1) of the new ones below it, which is too many if n is small.
    lowest_known -= _EXTRAPOLATION * max(0, 1 - len(known) * _MAX_KNOWN_REJECTION)
    if has_subjects:
        max_threshold = unknown_mean + 0.6 * gap
    else:
        max_threshold = max(unknown_mean + 0.25 * gap, np.quantile(unknown, 0.7) if len(unknown) else 0)
    return OpenSetModel(prototypes, float(unknown_mean + gap / 2), slope, float(min(lowest_known, max_threshold)))
