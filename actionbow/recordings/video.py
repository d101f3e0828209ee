"""Grey frames over time, decoded when they are needed and never all at once."""

import copy
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import dropwhile, islice, repeat
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import av
lazy import cv2
lazy from av.container import InputContainer
lazy from av.stream import Disposition
lazy from av.video.stream import VideoStream

from actionbow._utils.arrays import FloatArray
from actionbow.recordings.clock import check_fps, check_start_time, clip_interval

MAX_PIXELS = 8192 * 8192
MAX_SECONDS = 12 * 3600
MAX_FRAMES = 3_000_000


class _Orientation(NamedTuple):
    """How a stored frame is displayed: an optional transposition, then a direction (1 or -1) along each axis."""

    is_transposed: bool = False
    row_step: int = 1
    column_step: int = 1


class Video:
    """A video file, rotated and mirrored as a player displays it.

    Parameters
    ----------
    path : str or path-like
    fps : float, optional
        Frames per second. It overrides the file's timestamps and keeps its frames.
    start_time : float, default=0
        The time of the first frame, in seconds.
    name : str, optional
        The name of this recording in error messages. The default is `path`.

    Attributes
    ----------
    shape : (height, width)
    fps : float
        The mean rate, from the frames' timestamps: headers often misstate the rate and the length.
    duration : float
        In seconds.
    """

    # The index of the first frame in the file, if this is an interval of it.
    _first: int | None = None
    _orientation = _Orientation()

    def __init__(
        self, path: str | PathLike[str], fps: float | None = None, *, start_time: float = 0.0, name: str | None = None
    ) -> None:
        self.name = str(path) if name is None else name
        self.start_time = check_start_time(start_time, self.name)
        self._source: Path | NDArray[np.uint8] = Path(path).absolute()
        with self._open_stream() as (container, stream):
            if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
                raise ValueError(f"{self.name}: has frames of more than 8192 × 8192 pixels")
            self._timestamps = self._read_timestamps(container, stream)
            header_fps = stream.guessed_rate
            times = (self._timestamps - self._timestamps[0]) * float(stream.time_base or 0)
        if fps is None and times[-1] > 0:
            self._set_times(times, (len(times) - 1) / times[-1])
        else:
            fps = check_fps(float(header_fps) if fps is None and header_fps else fps, self.name)
            self._set_times(np.arange(len(times)) / fps, fps)
        with self._open_stream() as (container, stream):
            first_frame = next(container.decode(stream), None)
            if first_frame is None:
                raise ValueError(f"{self.name}: holds no frame that can be decoded; is it corrupt?")
            self._orientation = _read_orientation(first_frame)
            height, width = first_frame.height, round(first_frame.width * (stream.sample_aspect_ratio or 1))
        self.shape = (width, height) if self._orientation.is_transposed else (height, width)

    @classmethod
    def from_frames(cls, frames: ArrayLike, fps: float, name: str = "the video", *, start_time: float = 0.0) -> Self:
        """Create a video from frames in memory.

        Parameters
        ----------
        frames : array-like of shape (time, y, x)
            Grey, uint8.
        fps : float
            Frames per second.
        name : str
            The name of this recording in error messages.
        start_time : float, default=0
            The time of the first frame, in seconds.
        """
        frames = check_frames(frames)
        video = cls.__new__(cls)
        video.name = name
        video.start_time = check_start_time(start_time, name)
        video._source = frames
        video.shape = frames.shape[1:]
        video._set_times(np.arange(len(frames)) / check_fps(fps, name), fps)
        return video

    def _set_times(self, times: FloatArray, fps: float) -> None:
        self._times = times
        self.fps = float(fps)
        self.duration = float(times[-1]) + 1 / self.fps
        if self.duration > MAX_SECONDS:
            raise ValueError(f"{self.name}: lasts {self.duration / 3600:.0f} hours; the limit is {MAX_SECONDS // 3600}")

    @contextmanager
    def _open_stream(self) -> Generator[tuple[InputContainer, VideoStream]]:
        try:
            # A file object, so that FFmpeg cannot take the name for a URL; and no playlists of other sources.
            with (
                Path(str(self._source)).open("rb") as file,
                av.open(file, "r", options={"protocol_whitelist": "none"}) as container,
            ):
                cover = Disposition.attached_pic
                streams = [stream for stream in container.streams.video if not stream.disposition & cover]
                if not streams or streams[0].codec_context is None:
                    raise ValueError(f"{self.name}: has no video that can be decoded (is it audio only?)")
                yield container, streams[0]
        except av.FFmpegError as error:
            raise ValueError(f"{self.name}: is corrupt, truncated or not a video ({error.strerror})") from None

    def _read_timestamps(self, container: InputContainer, stream: VideoStream) -> NDArray[np.int64]:
        timestamps: list[int] = []
        for packet in container.demux(stream):
            if packet.is_corrupt:
                raise ValueError(f"{self.name}: is corrupt or truncated after {len(timestamps)} frames")
            if packet.size and not packet.is_discard:
                # AVI stores no presentation times, only each packet's index in the file.
                has_pts = container.format.name != "avi" and packet.pts is not None
                timestamps.append((packet.pts if has_pts else packet.dts) or 0)
            if len(timestamps) > MAX_FRAMES:
                raise ValueError(f"{self.name}: has more than {MAX_FRAMES:,} frames")
        if not timestamps:
            raise ValueError(f"{self.name}: holds no frames; is it truncated?")
        return np.sort(timestamps)

    def __len__(self) -> int:
        """Return the number of frames, counted by decoding them."""
        return sum(1 for _ in self._decode_frames())

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"Video({self.name!r}, {self.shape[1]}×{self.shape[0]}, {self.duration:.1f} s, {self.fps:.4g} Hz)"

    def _decode_frames(self) -> Iterator[av.VideoFrame | NDArray[np.uint8]]:
        if isinstance(self._source, np.ndarray):
            yield from self._source
            return
        with self._open_stream() as (container, stream):
            first = self._first
            frames = container.decode(stream) if first is None else self._decode_from(container, stream, first)
            for index, frame in enumerate(frames):
                if frame.is_corrupt:
                    raise ValueError(f"{self.name}: is corrupt at frame {index}")
                yield frame

    def _decode_from(self, container: InputContainer, stream: VideoStream, first: int) -> Iterator[av.VideoFrame]:
        # Some containers seek past the requested timestamp, so request one that is two seconds earlier.
        seek_index = first - int(2 * self.fps)
        if seek_index <= 0:
            return islice(container.decode(stream), first, first + len(self._times))
        container.seek(int(self._timestamps[seek_index]), stream=stream)
        first_timestamp = self._timestamps[first]
        frames = dropwhile(lambda frame: (frame.pts or frame.dts or 0) < first_timestamp, container.decode(stream))
        return islice(frames, len(self._times))

    def between(self, start: float, end: float) -> Self:
        """Return the frames of a time interval, on the same clock.

        Parameters
        ----------
        start, end : float
            Seconds on the recording's clock, which begins at `start_time`. `end` is exclusive.
        """
        offsets = np.array(clip_interval(start, end, self.start_time, self.duration, self.name))
        first, stop = np.searchsorted(self._times, offsets - 0.5 / self.fps).tolist()
        first = min(first, len(self._times) - 1)
        frames = slice(first, max(stop, first + 1))
        result = copy.copy(self)
        result.name = f"{self.name} ({start:.2f}-{end:.2f} s)"
        result.start_time = self.start_time + float(self._times[first])
        result._set_times(self._times[frames] - self._times[first], self.fps)
        if isinstance(self._source, np.ndarray):
            result._source = self._source[frames]
        else:
            result._first = (self._first or 0) + first
        return result

    def frames(self, fps: float | None = None, size: tuple[int, int] | None = None) -> Iterator[NDArray[np.uint8]]:
        """Decode the frames one at a time.

        Parameters
        ----------
        fps : float, optional
            Yield the nearest frame at each tick of this constant rate. The default is every frame once.
        size : (height, width), optional
            Resize to this many pixels. The default is `shape`.

        Yields
        ------
        ndarray of shape (height, width)
            Grey, uint8.
        """
        height, width = size or self.shape
        repeat_counts = np.ones(len(self._times), int)
        if fps is not None:
            ticks = np.arange(int(self._times[-1] * fps + 1.5)) / fps
            midpoints = (self._times[1:] + self._times[:-1]) / 2
            repeat_counts = np.bincount(np.searchsorted(midpoints + 1e-6, ticks))
        is_transposed, row_step, column_step = self._orientation
        for frame, repeat_count in zip(self._decode_frames(), repeat_counts.tolist(), strict=False):
            if not repeat_count:
                continue
            grey = frame if isinstance(frame, np.ndarray) else frame.to_ndarray(format="gray")
            grey = grey.T if is_transposed else grey
            grey = np.ascontiguousarray(grey[::row_step, ::column_step])
            if grey.shape != (height, width):
                method = cv2.INTER_AREA if height < len(grey) else cv2.INTER_LINEAR
                grey = cv2.resize(grey, (width, height), interpolation=method)
            yield from repeat(grey.astype(np.uint8, copy=False), repeat_count)


def _read_orientation(frame: av.VideoFrame) -> _Orientation:
    """Read the display matrix. `frame.rotation` is not enough: it reports a mirror image as a half turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return _Orientation()
    # A stored pixel (x, y) is displayed at (x, y) @ [[x_to_x, x_to_y], [y_to_x, y_to_y]].
    (x_to_x, x_to_y), (y_to_x, y_to_y) = np.frombuffer(bytes(matrix), np.int32).reshape(3, 3)[:2, :2].tolist()
    is_transposed = abs(x_to_y) > abs(x_to_x)
    row_scale, column_scale = (x_to_y, y_to_x) if is_transposed else (y_to_y, x_to_x)
    return _Orientation(is_transposed, -1 if row_scale < 0 else 1, -1 if column_scale < 0 else 1)


def check_frames(frames: ArrayLike) -> NDArray[np.uint8]:
    """Return `frames` as an array, or raise unless they are grey uint8 of shape (time, y, x)."""
    frames = np.asarray(frames)
    if frames.ndim != 3 or frames.dtype != np.uint8 or not frames.size:
        raise ValueError(f"frames must be grey uint8 of shape (time, y, x), not {frames.dtype} of shape {frames.shape}")
    return frames
