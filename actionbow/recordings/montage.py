"""Joining short recordings into a long one."""

from collections.abc import Sequence

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.recordings.motion import Motion

_FPS = 30
_MIN_TRANSITION_FRAMES = 8
_MAX_FRAMES_WITHOUT_PAUSE = 6
# The standard deviation of the noise in a pause, relative to the extent of the pose.
_NOISE_SCALE = 0.001


def join_motions(
    motions: Sequence[Motion], max_pause: float, generator: np.random.Generator, pause_probability: float = 1.0
) -> tuple[Motion, FloatArray]:
    """Concatenate recordings of one rig, with an interpolated transition before each.

    Parameters
    ----------
    motions : sequence of Motion
    max_pause : float
        A pause holds the last pose, moves to the next and holds that, each for up to this many seconds.
    generator : numpy.random.Generator
    pause_probability : float
        The probability that a transition is a pause. Any other lasts up to 0.2 s.

    Returns
    -------
    motion : Motion
        At 30 Hz, starting at time 0.
    spans : array of shape (motions, 2)
        The start and end of each input in it, in seconds.
    """
    pieces: list[FloatArray] = []
    for motion in motions:
        positions = motion.resampled(_FPS).positions
        previous_pose = pieces[-1][-1] if pieces else positions[0]
        positions = positions + _compute_horizontal_offset(positions[0], previous_pose)
        fractions = _sample_transition(max_pause, pause_probability, generator)
        pieces += [_interpolate_poses(previous_pose, positions[0], fractions, generator), positions]
    joined = motions[0].with_positions(np.concatenate(pieces))
    joined.fps, joined.start_time, joined.first_frame = _FPS, 0.0, 0
    boundaries = np.cumsum([len(piece) for piece in pieces])
    return joined, boundaries.reshape(-1, 2) / _FPS


def _compute_horizontal_offset(source: FloatArray, target: FloatArray) -> FloatArray:
    """Compute the mean displacement of the joints that both poses have, without its vertical component."""
    displacements = target - source
    observed = displacements[np.isfinite(displacements).all(axis=1)]
    offset = observed.sum(axis=0) / max(len(observed), 1)
    offset[1] = 0
    return offset


def _sample_transition(max_pause: float, pause_probability: float, generator: np.random.Generator) -> FloatArray:
    """Draw the weight of the next pose in each frame of a transition."""
    if pause_probability < 1 and generator.random() >= pause_probability:
        frame_count = generator.integers(_MAX_FRAMES_WITHOUT_PAUSE + 1)
        return np.linspace(0, 1, frame_count + 2)[1:-1]
    before, during, after = (generator.uniform(0, max_pause, 3) * _FPS).astype(int) + 1
    ramp = np.linspace(0, 1, during + _MIN_TRANSITION_FRAMES)
    return np.concatenate([np.zeros(before), ramp, np.ones(after)])


def _interpolate_poses(
    first: FloatArray, last: FloatArray, fractions: FloatArray, generator: np.random.Generator
) -> FloatArray:
    extents = np.fmax.reduce(first) - np.fmin.reduce(first)
    noise_scale = _NOISE_SCALE * np.nan_to_num(extents).max()
    noise = generator.normal(0, noise_scale, (len(fractions), *first.shape))
    return first + fractions[:, None, None] * (last - first) + noise
