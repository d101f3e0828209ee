"""Reading named keypoints from recordings at chosen times."""

from collections.abc import Sequence
from functools import lru_cache
from math import isnan
from typing import NamedTuple

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.recordings.joints import find_standard_joints, group_by_person
from actionbow.recordings.motion import Motion


class Actor(NamedTuple):
    """One person of a recording.

    Parameters
    ----------
    motion : Motion
    person : str
        The prefix of the person's joint names, or "" if the recording has one person.
    columns : dict from str to int
        The index of each keypoint in `motion.positions`.
    """

    motion: Motion
    person: str
    columns: dict[str, int]


def find_actors(motion: Motion) -> list[Actor]:
    """Split a recording into its people. A standard joint gets its standard name, so that different rigs match.

    Parameters
    ----------
    motion : Motion
    """
    people = _map_columns(tuple(motion.joints), tuple(motion.columns.items()))
    return [Actor(motion, person, columns) for person, columns in people.items()]


@lru_cache(maxsize=1_024)
def _map_columns(
    joints: tuple[str, ...], standard_columns: tuple[tuple[str, tuple[int, ...]], ...]
) -> dict[str, dict[str, int]]:
    if people := group_by_person(joints):
        return {
            person: _apply_standard_names(columns, find_standard_joints(tuple(columns)))
            for person, columns in people.items()
        }
    # The other people may have been hidden throughout, which leaves one with a prefix.
    prefixes = {joint.rpartition("/")[0] for joint in joints}
    names = [joint.rpartition("/")[2] for joint in joints] if len(prefixes) == 1 else joints
    return {"": _apply_standard_names({name: column for column, name in enumerate(names)}, dict(standard_columns))}


def _apply_standard_names(columns: dict[str, int], standard_indices: dict[str, tuple[int, ...]]) -> dict[str, int]:
    names = list(columns)
    # A pelvis or neck that is the mean of other points adds nothing. One marker of a headband stands for the head.
    standard_names = {
        joint: names[indices[0]] for joint, indices in standard_indices.items() if len(indices) == 1 or joint == "head"
    }
    other_columns = {name: column for name, column in columns.items() if name not in standard_names.values()}
    return other_columns | {joint: columns[name] for joint, name in standard_names.items()}


def find_columns(actors: Sequence[Actor], names: Sequence[str]) -> IntArray:
    """Look up each keypoint's index in each actor's recording, of shape (actors, points). It is -1 if absent.

    Parameters
    ----------
    actors : sequence of Actor
    names : sequence of str
    """
    # Recordings of one rig share one `columns` object.
    distinct_columns = {id(actor.columns): actor.columns for actor in actors}
    indices = {key: [columns.get(name, -1) for name in names] for key, columns in distinct_columns.items()}
    return np.array([indices[id(actor.columns)] for actor in actors])


def sample_positions(actors: Sequence[Actor], columns: IntArray, frames: FloatArray) -> FloatArray:
    """Interpolate positions at fractional frame indices, relative to an origin that is fixed for each recording.

    Parameters
    ----------
    actors : sequence of Actor
    columns : integer array of shape (actors, points)
        From `find_columns`.
    frames : array of shape (actors, samples) or (time offsets, actors, samples)
        Clipped to the recording.

    Returns
    -------
    float32 array of shape (points, [time offsets,] coordinates, actors, samples)
        NaN where a point is not observed.
    """
    actor_count, sample_count = frames.shape[-2:]
    dimension_count = actors[0].motion.dimensions
    last_frames = np.array([len(actor.motion) - 1 for actor in actors])[:, None]
    actor_frames = np.moveaxis(np.clip(frames, 0, last_frames), -2, 0).reshape(actor_count, -1)
    earlier_frames = actor_frames.astype(np.intp)
    frame_pairs = np.stack([earlier_frames, np.ceil(actor_frames).astype(np.intp)], axis=1)
    value_indices = (columns[..., None] * dimension_count + np.arange(dimension_count)).reshape(actor_count, -1)
    origins = np.tile([_find_origin(actor.motion.positions) for actor in actors], columns.shape[1])
    values = np.empty((2, *actor_frames.shape, value_indices.shape[1]), np.float32)
    for index, actor in enumerate(actors):
        rows = actor.motion.positions.reshape(len(actor.motion), -1).take(frame_pairs[index], axis=0)
        # Subtracting the origin before the cast to float32 keeps the precision when it is far away.
        np.subtract(rows.take(value_indices[index], axis=2), origins[index], out=values[:, index])
    earlier, later = values
    later -= earlier
    later *= (actor_frames - earlier_frames).astype(np.float32)[..., None]
    later += earlier
    by_actor = later.reshape(actor_count, -1, sample_count, columns.shape[1], dimension_count)
    positions = np.ascontiguousarray(by_actor.transpose(3, 1, 4, 0, 2))
    np.moveaxis(positions, 3, 1)[columns.T < 0] = np.nan
    return positions if frames.ndim == 3 else positions[:, 0]


def _find_origin(positions: FloatArray) -> FloatArray:
    points = positions.reshape(-1, positions.shape[2])
    if isnan(points[0, 0]):
        return points[np.isnan(points[:, 0]).argmin()]
    return points[0]


def make_uniform_frames(actors: Sequence[Actor], count: int) -> FloatArray:
    """Compute `count` equally spaced frame indices from the first frame to the last, of shape (actors, count).

    Parameters
    ----------
    actors : sequence of Actor
    count : int
    """
    return np.linspace(0, [len(actor.motion) - 1 for actor in actors], count, axis=1)


def select_frames(step_lengths: FloatArray, coarse_frames: FloatArray, progress: FloatArray, pace: float) -> FloatArray:
    """Find the frames at which each recording has reached each value of `progress`, of shape (actors, samples).

    Parameters
    ----------
    step_lengths : array of shape (actors, steps)
        The movement between consecutive `coarse_frames`.
    coarse_frames : array of shape (actors, steps + 1)
    progress : array of shape (samples,)
        From 0 to 1.
    pace : float
        0 measures progress by time, and 1 by movement, as Liu et al. do for their sub-actions.
    """
    step_lengths = step_lengths + 1e-30
    movement_fractions = step_lengths / step_lengths.sum(axis=1, keepdims=True)
    step_progress = pace * movement_fractions + (1 - pace) / step_lengths.shape[1]
    coarse_progress = np.pad(np.cumsum(step_progress, axis=1), [(0, 0), (1, 0)])
    return np.array([np.interp(progress, *pair) for pair in zip(coarse_progress, coarse_frames, strict=True)])
