"""Six criteria that choose the number of words without labels (Manousaki et al., §4.2)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from actionbow._utils.arrays import FloatArray, IntArray, RandomStateLike, resolve_seed
from actionbow._utils.parallel import limit_blas_threads, run_jobs
from actionbow.codebook import indices
from actionbow.codebook.affinity import find_exemplars
from actionbow.codebook.assignment import iter_assignments
from actionbow.codebook.kmeans import PAPER_SIZES, check_sizes, check_vectors, estimate_inertias, sweep_codebooks
from actionbow.codebook.smrs import find_representatives

MAX_EXEMPLAR_SAMPLE = 5_000  # Affinity Propagation and SMRS hold several sample × sample matrices
_MAX_SCORED_ROWS = 30_000
# Near one word per vector every index diverges, so by default a word must have this many vectors.
_VECTORS_PER_WORD = 10


@dataclass(frozen=True)
class SizeChoice:
    """A criterion's codebook.

    Attributes
    ----------
    method : str
    centres : array of shape (size, dimensions)
    evidence : DataFrame
        A row per candidate `size` with its `score`. For Affinity Propagation, a row per exemplar, scored by its
        fraction of the sample; for SMRS, a row per sampled vector, scored by its row norm.
    """

    method: str
    centres: FloatArray
    evidence: pd.DataFrame

    @property
    def size(self) -> int:
        """The number of words."""
        return len(self.centres)


def select_codebook_size(
    vectors: ArrayLike,
    method: str = "gap",
    random_state: RandomStateLike = 0,
    sizes: Iterable[int] | None = None,
    **options: Any,
) -> SizeChoice:
    """Choose a codebook without labels.

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    method : {"elbow", "gap", "calinski_harabasz", "davies_bouldin", "affinity_propagation", "smrs"}
    random_state : int, RandomState or None
    sizes : iterable of int, optional
        The candidates of the first four methods. The default is the paper's sizes, up to a tenth of the rows.
    **options
        `rule`, `references` and `reference_size` for "gap"; `sample_size` and `max_iter` for "affinity_propagation";
        `sample_size` and `alpha` for "smrs".

    Returns
    -------
    SizeChoice
        With `size`, `centres` and `evidence`.
    """
    return Candidates(vectors, sizes, resolve_seed(random_state)).choose_codebook(method, **options)


class Candidates:
    """Vectors and their k-means codebooks, which several criteria can reuse.

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    sizes : iterable of int or None
        See `select_codebook_size`.
    seed : int or None
    """

    def __init__(self, vectors: ArrayLike, sizes: Iterable[int] | None, seed: int | None) -> None:
        self.vectors = check_vectors(vectors)
        self.seed = seed
        if len(self.vectors) < 3 or not np.ptp(self.vectors, axis=0).any():
            raise ValueError("choosing a size needs at least 3 vectors, and they must differ")
        if sizes is None:
            max_size = max(3, len(self.vectors) / _VECTORS_PER_WORD)
            sizes = [size for size in PAPER_SIZES if size <= max_size]
        self.sizes = sorted(check_sizes(sizes))

    def choose_codebook(self, method: str, **options: Any) -> SizeChoice:
        """Apply one criterion.

        Parameters
        ----------
        method, **options
            See `select_codebook_size`.
        """
        if method not in CRITERIA:
            raise ValueError(f"unknown method {method!r}; choose from {', '.join(CRITERIA)}")
        with limit_blas_threads():
            return SizeChoice(method, *CRITERIA[method](self, **options))

    def sample_indices(self, count: int) -> IntArray:
        """Draw one row index from each of `count` equal intervals, so that every recording is represented.

        Parameters
        ----------
        count : int
        """
        if len(self.vectors) <= count:
            return np.arange(len(self.vectors))
        edges = np.linspace(0, len(self.vectors), count + 1).astype(int)
        return np.random.default_rng(self.seed).integers(edges[:-1], edges[1:])

    @cached_property
    def codebooks(self) -> dict[int, FloatArray]:
        """The centres of each size."""
        return sweep_codebooks(self.vectors, self.sizes, self.seed)

    @cached_property
    def partitions(self) -> list[indices.Partition]:
        """The clusters of a sample of the vectors, for each size."""
        sample = self.vectors[self.sample_indices(_MAX_SCORED_ROWS)]
        mean = sample.mean(axis=0, dtype=np.float64)
        points = (sample - mean).astype(np.float32)
        squared_norms = np.vecdot(points, points)
        codebooks = [centres - mean for centres in self.codebooks.values()]
        return [
            indices.build_partition(nearest.indices, np.maximum(nearest.scores + squared_norms, 0), centres)
            for nearest, centres in zip(iter_assignments(points, codebooks), codebooks, strict=True)
        ]

    @property
    def inertias(self) -> FloatArray:
        """The mean squared distance from a vector to its centre, for each size."""
        return np.array([partition.inertia / partition.counts.sum() for partition in self.partitions])


type _Choice = tuple[FloatArray, pd.DataFrame]


def _choose_by_elbow(candidates: Candidates) -> _Choice:
    scores = indices.compute_elbow_scores(np.array(candidates.sizes, float), candidates.inertias)
    evidence = pd.DataFrame({"size": candidates.sizes, "inertia": candidates.inertias, "score": scores})
    return candidates.codebooks[candidates.sizes[scores.argmax()]], evidence


def _choose_by_index(compute_index: Callable[[indices.Partition], float], sign: int, candidates: Candidates) -> _Choice:
    scores = np.array([compute_index(partition) for partition in candidates.partitions])
    if np.isnan(scores).all():
        raise ValueError(f"this criterion needs a size from 2 to {len(candidates.vectors) - 1}, got {candidates.sizes}")
    size = candidates.sizes[np.nanargmax(sign * scores)]
    return candidates.codebooks[size], pd.DataFrame({"size": candidates.sizes, "score": scores}).dropna()


def _choose_by_gap(
    candidates: Candidates, rule: str = "global", references: int = 10, reference_size: int = 8_000
) -> _Choice:
    """Compare the inertia with that of points that are uniform in a box along the principal axes."""
    if references < 1:
        raise ValueError(f"references must be at least 1, not {references}")
    sizes, seed = candidates.sizes, candidates.seed
    # Inertia depends on the number of points, so the data and the references must have equally many.
    sample = candidates.vectors[candidates.sample_indices(reference_size)]
    observed = candidates if len(sample) == len(candidates.vectors) else Candidates(sample, sizes, seed)
    centred = sample - sample.mean(axis=0)
    principal_axes = np.linalg.eigh(centred.T @ centred).eigenvectors
    box = np.ptp(centred @ principal_axes, axis=0)
    rounding_error = 1e-6 * centred.var(axis=0).sum()
    log_inertias = np.log(np.maximum(observed.inertias, rounding_error))

    jobs = [(box, len(sample), sizes, rng) for rng in np.random.default_rng(seed).spawn(references)]
    reference_log_inertias = np.array(run_jobs(_compute_reference_curve, jobs, "Gap references", threads=True))
    gaps, errors = indices.compute_gaps(log_inertias, reference_log_inertias)
    size = sizes[indices.choose_by_gap(gaps, errors, rule)]
    centres = sweep_codebooks(candidates.vectors, [size], seed)[size]
    return centres, pd.DataFrame({"size": sizes, "score": gaps, "error": errors})


def _compute_reference_curve(box: FloatArray, count: int, sizes: list[int], rng: np.random.Generator) -> FloatArray:
    points = (rng.random((count, len(box)), np.float32) - 0.5) * (box / box.max()).astype(np.float32)
    # Without clusters the curve is nearly straight on logarithmic axes, so a few sizes determine it.
    measured_sizes, inertias = estimate_inertias(points, sizes[0], sizes[-1], rng)
    log_inertias = np.log(np.maximum(inertias, 1e-10)) + 2 * np.log(box.max())
    return np.interp(np.log(sizes), np.log(measured_sizes), log_inertias)


def _sample_for_exemplars(candidates: Candidates, sample_size: int) -> IntArray:
    if not 3 <= sample_size <= MAX_EXEMPLAR_SAMPLE:
        raise ValueError(f"sample_size must be from 3 to {MAX_EXEMPLAR_SAMPLE}, not {sample_size}")
    return candidates.sample_indices(sample_size)


def _choose_by_affinity(candidates: Candidates, sample_size: int = 1_500, max_iter: int = 600) -> _Choice:
    rows = _sample_for_exemplars(candidates, sample_size)
    exemplars, cluster_indices = find_exemplars(candidates.vectors[rows], max_iter, candidates.seed)
    fractions = np.bincount(cluster_indices) / len(rows)
    evidence = pd.DataFrame({"row": rows[exemplars], "score": fractions, "chosen": True})
    return candidates.vectors[rows[exemplars]], evidence.sort_values("score", ascending=False, ignore_index=True)


def _choose_by_smrs(candidates: Candidates, sample_size: int = 500, alpha: float = 20.0) -> _Choice:
    rows = _sample_for_exemplars(candidates, sample_size)
    representatives = find_representatives(candidates.vectors[rows], alpha)
    chosen_rows = rows[representatives.pruned]
    evidence = pd.DataFrame({"row": rows, "score": representatives.row_norms, "chosen": np.isin(rows, chosen_rows)})
    return candidates.vectors[chosen_rows], evidence.sort_values("score", ascending=False, ignore_index=True)


CRITERIA: dict[str, Callable[..., _Choice]] = {
    "elbow": _choose_by_elbow,
    "gap": _choose_by_gap,
    "calinski_harabasz": partial(_choose_by_index, indices.compute_calinski_harabasz, +1),
    "davies_bouldin": partial(_choose_by_index, indices.compute_davies_bouldin, -1),
    "affinity_propagation": _choose_by_affinity,
    "smrs": _choose_by_smrs,
}
