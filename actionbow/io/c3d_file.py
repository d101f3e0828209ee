"""C3D motion capture files."""

import re
import warnings
from pathlib import Path
from typing import BinaryIO

import numpy as np
lazy import c3d

from actionbow._utils.arrays import FloatArray
from actionbow.io.keypoints import Keypoints
from actionbow.io.options import ReadOptions, check_size

# Vicon stores a model's outputs as if they were markers, and lists them under these names.
_NOT_MARKERS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")
_BLOCK_BYTES = 512
_MAX_HEADER_FRAME = 2**16 - 1


def read_c3d(path: Path, options: ReadOptions) -> Keypoints:
    """Read the markers, the rate, the first frame and the declared up axis. `options` is unused."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            reader = _open_reader(file, path.stat().st_size)
            point_count, frame_count = int(reader.point_used), reader.last_frame - reader.first_frame + 1
            labels = [label for part in ("", 2, 3, 4) for label in _get_strings(reader, f"LABELS{part}")][:point_count]
            outputs = {label for key in _NOT_MARKERS for label in _get_strings(reader, key)}
            screen_up = "".join(_get_strings(reader, "Y_SCREEN")).lower()
            fps = float(reader.point_rate)
            is_complete = _count_stored_frames(reader, path.stat().st_size) >= frame_count - 1
        except Exception as error:  # the library raises whatever a damaged field leads to
            raise ValueError(f"is damaged or not a C3D file ({error})") from None
        if not point_count:
            raise ValueError("holds no markers (POINT:USED is 0)")
        if not is_complete or frame_count < 1:
            raise ValueError(
                f"declares {frame_count} frames of {point_count} markers but holds fewer; is it truncated?"
            )
        check_size(frame_count, point_count)
        points = _read_points(reader)

    labels = labels or [str(index) for index in range(point_count)]
    columns = {label: labels.index(label) for label in labels if label and label not in outputs}
    columns = {label: column for label, column in columns.items() if not label.startswith("*")} or columns  # unlabelled
    points = points[:, list(columns.values())]
    return Keypoints(
        np.where(points[..., 3:] < 0, np.nan, points[..., :3]),
        list(columns),
        frames=reader.first_frame + np.arange(len(points), dtype=float),
        fps=fps or None,
        frame_origin=1,
        up=screen_up.removeprefix("+") if re.fullmatch("[+-]?[xyz]", screen_up) else None,
        default_up="z",
    )


def _open_reader(file: BinaryIO, file_size: int) -> c3d.Reader:
    class LongFileReader(c3d.Reader):
        """The header counts frames in 16 bits. Where it is saturated, the size of the file gives their number."""

        @property
        def first_frame(self) -> int:
            return int(super().first_frame)

        @property
        def last_frame(self) -> int:
            declared = int(super().last_frame)
            if declared != _MAX_HEADER_FRAME:
                return declared
            return max(declared, self.first_frame + _count_stored_frames(self, file_size) - 1)

    return LongFileReader(file)


def _count_stored_frames(reader: c3d.Reader, file_size: int) -> int:
    word_bytes = 4 if reader.point_scale < 0 else 2
    word_count = 4 * int(reader.point_used) + int(reader.analog_used) * int(reader.analog_per_frame)
    data_bytes = file_size - (int(reader.header.data_block) - 1) * _BLOCK_BYTES
    return data_bytes // max(word_bytes * word_count, 1)


def _read_points(reader: c3d.Reader) -> FloatArray:
    """Return (frames, points, 4): x, y, z and a residual that is negative for a missing point."""
    try:
        frames = [points[:, :4].copy() for _, points, _ in reader.read_frames(copy=False)]
    except Exception as error:
        raise ValueError(f"is damaged or not a C3D file ({error})") from None
    # Zeros that pad the last block are no frames.
    while reader.first_frame + len(frames) - 1 > _MAX_HEADER_FRAME and not frames[-1].any():
        frames.pop()
    if not frames:
        raise ValueError("has no frames; is it truncated?")
    return np.array(frames)


def _get_strings(reader: c3d.Reader, key: str) -> list[str]:
    parameter = reader.get(f"POINT:{key}")
    return [] if parameter is None else [str(text).strip(" \0") for text in np.ravel(parameter.string_array)]
