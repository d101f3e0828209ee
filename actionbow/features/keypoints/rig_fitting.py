"""Learning a `Rig` from the training recordings."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.features.keypoints.body_blocks import BODY_POINTS
from actionbow.features.keypoints.normalization import (
    compute_medians,
    estimate_headings,
    estimate_heights,
    measure_bones,
    rotate_positions,
)
from actionbow.features.keypoints.rig import Rig, has_standard_limb
from actionbow.features.keypoints.sampling import Actor, find_columns, make_uniform_frames, sample_positions
from actionbow.features.keypoints.vectors import compute_lengths, compute_observed_mean
from actionbow.recordings.joints import LIMBS
from actionbow.recordings.topology import (
    compute_spanning_tree,
    find_chains,
    find_mirror_indices,
    select_distant_points,
)

# These bound the time and memory for dense point sets, such as a face mesh.
MAX_POINTS, MAX_CHAINS, MAX_LANDMARKS = 80, 6, 13
# A keypoint that fewer of the training actors have is ignored.
_MIN_PRESENCE = 0.05
_FRAMES_PER_ACTOR = 12
_MIN_EXTRA_LANDMARK_COST = 0.07
# The typical length of each limb bone, as a fraction of body height.
LIMB_BONE_LENGTHS = {
    bone: length
    for limb, lengths in zip(LIMBS, [(0.17, 0.15)] * 2 + [(0.24, 0.24)] * 2, strict=True)
    for bone, length in zip(pairwise(limb), lengths, strict=True)
}
# Without limbs, the unit of length gives the keypoints the RMS radius that a body of height 1 has.
_BODY_RADIUS = 0.3
# Keypoints without a left and a right keep their heading if the training headings have this mean resultant length.
_FIXED_HEADING_CONCENTRATION = 0.6


def list_body_heading_pairs(names: Sequence[str]) -> tuple[IntArray, FloatArray]:
    """List the `heading_pairs` and `heading_weights` of the standard joints among `names`.

    Parameters
    ----------
    names : sequence of str
    """
    weights = {("left_shoulder", "right_shoulder"): 1.0, ("left_hip", "right_hip"): 1.0}
    # With one side hidden there is no line across the body, and the limbs' mean direction decides.
    weights |= {(limb[2], limb[0]): 1e-6 for limb in LIMBS}
    return to_index_pairs(weights, names)


def to_index_pairs(values: dict[tuple[str, str], float], names: Sequence[str]) -> tuple[IntArray, FloatArray]:
    """Convert the pairs whose points are both among `names` to an index array (pairs, 2) and a value array (pairs,).

    Parameters
    ----------
    values : dict from (str, str) to float
    names : sequence of str
    """
    present = {pair: value for pair, value in values.items() if set(pair) <= set(names)}
    pairs = [[names.index(name) for name in pair] for pair in present]
    return np.array(pairs, np.intp).reshape(-1, 2), np.array(list(present.values()), np.float32)


def fit_rig(actors: Sequence[Actor], names: list[str]) -> Rig:
    """Learn the structure of a set of keypoints.

    Parameters
    ----------
    actors : sequence of Actor
        A sample of the training set.
    names : list of str
        From `list_common_names`.
    """
    frames = make_uniform_frames(actors, _FRAMES_PER_ACTOR)
    positions = sample_positions(actors, find_columns(actors, names), frames)
    heights, default_height = _estimate_initial_heights(positions, names)
    positions /= heights[:, None]

    indices, costs = select_distant_points(positions, MAX_POINTS, find_mirror_indices(names), _find_body(names))
    names, positions = [names[index] for index in indices], positions[indices]
    mirror_indices = find_mirror_indices(names)
    mirrored_costs = costs[np.ix_(mirror_indices, mirror_indices)]
    bones = compute_spanning_tree((costs + mirrored_costs) / 2, names)
    if has_standard_limb(names):
        scale_bones, scale_lengths = to_index_pairs(LIMB_BONE_LENGTHS, names)
    else:
        mean_lengths = compute_observed_mean(measure_bones(positions, bones), axis=2)
        scale_bones, scale_lengths = bones, np.nan_to_num(compute_medians(mean_lengths))

    heading_pairs, heading_weights = _select_heading_pairs(positions, names, mirror_indices)
    if len(heading_pairs):
        rotate_positions(positions, estimate_headings(positions, heading_pairs, heading_weights))
    deviations = np.sqrt(_compute_variance(positions, axis=3).sum(axis=1))
    amplitudes = np.nan_to_num(compute_observed_mean(deviations, axis=1))
    landmarks = _select_landmarks(positions, names, mirror_indices, amplitudes)
    offsets = positions - compute_observed_mean(positions[landmarks], axis=0)
    template = np.nan_to_num(compute_observed_mean(offsets.reshape(*offsets.shape[:2], -1), axis=2))
    return Rig(
        names=names,
        dimensions=positions.shape[1],
        mirror_indices=mirror_indices,
        bones=bones,
        scale_bones=scale_bones,
        scale_lengths=scale_lengths,
        default_height=default_height,
        heading_pairs=heading_pairs,
        heading_weights=heading_weights,
        pace_indices=landmarks,
        chains=_select_chains(find_chains(bones, len(names)), names, mirror_indices, amplitudes),
        landmarks=landmarks,
        template=template,
    )


def _compute_variance(values: FloatArray, axis: int) -> FloatArray:
    deviations = values - np.expand_dims(compute_observed_mean(values, axis), axis)
    return compute_observed_mean(deviations**2, axis)


def _find_body(names: list[str]) -> list[int]:
    return [names.index(name) for name in BODY_POINTS if name in names]


def _estimate_initial_heights(positions: FloatArray, names: list[str]) -> tuple[FloatArray, float]:
    """Return each actor's height before any bone is learned, and their median."""
    if has_standard_limb(names):
        heights = estimate_heights(positions, *to_index_pairs(LIMB_BONE_LENGTHS, names))
    else:
        # The spread of the points, or of a single point's path.
        points = positions if len(names) > 1 else np.moveaxis(positions[0, ..., None], 2, 0)
        variances = _compute_variance(points, axis=0)
        heights = np.sqrt(compute_observed_mean(variances.sum(axis=0), axis=1)) / _BODY_RADIUS
    median_height = float(np.nan_to_num(compute_medians(heights[None])[0])) or 1.0
    return np.where(heights > 0, heights, median_height), median_height


