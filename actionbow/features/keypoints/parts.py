"""Grouping keypoints into named parts, for explanations."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.features.keypoints.rig import Rig
from actionbow.features.keypoints.sampling import find_actors, find_columns, sample_positions
from actionbow.features.keypoints.vectors import compute_observed_mean
from actionbow.recordings.joints import LIMBS
from actionbow.recordings.motion import Motion

LIMB_PARTS = ("left arm", "right arm", "left leg", "right leg")
_TRUNK_JOINTS = ("pelvis", "spine", "neck", "head")


class Attribution(NamedTuple):
    """The parts of a recording, and the fraction of each descriptor row that belongs to each.

    Parameters
    ----------
    part_joints : dict from str to tuple of str
    fractions : dict from str to array of shape (views, parts, rows)
        One for each block.
    whole_body_blocks : list of str
        The blocks that describe all parts at once.
    person_count : int
    """

    part_joints: dict[str, tuple[str, ...]]
    fractions: dict[str, FloatArray]
    whole_body_blocks: list[str]
    person_count: int


def assign_parts(rig: Rig) -> list[str]:
    """Name the part of each keypoint: a limb or the trunk of a body, and otherwise its chain, named after the tip.

    Parameters
    ----------
    rig : Rig
    """
    if rig.has_limbs:
        parts_by_name = dict.fromkeys(_TRUNK_JOINTS, "trunk")
        parts_by_name |= {joint: part for part, limb in zip(LIMB_PARTS, LIMBS, strict=True) for joint in limb}
        parts = {index: parts_by_name[name] for index, name in enumerate(rig.names) if name in parts_by_name}
        _assign_nearest_parts(parts, rig)
    else:
        chains = rig.chains + [rig.mirror_indices[chain].tolist() for chain in rig.chains]
        parts = {index: rig.names[chain[0]] for chain in chains for index in chain[:-1]}
    return [parts.get(index, "trunk" if rig.has_limbs else "centre") for index in range(len(rig.names))]


def _assign_nearest_parts(parts: dict[int, str], rig: Rig) -> None:
    """Give each other point the part of the nearest assigned point, so that fingers belong to their arm."""
    links = [*rig.bones.tolist(), *rig.bones[:, ::-1].tolist()]
    queue = deque(parts)
    while queue:
        point = queue.popleft()
        for first, second in links:
            if first == point and second not in parts:
                parts[second] = parts[point]
                queue.append(second)


def assign_rows_to_parts(motion: Motion, rig: Rig, block_names: Sequence[str], times: FloatArray) -> Attribution:
    """Attribute each row of `BodyParts` to parts. A block of several parts is split by their excursions at that time.

    Parameters
    ----------
    motion : Motion
    rig : Rig
    block_names : sequence of str
    times : array of shape (rows,)
    """
    actors = find_actors(motion)
    point_parts = assign_parts(rig)
    parts = [*LIMB_PARTS, "trunk"] if rig.has_limbs else list(dict.fromkeys([*point_parts, "centre"]))
    is_in_part = np.array(parts)[:, None] == np.array(point_parts)
    columns = find_columns(actors, rig.names)
    frames = times.reshape(-1, len(actors)).T * motion.fps
    positions = sample_positions(actors, columns, frames)
    offsets = positions - compute_observed_mean(positions, axis=-1)[..., None]
    point_excursions = np.fmax(np.square(offsets).sum(axis=1), 0)
    excursions = np.array([point_excursions[is_member].max(axis=0, initial=1e-30) for is_member in is_in_part])

    fractions = {}
    for name in block_names:
        view_parts = _list_block_parts(name, rig, point_parts) or [parts, parts]
        weights = np.array([np.isin(parts, names)[:, None, None] * excursions.astype(float) for names in view_parts])
        weights /= weights.sum(axis=1, keepdims=True)
        # A person's rows count only for that person's parts.
        by_person = np.einsum("vpas,ab->vapsb", weights, np.eye(len(actors)))
        fractions[name] = by_person.reshape(2, len(actors) * len(parts), len(times))

    part_joints = {}
    for actor, actor_columns in zip(actors, columns, strict=True):
        for part, is_member in zip(parts, is_in_part, strict=True):
            joints = tuple(motion.joints[column] for column in actor_columns[is_member] if column >= 0)
            part_joints[f"{actor.person}/{part}" if actor.person else part] = joints
    whole_body_blocks = [name for name in block_names if _list_block_parts(name, rig, point_parts) is None]
    return Attribution(part_joints, fractions, whole_body_blocks, len(actors))


def _list_block_parts(name: str, rig: Rig, point_parts: Sequence[str]) -> list[list[str]] | None:
    """List the parts that a block describes in each view, or return None if it describes all of them."""
    for chain in rig.chains:
        if name == rig.get_chain_name(chain):
            return [[point_parts[chain[0]]], [point_parts[rig.mirror_indices[chain[0]]]]]
    match name:
        case "arm" | "leg":
            return [[f"left {name}"], [f"right {name}"]]
        case "hands":
            return [["left arm", "right arm"]] * 2
        case "trunk":
            return [["trunk"]] * 2
        case "centroid" if not rig.has_limbs:
            return [["centre"]] * 2
    return None
