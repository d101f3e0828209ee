"""Estimating each actor's height and heading, by which positions are normalised."""

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.features.keypoints.vectors import compute_lengths


def measure_bones(positions: FloatArray, bones: IntArray) -> FloatArray:
    """Compute the length of each bone, of shape (bones, actors, samples).

    Parameters
    ----------
    positions : array of shape (points, coordinates, actors, samples)
    bones : integer array of shape (bones, 2)
    """
    return compute_lengths((positions[bones[:, 0]] - positions[bones[:, 1]]).swapaxes(0, 1))


def estimate_heights(positions: FloatArray, bones: IntArray, bone_lengths: FloatArray) -> FloatArray:
    """Estimate each actor's height as the median of Σ observed bone lengths / Σ their lengths at height 1.

    Parameters
    ----------
    positions : array of shape (points, coordinates, actors, samples)
    bones : integer array of shape (bones, 2)
    bone_lengths : array of shape (bones,)

    Returns
    -------
    array of shape (actors,)
        NaN for an actor of whom no bone is observed.
    """
    lengths = measure_bones(positions, bones)
    is_observed = ~np.isnan(lengths)
    observed_sums = np.where(is_observed, lengths, 0).sum(axis=0)
    expected_sums = (bone_lengths[:, None, None] * is_observed).sum(axis=0)
    ratios = observed_sums / np.where(expected_sums > 0, expected_sums, np.nan)
    return compute_medians(ratios)


def compute_medians(values: FloatArray) -> FloatArray:
    """Compute each row's median, ignoring NaN. `numpy.nanmedian` is slow for short rows and warns of empty ones.

    Parameters
    ----------
    values : array of shape (rows, columns)
    """
    ordered = np.sort(values, axis=1)
    counts = np.count_nonzero(~np.isnan(values), axis=1)
    rows = np.arange(len(values))
    return (ordered[rows, np.maximum(counts - 1, 0) // 2] + ordered[rows, counts // 2]) / 2


def estimate_headings(positions: FloatArray, pairs: IntArray, weights: FloatArray) -> FloatArray:
    """Estimate the mean angle from +x to each actor's left, about the vertical, in radians, of shape (actors,).

    Parameters
    ----------
    positions : array of shape (points, 3, actors, samples)
    pairs : integer array of shape (pairs, 2)
    weights : array of shape (pairs,)
    """
    differences = np.nansum(positions[pairs[:, 0]] - positions[pairs[:, 1]], axis=3)
    x, _, z = np.tensordot(weights, differences, axes=1)
    return np.arctan2(z, x)


def rotate_positions(positions: FloatArray, headings: FloatArray) -> None:
    """Rotate each actor about the vertical, in place, so that its heading becomes 0.

    Parameters
    ----------
    positions : array of shape (..., 3, actors, samples)
    headings : array of shape (actors,) or (actors, samples)
    """
    angles = headings.reshape(len(headings), -1)
    cosines, sines = np.cos(angles), np.sin(angles)
    x, _, z = np.moveaxis(positions, -3, 0)
    x[...], z[...] = cosines * x + sines * z, cosines * z - sines * x