def _select_landmarks(
    positions: FloatArray, names: list[str], mirror_indices: IntArray, amplitudes: FloatArray
) -> IntArray:
    if not has_standard_limb(names):
        return select_distant_points(positions, MAX_LANDMARKS, mirror_indices, [int(amplitudes.argmax())])[0]
    # Other rigs have the standard joints too. A further point is added only if they do not predict it, as for a ball.
    body = _find_body(names)
    return select_distant_points(positions, len(body) + 3, mirror_indices, body, min_cost=_MIN_EXTRA_LANDMARK_COST)[0]


def list_common_names(actors: Sequence[Actor]) -> list[str]:
    """List the keypoints that enough of the actors have, in alphabetical order.

    Parameters
    ----------
    actors : sequence of Actor
    """
    counts = Counter(name for actor in actors for name in actor.columns)
    min_count = _MIN_PRESENCE * max(counts.values())
    return sorted(name for name, count in counts.items() if count >= min_count)


def _select_chains(
    chains: list[list[int]], names: list[str], mirror_indices: IntArray, amplitudes: FloatArray
) -> list[list[int]]:
    """Keep the chains whose tips move most, and one of each pair of mirror counterparts."""
    if has_standard_limb(names):
        # The body's blocks already describe the limbs and their short appendages.
        chains = [chain for chain in chains if len(chain) > 2 and not any(names[i] in BODY_POINTS for i in chain[:-1])]
    selected: dict[int, list[int]] = {}
    for chain in sorted(chains, key=lambda chain: -amplitudes[chain[0]] * len(chain)):
        if mirror_indices[chain[0]] not in selected:
            selected[chain[0]] = chain
    return list(selected.values())[:MAX_CHAINS]


def _select_heading_pairs(
    positions: FloatArray, names: list[str], mirror_indices: IntArray
) -> tuple[IntArray, FloatArray]:
    no_pairs = np.empty((0, 2), np.intp), np.empty(0, np.float32)
    if positions.shape[1] == 2 or len(names) == 1:
        return no_pairs
    if has_standard_limb(names):
        return list_body_heading_pairs(names)
    # The pair whose horizontal offset is largest and steadiest, among left-right pairs if there are any.
    side_pairs = [(index, int(other)) for index, other in enumerate(mirror_indices) if index < other]
    candidates = np.array(side_pairs or list(combinations(range(min(len(names), 24)), 2)))
    offsets = (positions[candidates[:, 0]] - positions[candidates[:, 1]])[:, ::2]
    mean_lengths = compute_observed_mean(compute_lengths(compute_observed_mean(offsets, axis=3).swapaxes(0, 1)), axis=1)
    deviations = compute_observed_mean(np.sqrt(_compute_variance(offsets, axis=3).sum(axis=1)), axis=1)
    pairs = candidates[[np.nan_to_num(mean_lengths / (deviations + 0.02)).argmax()]]
    weights = np.ones(1, np.float32)
    concentration = np.abs(np.exp(1j * estimate_headings(positions, pairs, weights)).mean())
    # A hand above a sensor has no arbitrary heading to remove, and turning it may be the gesture.
    return no_pairs if not side_pairs and concentration > _FIXED_HEADING_CONCENTRATION else (pairs, weights)
