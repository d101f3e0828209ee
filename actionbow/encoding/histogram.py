"""The histogram of words (Manousaki et al., §3.2)."""

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray, normalize_histograms
from actionbow.encoding.words import WordEncoder, Words


def count_words(word_indices: IntArray, bag_indices: IntArray, word_count: int, bag_count: int) -> IntArray:
    """Count how often each word occurs in each bag (Manousaki et al., §3.2).

    Parameters
    ----------
    word_indices, bag_indices : integer arrays of shape (rows,)
        The word of each row, and the recording or sub-action that it belongs to.
    word_count, bag_count : int

    Returns
    -------
    integer array of shape (bag_count, word_count)
    """
    cell_indices = bag_indices * word_count + word_indices
    counts = np.bincount(cell_indices, minlength=bag_count * word_count)
    return counts.reshape(bag_count, word_count)


class HistogramEncoder(WordEncoder):
    """Encode a recording as the fraction of its descriptors that each word receives, ignoring their order.

    The output has shape (recordings, words), and each row sums to 1.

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
    """

    def encode_words(self, words: Words) -> FloatArray:
        counts = count_words(words.indices, words.recording_indices, words.word_count, len(words))
        return normalize_histograms(counts)
