"""Operations on arrays of vectors whose first axis is the coordinate and whose last axis is the sample."""

import numpy as np

from actionbow._utils.arrays import FloatArray

# Velocity and acceleration are central differences over this many seconds to either side.
TIME_STEP = 0.08
# Displacements reach this fraction of the samples to either side.
_LAG_FRACTION = 0.15


def compute_lengths(vectors: FloatArray) -> FloatArray:
    """Compute Euclidean lengths along the first axis.

    Parameters
    ----------
    vectors : array of shape (coordinates, ...)
    """
    return np.sqrt(np.einsum("i...,i...->...", vectors, vectors))


def compute_observed_mean(values: FloatArray, axis: int) -> FloatArray:
    """Compute the mean of the values that are not NaN. Unlike `numpy.nanmean`, it does not warn if there are none.

    Parameters
    ----------
    values : array
    axis : int
    """
    means = values.mean(axis=axis)
    if not np.isnan(means).any():
        return means
    is_observed = ~np.isnan(values)
    counts = is_observed.sum(axis=axis, dtype=values.dtype)
    return np.where(is_observed, values, 0).sum(axis=axis) / np.where(counts > 0, counts, np.nan)


def compute_directions(vectors: FloatArray) -> FloatArray:
    """Scale vectors to length 0.8. A vector of length 0 stays 0.

    Parameters
    ----------
    vectors : array of shape (coordinates, ...)
    """
    return vectors * (0.8 / (compute_lengths(vectors) + 1e-4))


def compress_lengths(vectors: FloatArray, weight: float, noise_level: float = 0.04) -> FloatArray:
    """Compute weight · v / (‖v‖ + noise_level)^0.65, since people differ more in amplitude than in direction.

    Parameters
    ----------
    vectors : array of shape (coordinates, ...)
    weight, noise_level : float
    """
    return vectors * (weight * (compute_lengths(vectors) + noise_level) ** -0.65)


def compute_displacements(positions: FloatArray) -> list[FloatArray]:
    """Compute the vectors from each sample to an earlier and to a later one.

    Parameters
    ----------
    positions : array of shape (..., samples)
    """
    sample_count = positions.shape[-1]
    lag = round(_LAG_FRACTION * sample_count)
    lagged = [positions.take(np.arange(sample_count) + offset, axis=-1, mode="clip") for offset in (-lag, lag)]
    return [other - positions for other in lagged]


def describe_movement(track: FloatArray) -> list[FloatArray]:
    """Compute a point's velocity, its acceleration, and its displacements to an earlier and a later sample.

    Parameters
    ----------
    track : array of shape (3, coordinates, ..., samples)
        The positions at each sample, `TIME_STEP` before it and `TIME_STEP` after it, in body heights.
    """
    current, before, after = track
    velocity = (after - before) / (2 * TIME_STEP)
    acceleration = after + before - 2 * current
    return [
        compress_lengths(velocity, 1.2, noise_level=0.25),
        compress_lengths(acceleration, 0.9),
        *(compress_lengths(displacement, 0.4) for displacement in compute_displacements(current)),
    ]


def concatenate_components(components: list[FloatArray]) -> FloatArray:
    """Concatenate the components of a block. A row is NaN if its first component is; other missing ones become 0.

    Parameters
    ----------
    components : list of arrays of shape (dimensions, ...)
    """
    block = np.concatenate(components)
    is_missing = np.isnan(block)
    if is_missing.any():
        block[is_missing] = 0
        block[:, is_missing[0]] = np.nan
    return block
