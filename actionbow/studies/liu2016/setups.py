"""The settings of Liu et al.'s experiments (§5), and the words that all variants of one experiment share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from actionbow._utils.arrays import IntArray
from actionbow._utils.cache import cached, resume_jobs
from actionbow.datasets.dataset import Dataset
from actionbow.encoding.words import WordEncoder, Words
from actionbow.features.base import Feature
from actionbow.features.catalogue import make_feature
from actionbow.features.video.interest_points import InterestPointFeature
from actionbow.models.sequential import SequentialBagOfWords
from actionbow.recordings.recording import Recording
from actionbow.recordings.video import Video

VIDEO_FEATURES = ("cuboid_gradient", "sift3d")
# (words, Nc, Ns) from §5. Other video gets the settings of set 1.
PAPER_SETTINGS = {"ut-interaction-1": (90, 140, 90), "ut-interaction-2": (140, 120, 90), "rochester": (900, 150, 20)}
# The paper has neither skeletons nor simulated clips, so these settings are ours.
SKELETON_SETTINGS = (75, 20, 3)
SIMULATED_VIDEO_SETTINGS = (30, 24, 8)
# Leaving out one group at a time would fit too many codebooks on a dataset that has more groups than this.
MAX_FOLDS = 10
# Two values of `seed` share no run.
_MAX_RUNS = 1_000


@dataclass(frozen=True)
class Setup:
    """One experiment: a dataset, a feature and the paper's three sizes.

    Parameters
    ----------
    dataset : Dataset
    feature : str or Feature
        See `make_feature`.
    n_words, n_clips, n_subactions : int
        The size of the codebook, Nc and Ns.
    runs : int
        The number of k-means runs on each fold.
    seed : int
        Run `r` has the random state `1000 * seed + r`.
    """

    dataset: Dataset
    feature: str | Feature
    n_words: int
    n_clips: int
    n_subactions: int
    runs: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        if not 1 <= self.runs <= _MAX_RUNS:
            raise ValueError(f"runs must be from 1 to {_MAX_RUNS}, not {self.runs}")

    @property
    def feature_name(self) -> str:
        """The feature's name in result tables."""
        return make_feature(self.feature).name

    @property
    def random_states(self) -> range:
        """The random state of each run."""
        return range(_MAX_RUNS * self.seed, _MAX_RUNS * self.seed + self.runs)

    @cached_property
    def folds(self) -> list[tuple[IntArray, IntArray]]:
        """The training indices and the test indices of each fold."""
        return self.dataset.folds(MAX_FOLDS)

    @cached_property
    def words(self) -> list[list[Words]]:
        """All recordings as words, indexed by run and then by fold. Each codebook saw only its training fold."""
        training_folds = [train for train, _ in self.folds]
        words_by_fold = _compute_words(
            self.dataset.recordings, training_folds, make_feature(self.feature), self.n_words, self.random_states
        )
        return [list(run_words) for run_words in zip(*words_by_fold, strict=True)]

    def make_model(self, **parameters: object) -> SequentialBagOfWords:
        """Create the unfitted sequential model of the first run.

        Parameters
        ----------
        **parameters
            Parameters of `SequentialBagOfWords` that differ from the setup's.
        """
        sizes = self.n_words, self.n_clips, self.n_subactions
        return SequentialBagOfWords(self.feature, *sizes, self.random_states[0]).set_params(**parameters)


def make_setups(
    datasets: Sequence[Dataset], features: Sequence[str | Feature] = VIDEO_FEATURES, runs: int = 10, seed: int = 0
) -> list[Setup]:
    """Create the experiments of §5, with the paper's sizes where it has any.

    Parameters
    ----------
    datasets : sequence of Dataset
    features : sequence of str or Feature
        Each is combined with every dataset.
    runs, seed : int
        See `Setup`.

    Returns
    -------
    list of Setup
        Every dataset with the first feature, then with the next.
    """
    return [Setup(dataset, feature, *_get_sizes(dataset), runs, seed) for feature in features for dataset in datasets]


def _get_sizes(dataset: Dataset) -> tuple[int, int, int]:
    if not isinstance(dataset.recordings[0], Video):
        return SKELETON_SETTINGS
    if dataset.simulated:
        return SIMULATED_VIDEO_SETTINGS
    return PAPER_SETTINGS.get(dataset.name, PAPER_SETTINGS["ut-interaction-1"])


@cached
def _compute_words(
    recordings: Sequence[Any], training_folds: Sequence[IntArray], feature: Feature, n_words: int, seeds: range
) -> list[list[Words]]:
    if isinstance(feature, InterestPointFeature):
        feature.prepare_rows(recordings)
    jobs = [(recordings, train, feature, n_words, seeds) for train in training_folds]
    return resume_jobs(_compute_fold_words, jobs, f"Words of {feature.name}", threads=True)


def _compute_fold_words(
    recordings: Sequence[Recording], train: IntArray, feature: Feature, n_words: int, seeds: range
) -> list[Words]:
    feature = make_feature(feature).fit([recordings[index] for index in train])
    descriptors = [recording for batch in feature.iter_batches(recordings) for recording in batch]
    training_descriptors = [descriptors[index] for index in train]
    times = np.concatenate([batch.times for batch in descriptors])
    row_counts = np.concatenate([batch.row_counts for batch in descriptors])
    words_by_run = []
    for seed in seeds:
        encoder = WordEncoder(n_words, seed, max_training_rows=feature.max_training_rows).fit(training_descriptors)
        indices = np.concatenate([encoder.assign_words(batch).indices for batch in descriptors])
        words_by_run.append(Words(indices.astype(np.min_scalar_type(n_words)), times, row_counts, n_words))
    return words_by_run
