"""aeon's ROCKET classifiers as classifiers of recordings.

Run as a module, it measures their accuracy on the real datasets and stores it for notebook 06.
"""

import sys
from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from aeon.classification.convolution_based import MiniRocketClassifier, MultiRocketClassifier
from sklearn.base import BaseEstimator

import actionbow as ab
from actionbow._utils.arrays import FloatArray, LabelArray
from actionbow.evaluation.metrics import compute_accuracy_by
from actionbow.features.body import body_height
from actionbow.recordings.gaps import interpolate_rows
from actionbow.recordings.joints import BODY_JOINTS
from actionbow.studies.comparisons import trials
from actionbow.studies.comparisons.methods import has_standard_3d_bodies
from actionbow.studies.comparisons.peers import PEERS_PATH

DATASET_NAMES = ("berkeley-mhad", "utd-mhad", "utkinect", "penn-action", "sbu")
FRAME_COUNT = 64


def normalize_body(motion: ab.Motion) -> FloatArray:
    """Centre a 3D body on its pelvis, scale it to height 1 and turn it to one heading: (frames, channels)."""
    x, _, z = np.nanmean(motion.joint("left_shoulder") - motion.joint("right_shoulder"), axis=0)
    positions = motion.turned(np.degrees(np.arctan2(z, x))).select(BODY_JOINTS) / body_height(motion)
    return (positions[:, 1:] - positions[:, :1]).reshape(len(motion), -1)


def normalize_keypoints(motion: ab.Motion, joints: Sequence[str]) -> FloatArray:
    """Centre and scale any keypoints, and append the centroid's track: (frames, channels). Missing joints are NaN."""
    positions = interpolate_gaps(motion.positions.reshape(len(motion), -1)).reshape(motion.positions.shape)
    centroids = positions.mean(axis=1, keepdims=True)
    centred = np.full((len(motion), len(joints), motion.dimensions), np.nan)
    centred[:, [joints.index(joint) for joint in motion.joints]] = positions - centroids
    scale = np.sqrt(np.nanmean(centred**2)) or 1
    return np.concatenate([centred, centroids - centroids[0]], axis=1).reshape(len(motion), -1) / scale


def interpolate_gaps(channels: FloatArray) -> FloatArray:
    """Interpolate NaN along the frames. A channel without any value becomes 0."""
    if not np.isnan(channels).any():
        return channels
    return pd.DataFrame(channels).interpolate(limit_direction="both").fillna(0).to_numpy()


def to_series(motions: Sequence[ab.Motion], joints: Sequence[str] | None) -> FloatArray:
    """Build the peers' input, of shape (recordings, channels, 64). `joints=None` selects the standard 3D body."""
    series = []
    for motion in motions:
        channels = normalize_body(motion) if joints is None else normalize_keypoints(motion, joints)
        series.append(interpolate_rows(interpolate_gaps(channels), np.linspace(0, len(motion) - 1, FRAME_COUNT)).T)
    return np.array(series, np.float32)


def list_joints(data: ab.Dataset) -> list[str] | None:
    """Return the `joints` argument of `to_series` for a dataset."""
    if has_standard_3d_bodies(data):
        return None
    return list(dict.fromkeys(joint for motion in data.recordings for joint in motion.joints))


class Rocket(BaseEstimator):
    """A ROCKET classifier of `to_series(recordings, joints)`."""

    def __init__(self, classifier_class: type, joints: Sequence[str] | None, random_state: int = 0) -> None:
        self.classifier_class = classifier_class
        self.joints = joints
        self.random_state = random_state

    def fit(self, X: Sequence[ab.Motion], y: LabelArray) -> Self:
        self.classifier_ = self.classifier_class(random_state=self.random_state, n_jobs=-1)
        self.classifier_.fit(to_series(X, self.joints), y)
        return self

    def predict(self, X: Sequence[ab.Motion]) -> LabelArray:
        return self.classifier_.predict(to_series(X, self.joints))


PEER_CLASSES = {"MiniRocket": MiniRocketClassifier, "MultiRocket": MultiRocketClassifier}


def save_peer_results(table: pd.DataFrame) -> None:
    """Replace the rows of peers.csv that have a `study` and `dataset` of `table`."""
    stored = pd.read_csv(PEERS_PATH)
    keys = ["study", "dataset"]
    is_replaced = stored.set_index(keys).index.isin(table.set_index(keys).index)
    pd.concat([stored[~is_replaced], table])[stored.columns].round(3).to_csv(PEERS_PATH, index=False)


def measure_accuracy(data: ab.Dataset) -> None:
    """Store the peers' accuracy under the protocol and, where notebook 06 draws them, their curves."""
    peers = {name: Rocket(peer_class, list_joints(data)) for name, peer_class in PEER_CLASSES.items()}
    studies = {"accuracy": trials.iter_protocol_trials(data, range(3))}
    if has_standard_3d_bodies(data):
        studies["learning"] = trials.iter_learning_trials(data, [1, 2, 4, 8, 16], range(2))
        studies["noise"] = trials.iter_noise_trials(data, [0, 1, 2, 4], range(2))
    for study, study_trials in studies.items():
        predictions = trials.run_trials(peers, study_trials)
        save_peer_results(compute_accuracy_by(predictions, "dataset", "method", "level", "run").assign(study=study))


if __name__ == "__main__":
    for dataset_name in sys.argv[1:] or DATASET_NAMES:
        measure_accuracy(ab.load_dataset(dataset_name))
