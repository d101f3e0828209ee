"""The explorers of notebooks 1 to 4. They only read results, and draw with the functions of the static figures."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from html import escape

import numpy as np
import pandas as pd

from actionbow._utils.markup import render_markdown
from actionbow._utils.names import format_word_count, get_title
from actionbow._utils.parallel import run_jobs
from actionbow.datasets.dataset import Dataset
from actionbow.plots.poses import StickFigure
from actionbow.plots.svg import render_bars, render_pose
from actionbow.recordings.motion import Motion
from actionbow.widgets.controls import Drawing, Explorer, Playhead, Slider, make_recording_choice, make_title_choice
lazy from actionbow.codebook.criteria import SizeChoice
lazy from actionbow.evaluation.metrics import compute_confusion
lazy from actionbow.features.base import Feature
lazy from actionbow.features.catalogue import make_feature
lazy from actionbow.features.descriptors import Descriptors
lazy from actionbow.plots.criteria import plot_evidence_and_choice
lazy from actionbow.plots.sweep import plot_confusion_and_words
lazy from actionbow.studies.manousaki2018.folds import list_predictions
lazy from actionbow.studies.manousaki2018.words import find_word_examples

_WORDS_SHOWN = 4


def make_recording_explorer(data: Dataset) -> Explorer:
    """Make a player of any recording of keypoints.

    Parameters
    ----------
    data : Dataset
    """

    @lru_cache(8)
    def get_stick_figure(index: int) -> StickFigure:
        return StickFigure(data.recordings[index])

    def draw_pose(index: int, seconds: float) -> Drawing:
        label = str(data.labels[index])
        return [render_pose(get_stick_figure(index), seconds, label), f"<p>{escape(label)}, {seconds:.2f} s</p>"]

    controls = {
        "index": make_recording_choice(data, range(len(data)), 0),
        "seconds": Playhead(lambda index: data.recordings[index].duration),
    }
    return Explorer(controls, draw_pose)


def make_feature_explorer(data: Dataset, features: Sequence[str]) -> Explorer:
    """Make a player that shows each pose beside its descriptor.

    Parameters
    ----------
    data : Dataset
    features : sequence of str
        Names of skeleton features.
    """
    player = make_recording_explorer(data)

    @lru_cache(8)
    def describe_recording(index: int, feature: str) -> Descriptors:
        return make_feature(feature).describe(data.recordings[index])

    def draw_descriptor(index: int, feature: str, seconds: float) -> Drawing:
        descriptors, names = describe_recording(index, feature), getattr(make_feature(feature), "columns", ())
        vectors = descriptors.vectors
        values = vectors[np.abs(descriptors.times - seconds).argmin()]
        bars = render_bars(
            values, names, float(vectors.min()), float(vectors.max()), f"{get_title(feature)}: {len(names)} values"
        )
        pose, caption = player.draw(index, seconds)
        return [pose, bars, caption]

    controls = {
        "index": player.controls["index"],
        "feature": make_title_choice("Feature", features),
        "seconds": Playhead(lambda index, feature: data.recordings[index].duration),
    }
    return Explorer(controls, draw_descriptor)


def make_codebook_explorer(
    data: Dataset, features: Mapping[str, str | Feature], results: pd.DataFrame, size: int, seed: int
) -> Explorer:
    """Make an explorer of the mistakes and the words at each point of a sweep.

    Parameters
    ----------
    data : Dataset
    features : mapping from name to str or Feature
    results : DataFrame
        Rows of `run_sweep`.
    size : int
        The initial size, one of those in `results`.
    seed : int
        That of the sweep.
    """
    sizes = sorted(set(results["size"].tolist()))
    indices_by_setting = results.groupby(["feature", "size", "classifier"]).indices
    has_poses = isinstance(data.recordings[0], Motion)
    prepared_words: dict[str, pd.DataFrame] = {}

    def prepare_words() -> None:
        if has_poses:
            jobs = [(data, feature, sizes, seed) for feature in features.values()]
            prepared_words.update(zip(features, run_jobs(find_word_examples, jobs, "Words", threads=True), strict=True))

    def get_words(feature: str, size: int) -> pd.DataFrame:
        words = prepared_words[feature] if prepared_words else find_word_examples(data, features[feature], [size], seed)
        return words[words["size"] == size].head(_WORDS_SHOWN)

    def draw_setting(feature: str, size: int, classifier: str) -> Drawing:
        rows = results.take(indices_by_setting[feature, size, classifier])
        matrix = compute_confusion(list_predictions(data, rows), data.classes)
        setting = f"{get_title(feature)}, {format_word_count(size)}, {get_title(classifier)}"
        figure = plot_confusion_and_words(matrix, data, get_words(feature, size) if has_poses else None)
        return [render_markdown(t"{setting}: **{rows['test'].mean():.1f}%** on test."), figure]

    controls = {
        "feature": make_title_choice("Feature", features),
        "size": Slider("Words", sizes, size),
        "classifier": make_title_choice("Classifier", results["classifier"].unique()),
    }
    return Explorer(controls, draw_setting, prepare_words)


def make_criteria_explorer(results: pd.DataFrame, choices: Mapping[tuple[str, str], SizeChoice]) -> Explorer:
    """Make an explorer of each criterion's evidence.

    Parameters
    ----------
    results : DataFrame
        Rows of `run_sweep`.
    choices : mapping
        From `run_criteria`.
    """

    def draw_choice(feature: str, method: str) -> Drawing:
        choice = choices[feature, method]
        caption = t"{get_title(method)} picks **{format_word_count(choice.size)}** for {get_title(feature)}."
        return [render_markdown(caption), plot_evidence_and_choice(results, feature, choice)]

    features, methods = zip(*choices, strict=True)
    controls = {"feature": make_title_choice("Feature", features), "method": make_title_choice("Criterion", methods)}
    return Explorer(controls, draw_choice)
