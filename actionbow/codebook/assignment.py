"""Assignment of vectors to their nearest centres (Manousaki et al., §3.2)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from actionbow._utils.arrays import BoolArray, FloatArray, IntArray

# Scores are computed in blocks of about this many elements, which stay in the processor's cache.
_BLOCK_ELEMENTS = 1 << 17
_MIN_BLOCK_ROWS = 256
# If a larger fraction of the centres has moved, a full search is faster than an update.
_MAX_MOVED_FRACTION = 0.4
# Codebooks are searched together in groups with at most this many distinct centres.
_MAX_GROUP_CENTRES = 250
_GROUP_BLOCK_ROWS = 2048
# A float32 that is converted to float64 has zeros in these 29 bits.
_INDEX_MASK = (1 << 29) - 1


class Assignment(NamedTuple):
    """The index of each vector's nearest centre, and its score: ‖vector − centre‖² − ‖vector − origin‖²."""

    indices: IntArray
    scores: FloatArray


def _compute_score_terms(
    centres: FloatArray, origin: FloatArray | float, dtype: np.dtype
) -> tuple[FloatArray, FloatArray]:
    """Return `slopes` and `offsets` such that the scores are `vectors @ slopes.T + offsets`."""
    shifted_centres = centres - origin
    slopes = -2 * shifted_centres
    offsets = np.vecdot(shifted_centres, centres + origin)
    return slopes.astype(dtype), offsets.astype(dtype)


