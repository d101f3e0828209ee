"""Grouping the detections of a file into one track for each person, by position.

A tracker's ids are often only the detection order, or change midway, so they only break ties. Rows are first cut into
tracklets, within which the pose is continuous. Tracklets are linked by distance, and tracks that can be one person
who left and came back are merged.
"""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from actionbow._utils.arrays import BoolArray, FloatArray, IntArray
from actionbow.io.options import MAX_PEOPLE

# Distances are means over joints, in body sizes.
_CONTINUITY_DISTANCE = 0.1
_MAX_LINK_DISTANCE = 0.5
_MAX_DISTANCE_PER_FRAME = 0.1
_OTHER_ID_COST = 0.03
_FRAGMENT_COST = 0.2
_COST_PER_MISSED_FRAME = 0.005
_UNRELATED_DISTANCE = 1e6
# Detections that alternate in shorter runs than this are different people, not one who moves.
_MIN_RUN_FRAMES = 15


@dataclass
class Detections:
    """The observed rows of a file, sorted by frame.

    Attributes
    ----------
    poses : ndarray of shape (rows, joints, 3 or 2)
        In units of the median body size.
    frames, ids : ndarray of int, shape (rows,)
        Each row's frame index and tracker id.
    is_whole : ndarray of bool, shape (rows,)
        False for a fragment of a body.
    """

    poses: FloatArray
    frames: IntArray
    ids: IntArray
    is_whole: BoolArray


def compute_distances(first: FloatArray, second: FloatArray) -> FloatArray:
    """Return the mean distance over the joints that two poses have in common, for poses (..., joints, 3 or 2)."""
    differences = first - second
    distances = np.sqrt(np.einsum("...i,...i", differences, differences))
    is_common = ~np.isnan(distances)
    counts = is_common.sum(axis=-1)
    totals = distances.sum(axis=-1, where=is_common)
    return np.where(counts > 0, totals / np.maximum(counts, 1), _UNRELATED_DISTANCE)


