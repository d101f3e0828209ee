"""Which bones a stick figure shows."""

from itertools import pairwise

import numpy as np
lazy from scipy.cluster.hierarchy import DisjointSet

from actionbow._utils.arrays import FloatArray
from actionbow.recordings.joints import BODY_JOINTS, BONES, LIMB_JOINTS, SIDES
from actionbow.recordings.layouts import LAYOUTS
from actionbow.recordings.motion import Motion
lazy from actionbow.recordings.topology import compute_bones

type Bone = tuple[str, str]

_MIN_LIMB_JOINTS, _MAX_BODY_POINTS = 5, 45
# Indices into the 21 points of a hand: the wrist, then four points for each finger.
_FINGERS = [(0, *range(base, base + 4)) for base in range(1, 21, 4)]
_HAND_NAMINGS = (LAYOUTS["hand"], [f"hand_{index}" for index in range(21)])


def _get_people(motion: Motion) -> dict[str, Motion]:
    """Return each person's recording, by the prefix of that person's joint names."""
    return {f"{name}/" if name else "": person for name, person in motion.split_people().items()}


def collect_tracks(motion: Motion) -> dict[str, FloatArray]:
    """Collect each joint's positions, of shape (frames, dimensions), by the rig's name and by the standard name."""
    tracks = dict(zip(motion.joints, motion.positions.swapaxes(0, 1), strict=True))
    for prefix, person in _get_people(motion).items():
        standard_tracks = {joint: person.joint(joint) for joint in person.columns}
        # In profile one side is often hidden. The trunk is then drawn along the other.
        for centre, pair in (("pelvis", "hip"), ("neck", "shoulder")):
            for side in SIDES:
                if (side_track := standard_tracks.get(f"{side}_{pair}")) is not None:
                    centre_track = standard_tracks.get(centre, side_track)
                    standard_tracks[centre] = np.where(np.isnan(centre_track), side_track, centre_track)
        tracks |= {prefix + joint: track for joint, track in standard_tracks.items()}
    return tracks


def choose_bones(motion: Motion) -> list[Bone]:
    """Choose the known bones of each body and hand, and inferred bones for the keypoints that those leave out."""
    bones = []
    for prefix, person in _get_people(motion).items():
        has_limbs = len(person.columns.keys() & set(LIMB_JOINTS)) >= _MIN_LIMB_JOINTS
        person_bones = list(BONES) if has_limbs else []
        if not is_plain_body(person) and np.isfinite(person.positions).any():
            person_bones += _find_hand_bones(person.joints)
            person_bones += _infer_other_bones(person, person_bones)
        bones += [(prefix + start, prefix + end) for start, end in person_bones]
    return bones


def _find_hand_bones(joints: list[str]) -> list[Bone]:
    bones = []
    for naming in _HAND_NAMINGS:
        for prefix in ("", "left_", "right_"):
            names = [prefix + name for name in naming]
            if set(names) <= set(joints):
                bones += [(names[start], names[end]) for finger in _FINGERS for start, end in pairwise(finger)]
    return bones


def _infer_other_bones(person: Motion, known_bones: list[Bone]) -> list[Bone]:
    """Return the inferred bones, shortest first, that join parts which are not yet connected."""
    components = DisjointSet([*person.joints, *(joint for bone in known_bones for joint in bone)])
    for start, end in known_bones:
        components.merge(start, end)
    for joint, indices in person.columns.items():
        if joint in components:
            components.merge(joint, person.joints[indices[0]])

    def measure_length(bone: Bone) -> float:
        start, end = (person.positions[:, person.joints.index(joint)] for joint in bone)
        return float(np.fmax.reduce(np.linalg.norm(start - end, axis=1)))

    return [bone for bone in sorted(compute_bones([person]), key=measure_length) if components.merge(*bone)]


def is_plain_body(motion: Motion) -> bool:
    """Return whether the standard skeleton shows the recording: one whole body, without dense hands or a face."""
    return motion.columns.keys() >= set(BODY_JOINTS) and len(motion.joints) <= _MAX_BODY_POINTS
