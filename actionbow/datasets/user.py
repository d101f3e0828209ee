"""A user's recordings as a `Dataset`."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from actionbow._utils.arrays import BoolArray
from actionbow.datasets.dataset import Dataset
from actionbow.datasets.directory import assign_subjects, list_directory
from actionbow.datasets.entries import Entry, format_names, merge_label_spellings
from actionbow.datasets.groups import assign_groups
from actionbow.datasets.manifest import is_manifest, list_manifest
from actionbow.datasets.subjects import is_subject_name, match_subjects
from actionbow.datasets.takes import Example, Takes, make_examples, read_takes
from actionbow.io.options import ReadOptions

type LabelSource = Literal["column", "directory"]


def load_user_dataset(
    source: Path, *, subject_pattern: str | None = None, labels_from: LabelSource | None = None, **options: Any
) -> Dataset:
    """Load a directory, a manifest or a table with a label for each frame.

    Parameters
    ----------
    source : Path
    subject_pattern : str, optional
        A regular expression that finds the subject in each recording's path, relative to the dataset.
    labels_from : {"column", "directory"}, optional
        Where the labels are, if tables with a label column are in subdirectories.
    **options
        The options of `actionbow.read`.
    """
    if labels_from not in (None, "column", "directory"):
        raise ValueError(f"labels_from must be 'column' or 'directory', got {labels_from!r}")
    ReadOptions(**options)  # an invalid option is one error, not one for each file
    if source.is_dir():
        entries, takes = _read_directory(source, subject_pattern, labels_from, options)
    elif is_manifest(source):
        entries = _apply_subject_pattern(list_manifest(source), source.parent, subject_pattern)
        takes = read_takes(source, entries, options)
    else:
        entries = _apply_subject_pattern([Entry(source, label=None)], source.parent, subject_pattern)
        takes = read_takes(f"{source} (read as keypoints, since a manifest has a column called file)", entries, options)
    return _build_dataset(source, make_examples(source, entries, takes))


def _read_directory(
    directory: Path, subject_pattern: str | None, labels_from: LabelSource | None, options: dict[str, Any]
) -> tuple[list[Entry], Takes]:
    entries = _apply_subject_pattern(list_directory(directory), directory, subject_pattern)
    takes = read_takes(directory, entries, options)
    has_label_columns = any(take.frame_labels is not None for file_takes in takes.values() for take in file_takes)
    if entries[0].label is None and not has_label_columns:
        raise ValueError(
            f"{directory}: its recordings, such as {entries[0].path.name}, are not in subdirectories and have no "
            "label column. Make a subdirectory for each class, or a manifest with the columns file and label"
        )
    if (labels_from or _infer_label_source(directory, entries, takes)) == "column":
        entries = [entry._replace(label=None) for entry in entries]
    # A subject column with one value throughout is usually a tracker's person index.
    column_subjects = {take.subject for file_takes in takes.values() for take in file_takes}
    has_subject_columns = len(column_subjects) > 1 and None not in column_subjects
    if subject_pattern is None and not has_subject_columns:
        entries = assign_subjects(directory, entries)
    return entries, takes


def _apply_subject_pattern(entries: list[Entry], directory: Path, pattern: str | None) -> list[Entry]:
    if pattern is None:
        return entries
    relative_paths = [Path(os.path.relpath(entry.path, directory)).as_posix() for entry in entries]
    subjects = match_subjects(relative_paths, pattern)
    return [entry._replace(subject=subject) for entry, subject in zip(entries, subjects, strict=True)]


def _infer_label_source(source: Path, entries: Sequence[Entry], takes: Takes) -> LabelSource:
    """Use the label columns if they say more than the directories' names, unless both could be the classes."""
    labels_by_directory = defaultdict(set)
    for entry in entries:
        for take in takes[entry.path]:
            if take.frame_labels is None:
                return "directory"
            labels_by_directory[entry.label] |= {label.casefold() for label in np.unique(take.frame_labels) if label}
    if all(len(labels) <= 1 for labels in labels_by_directory.values()):
        return "directory"
    if len(labels_by_directory) == 1 or all(map(is_subject_name, labels_by_directory)):
        return "column"
    column_labels = sorted(set().union(*labels_by_directory.values()))
    raise ValueError(
        f"{source}: the classes could be the subdirectories ({format_names(list(labels_by_directory))}) or the values "
        f"of the label column ({format_names(column_labels)}). "
        "Pass labels_from='directory' or 'column' (--labels-from)"
    )


def _build_dataset(source: Path, examples: Sequence[Example]) -> Dataset:
    if not examples:
        raise ValueError(f"{source}: every cell of the label column is empty")
    is_test = _find_test_examples(examples)
    groups, grouping = assign_groups(examples, is_test)
    return Dataset(
        str(source),
        [example.recording for example in examples],
        merge_label_spellings(example.label for example in examples),
        groups,
        is_test=is_test,
        origins=[example.origin for example in examples],
        grouping=grouping,
    )


def _find_test_examples(examples: Sequence[Example]) -> BoolArray | None:
    """Return the test mask. A validation set is the test set if there is no other, and otherwise trains."""
    splits = [example.split for example in examples]
    test_split = "test" if "test" in splits else "validation"
    is_test = np.array([split == test_split for split in splits])
    return is_test if is_test.any() and not is_test.all() else None
