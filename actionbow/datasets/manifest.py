"""Listing the recordings of a manifest: a table with a row for each example."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

from actionbow.datasets.entries import Entry, Interval, Split, normalize_text, parse_split
from actionbow.datasets.manifest_columns import TimeColumn, find_columns, find_time_columns, has_coordinates
from actionbow.datasets.subjects import normalize_subject
from actionbow.io.cells import read_rows
from actionbow.io.read import SUFFIXES
from actionbow.io.timecodes import parse_clock_times

MAX_MANIFEST_BYTES = 1 << 28
_MAX_HEADER_ROWS = 50
_NON_TABLE_SUFFIXES = set(SUFFIXES) - {".csv", ".tsv", ".txt", ".xlsx"}
# The last alternative is a spreadsheet's error value. "Na" is a name.
_MISSING_SUBJECT = re.compile(r"#?n/a|nan|null|none|unknown|-+|\?|#.*[!?]")

type Row = list[str]


def is_manifest(path: Path) -> bool:
    """Return whether the file `path` is a table with a column of file names and without keypoints."""
    if path.suffix.lower() in _NON_TABLE_SUFFIXES:
        return False
    try:
        rows = read_rows(path, max_rows=_MAX_HEADER_ROWS)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    header_index = _find_header(rows)
    return header_index is not None and not has_coordinates(rows[header_index])


def list_manifest(manifest: Path) -> list[Entry]:
    """List the examples in the file `manifest`, whose paths are relative to its directory."""
    try:
        if manifest.stat().st_size > MAX_MANIFEST_BYTES:
            raise ValueError(f"is larger than {MAX_MANIFEST_BYTES >> 20} MB, the limit for a manifest")
        header, rows = _split_header(read_rows(manifest))
        entries = _parse_entries(header, rows, manifest.parent)
        _check_conflicts(entries, rows)
    except ValueError as error:
        raise ValueError(f"{manifest}: {error}") from None
    return list(dict.fromkeys(entries))


def _find_header(rows: Sequence[Row]) -> int | None:
    """Return the index of the first row with a file column, preferring one that also has a label column."""
    indices = [index for index, row in enumerate(rows[:_MAX_HEADER_ROWS]) if find_columns(row, "file")]
    labelled_indices = [index for index in indices if find_columns(rows[index], "label")]
    return next(iter(labelled_indices or indices), None)


def _split_header(rows: Sequence[Row]) -> tuple[Row, list[Row]]:
    """Return the header, and the rows below it without comments, stripped and padded to its length."""
    header_index = _find_header(rows)
    if header_index is None:
        raise ValueError("has no column called file")
    header, data_rows = rows[header_index], []
    for row in rows[header_index + 1 :]:
        is_comment = row[0].startswith(("#", "```")) and not any(row[1:])
        if is_comment or row == header:
            continue
        if any(row[len(header) :]):
            raise ValueError(f"has more cells than headings in the row for {row[0]!r}; are commas also decimal marks?")
        data_rows.append([cell.strip() for cell in row] + [""] * (len(header) - len(row)))
    if not data_rows:
        raise ValueError("lists no recordings")
    return header, data_rows


def _parse_entries(header: Row, rows: list[Row], directory: Path) -> list[Entry]:
    def get_column(role: str) -> list[str] | None:
        indices = [index for index in find_columns(header, role) if any(row[index] for row in rows)]
        return [row[indices[0]] for row in rows] if indices else None

    paths = _parse_paths(header, rows, directory)
    labels = get_column("label")
    subjects = [_parse_subject(cell) for cell in get_column("subject") or [""] * len(rows)]
    splits = _parse_splits(header, rows)
    intervals = _parse_intervals(header, rows, paths)
    is_per_frame = not any(intervals) and len(set(paths)) < len(paths) and (frame_numbers := get_column("frame"))
    if labels is None and (is_per_frame or any(intervals) or find_columns(header, "label")):
        raise ValueError("has no labels; add a column called label")
    entries = list(map(Entry, paths, labels or [None] * len(rows), subjects, intervals, splits, strict=True))
    if is_per_frame:
        return _merge_frame_rows(entries, frame_numbers, get_column("time"))
    for entry, row in zip(entries, rows, strict=True):
        if "\n" in (entry.label or ""):
            raise ValueError(f"has a line break in the label {entry.label!r:.80}; is a quote unclosed?")
        if entry.label == "":
            raise ValueError(f"has a row without a label: {', '.join(row)[:80]!r}")
    return entries


def _parse_subject(cell: str) -> str | None:
    subject = normalize_subject(cell)
    return None if _MISSING_SUBJECT.fullmatch(subject or "") else subject


def _parse_splits(header: Row, rows: list[Row]) -> list[Split | None]:
    for index in find_columns(header, "split"):
        splits = [parse_split(row[index]) for row in rows]
        if any(splits) and None in splits:
            cell = rows[splits.index(None)][index]
            raise ValueError(f"has {cell!r} in the column {header[index]!r}; expected train, validation or test")
        if any(splits):
            return splits
    return [None] * len(rows)


def _parse_paths(header: Row, rows: list[Row], directory: Path) -> list[Path]:
    resolve_path = _make_path_resolver(directory)
    indices = find_columns(header, "file")
    # Of several columns, such as "name" and "path", take the one that names existing files.
    index = max(
        indices, key=lambda index: sum(bool(row[index]) and resolve_path(row[index]).exists() for row in rows[:20])
    )
    for row in rows:
        if not row[index]:
            raise ValueError(f"has a row without a file: {', '.join(row)[:80]!r}")
    return [resolve_path(row[index]) for row in rows]


def _make_path_resolver(directory: Path) -> Callable[[str], Path]:
    """Return a function that finds a cell's file as macOS and Windows would, whatever its Unicode form and case."""

    @cache
    def list_children(parent: Path) -> dict[str, list[Path]]:
        children = defaultdict(list)
        for child in parent.iterdir() if parent.is_dir() else ():
            children[normalize_text(child.name).casefold()].append(child)
        return children

    @cache
    def resolve_path(cell: str) -> Path:
        path = directory
        for name in Path(cell.replace("\\", "/")).parts:
            matches = [] if (path / name).exists() else list_children(path).get(normalize_text(name).casefold(), [])
            path = matches[0] if len(matches) == 1 else path / name
        return path

    return resolve_path


