"""Recordings with their labels, their groups and their evaluation protocol."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from actionbow._utils.arrays import IntArray
from actionbow.recordings.recording import Recording
lazy from actionbow.evaluation.splitter import GroupSplitter


class Origin(NamedTuple):
    """The long `recording` that an example was cut from, with `start` and `end` in seconds on its clock."""

    recording: Recording
    start: float
    end: float


class Dataset:
    """Labelled recordings.

    Parameters
    ----------
    name : str
    recordings : iterable of Motion or Video
    labels : array of shape (recordings,)
    groups : array of shape (recordings,)
        The subject or sequence of each recording. `folds` keeps each group on one side of a split.
    test_groups : sequence of sequences, optional
        A fixed protocol: the test groups of each fold. A flat sequence is one fold.
        By default each group is the test set of one fold.
    is_test : boolean array of shape (recordings,), optional
        A fixed split that need not follow the groups. It takes precedence over `test_groups`.
    simulated : bool
    origins : iterable of Origin or None, optional
        For each recording, the long recording that it was cut from.
    grouping : str
        What the groups are, as a sentence for reports.

    Attributes
    ----------
    is_published : bool
        Whether this is a named real dataset as `load_dataset` returned it. False for selections and modified copies.
    """

    def __init__(
        self,
        name: str,
        recordings: Iterable[Recording],
        labels: ArrayLike,
        groups: ArrayLike,
        test_groups: Iterable[Any] = (),
        *,
        is_test: ArrayLike | None = None,
        simulated: bool = False,
        origins: Iterable[Origin | None] = (),
        grouping: str = "Recordings are grouped by subject.",
    ) -> None:
        self.name = name
        # All are `Motion` or all are `Video`. Callers know which, and a union would make each of them assert it.
        self.recordings: list[Any] = list(recordings)
        self.labels = np.asarray(labels)
        self.groups = np.asarray(groups)
        self.test_groups = _normalize_test_groups(list(test_groups))
        self.is_test = None if is_test is None else np.asarray(is_test, bool)
        self.simulated = simulated
        self.origins: list[Origin | None] = list(origins) or [None] * len(self.recordings)
        self.grouping = grouping
        self.is_published = False
        for parameter in ("labels", "groups", "is_test", "origins"):
            values = getattr(self, parameter)
            if values is not None and len(values) != len(self):
                raise ValueError(f"{name}: len({parameter}) is {len(values)}, expected {len(self)} (len(recordings))")

    def __replace__(self, /, **changes: Any) -> Self:
        arguments = vars(self) | changes
        del arguments["is_published"]
        return type(self)(**arguments)

    def __len__(self) -> int:
        return len(self.recordings)

    def __repr__(self) -> str:
        return f"Dataset({self.name!r}, {len(self)} recordings, {len(self.classes)} classes)"

    @property
    def classes(self) -> list[Any]:
        """The distinct labels, in order of first appearance."""
        return list(dict.fromkeys(self.labels.tolist()))

    def get_example(self, label: object, group: object) -> Any:
        """Return the first recording of a class in a group.

        Parameters
        ----------
        label, group : str or int
        """
        indices = np.flatnonzero((self.labels == label) & (self.groups == group))
        if not indices.size:
            raise ValueError(f"{self.name} has no recording with label={label!r} and group={group!r}")
        return self.recordings[indices[0]]

    def select(self, selection: ArrayLike) -> Self:
        """Return a dataset of some of the recordings, which are not copied.

        Parameters
        ----------
        selection : array of indices, or boolean array of shape (recordings,)
        """
        indices = np.arange(len(self))[np.asarray(selection)]
        return self.__replace__(
            recordings=[self.recordings[index] for index in indices],
            origins=[self.origins[index] for index in indices],
            labels=self.labels[indices],
            groups=self.groups[indices],
            is_test=None if self.is_test is None else self.is_test[indices],
        )

    def folds(self, max_folds: int | None = None) -> list[tuple[IntArray, IntArray]]:
        """Return the training indices and the test indices of each fold of the dataset's protocol.

        Parameters
        ----------
        max_folds : int, optional
            Without a fixed protocol, distribute the groups over at most this many folds.
        """
        if self.is_test is not None:
            return list(GroupSplitter(test_groups=[[True]]).split(self.recordings, self.labels, self.is_test))
        return list(GroupSplitter(max_folds, self.test_groups).split(self.recordings, self.labels, self.groups))

    def split(self) -> tuple[Self, Self]:
        """Return the training set and the test set of the protocol's first fold."""
        train_indices, test_indices = self.folds()[0]
        return self.select(train_indices), self.select(test_indices)


def _normalize_test_groups(test_groups: list[Any]) -> tuple[tuple[Any, ...], ...]:
    is_single_fold = any(np.ndim(item) == 0 for item in test_groups)
    return (tuple(test_groups),) if is_single_fold else tuple(tuple(fold) for fold in test_groups)
