"""What the studies share: the descriptors of a fold, the scoring of its encodings, and the rows of a result table."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from actionbow._utils.arrays import BoolArray, FloatArray, IntArray, LabelArray
from actionbow._utils.cache import cached
from actionbow.classifiers.selection import Classifier, FoldPredictor, predict_folds
from actionbow.datasets.dataset import Dataset
from actionbow.encoding.words import get_complete_vectors, sample_rows
from actionbow.evaluation.splitter import Fold, make_inner_folds
from actionbow.features.base import Feature
from actionbow.features.catalogue import make_feature
from actionbow.features.descriptors import Descriptors
from actionbow.recordings.recording import Recording

# A dataset without a fixed protocol has its groups distributed over at most this many folds.
MAX_FOLDS = 10
# Encodings are classified together, up to this many and up to this many distances in total.
_MAX_BATCH_SIZE, _MAX_BATCH_DISTANCES = 8, 1 << 22


class Score(NamedTuple):
    """One classifier on one fold.

    Attributes
    ----------
    predicted : array of shape (test recordings,)
        Indices into the dataset's sorted classes.
    cv : float
        The accuracy in percent across the training groups, or NaN if it was not computed.
    settings : str
        The parameters that a search chose.
    """

    predicted: IntArray
    cv: float
    settings: str


@dataclass(frozen=True)
class DescribedFold:
    """All recordings of a dataset, described by a feature that was fitted to the rows `train`."""

    feature: Feature
    descriptors: Descriptors
    labels: LabelArray
    groups: LabelArray
    train: IntArray
    test: IntArray

    def sample_training_rows(self, seed: int) -> FloatArray:
        """Return the descriptors from which `make_bow` learns a codebook, of shape (rows, dimensions).

        Parameters
        ----------
        seed : int
        """
        return sample_rows([get_complete_vectors(self.descriptors[self.train])], self.feature.max_training_rows, seed)

    def iter_scores(
        self,
        encodings: Iterable[FloatArray],
        classifiers: Mapping[str, Classifier],
        validated: Iterable[str],
        *,
        search: bool = False,
    ) -> Iterator[dict[str, Score]]:
        """Yield the score of each classifier, for each encoding.

        Parameters
        ----------
        encodings : iterable of arrays of shape (recordings, values)
        classifiers : mapping from str to scikit-learn classifier
        validated : iterable of str
            The classifiers that are also cross-validated across the training groups.
        search : bool
            Choose each classifier's parameters by that cross-validation.
        """
        validated = set(validated)
        inner_folds = self._make_inner_folds() if validated or search else []
        batch_size = 1 if search else int(np.clip(_MAX_BATCH_DISTANCES // len(self.labels) ** 2, 1, _MAX_BATCH_SIZE))
        for batch in batched(encodings, batch_size, strict=False):
            predictors = [FoldPredictor(vectors, self.labels, self.groups) for vectors in batch]
            scores: list[dict[str, Score]] = [{} for _ in batch]
            for name, classifier in classifiers.items():
                parameters = predictors[0].search_parameters(classifier, inner_folds) if search else {}
                settings = ", ".join(f"{key}={value}" for key, value in parameters.items())
                candidate = clone(classifier).set_params(**parameters)
                folds = [(self.train, self.test), *(inner_folds if name in validated else [])]
                for index, predictions in enumerate(predict_folds(predictors, candidate, folds)):
                    scores[index][name] = self._make_score(predictions, folds, settings)
            yield from scores

    def _make_inner_folds(self) -> list[Fold]:
        folds = make_inner_folds(self.labels[self.train], self.groups[self.train])
        return [(self.train[train], self.train[test]) for train, test in folds]

    def _make_score(self, predictions: Sequence[LabelArray], folds: Sequence[Fold], settings: str) -> Score:
        is_correct = [labels == self.labels[test] for labels, (_, test) in zip(predictions, folds, strict=True)]
        cv = 100 * float(np.concatenate(is_correct[1:]).mean()) if len(folds) > 1 else np.nan
        class_indices = np.searchsorted(np.unique(self.labels), predictions[0])
        return Score(class_indices.astype(np.int16), cv, settings)


def describe_fold(data: Dataset, feature: str | Feature, fold: Fold) -> DescribedFold:
    """Fit a feature to a fold's training recordings, and describe all recordings.

    Parameters
    ----------
    data : Dataset
    feature : str or Feature
    fold : (training indices, test indices)
    """
    train, test = fold
    fitted = make_feature(feature).fit([data.recordings[index] for index in train])
    return DescribedFold(fitted, _describe_recordings(fitted, data.recordings), data.labels, data.groups, train, test)


@cached
def _describe_recordings(feature: Feature, recordings: list[Recording]) -> Descriptors:
    return feature.transform(recordings)


def map_names_to_steps[T](steps: Iterable[T] | Mapping[str, T] | str) -> dict[str, Any]:
    """Give each feature or classifier its name in result tables. Equal names get a number.

    Parameters
    ----------
    steps : str, iterable of names and estimators, or mapping from names to those
    """
    if isinstance(steps, Mapping):
        return dict(steps)
    named: dict[str, Any] = {}
    for step in steps if isinstance(steps, Iterable) and not isinstance(steps, str) else [steps]:
        name = step if isinstance(step, str) else getattr(step, "name", type(step).__name__)
        named[f"{name} ({len(named) + 1})" if name in named and not isinstance(step, str) else name] = step
    if not named:
        raise ValueError("the list of features or classifiers is empty")
    return named


class HeldOutSet:
    """The test recordings of all folds of a dataset, one fold after another.

    Parameters
    ----------
    data : Dataset

    Attributes
    ----------
    folds : list of (training indices, test indices)
    labels, groups, fold_indices : arrays of shape (test recordings,)
    group_sizes : array of shape (test groups,)
    """

    def __init__(self, data: Dataset) -> None:
        self.folds = data.folds(MAX_FOLDS)
        rows = np.concatenate([test for _, test in self.folds])
        self.fold_indices = np.repeat(np.arange(len(self.folds)), [len(test) for _, test in self.folds])
        self.labels, self.groups = data.labels[rows], data.groups[rows]
        classes, class_indices = np.unique(data.labels, return_inverse=True)
        self._classes, self._class_indices = classes.astype(object), class_indices[rows]
        _, self._group_indices, self.group_sizes = np.unique(self.groups, return_inverse=True, return_counts=True)

    def pool_scores(self, scores: Sequence[Score]) -> dict[str, Any]:
        """Combine one score per fold into the columns that `run_sweep` describes.

        Parameters
        ----------
        scores : sequence of Score
        """
        predicted = np.concatenate([score.predicted for score in scores])
        fold_cv = [score.cv for score in scores]
        return {
            "cv": sum(fold_cv) / len(fold_cv),
            "settings": "; ".join(dict.fromkeys(score.settings or "unchanged" for score in scores)),
            "fold_cv": np.array(fold_cv),
            "predicted": self._classes[predicted],
            **self.measure_accuracy(predicted == self._class_indices),
        }

    def measure_accuracy(self, is_correct: BoolArray) -> dict[str, Any]:
        """Compute the columns `test` and `group_test`, in percent.

        Parameters
        ----------
        is_correct : boolean array of shape (test recordings,)
        """
        correct_counts = np.bincount(self._group_indices, is_correct)
        return {
            "test": 100 * correct_counts.sum() / len(is_correct),
            "group_test": 100 * correct_counts / self.group_sizes,
        }


def list_predictions(data: Dataset, results: pd.DataFrame) -> pd.DataFrame:
    """Expand the rows of a study to one row per test recording, with its `truth` and `subject`.

    Parameters
    ----------
    data : Dataset
    results : DataFrame
        Rows of `run_sweep`.
    """
    held_out = HeldOutSet(data)
    predictions = results[["feature", "classifier", "size", "run", "predicted"]].explode("predicted", ignore_index=True)
    return predictions.assign(
        truth=np.tile(held_out.labels, len(results)), subject=np.tile(held_out.groups, len(results))
    )