def _parse_intervals(header: Row, rows: list[Row], paths: list[Path]) -> list[Interval | None]:
    columns = find_time_columns(header)
    if columns:
        intervals = [_parse_interval(row, columns) for row in rows]
    elif range_indices := find_columns(header, "frame_range"):
        intervals = [_parse_frame_range(row[range_indices[0]]) for row in rows]
    else:
        return [None] * len(rows)
    # A frame range includes its end, unless one range starts at the frame number where another ends.
    ranges = [
        (path, interval)
        for path, interval in zip(paths, intervals, strict=True)
        if interval and interval.start < interval.end
    ]
    starts = {(path, interval.start) for path, interval in ranges}
    if any((path, interval.end) in starts for path, interval in ranges):
        return [interval and interval._replace(includes_end=False) for interval in intervals]
    return intervals


def _parse_interval(row: Row, columns: dict[str, TimeColumn]) -> Interval | None:
    values = {
        role: _parse_time(row[column.position], column.seconds_per_unit)
        for role, column in columns.items()
        if row[column.position]
    }
    is_in_frames = any(column.seconds_per_unit is None for column in columns.values())
    match values:
        case {"start": start, "duration": duration} if "end" not in values:
            return Interval(start, start + duration, is_in_frames)
        case {"end": end, "duration": duration} if "start" not in values:
            return Interval(end - duration, end, is_in_frames)
    if not values.keys() - {"duration"}:
        return None
    return Interval(
        values.get("start", -math.inf), values.get("end", math.inf), is_in_frames, includes_end=is_in_frames
    )


def _parse_frame_range(cell: str) -> Interval | None:
    """Parse "10-50". A single number is the file's frame count."""
    if match := re.fullmatch(r"[\[(]?(\d+)\s*(?:[-–:,]|\.\.|to)\s*(\d+)[\])]?", cell):
        return Interval(int(match[1]), int(match[2]), is_in_frames=True, includes_end=True)
    if not re.fullmatch(r"[\d.]*", cell):
        raise ValueError(f"has the frame range {cell[:30]!r}; expected two frame numbers, such as 10-50")
    return None


def _parse_time(cell: str, seconds_per_unit: float | None) -> float:
    """Return seconds, or a frame number if `seconds_per_unit` is None."""
    if seconds_per_unit is None:
        if not re.fullmatch(r"\d+([.,]0{1,2})?", cell):
            raise ValueError(f"has the frame number {cell[:30]!r}; expected an integer without separators")
        return float(cell.replace(",", "."))
    if seconds_per_unit < 1 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
        raise ValueError(f"has the time {cell!r} in milliseconds, which may contain a thousands separator; use seconds")
    if match := re.fullmatch(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?) ?(s|sec)?", cell, re.IGNORECASE):
        return float(match[1].replace(",", ".")) * (1 if match[2] else seconds_per_unit)
    if re.fullmatch(r"(\d+:){1,2}\d+([.,]\d+)?", cell):
        return float(parse_clock_times([cell])[0])
    raise ValueError(f"has the time {cell[:30]!r}; expected seconds (12.5) or minutes and seconds (0:12.5)")


def _merge_frame_rows(entries: list[Entry], frame_cells: list[str], time_cells: list[str] | None) -> list[Entry]:
    """Merge a row per frame, as `predict --frames` writes them, into an entry for each run of a label."""
    frame_numbers = [_parse_time(cell, None) for cell in frame_cells]
    bounds = [_parse_time(cell, 1.0) for cell in time_cells] if time_cells else frame_numbers
    merged_entries = []
    # Within a run of consecutive frames, the frame number minus the row index is constant.
    runs = groupby(range(len(entries)), key=lambda index: (entries[index], frame_numbers[index] - index))
    for (entry, _), run in runs:
        indices = list(run)
        if entry.label:
            interval = Interval(bounds[indices[0]], bounds[indices[-1]], not time_cells, includes_end=True)
            merged_entries.append(entry._replace(interval=interval))
    return merged_entries


def _check_conflicts(entries: Sequence[Entry], rows: Sequence[Row]) -> None:
    """Raise if rows name the same interval but differ, which is also the symptom of unrecognised time columns."""
    first_indices: dict[tuple[Path, Interval | None], int] = {}
    for index, entry in enumerate(entries):
        first_index = first_indices.setdefault((entry.path, entry.interval), index)
        labels = [normalize_text(label or "") for label in (entries[first_index].label, entry.label)]
        if labels[0].casefold() != labels[1].casefold():
            difference = f"the different labels {labels[0]!r} and {labels[1]!r}"
        elif entry.interval is None and rows[first_index] != rows[index]:
            difference = "different cells"
        else:
            continue
        if entry.interval:
            raise ValueError(
                f"has rows with {difference} for {entry.path} from {entry.interval.start:g} to {entry.interval.end:g}"
            )
        raise ValueError(
            f"has rows with {difference} for the whole of {entry.path}. For parts of a file, name the columns "
            "start and end (seconds), or start_frame and end_frame"
        )
