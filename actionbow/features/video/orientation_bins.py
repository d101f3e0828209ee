"""The 80 orientation bins of 3D SIFT, and the division of a gradient among them.

Gradients have the components (right, up, later), which are (+x, −y, +t).
"""

from functools import cache
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.features.body import normalize_vectors

BIN_COUNT = 80
# The lookup table has this many steps from one axis to the next, which is accurate to a third of a degree.
# It is a multiple of 2 and 3, so that a gradient that is equidistant from two bins stays so.
_TABLE_STEPS = 240
_TABLE_SIDE = 2 * _TABLE_STEPS + 1
# The original program's order of the bins. It follows no rule, but it breaks ties.
_PROGRAM_ORDER = bytes.fromhex(
    "41424043 49484a4b 45444647 4d4e4c4f 00010203 04060507 21202223 25262427 090a080b 29282a2b "
    "15141617 35363437 0d0c0e0f 11121013 1a18191b 1e1d1c1f 2e2c2d2f 32313033 3a39383b 3e3c3d3f"
)
# One 16-byte record per gradient, so that a table lookup is one memory access.
_ASSIGNMENT_DTYPE = np.dtype([("weights", "f4", 3), ("bins", "u1", 3), ("is_ambiguous", "?")])

type BinAssignments = NDArray[Any]


@cache
def get_bin_directions() -> FloatArray:
    """Return the centres of an icosahedron's faces, each split in four, as unit vectors of shape (80, 3)."""
    golden_ratio = (1 + 5**0.5) / 2
    rectangle = [(a * golden_ratio, b, 0) for a, b in product((1, -1), repeat=2)]
    vertices = normalize_vectors(np.array([np.roll(corner, shift) for shift in range(3) for corner in rectangle]))
    centres = []
    for a, b, c in combinations(vertices, 3):
        is_face = min(a @ b, b @ c, c @ a) > 0.4  # adjacent vertices have the cosine 1/√5
        if is_face:
            ab, bc, ca = normalize_vectors(np.array([a + b, b + c, c + a]))
            centres += [a + ab + ca, b + bc + ab, c + ca + bc, ab + bc + ca]
    return normalize_vectors(np.array(centres))[list(_PROGRAM_ORDER)]


def assign_bins(gradients: FloatArray) -> BinAssignments:
    """Divide each gradient among its three nearest bins, in proportion to cosine²⁰.

    Parameters
    ----------
    gradients : array of shape (gradients, 3)

    Returns
    -------
    structured array of shape (gradients,)
        `bins` and `weights` have three values. `is_ambiguous` marks a fourth bin that is almost as near as the third.
    """
    cosines = normalize_vectors(gradients.astype(np.float64)) @ get_bin_directions().T
    cosines -= 1e-10 * np.arange(BIN_COUNT)  # the lower bin wins a tie
    rows = np.arange(len(gradients))
    nearest_bins, nearest_cosines = np.empty((len(rows), 4), np.intp), np.empty((len(rows), 4))
    for rank in range(4):
        bins = cosines.argmax(axis=1)
        nearest_bins[:, rank], nearest_cosines[:, rank] = bins, cosines[rows, bins]
        cosines[rows, bins] = -np.inf
    powers = nearest_cosines[:, :3] ** 20
    margins = nearest_cosines[:, 2] - nearest_cosines[:, 3]
    assignments = np.empty(len(rows), _ASSIGNMENT_DTYPE)
    assignments["bins"] = nearest_bins[:, :3]
    assignments["weights"] = powers / powers.sum(axis=1, keepdims=True)
    assignments["is_ambiguous"] = (margins > 1e-7) & (margins < 0.7 / _TABLE_STEPS)
    return assignments


def find_bins(gradients: FloatArray) -> BinAssignments:
    """Read the result of `assign_bins` from a table of directions, and call it only where the table is ambiguous.

    Parameters
    ----------
    gradients : array of shape (3, gradients)
        Integers from −510 to 510.
    """
    assignments = _get_lookup_table().take(_compute_table_indices(gradients))
    ambiguous = np.flatnonzero(assignments["is_ambiguous"])
    ambiguous_gradients = gradients[:, ambiguous].T
    # Most of them are repeats of a few short gradients.
    keys = ambiguous_gradients @ np.array([2.0**22, 2.0**11, 1.0])
    distinct_keys, key_indices = np.unique(keys, return_inverse=True)
    distinct_gradients = np.empty((len(distinct_keys), 3))
    distinct_gradients[key_indices] = ambiguous_gradients
    assignments.put(ambiguous, assign_bins(distinct_gradients).take(key_indices))
    return assignments


def _compute_table_indices(gradients: FloatArray) -> IntArray:
    """Project each gradient onto an octahedron, whose surface is indexed by (sign of later, right, up)."""
    right, up, later = gradients
    scales = _TABLE_STEPS / np.maximum(np.abs(right) + np.abs(up) + np.abs(later), 1)
    rows = np.sign(later) * _TABLE_SIDE + np.rint(right * scales)
    offsets = rows * _TABLE_SIDE + np.rint(up * scales)
    return (offsets + 3 * _TABLE_SIDE**2 // 2).astype(np.int32)


@cache
def _get_lookup_table() -> BinAssignments:
    centre = np.array([[1], [_TABLE_STEPS], [_TABLE_STEPS]])
    later_sign, right, up = np.indices((3, _TABLE_SIDE, _TABLE_SIDE)).reshape(3, -1) - centre
    later_length = _TABLE_STEPS - np.abs(right) - np.abs(up)
    # Rounding can change `later_length` by one.
    is_reachable = (later_length >= -1) & ((later_sign != 0) | (later_length <= 1))
    directions = np.column_stack([right, up, np.maximum(later_length, 0.25) * later_sign])[is_reachable]
    table = np.zeros(len(later_length), _ASSIGNMENT_DTYPE)
    table[is_reachable] = np.concatenate([assign_bins(batch) for batch in np.array_split(directions, 200)])
    return table
