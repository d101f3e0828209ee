"""Sampling a batch of recordings as normalised tracks of a rig's keypoints."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.features.keypoints.normalization import estimate_headings, estimate_heights, rotate_positions
from actionbow.features.keypoints.rig import Rig
from actionbow.features.keypoints.sampling import (
    Actor,
    find_columns,
    make_uniform_frames,
    sample_positions,
    select_frames,
)
from actionbow.features.keypoints.vectors import TIME_STEP

# The number of equal time steps over which a recording's movement is measured.
_COARSE_STEP_COUNT = 32


class Tracks(NamedTuple):
    """Positions in body heights, rotated so that each actor's mean heading is 0.

    Parameters
    ----------
    positions : array of shape (points, 3 time offsets, coordinates, actors, samples)
    partner_positions : array like `positions`, or None
        The landmarks of each actor's nearest other person, in the actor's units and heading.
    times : array of shape (actors, samples)
        In seconds from the first frame. The people of one recording have the same times.
    """

    positions: FloatArray
    partner_positions: FloatArray | None
    times: FloatArray


def sample_tracks(actors: Sequence[Actor], person_count: int, rig: Rig, progress: FloatArray, pace: float) -> Tracks:
    """Sample the keypoints at, before and after each sample time.

    Parameters
    ----------
    actors : sequence of Actor
        `person_count` consecutive ones for each recording.
    person_count : int
    rig : Rig
    progress : array of shape (samples,)
    pace : float
        See `select_frames`.
    """
    columns = find_columns(actors, rig.names)
    coarse_frames = make_uniform_frames(actors, _COARSE_STEP_COUNT + 1)
    steps = np.diff(sample_positions(actors, columns[:, rig.pace_indices], coarse_frames))
    squared_steps = np.fmax(steps * steps, 0).sum(axis=(0, 1))  # fmax replaces NaN by 0
    step_lengths = np.sqrt(squared_steps.reshape(-1, person_count, _COARSE_STEP_COUNT).sum(axis=1))
    frames = select_frames(step_lengths, coarse_frames[::person_count], progress, pace).repeat(person_count, axis=0)

    rates = np.array([actor.motion.fps for actor in actors])[:, None]
    all_frames = np.stack([frames, frames - TIME_STEP * rates, frames + TIME_STEP * rates])
    positions = sample_positions(actors, columns, all_frames)
    partner_positions = None
    if person_count > 1:
        landmarks = positions[rig.landmarks]
        partner_positions = landmarks[..., _find_partners(landmarks[:, 0], person_count), :]

    heights = measure_heights(actors, positions[:, 0], rig)
    headings = estimate_headings(positions[:, 0], rig.heading_pairs, rig.heading_weights) if rig.turns else None
    for points in (positions, partner_positions):
        if points is not None:
            points /= heights[:, None]
            if headings is not None:
                rotate_positions(points, headings)
    return Tracks(positions, partner_positions, frames / rates)


def measure_heights(actors: Sequence[Actor], positions: FloatArray, rig: Rig) -> FloatArray:
    """Estimate each actor's height in the recording's units, or raise if it is 0.

    Parameters
    ----------
    actors : sequence of Actor
    positions : array of shape (points, coordinates, actors, samples)
    rig : Rig
    """
    heights = estimate_heights(positions, rig.scale_bones, rig.scale_lengths)
    if (heights == 0).any():
        raise ValueError(f"{actors[int(np.argmax(heights == 0))].motion.name}: its bones have no length")
    return np.where(np.isnan(heights), np.float32(rig.default_height), heights)


def estimate_sample_headings(positions: FloatArray, rig: Rig) -> FloatArray | None:
    """Estimate the heading at each sample, of shape (actors, samples), or return None if the rig has no heading.

    Parameters
    ----------
    positions : array of shape (points, coordinates, actors, samples)
    rig : Rig
    """
    if not rig.turns:
        return None
    single_samples = positions.reshape(*positions.shape[:2], -1, 1)
    return estimate_headings(single_samples, rig.heading_pairs, rig.heading_weights).reshape(positions.shape[2:])


def _find_partners(positions: FloatArray, person_count: int) -> IntArray:
    """Return the index of the actor who is on average nearest to each actor of the same recording."""
    is_observed = ~np.isnan(positions)
    centres = np.where(is_observed, positions, 0).sum(axis=(0, 3)) / np.maximum(is_observed.sum(axis=(0, 3)), 1)
    centres = centres.T.reshape(-1, person_count, len(centres))
    distances = np.linalg.norm(centres[:, :, None] - centres[:, None], axis=3)
    distances[:, np.eye(person_count, dtype=bool)] = np.inf
    first_actors = np.arange(len(centres))[:, None] * person_count
    return (first_actors + distances.argmin(axis=2)).ravel()


def add_mirrored_view(positions: FloatArray, indices: IntArray, mirror_indices: IntArray) -> FloatArray:
    """Select points with their mirror images, of shape (selected, 3, coordinates, 2 views, actors, samples).

    Parameters
    ----------
    positions : array of shape (points, 3, coordinates, actors, samples)
    indices, mirror_indices : integer arrays of shape (selected,)
        The points, and their counterparts on the other side. The index -1 gives NaN.
    """
    tracks = np.empty((len(indices), *positions.shape[1:3], 2, *positions.shape[3:]), np.float32)
    for view, view_indices in enumerate((indices, mirror_indices)):
        for point, index in enumerate(view_indices):
            tracks[point, :, :, view] = positions[index] if index >= 0 else np.nan
    tracks[:, :, 0, 1] *= -1
    return tracks
