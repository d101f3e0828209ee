"""Whether named joints form a body. A wrong layout or axis order gives one that does not.

The limits lie above the largest values in Berkeley MHAD, UTD-MHAD, UTKinect, NW-UCLA, SBU and Penn Action.
"""

from collections.abc import Sequence

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.io.keypoints import compute_median, sample_frames
from actionbow.recordings.joints import SIDES, JointColumns, find_standard_joints

# Joint pairs of one side, with an adult's length in metres. The first four are the limb bones.
_SIDE_SEGMENTS = (
    ("{}_shoulder", "{}_elbow", 0.28),
    ("{}_elbow", "{}_wrist", 0.25),
    ("{}_hip", "{}_knee", 0.42),
    ("{}_knee", "{}_ankle", 0.39),
    ("{}_shoulder", "{}_hip", 0.48),
    ("{}_shoulder", "head", 0.26),
)
_LIMB_BONE_COUNT = 4
_SIDE_LENGTHS = np.array([length for _, _, length in _SIDE_SEGMENTS])
_MIN_SEGMENT_COUNT = 6
# Projection shortens bones at will, so the limits for image coordinates are wider than for 3D.
_MAX_ASYMMETRY = {2: 1.0, 3: 0.42}
_MAX_VARIATION = {2: 0.45, 3: 0.25}
_MAX_TYPICAL_MISFIT = 0.22
_MAX_PLAUSIBLE_MISFIT = 0.35
_CLEAR_MISFIT_RATIO = 0.6


def _measure_segments(positions: FloatArray, columns: JointColumns) -> FloatArray:
    """Return lengths of shape (sampled frames, 2 sides, segments), NaN for an absent joint."""
    sample = sample_frames(positions)
    absent = np.full_like(sample[:, :1], np.nan)
    sample = np.concatenate([sample, absent], axis=1)
    indices = np.array(
        [
            [[columns.get(joint.format(side), (-1,))[0] for joint in segment[:2]] for segment in _SIDE_SEGMENTS]
            for side in SIDES
        ]
    )
    return np.linalg.norm(sample[:, indices[..., 0]] - sample[:, indices[..., 1]], axis=-1)


def compute_misfit(positions: FloatArray, names: Sequence[str]) -> float:
    """Measure how far named joints are from a human's proportions.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3 or 2)
    names : sequence of str

    Returns
    -------
    float
        The mean absolute log ratio of the segment lengths to an adult's, at the best scale: about 0.1 for a person
        and 0.5 for shuffled joints. Infinity if too few segments are observed.
    """
    lengths = compute_median(_measure_segments(positions, find_standard_joints(tuple(names))))
    ratios = (lengths / _SIDE_LENGTHS).ravel()
    ratios = ratios[~np.isnan(ratios)]
    if len(ratios) < _MIN_SEGMENT_COUNT or not (scale := np.median(ratios)) > 0:
        return np.inf
    log_ratios = np.log(np.clip(ratios / scale, 0.1, 10))
    return float(np.abs(log_ratios).mean())


def is_clearly_better(misfit: float, other_misfit: float) -> bool:
    """Return whether the reading with `misfit` should replace the one with `other_misfit`."""
    return other_misfit > _MAX_TYPICAL_MISFIT and misfit < min(
        _CLEAR_MISFIT_RATIO * other_misfit, _MAX_PLAUSIBLE_MISFIT
    )


def check_body(positions: FloatArray, columns: JointColumns) -> None:
    """Raise a ValueError if the left and right limbs are very unequal, or if bone lengths vary wildly.

    Neither test assumes human proportions. Keypoints with no recognised limbs pass.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3 or 2)
    columns : dict
        The indices of the standard joints.
    """
    dimensions = positions.shape[2]
    lengths = _measure_segments(positions, columns)[..., :_LIMB_BONE_COUNT]
    lengths[lengths == 0] = np.nan  # annotators park hidden joints at one point
    medians = compute_median(lengths)
    with np.errstate(invalid="ignore", divide="ignore"):
        asymmetries = np.abs(medians[0] - medians[1]) / medians.mean(axis=0)
        variations = compute_median(np.abs(lengths - medians)) / medians
    asymmetries = asymmetries[np.isfinite(asymmetries)]
    variations = variations[np.isfinite(variations)]
    # One pair of bones can be foreshortened or badly tracked throughout.
    if len(asymmetries) > 2 and asymmetries.mean() > _MAX_ASYMMETRY[dimensions]:
        problem = f"its left and right limbs differ in length by {asymmetries.mean():.0%}"
    elif len(variations) > 3 and variations.mean() > _MAX_VARIATION[dimensions]:
        problem = f"its bone lengths vary by {variations.mean():.0%} over time"
    else:
        return
    raise ValueError(
        f"does not hold a plausible body: {problem}. Check layout=, joints= and the order of the columns, "
        "or pass validate=False (--no-validate) if the file is right"
    )
