"""Labelling files with a fitted model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import batched
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

from actionbow._utils.parallel import iterate_jobs
from actionbow.io.read import read, should_use_processes
from actionbow.models.action import ActionClassifier
from actionbow.models.persistence import load_model
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording
from actionbow.segmentation.timeline import compute_frame_labels, get_detector
from actionbow.segmentation.timeline import timeline as find_segments

# A job for a process carries a copy of the model, so among many files it takes several.
_MIN_JOB_COUNT, _MAX_FILES_PER_JOB = 50, 100
_MAX_PENDING_BYTES = 1_000_000


class Prediction(NamedTuple):
    """The label of a file, of a segment or of a frame. If the file failed, only `file` and `error` are set.

    Attributes
    ----------
    file : str
    label : str, int or None
        None if no class matches.
    probability : float or None
        Of `nearest_label`. For a whole file it allows for an unknown action. A frame has none.
    start, end : float
        Seconds on the file's clock.
    error : str or None
    nearest_label : str, int or None
        The most probable class, even if it does not match.
    frame : int or None
        The frame's number, with `frames=True`.
    """

    file: str
    label: Any = None
    probability: float | None = None
    start: float | None = None
    end: float | None = None
    error: str | None = None
    nearest_label: Any = None
    frame: int | None = None


def predict(
    model: ActionClassifier | str | PathLike[str],
    files: Iterable[str | PathLike[str]] | str | PathLike[str],
    *,
    timeline: bool = False,
    merge: bool = False,
    frames: bool = False,
    **options: Any,
) -> Iterator[Prediction]:
    """Label files. One that cannot be used yields a row with its `error`, and does not stop the rest.

    Parameters
    ----------
    model : ActionClassifier or path
        A fitted model, or its file.
    files : iterable of paths
    timeline : bool
        Yield a row for each action in a file, and not one for the whole file.
    merge : bool
        With `timeline` or `frames`, join consecutive segments of one label. See `actionbow.timeline`.
    frames : bool
        Yield a row for each frame, with the label of the segment that contains it.
    **options
        Passed to `actionbow.read`.

    Returns
    -------
    iterator of Prediction
        Named tuples with `file`, `label` (None if no class matches), `probability`, `start`, `end`, `error`,
        `nearest_label` and `frame`.
    """
    if merge and not (timeline or frames):
        raise ValueError("merge (--merge) joins segments, so it needs timeline (--timeline) or frames (--frames)")
    fitted_model = model if isinstance(model, ActionClassifier) else load_model(model)
    if timeline or frames:
        get_detector(fitted_model)
    names = [fspath(path) for path in ([files] if isinstance(files, str | PathLike) else files)]
    # A worker process has its own working directory, and the caller may change directory while iterating.
    predictor = _FilePredictor(fitted_model, Path.cwd(), options, timeline, merge, frames)
    batch_size = 1 if frames else min(len(names) // _MIN_JOB_COUNT + 1, _MAX_FILES_PER_JOB)
    jobs = [(predictor, batch) for batch in batched(names, batch_size, strict=False)]
    threads = frames or not should_use_processes(map(Path, names))
    return (row for rows in iterate_jobs(_predict_batch, jobs, "Predicting", threads=threads) for row in rows)


@dataclass(frozen=True)
class _FilePredictor:
    model: ActionClassifier
    directory: Path
    read_options: Mapping[str, Any]
    timeline: bool
    merge: bool
    frames: bool

    def predict_files(self, names: Iterable[str]) -> list[Prediction]:
        """Read the files in turn, and classify short recordings together, which is several times faster."""
        rows: list[Prediction] = []
        pending: list[Recording] = []
        for name in names:
            try:
                recording = read(self.directory / name, name=name, **self.read_options)
            except (OSError, ValueError) as error:
                rows += [*self._predict_recordings(pending), Prediction(name, error=str(error))]
                pending = []
                continue
            pending.append(recording)
            is_short = isinstance(recording, Motion) and recording.positions.nbytes < _MAX_PENDING_BYTES
            if self.timeline or self.frames or not is_short:
                rows += self._predict_recordings(pending)
                pending = []
        return rows + self._predict_recordings(pending)

    def _predict_recordings(self, recordings: list[Recording]) -> list[Prediction]:
        try:
            if self.timeline or self.frames:
                return [row for recording in recordings for row in self._predict_segments(recording)]
            return self._predict_labels(recordings) if recordings else []
        except (OSError, ValueError) as error:
            if len(recordings) == 1:
                return [Prediction(recordings[0].name, error=str(error))]
            return [row for recording in recordings for row in self._predict_recordings([recording])]

    def _predict_labels(self, recordings: list[Recording]) -> list[Prediction]:
        columns = [values.tolist() for values in self.model.predict_open_set(recordings)]
        rows = []
        for recording, label, probability, nearest_label in zip(recordings, *columns, strict=True):
            start, end = recording.start_time, recording.start_time + recording.duration
            rows.append(Prediction(recording.name, label, probability, start, end, nearest_label=nearest_label))
        return rows

    def _predict_segments(self, recording: Recording) -> list[Prediction]:
        if self.frames:
            return self._predict_frames(recording.name, recording)
        segments = find_segments(self.model, recording, merge=self.merge)
        return [Prediction(recording.name, nearest_label=segment.label, **segment._asdict()) for segment in segments]

    def _predict_frames(self, name: str, recording: Recording) -> list[Prediction]:
        labels = compute_frame_labels(recording, find_segments(self.model, recording, merge=self.merge))
        first_frame = getattr(recording, "first_frame", 0)
        rows = []
        for index, label in enumerate(labels):
            start, end = (recording.start_time + boundary / recording.fps for boundary in (index, index + 1))
            rows.append(Prediction(name, label, None, start, end, nearest_label=label, frame=first_frame + index))
        return rows


def _predict_batch(predictor: _FilePredictor, names: Iterable[str]) -> list[Prediction]:
    return predictor.predict_files(names)
