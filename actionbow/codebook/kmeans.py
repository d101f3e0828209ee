"""k-means codebooks of many sizes (Manousaki et al., §3.2 and §4.2), for little more than the cost of a few.

The vectors are summarised once as weighted micro-clusters. A codebook of an *anchor* size starts from twice as many
centres, which are merged and refined in stages. A codebook of another size comes from the next larger one of
`PAPER_SIZES` in the same way, and has most centres in common with it. So the codebook of a size depends only on the
vectors and the seed, and not on which other sizes are requested.
"""

from collections.abc import Iterable
from functools import cached_property
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from actionbow._utils.arrays import FloatArray, RandomStateLike, resolve_seed
from actionbow._utils.parallel import limit_blas_threads
from actionbow.codebook.assignment import find_nearest
from actionbow.codebook.lloyd import (
    Clustering,
    choose_initial_centres,
    merge_clusters,
    run_lloyd,
    start_clustering,
)
from actionbow.codebook.subspace import MAX_DIRECT_DIMENSIONS, compute_original_centres, find_principal_subspace
from actionbow.codebook.summary import (
    WeightedPoints,
    assign_to_seeds,
    pool_clusters,
    remove_empty_clusters,
    summarize_vectors,
)

PAPER_SIZES = (*range(1, 30), *range(30, 351, 5))
# Every size above the last of these is an anchor too.
ANCHOR_SIZES = (20, 30, 45, 65, 100, 150, 230, 350)

_SUMMARY_POINTS = 10_000
_SUMMARY_POINTS_PER_WORD = 16
_INITIAL_CENTRES_PER_WORD = 2
_MIN_INITIAL_CENTRES = 150
# Merging by more than this factor without a Lloyd step in between increases the inertia.
_SHRINK_FACTOR = 0.75
# One misplaced centre matters in a small codebook, so each size up to this is the best of several restarts.
_MAX_RESTARTED_SIZE = 13
_COARSE_POINTS = 300
_MAX_STEPS = 20
_TOLERANCE, _MERGED_TOLERANCE = 2e-3, 1e-2
_QUICK_STEPS, _QUICK_TOLERANCE = 8, 7e-4


def check_vectors(vectors: ArrayLike) -> FloatArray:
    """Return `vectors` as a floating-point array, or raise if they cannot be clustered.

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    """
    vectors = np.asarray(vectors)
    if vectors.ndim != 2 or 0 in vectors.shape:
        raise ValueError(f"vectors must have shape (rows, dimensions), not {vectors.shape}")
    if not np.isfinite(vectors).all():
        raise ValueError("vectors contain NaN or infinite values")
    return vectors if vectors.dtype.kind == "f" and vectors.itemsize >= 4 else vectors.astype(np.float64)


def check_sizes(sizes: Iterable[int]) -> list[int]:
    """Return the distinct codebook sizes in their order, or raise if one is not a positive integer.

    Parameters
    ----------
    sizes : iterable of int
    """
    sizes = list(sizes)
    if not sizes or not all(isinstance(size, Integral) and size >= 1 for size in sizes):
        raise ValueError(f"the number of words must be a whole number from 1 up, not {sizes}")
    return list(dict.fromkeys(map(int, sizes)))


def sweep_codebooks(
    vectors: ArrayLike, sizes: Iterable[int] = PAPER_SIZES, random_state: RandomStateLike = 0
) -> dict[int, FloatArray]:
    """Fit a k-means codebook of each size. The codebook of a size does not depend on the other sizes.

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    sizes : iterable of int
        By default the 94 sizes of Manousaki et al.
    random_state : int, RandomState or None

    Returns
    -------
    dict
        From each size to its centres, of shape (size, dimensions).
    """
    vectors, sizes = check_vectors(vectors), check_sizes(sizes)
    if max(sizes) > len(vectors):
        raise ValueError(f"cannot make {max(sizes)} words from {len(vectors)} frames (descriptors); use fewer words")
    entropy = np.random.SeedSequence(resolve_seed(random_state)).generate_state(1).item()
    with limit_blas_threads():
        if vectors.shape[1] <= MAX_DIRECT_DIMENSIONS:
            return _fit_codebooks(vectors, sizes, entropy)
        projected = vectors @ find_principal_subspace(vectors, np.random.default_rng(entropy))
        codebooks = _fit_codebooks(projected, sizes, entropy)
        return {size: compute_original_centres(vectors, projected, centres) for size, centres in codebooks.items()}


def _fit_codebooks(vectors: FloatArray, sizes: list[int], entropy: int) -> dict[int, FloatArray]:
    # Centred and scaled, float32 is precise enough whatever the units.
    mean = vectors.mean(axis=0, dtype=np.float64).astype(vectors.dtype)
    points = vectors - mean
    scale = max(points.max(), -points.min()) or 1
    points /= scale
    points = points.astype(np.float32, copy=False)

    families: dict[int, _CodebookFamily] = {}
    codebooks = {}
    for size in sizes:
        point_count = max(_SUMMARY_POINTS, _SUMMARY_POINTS_PER_WORD * size)
        if point_count not in families:
            summary = summarize_vectors(points, point_count, np.random.default_rng(entropy))
            families[point_count] = _CodebookFamily(summary, entropy)
        centres = families[point_count].get_clustering(size).centres
        # With fewer distinct vectors than words, the spare centres repeat the others and stay unused.
        codebooks[size] = np.resize(centres, (size, points.shape[1])) * scale + mean
    return codebooks


