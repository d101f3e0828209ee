"""Choosing one person, or everyone, from a file that may hold several."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray, LabelArray
from actionbow.io.keypoints import Keypoints, compute_median, compute_pose_sizes, sample_frames
from actionbow.io.masking import find_body_joints
from actionbow.io.options import ALL_PEOPLE, MAX_PEOPLE, MissingOptions, check_size
from actionbow.io.tracks import Detections, find_tracks, has_alternating_people
from actionbow.recordings.gaps import find_missing
from actionbow.recordings.joints import find_standard_joints

# A detection with less than this fraction of the typical joint count is a fragment.
_MIN_JOINT_FRACTION = 0.5
# A track shorter than this fraction of the longest is spurious, unless it moves much more.
_MIN_DURATION_FRACTION = 0.1
_MIN_CONSECUTIVE_FRAMES = 5
_PERSON_PREFIX = re.compile(
    r"(?P<namespace>.+)[:/](?P<local>.+)"
    r"|(?:person|people|body|skeleton|subject|player|actor|id|p)[ _.]?(?P<number>\d++)[ _.-]*(?P<joint>.+)",
    re.IGNORECASE,
)


def choose_person(labels: Sequence[str], person: int | str | None, missing: MissingOptions, hint: str = "") -> int:
    """Return the index of `person` among the people of a file.

    Parameters
    ----------
    labels : sequence of str
        The file's name or id for each person.
    person : int, str or None
        One of `labels` or, if those are not numbers, an index.
    missing : MissingOptions
        Receives a message if `person` is needed.
    hint : str
        Appended to the list of `labels` in a message.
    """
    text = str(person)
    if list(labels).count(text) == 1:
        return list(labels).index(text)
    is_index = len(labels) == 1 or not all(map(str.isdecimal, labels))
    if text.isdecimal() and int(text) < len(labels) and is_index:
        return int(text)
    choices = f"choose one with person= (--person) from {', '.join(labels[:20])}{hint}, or pass person={ALL_PEOPLE!r}"
    if person is not None:
        raise ValueError(f"has no person {person!r}; {choices}")
    if len(labels) > 1:
        missing.append(f"holds several people ({len(labels)}); {choices}")
    return 0


def add_person_prefixes(names_by_person: Sequence[Sequence[str]]) -> list[str]:
    """Return the joint names of several people as "person1/left_wrist", ..., "person2/left_wrist", ..."""
    return [f"person{number}/{name}" for number, names in enumerate(names_by_person, start=1) for name in names]


def move_people_to_rows(keypoints: Keypoints) -> Keypoints:
    """Give each person rows of their own, if joint names such as "Ann:LASI" or "p2_nose" hold several people."""
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for column, name in enumerate(keypoints.names or ()):
        if match := _PERSON_PREFIX.fullmatch(name):
            groups[match["namespace"] or match["number"]][match["local"] or match["joint"]] = column
    joint_sets = Counter(frozenset(joints) for joints in groups.values())
    people = {
        person: joints
        for person, joints in groups.items()
        if len(find_standard_joints(tuple(joints))) >= 4
        or (len(joints) >= 4 and joint_sets[frozenset(joints)] > 1 and not re.search("(?i)left|right", person))
    }
    if len(people) < 2:
        return keypoints
    names = list(dict.fromkeys(name for joints in people.values() for name in joints))
    row_count = len(keypoints.positions)
    check_size(row_count * len(people), len(names))
    columns = np.array([[joints.get(name, -1) for name in names] for joints in people.values()])

    def move_to_rows(values: FloatArray) -> FloatArray:
        selected = values[:, columns].astype(float, copy=False)
        selected[:, columns < 0] = np.nan
        return selected.reshape(row_count * len(people), *selected.shape[2:])

    rows = np.repeat(np.arange(row_count), len(people))
    stacked = replace(keypoints, positions=keypoints.positions[:, :0], confidences=None).select_rows(rows)
    stacked.positions = move_to_rows(keypoints.positions)
    stacked.confidences = None if keypoints.confidences is None else move_to_rows(keypoints.confidences)
    stacked.names = names
    stacked.person_ids = np.tile(list(people), row_count)
    if keypoints.clock is None:
        stacked.frames = rows.astype(float)
    return stacked


def select_people(keypoints: Keypoints, person: int | str | None, missing: MissingOptions) -> Keypoints:
    """Return one row a frame: of one person, or of everyone side by side.

    Parameters
    ----------
    keypoints : Keypoints
        With names, and NaN for what was not observed.
    person : int, str or None
        As in `actionbow.read`.
    missing : MissingOptions
        Receives a message if `person` is needed.
    """
    names = keypoints.names or []
    body_size = float(compute_median(compute_pose_sizes(sample_frames(keypoints.positions)))) or 1.0
    ids, are_identities = _get_ids(keypoints)
    if _is_one_track(keypoints, ids, body_size):
        if person == ALL_PEOPLE:
            return replace(keypoints, names=add_person_prefixes([names]))
        choose_person(["0" if ids is None else str(ids[0])], person, missing)
        return keypoints

    frames = _compute_frame_indices(keypoints.clock, ids, len(keypoints.positions))
    tracks = _find_people(keypoints, frames, ids, are_identities, body_size, keep_brief=person == ALL_PEOPLE)
    labels, hint = _get_track_labels(tracks, ids)
    if person == ALL_PEOPLE:
        return _align_tracks(keypoints, frames, tracks, add_person_prefixes([names] * len(tracks)))
    with_id = [track for track in tracks if ids is not None and (ids[track] == str(person)).any()]
    is_former_id = str(person) not in labels and len(with_id) == 1
    track = with_id[0] if is_former_id else tracks[choose_person(labels, person, missing, hint)]
    aligned = _align_tracks(keypoints, frames, [track], names)
    if len(tracks) > 1:
        return aligned.select_rows(np.arange(frames[track[0]], frames[track[-1]] + 1))
    return aligned


def _get_ids(keypoints: Keypoints) -> tuple[LabelArray | None, bool]:
    """Return each row's id, and whether the ids are identities, as opposed to a tracker's numbers."""
    if keypoints.subjects is not None and (keypoints.subjects != keypoints.subjects[0]).any():
        return keypoints.subjects, True
    ids = keypoints.person_ids
    if ids is not None and (ids != ids[0]).any():
        distinct = np.unique(ids).tolist()
        return ids, "" not in distinct and not any(re.search(r"\d", label) for label in distinct)
    clock = keypoints.clock
    if clock is not None and (restarts := find_restarts(clock)).size:
        return np.searchsorted(restarts, np.arange(len(clock)), side="right").astype(str), True
    return (keypoints.subjects if ids is None else ids), False


def find_restarts(clock: FloatArray) -> IntArray:
    """Return the rows at which a frame or time column starts again, as in takes that are stacked in one table."""
    steps = np.diff(clock)
    backward = np.flatnonzero(steps < 0)
    # Shuffled rows are no restarts, and neither is a timestamp that is a little early.
    if not backward.size or len(backward) > len(clock) / 4 or not (steps > 0).any():
        return backward[:0]
    step = np.median(steps[steps > 0])
    restarts = backward[-steps[backward] > 2.5 * step] + 1
    # Rows that are only out of order, such as "1", "10", "2", cover no time twice.
    has_overlap = (np.diff(np.sort(clock)) <= step / 2).sum() > 1
    return restarts if has_overlap else restarts[:0]


def _is_one_track(keypoints: Keypoints, ids: LabelArray | None, body_size: float) -> bool:
    if ids is not None and (ids != ids[0]).any():
        return False
    clock = keypoints.clock
    has_repeats = clock is not None and not (np.diff(clock) > 0).all() and len(np.unique(clock)) < len(clock)
    if has_repeats and keypoints.frames is not None:
        return False
    # Repeated times may only be a coarse clock. A detector that reports one body may switch between people.
    is_from_detector = keypoints.confidences is not None or keypoints.positions.shape[2] == 2
    return not ((has_repeats or is_from_detector) and has_alternating_people(keypoints.positions, body_size))


def _compute_frame_indices(clock: FloatArray | None, ids: LabelArray | None, row_count: int) -> IntArray:
    """Return each row's index among the distinct frames."""
    if clock is not None:
        return np.unique(clock, return_inverse=True)[1]
    frames = np.arange(row_count)
    if ids is not None:
        distinct = np.unique(ids)
        are_interleaved = (ids[1:] != ids[:-1]).sum() >= len(distinct)
        for label in distinct[:MAX_PEOPLE] if are_interleaved else ():
            frames[ids == label] = np.arange((ids == label).sum())
    return frames


