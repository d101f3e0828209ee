"""A directory that is one recording, with a file for each frame: OpenPose's JSON, or .npy."""

import re
from pathlib import Path

import numpy as np

from actionbow._utils.arrays import FloatArray
from actionbow.io.arrays import load_arrays, parse_positions
from actionbow.io.keypoints import Keypoints
from actionbow.io.options import ReadOptions, check_size
from actionbow.io.pose_json import read_openpose_frames

_FRAME_FILE = re.compile(r"(?!\.)(?P<clip>.*?)(?P<frame>\d{1,15})(?:_keypoints)?\.(?P<suffix>json|npy)", re.IGNORECASE)


def _match_frame_files(directory: Path) -> dict[Path, re.Match[str]]:
    """Return the numbered files with the most frequent suffix."""
    matches = {path: match for path in sorted(directory.iterdir()) if (match := _FRAME_FILE.fullmatch(path.name))}
    by_suffix = (
        {path: match for path, match in matches.items() if match["suffix"].lower() == suffix}
        for suffix in ("json", "npy")
    )
    return max(by_suffix, key=len)


def _load_frame(path: Path) -> FloatArray:
    """Return one frame as a flat row or as (joints, values). Raise if the file holds anything else."""
    try:
        values = np.squeeze(next(iter(load_arrays(path).values()), np.empty(0)))
    except ValueError as error:
        raise ValueError(f"holds {path.name}, which {error}") from None
    is_frame = values.ndim == 1 or (values.ndim == 2 and values.shape[1] in (2, 3, 4))
    if not is_frame or values.dtype.kind not in "fiu":
        raise ValueError(f"holds {path.name}, which is not one frame of numbers: its shape is {values.shape}")
    return np.array(values, float)


def is_frame_directory(path: Path) -> bool:
    """Return whether `path` is a directory of frames, as opposed to one of recordings with numbered names."""
    files = list(_match_frame_files(path)) if path.is_dir() else []
    if len(files) < 2:
        return False
    # One damaged file must not change the answer.
    return any(map(_is_frame_file, files[:3]))


def _is_frame_file(path: Path) -> bool:
    if path.suffix.lower() == ".json":
        with path.open("rb") as file:
            return bool(re.match(rb'[^\[]*"people"', file.read(1_000)))
    try:
        _load_frame(path)
    except ValueError:
        return False
    return True


def read_frame_directory(directory: Path, options: ReadOptions) -> Keypoints:
    """Read the frames in the order of the numbers in their names."""
    matches = _match_frame_files(directory)
    if not matches:
        raise ValueError("is a directory with no file for each frame (clip_000000000000_keypoints.json, or 0.npy)")
    clips = sorted({match["clip"] for match in matches.values()})
    if len(clips) > 1:
        raise ValueError(f"mixes {len(clips)} recordings ({clips[0]!r}, {clips[1]!r}); give each its own directory")
    paths = dict(sorted((int(match["frame"]), path) for path, match in matches.items()))
    if next(iter(matches)).suffix.lower() == ".json":
        return read_openpose_frames(paths)
    frames = []
    for path in paths.values():
        frames.append(_load_frame(path))
        check_size(len(paths), frames[-1].size // 4)
        if frames[-1].shape != frames[0].shape:
            raise ValueError(f"holds {path.name} of shape {frames[-1].shape} after frames of shape {frames[0].shape}")
    keypoints = parse_positions(np.stack(frames), options)
    keypoints.frames = np.array(list(paths), float)
    return keypoints
