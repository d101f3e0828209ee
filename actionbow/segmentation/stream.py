"""Finding actions in a live stream of frames, by repeating the offline search on the most recent seconds."""

from collections import deque
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from actionbow._utils.arrays import FloatArray
from actionbow.features.keypoints.body_parts import BodyParts
from actionbow.recordings.gaps import compute_max_gap_frames, fill_short_gaps
from actionbow.recordings.motion import Motion
from actionbow.segmentation.frame_encoder import TILE_STEP
from actionbow.segmentation.proposer import CONTEXT_LENGTH
from actionbow.segmentation.segments import Segment, fill_gaps, merge_segments
from actionbow.segmentation.timeline import detect_segments, get_detector

if TYPE_CHECKING:
    from actionbow.models.action import ActionClassifier

# A segment is final once this many seconds and its context have passed, and no better segment has replaced it.
_MIN_DELAY = 0.6
_MIN_SEARCH_INTERVAL, _SEARCHES_PER_LONGEST_WINDOW = 0.6, 8


class StreamClassifier:
    """Take one frame of keypoints at a time, and return each segment soon after it ends. Memory is constant.

    A segment is returned 0.6 s plus 30% of its length after its end, at the next search.

    Parameters
    ----------
    model : ActionClassifier
        A model of skeletons from `actionbow.train` or `actionbow.load_model`.
    joints : sequence of str
        The name of each row of a frame.
    fps : float
        Frames per second.
    start_time : float
        The time of the first frame, in seconds.
    aliases : mapping, optional
        See `Motion`.

    Attributes
    ----------
    search_interval : float
        The time between two searches, in seconds: 0.6, or more for a model of long actions.
    """

    def __init__(
        self,
        model: ActionClassifier,
        joints: Sequence[str],
        fps: float = 30.0,
        *,
        start_time: float = 0.0,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.model = model
        self._detector = get_detector(model)
        self._frame_shape = len(joints), model.feature_.rig_.dimensions if isinstance(model.feature_, BodyParts) else 3
        # Describing arbitrary positions reports unsuitable joints now, and not at the first search.
        positions = np.random.default_rng(0).normal(size=(8, *self._frame_shape))
        self._template = Motion(positions, joints, fps, start_time=start_time, aliases=aliases, name="the stream")
        model.feature_.describe(self._template)

        longest = self._detector.length_range[1]
        self.search_interval = max(_MIN_SEARCH_INTERVAL, longest / _SEARCHES_PER_LONGEST_WINDOW)
        self._frames_per_search = max(round(self.search_interval * fps), 1)
        self._margin = CONTEXT_LENGTH * longest
        buffer_length = longest + 2 * self._margin + _MIN_DELAY + self.search_interval + TILE_STEP
        self._frames: deque[FloatArray] = deque(maxlen=int(buffer_length * fps) + self._frames_per_search)
        self._frame_count = 0
        self._first_tile_time = self._template.start_time
        # The end of the last final segment, and of the last one returned. They differ only if every frame is labelled.
        self._final_time = self._returned_time = self._template.start_time
        # The start of the last final segment, which can support a repetition of it.
        self._context_time = self._template.start_time
        self._unreturned: list[Segment] = []

    @property
    def time(self) -> float:
        """The time at which the last frame ended, in seconds."""
        return self._template.start_time + self._frame_count / self._template.fps

    def update(self, positions: ArrayLike | None) -> list[Segment]:
        """Add the next frame, and return the segments that have become final.

        Parameters
        ----------
        positions : array of shape (joints, 3 or 2), or None
            With y up, in any unit. NaN marks a missing joint, and None a missing frame. As in a file, gaps of up to
            0.5 s are interpolated. An invalid frame raises a ValueError and is not added.
        """
        self._frames.append(self._check_frame(positions))
        self._frame_count += 1
        if self._frame_count % self._frames_per_search:
            return []
        segments = self._find_new_segments()
        final = list(takewhile(self._is_final, segments))
        return self._select_reportable_segments(final, provisional=segments[len(final) :])

    def flush(self) -> list[Segment]:
        """Return the remaining segments, as at the end of a file. Later frames continue on the same clock."""
        segments = self._select_reportable_segments(self._find_new_segments(), provisional=None)
        self._frames.clear()
        self._first_tile_time = self._context_time = self._final_time = self._returned_time = self.time
        return segments

    def _check_frame(self, positions: ArrayLike | None) -> FloatArray:
        if positions is None:
            return np.full(self._frame_shape, np.nan)
        try:
            frame = np.array(positions, np.float64)  # a copy, because a pose estimator may reuse its array
        except (TypeError, ValueError) as error:
            raise ValueError(f"positions must be numbers of shape {self._frame_shape} ({error})") from None
        if frame.shape != self._frame_shape:
            raise ValueError(f"positions.shape is {frame.shape}, expected {self._frame_shape}: (joints, coordinates)")
        if np.isinf(frame).any():
            raise ValueError("positions contains an infinite value; use NaN for a missing joint")
        if len(frame) > 1 and (frame == frame[0]).all():  # some trackers report zeros when they find nobody
            frame[:] = np.nan
        return frame

    def _find_new_segments(self) -> list[Segment]:
        """Return the segments in the buffer that follow the last final one."""
        if not self._frames:
            return []
        segments = []
        for segment in detect_segments(self.model, self._make_motion()):
            if (segment.start + segment.end) / 2 > self._final_time:
                segments.append(segment._replace(start=max(segment.start, self._final_time)))
        return segments

    def _make_motion(self) -> Motion:
        """Create a recording of the buffered frames that can still belong to a new segment or to its context."""
        fps = self._template.fps
        positions = np.array(self._frames)
        fill_short_gaps(positions, np.arange(len(positions), dtype=float), compute_max_gap_frames(fps) + 1)
        oldest_time = self.time - len(positions) / fps
        # Starting at a tile gives the same frame vectors as the offline search.
        oldest_tile = np.ceil((oldest_time - self._first_tile_time) / TILE_STEP - 1e-6)
        needed_tile = np.floor((self._context_time - self._margin - self._first_tile_time) / TILE_STEP)
        start_time = self._first_tile_time + max(oldest_tile, needed_tile) * TILE_STEP
        skipped_count = min(round((start_time - oldest_time) * fps), len(positions) - 1)
        motion = self._template.with_positions(positions[skipped_count:])
        motion.start_time = oldest_time + skipped_count / fps
        return motion

    def _is_final(self, segment: Segment) -> bool:
        return self.time - segment.end >= _MIN_DELAY + CONTEXT_LENGTH * (segment.end - segment.start)

    def _select_reportable_segments(self, final: list[Segment], provisional: list[Segment] | None) -> list[Segment]:
        """Return what can be reported of `final`. `provisional` is None at the end of the stream."""
        if final:
            self._context_time, self._final_time = final[-1][:2]
        if not self._detector.labels_every_frame_:
            return final
        # Without gaps, a segment ends where the next begins, so the last one waits.
        segments = fill_gaps(self._unreturned + final + (provisional or [])[:1], self._returned_time, self.time)
        if self._detector.merges_segments_:
            segments = merge_segments(segments)
        self._unreturned = []
        if segments and provisional is not None:
            last = segments.pop()
            if last.start < self._final_time:
                self._unreturned = [last._replace(end=self._final_time)]
        if segments:
            self._returned_time = segments[-1].end
        return segments
