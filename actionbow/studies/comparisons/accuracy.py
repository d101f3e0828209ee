"""Accuracy and time under each dataset's protocol, for our model, the papers' models and the peers."""

import copy
from collections.abc import Mapping, Sequence

import pandas as pd

from actionbow._utils.names import get_title
from actionbow.classifiers.selection import Classifier
from actionbow.datasets.dataset import Dataset
from actionbow.evaluation.intervals import estimate_accuracy
from actionbow.evaluation.metrics import compute_accuracy_by
from actionbow.models.action import ActionClassifier
from actionbow.studies.comparisons import methods
from actionbow.studies.comparisons.methods import OURS, PLAIN, SEQUENTIAL
from actionbow.studies.comparisons.peers import load_peer_results
from actionbow.studies.comparisons.trials import iter_protocol_trials, resume_trials
from actionbow.studies.liu2016 import experiments
from actionbow.studies.liu2016.setups import Setup, make_setups
from actionbow.studies.liu2016.variants import SequentialVariant, evaluate_variants
from actionbow.studies.manousaki2018.comparison import build_table_4
from actionbow.studies.manousaki2018.sweep import PAPER_RUNS, run_sweep

_RUN_KEYS = ["dataset", "method", "run"]
_VIDEO_METHODS = {
    ("cuboid_gradient", experiments.PLAIN_SVM): PLAIN,
    ("cuboid_gradient", experiments.SEQUENTIAL): SEQUENTIAL,
}


def evaluate_models(
    models: Mapping[str, Classifier], datasets: Sequence[Dataset], seeds: Sequence[int]
) -> pd.DataFrame:
    """Predict the test recordings of every fold of every dataset with every model.

    Parameters
    ----------
    models : mapping from str to scikit-learn classifier
        Any classifiers of recordings, such as a `Pipeline` of your own steps.
    datasets : sequence of Dataset
    seeds : sequence of int
        One run each. A seed replaces every `random_state` of a model.

    Returns
    -------
    DataFrame
        A row for each prediction, with `dataset`, `method`, `run`, `truth`, `predicted`, `probability`, and the
        `seconds` that its fold took to fit and predict.
    """
    tables = [resume_trials(models, iter_protocol_trials(data, seeds), f"Models on {data.name}") for data in datasets]
    return pd.concat(tables, ignore_index=True)


def _score_paper_models(data: Dataset, runs: int | None, seed: int) -> list[pd.DataFrame]:
    """Make the same cached calls as notebooks 03 and 05, so that a setting has the same accuracy on every page."""
    liu_runs = Setup.runs if runs is None else runs
    if methods.is_video(data):
        predictions = experiments.evaluate_paper_models(data, liu_runs, seed)
        scores = compute_accuracy_by(predictions, "dataset", "feature", "variant", "run")
        names = [
            _VIDEO_METHODS.get((feature, variant), f"{get_title(feature)}, {variant}")
            for feature, variant in zip(scores["feature"], scores["variant"], strict=True)
        ]
        # The two principal models come first.
        return [
            scores.assign(method=names).sort_values(
                "method", key=lambda name: ~name.isin([PLAIN, SEQUENTIAL]), kind="stable"
            )
        ]
    if not methods.has_standard_3d_bodies(data):
        return []
    features = [methods.PLAIN_FEATURE]
    sizes, classifiers = [methods.PLAIN_WORD_COUNT], [methods.PLAIN_CLASSIFIER]
    plain = run_sweep(data, features, sizes, runs or PAPER_RUNS, seed, classifiers)
    sequential = evaluate_variants(
        make_setups([data], features, liu_runs, seed), {experiments.SEQUENTIAL: SequentialVariant()}
    )
    return [
        plain.assign(dataset=data.name, method=PLAIN, accuracy=plain["test"]),
        compute_accuracy_by(sequential, "dataset", "run").assign(method=SEQUENTIAL),
    ]


def compare_accuracy(
    predictions: pd.DataFrame, datasets: Sequence[Dataset], runs: int | None, seed: int
) -> pd.DataFrame:
    """Summarize `predictions` beside the papers' models, where they apply, and the peers' stored results.

    Parameters
    ----------
    predictions : DataFrame
        From `evaluate_models`.
    datasets : sequence of Dataset
    runs : int or None
        Of the papers' models. None is each paper's own number, as in notebooks 03 and 05.
    seed : int

    Returns
    -------
    DataFrame
        For each `dataset` and `method`: the mean `accuracy` over its `runs` in percent, and the bounds `low` and `high`
        of its 95% Wilson interval for the number of test recordings.
    """
    rows = []
    for data in datasets:
        dataset_predictions = predictions[predictions["dataset"] == data.name]
        test_count = int(dataset_predictions.groupby(_RUN_KEYS).size().iloc[0])
        scores = [
            compute_accuracy_by(dataset_predictions, *_RUN_KEYS),
            *_score_paper_models(data, runs, seed),
            load_peer_results("accuracy", [data]),
        ]
        for method, accuracies in pd.concat(scores).groupby("method", sort=False)["accuracy"]:
            accuracy = float(accuracies.to_numpy().mean())
            interval = estimate_accuracy(round(accuracy / 100 * test_count), test_count)
            rows.append((data.name, method, accuracy, interval.low, interval.high, len(accuracies)))
    return pd.DataFrame(rows, columns=["dataset", "method", "accuracy", "low", "high", "runs"])


def compare_times(predictions: pd.DataFrame, datasets: Sequence[Dataset]) -> pd.DataFrame:
    """List the measured times of one fit and its test, each with its source.

    Parameters
    ----------
    predictions : DataFrame
        From `evaluate_models`. Its times are used for the methods that the benchmark did not time.
    datasets : sequence of Dataset

    Returns
    -------
    DataFrame
        With `dataset`, `method`, `seconds` and `source`.
    """
    keys = ["dataset", "method"]
    stored = load_peer_results("time", datasets)
    stored = stored.assign(source=[f"make bench, {machine}" for machine in stored["machine"]])
    measured = predictions.groupby(keys, sort=False, as_index=False)[["seconds"]].median()
    measured["source"] = "this notebook, with folds and seeds in parallel"
    times = pd.DataFrame(pd.concat([stored, measured], join="inner"))
    return times.drop_duplicates(keys, ignore_index=True)


def compare_with_table_4(mhad: Dataset, accuracy: float, seeds: Sequence[int]) -> pd.DataFrame:
    """Add `ActionClassifier` to Table 4 of Manousaki et al., on the paper's split and on the more common one.

    Parameters
    ----------
    mhad : Dataset
        Berkeley MHAD.
    accuracy : float
        On the paper's split, in percent.
    seeds : sequence of int
    """
    common_split = copy.replace(mhad, test_groups=range(8, 13))
    models = {OURS: ActionClassifier()} | methods.make_paper_models(mhad)
    scores = compute_accuracy_by(evaluate_models(models, [common_split], seeds), "method")
    rows = [(f"Ours: {method}", "7 / 5 subjects", score) for method, score in scores.itertuples(index=False)]
    return build_table_4([(f"Ours: {OURS}", "6 / 6 subjects", accuracy), *rows])
