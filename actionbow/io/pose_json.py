"""The JSON of OpenPose (a file for each frame), AlphaPose and MMPose."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.io.keypoints import Keypoints
from actionbow.io.options import MAX_PEOPLE, ReadOptions, check_size
from actionbow.recordings.layouts import BOTH_HANDS

# Parsed JSON, whose structure is checked by using it.
type Json = Any

_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, IndexError, OverflowError, RecursionError)
_MAX_FRAME_BYTES = 1 << 24
_OPENPOSE_LAYOUTS = ("body25", "body25b", "coco18", "coco17")
_TOP_DOWN_LAYOUTS = ("coco17", "h36m", "halpe26", "coco18", "hand")
_OPENPOSE_HANDS = ("hand_left_keypoints", "hand_right_keypoints")


class _Detection(NamedTuple):
    """One person in one frame. The values are (joints, coordinates and a confidence); None if nobody was found."""

    frame: int
    person_id: str = ""
    body: FloatArray | None = None
    hands: FloatArray | None = None


def read_openpose_frames(paths: dict[int, Path]) -> Keypoints:
    """Read OpenPose's files, which are given by frame number."""
    check_size(len(paths), 25)
    detections = []
    for frame, path in paths.items():
        if path.stat().st_size > _MAX_FRAME_BYTES:
            raise ValueError(f"holds {path.name}, which is too large for one frame")
        try:
            detections += _parse_openpose_frame(json.loads(path.read_bytes()), frame)
        except _MALFORMED:
            raise ValueError(f"holds {path.name}, which is truncated or not a frame of OpenPose keypoints") from None
    return _concatenate_detections(detections, _OPENPOSE_LAYOUTS)


def read_pose_json(path: Path, options: ReadOptions) -> Keypoints:
    """Read the results of AlphaPose or MMPose, or a list of OpenPose frames. `options` is unused."""
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"is truncated or not JSON ({error})") from None
    if isinstance(document, dict) and "people" in document:
        raise ValueError("is one frame of OpenPose keypoints; read the directory that holds all frames")
    try:
        detections, layouts, names = _parse_document(document)
    except _MALFORMED:
        raise ValueError("does not hold keypoints as AlphaPose, MMPose or OpenPose write them") from None
    keypoints = _concatenate_detections(detections, layouts)
    if len(names) == keypoints.positions.shape[1]:
        keypoints.names = names
    return keypoints


def _parse_document(document: Json) -> tuple[list[_Detection], tuple[str, ...], list[str]]:
    """Return the detections, the possible layouts and any joint names."""
    if isinstance(document, dict):
        names = document.get("meta_info", {}).get("keypoint_id2name", {})
        ordered_names = [str(names[key]) for key in sorted(names, key=int)]
        return list(_parse_mmpose(document["instance_info"])), _TOP_DOWN_LAYOUTS, ordered_names
    if "instances" in document[0]:
        return list(_parse_mmpose(document)), _TOP_DOWN_LAYOUTS, []
    if "people" in document[0]:
        frames = (_parse_openpose_frame(content, frame) for frame, content in enumerate(document))
        return [detection for detections in frames for detection in detections], _OPENPOSE_LAYOUTS, []
    return list(_parse_alphapose(document)), _TOP_DOWN_LAYOUTS, []


def _format_id(value: Json) -> str:
    """Return an id that may be wrapped in lists, as text."""
    while isinstance(value, list):
        value = value[0] if value else ""
    return str(value).removesuffix(".0")


def _parse_openpose_frame(content: Json, frame: int) -> list[_Detection]:
    detections = []
    for person in content["people"][:MAX_PEOPLE]:
        suffix, width = ("_3d", 4) if person.get("pose_keypoints_3d") else ("_2d", 3)
        # Version 1.0 has no suffix.
        body = person[f"pose_keypoints{suffix}" if f"pose_keypoints{suffix}" in person else "pose_keypoints"]
        hands = [value for key in _OPENPOSE_HANDS for value in person.get(key + suffix) or ()]
        if body != []:
            detections.append(
                _Detection(
                    frame,
                    _format_id(person.get("person_id", -1)),
                    np.array(body, float).reshape(-1, width),
                    np.array(hands, float).reshape(-1, width) if len(hands) == width * len(BOTH_HANDS) else None,
                )
            )
    return detections or [_Detection(frame)]


def _parse_alphapose(results: Json) -> Iterator[_Detection]:
    for result in results:
        frame = int(re.findall(r"\d{1,15}", Path(str(result["image_id"])).stem)[-1])
        yield _Detection(frame, _format_id(result.get("idx", "")), np.array(result["keypoints"], float).reshape(-1, 3))


def _parse_mmpose(frames: Json) -> Iterator[_Detection]:
    for index, content in enumerate(frames):
        frame = int(content.get("frame_id", index))
        for instance in content["instances"][:MAX_PEOPLE]:
            positions = np.array(instance["keypoints"], float)
            positions = positions.reshape(positions.shape[-2:])
            scores = np.ravel(np.array(instance.get("keypoint_scores", np.ones(len(positions))), float))
            yield _Detection(frame, _format_id(instance.get("track_id", "")), np.column_stack([positions, scores]))
        if not content["instances"]:
            yield _Detection(frame)


def _concatenate_detections(detections: list[_Detection], layouts: tuple[str, ...]) -> Keypoints:
    detections.sort(key=lambda detection: detection.frame)
    shapes = {detection.body.shape for detection in detections if detection.body is not None}
    if len(shapes) != 1:
        raise ValueError("mixes skeletons of different kinds" if shapes else "shows nobody in any frame")
    ((joint_count, width),) = shapes
    if width not in (3, 4):
        raise ValueError(f"has keypoints of {width - 1} coordinates; expected 2 or 3")
    names = [f"pose_{index}" for index in range(joint_count)]
    if any(detection.hands is not None for detection in detections):
        names += [f"{side}_hand_{index}" for side in ("left", "right") for index in range(len(BOTH_HANDS) // 2)]
    check_size(len(detections), len(names))
    values = np.full((len(detections), len(names), width), np.nan)
    for row, detection in zip(values, detections, strict=True):
        if detection.body is not None:
            row[:joint_count] = detection.body
        if detection.hands is not None:
            row[joint_count:] = detection.hands
    return Keypoints(
        values[..., :-1],
        names,
        values[..., -1],
        frames=np.array([detection.frame for detection in detections], float),
        person_ids=np.array([detection.person_id for detection in detections]),
        layouts=layouts,
        up="-y" if width == 3 else None,
    )
