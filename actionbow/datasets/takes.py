"""Reading the listed files, and cutting them into labelled examples."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

lazy from joblib.externals.loky import get_reusable_executor

from actionbow._utils.parallel import run_jobs
from actionbow._utils.progress import track_progress
from actionbow.datasets.dataset import Origin
from actionbow.datasets.entries import Entry, Interval, Split, normalize_text
from actionbow.datasets.problems import Problem, raise_for_problems
from actionbow.datasets.subjects import normalize_subject
from actionbow.io.read import LabelledRecording, read_labelled, should_use_processes
from actionbow.recordings.clock import clip_interval
from actionbow.recordings.recording import Recording

# A file contains one take, unless it is a table of several takes, one below the other.
type Takes = dict[Path, list[LabelledRecording]]


class Example(NamedTuple):
    """A labelled `recording`, from the file `path`. `origin` is None if it is a whole take."""

    recording: Recording
    label: str
    subject: str | None
    split: Split | None
    origin: Origin | None
    path: Path

    @property
    def take(self) -> Recording:
        """The whole recording that contains the example."""
        return self.origin.recording if self.origin else self.recording


def read_takes(source: Path | str, entries: Sequence[Entry], options: dict[str, Any]) -> Takes:
    """Read each listed file once, or raise one error for all files that cannot be read.

    Parameters
    ----------
    source : Path or str
        The dataset, for the error message.
    entries : sequence of Entry
    options : dict
        The options of `actionbow.read`.
    """
    paths = list(dict.fromkeys(entry.path for entry in entries))
    # Worker processes have their own working directory.
    jobs = [(path.absolute(), str(path), options) for path in paths]
    if should_use_processes(paths):
        results = run_jobs(_read_file, jobs, "Reading")
        # joblib would keep its idle workers, of about 140 MB each, while the model trains.
        get_reusable_executor(reuse=True).shutdown()
    else:
        results = [_read_file(*job) for job in track_progress(jobs, "Reading")]
    raise_for_problems(source, [result for result in results if isinstance(result, Problem)])
    return {path: result for path, result in zip(paths, results, strict=True) if not isinstance(result, Problem)}


def _read_file(path: Path, name: str, options: dict[str, Any]) -> list[LabelledRecording] | Problem:
    try:
        return read_labelled(path, name=name, **options)
    except (OSError, ValueError) as error:
        return Problem(name, str(error))


def make_examples(source: Path, entries: Sequence[Entry], takes: Takes) -> list[Example]:
    """Make the examples of all entries, or raise one error for all entries that do not fit their files.

    Parameters
    ----------
    source : Path
        The dataset, for the error message.
    entries : sequence of Entry
    takes : dict
        From `read_takes`.
    """
    examples, problems = [], []
    for entry in entries:
        try:
            examples += _iter_examples(entry, takes[entry.path])
        except ValueError as error:
            problems.append(Problem(str(entry.path), str(error)))
    raise_for_problems(source, problems)
    return examples


def _iter_examples(entry: Entry, takes: list[LabelledRecording]) -> Iterator[Example]:
    if entry.interval and len(takes) > 1:
        raise ValueError(f"{entry.path}: contains {len(takes)} takes, so a time interval is ambiguous")
    for take in takes:
        subject = entry.subject or normalize_subject(take.subject or "")
        labelled_intervals = [(entry.label, entry.interval)] if entry.label else _find_label_runs(take)
        for label, interval in labelled_intervals:
            origin = interval and _locate_interval(take.recording, interval)
            recording = take.recording.between(origin.start, origin.end) if origin else take.recording
            yield Example(recording, label, subject, entry.split, origin, entry.path)


def _find_label_runs(take: LabelledRecording) -> list[tuple[str, Interval | None]]:
    """Return each run of a label, without an interval if it spans the take."""
    recording = take.recording
    if take.frame_labels is None:
        raise ValueError(
            f"{recording.name}: has no label column. A dataset is a directory with a subdirectory for each class, "
            "a manifest with the columns file and label, or tables of keypoints with a column called label"
        )
    runs: list[tuple[str, Interval | None]] = []
    start_index = 0
    for _, run in groupby(map(normalize_text, take.frame_labels), key=str.casefold):
        labels = list(run)
        end_index = start_index + len(labels)
        start, end = (recording.start_time + index / recording.fps for index in (start_index, end_index))
        if labels[0]:
            runs.append((labels[0], None if len(labels) == len(recording) else Interval(start, end)))
        start_index = end_index
    return runs


def _locate_interval(recording: Recording, interval: Interval) -> Origin:
    """Convert `interval` to seconds on the recording's clock, within the recording."""
    start, end = interval.start, interval.end
    if interval.is_in_frames:
        first_frame = getattr(recording, "first_frame", 0)
        start, end = (recording.start_time + (number - first_frame) / recording.fps for number in (start, end))
    if interval.includes_end:
        end += 1 / recording.fps
    try:
        offsets = clip_interval(start, end, recording.start_time, recording.duration, recording.name)
    except ValueError as error:
        if interval.is_in_frames:
            raise ValueError(f"{error}, converted from frames {interval.start:g} to {interval.end:g}") from None
        raise ValueError(f"{error}; for frame numbers, name the columns start_frame and end_frame") from None
    return Origin(recording, *(recording.start_time + offset for offset in offsets))
