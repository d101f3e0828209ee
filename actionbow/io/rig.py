"""A bone hierarchy: its forward kinematics, and where its limbs are."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.recordings.joints import ARM, LEG, SIDES, find_standard_joints, parse_joint_name


@dataclass
class Node:
    """A joint or an end site. Parents come before their children; a root's parent is -1."""

    name: str
    parent: int
    is_end: bool = False
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    channels: tuple[str, ...] = ()


def compute_forward_kinematics(nodes: list[Node], values: FloatArray, kept: list[int]) -> tuple[FloatArray, FloatArray]:
    """Compute world positions from channel values.

    Parameters
    ----------
    nodes : list of Node
    values : ndarray of shape (frames, channels)
        Angles are in degrees.
    kept : list of int
        The indices of the nodes to return.

    Returns
    -------
    positions, angles : ndarray of shape (frames + 1, len(kept), 3)
        The additional last frame is the rest pose. Angles are the recorded ones about x, y and z.
    """
    channels = np.zeros((values.shape[1], len(values) + 1))
    channels[:, :-1] = values.T
    tracks = zip(channels, channels.any(axis=1).tolist(), strict=True)
    positions, angles = np.zeros((2, len(kept), 3, len(values) + 1))
    rows = {node: row for row, node in enumerate(kept)}
    last_children = {node.parent: index for index, node in enumerate(nodes)}
    # A node's origin and each of its three axes have shape (3, frames). They are freed after its last child.
    transforms = {-1: (np.zeros((3, 1)), list(np.eye(3)[:, :, None]))}
    for index, node in enumerate(nodes):
        is_last_child = last_children[node.parent] == index
        origin, parent_axes = transforms.pop(node.parent) if is_last_child else transforms[node.parent]
        axes = list(parent_axes)
        translations = {}
        is_translated = node.parent < 0
        for channel in node.channels:
            axis = "xyz".index(channel[0])
            track, is_nonzero = next(tracks)
            if channel.endswith("position"):
                translations[axis] = track
                is_translated |= is_nonzero
            elif channel.endswith("rotation") and is_nonzero:
                _rotate_axes(axes, axis, track)
                if index in rows:
                    angles[rows[index], axis] = track
        for axis, (direction, offset) in enumerate(zip(parent_axes, node.offset, strict=True)):
            # Position channels replace the offset, unless a writer has only padded a bone with zeros.
            if is_translated and axis in translations:
                origin = origin + direction * translations[axis]
            elif offset:
                origin = origin + direction * offset
        if index in rows:
            positions[rows[index]] = origin
        if index in last_children:
            transforms[index] = origin, axes
    return positions.transpose(2, 0, 1), angles.transpose(2, 0, 1)


def _rotate_axes(axes: list[FloatArray], axis: int, degrees: FloatArray) -> None:
    """Rotate a node's three axes about one of them, in place, which mixes the other two."""
    half_tangent = np.tan(degrees * (np.pi / 360))  # one tangent costs less than a sine and a cosine
    scale = 2 / (1 + half_tangent * half_tangent)
    cos, sin = scale - 1, scale * half_tangent
    first, second = (axis + 1) % 3, (axis + 2) % 3
    axes[first], axes[second] = axes[first] * cos + axes[second] * sin, axes[second] * cos - axes[first] * sin


def locate_joints(nodes: list[Node]) -> dict[str, int]:
    """Return the node of each standard joint: by name, and by the shape of the limbs where names do not tell."""
    names = tuple("" if node.is_end else node.name for node in nodes)
    located = {joint: columns[0] for joint, columns in find_standard_joints(names, is_rig=True).items()}
    for side in SIDES:
        for limb, chain in zip((LEG, ARM), _find_limb_chains(nodes, side), strict=False):
            joints = [f"{side}_{joint}" for joint in limb]
            if not all(joint in located for joint in joints):
                located |= dict(zip(joints, _find_longest_two_bones(nodes, chain), strict=True))
    return located


def _find_limb_chains(nodes: list[Node], side: str) -> list[list[int]]:
    """Return the leg and the arm of one side as paths of nodes, or nothing unless there are clearly two."""
    paths: dict[int, list[int]] = {}
    depths: list[int] = []
    for i, node in enumerate(nodes):
        depths.append(depths[node.parent] + 1 if node.parent >= 0 else 0)
        if node.parent in paths or parse_joint_name(node.name)[0] == side:
            paths[i] = [*paths.get(node.parent, []), i]
    by_reach = sorted(paths.values(), key=lambda path: sum(math.hypot(*nodes[i].offset) for i in path[1:]))
    longest = {path[0]: path for path in by_reach if len(path) >= 3}
    chains = sorted(longest.values(), key=lambda path: depths[path[0]])
    return chains if len(chains) == 2 and depths[chains[0][0]] < depths[chains[1][0]] else []


def _find_longest_two_bones(nodes: list[Node], chain: list[int]) -> list[int]:
    """Return the three nodes of the two long bones of a limb. Twist joints lie inside a bone, and are skipped."""
    corners, lengths = [chain[0]], [0.0]
    for _, i in pairwise(chain):
        lengths[-1] += math.hypot(*nodes[i].offset)
        if not {"roll", "twist"} & set(parse_joint_name(nodes[i].name)[1]) or i == chain[-1]:
            corners.append(i)
            lengths.append(0.0)
    start = int(np.argmax([a * b for a, b in pairwise(lengths)]))
    return corners[start : start + 3] if len(corners) >= 3 else chain[:3]
