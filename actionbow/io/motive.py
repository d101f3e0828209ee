"""OptiTrack Motive CSV exports.

A line of settings is followed by lines that give each column's type, name, id, perhaps parent, quantity and axis.
"""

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

_SETTINGS_LINE = re.compile(r"\W*Format Version\b", re.IGNORECASE)
_MAX_HEADER_LINES = 16
# One body can be exported as all of these at once. The first that is present is read.
_PREFERRED_TYPES = ("bone", "bone marker", "marker", "rigid body marker", "rigid body")


def _find_settings(table: TextTable) -> int | None:
    return next((index for index, line in enumerate(table.lines[:10]) if _SETTINGS_LINE.match(line)), None)


def is_motive(table: TextTable) -> bool:
    """Return whether the table starts with Motive's line of settings."""
    return _find_settings(table) is not None


def parse_motive(table: TextTable) -> Keypoints:
    """Read the positions of the bones or else of the markers, at the export rate. Rotations are ignored."""
    settings_index = _find_settings(table) or 0
    cells = table.get_row(settings_index)
    settings = dict(zip(map(str.lower, cells[::2]), cells[1::2], strict=False))
    header = [table.get_row(index) for index in range(settings_index + 1, settings_index + _MAX_HEADER_LINES)]
    axes_index = next((index for index, row in enumerate(header) if row and row[0].lower() == "frame"), 0)
    # Older versions do not title these lines.
    has_types = [any(cell.lower() in _PREFERRED_TYPES for cell in row) for row in header[:axes_index]]
    types_index = has_types.index(True) if any(has_types) else axes_index
    if axes_index < types_index + 3:
        raise ValueError("has an incomplete Motive header: expected lines of types, names, quantities and axes")
    axes = [cell.upper() for cell in header[axes_index]]
    types, names, quantities = (
        header[index] + [""] * len(axes) for index in (types_index, types_index + 1, axes_index - 1)
    )
    starts = _select_positions(types, names, quantities, axes)
    if types[starts[0]].lower() == "bone" and settings.get("coordinate space", "").lower() == "local":
        raise ValueError("holds bone positions relative to their parents; export it with Coordinate Space: Global")

    table.check_last_row(starts[-1] + 3)
    body = table.read_body(settings_index + axes_index + 2, len(axes))
    check_row_count(settings.get("total exported frames", ""), len(body))
    titles = [f"{name} {axis}".strip() for name, axis in zip(names, axes, strict=False)]
    keypoints = Keypoints(
        extract_positions(body, [range(start, start + 3) for start in starts], titles),
        make_names_unique([names[column] for column in starts]),
        frames=extract_frames(body[0], "Frame"),
        fps=parse_rate(settings.get("export frame rate", "")),
        frame_origin=0,
        default_up="y",
    )
    set_times(keypoints, body[1], "Time (s)", None)
    return keypoints


def _select_positions(types: list[str], names: list[str], quantities: list[str], axes: list[str]) -> list[int]:
    """Return the X column of each position of the preferred type."""
    starts = [
        column
        for column in range(len(axes))
        if axes[column : column + 3] == ["X", "Y", "Z"] and quantities[column].lower() == "position"
    ]
    starts = [column for column in starts if not names[column].lower().startswith("unlabeled")] or starts
    if not starts:
        raise ValueError("is a Motive export with no Position columns")
    by_type = ([column for column in starts if types[column].lower() == kind] for kind in _PREFERRED_TYPES)
    return next((columns for columns in by_type if columns), starts)
