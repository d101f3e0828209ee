"""The standard joint names, and how to recognise them in the names that a rig uses."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

SIDES = ("left", "right")
ARM = ("shoulder", "elbow", "wrist")
LEG = ("hip", "knee", "ankle")
LIMBS = tuple(tuple(f"{side}_{joint}" for joint in limb) for limb in (ARM, LEG) for side in SIDES)
LIMB_JOINTS = tuple(joint for limb in LIMBS for joint in limb)
BODY_JOINTS = ("pelvis", "neck", *LIMB_JOINTS)
STANDARD_JOINTS = (*BODY_JOINTS, "head", "spine")
BONES = (
    ("pelvis", "neck"),
    ("neck", "head"),
    *(("neck" if limb[0].endswith("shoulder") else "pelvis", limb[0]) for limb in LIMBS),
    *((limb[i], limb[i + 1]) for limb in LIMBS for i in (0, 1)),
)

# For each standard joint, the columns whose mean gives its position.
type JointColumns = dict[str, tuple[int, ...]]

# Trackers name the joint itself; animation rigs name the bone that starts there. Best name first.
_LANDMARK_NAMES = {
    "shoulder": ("shoulder", "shldr"),
    "elbow": ("elbow",),
    "wrist": ("wrist",),
    "hip": ("hip",),
    "knee": ("knee",),
    "ankle": ("ankle",),
}
_BONE_NAMES = {
    "shoulder": ("upperarm", "uparm", "uarm", "armupper", "humerus", "shldrbend", "bicep", "arm"),
    "elbow": ("forearm", "farm", "lowerarm", "lowarm", "loarm", "armlower", "radius", "forearmbend"),
    "wrist": ("hand",),
    "hip": ("upleg", "upperleg", "legupper", "thigh", "femur", "thighbend"),
    "knee": ("lowerleg", "lowleg", "loleg", "leglower", "shin", "calf", "shank", "tibia", "leg"),
    "ankle": ("foot",),
}
# Computed joint centres, then the skin markers beside a joint: Plug-in Gait, Helen Hayes, OptiTrack, Qualisys, OpenSim.
_MARKER_NAMES = {
    "shoulder": ("sjc", "sho", "acromion", "acromium", "acr", "shouldertop", "sae", "saj"),
    "elbow": ("ejc", "elb", "elbowout", "elbowlat", "hle", "lel", "lelbow"),
    "wrist": ("wjc", "wri", "wra", "wrb", "wristout", "wristlat", "wristmed", "rsp", "faradius", "lwrist"),
    "hip": ("hjc", "asi", "asis", "fwt", "waistfront", "ias"),
    "knee": ("kjc", "kne", "kneeout", "kneelat", "fle", "lfc"),
    "ankle": ("ajc", "ank", "ankleout", "anklelat", "fal", "lmal"),
}
_CENTRAL_NAMES = {
    "pelvis": ("pelvis", "hips", "hip", "midhip", "hipcenter", "centerhip", "hipcentre", "spinebase"),
    "neck": ("neck", "neck1", "neck01", "lowerneck", "necklower", "shouldercenter", "centershoulder"),
    "head": ("head", "torsohead", "nose", "headtop", "tophead"),
    "spine": ("spine", "spine1", "spine01", "lowerback", "abdomen", "spinemid", "chest"),
}
_SIDE_WORDS = {"left": "left", "l": "left", "lt": "left", "right": "right", "r": "right", "rt": "right"}
_FILLER_WORDS = {"joint", "jnt", "bone", "def", "study"}
# A name that continues after one of these words is a point within that part, such as "left_hand_wrist".
_DETAILED_PARTS = {"hand", "face"}
_HEADBAND = re.compile(r"\b[LR][FB]HD$", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_KNOWN_STEMS = {
    stem for table in (_LANDMARK_NAMES, _BONE_NAMES, _MARKER_NAMES) for stems in table.values() for stem in stems
}


@lru_cache(maxsize=4096)
def parse_joint_name(name: str) -> tuple[str | None, tuple[str, ...]]:
    """Split a rig's name for a joint into its side and its other words.

    Parameters
    ----------
    name : str
        A namespace that ends in ":" is ignored.

    Examples
    --------
    >>> parse_joint_name("mixamorig:LeftForeArm"), parse_joint_name("RHIP"), parse_joint_name("LUArm")
    (('left', ('fore', 'arm')), ('right', ('hip',)), ('left', ('uarm',)))
    """
    words = [word.lower() for word in _WORD.findall(name.rpartition(":")[2])]
    for index, word in enumerate(words):
        before, after = words[:index], words[index + 1 :]
        if word in _SIDE_WORDS:
            return _SIDE_WORDS[word], (*before, *after)
        for mark, side in _SIDE_WORDS.items():
            is_whole_word = mark in SIDES
            for stem in (word.removeprefix(mark), word.removesuffix(mark)):
                if stem != word and (stem in _KNOWN_STEMS or is_whole_word):
                    # An initial belongs to its word alone: "LARM_elb" may be a lower arm, and is no left "elb".
                    if not is_whole_word and "".join(after) in _KNOWN_STEMS:
                        return None, tuple(words)
                    return side, (*before, stem, *after)
        # Capitals split "LUArm" into "LU" and "Arm".
        remainder = "".join(words[index:])
        if remainder[0] in _SIDE_WORDS and remainder[1:] in _KNOWN_STEMS:
            return _SIDE_WORDS[remainder[0]], (*before, remainder[1:])
    return None, tuple(words)


@lru_cache(maxsize=64)
def group_by_person(names: tuple[str, ...]) -> dict[str, dict[str, int]]:
    """Group names such as "person1/left_wrist" by their prefix.

    Parameters
    ----------
    names : tuple of str

    Returns
    -------
    dict
        For each person, a dict from a joint's name without the prefix to its index in `names`. It is empty unless
        there are several people. The result is cached: do not modify it.
    """
    people: dict[str, dict[str, int]] = {}
    for index, name in enumerate(names):
        person, separator, joint = name.partition("/")
        if not separator or person.lower() in _SIDE_WORDS:
            return {}
        people.setdefault(person, {})[joint] = index
    return people if len(people) > 1 else {}


def _iterate_stems(words: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yield each stem that `words` can stand for, after the number of words dropped for it, such as "Bip01"."""
    kept = [word for word in words if word not in _FILLER_WORDS]
    for start, word in enumerate(kept):
        stem = "".join(kept[start:])
        yield len(words) - len(kept) + start, stem
        # "ForeArm" must not also count as "Arm", nor "hand_wrist" as "wrist".
        if stem in _KNOWN_STEMS or word in _DETAILED_PARTS:
            return


