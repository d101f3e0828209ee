"""Weights, salience and the vote (Liu et al., §4). The formulas are reconstructed from its prose.

Arrays are indexed by section j, true class i and predicted class k.
"""

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray, normalize_histograms

# The class index of an empty sub-action.
NO_LABEL = -1


def compute_confusions(class_indices: IntArray, section_labels: IntArray, class_count: int) -> FloatArray:
    """Compute M_j(i, k), the fraction of class i that section j labels k (§4.1).

    Parameters
    ----------
    class_indices : integer array of shape (recordings,)
    section_labels : integer array of shape (recordings, sections)
    class_count : int
    """
    counts = np.zeros((section_labels.shape[1], class_count, class_count))
    recordings, sections = np.nonzero(section_labels != NO_LABEL)
    np.add.at(counts, (sections, class_indices[recordings], section_labels[recordings, sections]), 1)
    return normalize_histograms(counts)


def compute_weights(confusions: FloatArray) -> FloatArray:
    """Compute ω_j(i, k) = M_j(i, k) / Σᵢ M_j(i, k) (§4.1).

    Parameters
    ----------
    confusions : array of shape (sections, classes, classes)
    """
    return normalize_histograms(confusions.mT).mT


def compute_salience(confusions: FloatArray, reading: str = "expected") -> FloatArray:
    """Compute s_j(k) = Σᵢ ω_j(i, k) · M_j(i, i), the expected accuracy of a sub-action labelled k (§4.2).

    Parameters
    ----------
    confusions : array of shape (sections, classes, classes)
    reading : {"expected", "section", "none"}
        This is the least certain formula. "section" is the unweighted mean of M_j(i, i), and "none" is 1.
    """
    accuracies = np.diagonal(confusions, axis1=1, axis2=2)
    match reading:
        case "expected":
            return np.vecmat(accuracies, compute_weights(confusions))
        case "section":
            return np.broadcast_to(accuracies.mean(axis=1, keepdims=True), accuracies.shape)
        case "none":
            return np.ones_like(accuracies)
    raise ValueError(f"salience must be 'expected', 'section' or 'none', not {reading!r}")


def compute_votes(section_labels: IntArray, weights: FloatArray, salience: FloatArray) -> FloatArray:
    """Compute ω_j(i, c_j) · s_j(c_j), of shape (recordings, sections, classes) (§2). An empty sub-action has no vote.

    Parameters
    ----------
    section_labels : integer array of shape (recordings, sections)
    weights : array of shape (sections, classes, classes)
    salience : array of shape (sections, classes)
    """
    sections = np.arange(section_labels.shape[1])
    label_weights = weights[sections, :, section_labels]
    label_salience = salience[sections, section_labels] * (section_labels != NO_LABEL)
    return label_weights * label_salience[..., None]


def aggregate_votes(section_labels: IntArray, votes: FloatArray) -> IntArray:
    """Compute argmaxᵢ Σ_j of the votes (§2). A tie goes to the most frequent section label.

    Parameters
    ----------
    section_labels : integer array of shape (recordings, sections)
    votes : array of shape (recordings, sections, classes)
    """
    label_counts = (section_labels[..., None] == np.arange(votes.shape[2])).sum(axis=1)
    totals = votes.sum(axis=1) + 1e-9 * label_counts
    return totals.argmax(axis=1)
