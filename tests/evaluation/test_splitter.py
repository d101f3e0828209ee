import numpy as np
import pytest
from sklearn.model_selection import LeaveOneGroupOut

from actionbow.evaluation.splitter import GroupSplitter

LABELS, GROUPS = np.arange(60) % 3, np.arange(60) // 6


def list_test_rows(splitter, groups=GROUPS):
    return [test.tolist() for _, test in splitter.split(LABELS, LABELS, groups)]


def test_the_default_leaves_one_group_out():
    assert list_test_rows(GroupSplitter()) == list_test_rows(LeaveOneGroupOut())


def test_a_fixed_protocol():
    assert list_test_rows(GroupSplitter(test_groups=[[0], [1, 2]])) == [[*range(6)], [*range(6, 18)]]


@pytest.mark.parametrize("groups", [GROUPS, np.arange(60)])
def test_folds_keep_groups_whole_and_balance_the_classes(groups):
    folds = list(GroupSplitter(5).split(LABELS, LABELS, groups))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(60))
    for train, test in folds:
        assert not set(groups[train]) & set(groups[test])
        assert np.bincount(LABELS[test]).tolist() == [4, 4, 4]
