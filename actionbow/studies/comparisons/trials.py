"""Training and test sets that a model is tried on: a dataset's protocol, fewer examples, or added noise."""

import copy
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from actionbow._utils.cache import resume_jobs
from actionbow.classifiers.selection import Classifier, fit_classifier
from actionbow.datasets.dataset import Dataset
from actionbow.features.body import body_height
from actionbow.models.action import ActionClassifier
from actionbow.recordings.motion import Motion
from actionbow.studies.liu2016.setups import MAX_FOLDS

_OUTLIER_FRACTION = 0.03
_OUTLIER_SCALE = 10


class Trial(NamedTuple):
    """One fit on `train` with the random state `seed`, and one prediction of `test`. A study varies `level`."""

    level: float
    seed: int
    train: Dataset
    test: Dataset


def iter_protocol_trials(data: Dataset, seeds: Sequence[int]) -> Iterator[Trial]:
    """Yield a trial for each seed and each fold of the dataset's protocol."""
    for seed in seeds:
        for train_indices, test_indices in data.folds(MAX_FOLDS):
            yield Trial(0, seed, data.select(train_indices), data.select(test_indices))


def select_folds(data: Dataset, max_folds: int | None) -> Dataset:
    """Return `data` with only the first `max_folds` folds of its protocol, or unchanged if it has no more."""
    folds = data.folds(MAX_FOLDS)
    if max_folds is None or len(folds) <= max_folds:
        return data
    if max_folds < 1:
        raise ValueError(f"max_folds must be at least 1 or None, not {max_folds}")
    test_groups = [np.unique(data.groups[test_indices]).tolist() for _, test_indices in folds[:max_folds]]
    return copy.replace(data, test_groups=test_groups)


def to_single_split(data: Dataset) -> Dataset:
    """Return `data` with one fold. If its protocol has several, every second group becomes the test set."""
    if data.is_test is not None or len(data.test_groups) == 1:
        return data
    return copy.replace(data, test_groups=np.unique(data.groups)[1::2].tolist())


def iter_learning_trials(data: Dataset, example_counts: Sequence[int], seeds: Sequence[int]) -> Iterator[Trial]:
    """Yield trials that train on each of `example_counts` random recordings per class, if any class has that many."""
    train, test = to_single_split(data).split()
    for seed in seeds:
        order = np.random.default_rng(seed).permutation(len(train))
        shuffled_labels = train.labels[order]
        ranks_in_class = pd.Series(shuffled_labels).groupby(shuffled_labels).cumcount().to_numpy()
        for example_count in example_counts:
            if example_count <= ranks_in_class.max() + 1:
                yield Trial(example_count, seed, train.select(np.sort(order[ranks_in_class < example_count])), test)


def iter_noise_trials(data: Dataset, noise_levels: Sequence[float], seeds: Sequence[int]) -> Iterator[Trial]:
    """Yield trials whose training and test skeletons both went through `add_noise`."""
    for seed in seeds:
        for level in noise_levels:
            generator = np.random.default_rng(seed)
            recordings = [add_noise(motion, level, generator) for motion in data.recordings]
            yield Trial(level, seed, *to_single_split(copy.replace(data, recordings=recordings)).split())


def add_noise(motion: Motion, percent: float, generator: np.random.Generator) -> Motion:
    """Add Gaussian noise of `percent` of body height to each coordinate, and ten times that to 3% of the positions."""
    if percent == 0:
        return motion
    is_outlier = generator.random((*motion.positions.shape[:2], 1)) < _OUTLIER_FRACTION
    deviations = percent / 100 * body_height(motion) * np.where(is_outlier, _OUTLIER_SCALE, 1)
    noise = deviations * generator.standard_normal(motion.positions.shape, np.float32)
    return motion.with_positions(np.add(motion.positions, noise, dtype=np.float64))


def fit_model(model: Classifier, train: Dataset, seed: int) -> Any:
    """Fit a clone of `model`, with `seed` as its `random_state` and that of each nested step."""
    seeds = {name: seed for name in model.get_params() if name.rpartition("__")[2] == "random_state"}
    recordings: Any = train.recordings
    return fit_classifier(clone(model).set_params(**seeds), recordings, train.labels, train.groups)


def run_trial(model: Classifier, trial: Trial) -> pd.DataFrame:
    """Fit and test any scikit-learn classifier of recordings.

    Returns
    -------
    DataFrame
        For each test recording: `name`, `subject`, `truth`, `predicted` and, from an `ActionClassifier`,
        `probability`. `dataset`, `level`, `run` and `seconds` describe the whole trial.
    """
    test = trial.test
    start_time = time.perf_counter()
    fitted = fit_model(model, trial.train, trial.seed)
    if isinstance(fitted, ActionClassifier) and fitted.classifier is None:
        probabilities = fitted.predict_proba(test.recordings)
        columns = {"predicted": fitted.classes_[probabilities.argmax(axis=1)], "probability": probabilities.max(axis=1)}
    else:
        columns = {"predicted": fitted.predict(test.recordings)}
    return pd.DataFrame(columns).assign(
        seconds=time.perf_counter() - start_time,
        dataset=test.name,
        level=trial.level,
        run=trial.seed,
        name=[recording.name for recording in test.recordings],
        subject=test.groups,
        truth=test.labels,
    )


def run_trials(models: Mapping[str, Classifier], trials: Iterable[Trial]) -> pd.DataFrame:
    """Call `run_trial` for each trial and model in turn. The column `method` has the model's name."""
    tables = [run_trial(model, trial).assign(method=name) for trial in trials for name, model in models.items()]
    return pd.concat(tables, ignore_index=True)


def resume_trials(models: Mapping[str, Classifier], trials: Iterable[Trial], description: str) -> pd.DataFrame:
    """Like `run_trials`, but in parallel, and with a cache entry for each trial and model."""
    trials = list(trials)
    jobs = [(model, trial) for trial in trials for model in models.values()]
    tables = resume_jobs(run_trial, jobs, description, threads=True)
    names = list(models) * len(trials)
    return pd.concat([table.assign(method=name) for name, table in zip(names, tables, strict=True)], ignore_index=True)
