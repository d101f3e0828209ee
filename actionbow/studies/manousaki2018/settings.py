"""Which parts of the paper's experiments apply to a dataset."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from actionbow._utils.names import get_title
from actionbow.codebook.kmeans import PAPER_SIZES, check_sizes
from actionbow.datasets.dataset import Dataset
from actionbow.features.base import Feature, SkeletonFeature
from actionbow.features.catalogue import SKELETON_FEATURES, make_feature
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording
from actionbow.studies.manousaki2018 import published
from actionbow.studies.manousaki2018.folds import MAX_FOLDS, describe_fold, map_names_to_steps
from actionbow.studies.manousaki2018.sweep import PAPER_RUNS, Features

# The default sizes stop where a word would have fewer training descriptors than this.
_MIN_ROWS_PER_WORD = 10


@dataclass(frozen=True)
class Settings:
    """The settings of a notebook, adapted to its dataset.

    Attributes
    ----------
    features : dict from str to str or Feature
        By their names in result tables.
    sizes : list of int
    is_paper_data : bool
    is_paper_experiment : bool
        Whether the data, the features, the sizes, the number of runs and the criteria are all the paper's.
    note : str
        What does not apply, and why.
    """

    features: dict[str, str | Feature]
    sizes: list[int]
    is_paper_data: bool
    is_paper_experiment: bool
    note: str


def is_paper_data(data: Dataset) -> bool:
    """Return whether this is the unmodified dataset of Manousaki et al.

    Parameters
    ----------
    data : Dataset
    """
    return data.is_published and data.name == published.DATASET


def _find_obstacle(feature: Feature, recordings: Sequence[Recording]) -> str:
    """Return why a skeleton feature cannot describe the recordings, or an empty string."""
    if not isinstance(feature, SkeletonFeature):
        return ""
    for recording in recordings:
        if not isinstance(recording, Motion):
            return "the recordings are videos"
        if recording.dimensions != 3:
            return "the keypoints are 2D"
        if missing := [joint for joint in feature.joints if joint not in recording.columns]:
            has_several_people = len(recording.split_people()) > 1
            return (
                "the recordings have several people" if has_several_people else f"{recording.name} has no {missing[0]}"
            )
    return ""


def select_features(data: Dataset, features: Features) -> tuple[dict[str, str | Feature], str]:
    """Select the features that can describe a dataset.

    Parameters
    ----------
    data : Dataset
    features : iterable of str or Feature

    Returns
    -------
    features : dict
        By name. If none applies, a general feature for keypoints or video.
    note : str
        What does not apply, and why.
    """
    named = map_names_to_steps(features)
    obstacles = {name: _find_obstacle(make_feature(feature), data.recordings) for name, feature in named.items()}
    selected = {name: feature for name, feature in named.items() if not obstacles[name]}
    if len(selected) == len(named):
        return selected, ""
    titles = ", ".join(get_title(name) for name in named if name not in selected)
    reason = next(filter(None, obstacles.values()))
    note = f"Not applicable: {titles}. The 3D joints of one whole body are needed, and {reason}."
    if not selected:
        substitute = "body_parts" if isinstance(data.recordings[0], Motion) else "cuboid_gradient"
        selected = {substitute: substitute}
        note += f" The general feature {substitute!r} is used instead."
    return selected, note


def choose_settings(
    data: Dataset,
    features: Features,
    sizes: Sequence[int],
    runs: int,
    methods: Sequence[str] = published.CRITERIA,
    options: Mapping[str, object] | None = None,
) -> Settings:
    """Adapt a notebook's parameters to its dataset.

    Parameters
    ----------
    data : Dataset
    features : iterable of str or Feature
    sizes : sequence of int
        Empty means the paper's sizes. Sizes for which the data has too few descriptors are left out.
    runs : int
    methods, options
        See `run_criteria`.
    """
    selected, note = select_features(data, features)
    requested_sizes = sorted(check_sizes(sizes or PAPER_SIZES))
    usable_sizes = requested_sizes
    if not is_paper_data(data):
        row_count = _count_training_rows(data, selected)
        max_size = row_count if sizes else max(3, row_count // _MIN_ROWS_PER_WORD)
        usable_sizes = [size for size in requested_sizes if size <= max_size]
        if not usable_sizes:
            raise ValueError(f"{data.name} has {row_count} training descriptors, too few for sizes={requested_sizes}")
        if usable_sizes != requested_sizes:
            note += f" Sizes above {usable_sizes[-1]} are left out: there are only {row_count} training descriptors."
    has_paper_features = selected == dict(zip(SKELETON_FEATURES, SKELETON_FEATURES, strict=True))
    has_paper_sweep = tuple(usable_sizes) == PAPER_SIZES and runs == PAPER_RUNS
    has_paper_criteria = set(methods) == set(published.CRITERIA) and not options
    is_experiment = is_paper_data(data) and has_paper_features and has_paper_sweep and has_paper_criteria
    if not is_experiment:
        note += (
            f" Verdicts and published figures are left out: they need the paper's data ({published.DATASET}), and its "
            f"settings: four features, {len(PAPER_SIZES)} sizes, {PAPER_RUNS} runs and the default criteria."
        )
    return Settings(selected, usable_sizes, is_paper_data(data), is_experiment, note.strip())


def _count_training_rows(data: Dataset, features: dict[str, str | Feature]) -> int:
    """Return the smallest number of training descriptors of any feature and fold."""
    folds = data.folds(MAX_FOLDS)
    row_counts = [describe_fold(data, feature, folds[0]).descriptors.row_counts for feature in features.values()]
    return int(min(counts[train].sum() for counts in row_counts for train, _ in folds))
