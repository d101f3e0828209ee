"""Biovision hierarchy (BVH) files."""

import math
import re
from itertools import pairwise
from pathlib import Path

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.io.columns import make_names_unique
from actionbow.io.options import ALL_PEOPLE, MAX_JOINTS, MissingOptions, ReadOptions, check_size
from actionbow.io.orientation import Tracker, infer_up_in_space, rotate_to_y_up
from actionbow.io.people import add_person_prefixes, choose_person
from actionbow.io.posture import Posture
from actionbow.io.rig import Node, compute_forward_kinematics, locate_joints
from actionbow.io.validation import check_body
from actionbow.recordings.motion import Motion

_MOTION_HEADER = re.compile(r"\bMOTION\s+Frames\s*:\s*(\d+)\s+Frame\s+Time\s*:[ \t]*(\S+)", re.IGNORECASE)
_STATEMENT = re.compile(r"[{}]|[^{}\s][^{}\n]*")
_CHANNEL = re.compile(r"[xyz](position|rotation|scale)")


def read_bvh(path: Path, options: ReadOptions, name: str) -> Motion:
    """Read joint positions and recorded rotations, with y up. `name` is the recording's."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if not re.search(r"^\s*HIERARCHY", text[:4096], re.IGNORECASE | re.MULTILINE):
        raise ValueError("is not a BVH file: it does not start with HIERARCHY")
    header = _MOTION_HEADER.search(text)
    if header is None:
        raise ValueError("has no MOTION section with 'Frames:' and 'Frame Time:'; is it truncated?")
    nodes = _parse_hierarchy(text[: header.start()])
    skeletons = _split_skeletons(nodes, _parse_frames(text, header, nodes))
    missing = MissingOptions()
    fps = _parse_frame_rate(header[2], missing) if options.fps is None else options.fps
    if options.person != ALL_PEOPLE:
        root_names = [skeleton_nodes[0].name for skeleton_nodes, _ in skeletons]
        skeletons = [skeletons[choose_person(root_names, options.person, missing)]]
    people = [_convert_skeleton(*skeleton, fps, options, name, missing) for skeleton in skeletons]
    missing.raise_if_any()
    for person in people if options.validate else ():
        check_body(person.positions, person.columns)
    return _join_people(people) if options.person == ALL_PEOPLE else people[0]


def _split_skeletons(nodes: list[Node], values: FloatArray) -> list[tuple[list[Node], FloatArray]]:
    """Return the nodes and the channel values (frames, channels) of each ROOT."""
    roots = [index for index, node in enumerate(nodes) if node.parent < 0]
    first_channels = np.cumsum([0, *(len(node.channels) for node in nodes)])
    skeletons = []
    for first, end in pairwise([*roots, len(nodes)]):
        members = nodes[first:end]
        for node, name in zip(members, make_names_unique([node.name for node in members]), strict=True):
            node.name, node.parent = name, max(node.parent - first, -1)
        skeletons.append((members, values[:, first_channels[first] : first_channels[end]]))
    return skeletons


def _convert_skeleton(
    nodes: list[Node], values: FloatArray, fps: float, options: ReadOptions, name: str, missing: MissingOptions
) -> Motion:
    standard = locate_joints(nodes)
    kept = [index for index, node in enumerate(nodes) if not node.is_end or index in standard.values()]
    names = [nodes[index].name for index in kept]
    aliases = {joint: nodes[index].name for joint, index in standard.items()} | dict(options.joints or {})
    positions, angles = compute_forward_kinematics(nodes, values, kept)
    motion = Motion(positions[:-1], names, fps, rotations=angles[:-1], aliases=aliases, name=name)
    up = options.up
    if up is None:
        # Most rigs stand upright in their rest pose.
        rest_pose = Posture(positions[-1:], motion.columns)
        rest_up = next((axis for axis in ("y", "z", "-y") if rest_pose.compute_upright_fraction(axis)), None)
        posture = Posture(motion.positions, motion.columns)
        up = infer_up_in_space(posture, Tracker.UNKNOWN, rest_up, missing, is_default_reliable=True)
    motion.positions = rotate_to_y_up(motion.positions, up)
    return motion


def _join_people(people: list[Motion]) -> Motion:
    """Put people side by side, under their standard joint names: the rig's could be misread without its hierarchy."""
    names_by_person = []
    for person in people:
        standard_names = {indices[0]: joint for joint, indices in person.columns.items() if len(indices) == 1}
        names = [standard_names.get(index, f"{name}_node") for index, name in enumerate(person.joints)]
        names_by_person.append(names)
    positions = np.concatenate([person.positions for person in people], axis=1)
    return Motion(positions, add_person_prefixes(names_by_person), people[0].fps, name=people[0].name)


