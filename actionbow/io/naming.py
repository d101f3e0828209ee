"""Names for joints that a file only numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable

from actionbow._utils.arrays import FloatArray
from actionbow.io.keypoints import Keypoints, sample_frames
from actionbow.io.masking import mask_placeholders
from actionbow.io.options import MissingOptions, ReadOptions
from actionbow.io.validation import compute_misfit, is_clearly_better
from actionbow.recordings.layouts import LAYOUTS, get_layout_variants

_NUMBERED = re.compile(r"(\D*)(\d{1,6})(\D*)")
_HAND_PREFIX = re.compile(r"(?:(l|left|r|right)(?:h|hand)?|hand(l|left|r|right))(?:landmarks?|lm|kp)?")
_HAND_POINT_COUNT = len(LAYOUTS["hand"])


def resolve_names(keypoints: Keypoints, options: ReadOptions, missing: MissingOptions) -> list[str]:
    """Return the file's joint names or, if it only numbers its joints, those of a layout.

    Parameters
    ----------
    keypoints : Keypoints
    options : ReadOptions
    missing : MissingOptions
        Receives a message if `layout` is needed.
    """
    names = list(keypoints.names or map(str, range(keypoints.positions.shape[1])))
    parts = _group_numbered(names)
    if not parts:
        return names
    renamed, bodies = list(names), []
    for prefix, numbers in parts.items():
        part_names = _get_part_names(prefix, list(numbers.values())) if len(parts) > 1 else None
        if part_names is None:
            bodies.append(numbers)
            continue
        for column, name in zip(numbers, part_names, strict=True):
            renamed[column] = name
    if len(bodies) > 1:  # such as a rig's "spine1", "finger2"
        return names
    for numbers in bodies:
        sample = sample_frames(keypoints.positions, 200)[:, list(numbers)]
        mask_placeholders(sample, [])
        body_names = _choose_body_names(sample, list(numbers.values()), keypoints.layouts, options, missing)
        for column, name in zip(numbers, body_names or (), strict=False):
            renamed[column] = name
    return renamed


def _group_numbered(names: list[str]) -> dict[str, dict[int, int]]:
    """Map the text round each number to {column: number}. Empty unless every name has one number."""
    parts: dict[str, dict[int, int]] = defaultdict(dict)
    for column, name in enumerate(names):
        match = _NUMBERED.fullmatch(name)
        if match is None:
            return {}
        prefix = re.sub(r"[\W_]", "", (match[1] + match[3]).lower())
        parts[prefix][column] = int(match[2])
    return parts


def _get_part_names(prefix: str, numbers: list[int]) -> list[str] | None:
    """Return names for the points of a face or of one hand, or None for another part."""
    if prefix.startswith("face"):
        return [f"face_{number}" for number in numbers]
    match = _HAND_PREFIX.fullmatch(prefix)
    if match is None or len(numbers) != _HAND_POINT_COUNT:
        return None
    side = "left" if (match[1] or match[2]).startswith("l") else "right"
    return [f"{side}_{name}" for name in _apply_layout("hand", numbers) or numbers]


def _apply_layout(layout: str, numbers: list[int]) -> list[str] | None:
    """Return the layout's name for each number, or None if the numbers do not fit it."""
    first = min(numbers)
    if first <= 1 and sorted(numbers) == list(range(first, first + len(numbers))):
        # Holistic's body is MediaPipe's, and a file may number it apart from the other parts.
        variants = get_layout_variants(layout) | (get_layout_variants("mediapipe") if layout == "holistic" else {})
        joints = variants.get(len(numbers))
        return None if joints is None else [joints[number - first] for number in numbers]
    # A subset, such as MediaPipe's joints without the face, keeps the tracker's numbers.
    joints = LAYOUTS[layout]
    return [joints[number] for number in numbers] if max(numbers) < len(joints) else None


def compute_layout_misfits(positions: FloatArray, numbers: list[int], layouts: Iterable[str]) -> dict[str, float]:
    """Return `compute_misfit` for each of `layouts` that fits the joint numbers.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3 or 2)
    numbers : list of int
        The file's number for each joint.
    layouts : iterable of str
    """
    names = {layout: _apply_layout(layout, numbers) for layout in layouts}
    return {layout: compute_misfit(positions, joints) for layout, joints in names.items() if joints is not None}


def _choose_body_names(
    positions: FloatArray,
    numbers: list[int],
    format_layouts: tuple[str, ...],
    options: ReadOptions,
    missing: MissingOptions,
) -> list[str] | None:
    """Return the names of the layout that is given or that the format implies, or None to keep the numbers."""
    if options.layout is None and options.joints:
        return None
    misfits = compute_layout_misfits(positions, numbers, LAYOUTS)
    if len(numbers) == len(LAYOUTS["mediapipe"]) and options.layout != "holistic":
        misfits.pop("holistic", None)
    if options.layout is not None:
        _check_layout(options.layout, misfits, len(numbers), options.validate)
        return _apply_layout(options.layout, numbers)
    if candidates := [layout for layout in format_layouts if layout in misfits]:
        best = min(candidates, key=misfits.__getitem__)
        return _apply_layout(
            best if is_clearly_better(misfits[best], misfits[candidates[0]]) else candidates[0], numbers
        )
    if not misfits or not options.validate:
        return None
    recommended = _list_recommended_layouts(misfits)
    hint = f"pass layout= (--layout) with {' or '.join(recommended)}" if recommended else "no layout gives a body"
    missing.append(
        f"numbers its {len(numbers)} joints and does not name them; {hint}. For another skeleton, name its joints with "
        """joints={"left_wrist": "ITS NAME", ...} or keep the numbers with validate=False (--no-validate)"""
    )
    return _apply_layout(recommended[0], numbers) if recommended else None


def _list_recommended_layouts(misfits: dict[str, float]) -> list[str]:
    """Return the layouts that give a body or cannot be judged, such as a hand, the best first."""
    ranked = sorted(misfits, key=misfits.__getitem__)
    best = misfits[ranked[0]]
    if best == float("inf"):
        return ranked
    return [layout for layout in ranked if misfits[layout] <= min(max(1.3 * best, best + 0.02), 0.5)]


def _check_layout(layout: str, misfits: dict[str, float], joint_count: int, validate: bool) -> None:
    recommended = _list_recommended_layouts(misfits) if misfits else []
    if layout not in misfits:
        counts = " or ".join(map(str, get_layout_variants(layout)))
        hint = f"; try {' or '.join(recommended)}" if recommended else ""
        raise ValueError(f"has {joint_count} joints, and the layout {layout} has {counts}{hint}")
    if not validate or not recommended or misfits[layout] == float("inf"):
        return
    best = misfits[recommended[0]]
    if is_clearly_better(best, misfits[layout]):
        raise ValueError(
            f"does not hold a plausible body with layout={layout!r}, but does with layout={recommended[0]!r} "
            f"(--layout {recommended[0]}). Pass validate=False (--no-validate) if {layout} is right"
        )
