"""Which changes to a recording each feature is invariant to."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from actionbow.features.base import FRAME_RATE
from actionbow.features.catalogue import SKELETON_FEATURES, make_feature
from actionbow.features.descriptors import Descriptors
from actionbow.recordings.motion import Motion

_CHANGES: dict[str, Callable[[Motion], Motion]] = {
    "other units": lambda motion: motion.with_positions(motion.positions / 25.4),
    "other position": lambda motion: motion.with_positions(
        motion.positions + 3 * float(np.nanmax(abs(motion.positions)))
    ),
    "480 Hz": lambda motion: motion.resampled(480),
    "turned 90°": lambda motion: motion.turned(90),
}


def measure_invariance(motions: Sequence[Motion], features: Iterable[str] = SKELETON_FEATURES) -> pd.DataFrame:
    """Measure the root mean square shift of the descriptors under each change, in percent of their spread.

    Parameters
    ----------
    motions : sequence of Motion
    features : iterable of str

    Returns
    -------
    DataFrame
        A row per feature and a column per change.
    """
    changed_motions = {name: [change(motion) for motion in motions] for name, change in _CHANGES.items()}
    rows = {}
    for name in features:
        feature = make_feature(name)
        originals = feature.transform(motions)
        total_squares = len(originals.times) * originals.vectors.var(axis=0, dtype=float).sum()
        squared_shifts = [
            sum(map(_sum_squared_shifts, originals, feature.transform(changed), strict=True))
            for changed in changed_motions.values()
        ]
        rows[name] = 100 * np.sqrt(np.array(squared_shifts) / max(total_squares, 1e-30))
    return pd.DataFrame.from_dict(rows, orient="index", columns=list(_CHANGES)).rename_axis("feature")


def _sum_squared_shifts(original: Descriptors, changed: Descriptors) -> float:
    # Resampling can lose a frame beside a gap.
    original_frames, changed_frames = (np.rint(FRAME_RATE * version.times) for version in (original, changed))
    _, original_rows, changed_rows = np.intersect1d(original_frames, changed_frames, return_indices=True)
    return float(np.square(changed.vectors[changed_rows] - original.vectors[original_rows]).sum())