def _find_people(
    keypoints: Keypoints,
    frames: IntArray,
    ids: LabelArray | None,
    are_identities: bool,
    body_size: float,
    *,
    keep_brief: bool,
) -> list[IntArray]:
    """Return the rows of each person, from left to right, without spurious detections."""
    is_body = find_body_joints(keypoints.names or [])
    poses = (keypoints.positions[:, is_body] if is_body.sum() >= 4 else keypoints.positions) / body_size
    joint_counts = (~find_missing(poses)).sum(axis=1)
    rows = np.flatnonzero(joint_counts)
    if not rows.size:
        raise ValueError("has no observed body joints by which to tell its people apart")
    rows = rows[np.argsort(frames[rows], kind="stable")]
    is_whole = joint_counts[rows] >= _MIN_JOINT_FRACTION * np.quantile(joint_counts[rows], 0.9)
    codes = np.zeros(len(rows), int) if ids is None else np.unique(ids[rows], return_inverse=True)[1]
    detections = Detections(poses[rows], _count_ticks(keypoints.clock, frames)[rows], codes, is_whole)
    tracks = _group_by_id(codes, detections.frames) if are_identities else find_tracks(detections)
    tracks = _remove_spurious_tracks(tracks, detections, keep_brief)
    if len(tracks) > MAX_PEOPLE:
        raise ValueError(f"holds {len(tracks)} people or takes; the limit is {MAX_PEOPLE}")
    tracks = [rows[track] for track in tracks]
    if are_identities and ids is not None:
        return sorted(tracks, key=lambda track: track.min())
    return sorted(tracks, key=lambda track: np.nanmean(poses[track[0], :, 0]))


