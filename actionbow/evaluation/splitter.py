"""The cross-validator behind every protocol, parameter search and evaluation."""

import warnings
from collections.abc import Iterator, Sequence, Sized
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator, StratifiedGroupKFold

from actionbow._utils.arrays import IntArray, LabelArray

type Fold = tuple[IntArray, IntArray]


class GroupSplitter(BaseCrossValidator):
    """Split recordings so that no group (a subject or a sequence) is in both the training and the test set.

    By default each group is the test set of one fold. Without `groups`, each recording is a group.

    Parameters
    ----------
    max_folds : int, optional
        If there are more groups, they are distributed over this many folds, with the classes balanced.
    test_groups : sequence of sequences, optional
        A fixed protocol: the test groups of each fold.
    """

    __metadata_request__split: ClassVar = {"groups": True}

    def __init__(self, max_folds: int | None = None, test_groups: Sequence[Sequence[Any]] = ()) -> None:
        self.max_folds = max_folds
        self.test_groups = test_groups

    def split(self, X: Sized, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Iterator[Fold]:
        """Yield the training indices and the test indices of each fold.

        Parameters
        ----------
        X : sequence of length n
        y : array of shape (n,), optional
            The labels.
        groups : array of shape (n,), optional
        """
        labels = np.zeros(len(X), int) if y is None else np.asarray(y)
        groups = np.arange(len(X)) if groups is None else np.asarray(groups)
        for test_groups in self.test_groups or self._distribute_groups(labels, groups):
            is_test = np.isin(groups, test_groups)
            yield np.flatnonzero(~is_test), np.flatnonzero(is_test)

    def get_n_splits(self, X: Sized | None = None, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> int:
        """Count the folds.

        Parameters
        ----------
        X, y, groups
            As for `split`.
        """
        if self.test_groups:
            return len(self.test_groups)
        if X is None and groups is None:
            raise ValueError("the number of folds depends on the data; pass X or groups")
        return len(list(self.split(np.asarray(groups) if X is None else X, y, groups)))

    def _distribute_groups(self, labels: LabelArray, groups: LabelArray) -> list[LabelArray]:
        distinct_groups = np.unique(groups)
        if len(distinct_groups) < 2:
            raise ValueError(f"cross-validation needs at least 2 groups, got {len(distinct_groups)}")
        if self.max_folds is None or len(distinct_groups) <= self.max_folds:
            return list(distinct_groups[:, None])
        max_class_size = int(np.unique(labels, return_counts=True)[1].max())
        fold_count = min(self.max_folds, max(2, max_class_size))
        if len(distinct_groups) == len(groups) or max_class_size < fold_count:
            groups_by_class = np.array(list(dict.fromkeys(groups[np.argsort(labels, kind="stable")])))
            return [groups_by_class[fold::fold_count] for fold in range(fold_count)]
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # a class has fewer members than folds
            folds = list(StratifiedGroupKFold(fold_count).split(labels, labels, groups))
        return [groups[test] for _, test in folds if len(test)]


def make_inner_folds(labels: LabelArray, groups: LabelArray | None, max_folds: int = 6) -> list[Fold]:
    """Split a training set for model selection. With a single group, recordings are held out instead of groups.

    Parameters
    ----------
    labels : array of shape (n,)
    groups : array of shape (n,) or None
    max_folds : int
        The default is that of Manousaki et al., §4.1.
    """
    has_several_groups = groups is not None and len(np.unique(groups)) > 1
    return list(GroupSplitter(max_folds).split(labels, labels, groups if has_several_groups else None))
