"""A short vector for each frame of a long recording, which all the windows that contain the frame share.

A feature describes a clip, so the recording is described in overlapping tiles, and each frame takes its descriptors
from the tile in whose middle it lies.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.extmath import randomized_svd

from actionbow._utils.arrays import FloatArray, RandomStateLike, resolve_seed
from actionbow.encoding.vlad import VladEncoder, compute_memberships
from actionbow.features.base import Feature
from actionbow.features.descriptors import Blocks, Descriptors
from actionbow.recordings.gaps import interpolate_rows
from actionbow.recordings.joints import group_by_person
from actionbow.recordings.motion import Motion
from actionbow.segmentation.windows import find_observed_windows

FRAME_RATE = 15  # Hz
_FRAMES_PER_TILE = 16
TILE_STEP = _FRAMES_PER_TILE / FRAME_RATE  # seconds
# A tile extends this many seconds beyond its frames on either side.
_TILE_MARGIN = 4 / FRAME_RATE
_TRAINING_TILE_COUNT = 80


class FrameEncoder(BaseEstimator):
    """Encode each frame as the principal components of its descriptors and of their soft word memberships.

    Parameters
    ----------
    n_words : int
        The size of each block's codebook.
    n_components : int
        The number of principal components for each view.
    inverse_temperature : float
        How strongly a row is assigned to its nearest word, relative to the codebook's variance.
    random_state : int, RandomState or None

    Attributes
    ----------
    codebooks_ : dict from str to SoftCodebook
    scales_ : dict from str to float
        The factor of each block's descriptors, beside its memberships.
    mean_ : array of shape (values,)
    components_ : array of shape (views, values, n_components)
    """

    def __init__(
        self,
        n_words: int = 48,
        n_components: int = 64,
        inverse_temperature: float = 1.5,
        random_state: RandomStateLike = 0,
    ) -> None:
        self.n_words = n_words
        self.n_components = n_components
        self.inverse_temperature = inverse_temperature
        self.random_state = random_state

    def fit(self, motions: Sequence[Motion], *, feature: Feature) -> Self:
        """Learn the codebooks and the principal components from random tiles.

        Parameters
        ----------
        motions : sequence of Motion
        feature : Feature
            Fitted.
        """
        seed = resolve_seed(self.random_state)
        descriptors = feature.transform(_sample_tiles(motions, np.random.default_rng(seed)))
        self.codebooks_ = VladEncoder(self.n_words, seed).fit(descriptors).codebooks_
        self.scales_ = {}
        for name, codebook in self.codebooks_.items():
            total_variance = codebook.centres.var(axis=0).sum() + codebook.variance
            self.scales_[name] = float(0.5 / np.sqrt(total_variance))
        values = np.stack([self._expand_rows(blocks) for blocks in descriptors.views])
        self.mean_ = np.nanmean(values, axis=(0, 1))
        components = [
            randomized_svd(half, self.n_components, n_iter=2, random_state=seed)[2].T
            for half in self._combine_views(values)
        ]
        self.components_ = np.stack(components)
        return self

    def transform(self, motion: Motion, *, feature: Feature) -> FloatArray:
        """Compute the vector of each frame at `FRAME_RATE`, of shape (frames, values). It is zero in a gap.

        Parameters
        ----------
        motion : Motion
        feature : Feature
            The one given to `fit`.
        """
        frame_count = max(round(motion.duration * FRAME_RATE), 1)
        tile_starts = np.arange(0, frame_count, _FRAMES_PER_TILE) / FRAME_RATE
        tiles = tile_starts[:, None] + [-_TILE_MARGIN, TILE_STEP + _TILE_MARGIN]
        tiles = tiles.clip(0, motion.duration)
        # For each tile, the middles of its frames, in seconds from the tile's start.
        frame_times = (np.arange(_FRAMES_PER_TILE) + 0.5) / FRAME_RATE - 0.5 / motion.fps
        frame_times = frame_times + (tile_starts - tiles[:, 0])[:, None]

        view_count, _, component_count = self.components_.shape
        vectors = np.zeros((len(tiles), _FRAMES_PER_TILE, view_count * component_count), np.float32)
        person_count = len(group_by_person(tuple(motion.joints))) or 1
        remaining = np.flatnonzero(find_observed_windows(motion, tiles, min_fraction=0))
        for descriptors in feature.iter_window_batches(motion, tiles[remaining]):
            batch, remaining = np.split(remaining, [len(descriptors)])
            vectors[batch] = self._encode_tiles(descriptors, frame_times[batch], person_count)
        return vectors.reshape(-1, vectors.shape[2])[:frame_count]

    def _encode_tiles(self, descriptors: Descriptors, frame_times: FloatArray, person_count: int) -> FloatArray:
        """Encode each tile at its row of `frame_times`, giving an array of shape (tiles, frames, values)."""
        # At each sample time there is one row for each person.
        sample_times = descriptors.times[::person_count]
        tile_samples = pairwise(descriptors.row_offsets // person_count)
        sample_indices = np.concatenate(
            [
                np.interp(times, sample_times[first:after], np.arange(first, after))
                for times, (first, after) in zip(frame_times, tile_samples, strict=True)
            ]
        )

        def interpolate_block(rows: FloatArray) -> FloatArray:
            samples = np.ascontiguousarray(rows).reshape(len(sample_times), -1)
            return interpolate_rows(samples, sample_indices).reshape(-1, rows.shape[1])

        values = [
            self._expand_rows({name: interpolate_block(blocks[name]) for name in self.codebooks_})
            for blocks in descriptors.views
        ]
        projections = self._combine_views(np.stack(values)) @ self.components_
        by_person = projections.swapaxes(0, 1).reshape(*frame_times.shape, person_count, -1)
        return by_person.mean(axis=2)

    def _expand_rows(self, blocks: Blocks) -> FloatArray:
        """Concatenate each block's rows and the square roots of their memberships. A NaN row stays NaN."""
        columns = []
        for name, codebook in self.codebooks_.items():
            rows = blocks[name]
            memberships = compute_memberships(rows, codebook.centres, self.inverse_temperature / codebook.variance)
            weight = codebook.weight**0.5
            columns += [weight * np.sqrt(memberships.T), (weight * self.scales_[name]) * rows]
        return np.hstack(columns)

    def _combine_views(self, values: FloatArray) -> FloatArray:
        """Centre the views, and replace two of them by their symmetric and antisymmetric parts."""
        centred = values - self.mean_
        centred[np.isnan(centred)] = 0
        if len(centred) == 1:
            return centred
        original, mirrored = centred
        return np.stack([0.5 * (original + mirrored), 0.35 * (original - mirrored)])


def _sample_tiles(motions: Sequence[Motion], generator: np.random.Generator) -> list[Motion]:
    length = TILE_STEP + 2 * _TILE_MARGIN
    tiles = []
    for index in np.resize(generator.permutation(len(motions)), _TRAINING_TILE_COUNT).tolist():
        motion = motions[index]
        observed_frames = np.flatnonzero(np.isfinite(motion.positions[:, :, 0]).any(axis=1))
        middle = generator.choice(observed_frames) / motion.fps if observed_frames.size else 0
        start = max(min(middle - length / 2, motion.duration - length), 0)
        end = min(start + length, motion.duration)
        tiles.append(motion.between(motion.start_time + start, motion.start_time + end))
    return tiles
