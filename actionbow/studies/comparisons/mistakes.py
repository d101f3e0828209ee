"""The test recordings that `ActionClassifier` labels wrongly."""

import copy
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from actionbow._utils.cache import cached
from actionbow.datasets.dataset import Dataset
from actionbow.models.action import ActionClassifier
from actionbow.studies.comparisons import trials
from actionbow.studies.comparisons.methods import has_standard_3d_bodies

_MAX_MISTAKES = 20
_NOISE_LEVELS = (8, 16)


class Mistakes(NamedTuple):
    """The mistakes of one fitted model.

    Parameters
    ----------
    table : DataFrame
        The most confident mistakes: the `recording` (an index into `test`), its `truth`, the `predicted` label with
        its `probability`, and the `nearest` recording of that label (an index into `train`).
    train, test : Dataset
    mistake_count : int
        The number of mistakes, including those that `table` omits.
    noise_level : float
        The noise with which `test` was classified, in percent of body height. `test` itself is without it.
    """

    table: pd.DataFrame
    train: Dataset
    test: Dataset
    mistake_count: int
    noise_level: float


def find_mistakes(data: Dataset, seed: int) -> Mistakes:
    """Find the mistakes on one split. If there are none, train on one example per class, and then add noise.

    Parameters
    ----------
    data : Dataset
    seed : int
    """
    _, test = trials.to_single_split(data).split()
    for trial, noise_level in _iter_harder_trials(data, seed):
        table, mistake_count = _list_mistakes(trial)
        mistakes = Mistakes(table, trial.train, test, mistake_count, noise_level)
        if mistake_count:
            break
    return mistakes


def _iter_harder_trials(data: Dataset, seed: int) -> Iterator[tuple[trials.Trial, float]]:
    """Yield trials in order of difficulty, each with its noise level."""
    (full_trial,) = trials.iter_protocol_trials(trials.to_single_split(data), [seed])
    yield full_trial, 0
    (small_trial,) = trials.iter_learning_trials(data, [1], [seed])
    yield small_trial, 0
    for level in _NOISE_LEVELS if has_standard_3d_bodies(data) else ():
        generator = np.random.default_rng(seed)
        recordings = [trials.add_noise(motion, level, generator) for motion in small_trial.test.recordings]
        yield small_trial._replace(test=copy.replace(small_trial.test, recordings=recordings)), level


@cached
def _list_mistakes(trial: trials.Trial) -> tuple[pd.DataFrame, int]:
    model = trials.fit_model(ActionClassifier(), trial.train, trial.seed)
    probabilities = model.predict_proba(trial.test.recordings)
    columns = {
        "recording": np.arange(len(trial.test)),
        "truth": trial.test.labels,
        "predicted": model.classes_[probabilities.argmax(axis=1)],
        "probability": probabilities.max(axis=1),
    }
    mistakes = pd.DataFrame(columns).query("truth != predicted")
    table = mistakes.nlargest(_MAX_MISTAKES, "probability").reset_index(drop=True)
    table["nearest"] = 0
    for label, rows in table.groupby("predicted"):
        candidate_indices = np.flatnonzero(trial.train.labels == label)
        candidate_vectors = model.transform(trial.train.select(candidate_indices).recordings)
        vectors = model.transform(trial.test.select(rows["recording"]).recordings)
        table.loc[rows.index, "nearest"] = candidate_indices[(vectors @ candidate_vectors.T).argmax(axis=1)]
    return table, len(mistakes)
