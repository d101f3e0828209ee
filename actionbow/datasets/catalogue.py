"""The named datasets: their directories, their download addresses and their loaders."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from actionbow.datasets import kinect, mhad, penn_action, sbu, videos
from actionbow.datasets.dataset import Dataset
from actionbow.datasets.source import Source, load_checksums
from actionbow.datasets.synthetic.skeletons import simulate_mocap
from actionbow.datasets.synthetic.videos import simulate_video
from actionbow.datasets.user import load_user_dataset
lazy from actionbow.datasets.download import download_files

_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class _Entry:
    subdirectory: str
    load: Callable[[Path], Dataset]
    url: str | None = None
    local_prefix: str = ""


_PUBLIC = {
    "berkeley-mhad": _Entry(
        "berkeley-mhad/Mocap",
        mhad.load_positions,
        f"{_GITHUB}/natelannan-osu/MHAD-D-Mocap/708ece7e99d99c8e93640d4b4489a0175aae9890/Front-Facing/Mocap/",
    ),
    "berkeley-mhad-bvh": _Entry("berkeley-mhad-bvh/SkeletalData", mhad.load_bvh),
    **{
        f"ut-interaction-{number}": _Entry(
            f"ut-interaction/segmented_set{number}",
            partial(videos.load_ut_interaction, f"ut-interaction-{number}"),
            f"{_GITHUB}/deliangWu/Video-Interaction-Recognition-and-Detection-/ae10bcd4278a832749a5a960ef1283c261b9a6a7"
            f"/datasets/UT_Interaction/ut-interaction_segmented_set{number}/segmented_set{number}/",
        )
        for number in (1, 2)
    },
    "rochester": _Entry("rochester", videos.load_rochester),
    "utd-mhad": _Entry(
        "utd-mhad/Skeleton",
        kinect.load_utd_mhad,
        f"{_GITHUB}/woo-chia-wei/kinect-sequence-classification/65e9b13950d7971c8d1e49e960f6796bd0dc9257/data/Skeleton/",
    ),
    "utkinect": _Entry(
        "utkinect",
        kinect.load_utkinect,
        f"{_GITHUB}/ahmedhamdy2121/CV_Action_Recognition_2015/7eb289d2b1a52a2d196880e676759300a2b685df"
        "/data/UTKinect/joints/",
        local_prefix="joints/",
    ),
    "penn-action": _Entry(
        "penn-action/labels",
        penn_action.load_penn_action,
        f"{_GITHUB}/samaonline/Hierarchical-Model-for-Long-term-Video-Prediction"
        "/675580d4d239f6dd07851b5354ff76ad6ea6dae6/labels/",
    ),
    "sbu": _Entry(
        "sbu",
        sbu.load_sbu,
        f"{_GITHUB}/fandulu/Keras-for-Co-occurrence-Feature-Learning-from-Skeleton-Data-for-Action-Recognition"
        "/aedd8f564c937d48f0b8381d3f22ccdabbb88be3/data/SBU/",
    ),
}
_SIMULATED: dict[str, Callable[[], Dataset]] = {"simulated-mocap": simulate_mocap, "simulated-video": simulate_video}
_NAMES = ", ".join([*_PUBLIC, *_SIMULATED])


def get_dataset_directory(name: str) -> Path:
    """Return the directory of the public dataset `name`, under `ACTIONBOW_DATA` or else in the user's cache."""
    if name not in _PUBLIC:
        raise ValueError(f"unknown dataset {name!r}; choose from {_NAMES}")
    root = os.environ.get("ACTIONBOW_DATA") or user_cache_path("actionbow") / "data"
    return Path(root).expanduser() / _PUBLIC[name].subdirectory


def _get_source(name: str) -> Source | None:
    entry = _PUBLIC[name]
    return Source(name, entry.url, load_checksums(name), entry.local_prefix) if entry.url else None


def is_named(name: object) -> bool:
    """Return whether `name` is the name of a public or simulated dataset."""
    return name in _SIMULATED or name in _PUBLIC


def is_present(name: str) -> bool:
    """Return whether the dataset `name` loads without a download."""
    if name in _SIMULATED:
        return True
    directory = get_dataset_directory(name)
    if source := _get_source(name):
        return not source.find_missing(directory)
    return any(directory.glob("*"))


def fetch(name: str) -> Path:
    """Download the missing and damaged files of the public dataset `name`, and return its directory."""
    if name in _SIMULATED:
        raise ValueError(f"{name} is generated when it is loaded; there is nothing to download")
    directory = get_dataset_directory(name)
    if source := _get_source(name):
        download_files(source, directory, source.find_missing(directory) + source.find_damaged(directory))
    elif not is_present(name):
        raise FileNotFoundError(f"{name} has no public download. Put your copy into {directory}")
    return directory


def download_missing(names: Iterable[str]) -> None:
    """Complete those of `names` that can be downloaded. Existing files are never replaced."""
    for name in sorted(_PUBLIC.keys() & names):
        source, directory = _get_source(name), get_dataset_directory(name)
        if source and (missing_files := source.find_missing(directory)):
            download_files(source, directory, missing_files)


def load_dataset(name: str | os.PathLike[str], folder: str | os.PathLike[str] | None = None, **options: Any) -> Dataset:
    """Load a named dataset, or your own recordings.

    Parameters
    ----------
    name : str or path
        A name such as "utd-mhad", which is downloaded if it is missing. Or a directory with a subdirectory for each
        class, a manifest, or a table with a label for each frame.
    folder : str or path, optional
        Your copy of a named dataset.
    **options
        For your own recordings only: the options of `read`, `subject_pattern`, a regular expression that finds
        the subject in each recording's relative path, and `labels_from`, "column" or "directory", for tables with a
        label column that are in subdirectories.

    Returns
    -------
    Dataset
    """
    if not isinstance(name, str) or not is_named(name):
        if not Path(name).exists():
            raise ValueError(f"unknown dataset {str(name)!r}: no such directory or file, and not one of {_NAMES}")
        if folder is not None:
            raise ValueError(f"folder={str(folder)!r} applies only to a named dataset, not to {str(name)!r}")
        return load_user_dataset(Path(name), **options)
    unexpected_options = [option for option, value in options.items() if value is not None]
    if name in _SIMULATED and folder is not None:
        unexpected_options.append("folder")
    if unexpected_options:
        raise ValueError(f"the named dataset {name!r} takes no options, got {', '.join(unexpected_options)}")
    if name in _SIMULATED:
        return _SIMULATED[name]()
    return _load_public(name) if folder is None else _load_public_copy(name, Path(folder))


def _load_public(name: str) -> Dataset:
    source, directory = _get_source(name), get_dataset_directory(name)
    if source and (damaged_files := source.find_damaged(directory)):
        raise ValueError(
            f"{directory / damaged_files[0]}: is truncated or altered (its checksum is not the published one). "
            f"`actionbow fetch {name}` replaces the {len(damaged_files)} damaged file(s)"
        )
    download_missing([name])
    data = _PUBLIC[name].load(directory)
    data.is_published = True
    return data


def _load_public_copy(name: str, directory: Path) -> Dataset:
    data = _PUBLIC[name].load(directory)
    if source := _get_source(name):
        data.is_published = not source.find_missing(directory) and not source.find_damaged(directory)
    return data
