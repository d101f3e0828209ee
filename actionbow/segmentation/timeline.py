"""Finding the actions in a long recording: score its windows, then decode the best timeline."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from actionbow._utils.arrays import LabelArray
from actionbow._utils.parallel import run_jobs
from actionbow.evaluation.segments import find_labels_at
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording, check_recordings
from actionbow.segmentation.decoding import decode_windows
from actionbow.segmentation.detector import ScoredWindows, WindowDetector
from actionbow.segmentation.frame_encoder import TILE_STEP
from actionbow.segmentation.proposer import CONTEXT_LENGTH
from actionbow.segmentation.segments import Segment, fill_gaps, merge_segments

if TYPE_CHECKING:
    from actionbow.models.action import ActionClassifier

# A skeleton is scored in sections of this many seconds, which bounds the memory and uses all cores.
_SECTION_LENGTH = 240 * TILE_STEP


def timeline(model: ActionClassifier, recording: Recording, *, merge: bool = False) -> list[Segment]:
    """Find the actions in a long recording, with one segment for each repetition of a training example.

    Intervals without a known action get no segment, unless every frame of the training recordings had a label.

    Parameters
    ----------
    model : ActionClassifier
        From `actionbow.train`, or fitted with `timeline=True`.
    recording : Motion or Video
    merge : bool
        Join consecutive segments of one label that are at most 1 s apart, such as the strides of a walk.

    Returns
    -------
    list of Segment
        Disjoint and in order of time, each with `start` and `end` in seconds on the recording's clock, `label` and
        `probability`.
    """
    detector = get_detector(model)
    check_recordings([recording])
    segments = detect_segments(model, recording)
    if detector.labels_every_frame_:
        segments = fill_gaps(segments, recording.start_time, recording.start_time + recording.duration)
    return merge_segments(segments) if merge or detector.merges_segments_ else segments


def compute_frame_labels(recording: Recording, segments: list[Segment]) -> LabelArray:
    """Return the label of each frame, or None outside all segments, as an object array of shape (frames,).

    Parameters
    ----------
    recording : Motion or Video
    segments : list of Segment
        On the recording's clock.
    """
    frame_count = round(recording.duration * recording.fps)
    frame_middles = recording.start_time + (np.arange(frame_count) + 0.5) / recording.fps
    return find_labels_at(segments, frame_middles)


def get_detector(model: ActionClassifier) -> WindowDetector:
    """Return the model's detector, or raise if it has none.

    Parameters
    ----------
    model : ActionClassifier
    """
    detector = getattr(model, "detector_", None)
    if detector is None:
        raise ValueError(
            "this model has not learnt timelines; create it with actionbow.train, which also takes a Dataset, "
            "or fit an ActionClassifier(timeline=True)"
        )
    return detector


def detect_segments(model: ActionClassifier, recording: Recording) -> list[Segment]:
    """Find disjoint segments on the recording's clock, without filling gaps or merging.

    Parameters
    ----------
    model : ActionClassifier
        With a detector.
    recording : Motion or Video
    """
    # A video is decoded in one pass.
    section_count = max(round(recording.duration / _SECTION_LENGTH), 1) if isinstance(recording, Motion) else 1
    boundaries = [index * _SECTION_LENGTH for index in range(section_count)] + [np.inf]
    jobs = [_make_section_job(model, recording, start, end) for start, end in pairwise(boundaries)]
    sections = run_jobs(_score_section, jobs, "Searching for actions", threads=True, n_jobs=model.n_jobs)
    windows, scores, probabilities = map(np.concatenate, zip(*sections, strict=True))

    detector = get_detector(model)
    rows, spans, class_indices = decode_windows(windows, scores - detector.threshold, detector.repetition_bonus)
    starts, ends = spans.clip(recording.start_time, recording.start_time + recording.duration).T
    columns = starts, ends, model.classes_[class_indices], probabilities[rows, class_indices]
    segments = map(Segment, *(column.tolist() for column in columns), strict=True)
    return [segment for segment in segments if segment.start < segment.end]


def _make_section_job(
    model: ActionClassifier, recording: Recording, start: float, end: float
) -> tuple[ActionClassifier, Recording, float, float]:
    """Cut out all that the windows which begin between `start` and `end` (seconds from the first frame) depend on."""
    if (start, end) == (0, np.inf):
        return model, recording, -np.inf, np.inf
    reach = (1 + CONTEXT_LENGTH) * get_detector(model).length_range[1]
    margin = TILE_STEP * np.ceil(reach / TILE_STEP + 1)  # the tiles keep their alignment
    limits = np.clip([start - margin, end + margin], 0, recording.duration)
    section = recording.between(*(recording.start_time + limits))
    section.name = recording.name
    return model, section, recording.start_time + start, recording.start_time + end


def _score_section(model: ActionClassifier, section: Recording, start: float, end: float) -> ScoredWindows:
    """Score the windows that begin between `start` and `end`. All times are on the recording's clock."""
    scored = get_detector(model).score_windows(section, model=model)
    scored = scored._replace(windows=scored.windows + section.start_time)
    rows = slice(*np.searchsorted(scored.windows[:, 0], (start, end)))
    return ScoredWindows(*(values[rows] for values in scored))
