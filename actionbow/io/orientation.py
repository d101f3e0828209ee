"""Finding a file's up axis, and rotating it to +y."""

import re
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.io.options import UP_AXES, MissingOptions
from actionbow.io.posture import Posture, get_opposite_axis

# For each up axis, the file's axes that become x, y and z. All are rotations, so left and right stay as they are.
_ROTATIONS = {
    "-y": ("x", "-y", "-z"),
    "z": ("x", "z", "-y"),
    "-z": ("x", "-z", "y"),
    "x": ("-y", "x", "z"),
    "-x": ("y", "-x", "z"),
}
_WORLD_UP_AXES = ("y", "z")
_COMMON_UP_AXES = ("y", "z", "-y")
_MIN_UPRIGHT_FRACTION = 0.1
_MEDIAPIPE_BODY = re.compile("foot.?index|eye.?inner", re.IGNORECASE)
_MEDIAPIPE_HAND = re.compile("thumb.?(cmc|ip)|index.?finger.?(tip|mcp)|pinky.?(tip|mcp)", re.IGNORECASE)
_KINECT = re.compile("spine.?(base|mid|shoulder)|(hip|shoulder).?center", re.IGNORECASE)


class Tracker(Enum):
    """The kinds of source whose conventions matter."""

    MEDIAPIPE = auto()
    KINECT = auto()
    OTHER_DETECTOR = auto()
    UNKNOWN = auto()


def infer_tracker(names: Sequence[str], layout: str | None, has_confidences: bool) -> Tracker:
    """Infer the source of a file from its joint names, its layout and whether it has confidences."""
    text = " ".join(names)
    is_hand_only = _MEDIAPIPE_HAND.search(text) and not re.search("(?i)shoulder", text)
    has_pinky = re.search(r"(?i)pinky( |$)", text) and re.search(r"(?i)\bnose", text)
    if _MEDIAPIPE_BODY.search(text) or is_hand_only or has_pinky or layout in ("mediapipe", "holistic", "hand"):
        return Tracker.MEDIAPIPE
    if _KINECT.search(text) or layout in ("kinect1", "kinect2"):
        return Tracker.KINECT
    return Tracker.OTHER_DETECTOR if has_confidences or layout else Tracker.UNKNOWN


def rotate_to_y_up(positions: FloatArray, up: str) -> FloatArray:
    """Return positions (..., 3 or 2) rotated so that the axis `up` becomes +y. In 2D, "-y" is a reflection."""
    dimensions = positions.shape[-1]
    if dimensions == 2 and "z" in up:
        raise ValueError(f"is 2D, so up cannot be {up}")
    if up == "y":
        return positions
    rotated = np.empty_like(positions)
    for index, axis in enumerate(_ROTATIONS[up][:dimensions]):
        sign = -1 if axis.startswith("-") else 1
        np.multiply(positions[..., "xyz".index(axis[-1])], sign, out=rotated[..., index])
    return rotated


def is_in_unit_square(posture: Posture) -> bool:
    """Return whether x and y could be fractions of an image. Trackers extrapolate the legs beyond its edge."""
    centre = posture.compute_centre()
    is_inside = (centre[:2] > 0.04).all() and centre[0] < 1.1 and centre[1] < 2
    shoulder_heights = posture.get_joint("shoulder")[:, 1]
    has_high_shoulders = (shoulder_heights > 1.1).mean() > 0.5
    is_bounded = np.nanmax(np.abs(posture.body[..., :2])) < 10
    return bool(is_inside and is_bounded and not has_high_shoulders and not posture.is_centred())


def has_relative_depth(posture: Posture, tracker: Tracker) -> bool:
    """Return whether x and y are image coordinates and z is measured from the hips or wrist, as MediaPipe's are."""
    centre = posture.compute_centre()
    if not (centre[:2] > 0).all() or posture.is_centred():
        return False
    hip_depths = np.abs(posture.get_joint("hip")[:, 2])
    hip_depths = hip_depths[~np.isnan(hip_depths)]
    if tracker is Tracker.MEDIAPIPE:
        if hip_depths.size:
            return bool(np.median(hip_depths) < 0.2 * posture.size)
        return bool(abs(centre[2]) < 2 * centre[:2].max() and centre[2] < posture.size)
    return bool(hip_depths.size and hip_depths.max() < 0.02 * posture.size and is_in_unit_square(posture))


def infer_up_in_image(posture: Posture, tracker: Tracker) -> str:
    """Return "y" or "-y" for 2D coordinates. Those of an image have y down, unless the body clearly stands along +y."""
    alignment = posture.compute_alignment("y")
    centre = posture.compute_centre()
    is_in_pixels = posture.size > 20
    if (centre > 0).all() and (is_in_pixels or is_in_unit_square(posture)):
        # In a handstand, or a push-up towards the camera, the feet are highest in the image.
        return "y" if alignment > 0.7 and not posture.has_arms_overhead("y") else "-y"
    if abs(alignment) > 0.3:
        return "y" if alignment > 0 else "-y"
    is_negated = is_in_pixels and centre[1] < 0
    return "y" if tracker is Tracker.UNKNOWN or is_negated else "-y"