def find_nearest(vectors: FloatArray, centres: FloatArray, origin: FloatArray | float = 0) -> Assignment:
    """Find the nearest centre of each vector.

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    centres : array of shape (words, dimensions)
    origin : array of shape (dimensions,)
        A point among the vectors, which keeps float32 precise if they lie far from zero.
    """
    slopes, offsets = _compute_score_terms(centres, origin, vectors.dtype)
    slopes = np.ascontiguousarray(slopes.T)
    indices = np.empty(len(vectors), np.intp)
    scores = np.empty(len(vectors), vectors.dtype)
    block_rows = max(_MIN_BLOCK_ROWS, _BLOCK_ELEMENTS // len(centres))
    for start in range(0, len(vectors), block_rows):
        rows = slice(start, start + block_rows)
        block = vectors[rows] @ slopes
        block += offsets
        indices[rows] = block.argmin(axis=1)
        scores[rows] = block[np.arange(len(block)), indices[rows]]
    return Assignment(indices, scores)


def assign_words(vectors: FloatArray, centres: FloatArray, origin: FloatArray | None = None) -> IntArray:
    """Return the index of each vector's nearest centre, of shape (rows,).

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    centres : array of shape (words, dimensions)
    origin : array of shape (dimensions,), optional
        See `find_nearest`. The default is the mean of the centres.
    """
    return find_nearest(vectors, centres, centres.mean(axis=0) if origin is None else origin).indices


def update_assignment(
    vectors: FloatArray, centres: FloatArray, previous: Assignment, has_moved: BoolArray
) -> Assignment:
    """Find the nearest centres after some have moved. Most vectors need only be compared with those.

    Parameters
    ----------
    vectors : array of shape (rows, dimensions)
    centres : array of shape (words, dimensions)
    previous : Assignment
    has_moved : boolean array of shape (words,)
    """
    moved_indices = np.flatnonzero(has_moved)
    if not len(moved_indices):
        return previous
    if len(moved_indices) > _MAX_MOVED_FRACTION * len(centres):
        return find_nearest(vectors, centres)
    candidates = find_nearest(vectors, centres[moved_indices])
    is_nearer = candidates.scores <= previous.scores
    indices = np.where(is_nearer, moved_indices[candidates.indices], previous.indices)
    scores = np.minimum(candidates.scores, previous.scores)
    # A vector whose centre has moved away may now be nearest to any centre.
    stale_rows = np.flatnonzero(has_moved[previous.indices] & ~is_nearer)
    indices[stale_rows], scores[stale_rows] = find_nearest(vectors[stale_rows], centres)
    return Assignment(indices, scores)


def iter_assignments(
    vectors: FloatArray, codebooks: Sequence[FloatArray], origin: FloatArray | float = 0
) -> Iterator[Assignment]:
    """Yield `find_nearest` for each codebook. A centre that neighbouring codebooks have in common is scored once.

    Parameters
    ----------
    vectors : float32 array of shape (rows, dimensions)
    codebooks : sequence of arrays of shape (words, dimensions)
    origin : array of shape (dimensions,)
        See `find_nearest`.
    """
    # Each distinct centre of the current group gets an identifier.
    identifiers: dict[bytes, int] = {}
    group: list[IntArray] = []
    for codebook in codebooks:
        keys = [centre.tobytes() for centre in np.asarray(codebook, np.float32)]
        new_count = len(set(keys) - identifiers.keys())
        if group and 2 * new_count > len(keys) and len(identifiers) + new_count > _MAX_GROUP_CENTRES:
            yield from _search_group(vectors, list(identifiers), group, origin)
            identifiers, group = {}, []
        group.append(np.array([identifiers.setdefault(key, len(identifiers)) for key in keys]))
    if group:
        yield from _search_group(vectors, list(identifiers), group, origin)


def _search_group(
    vectors: FloatArray, centre_bytes: list[bytes], codebooks: list[IntArray], origin: FloatArray | float
) -> Iterator[Assignment]:
    """Search `codebooks`, each given as indices into the distinct centres."""
    centres = np.frombuffer(b"".join(centre_bytes), np.float32).reshape(len(centre_bytes), -1)
    slopes, offsets = _compute_score_terms(centres, origin, centres.dtype)
    tree = _build_tree(codebooks, np.empty(0, np.intp))
    minima = np.empty((len(codebooks), len(vectors)))
    for start in range(0, len(vectors), _GROUP_BLOCK_ROWS):
        rows = slice(start, start + _GROUP_BLOCK_ROWS)
        block = slopes @ vectors[rows].T
        block += offsets[:, None]
        # With its centre's index in its unused low bits, the minimum score also tells the nearest centre.
        scores = block.astype(np.float64)
        scores.view(np.int64)[:] |= np.arange(len(centres))[:, None]
        for codebook_minima, block_minima in zip(minima, _iter_minima(scores, tree, np.inf), strict=True):
            codebook_minima[rows] = block_minima
    for codebook, codebook_minima in zip(codebooks, minima, strict=True):
        distinct_centres, first_words = np.unique(codebook, return_index=True)
        words_by_centre = np.zeros(len(centres), np.intp)
        words_by_centre[distinct_centres] = first_words
        nearest_centres = codebook_minima.view(np.int64) & _INDEX_MASK
        yield Assignment(words_by_centre[nearest_centres], codebook_minima.astype(np.float32))


class _Node(NamedTuple):
    """The centres that all codebooks below this node have and that no ancestor has. A leaf is one codebook."""

    centre_indices: IntArray
    children: list[_Node]


def _build_tree(codebooks: list[IntArray], inherited: IntArray) -> _Node:
    occurrences = np.bincount(np.concatenate([np.unique(codebook) for codebook in codebooks]))
    common = np.flatnonzero(occurrences == len(codebooks))
    middle = len(codebooks) // 2
    halves = [codebooks[:middle], codebooks[middle:]] if middle else []
    return _Node(np.setdiff1d(common, inherited), [_build_tree(half, common) for half in halves])


def _iter_minima(scores: FloatArray, node: _Node, minima: FloatArray | float) -> Iterator[FloatArray | float]:
    if len(node.centre_indices):
        minima = np.minimum(minima, scores[node.centre_indices].min(axis=0))
    if not node.children:
        yield minima
    for child in node.children:
        yield from _iter_minima(scores, child, minima)
