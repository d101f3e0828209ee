"""Hard assignment of descriptors to the words of a codebook."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from actionbow._utils.arrays import FloatArray, IntArray, RandomStateLike, resolve_seed
from actionbow.codebook.assignment import assign_words
from actionbow.codebook.kmeans import sweep_codebooks
from actionbow.encoding.base import Encoder
from actionbow.features.descriptors import DescriptorBatches, Descriptors, iter_batches
lazy from actionbow.codebook.criteria import select_codebook_size

MAX_TRAINING_ROWS = 200_000
# A codebook learns from at least this many rows per word, whatever `max_training_rows` says.
_MIN_ROWS_PER_WORD = 100


@dataclass(frozen=True, eq=False)
class Words:
    """A batch of recordings as sequences of words, stored one recording after another.

    Parameters
    ----------
    indices : integer array of shape (rows,)
        The codebook index of each descriptor row.
    times : array of shape (rows,)
        Seconds from the start of the row's recording.
    row_counts : array of shape (recordings,)
    word_count : int
        The size of the codebook.
    """

    indices: IntArray
    times: FloatArray
    row_counts: IntArray
    word_count: int

    @cached_property
    def recording_indices(self) -> IntArray:
        """The recording of each row, of shape (rows,)."""
        return np.repeat(np.arange(len(self.row_counts)), self.row_counts)

    def __len__(self) -> int:
        return len(self.row_counts)

    def __getitem__(self, key: int | slice | IntArray) -> Words:
        recordings = np.atleast_1d(np.arange(len(self))[key])
        row_counts = self.row_counts[recordings]
        shifts = np.cumsum(self.row_counts)[recordings] - np.cumsum(row_counts)
        rows = np.arange(row_counts.sum()) + np.repeat(shifts, row_counts)
        return Words(self.indices[rows], self.times[rows], row_counts, self.word_count)

    def __iter__(self) -> Iterator[Words]:
        return (self[index] for index in range(len(self)))


def sample_rows(batches: Iterable[FloatArray], max_rows: int, seed: int | None) -> FloatArray:
    """Draw a uniform sample from a stream of rows in bounded memory. The batch sizes do not affect the result.

    Parameters
    ----------
    batches : iterable of arrays of shape (rows, dimensions)
    max_rows : int
    seed : int or None

    Returns
    -------
    array of shape (at most max_rows, dimensions)
        The rows with the smallest random keys, in their original order.
    """
    generator = np.random.default_rng(seed)
    rows: list[FloatArray] = []
    keys: list[FloatArray] = []
    row_count, max_key = 0, 1.0
    for batch in batches:
        batch_keys = generator.random(len(batch))
        is_candidate = batch_keys <= max_key
        rows.append(batch if is_candidate.all() else batch[is_candidate])
        keys.append(batch_keys[is_candidate])
        row_count += len(keys[-1])
        if row_count > 2 * max_rows:
            rows, keys = _select_smallest_keys(rows, keys, max_rows)
            row_count, max_key = max_rows, max(float(values.max(initial=0)) for values in keys)
    if row_count > max_rows:
        rows, keys = _select_smallest_keys(rows, keys, max_rows)
    return rows[0] if len(rows) == 1 else np.concatenate(rows)


def _select_smallest_keys(
    rows: Sequence[FloatArray], keys: Sequence[FloatArray], count: int
) -> tuple[list[FloatArray], list[FloatArray]]:
    max_key = np.partition(np.concatenate(keys), count - 1)[count - 1]
    selected_rows = [batch[batch_keys <= max_key] for batch, batch_keys in zip(rows, keys, strict=True)]
    selected_keys = [batch_keys[batch_keys <= max_key] for batch_keys in keys]
    return selected_rows, selected_keys


def get_complete_vectors(descriptors: Descriptors) -> FloatArray:
    """Return `descriptors.vectors` with zeros in the blocks that were not observed.

    Parameters
    ----------
    descriptors : Descriptors
    """
    vectors = descriptors.vectors
    has_missing_rows = any(np.isnan(block[:, 0]).any() for block in descriptors.blocks.values())
    return np.nan_to_num(vectors) if has_missing_rows else vectors


class WordEncoder(Encoder):
    """Base class of the encoders that assign each descriptor to a word. A subclass implements `encode_words`.

    Parameters
    ----------
    n_words : int or str
        The size of the codebook, or the name of a criterion that chooses it (see `select_codebook_size`).
    random_state : int, RandomState or None
        Seeds the sample of training rows and k-means.
    max_training_rows : int
        The codebook learns from a random sample of this many rows, or of 100 per word if that is more.

    Attributes
    ----------
    centres_ : array of shape (words, dimensions)
    origin_ : array of shape (dimensions,)
        The mean training row. Distances are computed relative to it, which keeps float32 precise.
    """

    fits_batches = True

    def __init__(
        self, n_words: int | str = 75, random_state: RandomStateLike = 0, *, max_training_rows: int = MAX_TRAINING_ROWS
    ) -> None:
        self.n_words = n_words
        self.random_state = random_state
        self.max_training_rows = max_training_rows

    def fit(self, X: DescriptorBatches, y: ArrayLike | None = None) -> Self:
        """Learn the codebook.

        Parameters
        ----------
        X : Descriptors or iterable of Descriptors
        y : ignored
        """
        seed = resolve_seed(self.random_state)
        vectors = sample_rows(map(get_complete_vectors, iter_batches(X)), self.get_sample_size(self.n_words), seed)
        if isinstance(self.n_words, str):
            self.centres_ = select_codebook_size(vectors, self.n_words, seed).centres
        else:
            self.centres_ = sweep_codebooks(vectors, [self.n_words], seed)[self.n_words]
        self.origin_ = vectors.mean(axis=0)
        return self

    def get_sample_size(self, n_words: int | str) -> int:
        """Return the number of training rows from which a codebook is learned, if there are that many.

        Parameters
        ----------
        n_words : int or str
        """
        if isinstance(n_words, Integral):
            return max(self.max_training_rows, _MIN_ROWS_PER_WORD * int(n_words))
        return self.max_training_rows

    def assign_words(self, descriptors: Descriptors) -> Words:
        """Replace each descriptor by the index of its nearest centre.

        Parameters
        ----------
        descriptors : Descriptors
        """
        indices = assign_words(get_complete_vectors(descriptors), self.centres_, self.origin_)
        return Words(indices, descriptors.times, descriptors.row_counts, len(self.centres_))

    def encode_words(self, words: Words) -> FloatArray:
        """Compute one vector per recording, of shape (recordings, values). It needs no fitted state.

        Parameters
        ----------
        words : Words
        """
        raise NotImplementedError(f"{type(self).__name__} must implement encode_words(words)")

    def encode_batch(self, descriptors: Descriptors) -> FloatArray:
        return self.encode_words(self.assign_words(descriptors))