def _count_ticks(clock: FloatArray | None, frames: IntArray) -> IntArray:
    """Return each row's frame index with the frames that the file skips counted too."""
    steps = np.empty(0) if clock is None else np.diff(np.unique(clock))
    if not steps.size:
        return frames
    tick_steps = np.clip(np.rint(steps / np.median(steps)), 1, 1e6).astype(int)
    return np.r_[0, np.cumsum(tick_steps)][frames]


def _group_by_id(codes: IntArray, frames: IntArray) -> list[IntArray]:
    """Return each id's first row in each frame."""
    _, rows = np.unique(codes * (frames.max() + 1) + frames, return_index=True)
    return np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1)


def _remove_spurious_tracks(tracks: list[IntArray], detections: Detections, keep_brief: bool) -> list[IntArray]:
    lengths = np.array([detections.is_whole[track].sum() for track in tracks])
    is_kept = lengths >= _MIN_DURATION_FRACTION * lengths.max()
    # A bystander who stands still throughout must not displace someone who performs briefly.
    main_movement = max(_compute_movement(detections.poses[tracks[index]]) for index in np.flatnonzero(is_kept))
    for index in np.flatnonzero(~is_kept):
        rows = tracks[index][detections.is_whole[tracks[index]]]
        runs = np.split(rows, np.flatnonzero(np.diff(detections.frames[rows]) > 1) + 1)
        longest_run = max(runs, key=len)
        if len(longest_run) >= _MIN_CONSECUTIVE_FRAMES:
            is_kept[index] = keep_brief or _compute_movement(detections.poses[longest_run]) > 1.5 * main_movement
    return [tracks[index] for index in np.flatnonzero(is_kept)]


def _compute_movement(poses: FloatArray) -> float:
    """Return the root mean square distance of the joints from their median positions."""
    sample = sample_frames(poses, 200)
    return float(np.sqrt(np.nanmean((sample - compute_median(sample)) ** 2)))


def _get_track_labels(tracks: list[IntArray], ids: LabelArray | None) -> tuple[list[str], str]:
    """Return each track's most frequent id, or its index if those do not tell the tracks apart; and a hint."""
    if ids is not None:
        labels = [Counter(ids[track].tolist()).most_common(1)[0][0] for track in tracks]
        if len(set(labels)) == len(labels) and "" not in labels:
            return labels, ""
    return [str(index) for index in range(len(tracks))], " (from left to right, where each first appears)"


def _align_tracks(keypoints: Keypoints, frames: IntArray, tracks: list[IntArray], names: list[str]) -> Keypoints:
    """Return a row for every frame, with the tracks side by side and NaN where one is absent."""
    _, rows = np.unique(frames, return_index=True)
    check_size(len(rows), len(names))
    joint_count, dimensions = keypoints.positions.shape[1:]
    positions = np.full((len(rows), len(tracks), joint_count, dimensions), np.nan)
    for index, track in reversed(list(enumerate(tracks))):
        positions[frames[track], index] = keypoints.positions[track]
        rows[frames[track]] = track
    return replace(keypoints.select_rows(rows), positions=positions.reshape(len(rows), -1, dimensions), names=names)
