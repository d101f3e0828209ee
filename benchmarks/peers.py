"""The jobs that another library also does, timed side by side."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import faiss
import numpy as np
import pandas as pd
import pybvh
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin_min

import actionbow as ab
from actionbow._utils.arrays import FloatArray
from actionbow._utils.parallel import run_jobs
from actionbow.codebook.kmeans import PAPER_SIZES
from actionbow.evaluation.metrics import compute_accuracy
from actionbow.features.body import normalize_vectors
from actionbow.features.video.sift3d import compute_sift_descriptors
from benchmarks import inputs, references, writers
from benchmarks.timing import IS_SMOKE_TEST, Case, Row, run_group, time_call

_RESTART_COUNT = 5
# The peers would take half an hour for all sizes. At these, they run this many restarts, and the rest is estimated.
_RESTARTS_BY_SIZE = {2: 5, 10: 5, 30: 5, 120: 1, 350: 1}
_LONG_FRAME_COUNT = inputs.FRAME_COUNTS[0 if IS_SMOKE_TEST else -1]


def make_row(seconds: float, peer: str, peer_seconds: float, result: str = "") -> Row:
    return {"seconds": seconds, "peer": peer, "peer_seconds": peer_seconds, "result": result}


def fit_scikit_learn(vectors: FloatArray, size: int, restart_count: int) -> FloatArray:
    return KMeans(size, n_init=restart_count, random_state=0).fit(vectors).cluster_centers_


def fit_faiss(vectors: FloatArray, size: int, restart_count: int) -> FloatArray:
    kmeans = faiss.Kmeans(vectors.shape[1], size, nredo=restart_count, seed=0, min_points_per_centroid=1)
    kmeans.train(vectors)
    return kmeans.centroids


def compute_inertia(vectors: FloatArray, centres: FloatArray) -> float:
    _, distances = pairwise_distances_argmin_min(vectors, centres)
    return float(np.square(distances, dtype=np.float64).sum())


@cache
def time_sweep() -> tuple[FloatArray, dict[int, FloatArray], float]:
    train, _ = ab.load_dataset("berkeley-mhad").split()
    vectors = ab.make_feature("joint_angles").transform(train.recordings[: 10 if IS_SMOKE_TEST else None]).vectors
    return vectors, *time_call(ab.sweep_codebooks, vectors, PAPER_SIZES, repeats=3)


def compare_sweep(peer: str, fit_codebook: Callable[[FloatArray, int, int], FloatArray]) -> Row:
    vectors, codebooks, seconds = time_sweep()
    seconds_per_restart, inertia_ratios = [], []
    for size, restart_count in _RESTARTS_BY_SIZE.items():
        centres, peer_seconds = time_call(fit_codebook, vectors, size, restart_count)
        seconds_per_restart.append(peer_seconds / restart_count)
        inertia_ratios.append(compute_inertia(vectors, codebooks[size]) / compute_inertia(vectors, centres))
    total_seconds = _RESTART_COUNT * np.interp(PAPER_SIZES, list(_RESTARTS_BY_SIZE), seconds_per_restart).sum()
    return make_row(seconds, f"{peer}, estimated", total_seconds, f"Inertia at worst {max(inertia_ratios) - 1:+.1%}")


def compare_bag_of_words() -> Row:
    train, test = inputs.make_bodies(40 if IS_SMOKE_TEST else 400).split()
    labels, seconds = time_call(
        lambda: ab.make_bow().fit(train.recordings, train.labels).predict(test.recordings), repeats=3
    )
    peer_labels, peer_seconds = time_call(references.predict_with_scikit_learn, train, test, repeats=3)
    accuracies = compute_accuracy(test.labels, labels), compute_accuracy(test.labels, peer_labels)
    return make_row(seconds, "scikit-learn", peer_seconds, "Accuracy {:.1f} against {:.1f}".format(*accuracies))


@cache
def load_clips() -> list[np.ndarray]:
    videos = ab.load_dataset("ut-interaction-1").recordings[::15]
    clips = [np.array(list(video.frames())) for video in videos]
    return [clips[0][20:45]] if IS_SMOKE_TEST else clips


def compare_detector() -> Row:
    clips = load_clips()
    points, seconds = time_call(lambda: list(map(ab.detect_interest_points, clips)), repeats=3)
    peer_points, peer_seconds = time_call(lambda: list(map(references.detect_with_scipy, clips)))
    actual, expected = (
        {(index, *point) for index, clip_points in enumerate(result) for point in clip_points.tolist()}
        for result in (points, peer_points)
    )
    agreement = len(actual & expected) / len(actual | expected)
    return make_row(seconds, "`scipy.ndimage`", peer_seconds, f"{agreement:.1%} of the points agree")


def compare_sift() -> Row:
    jobs = [(clip, ab.detect_interest_points(clip, 2, 3, 1e-4)) for clip in load_clips()]
    descriptors, seconds = time_call(
        lambda: np.vstack(run_jobs(compute_sift_descriptors, jobs, "", threads=True)), repeats=3
    )
    expected, peer_seconds = time_call(lambda: np.vstack([references.compute_sift_with_numpy(*job) for job in jobs]))
    cosines = np.vecdot(normalize_vectors(descriptors.astype(float)), expected)
    return make_row(seconds, "NumPy per point, on one core", peer_seconds, f"Mean cosine {cosines.mean():.4f}")


def read_with_pybvh(path: Path) -> FloatArray:
    with warnings.catch_warnings(action="ignore"):
        return pybvh.read_bvh_file(path).joint_positions()


def compare_bvh() -> Row:
    path = writers.write_file(writers.write_bvh, ".bvh", inputs.FRAME_COUNTS[0 if IS_SMOKE_TEST else 1])
    motion, seconds = time_call(partial(ab.read, up="y"), path, repeats=7)
    positions, peer_seconds = time_call(read_with_pybvh, path, repeats=7)
    return make_row(
        seconds, "pybvh", peer_seconds, f"Positions within {np.abs(motion.positions - positions).max():.0e}"
    )


def compare_table(path: Path, **options: object) -> Row:
    _, seconds = time_call(ab.read, path, repeats=5)
    _, peer_seconds = time_call(partial(pd.read_csv, **options), path, repeats=5)
    return make_row(seconds, "`pandas.read_csv`", peer_seconds, "The peer only parses")


def iter_cases() -> Iterator[Case]:
    yield "94 codebooks of Berkeley MHAD's joint angles", partial(compare_sweep, "scikit-learn", fit_scikit_learn)
    yield "The same", partial(compare_sweep, "faiss", fit_faiss)
    yield "Plain bag of words, 400 simulated recordings", compare_bag_of_words
    yield "Interest points of 4 UT-Interaction clips", compare_detector
    yield "3D SIFT of the same clips", compare_sift
    yield "Read a BVH file of 3,000 frames", compare_bvh
    yield "Read a CSV file of 30,000 frames", lambda: compare_table(inputs.write_long_csv(_LONG_FRAME_COUNT))
    trc_path = writers.write_file(writers.write_trc, ".trc", _LONG_FRAME_COUNT)
    yield "Read a TRC file of 30,000 frames", partial(compare_table, trc_path, sep="\t", skiprows=5, header=None)


if __name__ == "__main__":
    run_group("peers", iter_cases())
