"""Soft VLAD (after Jégou et al., CVPR 2010): a bag of words that also sums each descriptor's offset from its words."""

from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from actionbow._utils.arrays import FloatArray, RandomStateLike, resolve_seed
from actionbow._utils.parallel import run_jobs
from actionbow.codebook.kmeans import fit_quick_codebook
from actionbow.encoding.base import Encoder
from actionbow.features.descriptors import DescriptorBatches, Descriptors, iter_batches

_WHOLE_RECORDING_WEIGHT = 0.7
# The arrays of this many recordings fit in the CPU cache.
_RECORDINGS_PER_BATCH = 48


@dataclass(frozen=True)
class SoftCodebook:
    """The words of one block.

    Parameters
    ----------
    centres : array of shape (words, dimensions)
    variance : float
        The mean squared distance from a training row to its nearest centre.
    weight : float
        The block's fraction of the encoding's squared length.
    """

    centres: FloatArray
    variance: float
    weight: float


def _fit_codebook(rows: FloatArray, word_count: int, weight: float, generator: np.random.Generator) -> SoftCodebook:
    centres, variance = fit_quick_codebook(rows, word_count, generator)
    # With few more rows than words the variance is near 0, so it has a lower bound.
    variance = max(variance, 0.05 * float(rows.var(axis=0).sum()), 1e-4)
    return SoftCodebook(centres, variance, weight)


def compute_memberships(rows: FloatArray, centres: FloatArray, precision: float) -> FloatArray:
    """Distribute each row over the words: a_k ∝ exp(−precision · ‖x − c_k‖²).

    Parameters
    ----------
    rows : array of shape (rows, dimensions)
    centres : array of shape (words, dimensions)
    precision : float

    Returns
    -------
    array of shape (words, rows)
        Each column sums to 1.
    """
    # ‖x‖² is the same for all words, so it cancels.
    logits = (2 * precision * centres) @ rows.T
    logits -= precision * np.vecdot(centres, centres)[:, None]
    logits -= logits.max(axis=0)
    np.maximum(logits, -40, out=logits)  # denormal numbers are slow
    memberships = np.exp(logits, out=logits)
    memberships /= memberships.sum(axis=0)
    return memberships


def compute_stage_weights(progress: FloatArray, stage_count: int) -> FloatArray:
    """Compute each row's weight in the whole recording, and in each of its overlapping Gaussian stages.

    Parameters
    ----------
    progress : array of shape (recordings, rows)
        From 0 to 1.
    stage_count : int

    Returns
    -------
    array of shape (recordings, 1 + stage_count, rows)
    """
    stage_centres = np.arange(stage_count)[:, None] + 0.5
    offsets = progress[:, None] * stage_count - stage_centres
    stage_weights = np.exp(-2 * offsets**2)
    whole_weights = np.full_like(progress[:, None], _WHOLE_RECORDING_WEIGHT)
    return np.concatenate([whole_weights, stage_weights], axis=1, dtype=np.float32)


def sum_residuals(rows: FloatArray, weights: FloatArray, centres: FloatArray, count_scale: float) -> FloatArray:
    """Compute Σ w·(x − c_k) for each word k, followed by its scaled count, count_scale · Σ w.

    Parameters
    ----------
    rows : array of shape (recordings, rows, dimensions)
    weights : array of shape (recordings, stages, words, rows)
    centres : array of shape (words, dimensions)
    count_scale : float

    Returns
    -------
    array of shape (recordings, stages, words, dimensions + 1)
    """
    recording_count, stage_count, word_count, row_count = weights.shape
    # A constant last dimension makes the same product count the rows.
    constant = np.full((recording_count, row_count, 1), count_scale, np.float32)
    padded_rows = np.concatenate([rows, constant], axis=2)
    padded_centres = np.column_stack([centres / count_scale, np.zeros(word_count, np.float32)])
    sums = weights.reshape(recording_count, -1, row_count) @ padded_rows
    sums = sums.reshape(recording_count, stage_count, word_count, -1)
    sums -= sums[..., -1:] * padded_centres
    return sums


