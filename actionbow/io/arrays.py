"""Keypoints in NumPy files."""

import re
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.io.flat_rows import parse_flat_rows, split_confidence
from actionbow.io.keypoints import Keypoints
from actionbow.io.naming import compute_layout_misfits
from actionbow.io.options import MAX_BYTES, ReadOptions, check_size
from actionbow.recordings.layouts import LAYOUTS, get_layout_variants

# For each role: a pattern for its key, and the dtype kinds that it can have.
_ROLES = {
    "positions": (r"positions?(_?[23]d)?|keypoints?(_?[23]d)?|kpts|poses?|joints|landmarks|skeleton|data", "fiu"),
    "names": (r"(joint|keypoint|marker|landmark)(s|_?names)|names", "US"),
    "fps": (r"fps|(mocap_?)?frame_?rate|rate", "fiu"),
    "times": (r"t|times?(tamps?)?(_\w+)?", "fiu"),
    "confidences": (r"(keypoint_)?scores?|confidences?|conf|visibility", "fiub"),
}
_VALUE_COUNTS = (2, 3, 4)
_DAMAGE_ERRORS = (
    *(ValueError, EOFError, OSError, MemoryError, OverflowError, RuntimeError, SyntaxError, TypeError),
    *(TokenError, zipfile.BadZipFile, zlib.error),
)


def load_arrays(path: Path, limit: int = MAX_BYTES) -> dict[str, np.ndarray]:
    """Load the arrays of an .npy or .npz file. Pickles are rejected, and so is a file that claims more than it holds.

    Parameters
    ----------
    path : Path
    limit : int
        The largest unpacked size, in bytes.
    """
    try:
        if not zipfile.is_zipfile(path):
            return {"positions": np.lib.format.open_memmap(path, "r")}
        with np.load(path, allow_pickle=False) as archive:
            size = sum(member.file_size for member in archive.zip.infolist())
            if size <= limit:
                return {key: array for key, array in archive.items() if isinstance(array, np.ndarray)}
    except PermissionError:
        raise
    except _DAMAGE_ERRORS:
        raise ValueError(
            "is truncated, damaged or not a NumPy file of plain arrays (pickled objects could run code)"
        ) from None
    raise ValueError(f"unpacks to {size / 2**30:.1f} GB; the limit is {limit / 2**30:g} GB")


def read_arrays(path: Path, options: ReadOptions) -> Keypoints:
    """Read the positions of an .npy or .npz file, and any names, rate, times and confidences beside them."""
    arrays = load_arrays(path)
    key = _find_key(arrays, "positions", (3, 4, 5)) or _find_key(arrays, "positions", (2,))
    if key is None or not arrays[key].size:
        contents = ", ".join(f"{name} {array.shape}" for name, array in list(arrays.items())[:10])
        raise ValueError(f"should hold one array of positions, (frames, joints, 3 or 2), but holds: {contents}")
    values = arrays[key]
    check_size(values.size / 4, 1)
    names = arrays[key].astype(str).tolist() if (key := _find_key(arrays, "names", (1,))) else None
    scores = arrays[key] if (key := _find_key(arrays, "confidences", (values.ndim - 1,))) else None
    keypoints = parse_positions(values, options, len(names) if names else None, scores)
    if names is not None and len(names) != keypoints.positions.shape[1]:
        raise ValueError(f"names {len(names)} joints but holds {keypoints.positions.shape[1]}")
    keypoints.names = names
    if (key := _find_key(arrays, "fps", (0, 1))) and arrays[key].size == 1:
        keypoints.fps = float(arrays[key].item())
    if key := _find_key(arrays, "times", (1,)):
        frames = np.arange(len(keypoints.positions)) if keypoints.person_ids is None else keypoints.frames
        if frames is not None and len(arrays[key]) == frames.max() + 1:
            keypoints.times = arrays[key].astype(float)[frames.astype(int)]
            keypoints.time_heading = key
    return keypoints


