"""An overview of a dataset: examples, lengths and the split."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from actionbow.datasets.dataset import Dataset
from actionbow.recordings.recording import Recording
from actionbow.studies.manousaki2018.folds import HeldOutSet


def choose_examples(data: Dataset, labels: Sequence[object], subject: object) -> dict[object, Recording]:
    """Choose one recording of each class: by `subject` if there is one, and otherwise the first.

    Parameters
    ----------
    data : Dataset
    labels : sequence
        Those that the dataset lacks are ignored. If it lacks all, as many of its own classes are used.
    subject : int or str
    """
    is_subject = data.groups.astype(str) == str(subject)
    examples = {}
    for label in [label for label in labels if label in data.classes] or data.classes[: max(len(labels), 1)]:
        indices = np.flatnonzero(data.labels == label)
        examples[label] = data.recordings[indices[is_subject[indices].argmax()]]
    return examples


def list_recordings(data: Dataset) -> pd.DataFrame:
    """Return a row per recording with its `label`, `subject`, `seconds`, and the `part` of the split that it is in.

    Parameters
    ----------
    data : Dataset
    """
    is_trained, is_tested = np.zeros((2, len(data)), bool)
    for train, test in HeldOutSet(data).folds:
        is_trained[train] = is_tested[test] = True
    parts = np.select([is_trained & is_tested, is_tested], ["training and test, in turn", "test"], "training")
    seconds = [recording.duration for recording in data.recordings]
    return pd.DataFrame({"label": data.labels, "subject": data.groups, "part": parts, "seconds": seconds})
