"""Space-time volumes of cells: sampling them where something moves, and describing each by its histograms.

The functions read the steps in chunks, so their memory does not depend on the video's length.
"""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.features.video.cells import BIN_COUNT, CHANNELS

_CHUNK_STEPS = 64
# Added to the mean of a volume's histogram sums before dividing by it, so that noise is not amplified.
_NORMALIZATION_OFFSET = 0.1
# A mirror maps the angle a to π − a. It also negates the horizontal flow, whose gradient therefore maps to −a.
_MIRRORED_BINS = (np.array([[1], [0], [1], [1]]) * BIN_COUNT // 2 - np.arange(BIN_COUNT)) % BIN_COUNT


class VolumeLayout(NamedTuple):
    """The division of a volume into tiles, each of which contributes one histogram per channel.

    Parameters
    ----------
    name : str
        The prefix of the names of its blocks.
    tile_steps, tile_cells : int
        A tile's duration in steps, and its side in cells.
    temporal_tiles, spatial_tiles : int
        The number of tiles along time, and along each of y and x.
    """

    name: str
    tile_steps: int
    tile_cells: int
    temporal_tiles: int
    spatial_tiles: int

    @property
    def tile_shape(self) -> IntArray:
        """The (t, y, x) size of a tile, in steps and cells."""
        return np.array([self.tile_steps, self.tile_cells, self.tile_cells])

    @property
    def shape(self) -> IntArray:
        """The (t, y, x) size of a volume, in steps and cells."""
        return self.tile_shape * (self.temporal_tiles, self.spatial_tiles, self.spatial_tiles)

    @property
    def tile_offsets(self) -> IntArray:
        """The (t, y, x) origin of each tile within the volume, of shape (tiles, 3)."""
        tile_indices = product(range(self.temporal_tiles), range(self.spatial_tiles), range(self.spatial_tiles))
        return np.array(list(tile_indices)) * self.tile_shape

    @property
    def value_count(self) -> int:
        """The length of a volume's row in one channel."""
        return self.temporal_tiles * self.spatial_tiles**2 * BIN_COUNT


def compute_speeds(steps: Iterable[FloatArray], layout: VolumeLayout, stride: int) -> FloatArray:
    """Compute the mean speed in the volume at each origin, in pixels per step, of shape (t, y, x).

    Parameters
    ----------
    steps : iterable of arrays of shape (y, x, channels, bins)
    layout : VolumeLayout
    stride : int
        Keep the volumes whose first step is a multiple of this.
    """
    flow_steps = (step[..., CHANNELS.index("flow"), :] for step in steps)
    offsets = layout.tile_offsets
    chunks = []
    for first_step, tiles in _iter_tile_chunks(flow_steps, layout):
        tile_speeds = tiles @ np.ones(BIN_COUNT, np.float32)
        speeds = np.zeros(tile_speeds.shape - offsets[-1], np.float32)
        duration, height, width = speeds.shape
        for t, y, x in offsets.tolist():
            speeds += tile_speeds[t : t + duration, y : y + height, x : x + width]
        chunks.append(speeds[-first_step % stride :: stride] / len(offsets))
    return np.concatenate(chunks)


def sample_origins(speeds: FloatArray, count: int, min_speed: float, exponent: float, candidate_count: int) -> IntArray:
    """Draw volumes with probability proportional to speed ** `exponent`. The result is deterministic.

    Parameters
    ----------
    speeds : array of shape (t, y, x)
    count : int
    min_speed : float
        Slower volumes are excluded, unless they are among the fastest 2%.
    exponent : float
    candidate_count : int
        The size of the uniform sample from which the weighted one is drawn.

    Returns
    -------
    integer array of shape (count, 3)
        Indices into `speeds`, sorted by t.
    """
    threshold = min(min_speed, np.quantile(speeds, 0.98))
    moving_indices = np.flatnonzero(speeds >= threshold)
    shuffled_indices = np.random.default_rng(0).permutation(moving_indices)
    candidates = np.sort(np.resize(shuffled_indices, candidate_count))
    # Systematic resampling: equally spaced quantiles of the cumulative weight.
    cumulative_weights = np.cumsum(speeds.ravel()[candidates] ** exponent, dtype=np.float64)
    quantiles = (np.arange(count) + 0.5) / count
    selected = candidates[np.searchsorted(cumulative_weights, quantiles * cumulative_weights[-1])]
    return np.column_stack(np.unravel_index(selected, speeds.shape))


def extract_rows(steps: Iterable[FloatArray], layout: VolumeLayout, origins: IntArray) -> FloatArray:
    """Concatenate the histograms of each volume's tiles, normalise their sum and take square roots.

    Parameters
    ----------
    steps : iterable of arrays of shape (y, x, channels, bins)
    layout : VolumeLayout
    origins : integer array of shape (volumes, 3)
        The first (t, y, x) of each volume, sorted by t. The volumes must lie inside the video.

    Returns
    -------
    float32 array of shape (channels, volumes, layout.value_count)
    """
    offsets = layout.tile_offsets
    rows = np.empty((len(CHANNELS), len(origins), layout.value_count), np.float32)
    for first_step, tiles in _iter_tile_chunks(steps, layout):
        start, end = np.searchsorted(origins[:, 0], (first_step, first_step + _CHUNK_STEPS))
        _, height, width = tiles.shape[:3]
        strides = np.array([height * width, width, 1])
        origin_indices = (origins[start:end] - (first_step, 0, 0)) @ strides
        tile_indices = origin_indices[:, None] + offsets @ strides
        tiles_by_channel = np.ascontiguousarray(tiles.reshape(-1, len(CHANNELS), BIN_COUNT).swapaxes(0, 1))
        histograms = tiles_by_channel.take(tile_indices, axis=1)
        rows[:, start:end] = histograms.reshape(len(CHANNELS), end - start, layout.value_count)
    rows /= rows.sum(axis=2, keepdims=True) + _NORMALIZATION_OFFSET * len(offsets)
    return np.sqrt(rows, out=rows)


def mirror_rows(rows: FloatArray, layout: VolumeLayout) -> FloatArray:
    """Reorder the values of each row into those of the volume's mirror image.

    Parameters
    ----------
    rows : array of shape (channels, volumes, layout.value_count)
    layout : VolumeLayout
    """
    tiles = rows.reshape(len(CHANNELS), -1, layout.spatial_tiles, BIN_COUNT)
    flipped_tiles = tiles[:, :, ::-1]
    channels = [channel[..., bins] for channel, bins in zip(flipped_tiles, _MIRRORED_BINS, strict=True)]
    return np.array(channels).reshape(rows.shape)


def _iter_tile_chunks(steps: Iterable[FloatArray], layout: VolumeLayout) -> Iterator[tuple[int, FloatArray]]:
    """Yield a first step, and the mean histogram of each tile of the volumes that start in the next `_CHUNK_STEPS`."""
    volume_steps = int(layout.shape[0])
    steps = iter(steps)
    buffer = list(islice(steps, _CHUNK_STEPS + volume_steps - 1))
    buffer += buffer[-1:] * (volume_steps - len(buffer))  # a video shorter than a volume repeats its last step
    first_step = 0
    while len(buffer) >= volume_steps:
        sums = np.array(buffer)
        for axis, length in enumerate(layout.tile_shape.tolist()):
            sums = _compute_moving_sums(sums, length, axis)
        yield first_step, sums / int(layout.tile_shape.prod())
        buffer = buffer[_CHUNK_STEPS:] + list(islice(steps, _CHUNK_STEPS))
        first_step += _CHUNK_STEPS


def _compute_moving_sums(values: FloatArray, length: int, axis: int) -> FloatArray:
    values = values.swapaxes(0, axis)
    count = len(values) - length + 1
    sums = values[:count]
    for offset in range(1, length):
        sums = sums + values[offset : offset + count]
    return sums.swapaxes(0, axis)
