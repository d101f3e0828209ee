"""Cross-validation on a user's recordings."""

import copy
from dataclasses import dataclass

import pandas as pd

from actionbow.datasets.dataset import Dataset
from actionbow.evaluation.intervals import estimate_accuracy
from actionbow.evaluation.metrics import compute_recalls, count_confusions
from actionbow.models.action import ActionClassifier
from actionbow.studies.comparisons.methods import OURS, PLAIN, SEQUENTIAL, make_paper_models
from actionbow.studies.comparisons.trials import Trial, resume_trials

MAX_FOLDS = 5
# The papers' models compare all pairs of recordings, which is slow beyond this size.
_MAX_PAPER_RECORDINGS = 3_000


@dataclass(frozen=True)
class CrossValidation:
    """The held-out predictions for a dataset. All scores are in percent.

    Attributes
    ----------
    data : Dataset
    predictions : DataFrame
        A row for each `method` and tested recording, with `fold`, `name`, `subject`, `truth`, `predicted` and, from
        `ActionClassifier`, `probability`.
    skipped : dict
        For each paper's model that does not apply, the reason.
    """

    data: Dataset
    predictions: pd.DataFrame
    skipped: dict[str, str]

    @property
    def scores(self) -> pd.DataFrame:
        """Each method's `accuracy`, its 95% interval `from` and `to`, and its `balanced_accuracy`."""
        rows = []
        for method, predictions in self.predictions.groupby("method", sort=False):
            correct_count = int((predictions["truth"] == predictions["predicted"]).sum())
            accuracy = estimate_accuracy(correct_count, len(predictions))
            rows.append((method, *accuracy, compute_recalls(predictions).mean()))
        return pd.DataFrame(rows, columns=["method", "accuracy", "from", "to", "balanced_accuracy"])

    @property
    def ours(self) -> pd.DataFrame:
        """The rows of `predictions` from `ActionClassifier`."""
        return self.predictions[self.predictions["method"] == OURS]

    @property
    def majority_baseline(self) -> float:
        """The accuracy of always predicting the most frequent tested class."""
        return 100 * float(self.ours["truth"].value_counts(normalize=True).max())

    @property
    def recalls(self) -> pd.DataFrame:
        """For each tested `label`, the number of `recordings` and the `recall` of `ActionClassifier`."""
        table = pd.DataFrame({"recordings": self.ours["truth"].value_counts(), "recall": compute_recalls(self.ours)})
        tested_classes = [label for label in self.data.classes if label in table.index]
        return table.loc[tested_classes].reset_index(names="label")

    @property
    def confusion(self) -> pd.DataFrame:
        """How many recordings of each true class (rows) got each label (columns) from `ActionClassifier`."""
        return count_confusions(self.ours, self.data.classes)

    @property
    def mistakes(self) -> pd.DataFrame:
        """The wrong rows of `ours`, the most confident first."""
        is_wrong = self.ours["truth"] != self.ours["predicted"]
        return self.ours[is_wrong].sort_values("probability", ascending=False)

    @property
    def untrained_classes(self) -> list[object]:
        """The classes that some fold tests without having any of them to train on."""
        class_sizes = pd.Series(self.data.labels).value_counts()
        max_tested_counts = pd.crosstab(self.ours["fold"], self.ours["truth"]).max()
        return [label for label, count in max_tested_counts.items() if count == class_sizes[label]]


def resolve_protocol(data: Dataset) -> Dataset:
    """Return `data` with a protocol whose folds can all be trained and tested, or raise if there is none.

    A selection of a dataset can leave a fixed fold empty. Its groups are then cross-validated instead.
    """
    has_fixed_folds = bool(data.test_groups) or data.is_test is not None
    if has_fixed_folds and not all(len(train) and len(test) for train, test in data.folds()):
        data, has_fixed_folds = copy.replace(data, test_groups=(), is_test=None), False
    if not has_fixed_folds and len(set(data.groups)) < 2:
        raise ValueError(f"{data.name}: has only one group of recordings, so nothing can be held out. {data.grouping}")
    if any(len(set(data.labels[train])) < 2 for train, _ in data.folds(MAX_FOLDS)):
        raise ValueError(f"{data.name}: one fold has a single class to train on. {data.grouping}")
    return data


def run_cross_validation(data: Dataset, seed: int = 0) -> CrossValidation:
    """Test `ActionClassifier`, and the papers' models where they apply, on each fold.

    Parameters
    ----------
    data : Dataset
        From `resolve_protocol`.
    seed : int
    """
    folds = enumerate(data.folds(MAX_FOLDS), start=1)
    trials = [Trial(number, seed, data.select(train), data.select(test)) for number, (train, test) in folds]
    tables = [resume_trials({OURS: ActionClassifier()}, trials, OURS)]
    paper_models, skipped = make_paper_models(data), {}
    for method in (PLAIN, SEQUENTIAL):
        if method not in paper_models:
            skipped[method] = "it needs 3D positions of one person's trunk and four limbs in every recording"
        elif len(data) > _MAX_PAPER_RECORDINGS:
            skipped[method] = f"it is too slow for more than {_MAX_PAPER_RECORDINGS:,} recordings"
        else:
            try:
                tables.append(resume_trials({method: paper_models[method]}, trials, method))
            except ValueError as error:  # such as fewer descriptors than words
                skipped[method] = str(error)
    predictions = pd.concat(tables, ignore_index=True).rename(columns={"level": "fold"})
    return CrossValidation(data, predictions, skipped)
