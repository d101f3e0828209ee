"""TRC marker files: a line of keys, a line of values, marker names, a line of axes, then the frames."""

import re

from actionbow.io.cells import TextTable
from actionbow.io.columns import (
    check_row_count,
    extract_frames,
    extract_positions,
    make_names_unique,
    parse_rate,
    set_times,
)
from actionbow.io.keypoints import Keypoints

_KEYS_LINE = re.compile(r"\W*DataRate\b", re.IGNORECASE)
_NAMES_LINE = re.compile(r"\W*Frame\W*Time\b", re.IGNORECASE)
_FIRST_MARKER_COLUMN = 2


def _find_line(table: TextTable, pattern: re.Pattern[str]) -> int | None:
    return next((index for index, line in enumerate(table.lines) if pattern.match(line)), None)


def is_trc(table: TextTable) -> bool:
    """Return whether the table has the header of a TRC file."""
    return _find_line(table, _KEYS_LINE) is not None


def parse_trc(table: TextTable) -> Keypoints:
    """Read the markers, the rate and the clock of a TRC file."""
    keys_index, names_index = _find_line(table, _KEYS_LINE), _find_line(table, _NAMES_LINE)
    if keys_index is None or names_index is None:
        raise ValueError("has a TRC header with no line of marker names after 'Frame#' and 'Time'")
    keys = [key.lower() for key in table.get_row(keys_index)]
    header = dict(zip(keys, table.get_row(keys_index + 1), strict=False))
    names = _list_marker_names(table.get_row(names_index)[_FIRST_MARKER_COLUMN:])
    has_axes = any(re.fullmatch(r"[xX]\d*", cell) for cell in table.get_row(names_index + 1))
    first_line = names_index + 1 + has_axes

    # Virtual markers may be named and have no columns, or have empty columns and no name.
    column_count = max(_FIRST_MARKER_COLUMN + 3 * len(names), len(table.get_row(first_line)))
    table.check_last_row(_FIRST_MARKER_COLUMN + 3 * sum(map(bool, table.get_row(first_line)[_FIRST_MARKER_COLUMN::3])))
    body = table.read_body(first_line, column_count)
    check_row_count(header.get("numframes", ""), len(body))
    titles = ["Frame#", "Time", *(f"{name} {axis}" for name in names for axis in "XYZ")]
    starts = range(_FIRST_MARKER_COLUMN, len(titles), 3)
    keypoints = Keypoints(
        extract_positions(body, [range(start, start + 3) for start in starts], titles),
        make_names_unique(names),
        frames=extract_frames(body[0], "Frame#"),
        fps=parse_rate(header.get("datarate", "")),
        frame_origin=1,
        default_up="y",
    )
    set_times(keypoints, body[1], "Time (s)", None)
    return keypoints


def _list_marker_names(cells: list[str]) -> list[str]:
    """Return the names, which stand above each marker's first column, or else side by side."""
    filled = [column for column, cell in enumerate(cells) if cell]
    if not filled:
        raise ValueError("holds no markers")
    if all(column % 3 == 0 for column in filled):
        return [cell or "unnamed" for cell in cells[: filled[-1] + 1 : 3]]
    return [cells[column] for column in filled]
