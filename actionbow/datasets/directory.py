"""Listing the recordings in a user's directory: `[split/][subject/]class/.../recording`."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from actionbow.datasets.entries import Entry, Split, format_names, normalize_text, parse_split
from actionbow.datasets.subjects import infer_subjects, is_session_name, is_subject_name
from actionbow.io.read import SUFFIXES, is_frame_directory, is_recording_file

MAX_DEPTH = 8
_MAX_LISTED_FILES = 25  # of each suffix
_SYSTEM_NAME = re.compile(r"(\.|~\$).*|__MACOSX|__pycache__|@eaDir|Thumbs\.db|desktop\.ini|Icon\r", re.IGNORECASE)
_DOCUMENT_NAME = re.compile(
    r".*\.(md|rst|pdf|docx?|html|css|js|svg|py|ipynb|sh|toml|ya?ml|log|model)|(notes?|readme|licen[cs]e)(\.txt)?",
    re.IGNORECASE,
)
_METADATA_NAME = re.compile(r"(notes?|readme|labels|manifest|metadata)\.\w+", re.IGNORECASE)
_logger = logging.getLogger(__name__)


def list_directory(directory: Path) -> list[Entry]:
    """List the recordings in `directory` with their splits, and log the skipped files that could be recordings.

    Each entry's label is the name of its class directory, or None if the directory has no class directories.
    """
    recordings, skipped_paths = [], []
    for path, is_recording in _iter_paths(directory, 0):
        (recordings if is_recording else skipped_paths).append(path)
    relative_paths = [path.relative_to(directory).parts for path in recordings]
    has_splits = _has_split_level(relative_paths)
    class_depth = has_splits + _has_subject_level([parts[has_splits:] for parts in relative_paths])
    has_classes = any(len(parts) > class_depth + 1 for parts in relative_paths)

    entries = []
    for path, parts in zip(recordings, relative_paths, strict=True):
        if len(parts) <= class_depth + has_classes:
            skipped_paths.append(path)
        else:
            label = normalize_text(parts[class_depth]) if has_classes else None
            entries.append(Entry(path, label, split=parse_split(parts[0]) if has_splits else None))
    if not entries:
        skipped = f" (skipped: {format_names(skipped_paths)})" if skipped_paths else ""
        raise ValueError(
            f"{directory}: holds no recordings{skipped}. Make a subdirectory for each class, such as "
            f"{directory / 'wave'}, with its files ({', '.join(SUFFIXES)}) or directories of one file per frame"
        )
    if has_classes:
        _check_classes_remain(directory, class_depth, entries, skipped_paths)
    if skipped_files := [path for path in skipped_paths if not path.is_dir() or is_frame_directory(path)]:
        _warn_of_skipped_files(directory, skipped_files)
    return entries if has_splits or not has_classes else _assign_inner_splits(directory, class_depth, entries)


def assign_subjects(directory: Path, entries: Sequence[Entry]) -> list[Entry]:
    """Fill in the missing subjects from the paths.

    Parameters
    ----------
    directory : Path
    entries : sequence of Entry
        From `list_directory`. An entry without a label has no class directory.
    """
    paths = []
    for entry in entries:
        *directories, name = entry.path.relative_to(directory).parts
        other_directories = [
            part for part in directories if not parse_split(part) and normalize_text(part) != entry.label
        ]
        paths.append(PurePosixPath(*other_directories, name))
    try:
        subjects = infer_subjects(paths, [entry.label for entry in entries])
    except ValueError as error:
        raise ValueError(f"{directory}: {error}") from None
    return [entry._replace(subject=subject) for entry, subject in zip(entries, subjects, strict=True)]


def _iter_paths(directory: Path, depth: int) -> Iterator[tuple[Path, bool]]:
    """Yield each file, frame directory and empty directory, and whether it is a recording. Omit documents."""
    if depth > MAX_DEPTH:
        raise ValueError(f"{directory}: is more than {MAX_DEPTH} directories deep; do symbolic links form a cycle?")
    paths = sorted(path for path in directory.iterdir() if not _SYSTEM_NAME.fullmatch(path.name))
    if not paths and depth:
        yield directory, False
    for path in paths:
        if not path.is_dir():
            if not _DOCUMENT_NAME.fullmatch(path.name):
                yield path, not _METADATA_NAME.fullmatch(path.name) and is_recording_file(path)
        elif is_frame_directory(path):
            yield path, True
        else:
            yield from _iter_paths(path, depth + 1)


def _has_split_level(relative_paths: Sequence[tuple[str, ...]]) -> bool:
    """Return whether the top directories are splits. Among other names, "train" or "test" can be a class."""
    top_directories = {parts[0] for parts in relative_paths if len(parts) > 1}
    other_directories = sorted(name for name in top_directories if not parse_split(name))
    if not other_directories:
        return bool(top_directories)
    nested_splits = {parse_split(parts[0]) for parts in relative_paths if len(parts) > 2} - {None}
    other_children = {parts[1] for parts in relative_paths if len(parts) > 2 and not parse_split(parts[0])}
    split_children = {parts[1] for parts in relative_paths if len(parts) > 2 and parse_split(parts[0])}
    # Classes would all have the same subdirectories, such as subjects, and so would a further split.
    if len(nested_splits) > 1 and (len(other_directories) < 3 or not other_children & split_children):
        raise ValueError(
            f"the directories {format_names(sorted(top_directories - set(other_directories)))} look like a split, "
            f"but {format_names(other_directories)} beside them does not. Move it, or list the recordings in a manifest"
        )
    return False


def _has_subject_level(relative_paths: Sequence[tuple[str, ...]]) -> bool:
    """Return whether all top directories are numbered subjects with class directories inside."""
    nested_paths = [parts for parts in relative_paths if len(parts) > 1]
    if not all(len(parts) > 2 and is_subject_name(parts[0]) for parts in nested_paths):
        return False
    inner_names = {parts[1] for parts in nested_paths}
    return any(not is_subject_name(name) and not is_session_name(name) for name in inner_names)


def _assign_inner_splits(directory: Path, class_depth: int, entries: list[Entry]) -> list[Entry]:
    """Use the layout `class/split/recording`, if every recording follows it."""
    splits: list[Split | None] = [
        parse_split(entry.path.relative_to(directory).parts[class_depth + 1]) for entry in entries
    ]
    if None in splits:
        return entries
    return [entry._replace(split=split) for entry, split in zip(entries, splits, strict=True)]


def _check_classes_remain(directory: Path, class_depth: int, entries: list[Entry], skipped_paths: list[Path]) -> None:
    labels = {str(entry.label).casefold() for entry in entries}
    listed_roots = {entry.path.relative_to(directory).parts[:class_depth] for entry in entries}
    lost_directories = {}
    for path in skipped_paths:
        parts = path.relative_to(directory).parts
        is_in_class = len(parts) + path.is_dir() > class_depth + 1 and parts[:class_depth] in listed_roots
        if is_in_class and normalize_text(parts[class_depth]).casefold() not in labels:
            lost_directories.setdefault(parts[class_depth], f"{parts[class_depth]!r} ({_describe_content(path)})")
    if lost_directories:
        listing = format_names(list(lost_directories.values()), 10)
        raise ValueError(
            f"{directory}: a class would have no readable recording: {listing}. "
            f"Add recordings ({', '.join(SUFFIXES)}), or move the directory away if it is not a class"
        )


def _describe_content(path: Path) -> str:
    if not path.is_dir():
        return f"{path.name} is not in a readable format"
    return "its files are the frames of one recording" if is_frame_directory(path) else "it is empty"


def _warn_of_skipped_files(directory: Path, paths: list[Path]) -> None:
    names_by_suffix: dict[str, list[Path]] = {}
    for path in sorted(paths):
        names_by_suffix.setdefault(path.suffix.lower(), []).append(path.relative_to(directory))
    listing = "; ".join(format_names(names, _MAX_LISTED_FILES) for names in names_by_suffix.values())
    _logger.warning(
        "%s: skipped %d file(s) outside the class directories or not in a readable format: %s",
        directory,
        len(paths),
        listing,
    )
