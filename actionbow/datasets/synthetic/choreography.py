"""Key poses for simulated versions of Berkeley MHAD's 11 actions.

A pose gives the direction of each bone of an actor who faces +z, with +y up and +x to the actor's left.
"""

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.datasets.mhad import ACTIONS

type Direction = tuple[float, float, float]
type Limb = tuple[Direction, Direction]

# Rows of a pose: the trunk, the shoulder line, two for each limb, and how high the feet are off the floor.
TRUNK, SHOULDER_LINE, LIMB_ROWS, LIFT = 0, 1, slice(2, 10), 10
POSE_SHAPE = (11, 3)

# Limbs are written for the left side, upper bone first.
_HANGING: Limb = ((0.15, -1, 0), (0.05, -1, 0.2))
_SWUNG_BACK: Limb = ((0.2, -1, -0.4), (0.1, -1, 0.1))
_SWUNG_FORWARD: Limb = ((0.3, -1, 0.2), (0.1, -0.6, 0.7))
_SIDEWAYS: Limb = ((1, -0.1, 0.1), (1, 0.3, 0.1))
_OVERHEAD: Limb = ((0.5, 1, 0.1), (-0.3, 1, 0.1))
_WAVE_OUT: Limb = ((1, 0.3, 0.2), (0.7, 1, 0.1))
_WAVE_IN: Limb = ((0.8, 0.6, 0.2), (-0.4, 1, 0.1))
_ON_HIP: Limb = ((0.6, -1, -0.3), (-0.6, -0.8, 0.4))
_GUARD: Limb = ((0.2, -1, 0.5), (-0.3, 0.8, 0.7))
_PUNCH: Limb = ((0, -0.1, 1), (-0.2, 0.1, 1))
_HANDS_APART: Limb = ((0.4, -1, 0.5), (0.3, 0.4, 1))
_HANDS_TOGETHER: Limb = ((0.1, -1, 0.6), (-0.7, 0.5, 1))
_COCKED: Limb = ((1, 0.2, -0.1), (0, 1, -0.4))
_RELEASE: Limb = ((0.3, 0.3, 1), (0, 0.5, 1))
_ON_LAP: Limb = ((0.15, -1, 0.15), (-0.1, -0.5, 1))
_STRAIGHT: Limb = ((0.05, -1, 0.02), (0.02, -1, -0.04))
_BENT: Limb = ((0.1, -1, 0.5), (0, -1, -0.45))
_APART: Limb = ((0.35, -1, 0.1), (0.3, -1, -0.1))
_HALF_SEATED: Limb = ((0.12, -0.6, 1), (0, -1, -0.3))
_SEATED: Limb = ((0.15, -0.08, 1), (0, -1, -0.1))


def _make_pose(
    arms: Limb = _HANGING,
    legs: Limb = _STRAIGHT,
    *,
    right_arm: Limb | None = None,
    lean: float = 0,
    twist: float = 0,
    lift: float = 0,
) -> FloatArray:
    mirror = np.array([-1, 1, 1])
    limbs = np.vstack([arms, mirror * (right_arm or arms), legs, mirror * legs])
    trunk = (0, np.cos(np.radians(lean)), np.sin(np.radians(lean)))
    shoulders = (np.cos(np.radians(twist)), 0, np.sin(np.radians(twist)))
    return np.vstack([trunk, shoulders, limbs / np.linalg.norm(limbs, axis=1, keepdims=True), (0, lift, 0)])


def make_key_poses(action: str, repeats: int) -> tuple[FloatArray, FloatArray]:
    """Return the times in seconds, of shape (keys,), and the poses, of shape (keys, 11, 3), of one performance.

    Parameters
    ----------
    action : str
        One of `mhad.ACTIONS`.
    repeats : int
        The number of cycles of a cyclic action.
    """
    stand, seated = _make_pose(), _make_pose(_ON_LAP, _SEATED, lean=3)
    crouch, guard = _make_pose(_SWUNG_BACK, _BENT, lean=15), _make_pose(_GUARD, _BENT, lean=5)
    halfway, flying = _make_pose(_SWUNG_FORWARD, _HALF_SEATED, lean=35), _make_pose(_SIDEWAYS, lift=0.1)
    sit, rise = [(0.7, halfway), (0.6, seated)], [(0.5, halfway), (0.7, stand)]
    # Each step is (seconds since the previous pose, pose). Cycles and scripts are in the order of `ACTIONS`.
    cycles = [
        [(0.35, crouch), (0.3, _make_pose(_SWUNG_FORWARD, lift=0.2))],
        [(0.3, flying), (0.25, _make_pose(_OVERHEAD, _APART)), (0.25, flying), (0.3, stand)],
        [(0.8, _make_pose(_ON_HIP, lean=65)), (0.8, _make_pose(_ON_HIP))],
        [
            (0.3, guard),
            (0.25, _make_pose(_GUARD, _BENT, right_arm=_PUNCH, twist=-20)),
            (0.3, guard),
            (0.25, _make_pose(_PUNCH, _BENT, right_arm=_GUARD, twist=20)),
        ],
        [(0.45, _make_pose(_WAVE_OUT)), (0.45, _make_pose(_WAVE_IN))],
        [(0.45, _make_pose(right_arm=_WAVE_OUT)), (0.45, _make_pose(right_arm=_WAVE_IN))],
        [(0.3, _make_pose(_HANDS_APART)), (0.25, _make_pose(_HANDS_TOGETHER))],
    ]
    throw = [(0.7, _make_pose(right_arm=_COCKED, twist=25)), (0.3, _make_pose(right_arm=_RELEASE, twist=-20, lean=12))]
    scripts = [
        *([(0, stand), *cycle * repeats, (0.5, stand)] for cycle in cycles),
        [(0, stand), *throw, (0.8, stand)],
        [(0, stand), *(sit + rise) * max(1, repeats - 1)],
        [(0, stand), (0.3, stand), *sit, (0.4, seated)],
        [(0, seated), (0.3, seated), *rise, (0.4, stand)],
    ]
    durations, poses = zip(*scripts[ACTIONS.index(action)], strict=True)
    return np.cumsum(durations), np.array(poses)
