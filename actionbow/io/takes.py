"""Splitting a labelled table into the takes that are stacked in it."""

import numpy as np

from actionbow.io.keypoints import Keypoints
from actionbow.io.people import find_restarts

# A step of the clock that is this many times the median, where the label changes too, starts another take.
_MIN_PAUSE_STEPS = 100


def split_takes(keypoints: Keypoints) -> list[Keypoints]:
    """Split the rows where the subject or take changes, or where the frame or time column starts again."""
    groups = np.zeros(len(keypoints.positions), int)
    for column in (keypoints.subjects, keypoints.takes):
        if column is not None:
            distinct, codes = np.unique(column, return_inverse=True)
            groups = groups * len(distinct) + codes
    order = np.argsort(groups, kind="stable")
    group_rows = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    takes = []
    for rows in sorted(group_rows, key=lambda rows: rows[0]):
        starts = _find_take_starts(keypoints, rows)
        takes += [keypoints.select_rows(take_rows) for take_rows in np.split(rows, starts)]
    return takes


def _find_take_starts(keypoints: Keypoints, rows: np.ndarray) -> list[int]:
    """Return the indices into `rows` at which a further take starts."""
    starts: set[int] = set()
    for column in (keypoints.frames, keypoints.times):
        if column is None or len(rows) < 2:
            continue
        clock = column[rows]
        starts.update(find_restarts(clock).tolist())
        steps = np.diff(clock)
        if keypoints.labels is not None and (steps > 0).any():
            labels = keypoints.labels[rows]
            is_pause = (steps < 0) | (steps > _MIN_PAUSE_STEPS * np.median(steps[steps > 0]))
            starts.update((np.flatnonzero(is_pause & (labels[1:] != labels[:-1])) + 1).tolist())
    return sorted(starts)


def get_subject(take: Keypoints) -> str | None:
    """Return the subject of a take: from a subject column, or else from a person column with one value."""
    for column in (take.subjects, take.person_ids):
        if column is not None and column[0] and (column == column[0]).all():
            return str(column[0])
    return None