class _CodebookFamily:
    """The clusterings of one summary, each computed on first use."""

    def __init__(self, data: WeightedPoints, entropy: int) -> None:
        self.data = data
        self.entropy = entropy
        self.total_squares = float(np.vecdot(data.points, data.points) @ data.weights)
        self.clusterings: dict[int, Clustering] = {}

    def get_clustering(self, size: int) -> Clustering:
        if size not in self.clusterings:
            if size <= _MAX_RESTARTED_SIZE:
                self.clusterings[size] = self._fit_small(size)
            elif size in ANCHOR_SIZES or size > ANCHOR_SIZES[-1]:
                self.clusterings[size] = self.fit_anchor(size)
            else:
                parent = self.get_clustering(min(other for other in PAPER_SIZES if other > size))
                self.clusterings[size] = self.reduce_clustering(parent, size)
        return self.clusterings[size]

    def reduce_clustering(self, clustering: Clustering, size: int) -> Clustering:
        return self._run_lloyd(merge_clusters(self.data, clustering, size), _MERGED_TOLERANCE)

    def _run_lloyd(self, clustering: Clustering, tolerance: float, max_steps: int = _MAX_STEPS) -> Clustering:
        return run_lloyd(self.data, self.total_squares, clustering, max_steps, tolerance)

    def _draw_clusters(self, count: int, stream: int) -> WeightedPoints:
        count = min(count, len(self.data.points))
        seed_indices, _ = assign_to_seeds(self.data, count, np.random.default_rng([self.entropy, stream]))
        return remove_empty_clusters(pool_clusters(self.data, seed_indices, count))

    @cached_property
    def _coarse_clusters(self) -> WeightedPoints:
        return self._draw_clusters(_COARSE_POINTS, stream=0)

    def _fit_small(self, size: int) -> Clustering:
        rng = np.random.default_rng([self.entropy, size])
        centres = choose_initial_centres(self._coarse_clusters, min(size, len(self._coarse_clusters.points)), rng)
        return self._run_lloyd(start_clustering(self.data, centres), _TOLERANCE)

    def fit_anchor(self, size: int) -> Clustering:
        initial_count = max(_INITIAL_CENTRES_PER_WORD * size, _MIN_INITIAL_CENTRES)
        clustering = start_clustering(self.data, self._draw_clusters(initial_count, stream=size).points)
        while (stage_size := int(_SHRINK_FACTOR * len(clustering.centres))) > size:
            clustering = self._run_lloyd(merge_clusters(self.data, clustering, stage_size), _MERGED_TOLERANCE, 1)
        return self._run_lloyd(merge_clusters(self.data, clustering, size), _TOLERANCE)


def estimate_inertias(
    points: FloatArray, min_size: int, max_size: int, rng: np.random.Generator
) -> tuple[list[int], FloatArray]:
    """Trace the inertia of k-means from `max_size` down to `min_size`, halving the size each time.

    Parameters
    ----------
    points : float32 array of shape (rows, dimensions)
        Near zero.
    min_size, max_size : int
    rng : Generator

    Returns
    -------
    sizes : list of int
        Ascending.
    inertias : array of shape (sizes,)
        The mean squared distance from a point to its centre.
    """
    family = _CodebookFamily(WeightedPoints(points, np.ones(len(points), np.float32)), int(rng.integers(2**32)))
    size, clustering = max_size, family.fit_anchor(max_size)
    inertias = {}
    while size not in inertias:
        inertias[size] = family.total_squares / len(points) + clustering.assignment.scores.mean(dtype=np.float64)
        size = max(min_size, (size + 1) // 2 if size > 4 else size - 1)
        clustering = family.reduce_clustering(clustering, size)
    sizes = sorted(inertias)
    return sizes, np.array([inertias[size] for size in sizes])


def fit_quick_codebook(vectors: FloatArray, size: int, rng: np.random.Generator) -> tuple[FloatArray, float]:
    """Run a few steps of plain k-means from random vectors.

    Parameters
    ----------
    vectors : float32 array of shape (rows, dimensions)
        Near zero.
    size : int
    rng : Generator

    Returns
    -------
    centres : array of shape (at most size, dimensions)
    inertia : float
        The mean squared distance from a vector to its centre.
    """
    data = WeightedPoints(vectors, np.ones(len(vectors), np.float32))
    squared_norms = np.einsum("ij,ij->i", vectors, vectors)
    centres = vectors[rng.permutation(len(vectors))[:size]]
    for _ in range(_QUICK_STEPS):
        assignment = find_nearest(vectors, centres)
        costs = assignment.scores + squared_norms
        means, counts = pool_clusters(data, assignment.indices, len(centres))
        gain = float(counts @ np.square(means - centres).sum(axis=1))
        centres, inertia = means, float(costs.sum(dtype=np.float64)) - gain
        if len(empty_clusters := np.flatnonzero(counts == 0)):
            centres[empty_clusters] = vectors[np.argsort(-costs)[: len(empty_clusters)]]
        elif gain <= _QUICK_TOLERANCE * inertia:
            break
    return centres, inertia / len(vectors)
