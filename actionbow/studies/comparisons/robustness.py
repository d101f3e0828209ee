"""Accuracy with fewer examples, with noisy skeletons, and without each part of `ActionClassifier`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from actionbow.classifiers.selection import Classifier
from actionbow.datasets.dataset import Dataset
from actionbow.evaluation.metrics import compute_accuracy_by
from actionbow.features.catalogue import make_feature
from actionbow.models.action import ActionClassifier
from actionbow.studies.comparisons import trials
from actionbow.studies.comparisons.methods import has_standard_3d_bodies, is_video, make_paper_models
from actionbow.studies.comparisons.peers import load_peer_results

_SCORE_COLUMNS = ["dataset", "method", "level", "run", "accuracy"]
_FULL_MODEL = "full model"


def compute_learning_curves(
    models: Mapping[str, Classifier], datasets: Sequence[Dataset], example_counts: Sequence[int], seeds: Sequence[int]
) -> pd.DataFrame:
    """Measure accuracy against the number of training examples per class, on one split of each dataset.

    Parameters
    ----------
    models : mapping from str to scikit-learn classifier
        On 3D bodies, the papers' models and the peers' stored results are added.
    datasets : sequence of Dataset
    example_counts : sequence of int
    seeds : sequence of int
        Each selects other examples.

    Returns
    -------
    DataFrame
        With `dataset`, `method`, `level` (the example count), `run` and `accuracy`.
    """
    scores = []
    for data in datasets:
        scores += _score_curve("learning", models, data, trials.iter_learning_trials(data, example_counts, seeds))
    return _concatenate_scores(scores)


def compute_noise_curves(
    models: Mapping[str, Classifier], datasets: Sequence[Dataset], noise_levels: Sequence[float], seeds: Sequence[int]
) -> pd.DataFrame:
    """Measure accuracy against noise, on one split of those datasets that have standard 3D bodies.

    Parameters
    ----------
    models : mapping from str to scikit-learn classifier
        The papers' models and the peers' stored results are added.
    datasets : sequence of Dataset
    noise_levels : sequence of float
        The standard deviation, in percent of body height.
    seeds : sequence of int

    Returns
    -------
    DataFrame
        With `dataset`, `method`, `level` (the noise), `run` and `accuracy`.
    """
    scores = []
    for data in filter(has_standard_3d_bodies, datasets):
        # One seed at a time, because each noise level is a copy of the data.
        for seed in seeds:
            scores += _score_curve("noise", models, data, trials.iter_noise_trials(data, noise_levels, [seed]))
    return _concatenate_scores(scores)


def _score_curve(
    study: str, models: Mapping[str, Classifier], data: Dataset, curve_trials: Iterable[trials.Trial]
) -> list[pd.DataFrame]:
    curve_trials = list(curve_trials)
    if not curve_trials:
        return []
    paper_models = {} if is_video(data) else make_paper_models(data)
    predictions = trials.resume_trials({**models, **paper_models}, curve_trials, f"Curves on {data.name}")
    scores = compute_accuracy_by(predictions, "dataset", "method", "level", "run")
    # A peer's result is comparable only on the same examples and noise, which the level and the seed determine.
    peer_scores = load_peer_results(study, [data]).merge(scores[["level", "run"]].drop_duplicates())
    return [scores, peer_scores[_SCORE_COLUMNS]]


def _concatenate_scores(scores: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(scores, ignore_index=True) if scores else pd.DataFrame(columns=_SCORE_COLUMNS)


def compute_ablation(datasets: Sequence[Dataset], seeds: Sequence[int]) -> pd.DataFrame:
    """Measure how the accuracy of `ActionClassifier` changes without each of its parts, on one split of each dataset.

    Parameters
    ----------
    datasets : sequence of Dataset
    seeds : sequence of int

    Returns
    -------
    DataFrame
        The change in percentage points, with a row for each ablation and a column for each dataset.
    """
    changes = {}
    for data in datasets:
        models = {name: ActionClassifier(**parameters) for name, parameters in _list_ablations(data).items()}
        split_trials = trials.iter_protocol_trials(trials.to_single_split(data), seeds)
        predictions = trials.resume_trials(models, split_trials, f"Ablation on {data.name}")
        accuracies = compute_accuracy_by(predictions, "method").set_index("method")["accuracy"]
        changes[data.name] = accuracies.drop(_FULL_MODEL) - accuracies[_FULL_MODEL]
    return pd.concat(changes, axis="columns", sort=False).rename_axis("ablation")


def _list_ablations(data: Dataset) -> dict[str, dict[str, Any]]:
    ablations: dict[str, dict[str, Any]] = {
        _FULL_MODEL: {},
        "no stages": {"n_stages": 0},
        "word counts only": {"residuals": False},
        "no mirror": {"mirror": False},
    }
    combined = ablations["no stages"] | ablations["word counts only"] | ablations["no mirror"]
    if not is_video(data):
        ablations["samples uniform in time"] = {"features": make_feature("body_parts", pace=0)}
        ablations["poses only"] = {"features": make_feature("body_parts", movement=False)}
        combined["features"] = make_feature("body_parts", pace=0, movement=False)
    return ablations | {"all of these at once": combined}
