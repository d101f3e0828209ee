"""Type aliases for arrays, and array operations that several packages use."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type FloatArray = NDArray[np.floating]
type IntArray = NDArray[np.integer]
type BoolArray = NDArray[np.bool]
# Labels and groups are strings or integers.
type LabelArray = NDArray[Any]
type RandomStateLike = int | np.random.RandomState | None


def resolve_seed(random_state: RandomStateLike) -> int | None:
    """Convert scikit-learn's `random_state` to a seed for `numpy.random.default_rng`.

    Parameters
    ----------
    random_state : int, RandomState or None
        A `RandomState` is advanced by one draw.
    """
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return random_state


def sample_items[T](items: Sequence[T], max_count: int) -> list[T]:
    """Draw a fixed pseudo-random subset, so that a periodic order of classes or subjects cannot bias it.

    Parameters
    ----------
    items : sequence
    max_count : int
        The size of the subset, if there are that many items. The items keep their order.
    """
    permutation = np.random.default_rng(0).permutation(len(items))
    indices = np.sort(permutation[:max_count])
    return [items[index] for index in indices.tolist()]


def normalize_histograms(counts: FloatArray | IntArray) -> FloatArray:
    """Divide counts by their sum along the last axis. An empty histogram stays zero.

    Parameters
    ----------
    counts : array of shape (..., bins)
    """
    totals = counts.sum(axis=-1, keepdims=True)
    return counts / np.maximum(totals, 1e-300)
