"""What the words of a codebook stand for."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from actionbow._utils.cache import cached
from actionbow.codebook.assignment import iter_assignments
from actionbow.codebook.kmeans import sweep_codebooks
from actionbow.datasets.dataset import Dataset
from actionbow.encoding.histogram import count_words
from actionbow.encoding.words import get_complete_vectors
from actionbow.features.base import Feature
from actionbow.studies.manousaki2018.folds import MAX_FOLDS, describe_fold


@cached
def find_word_examples(data: Dataset, feature: str | Feature, sizes: Sequence[int], seed: int = 0) -> pd.DataFrame:
    """Find an example of each word of the codebooks of the first fold and run.

    Parameters
    ----------
    data : Dataset
    feature : str or Feature
    sizes : sequence of int
    seed : int

    Returns
    -------
    DataFrame
        A row per `size` and `word`, the commonest word first, with its nearest training descriptor (`recording` and
        `time`), its `percent` of the training descriptors and its commonest `label`.
    """
    fold = describe_fold(data, feature, data.folds(MAX_FOLDS)[0])
    training, sample = fold.descriptors[fold.train], fold.sample_training_rows(seed)
    vectors, origin = get_complete_vectors(training), sample.mean(axis=0)
    squared_norms = np.square(vectors - origin).sum(axis=1)
    recording_indices = np.repeat(fold.train, training.row_counts)
    classes, class_indices = np.unique(data.labels, return_inverse=True)

    codebooks = sweep_codebooks(sample, sizes, seed)
    tables = []
    for size, nearest in zip(codebooks, iter_assignments(vectors, list(codebooks.values()), origin), strict=True):
        example_rows = pd.Series(nearest.scores + squared_norms).groupby(nearest.indices).idxmin()
        words, rows = example_rows.index.to_numpy(), example_rows.to_numpy()
        counts = count_words(nearest.indices, class_indices[recording_indices], size, len(classes))[:, words]
        columns = {
            "size": size,
            "word": words,
            "recording": recording_indices[rows],
            "time": training.times[rows],
            "percent": 100 * counts.sum(axis=0) / len(vectors),
            "label": classes[counts.argmax(axis=0)],
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables).sort_values(["size", "percent"], ascending=[True, False], ignore_index=True)
