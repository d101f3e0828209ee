"""Plain and sequential bags of words, compared on the same words and the same folds."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from actionbow._utils.arrays import FloatArray, IntArray, LabelArray
from actionbow._utils.cache import resume_jobs
from actionbow.classifiers.selection import Classifier, FoldPredictor
from actionbow.classifiers.sequential_vote import SequentialVoteClassifier
from actionbow.encoding.base import Encoder
from actionbow.encoding.histogram import HistogramEncoder
from actionbow.encoding.words import WordEncoder, Words
from actionbow.evaluation.splitter import Fold
from actionbow.features.base import Feature
from actionbow.features.catalogue import make_feature
from actionbow.models.classifiers import make_classifier
from actionbow.recordings.recording import Recording
from actionbow.studies.liu2016.setups import Setup


@dataclass(frozen=True)
class SequentialVariant:
    """The sequential bag of words, with some parameters changed.

    Parameters
    ----------
    parameters : mapping
        Of `SequentialBagOfWords`, such as `{"fill": True}` or `{"classifier": SVC()}`. The feature, the number of
        words and the random state are those of the `Setup`.
    shuffle_labels : bool
        Permute the labels first, as a control.
    leak : bool
        Learn the weights from the test recordings too, as a control. The accuracy is then invalid.
    """

    parameters: Mapping[str, Any] = field(default_factory=dict)
    shuffle_labels: bool = False
    leak: bool = False

    def __post_init__(self) -> None:
        if shared_names := sorted(self.parameters.keys() & {"features", "n_words", "random_state"}):
            raise ValueError(f"parameters has {shared_names}, which all variants share; change the Setup instead")


@dataclass(frozen=True)
class PlainVariant:
    """One vector for each recording, and one classifier.

    Parameters
    ----------
    classifier : {"knn", "svm", "rbfnn"} or scikit-learn classifier
        A name selects the χ² distance.
    encoder : Encoder
        Its `random_state` is that of the run. A `WordEncoder` also gets the setup's number of words.
    shuffle_labels : bool
        Permute the labels first, as a control.
    """

    classifier: str | Classifier = "knn"
    encoder: Encoder = field(default_factory=HistogramEncoder)
    shuffle_labels: bool = False


type Variant = SequentialVariant | PlainVariant


class _Run(NamedTuple):
    """The inputs of one k-means run over all folds."""

    folds: list[Fold]
    words_by_fold: list[Words]
    labels: LabelArray
    groups: LabelArray


class _SectionLabels(NamedTuple):
    """The class index of each sub-action of one fold, as arrays of shape (recordings, sections)."""

    train: IntArray
    test: IntArray


def evaluate_variants(
    setups: Sequence[Setup], variants: Mapping[str, Variant], runs: int | None = None
) -> pd.DataFrame:
    """Predict the test recordings of every fold with each variant.

    Parameters
    ----------
    setups : sequence of Setup
    variants : mapping from str to SequentialVariant or PlainVariant
    runs : int, optional
        Use only the first runs of each setup.

    Returns
    -------
    DataFrame
        One row for each setup, variant, run and test recording. The columns are `dataset`, `feature`, `variant`,
        `run`, `recording` (an index into the dataset), `group`, `truth` and `predicted`.
    """
    setup_names = [(setup.dataset.name, setup.feature_name) for setup in setups]
    if not setups or len(set(setup_names)) < len(setups):
        raise ValueError(f"expected one or more setups that differ in dataset name or feature name, got {setup_names}")
    tables = []
    for name, variant in variants.items():
        cases = _list_cases(setups, runs)
        inputs = [_make_run(setup, run_index, variant.shuffle_labels) for setup, run_index in cases]
        if isinstance(variant, PlainVariant):
            predictions = _predict_plain(cases, inputs, variant)
        else:
            predictions = _predict_sequential(cases, inputs, variant)
        for (setup, run_index), run, predicted in zip(cases, inputs, predictions, strict=True):
            test = np.concatenate([test for _, test in run.folds])
            keys = {"dataset": setup.dataset.name, "feature": setup.feature_name, "variant": name, "run": run_index}
            values = {"recording": test, "group": run.groups[test], "truth": run.labels[test], "predicted": predicted}
            tables.append(pd.DataFrame(keys | values))
    return pd.concat(tables, ignore_index=True)


def evaluate_grid(
    setups: Sequence[Setup], clip_counts: Sequence[int], subaction_counts: Sequence[int], runs: int | None = None
) -> pd.DataFrame:
    """Evaluate the sequential model at each Nc and each Ns ≤ Nc.

    Parameters
    ----------
    setups : sequence of Setup
    clip_counts, subaction_counts : sequence of int
        Nc and Ns.
    runs : int, optional
        Use only the first runs of each setup.

    Returns
    -------
    DataFrame
        That of `evaluate_variants`, with the columns `n_clips` and `n_subactions`.
    """
    grid = {
        f"Nc = {clip_count}, Ns = {subaction_count}": {"n_clips": clip_count, "n_subactions": subaction_count}
        for clip_count, subaction_count in product(clip_counts, subaction_counts)
        if subaction_count <= clip_count
    }
    if not grid:
        raise ValueError(f"no value of subaction_counts={subaction_counts} is within clip_counts={clip_counts}")
    variants = {name: SequentialVariant(parameters) for name, parameters in grid.items()}
    return evaluate_variants(setups, variants, runs).join(pd.DataFrame(grid).T, on="variant")


def compute_salience_maps(setup: Setup) -> FloatArray:
    """Compute the salience that each fold of each run learns (§4.2).

    Parameters
    ----------
    setup : Setup

    Returns
    -------
    array of shape (runs, folds, sections, classes)
        The classes are sorted. One that a training fold lacks has salience 0.
    """
    cases = _list_cases([setup], None)
    inputs = [_make_run(setup, run_index, shuffle_labels=False) for _, run_index in cases]
    classes = np.unique(setup.dataset.labels)
    maps = np.zeros((setup.runs, len(setup.folds), setup.n_subactions, len(classes)))
    for run_index, (voters, _) in enumerate(_fit_votes(cases, inputs, SequentialVariant())):
        for fold_index, voter in enumerate(voters):
            maps[run_index, fold_index][:, np.isin(classes, voter.classes_)] = voter.salience_
    return maps


def _list_cases(setups: Sequence[Setup], runs: int | None) -> list[tuple[Setup, int]]:
    if runs is not None and runs < 1:
        raise ValueError(f"runs must be at least 1, not {runs}")
    return [(setup, run_index) for setup in setups for run_index in range(setup.runs)[:runs]]


def _make_run(setup: Setup, run_index: int, shuffle_labels: bool) -> _Run:
    labels = setup.dataset.labels
    if shuffle_labels:
        labels = np.random.default_rng(setup.random_states[run_index]).permutation(labels)
    return _Run(setup.folds, setup.words[run_index], labels, setup.dataset.groups)


def _predict_sequential(
    cases: Sequence[tuple[Setup, int]], inputs: Sequence[_Run], variant: SequentialVariant
) -> Iterator[LabelArray]:
    for voters, section_labels in _fit_votes(cases, inputs, variant):
        folds = zip(voters, section_labels, strict=True)
        yield np.concatenate([voter.predict_from_sections(labels.test) for voter, labels in folds])


def _fit_votes(
    cases: Sequence[tuple[Setup, int]], inputs: Sequence[_Run], variant: SequentialVariant
) -> Iterator[tuple[list[SequentialVoteClassifier], list[_SectionLabels]]]:
    models = [setup.make_model(**variant.parameters) for setup, _ in cases]
    # Weights and salience do not affect the section labels, so variants that differ only in them share a cache entry.
    jobs = [
        (run, model.make_encoder(), model.make_classifier().set_params(weighted=True, salience="expected"))
        for run, model in zip(inputs, models, strict=True)
    ]
    results = resume_jobs(_classify_sections, jobs, "Classifying sub-actions")
    for run, model, section_labels in zip(inputs, models, results, strict=True):
        voters = []
        for (train, test), labels in zip(run.folds, section_labels, strict=True):
            voter = model.make_classifier()
            if variant.leak:
                is_known = np.isin(run.labels[test], run.labels[train])
                leaked_labels = run.labels[np.concatenate([train, test[is_known]])]
                voters.append(voter.fit_votes(np.vstack([labels.train, labels.test[is_known]]), leaked_labels))
            else:
                voters.append(voter.fit_votes(labels.train, run.labels[train]))
        yield voters, section_labels


def _classify_sections(run: _Run, encoder: WordEncoder, voter: SequentialVoteClassifier) -> list[_SectionLabels]:
    section_labels = []
    for (train, test), words in zip(run.folds, run.words_by_fold, strict=True):
        vectors = encoder.encode_words(words)
        fold_voter = copy(voter).fit(vectors[train], run.labels[train], run.groups[train])
        section_labels.append(_SectionLabels(fold_voter.training_labels_, fold_voter.predict_sections(vectors[test])))
    return section_labels


def _predict_plain(
    cases: Sequence[tuple[Setup, int]], inputs: Sequence[_Run], variant: PlainVariant
) -> list[LabelArray]:
    metric = "chi2" if isinstance(variant.classifier, str) else "euclidean"
    jobs = []
    for (setup, run_index), run in zip(cases, inputs, strict=True):
        feature = make_feature(setup.feature)
        encoder = clone(variant.encoder)
        if "random_state" in encoder.get_params():
            encoder.set_params(random_state=setup.random_states[run_index])
        if isinstance(encoder, WordEncoder):
            encoder.n_words, encoder.max_training_rows = setup.n_words, feature.max_training_rows
        classifier = make_classifier(variant.classifier, feature.name, metric)
        source = None if _has_standard_codebook(encoder) else (feature, setup.dataset.recordings)
        jobs.append((run, encoder, classifier, source))
    return resume_jobs(_classify_recordings, jobs, "Classifying recordings")


def _has_standard_codebook(encoder: Encoder) -> bool:
    """Whether the encoder learns nothing but the codebook that `Setup.words` already used."""
    methods = "fit", "get_sample_size", "assign_words", "encode_batch", "transform"
    return all(getattr(type(encoder), name, None) is getattr(WordEncoder, name) for name in methods)


def _classify_recordings(
    run: _Run, encoder: Any, classifier: Classifier, source: tuple[Feature, Sequence[Recording]] | None
) -> LabelArray:
    predictions = []
    for (train, test), words in zip(run.folds, run.words_by_fold, strict=True):
        if source is None:
            vectors = encoder.encode_words(words)
        else:
            feature, recordings = source
            descriptors = clone(feature).fit([recordings[index] for index in train]).transform(recordings)
            vectors = clone(encoder).fit(descriptors[train], run.labels[train]).transform(descriptors)
        predictor = FoldPredictor(vectors, run.labels, run.groups)
        predictions.append(predictor.predict_fold(deepcopy(classifier), train, test))
    return np.concatenate(predictions)