def normalize_power(sums: FloatArray, length: float = 1) -> FloatArray:
    """Take signed square roots, and scale each row to a fixed length. A row of zeros stays zero.

    Parameters
    ----------
    sums : array of shape (recordings, values)
    length : float
    """
    magnitudes = np.abs(sums)
    totals = np.einsum("ij->i", magnitudes)
    magnitudes *= length**2 / np.maximum(totals, 1e-30)[:, None]
    roots = np.sqrt(magnitudes, out=magnitudes)
    return np.copysign(roots, sums, out=roots)


class VladEncoder(Encoder):
    """Encode each block with its own codebook, over the whole recording and over its stages.

    The output has about unit length. If the descriptors have a mirrored view, its first half is the sum of the two
    views' encodings, which a mirror leaves unchanged, and its second half their difference, which a mirror negates.

    Parameters
    ----------
    n_words : int
        The size of each block's codebook.
    random_state : int, RandomState or None
        Seeds the codebooks.
    n_stages : int
        The number of stages that are encoded besides the whole recording. 0 ignores the order of the rows.
    residuals : bool
        Sum the offsets from the words. If False, only count the words.
    inverse_temperature : float
        How strongly a row is assigned to its nearest word, relative to the codebook's variance.
    count_weight : float
        The weight of a word's count, relative to the codebook's standard deviation.
    renormalize : bool
        Scale up the encoding of a recording that lacks some blocks, so that it has unit length too.
    max_training_rows : int
        Each codebook learns from a random sample of this many rows.

    Attributes
    ----------
    codebooks_ : dict from str to SoftCodebook
        One for each block that the training descriptors contain.
    n_views_ : int
        2 if the descriptors have a mirrored view, otherwise 1.
    """

    def __init__(
        self,
        n_words: int = 24,
        random_state: RandomStateLike = 0,
        *,
        n_stages: int = 3,
        residuals: bool = True,
        inverse_temperature: float = 3.3,
        count_weight: float = 3.0,
        renormalize: bool = True,
        max_training_rows: int = 3_000,
    ) -> None:
        self.n_words = n_words
        self.random_state = random_state
        self.n_stages = n_stages
        self.residuals = residuals
        self.inverse_temperature = inverse_temperature
        self.count_weight = count_weight
        self.renormalize = renormalize
        self.max_training_rows = max_training_rows

    def fit(self, X: DescriptorBatches, y: ArrayLike | None = None) -> Self:
        """Learn a codebook for each block.

        Parameters
        ----------
        X : Descriptors or iterable of Descriptors
        y : ignored
        """
        for name, value, minimum in (("n_words", self.n_words, 1), ("n_stages", self.n_stages, 0)):
            if not isinstance(value, Integral) or value < minimum:
                raise ValueError(f"{name} must be an integer of at least {minimum}, not {value!r}")
        descriptors = Descriptors.concatenate(list(iter_batches(X)))
        generator = np.random.default_rng(resolve_seed(self.random_state))
        samples = {name: self._sample_block(descriptors, name, generator) for name in descriptors.blocks}
        weights = {name: descriptors.block_weights.get(name, 1.0) for name, rows in samples.items() if len(rows)}
        if not weights:
            raise ValueError("every training descriptor is NaN")
        jobs = [
            (samples[name], self.n_words, weight / sum(weights.values()), block_generator)
            for (name, weight), block_generator in zip(weights.items(), generator.spawn(len(weights)), strict=True)
        ]
        self.codebooks_ = dict(zip(weights, run_jobs(_fit_codebook, jobs, "Learning words", threads=True), strict=True))
        self.n_views_ = len(descriptors.views)
        return self

    def _sample_block(self, descriptors: Descriptors, name: str, generator: np.random.Generator) -> FloatArray:
        rows_per_view = max(self.max_training_rows, 10 * self.n_words) // len(descriptors.views)
        samples = []
        for view in descriptors.views:
            observed_indices = np.flatnonzero(~np.isnan(view[name][:, 0]))
            samples.append(view[name][generator.permutation(observed_indices)[:rows_per_view]])
        return np.concatenate(samples)

    def get_layout(self) -> dict[str, tuple[slice, tuple[int, int, int]]]:
        """Return each block's columns within one view's encoding, and their shape (stages, words, values)."""
        layout, start = {}, 0
        for name, codebook in self.codebooks_.items():
            word_count, dimension_count = codebook.centres.shape
            shape = self.n_stages + 1, word_count, dimension_count * self.residuals + 1
            end = start + shape[0] * shape[1] * shape[2]
            layout[name] = slice(start, end), shape
            start = end
        return layout

    def split_views(self, encodings: FloatArray) -> FloatArray:
        """Invert the sum and the difference, giving an array of shape (recordings, views, values).

        Parameters
        ----------
        encodings : array of shape (recordings, views * values)
        """
        if self.n_views_ == 1:
            return encodings[:, None]
        symmetric, antisymmetric = np.hsplit(encodings, 2)
        return np.stack([symmetric + antisymmetric, symmetric - antisymmetric], axis=1) / 2

    def compute_row_weights(self, name: str, rows: FloatArray, stage_weights: FloatArray) -> FloatArray:
        """Compute each row's weight in each stage and word, of shape (recordings, stages, words, rows).

        Parameters
        ----------
        name : str
            The block.
        rows : array of shape (recordings * rows, dimensions)
            A NaN row gets weight 0.
        stage_weights : array of shape (recordings, stages, rows)
        """
        codebook = self.codebooks_[name]
        memberships = compute_memberships(rows, codebook.centres, self.inverse_temperature / codebook.variance)
        memberships[:, np.isnan(rows[:, 0])] = 0
        memberships = memberships.reshape(len(memberships), len(stage_weights), -1).swapaxes(0, 1)
        return memberships[:, None] * stage_weights[:, :, None]

    def encode_batch(self, descriptors: Descriptors) -> FloatArray:
        layout = self.get_layout()
        value_count = max(columns.stop for columns, _ in layout.values())
        encodings = np.empty((len(descriptors), self.n_views_, value_count), np.float32)
        start = 0
        for batch in descriptors.iter_rectangular_batches(_RECORDINGS_PER_BATCH):
            stage_weights = compute_stage_weights(batch.progress.reshape(len(batch), -1), self.n_stages)
            for name, (columns, _) in layout.items():
                views = [self._encode_block(name, view[name], stage_weights) for view in batch.views]
                output = encodings[start : start + len(batch), :, columns]
                if self.n_views_ == 1:
                    output[:, 0] = views[0]
                else:
                    np.add(views[0], views[1], out=output[:, 0])
                    np.subtract(views[0], views[1], out=output[:, 1])
            start += len(batch)
        vectors = encodings.reshape(len(descriptors), -1)
        if self.renormalize:
            lengths = np.sqrt(np.vecdot(vectors, vectors))
            is_incomplete = (lengths > 0) & (lengths < 0.999)
            vectors[is_incomplete] /= lengths[is_incomplete, None]
        return vectors

    def _encode_block(self, name: str, rows: FloatArray, stage_weights: FloatArray) -> FloatArray:
        codebook = self.codebooks_[name]
        recording_count, _, row_count = stage_weights.shape
        weights = self.compute_row_weights(name, rows, stage_weights)
        if np.isnan(rows[:, 0]).any():
            rows = np.where(np.isnan(rows), 0, rows)
        dimensions = slice(None if self.residuals else 0)
        rows = rows.reshape(recording_count, row_count, -1)[..., dimensions]
        count_scale = self.count_weight * codebook.variance**0.5
        sums = sum_residuals(rows, weights, codebook.centres[:, dimensions], count_scale)
        return normalize_power(sums.reshape(recording_count, -1), length=codebook.weight**0.5 / self.n_views_)
