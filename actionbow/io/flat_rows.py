"""Rows of unnamed numbers, joint after joint, perhaps beside a frame number, a time or a class."""

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.io.keypoints import Keypoints
from actionbow.io.masking import mask_placeholders
from actionbow.io.options import ReadOptions
from actionbow.io.validation import compute_misfit
from actionbow.recordings.layouts import LAYOUTS, get_layout_variants

_MAX_EXTRA_COLUMNS = 2
_POSE_JOINT_COUNT = len(LAYOUTS["mediapipe"])
_MEDIAPIPE_LAYOUTS = ("mediapipe", "holistic", "hand")


def split_confidence(values: FloatArray, options: ReadOptions) -> tuple[FloatArray, FloatArray | None]:
    """Split unnamed values (rows, joints, 2 to 4) into positions and, if they have them, confidences.

    A third value is a confidence if it stays within 0 to 1 beside pixels, or behaves as no depth can.
    """
    if values.shape[-1] == 2:
        return values, None
    if values.shape[-1] == 4 or options.layout == "movenet":
        return values[..., :-1], values[..., -1]
    sample = np.nan_to_num(values[:2_000], posinf=0, neginf=0)
    plane, last = sample[..., :2], sample[..., 2]
    if last.min() < 0 or not 0.1 < last.max() <= 1.5:
        return values, None
    is_in_pixels = np.ptp(plane, axis=1).max() > 20
    is_erratic = np.abs(np.diff(last, axis=0)).sum() > 3 * np.abs(np.diff(plane, axis=0)).sum()
    is_saturated = (last == last.max()).mean() > 0.5
    is_from_image = options.image_size is not None and options.layout not in (None, "h36m", "smpl", *_MEDIAPIPE_LAYOUTS)
    if is_in_pixels or is_erratic or is_saturated or (is_from_image and plane.min() >= 0 and plane.max() < 1.5):
        return values[..., :2], values[..., 2]
    return values, None


def parse_flat_rows(rows: FloatArray, options: ReadOptions, joint_count: int | None = None) -> Keypoints:
    """Split rows into joints.

    Parameters
    ----------
    rows : ndarray of shape (rows, numbers)
    options : ReadOptions
        Without a `layout`, the one that gives the most plausible body decides the joint count. The joints stay
        unnamed, so that the error for the missing option can list the others too.
    joint_count : int, optional
        If the file states it.
    """
    if joint_count is not None or options.layout is not None:
        counts = [joint_count] if joint_count else list(get_layout_variants(options.layout or ""))
        readings = _list_readings(rows, counts, options)
        if not readings:
            expected = " or ".join(map(str, counts))
            raise ValueError(f"holds {rows.shape[1]} numbers a row, which does not fit {expected} joints")
        return readings[0]
    candidates = [
        (_compute_reading_misfit(keypoints, names), keypoints)
        for layout in LAYOUTS
        for count, names in get_layout_variants(layout).items()
        for keypoints in _list_readings(rows, [count], options)
    ]
    if not candidates:
        raise ValueError(
            f"holds {rows.shape[1]} numbers a row and no names, which fits no layout; "
            "add a header such as left_wrist_x, left_wrist_y, or save an array of shape (frames, joints, 3 or 2)"
        )
    return min(candidates, key=lambda candidate: candidate[0])[1]


def _compute_reading_misfit(keypoints: Keypoints, names: tuple[str, ...]) -> float:
    sample = np.array(keypoints.positions[:: 1 + len(keypoints.positions) // 200], float)
    mask_placeholders(sample, [])
    return compute_misfit(sample, names)


def _list_readings(rows: FloatArray, joint_counts: list[int], options: ReadOptions) -> list[Keypoints]:
    """Return every way to split the rows into one of `joint_counts`, those with the fewest extra columns first."""
    readings = []
    for extra_count in range(_MAX_EXTRA_COLUMNS + 1):
        value_count = rows.shape[1] - extra_count
        for width in (3, 2, 4, None):
            for joint_count in joint_counts:
                # Holistic's body has a visibility, and its face and hands have none.
                is_mixed = width is None and joint_count > _POSE_JOINT_COUNT
                expected = 3 * joint_count + _POSE_JOINT_COUNT if is_mixed else (width or 0) * joint_count
                if value_count == expected > 0 and (split := _split_extra_columns(rows, extra_count)):
                    values, keypoints = split
                    if is_mixed:
                        keypoints.positions, keypoints.confidences = _split_holistic(values, joint_count)
                    else:
                        values = values.reshape(len(rows), joint_count, -1)
                        keypoints.positions, keypoints.confidences = split_confidence(values, options)
                    readings.append(keypoints)
    return readings


def _split_holistic(values: FloatArray, joint_count: int) -> tuple[FloatArray, FloatArray]:
    body = values[:, : 4 * _POSE_JOINT_COUNT].reshape(len(values), -1, 4)
    face_and_hands = values[:, 4 * _POSE_JOINT_COUNT :].reshape(len(values), -1, 3)
    confidences = np.full((len(values), joint_count), np.nan)
    confidences[:, :_POSE_JOINT_COUNT] = body[..., 3]
    return np.concatenate([body[..., :3], face_and_hands], axis=1), confidences


def _split_extra_columns(rows: FloatArray, extra_count: int) -> tuple[FloatArray, Keypoints] | None:
    """Take a frame number or a time from the front, and a class from either end. None if those are something else."""
    keypoints = Keypoints(np.empty((0, 0, 0)), has_named_axes=False)
    for _ in range(extra_count):
        first, last = rows[:, 0], rows[:, -1]
        if _is_clock(first) and _is_integer(first) and keypoints.frames is None and np.median(np.diff(first)) < 4:
            keypoints.frames, rows = first, rows[:, 1:]
        elif _is_clock(first) and keypoints.times is None:
            keypoints.times, keypoints.time_heading, rows = first, "first", rows[:, 1:]
        elif _is_class(last) and keypoints.labels is None:
            keypoints.labels, rows = last.astype(int).astype(str), rows[:, :-1]
        elif _is_class(first):
            field = "labels" if keypoints.clock is None else "person_ids"
            setattr(keypoints, field, first.astype(int).astype(str))
            rows = rows[:, 1:]
        else:
            return None
    return rows, keypoints


def _is_integer(column: FloatArray) -> bool:
    return bool(((np.abs(column) < 2**53) & (np.floor(column) == column)).all())


def _is_clock(column: FloatArray) -> bool:
    steps = np.diff(np.nan_to_num(column, posinf=0, neginf=0))
    return bool(len(steps) and (steps > 0).mean() > 0.3 and (steps < 0).mean() < 0.1)


def _is_class(column: FloatArray) -> bool:
    return _is_integer(column) and len(np.unique(column)) <= max(1, len(column) / 3)
