"""A compact store for a large training matrix."""

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray

_SCALE = 2**15 - 1


class QuantizedRows:
    """A matrix of values from −1 to 1 in 16-bit fixed point: half the memory of float32, and faster than float16.

    Rows are written and read as float32. `CalibratedRidgeClassifier.fit` accepts it in place of an array.

    Parameters
    ----------
    shape : (int, int)
    """

    def __init__(self, shape: tuple[int, int]) -> None:
        self.shape = shape
        self._values = np.empty(shape, np.int16)

    def __len__(self) -> int:
        return self.shape[0]

    def __setitem__(self, rows: slice, values: FloatArray) -> None:
        np.multiply(values, _SCALE, out=self._values[rows], casting="unsafe")

    def __getitem__(self, rows: slice | IntArray) -> FloatArray:
        indices = np.arange(len(self))[rows]
        values = np.empty((len(indices), self.shape[1]), np.float32)
        # Converting row by row needs no second copy of the block.
        for position, index in enumerate(indices):
            np.multiply(self._values[index], np.float32(1 / _SCALE), out=values[position])
        return values
