"""Whether our readings of the paper matter: other versions of the features, the parameter search and plain k-means."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
lazy from sklearn.cluster import KMeans

from actionbow._utils.cache import resume_jobs
from actionbow.datasets.catalogue import is_present, load_dataset
from actionbow.datasets.dataset import Dataset
from actionbow.encoding.histogram import HistogramEncoder
from actionbow.encoding.sweep import encode_with_codebook
from actionbow.features.skeleton.euler_angles import EulerAngles
from actionbow.features.skeleton.joint_angles import JointAngles
from actionbow.features.skeleton.mbh import MotionBoundaryHistograms
from actionbow.models.classifiers import make_classifier
from actionbow.studies.manousaki2018 import published
from actionbow.studies.manousaki2018.folds import DescribedFold, HeldOutSet, Score, describe_fold
from actionbow.studies.manousaki2018.selection import PAIR, compute_run_means, select_on_training
from actionbow.studies.manousaki2018.settings import Settings
from actionbow.studies.manousaki2018.sweep import CV_RUNS, Features, get_run_seed, run_sweep
from actionbow.studies.manousaki2018.tables import apply_titles, build_fair_table

UPRIGHT, VELOCITY = "Joint angles, upright axes", "MBH of velocity"
RECORDED, DERIVED = "Euler angles, recorded (BVH files)", "Euler angles, derived (BVH files)"
_BVH_DATASET = "berkeley-mhad-bvh"
_READING_SIZES = (20, 40, 75, 150)
_PLAIN_KMEANS_ROWS = 20_000


class Readings(NamedTuple):
    """The `results` of `run_sweep` for other readings, the rows `selected` on training, and their `table`."""

    results: pd.DataFrame
    selected: pd.DataFrame
    table: pd.DataFrame


def run_readings(data: Dataset, settings: Settings, runs: int, seed: int) -> Readings | None:
    """Score other versions of the features beside the default ones, at up to four sizes and two runs.

    Parameters
    ----------
    data : Dataset
    settings : Settings
    runs, seed : int

    Returns
    -------
    Readings or None
        None if no feature of `settings` has another version.
    """
    versions = {
        "joint_angles": {"joint_angles": JointAngles(), UPRIGHT: JointAngles(upright=True)},
        "mbh": {"mbh": MotionBoundaryHistograms(), VELOCITY: MotionBoundaryHistograms(derivatives=1)},
    }
    studies: list[tuple[Dataset, Features]] = [(data, versions[name]) for name in versions if name in settings.features]
    if settings.is_paper_data and "euler_angles" in settings.features and is_present(_BVH_DATASET):
        studies.append(
            (load_dataset(_BVH_DATASET), {RECORDED: EulerAngles("recorded"), DERIVED: EulerAngles("derived")})
        )
    if not studies:
        return None
    sizes = [size for size in settings.sizes if size in _READING_SIZES] or settings.sizes[-1:]
    parts = []
    for dataset, features in studies:
        results = run_sweep(dataset, features, sizes, min(runs, CV_RUNS), seed)
        table = build_fair_table(dataset, results, ["feature"]).drop(columns="paper's measure")
        table.insert(1, "classes", len(dataset.classes))
        table["best on test"] = results.groupby("feature", sort=False)["test"].max().to_numpy()
        parts.append((results, select_on_training(dataset, results, ["feature"]), table))
    return Readings(*(pd.concat(frames, ignore_index=True) for frames in zip(*parts, strict=True)))


def compare_search(data: Dataset, settings: Settings, size: int, runs: int, seed: int) -> pd.DataFrame:
    """Repeat the paper's parameter search (§4.1) on the first run's codebook.

    Parameters
    ----------
    data : Dataset
    settings : Settings
    size, runs, seed : int
    """
    classifiers = ["svm", "rbfnn"]
    fixed = run_sweep(data, settings.features, [size], runs, seed, classifiers)
    searched = run_sweep(data, settings.features, [size], 1, seed, classifiers, search=True).set_index(list(PAIR))
    first_run = fixed[fixed["run"] == 0].set_index(list(PAIR))
    columns = {
        "accuracy with the paper's settings": compute_run_means(fixed).set_index(list(PAIR))["test"],
        "change by the search": searched["test"] - first_run["test"],
        "settings found": searched["settings"],
    }
    return apply_titles(pd.DataFrame(columns).reset_index(), PAIR)


def compare_plain_kmeans(
    data: Dataset, settings: Settings, results: pd.DataFrame, size: int, runs: int, seed: int
) -> pd.DataFrame:
    """Compare our codebooks with independent runs of scikit-learn's `KMeans` on up to 20,000 training descriptors.

    Parameters
    ----------
    data : Dataset
    settings : Settings
    results : DataFrame
        Rows of `run_sweep`.
    size : int
        The size to compare. The paper's experiment uses those of its Table 1 instead.
    runs : int
        Of `KMeans`.
    seed : int
    """
    keys = [*PAIR, "size"]
    summary = results.groupby(keys, sort=False)["test"].agg(["mean", "min", "max"]).reset_index()
    table = published.TABLE_1[keys].merge(summary) if settings.is_paper_experiment else summary[summary["size"] == size]
    classifiers = table.groupby(["feature", "size"], sort=False)["classifier"].agg(list)
    cases = [
        (*key, names, run) for key, names in zip(classifiers.index, classifiers, strict=True) for run in range(runs)
    ]

    held_out = HeldOutSet(data)
    fold_scores = []
    for fold in held_out.folds:
        described = {name: describe_fold(data, feature, fold) for name, feature in settings.features.items()}
        jobs = [(described[name], int(words), names, get_run_seed(seed, run)) for name, words, names, run in cases]
        fold_scores.append(resume_jobs(_score_plain_kmeans, jobs, "Plain k-means", threads=True))
    plain = pd.DataFrame(
        {"feature": name, "classifier": key, "size": words, **held_out.pool_scores([scores[key] for scores in by_fold])}
        for (name, words, names, _), by_fold in zip(cases, zip(*fold_scores, strict=True), strict=True)
        for key in names
    )
    table = table.merge(compute_run_means(plain).drop(columns="cv"))
    titles = {"size": "words", "mean": "our codebooks", "min": "worst run", "max": "best run", "test": "plain k-means"}
    return apply_titles(table.rename(columns=titles), PAIR)


def _score_plain_kmeans(fold: DescribedFold, size: int, classifiers: list[str], seed: int) -> dict[str, Score]:
    vectors = fold.sample_training_rows(seed)
    sample = vectors[np.random.default_rng(seed).permutation(len(vectors))[:_PLAIN_KMEANS_ROWS]]
    with threadpool_limits(1, "openmp"):
        centres = KMeans(size, n_init=1, random_state=seed).fit(sample).cluster_centers_
    encoding = encode_with_codebook(HistogramEncoder(), fold.descriptors, centres, sample)
    return next(
        fold.iter_scores([encoding], {name: make_classifier(name, fold.feature.name) for name in classifiers}, ())
    )
