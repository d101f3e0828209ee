"""k-means on long vectors, such as 3D SIFT: cluster their leading principal components, then average the originals."""

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.codebook.assignment import assign_words
from actionbow.codebook.summary import WeightedPoints, pool_clusters

# Vectors with more dimensions than this are clustered in a subspace.
MAX_DIRECT_DIMENSIONS = 256
_SUBSPACE_DIMENSIONS = 64
_SAMPLE_SIZE = 1_500
_POWER_ITERATIONS = 2


def find_principal_subspace(vectors: FloatArray, rng: np.random.Generator) -> FloatArray:
    """Approximate the leading principal axes by subspace iteration, as orthonormal columns.

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    rng : Generator
    """
    sample = vectors[rng.permutation(len(vectors))[:_SAMPLE_SIZE]]
    sample -= sample.mean(axis=0)
    basis = sample[:_SUBSPACE_DIMENSIONS].T
    for _ in range(_POWER_ITERATIONS):
        basis, _ = np.linalg.qr(sample.T @ (sample @ basis / np.abs(sample).max(initial=1e-30)))
    return basis


def compute_original_centres(
    vectors: FloatArray, projected_vectors: FloatArray, projected_centres: FloatArray
) -> FloatArray:
    """Replace each centre in the subspace by the mean of its original vectors, of shape (words, dimensions).

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    projected_vectors : array of shape (rows, subspace dimensions)
    projected_centres : array of shape (words, subspace dimensions)
    """
    word_indices = assign_words(projected_vectors, projected_centres)
    data = WeightedPoints(vectors, np.ones(len(vectors), vectors.dtype))
    means, counts = pool_clusters(data, word_indices, len(projected_centres))
    means[counts == 0] = means[counts.argmax()]  # a repeated centre stays unused
    return means
