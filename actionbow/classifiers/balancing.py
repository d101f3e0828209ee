"""Compensating the low scores that a ridge classifier gives to a class with few examples."""

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.classifiers.calibration import find_testable_rows

# The compensation starts when the largest class has this many times the examples, and is complete at the second value.
_IMBALANCE_RANGE = (2, 8)
# A threshold stays this many standard deviations above the mean score of the other classes' recordings.
_MIN_DEVIATIONS = 2.2
_MAX_GAIN = 8


def compute_class_gains(scores: FloatArray, class_indices: IntArray, group_indices: IntArray) -> FloatArray:
    """Compute a factor for each class's score, so that a rare class wins midway between its own and others' scores.

    Parameters
    ----------
    scores : array of shape (rows, classes)
        Each from a model that was fitted without the row's group.
    class_indices, group_indices : integer arrays of shape (rows,)

    Returns
    -------
    array of shape (classes,)
        1 for a class that is not rare.
    """
    counts = np.bincount(class_indices)
    strengths = np.interp(np.log(counts.max() / counts), np.log(_IMBALANCE_RANGE), (0, 1))
    testable_rows = find_testable_rows(class_indices, group_indices)
    if not strengths.any() or not len(testable_rows):
        return np.ones(len(counts))
    testable_classes = class_indices[testable_rows]
    true_scores = scores[testable_rows, testable_classes]
    typical_score = max(float(np.median(true_scores)), 0.1)
    # A prior with the weight of one recording covers the classes that only one group performs.
    score_sums = np.bincount(testable_classes, true_scores, len(counts)) + 0.4 * typical_score
    positive_means = score_sums / (np.bincount(testable_classes, minlength=len(counts)) + 1)
    is_negative = class_indices[:, None] != np.arange(len(counts))
    negative_means = scores.mean(axis=0, where=is_negative)
    negative_deviations = scores.std(axis=0, where=is_negative)
    midpoints = (positive_means + negative_means) / 2
    thresholds = np.maximum(midpoints, negative_means + _MIN_DEVIATIONS * negative_deviations)
    # At the threshold, the competing class has the rest of a typical score.
    gains = (typical_score - thresholds) / np.maximum(thresholds, 1e-3)
    return np.clip(gains, 1, _MAX_GAIN) ** strengths