def _find_key(arrays: dict[str, np.ndarray], role: str, ranks: tuple[int, ...]) -> str | None:
    """Return the one key that is named for `role`. Positions and names may also be the only array of their kind."""
    pattern, kinds = _ROLES[role]
    suitable = [key for key, array in arrays.items() if array.dtype.kind in kinds and array.ndim in ranks]
    named = [key for key in suitable if re.fullmatch(pattern, key, re.IGNORECASE)]
    keys = named or (suitable if role in ("positions", "names") else [])
    return keys[0] if len(keys) == 1 else None


def parse_positions(
    values: FloatArray, options: ReadOptions, joint_count: int | None = None, scores: FloatArray | None = None
) -> Keypoints:
    """Interpret an array of positions.

    Parameters
    ----------
    values : ndarray
        Flat rows, or (frames, joints, 2 to 4), perhaps with an axis of people or with its axes in another order.
    options : ReadOptions
    joint_count : int, optional
        If the file states it.
    scores : ndarray of shape values.shape[:-1], optional
    """
    if values.ndim == 2:
        return parse_flat_rows(np.array(values, float), options, joint_count)
    if scores is not None and scores.shape == values.shape[:-1] and values.shape[-1] < 4:
        values = np.concatenate([values, scores[..., None]], axis=-1)
    else:
        scores = None
    values = np.array(_move_axes(values, options, joint_count), float)
    frame_count, person_count = values.shape[:2]
    rows = values.reshape(-1, *values.shape[2:])
    positions, confidences = split_confidence(rows, options) if scores is None else (rows[..., :-1], rows[..., -1])
    keypoints = Keypoints(positions, confidences=confidences, has_named_axes=False)
    if person_count > 1:
        keypoints.frames = np.repeat(np.arange(frame_count, dtype=float), person_count)
        keypoints.person_ids = np.tile(np.arange(person_count).astype(str), frame_count)
    return keypoints


def _move_axes(values: FloatArray, options: ReadOptions, joint_count: int | None) -> FloatArray:
    """Return a view of shape (frames, people, joints, 2 to 4)."""
    shape = values.shape
    while values.ndim > 3 and 1 in values.shape:  # an axis of one batch or one person
        values = values.squeeze(values.shape.index(1))
    layouts = [options.layout] if options.layout else list(LAYOUTS)
    if values.ndim == 4 and values.shape[-1] in _VALUE_COUNTS:
        # Tools disagree on whether people or frames come first; there are fewer people.
        arrangements = [values.swapaxes(0, 1) if len(values) <= values.shape[1] else values]
        if len(values) in (2, 3) and values.shape[-1] == 2:  # (coordinates, frames, joints, people), as in ST-GCN
            arrangements.append(values.transpose(1, 3, 2, 0))
        return min(arrangements, key=lambda arranged: _compute_best_misfit(arranged, layouts))
    if values.ndim == 3 and values.shape[-1] in _VALUE_COUNTS:
        return values[:, None]
    joint_counts = {joint_count} if joint_count else {count for name in layouts for count in get_layout_variants(name)}
    value_axes = [axis for axis, length in enumerate(values.shape) if length in _VALUE_COUNTS]
    joint_axes = [axis for axis, length in enumerate(values.shape) if length in joint_counts and axis not in value_axes]
    if values.ndim == 3 and len(value_axes) == len(joint_axes) == 1:
        return np.moveaxis(values, (joint_axes[0], value_axes[0]), (1, 2))[:, None]
    raise ValueError(f"holds an array of shape {shape}; it should be (frames, joints, 3 or 2)")


def _compute_best_misfit(values: FloatArray, layouts: list[str]) -> float:
    """Return the first person's misfit under the best of `layouts`, for values (frames, people, joints, 2 to 4)."""
    sample = np.array(values[:: 1 + len(values) // 48, 0], float)
    sample[~np.isfinite(sample)] = np.nan
    # The last value may be a confidence.
    readings = (sample[..., :2], sample[..., :3])
    if not np.nan_to_num(np.ptp(sample[..., 0] - sample[..., 1], axis=1)).any() or not sample[..., 1].any():
        return np.inf  # all joints on one line
    numbers = list(range(sample.shape[1]))
    misfits = [misfit for reading in readings for misfit in compute_layout_misfits(reading, numbers, layouts).values()]
    return min(misfits, default=np.inf)