def has_alternating_people(positions: FloatArray, body_size: float) -> bool:
    """Return whether consecutive rows of (rows, joints, 3 or 2) jump to another body and soon jump again."""
    joints = positions[:, :: max(1, positions.shape[1] // 4)]
    differences = np.diff(joints, axis=0)
    squared_steps = np.einsum("...i,...i", differences, differences)
    smallest_steps = np.fmin.reduce(squared_steps, axis=1)
    jumps = np.flatnonzero(smallest_steps > (0.6 * _MAX_LINK_DISTANCE * body_size) ** 2)
    return bool((np.diff(jumps) < _MIN_RUN_FRAMES).any())


def find_tracks(detections: Detections) -> list[IntArray]:
    """Return the row indices of each track, in frame order. No track has two rows in one frame."""
    tracklets = _split_into_tracklets(detections)
    tracks = _join_tracklets(detections, tracklets)
    return _merge_tracks(detections, tracks)


def _split_into_tracklets(detections: Detections) -> list[IntArray]:
    """Return runs of rows with consecutive frames, one id and a continuous pose, ordered by their first frame."""
    poses, frames, ids = detections.poses, detections.frames, detections.ids
    rows = np.lexsort((~detections.is_whole, ids, frames))
    ranks = _compute_ranks(frames[rows], ids[rows])
    is_duplicate = np.zeros(len(rows), bool)
    for offset in range(1, min(ranks.max(), MAX_PEOPLE) + 1):
        later = np.flatnonzero(ranks >= offset)
        distances = compute_distances(poses[rows[later]], poses[rows[later - offset]])
        is_duplicate[later] |= distances < _CONTINUITY_DISTANCE
    is_kept = ~is_duplicate & (ranks < MAX_PEOPLE)
    rows, ranks = rows[is_kept], ranks[is_kept]

    rows = rows[np.lexsort((frames[rows], ranks, ids[rows]))]
    is_continued = (np.diff(frames[rows]) == 1) & (np.diff(ids[rows]) == 0)
    is_continued &= detections.is_whole[rows[1:]] == detections.is_whole[rows[:-1]]
    is_continued &= compute_distances(poses[rows[1:]], poses[rows[:-1]]) < _CONTINUITY_DISTANCE
    tracklets = np.split(rows, np.flatnonzero(~is_continued) + 1)
    return sorted(tracklets, key=lambda tracklet: frames[tracklet[0]])


def _compute_ranks(frames: IntArray, ids: IntArray) -> IntArray:
    """Return each row's index among the adjacent rows with the same frame and id."""
    indices = np.arange(len(frames))
    is_first = np.r_[True, (np.diff(frames) != 0) | (np.diff(ids) != 0)]
    return indices - np.maximum.accumulate(np.where(is_first, indices, 0))


def _join_tracklets(detections: Detections, tracklets: list[IntArray]) -> list[IntArray]:
    """Append the tracklets that start in each frame to the nearest tracks that have ended, or start new tracks."""
    poses, frames, ids = detections.poses, detections.frames, detections.ids
    tracks: list[list[IntArray]] = []
    last_poses: list[FloatArray] = []
    recent: dict[int, None] = {}  # an ordered set, which bounds the work for each frame
    for frame, group in groupby(tracklets, key=lambda tracklet: frames[tracklet[0]]):
        starting = list(group)
        ended = [track for track in recent if frames[tracks[track][-1][-1]] < frame]
        links = {}
        if ended:
            first_rows = np.array([tracklet[0] for tracklet in starting])
            last_rows = np.array([tracks[track][-1][-1] for track in ended])
            distances = compute_distances(poses[first_rows, None], np.array([last_poses[track] for track in ended]))
            missed_frames = np.minimum(frame - frames[last_rows], _MIN_RUN_FRAMES)
            costs = np.minimum(distances, 2 * _MAX_LINK_DISTANCE) + _COST_PER_MISSED_FRAME * missed_frames
            costs += _OTHER_ID_COST * (ids[first_rows, None] != ids[last_rows])
            costs += _FRAGMENT_COST * ~(detections.is_whole[first_rows, None] & detections.is_whole[last_rows])
            pairs = zip(*linear_sum_assignment(costs), strict=True)
            links = {new: ended[old] for new, old in pairs if distances[new, old] < _MAX_LINK_DISTANCE}
        for index, tracklet in enumerate(starting):
            track = links.get(index, len(tracks))
            pose = poses[tracklet[-1]]
            if track == len(tracks):
                tracks.append([])
                last_poses.append(pose)
            tracks[track].append(tracklet)
            last_poses[track] = np.where(np.isnan(pose), last_poses[track], pose)
            recent.pop(track, None)
            recent[track] = None
        while len(recent) > MAX_PEOPLE:
            del recent[next(iter(recent))]
    return [np.concatenate(track) for track in tracks]


def _merge_tracks(detections: Detections, tracks: list[IntArray]) -> list[IntArray]:
    """Join each track of a whole body to the nearest longer one that can be the same person."""
    whole_tracks = [track for track in tracks if detections.is_whole[track].any()]
    merged: list[IntArray] = []
    for track in sorted(whole_tracks, key=len, reverse=True):
        distances = [_compute_merge_distance(detections, track, other) for other in merged[:MAX_PEOPLE]]
        if min(distances, default=np.inf) < np.inf:
            nearest = int(np.argmin(distances))
            merged[nearest] = np.sort(np.concatenate([merged[nearest], track]), kind="stable")
        else:
            merged.append(track)
    return merged


def _compute_merge_distance(detections: Detections, track: IntArray, other: IntArray) -> float:
    """Return the distance where two tracks are closest in time, or infinity if they are different people."""
    frames, other_frames = detections.frames[track], detections.frames[other]
    insertions = np.searchsorted(other_frames, frames)
    following = np.minimum(insertions, len(other) - 1)
    if (other_frames[following] == frames).any():
        return np.inf
    is_inside = (insertions > 0) & (insertions < len(other))
    if is_inside.any() and len(track) / len(np.unique(insertions)) < _MIN_RUN_FRAMES:
        return np.inf
    neighbours = np.stack([np.maximum(insertions - 1, 0), following])
    frame_gaps = np.abs(other_frames[neighbours] - frames)
    side, index = np.unravel_index(frame_gaps.argmin(), frame_gaps.shape)
    row, other_row = track[index], other[neighbours[side, index]]
    distance = float(compute_distances(detections.poses[row], detections.poses[other_row]))
    reach = _MAX_LINK_DISTANCE + _MAX_DISTANCE_PER_FRAME * frame_gaps.min()
    has_other_id = detections.ids[row] != detections.ids[other_row]
    return np.inf if has_other_id and distance > reach else distance