def infer_up_in_space(
    posture: Posture,
    tracker: Tracker,
    default: str | None,
    missing: MissingOptions,
    *,
    is_default_reliable: bool = False,
) -> str:
    """Return the up axis of 3D coordinates: from a floor at zero, else the source's convention, else the posture.

    Parameters
    ----------
    posture : Posture
    tracker : Tracker
    default : str, optional
        The up axis that most files of the format have.
    missing : MissingOptions
        Receives a message if nothing settles the axis.
    is_default_reliable : bool
        Whether a body that is horizontal by `default` can be taken to be lying.
    """
    upright_axes = _list_upright_axes(posture)
    floor_axes = _list_floor_axes(posture, upright_axes, default)
    if len(floor_axes) > 1 and not is_default_reliable:
        missing.append(
            f"does not show which axis is up: the person lies on the floor if it is {floor_axes[0]}, and stands on it "
            f"if it is {floor_axes[1]}; pass up= (--up)"
        )
    if floor_axes:
        return floor_axes[0]
    if tracker is Tracker.KINECT and posture.compute_lowest_heights("z")[0] > 0.3:  # in front of the sensor
        default, is_default_reliable = "y", True
    elif tracker is Tracker.MEDIAPIPE and default is None and "z" not in upright_axes:
        default, is_default_reliable = "-y", posture.is_centred() or not upright_axes

    if default in upright_axes or not len(posture.directions):
        return default or "y"
    if default is not None and is_default_reliable:
        opposite = get_opposite_axis(default)
        is_inverted = posture.compute_alignment(opposite) > 0.7 and not posture.has_arms_overhead(opposite)
        return opposite if is_inverted else default
    candidates = [axis for axis in upright_axes if axis in _COMMON_UP_AXES]
    if len(candidates) > 1:  # such as a fall: whoever stands or lies, the lowest joint stays at one height
        candidates = [axis for axis in candidates if np.ptp(posture.compute_lowest_heights(axis)) < 0.15]
    if len(candidates) == 1 and not _is_possibly_lying(posture, candidates[0], default):
        return candidates[0]
    direction = max(UP_AXES, key=posture.compute_alignment)
    missing.append(
        f"does not show which axis is up: the body points mostly along {direction}, and no floor is at zero; "
        f"pass up= (--up) with {direction} if the person is upright, or else with the file's vertical axis"
    )
    return default or "y"


def _list_upright_axes(posture: Posture) -> list[str]:
    """Return the axes along which the body points for part of the time, the most frequent first."""
    fractions = {axis: posture.compute_upright_fraction(axis) for axis in UP_AXES}
    axes = [axis for axis in UP_AXES if fractions[axis] >= _MIN_UPRIGHT_FRACTION]
    # A tilted camera or a seated person is aligned with no axis.
    oblique_axes = [axis for axis in UP_AXES if posture.compute_alignment(axis) > 0.5]
    return sorted(axes, key=fractions.__getitem__, reverse=True) or oblique_axes


def _list_floor_axes(posture: Posture, upright_axes: list[str], default: str | None) -> list[str]:
    """Return the axis along which the body stands or lies on a floor at zero: none, one, or two that compete."""
    if posture.is_centred():
        return []
    if default in upright_axes[:1] and posture.compute_lowest_heights(upright_axes[0])[0] > 0:
        return upright_axes[:1]  # perhaps on a platform
    standing = [axis for axis in upright_axes if posture.is_standing_on_floor(axis)]
    # Depth that is measured from a joint also starts near zero, so an upright reading needs strict evidence against it.
    could_be_upright = any(axis in _COMMON_UP_AXES for axis in upright_axes)
    lying = []
    for axis in _WORLD_UP_AXES:
        opposite = get_opposite_axis(axis)
        # A head near zero is the top of an image, not a floor.
        is_inverted = opposite in upright_axes and not (axis == default and posture.has_arms_overhead(opposite))
        if not is_inverted and posture.is_on_floor(axis, strictly=could_be_upright and axis != default):
            lying.append(axis)
    standing_in_world = [axis for axis in standing if axis in _WORLD_UP_AXES]
    if default in standing or (default in lying and not standing_in_world):
        return [default]
    # Someone who stands near the origin is beside two planes, and only one is the floor.
    if default in lying and posture.is_flat_on_floor(default):
        return [default, standing_in_world[0]]
    return [*standing_in_world, *lying, *standing][:1]


def _is_possibly_lying(posture: Posture, axis: str, default: str | None) -> bool:
    """Return whether a body along `axis` could be on a bench or swimming, if the format's `default` is up."""
    if default is None or default[-1] == axis[-1]:
        return False
    is_on_bench = 0 < posture.compute_lowest_heights(default)[0] < 0.6
    is_travelling = np.ptp(posture.compute_lowest_heights(axis)) > 0.5
    return bool(is_on_bench or is_travelling)
