"""The experiment with the size criteria (Manousaki et al., §4.2)."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from statistics import median_low
from typing import Any

import pandas as pd

from actionbow._utils.arrays import FloatArray
from actionbow._utils.cache import resume_jobs
from actionbow.classifiers.selection import Classifier
from actionbow.codebook.criteria import Candidates, SizeChoice, select_codebook_size
from actionbow.datasets.dataset import Dataset
from actionbow.encoding.histogram import HistogramEncoder
from actionbow.encoding.sweep import encode_with_codebook
from actionbow.encoding.words import WordEncoder
from actionbow.features.base import Feature
from actionbow.models.classifiers import CLASSIFIERS, make_classifier
from actionbow.studies.manousaki2018.folds import (
    MAX_FOLDS,
    DescribedFold,
    HeldOutSet,
    Score,
    describe_fold,
    map_names_to_steps,
)
from actionbow.studies.manousaki2018.sweep import Classifiers, Features, get_run_seed

# These criteria compare the same codebooks, so they are one job.
_INDEX_METHODS = ("elbow", "calinski_harabasz", "davies_bouldin")


def run_criteria(
    data: Dataset,
    features: Features,
    methods: Sequence[str],
    sizes: Iterable[int],
    seed: int = 0,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    classifiers: Classifiers = CLASSIFIERS,
    encoder: WordEncoder | None = None,
) -> tuple[pd.DataFrame, dict[tuple[str, str], SizeChoice]]:
    """Let each criterion choose a codebook in each fold, and score that codebook with every classifier.

    Parameters
    ----------
    data, features, seed, classifiers
        See `run_sweep`.
    methods : sequence of str
        See `select_codebook_size`.
    sizes : iterable of int
        The candidates.
    options : mapping, optional
        Further arguments of `select_codebook_size`, by method.
    encoder : WordEncoder, optional
        Replaces `HistogramEncoder`.

    Returns
    -------
    results : DataFrame
        Like that of `run_sweep` for one run, with the column `method`. `size` is the median over the folds.
    choices : dict
        From (feature, method) to the `SizeChoice` of the first fold.
    """
    named_features, named_classifiers = map_names_to_steps(features), map_names_to_steps(classifiers)
    method_groups = [[method for method in methods if method in _INDEX_METHODS]]
    method_groups += [[method] for method in methods if method not in _INDEX_METHODS]
    settings = [{method: dict((options or {}).get(method, {})) for method in group} for group in method_groups if group]
    shared_arguments = (sorted(sizes), seed, named_classifiers, HistogramEncoder() if encoder is None else encoder)
    held_out = HeldOutSet(data)

    outcomes: dict[tuple[str, str], list[tuple[SizeChoice, dict[str, Score]]]] = {
        key: [] for key in product(named_features, methods)
    }
    for fold in held_out.folds:
        described = {name: describe_fold(data, feature, fold) for name, feature in named_features.items()}
        # The slowest jobs start first, so that the workers finish together.
        names = sorted(described, key=lambda name: -described[name].descriptors.vectors.size)
        keys = list(product(names, settings))
        jobs = [(described[name], group, *shared_arguments) for name, group in keys]
        for (name, _), group_outcomes in zip(
            keys, resume_jobs(_score_criteria, jobs, "Criteria", threads=True), strict=True
        ):
            for choice, scores in group_outcomes:
                outcomes[name, choice.method].append((choice, scores))

    rows = []
    for ((name, method), by_fold), classifier in product(outcomes.items(), named_classifiers):
        size = median_low(choice.size for choice, _ in by_fold)
        pooled = held_out.pool_scores([scores[classifier] for _, scores in by_fold])
        rows.append({"feature": name, "method": method, "classifier": classifier, "size": size, "run": 0, **pooled})
    return pd.DataFrame(rows), {key: by_fold[0][0] for key, by_fold in outcomes.items()}


def _score_criteria(
    fold: DescribedFold,
    settings: Mapping[str, Mapping[str, Any]],
    sizes: list[int],
    seed: int,
    classifiers: Mapping[str, str | Classifier],
    encoder: WordEncoder,
) -> list[tuple[SizeChoice, dict[str, Score]]]:
    candidates = Candidates(fold.sample_training_rows(seed), sizes, seed)
    choices = [candidates.choose_codebook(method, **options) for method, options in settings.items()]
    encodings = [
        encode_with_codebook(encoder, fold.descriptors, choice.centres, candidates.vectors) for choice in choices
    ]
    estimators = {name: make_classifier(classifier, fold.feature.name) for name, classifier in classifiers.items()}
    return list(zip(choices, fold.iter_scores(encodings, estimators, estimators), strict=True))


def measure_sample_effect(
    data: Dataset, feature: str | Feature, sample_sizes: Sequence[int], runs: int, seed: int = 0
) -> pd.DataFrame:
    """Count the words that Affinity Propagation chooses from samples of the first fold's training descriptors.

    Parameters
    ----------
    data : Dataset
    feature : str or Feature
    sample_sizes : sequence of int
    runs, seed : int

    Returns
    -------
    DataFrame
        A row per sample size, with the minimum and the maximum over the runs.
    """
    vectors = describe_fold(data, feature, data.folds(MAX_FOLDS)[0]).sample_training_rows(seed)
    counts = sorted({min(count, len(vectors)) for count in sample_sizes}, reverse=True)
    jobs = [(vectors, count, get_run_seed(seed, run)) for count, run in product(counts, range(runs))]
    word_counts = resume_jobs(_count_exemplars, jobs, "Affinity Propagation", threads=True)
    by_sample_size = pd.Series(word_counts, [count for _, count, _ in jobs]).groupby(level=0)
    table = pd.DataFrame({"minimum words": by_sample_size.min(), "maximum words": by_sample_size.max()})
    return table.rename_axis("frames sampled").reset_index()


def _count_exemplars(vectors: FloatArray, sample_size: int, seed: int) -> int:
    return select_codebook_size(vectors, "affinity_propagation", seed, sample_size=sample_size).size
