"""The encodings of one set of descriptors for many codebook sizes."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from sklearn.base import clone

from actionbow._utils.arrays import FloatArray, IntArray, LabelArray
from actionbow.codebook.assignment import iter_assignments
from actionbow.codebook.kmeans import sweep_codebooks
from actionbow.encoding.base import Encoder
from actionbow.encoding.words import WordEncoder, Words, get_complete_vectors, sample_rows
from actionbow.features.descriptors import Descriptors


def iter_encodings(
    encoder: Encoder, descriptors: Descriptors, labels: LabelArray, train: IntArray, sizes: Sequence[int], seed: int
) -> Iterator[FloatArray]:
    """Fit the encoder to the training recordings with each `n_words`, and yield its output for all recordings.

    For a `WordEncoder` the sizes are fitted and assigned together, which gives the same result sooner.

    Parameters
    ----------
    encoder : Encoder
        Its parameters `n_words` and `random_state` are set, if it has them.
    descriptors : Descriptors
    labels : array of shape (recordings,)
    train : integer array
    sizes : sequence of int
    seed : int
    """
    training = descriptors[train]
    if not isinstance(encoder, WordEncoder) or _has_custom_steps(encoder):
        for size in sizes:
            candidates = {"n_words": size, "random_state": seed}
            parameters = {name: value for name, value in candidates.items() if name in encoder.get_params()}
            yield clone(encoder).set_params(**parameters).fit(training, labels[train]).transform(descriptors)
        return
    vectors = get_complete_vectors(descriptors)
    for sample_size, size_group in groupby(sizes, encoder.get_sample_size):
        sample = sample_rows([get_complete_vectors(training)], sample_size, seed)
        codebooks = list(sweep_codebooks(sample, size_group, seed).values())
        for centres, nearest in zip(codebooks, iter_assignments(vectors, codebooks, sample.mean(axis=0)), strict=True):
            yield encoder.encode_words(Words(nearest.indices, descriptors.times, descriptors.row_counts, len(centres)))


def encode_with_codebook(
    encoder: WordEncoder, descriptors: Descriptors, centres: FloatArray, sample: FloatArray
) -> FloatArray:
    """Compute the encoder's output with a codebook that was learned elsewhere.

    Parameters
    ----------
    encoder : WordEncoder
    descriptors : Descriptors
    centres : array of shape (words, dimensions)
    sample : array of shape (rows, dimensions)
        The training rows of the codebook.
    """
    fitted = clone(encoder)
    fitted.centres_, fitted.origin_ = centres, sample.mean(axis=0)
    return fitted.transform(descriptors)


def _has_custom_steps(encoder: WordEncoder) -> bool:
    steps = ("fit", "transform", "encode_batch", "assign_words")
    return any(getattr(type(encoder), step) is not getattr(WordEncoder, step) for step in steps)
