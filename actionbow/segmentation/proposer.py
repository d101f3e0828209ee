"""The detector's first step for skeletons: a cheap score for every window, from vectors that the windows share."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
lazy from sklearn.neural_network import MLPRegressor

from actionbow._utils.arrays import FloatArray, RandomStateLike, resolve_seed
from actionbow.recordings.gaps import interpolate_rows
from actionbow.segmentation.frame_encoder import FRAME_RATE

# The length of the context on either side of a window, relative to the window's.
CONTEXT_LENGTH = 0.3
# The boundaries of the context before, four stages and the context after, and the weights of those six parts.
_PART_BOUNDARIES = np.array([-CONTEXT_LENGTH, 0, 0.25, 0.5, 0.75, 1, 1 + CONTEXT_LENGTH])
_PART_WEIGHTS = np.array([1.4, 2, 2, 2, 2, 1.4], np.float32)
_LENGTH_BIN_COUNT, _LENGTH_BIN_WIDTH, _LENGTH_WEIGHT = 6, 0.4, 1.2
_WINDOWS_PER_BATCH = 256


def pool_windows(frames: FloatArray, windows: FloatArray, duration_range: Sequence[float]) -> FloatArray:
    """Describe each window by the mean frame of its stages and of its context, and by its length.

    Parameters
    ----------
    frames : array of shape (frames, values)
        From `FrameEncoder.transform`.
    windows : array of shape (windows, 2)
    duration_range : (float, float)
        The lengths of short and long training examples, in seconds.

    Returns
    -------
    float32 array of shape (windows, 6 * values + 6)
    """
    lengths = windows[:, 1:] - windows[:, :1]
    boundaries = (windows[:, :1] + lengths * _PART_BOUNDARIES) * FRAME_RATE
    boundaries = boundaries.clip(0, len(frames))
    # With cumulative sums, the cost of a part does not depend on its length.
    first, after = int(boundaries.min()), int(np.ceil(boundaries.max()))
    cumulative_sums = np.cumulative_sum(frames[first:after], axis=0, include_initial=True)
    sums = np.diff(interpolate_rows(cumulative_sums, boundaries - first), axis=1)
    frame_counts = np.diff(boundaries).clip(min=0.5).astype(np.float32)
    # Each part gets about unit length. One that lies in a gap or beyond the recording stays zero.
    norms = np.sqrt(np.vecdot(sums, sums) + 0.02 * frame_counts**2)
    sums *= (_PART_WEIGHTS / norms)[:, :, None]

    bin_centres = np.linspace(np.log(duration_range[0]), np.log(duration_range[1]), _LENGTH_BIN_COUNT)
    bin_offsets = (np.log(lengths) - bin_centres) / _LENGTH_BIN_WIDTH
    length_bins = _LENGTH_WEIGHT * np.exp(-0.5 * bin_offsets**2)
    return np.hstack([sums.reshape(len(windows), -1), length_bins], dtype=np.float32)


class WindowProposer(BaseEstimator):
    """A network with one hidden layer, from `pool_windows` to a window's overlap with an action of each class.

    It keeps only the weights of scikit-learn's `MLPRegressor`, so that a model file can store it as arrays.

    Parameters
    ----------
    n_hidden : int
        The width of the hidden layer.
    n_epochs : int
    random_state : int, RandomState or None

    Attributes
    ----------
    mean_ : array of shape (values,)
    weights_, biases_ : lists of two arrays
    """

    def __init__(self, n_hidden: int = 128, n_epochs: int = 8, random_state: RandomStateLike = 0) -> None:
        self.n_hidden = n_hidden
        self.n_epochs = n_epochs
        self.random_state = random_state

    def fit(self, X: FloatArray, y: FloatArray) -> Self:
        """Fit the network.

        Parameters
        ----------
        X : float32 array of shape (windows, values)
            From `pool_windows`.
        y : float32 array of shape (windows, classes)
            From 0 to 1.
        """
        self.mean_ = X.mean(axis=0)
        centred = X - self.mean_
        network = MLPRegressor(
            hidden_layer_sizes=(max(self.n_hidden, 2 * y.shape[1]),),
            alpha=0.05,
            batch_size=min(128, len(X)),
            learning_rate_init=0.002,
            random_state=np.random.RandomState(resolve_seed(self.random_state)),
        )
        for _ in range(self.n_epochs):
            network.partial_fit(centred, y)
        self.weights_, self.biases_ = network.coefs_, network.intercepts_
        return self

    def score_windows(self, frames: FloatArray, windows: FloatArray, duration_range: Sequence[float]) -> FloatArray:
        """Estimate each window's overlap with an action of each class, of shape (windows, classes).

        Parameters
        ----------
        frames, windows, duration_range
            See `pool_windows`.
        """
        scores = np.empty((len(windows), len(self.biases_[1])), np.float32)
        for first in range(0, len(windows), _WINDOWS_PER_BATCH):
            batch = slice(first, first + _WINDOWS_PER_BATCH)
            inputs = pool_windows(frames, windows[batch], duration_range) - self.mean_
            hidden = np.maximum(inputs @ self.weights_[0] + self.biases_[0], 0)
            scores[batch] = hidden @ self.weights_[1] + self.biases_[1]
        return scores
