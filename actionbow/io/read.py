"""Choosing the reader for a file."""

import re
from collections.abc import Generator, Iterable, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from actionbow._utils.arrays import LabelArray
from actionbow.io.arrays import read_arrays
from actionbow.io.assembly import build_motion
from actionbow.io.bvh import read_bvh
from actionbow.io.c3d_file import read_c3d
from actionbow.io.frame_directory import is_frame_directory, read_frame_directory
from actionbow.io.keypoints import Keypoints
from actionbow.io.ntu import read_ntu
from actionbow.io.options import MAX_BYTES, ReadOptions
from actionbow.io.pose_json import read_pose_json
from actionbow.io.table import read_table
from actionbow.io.takes import get_subject, split_takes
from actionbow.recordings.recording import Recording
from actionbow.recordings.video import Video

__all__ = [
    "SUFFIXES",
    "VIDEO_SUFFIXES",
    "LabelledRecording",
    "is_frame_directory",
    "is_recording_file",
    "read",
    "read_labelled",
    "should_use_processes",
]

VIDEO_SUFFIXES = (".avi", ".mp4", ".m4v", ".mov", ".webm", ".mkv", ".mpg", ".mpeg", ".wmv")
_KEYPOINT_READERS = {
    **dict.fromkeys((".csv", ".tsv", ".trc", ".txt", ".xlsx"), read_table),
    **dict.fromkeys((".npy", ".npz"), read_arrays),
    ".c3d": read_c3d,
    ".json": read_pose_json,
    ".skeleton": read_ntu,
}
SUFFIXES = (".bvh", *_KEYPOINT_READERS, *VIDEO_SUFFIXES)
# Notes and settings have these suffixes too, so the start of the file decides.
_CONTENT_SIGNS = {
    ".txt": re.compile(rb"(?:\d[.,]?\d*[ \t,;|]++-?){8}"),
    ".json": re.compile(rb'keypoints|keypoint_|"instances"|landmarks'),
}
_PARALLEL_BYTES, _BYTES_PER_OPENING = 200_000_000, 350_000


class LabelledRecording(NamedTuple):
    """A recording, the class of each of its frames ("" for none) if the file has labels, and its subject if named."""

    recording: Recording
    frame_labels: LabelArray | None = None
    subject: str | None = None


def read(
    path: str | PathLike[str],
    fps: float | None = None,
    layout: str | None = None,
    image_size: tuple[float, float] | None = None,
    *,
    joints: Mapping[str, str] | None = None,
    person: int | str | None = None,
    up: str | None = None,
    validate: bool = True,
    name: str | None = None,
) -> Recording:
    """Read a recording of keypoints or a video.

    Parameters
    ----------
    path : str or path-like
        BVH, TRC, C3D, a table (.csv, .tsv, .txt, .xlsx), .npy, .npz, the JSON of AlphaPose or MMPose, NTU's .skeleton,
        a video, or a directory with a file for each frame (OpenPose's JSON, or .npy).
    fps : float, optional
        Frames per second. It overrides the file's times, and is needed if the file has none.
    layout : str, optional
        Names for the joints of a file that only numbers them: "mediapipe", "holistic", "hand", "coco17", "movenet",
        "coco18", "body25", "body25b", "halpe26", "h36m", "smpl", "kinect1" or "kinect2".
    image_size : (width, height), optional
        In pixels, for a file that holds fractions of an image, as MediaPipe's do.
    joints : mapping, optional
        From a standard name, such as "left_wrist", to the file's name for that joint.
    person : int or str, optional
        Whom to take from a file with several people. "all" keeps everyone, with joints named "person1/left_wrist", ...
    up : {"y", "-y", "z", "-z", "x", "-x"}, optional
        The file's up axis, if the file does not settle it.
    validate : bool, default=True
        Whether to reject joints that do not form a plausible body.
    name : str, optional
        The name of the recording in messages. The default is `path`.

    Returns
    -------
    Motion or Video
        A `Motion` has y up, in the file's units.

    Raises
    ------
    ValueError
        If the file is damaged or ambiguous. The message names the file, the cause and every option that is missing.
    """
    path = Path(path)
    name = str(path) if name is None else name
    options = ReadOptions(fps, layout, image_size, joints, person, up, validate)
    with _add_name_to_errors(name):
        content = _parse_file(path, options, name)
        return build_motion(content, options, name)[0] if isinstance(content, Keypoints) else content


def read_labelled(path: str | PathLike[str], *, name: str | None = None, **options: Any) -> list[LabelledRecording]:
    """Read a recording with the labels of its frames, if it is a table with a label column.

    Parameters
    ----------
    path : str or path-like
    name : str, optional
    **options
        As in `read`.

    Returns
    -------
    list of LabelledRecording
        One for each take that is stacked in a labelled table. Any other file gives one, with no labels.
    """
    path = Path(path)
    name = str(path) if name is None else name
    read_options = ReadOptions(**options)
    with _add_name_to_errors(name):
        content = _parse_file(path, read_options, name)
        if not isinstance(content, Keypoints):
            return [LabelledRecording(content)]
        if content.labels is None:
            return [LabelledRecording(build_motion(content, read_options, name)[0])]
    takes = split_takes(content)
    recordings = []
    for number, take in enumerate(takes, start=1):
        take_name = f"{name} (take {number})" if len(takes) > 1 else name
        with _add_name_to_errors(take_name):
            recordings.append(LabelledRecording(*build_motion(take, read_options, take_name), get_subject(take)))
    return recordings


@contextmanager
def _add_name_to_errors(name: str) -> Generator[None]:
    """Start the message of any ValueError with `name`, once."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{name}: {str(error).removeprefix(f'{name}: ')}") from None


def _parse_file(path: Path, options: ReadOptions, name: str) -> Recording | Keypoints:
    if not path.exists():
        raise FileNotFoundError(f"{name}: does not exist")
    if path.is_dir():
        return read_frame_directory(path, options)
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(f"is not of a kind that can be read ({', '.join(SUFFIXES)}, or a directory of frames)")
    size = path.stat().st_size
    if size == 0:
        raise ValueError("is empty")
    if suffix in VIDEO_SUFFIXES:
        return Video(path, options.fps, name=name)
    if size > MAX_BYTES:
        raise ValueError(f"is {size / 2**30:.1f} GB; the limit for a skeleton file is 1 GB")
    return read_bvh(path, options, name) if suffix == ".bvh" else _KEYPOINT_READERS[suffix](path, options)


def is_recording_file(path: Path) -> bool:
    """Return whether `read` should be tried on a file: by its suffix and, for .txt and .json, by its first bytes."""
    suffix = path.suffix.lower()
    if suffix not in _CONTENT_SIGNS or not path.is_file():
        return suffix in SUFFIXES
    with path.open("rb") as file:
        start = file.read(1 << 16)
    has_axes = suffix == ".txt" and re.search(rb"(?i)(?<![a-z])x\W+y\W.*\s+\d", start[:1_000])
    return bool(has_axes or _CONTENT_SIGNS[suffix].search(start))


def should_use_processes(paths: Iterable[Path]) -> bool:
    """Return whether reading these takes longer than starting worker processes. Threads do not speed up parsing."""
    return sum(path.stat().st_size + _BYTES_PER_OPENING for path in paths if path.exists()) > _PARALLEL_BYTES
