"""From labelled recordings to a model."""

import logging
import zipfile
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any

from actionbow._utils.files import check_overwrite
from actionbow._utils.parallel import run_jobs
from actionbow.datasets.catalogue import load_dataset
from actionbow.datasets.dataset import Dataset
from actionbow.datasets.entries import format_names
from actionbow.datasets.problems import Problem, raise_for_problems
from actionbow.models.action import ActionClassifier
from actionbow.models.persistence import save_model
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording
from actionbow.recordings.video import Video
lazy from actionbow.features.video.flow import check_video

type Source = str | PathLike[str] | Dataset

_logger = logging.getLogger(__name__)


def train(
    source: Source, out: str | PathLike[str] | None = None, *, seed: int = 0, force: bool = False, **options: Any
) -> ActionClassifier:
    """Fit an `ActionClassifier` that can also label timelines.

    Parameters
    ----------
    source : str, path or Dataset
        A directory with a subdirectory for each class, a manifest, or a table with a label for each frame.
        Of a `train/` and `test/` split, only the training part is used.
    out : str or path, optional
        The file to save the model in.
    seed : int
        Seeds the codebooks.
    force : bool
        Replace `out` even if it is not an actionbow model.
    **options
        The options of `load_dataset`.

    Returns
    -------
    ActionClassifier
    """
    if out is not None:
        check_overwrite(Path(out), _is_model_file, force)
    data = _remove_test_set(load_training_set(source, options))
    for label in find_singleton_classes(data):
        _logger.warning("%s: the class %r has only one example; more will make it reliable", data.name, label)
    model = ActionClassifier(seed, timeline=True).fit(data.recordings, data.labels, data.groups, data.origins)
    if out is not None:
        save_model(model, out)
    return model


def load_training_set(source: Source, options: dict[str, Any]) -> Dataset:
    """Load a dataset, or raise one error for all recordings that a model cannot be trained on.

    Parameters
    ----------
    source : str, path or Dataset
    options : dict
        The options of `load_dataset`.
    """
    if not isinstance(source, Dataset):
        data = load_dataset(source, **options)
    elif unused_options := [name for name, value in options.items() if value is not None]:
        raise ValueError(f"the options {', '.join(unused_options)} apply to files, not to a loaded Dataset")
    else:
        data = source
    if len(data.classes) < 2:
        classes = f"only one class, {data.classes[0]!r}" if data.classes else "no recordings"
        raise ValueError(f"{data.name}: has {classes}; classification needs at least two classes")
    kinds = [_describe_kind(recording) for recording in data.recordings]
    majority_kind = Counter(kinds).most_common(1)[0][0]
    problems = [
        Problem(recording.name, f"{recording.name}: is {kind}, and most of the others are each {majority_kind}")
        for recording, kind in zip(data.recordings, kinds, strict=True)
        if kind != majority_kind
    ]
    if not problems and isinstance(data.recordings[0], Video):
        jobs = [(video,) for video in data.recordings]
        problems = list(filter(None, run_jobs(_find_video_problem, jobs, "Measuring motion", threads=True)))
    raise_for_problems(data.name, problems)
    return data


def find_singleton_classes(data: Dataset) -> list[Any]:
    """List the classes of `data` that have only one example."""
    return [label for label, count in Counter(data.labels.tolist()).items() if count == 1]


def _remove_test_set(data: Dataset) -> Dataset:
    if data.is_test is None or data.is_test.all() or not data.is_test.any():
        return data
    training_set = data.select(~data.is_test)
    if lost_classes := sorted(set(data.classes) - set(training_set.classes)):
        raise ValueError(f"{data.name}: only the test set has the class(es) {format_names(lost_classes, 10)}")
    _logger.warning("%s: the %d recordings of the test set are not used for training", data.name, data.is_test.sum())
    return training_set


def _is_model_file(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return "actionbow.npy" in archive.namelist()
    except zipfile.BadZipFile:
        return False


def _describe_kind(recording: Recording) -> str:
    return f"a {recording.dimensions}D skeleton" if isinstance(recording, Motion) else "a video"


def _find_video_problem(video: Video) -> Problem | None:
    try:
        check_video(video)
    except ValueError as error:
        return Problem(video.name, str(error))
    return None
