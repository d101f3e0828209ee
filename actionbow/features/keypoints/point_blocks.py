"""Descriptors that need no anatomy: of the learned chains, of the whole set of landmarks, and of two people.

Tracks have shape (points, 3 time offsets, coordinates, ..., samples), in body heights. The time offsets are the
sample's time, `TIME_STEP` before it and `TIME_STEP` after it.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.features.keypoints.normalization import rotate_positions
from actionbow.features.keypoints.vectors import (
    TIME_STEP,
    compress_lengths,
    compute_directions,
    compute_lengths,
    compute_observed_mean,
    concatenate_components,
    describe_movement,
)


class Measurements(NamedTuple):
    """A pose and its rate of change, which PCA reduces separately.

    Parameters
    ----------
    pose, rate : arrays of shape (values, actors, samples)
    mirror_indices, mirror_signs : arrays of shape (values,)
        The mirror image's values are ``mirror_signs * values[mirror_indices]``.
    """

    pose: FloatArray
    rate: FloatArray
    mirror_indices: IntArray
    mirror_signs: FloatArray


def compute_centroid(tracks: FloatArray, template: FloatArray) -> FloatArray:
    """Compute the mean of the observed points less their mean offsets, so that a hidden point hardly moves it.

    Parameters
    ----------
    tracks : array of shape (points, 3, coordinates, actors, samples)
    template : array of shape (points, coordinates)
    """
    return compute_observed_mean(tracks - template[:, None, :, None, None], axis=0)


def describe_chain(tracks: FloatArray, centroid: FloatArray, movement: bool) -> FloatArray:
    """Describe a chain by its tip's position and movement, and by the directions of its bones.

    Parameters
    ----------
    tracks : array of shape (points, 3, coordinates, views, actors, samples)
        From the tip to the base.
    centroid : array of shape (3, coordinates, views, actors, samples)
    movement : bool
    """
    positions = tracks[:, 0]
    tip_offsets = [1.6 * (positions[0] - positions[-1]), 1.6 * (positions[0] - centroid[0])]
    # The directions of a long chain together weigh as much as those of two bones.
    weight = (2 / max(2, len(positions) - 1)) ** 0.5
    directions = [weight * compute_directions(distal - proximal) for distal, proximal in pairwise(positions)]
    return concatenate_components(tip_offsets + directions + (describe_movement(tracks[0]) if movement else []))


def measure_distances(tracks: FloatArray, mirror_indices: IntArray) -> Measurements:
    """Measure the distance between every two points of an actor.

    Parameters
    ----------
    tracks : array of shape (points, 3, coordinates, actors, samples)
    mirror_indices : integer array of shape (points,)
    """
    distances = [_compute_distances(track, tracks[index + 1 :]) for index, track in enumerate(tracks)]
    first, second = np.triu_indices(len(tracks), 1)
    pair_indices = np.zeros((len(tracks), len(tracks)), np.intp)
    pair_indices[first, second] = pair_indices[second, first] = np.arange(len(first))
    return _to_measurements(np.concatenate(distances), pair_indices[mirror_indices[first], mirror_indices[second]])


def measure_interaction(tracks: FloatArray, partner_tracks: FloatArray, mirror_indices: IntArray) -> Measurements:
    """Measure the distance from every point of an actor to every point of another person.

    Parameters
    ----------
    tracks, partner_tracks : arrays of shape (points, 3, coordinates, actors, samples)
    mirror_indices : integer array of shape (points,)
    """
    distances = [_compute_distances(track, partner_tracks) for track in tracks]
    mirrored_pairs = mirror_indices[:, None] * len(tracks) + mirror_indices
    return _to_measurements(np.concatenate(distances), mirrored_pairs.ravel())


def _compute_distances(track: FloatArray, other_tracks: FloatArray) -> FloatArray:
    return compute_lengths(np.moveaxis(other_tracks - track, 2, 0))


def _to_measurements(distances: FloatArray, mirror_indices: IntArray) -> Measurements:
    """Take the square root of each distance and the signed root of its change, which emphasises small values."""
    changes = distances[:, 2] - distances[:, 1]
    changes /= np.sqrt(np.abs(changes) + 0.02)
    return Measurements(np.sqrt(distances[:, 0]), changes, mirror_indices, np.ones(len(distances), np.float32))


def measure_pose(
    tracks: FloatArray, centroid: FloatArray, headings: FloatArray | None, mirror_indices: IntArray
) -> Measurements:
    """Measure the points' positions and velocities in a frame that moves and turns with the actor.

    Parameters
    ----------
    tracks : array of shape (points, 3, coordinates, actors, samples)
    centroid : array of shape (3, coordinates, actors, samples)
    headings : array of shape (actors, samples) or None
        In radians about the vertical.
    mirror_indices : integer array of shape (points,)
    """
    centred_tracks = tracks - centroid
    positions = centred_tracks[:, 0].swapaxes(0, 1)
    velocities = _compute_velocities(centred_tracks)
    if headings is not None:
        for vectors in (positions, velocities):
            rotate_positions(vectors.swapaxes(0, 1), headings)
    return _flatten_vectors(positions, velocities, mirror_indices)


def measure_excursions(tracks: FloatArray, mirror_indices: IntArray) -> Measurements:
    """Measure each point's offset from its mean position, which does not depend on body shape, and its velocity.

    Parameters
    ----------
    tracks : array of shape (points, 3, coordinates, actors, samples)
    mirror_indices : integer array of shape (points,)
    """
    positions = tracks[:, 0].swapaxes(0, 1)
    offsets = positions - compute_observed_mean(positions, axis=-1)[..., None]
    return _flatten_vectors(compress_lengths(offsets, 1), _compute_velocities(tracks), mirror_indices)


def _compute_velocities(tracks: FloatArray) -> FloatArray:
    velocities = (tracks[:, 2] - tracks[:, 1]) / (2 * TIME_STEP)
    return compress_lengths(velocities.swapaxes(0, 1), 1, noise_level=0.25)


def _flatten_vectors(pose: FloatArray, rate: FloatArray, mirror_indices: IntArray) -> Measurements:
    """Reshape arrays of shape (coordinates, points, ...) to (points * coordinates, ...). A mirror negates x."""
    dimension_count = len(pose)
    pose, rate = (vectors.swapaxes(0, 1).reshape(-1, *vectors.shape[2:]) for vectors in (pose, rate))
    value_indices = mirror_indices[:, None] * dimension_count + np.arange(dimension_count)
    signs = np.where(np.arange(len(pose)) % dimension_count == 0, np.float32(-1), np.float32(1))
    return Measurements(pose, rate, value_indices.ravel(), signs)
