"""The main experiment of Manousaki et al. (§4.2): every feature and classifier over codebook sizes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import pandas as pd

from actionbow._utils.cache import ResultStore
from actionbow._utils.hashing import compute_digest
from actionbow._utils.parallel import run_jobs
from actionbow.classifiers.selection import Classifier
from actionbow.codebook.kmeans import check_sizes
from actionbow.datasets.dataset import Dataset
from actionbow.encoding.base import Encoder
from actionbow.encoding.histogram import HistogramEncoder
from actionbow.encoding.sweep import iter_encodings
from actionbow.evaluation.splitter import Fold
from actionbow.features.base import Feature
from actionbow.features.catalogue import make_feature
from actionbow.models.classifiers import CLASSIFIERS, make_classifier
from actionbow.studies.manousaki2018.folds import DescribedFold, HeldOutSet, Score, describe_fold, map_names_to_steps

PAPER_RUNS = 5
# Cross-validation costs six times as much as the test, so it is computed for the first two runs.
CV_RUNS = 2
_SEED_STEP = 1_000
# For fewer codebooks, starting worker processes takes longer than it saves.
_MIN_CODEBOOKS_FOR_PROCESSES = 150

type Features = Iterable[str | Feature] | Mapping[str, str | Feature]
type Classifiers = Iterable[str | Classifier] | Mapping[str, str | Classifier]
# By size, then by the digest of a classifier and its settings.
type _Scores = dict[int, dict[str, Score]]


def get_run_seed(seed: int, run: int) -> int:
    """Return the `random_state` of a run. It is `seed` for the first, and neighbouring seeds have no run in common.

    Parameters
    ----------
    seed, run : int
    """
    return seed + _SEED_STEP * run


@dataclass(frozen=True)
class _Task:
    """One run of one feature on one fold. `classifiers` and `validated` use the keys of `_Scores`."""

    encoder: Encoder
    classifiers: dict[str, Classifier]
    validated: list[str]
    search: bool
    seed: int
    store: ResultStore


def run_sweep(
    data: Dataset,
    features: Features,
    sizes: Iterable[int],
    runs: int = PAPER_RUNS,
    seed: int = 0,
    classifiers: Classifiers = CLASSIFIERS,
    *,
    extra_classifiers: Sequence[str] = (),
    encoder: Encoder | None = None,
    search: bool = False,
) -> pd.DataFrame:
    """Score every combination of feature, classifier and codebook size, over all folds of a dataset.

    Each result equals that of `make_bow` with the same arguments, and is cached separately.

    Parameters
    ----------
    data : Dataset
    features : iterable of str or Feature
        A mapping also gives their names in the table.
    sizes : iterable of int
    runs : int
        The number of codebooks of each size. Run r has `random_state=seed + 1000 * r`.
    seed : int
    classifiers : iterable of str or scikit-learn classifier
        A mapping also gives their names in the table.
    extra_classifiers : sequence of str
        Further classifiers, which are not cross-validated.
    encoder : Encoder, optional
        Replaces `HistogramEncoder`. Its `n_words` takes each size.
    search : bool
        Choose each classifier's parameters on the training groups.

    Returns
    -------
    DataFrame
        A row per `feature`, `classifier`, `size` and `run`. `test` is the accuracy in percent on the test recordings
        of all folds, `group_test` that of each test group, and `predicted` the labels. `cv` is the accuracy across
        the training groups (in the first two runs), and `fold_cv` that of each fold. `settings` is from the search.
    """
    if runs < 1:
        raise ValueError(f"runs must be at least 1, not {runs}")
    sizes = sorted(check_sizes(sizes))
    named_features = {name: make_feature(feature) for name, feature in map_names_to_steps(features).items()}
    validated_classifiers = map_names_to_steps(classifiers)
    named_classifiers = {name: name for name in extra_classifiers} | validated_classifiers
    classifier_names = list(validated_classifiers | named_classifiers)
    held_out = HeldOutSet(data)
    data_digest = compute_digest([data.recordings, data.labels, data.groups])

    # The scores of each fold, by (feature, run, size, classifier).
    fold_scores: dict[tuple[str, int, int, str], list[Score]] = {}
    for fold in held_out.folds:
        tasks, keys = {}, {}
        for (name, feature), run in product(named_features.items(), range(runs)):
            estimators = {key: make_classifier(named_classifiers[key], feature.name) for key in classifier_names}
            validated = list(validated_classifiers) if run < CV_RUNS else []
            keys[name, run] = {key: compute_digest([step, key in validated]) for key, step in estimators.items()}
            step = HistogramEncoder(max_training_rows=feature.max_training_rows) if encoder is None else encoder
            run_seed = get_run_seed(seed, run)
            tasks[name, run] = _Task(
                encoder=step,
                classifiers={keys[name, run][key]: estimator for key, estimator in estimators.items()},
                validated=[keys[name, run][key] for key in validated],
                search=search,
                seed=run_seed,
                store=ResultStore(_run_task, data_digest, fold, feature, step, search, run_seed),
            )
        for (name, run), scores in _load_or_run_tasks(data, fold, named_features, tasks, sizes).items():
            for size, (classifier, key) in product(sizes, keys[name, run].items()):
                fold_scores.setdefault((name, run, size, classifier), []).append(scores[size][key])
    return pd.DataFrame(
        {"feature": name, "classifier": classifier, "size": size, "run": run, **held_out.pool_scores(scores)}
        for (name, run, size, classifier), scores in fold_scores.items()
    )


def _load_or_run_tasks(
    data: Dataset, fold: Fold, features: Mapping[str, Feature], tasks: Mapping[tuple[str, int], _Task], sizes: list[int]
) -> dict[tuple[str, int], _Scores]:
    """Load each task's cached scores, and compute the missing ones."""
    scores = {key: {size: task.store.load_result(size) or {} for size in sizes} for key, task in tasks.items()}
    missing_sizes = {
        key: [size for size in sizes if not task.classifiers.keys() <= scores[key][size].keys()]
        for key, task in tasks.items()
    }
    incomplete = [key for key in tasks if missing_sizes[key]]
    names = list(dict.fromkeys(name for name, _ in incomplete))
    descriptions = run_jobs(describe_fold, [(data, features[name], fold) for name in names], "Features", threads=True)
    described = dict(zip(names, descriptions, strict=True))

    # The slowest jobs start first, so that the workers finish together.
    incomplete.sort(key=lambda key: (key[1] >= CV_RUNS, -described[key[0]].descriptors.vectors.size))
    jobs = [(described[key[0]], tasks[key], missing_sizes[key]) for key in incomplete]
    use_threads = sum(map(len, missing_sizes.values())) < _MIN_CODEBOOKS_FOR_PROCESSES
    for key, new_scores in zip(incomplete, run_jobs(_run_task, jobs, "Sweep", threads=use_threads), strict=True):
        scores[key] |= new_scores
    return scores


def _run_task(fold: DescribedFold, task: _Task, sizes: list[int]) -> _Scores:
    encodings = iter_encodings(task.encoder, fold.descriptors, fold.labels, fold.train, sizes, task.seed)
    new_scores = fold.iter_scores(encodings, task.classifiers, task.validated, search=task.search)
    scores = {}
    for size, size_scores in zip(sizes, new_scores, strict=True):
        scores[size] = (task.store.load_result(size) or {}) | size_scores
        task.store.save_result(size, scores[size])
    return scores
