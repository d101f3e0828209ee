"""The feature that assembles the blocks of descriptors for any set of keypoints."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from actionbow._utils.arrays import FloatArray, sample_items
from actionbow._utils.parallel import limit_blas_threads
from actionbow.features.base import Feature
from actionbow.features.descriptors import Descriptors
from actionbow.features.keypoints import point_blocks
from actionbow.features.keypoints.body_blocks import BODY_MIRROR_INDICES, BODY_POINTS, compute_body_blocks
from actionbow.features.keypoints.point_blocks import Measurements
from actionbow.features.keypoints.projection import Projection, fit_projection
from actionbow.features.keypoints.rig_fitting import fit_rig, list_common_names
from actionbow.features.keypoints.sampling import Actor, find_actors
from actionbow.features.keypoints.tracks import Tracks, add_mirrored_view, estimate_sample_headings, sample_tracks
from actionbow.features.keypoints.vectors import concatenate_components, describe_movement
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import check_recordings

_BODY_WEIGHTS = {"arm": 0.8, "hands": 0.5, "trunk": 0.7, "leg": 0.3}
_LANDMARK_WEIGHTS = {"distances": 0.6, "pose": 0.6, "excursions": 0.5, "centroid": 0.4, "interaction": 1.3}
# Without limbs, the chains share one weight. Beside limbs, each finger or face chain has its own.
_TOTAL_CHAIN_WEIGHT, _FINGER_WEIGHT, _FACE_WEIGHT = 2.0, 0.6, 0.15
_POSE_COMPONENTS, _RATE_COMPONENTS = 16, 13
# The rig and the projections are learned from this many recordings.
_MAX_FIT_RECORDINGS = 48


class BodyParts(Feature[Motion]):
    """Describe the pose and the movement of any keypoints, 2D or 3D: bodies, hands, animals, markers or several people.

    The topology is learned from the training recordings. A point that is hidden or absent counts as missing. Each
    person of a recording contributes rows to the same blocks, so their order does not matter.

    Parameters
    ----------
    pace : float
        0 spaces the samples evenly in time, and 1 evenly in movement.
    movement : bool
        Describe the movement as well as the pose.
    n_samples : int
        The number of rows for each person.

    Attributes
    ----------
    rig_ : Rig
    block_weights_ : dict from str to float
        The blocks in use, with their relative weights.
    projections_ : dict from str to list of Projection
        For each block that is reduced by PCA, that of its pose and that of its rate.
    """

    name = "body_parts"
    batch_size = 168
    max_training_recordings = 64
    vlad_parameters: ClassVar = {"n_words": 20, "inverse_temperature": 4.2, "count_weight": 2.0}

    def __init__(self, pace: float = 0.5, movement: bool = True, n_samples: int = 24) -> None:
        self.pace = pace
        self.movement = movement
        self.n_samples = n_samples

    def fit(self, X: Iterable[Motion], y: ArrayLike | None = None) -> Self:
        """Learn the rig and the principal components.

        Parameters
        ----------
        X : list of Motion
        y : ignored
        """
        recordings = check_recordings(X)
        for recording in recordings:
            _check_kind(recording, getattr(recordings[0], "dimensions", 0))
        people = [find_actors(motion) for motion in recordings]
        sample = sample_items(people, _MAX_FIT_RECORDINGS)
        names = list_common_names([actor for actors in people for actor in actors])
        with limit_blas_threads():
            self.rig_ = fit_rig([actor for actors in sample for actor in actors], names)
            self.block_weights_ = self._select_blocks(has_partners=any(len(actors) > 1 for actors in sample))
            runs = groupby(sorted(sample, key=len), key=len)
            batches = [self._measure_landmarks(self._sample_tracks(list(run)))[0] for _, run in runs]
            self.projections_ = {name: _fit_projections([batch[name] for batch in batches]) for name in batches[0]}
        return self

    def _select_blocks(self, has_partners: bool) -> dict[str, float]:
        rig = self.rig_
        weights = dict(_BODY_WEIGHTS) if rig.has_limbs else {}
        for chain in rig.chains:
            weight = _FACE_WEIGHT if rig.names[chain[-1]] == "head" else _FINGER_WEIGHT
            weights[rig.get_chain_name(chain)] = weight if rig.has_limbs else _TOTAL_CHAIN_WEIGHT / len(rig.chains)
        applies = {
            "distances": len(rig.landmarks) > 1,
            "pose": len(rig.landmarks) > 1,
            "centroid": self.movement,
            "interaction": has_partners,
        }
        return weights | {name: weight for name, weight in _LANDMARK_WEIGHTS.items() if applies.get(name, True)}

    def describe_batch(self, recordings: Sequence[Motion]) -> Descriptors:
        check_is_fitted(self)
        people = [self._find_actors(recording) for recording in recordings]
        batches = [self._describe_people(list(run)) for _, run in groupby(people, key=len)]
        return Descriptors.concatenate(batches)

    def _find_actors(self, recording: Motion) -> list[Actor]:
        _check_kind(recording, self.rig_.dimensions)
        actors = find_actors(recording)
        if all(actor.columns.keys().isdisjoint(self.rig_.names) for actor in actors):
            expected = ", ".join(self.rig_.names[:20])
            raise ValueError(
                f"{recording.name}: has none of the model's joints ({expected}). {recording.format_naming_hint()}"
            )
        return actors

    @property
    def _progress(self) -> FloatArray:
        return (np.arange(self.n_samples) + 0.5) / self.n_samples

    def _sample_tracks(self, people: Sequence[list[Actor]]) -> Tracks:
        actors = [actor for actors in people for actor in actors]
        return sample_tracks(actors, len(people[0]), self.rig_, self._progress, self.pace)

    def _describe_people(self, people: Sequence[list[Actor]]) -> Descriptors:
        """Describe recordings that have equally many people."""
        tracks = self._sample_tracks(people)
        blocks = self._compute_blocks(tracks)
        shape = len(people), len(people[0]), self.n_samples

        def merge_people(values: FloatArray) -> FloatArray:
            by_person = values.reshape(*values.shape[:-2], *shape)
            return by_person.swapaxes(-1, -2).reshape(*values.shape[:-2], len(people), -1)

        rows = {name: merge_people(blocks[name]) for name in self.block_weights_}
        progress = merge_people(np.broadcast_to(self._progress, tracks.times.shape))
        return Descriptors.from_views(rows, merge_people(tracks.times), progress, self.block_weights_)

    def _compute_blocks(self, tracks: Tracks) -> dict[str, FloatArray]:
        """Return each block as an array of shape (dimensions, views, actors, samples)."""
        rig, blocks = self.rig_, {}
        if rig.has_limbs:
            indices = np.array([rig.names.index(name) if name in rig.names else -1 for name in BODY_POINTS])
            body_tracks = add_mirrored_view(tracks.positions, indices, indices[BODY_MIRROR_INDICES])
            blocks |= compute_body_blocks(body_tracks, self.movement)
        if not len(rig.landmarks):
            return blocks
        measurements, centroid = self._measure_landmarks(tracks)
        for name, (pose_projection, rate_projection) in self.projections_.items():
            components = [pose_projection.project_values(measurements[name].pose)]
            if self.movement:
                components.append(rate_projection.project_values(measurements[name].rate))
            blocks[name] = concatenate_components(components)
        centroid_track = add_mirrored_view(centroid[None], np.array([0]), np.array([0]))[0]
        blocks["centroid"] = concatenate_components(describe_movement(centroid_track))
        for chain in rig.chains:
            chain_tracks = add_mirrored_view(tracks.positions, np.array(chain), rig.mirror_indices[chain])
            blocks[rig.get_chain_name(chain)] = point_blocks.describe_chain(chain_tracks, centroid_track, self.movement)
        return blocks

    def _measure_landmarks(self, tracks: Tracks) -> tuple[dict[str, Measurements], FloatArray]:
        """Return the measurements of the blocks that PCA reduces, and the centroid's track."""
        rig = self.rig_
        landmarks = tracks.positions[rig.landmarks]
        counterparts = (rig.mirror_indices[rig.landmarks, None] == rig.landmarks).argmax(axis=1)
        centroid = point_blocks.compute_centroid(landmarks, rig.template[rig.landmarks])
        measurements = {"excursions": point_blocks.measure_excursions(landmarks, counterparts)}
        if "distances" in self.block_weights_:
            headings = estimate_sample_headings(tracks.positions[:, 0], rig)
            measurements["pose"] = point_blocks.measure_pose(landmarks, centroid, headings, counterparts)
            measurements["distances"] = point_blocks.measure_distances(landmarks, counterparts)
        if "interaction" in self.block_weights_:
            partners = np.full_like(landmarks, np.nan) if tracks.partner_positions is None else tracks.partner_positions
            measurements["interaction"] = point_blocks.measure_interaction(landmarks, partners, counterparts)
        return measurements, centroid


def _fit_projections(batches: Sequence[Measurements]) -> list[Projection]:
    pose = np.concatenate([batch.pose for batch in batches], axis=1)
    rate = np.concatenate([batch.rate for batch in batches], axis=1)
    mirror_indices, mirror_signs = batches[0].mirror_indices, batches[0].mirror_signs
    return [
        fit_projection(pose, mirror_indices, mirror_signs, _POSE_COMPONENTS),
        fit_projection(rate, mirror_indices, mirror_signs, _RATE_COMPONENTS),
    ]


def _check_kind(recording: Motion, dimensions: int) -> None:
    if not isinstance(recording, Motion):
        raise ValueError(f"{recording.name}: is a video, and the model takes skeletons")
    if recording.dimensions != dimensions:
        raise ValueError(f"{recording.name}: is {recording.dimensions}D, and the model's skeletons are {dimensions}D")
