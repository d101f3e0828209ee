"""From a parser's `Keypoints` to a `Motion`. Error messages are worded to follow the file's name."""

from dataclasses import replace

import numpy as np

from actionbow._utils.arrays import FloatArray, LabelArray
from actionbow.io.keypoints import Keypoints, sample_frames
from actionbow.io.masking import mask_low_confidence, mask_placeholders
from actionbow.io.naming import resolve_names
from actionbow.io.options import ALL_PEOPLE, MissingOptions, ReadOptions, check_size
from actionbow.io.orientation import (
    Tracker,
    has_relative_depth,
    infer_tracker,
    infer_up_in_image,
    infer_up_in_space,
    is_in_unit_square,
    rotate_to_y_up,
)
from actionbow.io.people import move_people_to_rows, select_people
from actionbow.io.posture import Posture
from actionbow.io.timing import fill_clock_gaps, resample_uniformly
from actionbow.io.validation import check_body, compute_misfit
from actionbow.recordings.gaps import find_missing
from actionbow.recordings.joints import STANDARD_JOINTS
from actionbow.recordings.motion import Motion


def build_motion(keypoints: Keypoints, options: ReadOptions, name: str) -> tuple[Motion, LabelArray | None]:
    """Name the joints, mask what was not observed, choose the people, resample, rotate to y up and validate.

    Parameters
    ----------
    keypoints : Keypoints
        Its arrays may be modified.
    options : ReadOptions
    name : str
        The name of the recording.

    Returns
    -------
    motion : Motion
    frame_labels : ndarray of str, shape (frames,), or None
        The class of each frame, if the file has a label column.
    """
    check_size(*keypoints.positions.shape[:2])
    if not keypoints.positions.size:
        raise ValueError("has no frames")
    missing = MissingOptions()
    keypoints = move_people_to_rows(keypoints)
    keypoints = replace(keypoints, positions=_prepare_positions(keypoints.positions, options.layout))
    names = resolve_names(keypoints, options, missing)
    tracker = infer_tracker(names, options.layout, keypoints.confidences is not None)
    _mask_unobserved(keypoints, names, tracker)

    aliases = {joint: str(file_name) for joint, file_name in (options.joints or {}).items()}
    if options.person == ALL_PEOPLE:
        names, aliases = _apply_aliases(names, aliases), {}
    keypoints = select_people(fill_clock_gaps(replace(keypoints, names=names)), options.person, missing)
    frames = resample_uniformly(keypoints, options.fps, missing)
    motion = Motion(
        frames.positions, keypoints.names or (), frames.fps, start_time=frames.start_time, aliases=aliases, name=name
    )
    if keypoints.frames is not None:
        motion.first_frame = int(keypoints.frames.min())

    is_from_image = _normalize_axes(motion, keypoints, tracker, options, missing)
    missing.raise_if_any()
    if options.validate:
        for person in motion.split_people().values():
            # A depth that is estimated from one image is too noisy to measure bones with.
            check_body(person.positions[..., :2] if is_from_image else person.positions, person.columns)
    return motion, None if keypoints.labels is None else keypoints.labels[frames.rows]


def _prepare_positions(positions: FloatArray, layout: str | None) -> FloatArray:
    """Return writable float64 positions with x first, and without a z that is zero throughout."""
    if positions.shape[2] == 3:
        depths = positions[..., 2]
        if not np.nan_to_num(sample_frames(positions)[..., 2]).any() and not np.nan_to_num(depths).any():
            positions = positions[..., :2]
    if layout == "movenet":
        positions = positions[..., [1, 0]]
    return np.require(positions, float, ["WRITEABLE", "ENSUREARRAY"])


def _mask_unobserved(keypoints: Keypoints, names: list[str], tracker: Tracker) -> None:
    positions = keypoints.positions
    if keypoints.confidences is not None:
        mask_low_confidence(positions, keypoints.confidences, names, tracker is Tracker.MEDIAPIPE)
    mask_placeholders(positions, names)
    if find_missing(sample_frames(positions)).all() and find_missing(positions).all():
        raise ValueError("shows nobody: every position is missing")


def _apply_aliases(names: list[str], aliases: dict[str, str]) -> list[str]:
    """Give aliased joints their standard names, since a recording of several people keeps no aliases."""
    for standard, file_name in aliases.items():
        if standard not in STANDARD_JOINTS or file_name not in names:
            raise ValueError(f"has no joint {file_name!r} to use as the standard joint {standard!r}")
    standard_names = {file_name: standard for standard, file_name in aliases.items()}
    return [standard_names.get(name, name) for name in names]


def _normalize_axes(
    motion: Motion, keypoints: Keypoints, tracker: Tracker, options: ReadOptions, missing: MissingOptions
) -> bool:
    """Scale image fractions to pixels and rotate to y up, in place. Return whether x and y are image coordinates."""
    person = max(motion.split_people().values(), key=lambda person: len(person.columns))
    posture = Posture(person.positions, person.columns)
    up = options.up or keypoints.up
    is_space = motion.dimensions == 3 and (keypoints.default_up is not None or up not in (None, "y", "-y"))
    is_from_image = motion.dimensions == 2 or (not is_space and has_relative_depth(posture, tracker))
    if is_from_image:
        up = up or infer_up_in_image(posture.project_to_image(), tracker)
        holds_fractions = (up == "-y" or tracker is Tracker.MEDIAPIPE) and is_in_unit_square(posture)
    else:
        up = up or infer_up_in_space(
            posture, tracker, keypoints.default_up, missing, is_default_reliable=keypoints.is_default_up_reliable
        )
        # Nothing marks these as fractions, so only a given image_size does.
        is_shallow = abs(posture.compute_centre()[2]) < 0.6
        holds_fractions = options.image_size is not None and up == "-y" and is_shallow and is_in_unit_square(posture)

    if holds_fractions and options.image_size is None:
        missing.append(
            "holds fractions of an image, which scale x and y differently; "
            "pass image_size=(width, height) (--image-size WIDTH HEIGHT)"
        )
    elif holds_fractions and options.image_size is not None:
        width, height = options.image_size
        scales = np.array([width, height, width])[: motion.dimensions]  # MediaPipe's z is scaled as x
        could_be_movenet = options.layout == "coco17" and motion.dimensions == 2 and not keypoints.has_named_axes
        if could_be_movenet and options.up is None and _has_y_first(posture, person.joints, scales, missing):
            motion.positions = motion.positions[..., ::-1]
        motion.positions = motion.positions * scales
    motion.positions = rotate_to_y_up(motion.positions, up)
    return is_from_image or holds_fractions


def _has_y_first(posture: Posture, names: list[str], scales: FloatArray, missing: MissingOptions) -> bool:
    """Return whether unnamed image fractions are (y, x), as MoveNet's are. Read as (x, y), its people lie head left."""
    if posture.compute_upright_fraction("-x") < 0.9:
        return False
    # The wrong order scales each axis by the other's size, which distorts the proportions.
    misfit = compute_misfit(posture.sample * scales, names)
    swapped_misfit = compute_misfit(posture.sample[..., ::-1] * scales, names)
    if swapped_misfit < 0.6 * misfit:
        return True
    missing.append(
        "holds a body that is horizontal throughout, and does not name its axes; pass layout='movenet' "
        "(--layout movenet) if y comes before x, or up='-y' (--up=-y) if the person is lying"
    )
    return False
