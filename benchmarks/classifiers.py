"""The time to fit and predict, beside aeon's ROCKET classifiers. The real datasets' times also go into notebook 06."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import actionbow as ab
from actionbow._utils.arrays import FloatArray
from actionbow.studies.comparisons import trials
from actionbow.studies.comparisons.methods import OURS, make_paper_models
from benchmarks import inputs, rocket
from benchmarks.timing import IS_SMOKE_TEST, Case, Row, describe_machine, run_group, time_call

# MultiRocket takes ten times as long as the others, so it runs once.
_REPEATS = {"MiniRocket": 3, "MultiRocket": 1}


def run_peer(peer_class: type, train_series: FloatArray, labels: np.ndarray, test_series: FloatArray) -> None:
    peer_class(random_state=0, n_jobs=-1).fit(train_series, labels).predict(test_series)


def time_methods(data: ab.Dataset, peer_names: list[str]) -> Row:
    """Time the first fold. The peers are charged neither for compiling nor for preparing their input."""
    trial = next(trials.iter_protocol_trials(data, [0]))
    if IS_SMOKE_TEST:
        sample = trial.train.select(np.linspace(0, len(trial.train) - 1, 20).astype(int))
        trial = trial._replace(train=sample, test=sample)
    seconds = {OURS: time_call(trials.run_trial, ab.ActionClassifier(), trial, repeats=3)[1]}
    if data.is_published:
        for name, model in make_paper_models(data).items():
            seconds[name] = time_call(trials.run_trial, model, trial, repeats=3)[1]
    joints = rocket.list_joints(data)
    train_series, test_series = (rocket.to_series(part.recordings, joints) for part in (trial.train, trial.test))
    for name in peer_names:
        peer_class = rocket.PEER_CLASSES[name]
        run_peer(peer_class, train_series[:20], np.arange(len(train_series[:20])) % 2, test_series[:2])
        arguments = peer_class, train_series, trial.train.labels, test_series
        seconds[name] = time_call(run_peer, *arguments, repeats=_REPEATS[name] if len(data) < 2_000 else 1)[1]
    return seconds


def time_real_dataset(name: str) -> Row:
    seconds = time_methods(ab.load_dataset(name), list(rocket.PEER_CLASSES))
    if not IS_SMOKE_TEST:
        table = pd.DataFrame(seconds.items(), columns=["method", "seconds"])
        rocket.save_peer_results(table.assign(study="time", dataset=name, level=0, run=0, machine=describe_machine()))
    return seconds


def time_simulated_dataset(recording_count: int) -> Row:
    return time_methods(inputs.make_bodies(40 if IS_SMOKE_TEST else recording_count), ["MiniRocket"])


def iter_cases() -> Iterator[Case]:
    for name in rocket.DATASET_NAMES:
        yield f"`{name}`", partial(time_real_dataset, name)
    for count in (400, 4_000):
        yield f"{count:,} simulated bodies", partial(time_simulated_dataset, count)


if __name__ == "__main__":
    run_group("classifiers", iter_cases())
