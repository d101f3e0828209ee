"""How far the keypoints of a recording move, which tells an action from standing still."""

from collections.abc import Sequence

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.features.keypoints.rig import Rig
from actionbow.features.keypoints.sampling import find_actors, find_columns, make_uniform_frames, sample_positions
from actionbow.features.keypoints.tracks import measure_heights
from actionbow.features.keypoints.vectors import compute_observed_mean
from actionbow.recordings.motion import Motion

_SAMPLE_COUNT = 32


def measure_movement(motions: Sequence[Motion], rig: Rig) -> FloatArray:
    """Compute the standard deviation of the most mobile keypoint, without its jitter, in body heights.

    Parameters
    ----------
    motions : sequence of Motion
    rig : Rig

    Returns
    -------
    array of shape (recordings,)
    """
    people = [find_actors(motion) for motion in motions]
    actors = [actor for actors in people for actor in actors]
    centres = make_uniform_frames(actors, _SAMPLE_COUNT).round()
    # Jitter is independent between frames, so it cancels in the covariance of neighbouring frames.
    positions = sample_positions(actors, find_columns(actors, rig.names), np.stack([centres, np.abs(centres - 1)]))
    positions /= measure_heights(actors, positions[:, 0], rig)[:, None]
    offsets = positions - compute_observed_mean(positions, axis=-1)[..., None]
    covariances = compute_observed_mean((offsets[:, 0] * offsets[:, 1]).sum(axis=1), axis=-1)
    actor_movements = np.sqrt(np.fmax(covariances, 0).max(axis=0))
    first_actors = np.cumsum([0, *map(len, people[:-1])])
    return np.maximum.reduceat(actor_movements, first_actors)
