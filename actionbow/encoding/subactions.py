"""Cutting a sequence of words into sub-actions (Liu et al., §3.2). The formulas are reconstructed from its prose."""

from dataclasses import dataclass
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from actionbow._utils.arrays import FloatArray, IntArray, RandomStateLike, normalize_histograms
from actionbow.encoding.histogram import count_words
from actionbow.encoding.words import MAX_TRAINING_ROWS, WordEncoder, Words
from actionbow.features.descriptors import DescriptorBatches


@dataclass(frozen=True)
class Cuts:
    """The division of one recording into clips and sub-actions.

    Parameters
    ----------
    clip_times : array of shape (clips,)
        The start of each clip, in seconds.
    distances : array of shape (clips,)
        The χ² distance accumulated up to each clip.
    times : array of shape (sub-actions + 1,)
        The start of each sub-action and the end of the last, in seconds.
    histograms : array of shape (sub-actions, words)
        All zero for an empty sub-action.
    """

    clip_times: FloatArray
    distances: FloatArray
    times: FloatArray
    histograms: FloatArray


def assign_clips(times: FloatArray, clip_count: int, whole_frames: bool) -> IntArray:
    """Assign each word to a clip, such that the clips have about equal word counts (§3.2.1).

    Parameters
    ----------
    times : array of shape (rows,)
        Ascending, in seconds.
    clip_count : int
        Nc. Empty clips are skipped, so the result may have fewer.
    whole_frames : bool
        Keep the words of one frame in one clip.
    """
    # A clip can start at any word, or only at the first word of a frame.
    can_start = np.ones(len(times), bool)
    if whole_frames:
        can_start[1:] = times[1:] > times[:-1]
    candidates = np.flatnonzero(can_start)
    clip_numbers = candidates * clip_count // len(times)
    is_start = np.concatenate([[True], clip_numbers[1:] > clip_numbers[:-1]])
    boundaries = np.append(candidates[is_start], len(times))
    return np.repeat(np.arange(len(boundaries) - 1), boundaries[1:] - boundaries[:-1])


def accumulate_distance(clip_histograms: FloatArray) -> FloatArray:
    """Compute Dₖ = Σ_{i<k} χ²(hᵢ, hᵢ₊₁), of shape (clips,) (§3.2.2).

    Parameters
    ----------
    clip_histograms : array of shape (clips, words)
        Each row sums to 1.
    """
    differences = clip_histograms[1:] - clip_histograms[:-1]
    sums = clip_histograms[1:] + clip_histograms[:-1]
    step_distances = 0.5 * (differences**2 / np.maximum(sums, 1e-300)).sum(axis=1)
    return np.concatenate([[0], np.cumsum(step_distances)])


def assign_sections(progress: FloatArray, section_count: int) -> IntArray:
    """Assign each clip to the section ⌊Dₖ / T⌋, where T = D_last / Ns (§3.2.2).

    Parameters
    ----------
    progress : array of shape (clips,)
        Ascending. If it is constant, the clips are distributed evenly.
    section_count : int
        Ns.
    """
    if progress[-1] == progress[0]:
        return np.arange(len(progress)) * section_count // len(progress)
    fractions = (progress - progress[0]) / (progress[-1] - progress[0])
    sections = (fractions * section_count + 1e-9).astype(np.intp)
    return np.minimum(sections, section_count - 1)


class SubactionEncoder(WordEncoder):
    """Encode a recording as one word histogram per sub-action, of shape (recordings, n_subactions * words).

    Parameters
    ----------
    n_words : int or str
        The size of the codebook, or the name of a criterion that chooses it (see `select_codebook_size`).
    n_clips, n_subactions : int
        The paper's Nc and Ns.
    random_state : int, RandomState or None
        Seeds the codebook.
    whole_frames : bool
        End clips only between frames, as the paper says. A short recording then has fewer than `n_clips`.
    adaptive : bool
        Cut by accumulated distance. If False, the sub-actions have equal durations.
    fill : bool
        Let an empty sub-action repeat the previous one. If False, its histogram is zero.
    max_training_rows : int
        The codebook learns from a random sample of this many rows, or of 100 per word if that is more.
    """

    def __init__(
        self,
        n_words: int | str = 90,
        n_clips: int = 140,
        n_subactions: int = 90,
        random_state: RandomStateLike = 0,
        *,
        whole_frames: bool = True,
        adaptive: bool = True,
        fill: bool = False,
        max_training_rows: int = MAX_TRAINING_ROWS,
    ) -> None:
        super().__init__(n_words, random_state, max_training_rows=max_training_rows)
        self.n_clips = n_clips
        self.n_subactions = n_subactions
        self.whole_frames = whole_frames
        self.adaptive = adaptive
        self.fill = fill

    def fit(self, X: DescriptorBatches, y: ArrayLike | None = None) -> Self:
        counts = self.n_clips, self.n_subactions
        if not all(isinstance(count, Integral) for count in counts) or not 1 <= self.n_subactions <= self.n_clips:
            raise ValueError(f"n_clips and n_subactions must be integers with 1 ≤ n_subactions ≤ n_clips, not {counts}")
        return super().fit(X, y)

    def compute_cuts(self, words: Words) -> Cuts:
        """Divide one recording into clips, and the clips into sub-actions.

        Parameters
        ----------
        words : Words
            Of one recording.
        """
        clips = assign_clips(words.times, self.n_clips, self.whole_frames)
        clip_counts = count_words(words.indices, clips, words.word_count, clips[-1] + 1)
        distances = accumulate_distance(normalize_histograms(clip_counts))
        if self.adaptive:
            sections = assign_sections(distances, self.n_subactions)[clips]
        else:
            sections = assign_sections(words.times, self.n_subactions)
        counts = count_words(words.indices, sections, words.word_count, self.n_subactions)
        if self.fill:
            last_nonempty_sections = np.maximum.accumulate(np.arange(self.n_subactions) * counts.any(axis=1))
            counts = counts[last_nonempty_sections]
        section_starts = np.minimum(np.searchsorted(sections, np.arange(self.n_subactions + 1)), len(sections) - 1)
        clip_starts = np.searchsorted(clips, np.arange(len(distances)))
        return Cuts(words.times[clip_starts], distances, words.times[section_starts], normalize_histograms(counts))

    def encode_words(self, words: Words) -> FloatArray:
        return np.array([self.compute_cuts(recording).histograms.ravel() for recording in words])
