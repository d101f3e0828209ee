"""MATLAB files that hold one array, as the public skeleton datasets do."""

import zlib
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError


def read_matlab_array(path: Path) -> np.ndarray:
    """Return the only array of a MATLAB file, or raise a ValueError that names `path`."""
    try:
        arrays = [value for name, value in loadmat(path).items() if not name.startswith("__")]
    except (MatReadError, OSError, ValueError, TypeError, IndexError, NotImplementedError, zlib.error) as error:
        raise ValueError(f"{path}: is not a readable MATLAB file ({error}); is it truncated?") from None
    if len(arrays) != 1:
        raise ValueError(f"{path}: should hold one array, but holds {len(arrays)}")
    return np.asarray(arrays[0])