def _map_stems_to_columns(names: Sequence[str]) -> dict[tuple[str | None, str], int]:
    """Map (side, stem) to the column that matches with the fewest words dropped."""
    matches = []
    for column, name in enumerate(names):
        side, words = parse_joint_name(name)
        matches += [(dropped_count, column, (side, stem)) for dropped_count, stem in _iterate_stems(words)]
    matches.sort(key=lambda match: match[:2], reverse=True)
    return {key: column for _, column, key in matches}


@lru_cache(maxsize=64)
def find_standard_joints(names: tuple[str, ...], *, is_rig: bool = False) -> JointColumns:
    """Find the standard joints among a rig's names.

    Parameters
    ----------
    names : tuple of str
    is_rig : bool, default=False
        Whether the names come from a bone hierarchy, where "shoulder" beside "arm" is the collarbone.

    Returns
    -------
    dict
        For each standard joint that is present, its indices in `names`. It is empty for several people. The result is
        cached: do not modify it.
    """
    if group_by_person(names):
        return {}
    stem_columns = _map_stems_to_columns(names)
    columns: JointColumns = {}

    def assign_column(joint: str, side: str | None, stems: Sequence[str]) -> None:
        for stem in stems:
            column = stem_columns.get((side, stem))
            if column is not None and (column,) not in columns.values():
                columns[joint] = (column,)
                return

    for side in SIDES:
        for upper, middle, end in (ARM, LEG):
            for joint in (end, middle):
                stems = _LANDMARK_NAMES[joint] + _MARKER_NAMES[joint] + _BONE_NAMES[joint]
                assign_column(f"{side}_{joint}", side, stems)
            landmarks = _LANDMARK_NAMES[upper] + _MARKER_NAMES[upper]
            bones = _BONE_NAMES[upper]
            if upper == "hip":
                bones += ("leg",)  # unassigned only if the knee has another name
            names_landmarks = any((side, stem) in stem_columns for stem in (middle, *_MARKER_NAMES[middle]))
            prefers_bones = is_rig or not names_landmarks
            assign_column(f"{side}_{upper}", side, bones + landmarks if prefers_bones else landmarks + bones)
    for joint, stems in _CENTRAL_NAMES.items():
        assign_column(joint, None, stems)
    headband = tuple(column for column, name in enumerate(names) if _HEADBAND.search(name))
    if "head" not in columns and headband:
        columns["head"] = headband
    return columns


def add_derived_joints(columns: JointColumns) -> JointColumns:
    """Add a missing pelvis midway between the hips, and a missing neck midway between the shoulders.

    Parameters
    ----------
    columns : dict
        As `find_standard_joints` returns it. It is not modified.
    """
    derived = {
        centre: columns[f"left_{pair}"] + columns[f"right_{pair}"]
        for centre, pair in (("pelvis", "hip"), ("neck", "shoulder"))
        if f"left_{pair}" in columns and f"right_{pair}" in columns
    }
    return derived | columns