def _parse_hierarchy(text: str) -> list[Node]:
    nodes: list[Node] = []
    open_nodes: list[int] = []
    for statement in _STATEMENT.findall(text):
        keyword, *words = statement.split()
        match keyword.upper():
            case "ROOT" | "JOINT" | "END" as kind:
                if (kind == "ROOT") == bool(open_nodes):
                    raise ValueError(f"has unbalanced braces before {statement.strip()!r}")
                if len(nodes) == MAX_JOINTS:
                    raise ValueError(f"has more than {MAX_JOINTS:,} joints")
                parent = open_nodes[-1] if open_nodes else -1
                name = f"{nodes[parent].name}_end" if kind == "END" else " ".join(words)
                nodes.append(Node(name, parent, is_end=kind == "END"))
            case "{" if nodes and len(nodes) - 1 not in open_nodes:
                open_nodes.append(len(nodes) - 1)
            case "}" if open_nodes:
                open_nodes.pop()
            case "OFFSET" if open_nodes:
                nodes[open_nodes[-1]].offset = _parse_offset(words)
            case "CHANNELS" if open_nodes:
                nodes[open_nodes[-1]].channels = _parse_channels(words)
            case _ if nodes and not keyword.startswith("#"):
                raise ValueError(f"has an unexpected line in its hierarchy: {statement.strip()[:60]!r}")
    if open_nodes or not any(node.channels for node in nodes):
        raise ValueError("has an incomplete hierarchy: unbalanced braces or no channels")
    return nodes


def _parse_number(word: str) -> float:
    """Return NaN for anything but a number. Spaces separate values, so a comma is a decimal comma."""
    try:
        return float(word.replace(",", "."))
    except ValueError:
        return np.nan


def _parse_offset(words: list[str]) -> tuple[float, ...]:
    offset = tuple(map(_parse_number, words))
    if len(offset) != 3 or not all(map(math.isfinite, offset)):
        raise ValueError(f"has an OFFSET that is not three numbers: {' '.join(words)[:60]!r}")
    return offset


def _parse_channels(words: list[str]) -> tuple[str, ...]:
    channels = tuple(word.lower() for word in words[1:])
    if words[:1] != [str(len(channels))] or not all(map(_CHANNEL.fullmatch, channels)):
        raise ValueError(f"has a CHANNELS line with a wrong count or name: {' '.join(words)[:90]!r}")
    return channels


def _parse_frame_rate(frame_time: str, missing: MissingOptions) -> float:
    if not (seconds := _parse_number(frame_time)) > 0:
        missing.append(f"has the Frame Time {frame_time!r}, which is not a positive number; pass fps= (--fps)")
        return 1.0
    return 1 / seconds


def _parse_frames(text: str, header: re.Match[str], nodes: list[Node]) -> FloatArray:
    declared, width = int(header[1]), sum(len(node.channels) for node in nodes)
    rows = text.replace(",", ".").split("\n")[text.count("\n", 0, header.end()) + 1 :]
    lines = [line for line in rows if line and not line.isspace()]
    # Writers often miscount by one.
    if not lines or len(lines) < declared - 1:
        raise ValueError(f"declares {declared} frames but holds {len(lines)}; is it truncated?")
    check_size(len(lines), len(nodes))
    try:
        values = np.loadtxt(lines, ndmin=2, comments=None)
    except ValueError:
        raise ValueError(_describe_bad_frame(lines, width)) from None
    if values.shape[1] != width or not np.isfinite(values).all():
        raise ValueError(_describe_bad_frame(lines, width))
    return values


def _describe_bad_frame(lines: list[str], width: int) -> str:
    for number, line in enumerate(lines, start=1):
        words = line.split()
        if len(words) != width:
            return f"frame {number} has {len(words)} values where the hierarchy has {width} channels; is it truncated?"
        if bad := [word for word in words if not np.isfinite(_parse_number(word))]:
            return f"frame {number} holds {bad[0][:30]!r}, which is not a finite number"
    return "holds frames that are not plain numbers"
