"""Affinity Propagation (Frey and Dueck, Science 2007; Manousaki et al., §4.2).

It finds the exemplars of scikit-learn's `AffinityPropagation`, several times faster: the messages are float32, and are
updated in blocks of rows that stay in the processor's cache.
"""

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.codebook.lloyd import compute_squared_distances

_DAMPING = 0.85
# The iteration has converged once the exemplars have been the same for this many steps.
_STABLE_STEPS = 30
_BLOCK_ELEMENTS = 1 << 16
# Without noise, two equal rows would compete for ever.
_RELATIVE_NOISE = 1e-5


def compute_responsibilities(similarities: FloatArray, availabilities: FloatArray) -> FloatArray:
    """Compute r(i, k) = s(i, k) − the largest a(i, j) + s(i, j) over j ≠ k: how much i prefers k to any other.

    Parameters
    ----------
    similarities, availabilities : arrays of shape (rows, candidates)
    """
    rows = np.arange(len(similarities))
    offers = availabilities + similarities
    best = offers.argmax(axis=1)
    responsibilities = similarities - offers[rows, best, None]
    offers[rows, best] = -np.inf
    responsibilities[rows, best] = similarities[rows, best] - offers.max(axis=1)
    return responsibilities


def compute_availabilities(votes: FloatArray, support: FloatArray, diagonal: tuple[IntArray, IntArray]) -> FloatArray:
    """Compute a(i, k) = min(0, the support of k from rows other than i). a(k, k) has no upper bound.

    Parameters
    ----------
    votes : array of shape (rows, candidates)
        max(0, r(i, k)), and r(k, k) on the diagonal.
    support : array of shape (candidates,)
        The sum of each candidate's votes over all rows.
    diagonal : pair of index arrays
    """
    support_of_others = support - votes
    availabilities = np.minimum(support_of_others, 0)
    availabilities[diagonal] = support_of_others[diagonal]
    return availabilities


def compute_similarities(vectors: FloatArray) -> FloatArray:
    """Compute the negative squared distances, with their median on the diagonal, of shape (rows, rows).

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    """
    similarities = -compute_squared_distances(vectors - vectors.mean(axis=0, dtype=np.float64))
    np.fill_diagonal(similarities, np.median(similarities))
    return similarities


def find_exemplars(vectors: FloatArray, max_iter: int = 600, seed: int | None = 0) -> tuple[IntArray, IntArray]:
    """Run Affinity Propagation, or raise `RuntimeError` if it does not converge.

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    max_iter : int
    seed : int or None
        Seeds the noise that breaks ties.

    Returns
    -------
    exemplars : array of shape (clusters,)
        Row indices.
    cluster_indices : array of shape (rows,)
    """
    similarities = compute_similarities(vectors)
    if not similarities.any():
        raise ValueError("Affinity Propagation needs vectors that differ")
    noise = _RELATIVE_NOISE * np.random.default_rng(seed).random(similarities.shape, np.float32)
    exemplars = _iterate_messages((similarities / -similarities.mean()).astype(np.float32) - noise, max_iter)
    # As in the original program, the most central member of each cluster then replaces its exemplar.
    cluster_indices = _assign_exemplars(similarities, exemplars)
    for cluster_index in range(len(exemplars)):
        members = np.flatnonzero(cluster_indices == cluster_index)
        exemplars[cluster_index] = members[similarities[np.ix_(members, members)].sum(axis=0).argmax()]
    exemplars.sort()
    return exemplars, _assign_exemplars(similarities, exemplars)


def _assign_exemplars(similarities: FloatArray, exemplars: IntArray) -> IntArray:
    cluster_indices = similarities[:, exemplars].argmax(axis=1)
    cluster_indices[exemplars] = np.arange(len(exemplars))
    return cluster_indices


def _apply_damping(messages: FloatArray, new_messages: FloatArray) -> None:
    new_messages -= messages
    new_messages *= 1 - _DAMPING
    messages += new_messages


def _iterate_messages(similarities: FloatArray, max_iter: int) -> IntArray:
    count = len(similarities)
    responsibilities, availabilities, votes = np.zeros((3, count, count), np.float32)
    block_rows = max(1, _BLOCK_ELEMENTS // count)
    blocks = [slice(start, start + block_rows) for start in range(0, count, block_rows)]
    columns = np.arange(count)
    support, was_exemplar, stable_steps = np.zeros(count, np.float32), np.zeros(count, bool), 0
    for _ in range(max_iter):
        next_support = np.zeros(count, np.float32)
        for rows in blocks:
            diagonal = columns[rows] - rows.start, columns[rows]
            _apply_damping(availabilities[rows], compute_availabilities(votes[rows], support, diagonal))
            _apply_damping(responsibilities[rows], compute_responsibilities(similarities[rows], availabilities[rows]))
            np.maximum(responsibilities[rows], 0, out=votes[rows])
            votes[rows][diagonal] = responsibilities[rows][diagonal]
            next_support += votes[rows].sum(axis=0)
        support = next_support
        is_exemplar = availabilities.diagonal() + responsibilities.diagonal() > 0
        stable_steps = stable_steps + 1 if np.array_equal(is_exemplar, was_exemplar) else 1
        if stable_steps >= _STABLE_STEPS and is_exemplar.any():
            return np.flatnonzero(is_exemplar)
        was_exemplar = is_exemplar
    raise RuntimeError(f"Affinity Propagation did not converge in {max_iter} iterations")
