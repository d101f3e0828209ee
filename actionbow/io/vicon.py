"""Vicon Nexus CSV exports.

Each section has a title, a rate, names, a line of axes and a line of units. Only "Trajectories" holds markers.
"""

import re

from actionbow.io.cells import TextTable
from actionbow.io.columns import extract_frames, extract_positions, make_names_unique, parse_rate
from actionbow.io.keypoints import Keypoints

_TITLES = "Trajectories|Devices|Joints|Model Outputs|Segments|Events|Gait Cycle Parameters"
_TITLE_LINE = re.compile(rf'[\s"]*({_TITLES})[\s,;|"]*', re.IGNORECASE)
_TRAJECTORIES_TITLE = re.compile(rb'[\r\n][ "]*Trajectories[ \t,;|"]*[\r\n]', re.IGNORECASE)
_AXES_LINE = re.compile(r"\W*Frame\W+Sub ?Frame", re.IGNORECASE)
# Rows of data start with a frame number, so a line that starts with a letter is the next section's title.
_NEXT_TITLE = re.compile(rb'[\r\n][ "]*[A-Z]', re.IGNORECASE)
_FIRST_ROW = re.compile(rb'[\r\n][ "]*\d+[ "]*[,;\t|][ "]*\d')


def is_vicon(table: TextTable) -> bool:
    """Return whether the table has a Nexus section title above a line that starts with "Frame"."""
    has_title = any(_TITLE_LINE.fullmatch(line) for line in table.lines[:10])
    return has_title and any(_AXES_LINE.match(line) or re.match(r"\W*Subject\W+Context", line) for line in table.lines)


def parse_vicon(table: TextTable) -> Keypoints:
    """Read the markers and the rate of the "Trajectories" section. Nexus has z up."""
    section = _extract_trajectories(table)
    axes_index = next((index for index, line in enumerate(section.lines) if _AXES_LINE.match(line)), 0)
    axes = [cell.upper() for cell in section.get_row(axes_index)]
    names = section.get_row(max(axes_index - 1, 0)) + [""] * len(axes)
    rates = (parse_rate(section.get_row(index)[0]) for index in range(axes_index))
    # Velocities and accelerations are headed X' and X''.
    starts = [column for column in range(len(axes)) if axes[column : column + 3] == ["X", "Y", "Z"] and names[column]]
    if not starts:
        raise ValueError("has no markers with X, Y and Z columns in its Trajectories section")
    starts = [column for column in starts if not names[column].startswith("*")] or starts  # unlabelled
    has_units = not any(section.get_row(axes_index + 1)[:1])
    section.check_last_row(starts[-1] + 3)
    body = section.read_body(axes_index + 1 + has_units, len(axes))
    titles = [f"{name} {axis}".strip() for name, axis in zip(names, axes, strict=False)]
    return Keypoints(
        extract_positions(body, [range(start, start + 3) for start in starts], titles),
        make_names_unique([names[column] for column in starts]),
        frames=extract_frames(body[0], "Frame"),
        fps=next(filter(None, rates), None),
        frame_origin=1,
        default_up="z",
        is_default_up_reliable=True,
    )


def _extract_trajectories(table: TextTable) -> TextTable:
    with table.open_bytes() as stream:
        content = b"\n" + stream.read().removeprefix(b"\xef\xbb\xbf")
    title = _TRAJECTORIES_TITLE.search(content)
    if title is None:
        raise ValueError("is a Vicon Nexus export with no Trajectories section; export the marker trajectories")
    first_row = _FIRST_ROW.search(content, title.end())
    next_title = _NEXT_TITLE.search(content, first_row.end()) if first_row else None
    return TextTable(content[title.start() : next_title.start() + 1 if next_title else None])
