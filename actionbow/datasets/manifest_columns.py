"""The roles of a manifest's columns, from their headings."""

import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

_PEOPLE = "participant|person|user|actor|performer|signer|patient"
_ID = "(id|name|no|nr|number)?"
# Within a role, an earlier pattern takes precedence, and then the column further left.
_ROLE_PATTERNS = {
    "file": ["(file|recording|video|clip|mediafile|relative|rel)?(path|name)|file|recording|video|clip|(file|video)id"],
    "label": [
        "labels?(name)?",
        "(class|action|activity|gesture|exercise|behaviou?r|gloss|sign)(name|label)?",
        "category|annotation",
        "(label|class|action|activity|gesture)(id|index)",
    ],
    "subject": [f"(subject|subj){_ID}", f"({_PEOPLE}){_ID}|pid", f"group{_ID}"],
    "split": ["split|subset|partition|set"],
    "frame": ["frame(id|idx|no|number|index)?"],
    "time": ["time(s|secs?|seconds)?"],
    "frame_range": ["frames|framerange"],
}
_BOUND_WORDS = {
    "start": "start|begin|from|onset|first(?=frame)",
    "end": "end|stop|finish|to|until|offset|last(?=frame)",
    "duration": "duration|dur|length|(n|num)(?=frames)",
}
_BOUND_PREFIXES = "t|time|timestamp|frame|segment|action|event|clip"
# Patterns for the rest of a heading, with the seconds per unit. None stands for frames.
_UNITS = {
    "(time|timestamp)?(in)?(s|secs?|seconds|ssmsec|(hh)?mmss(ms)?)?": 1.0,
    "(time|timestamp)?(in)?(ms|msec|millis|milliseconds)": 0.001,
    "(time)?(in)?(mins?|minutes)": 60.0,
    "(in)?frames?(id|no|number|index|idx)?": None,
}
_COORDINATE_HEADING = re.compile(r"(?<![A-Za-z])[xyXY](?![A-Za-z])|[a-z][XY]$|^\d+$")
_MAX_COORDINATE_COLUMNS = 8  # two bounding boxes


class TimeColumn(NamedTuple):
    """A column of interval bounds: its `position`, and its `seconds_per_unit`, which is None for frame numbers."""

    position: int
    seconds_per_unit: float | None


def _normalize_heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def find_columns(header: Sequence[str], role: str) -> list[int]:
    """List the indices of the columns that could have a role, in order of precedence.

    Parameters
    ----------
    header : sequence of str
    role : {"file", "label", "subject", "split", "frame", "time", "frame_range"}
    """
    words = [_normalize_heading(heading) for heading in header]
    return [
        index for pattern in _ROLE_PATTERNS[role] for index, word in enumerate(words) if re.fullmatch(pattern, word)
    ]


def has_coordinates(header: Sequence[str]) -> bool:
    """Return whether `header` is that of a table of keypoints, which may also have a column of file names."""
    is_long_format = {"x", "y"} <= set(map(_normalize_heading, header)) and bool(find_columns(header, "frame"))
    return is_long_format or sum(bool(_COORDINATE_HEADING.search(cell)) for cell in header) > _MAX_COORDINATE_COLUMNS


def find_time_columns(header: Sequence[str]) -> dict[str, TimeColumn]:
    """Find the columns "start", "end" and "duration" in `header`. Times take precedence over frame numbers."""
    time_columns: dict[str, TimeColumn] = {}
    frame_columns: dict[str, TimeColumn] = {}
    for (position, heading), role in product(enumerate(header), _BOUND_WORDS):
        if column := _match_time_column(position, heading, role):
            (time_columns if column.seconds_per_unit else frame_columns).setdefault(role, column)
    complete_sets = [columns for columns in (time_columns, frame_columns) if len(columns) > 1]
    columns = complete_sets[0] if complete_sets else frame_columns | time_columns
    if not complete_sets:
        _raise_for_unknown_bounds(header, columns)
    if columns.keys() <= {"duration"}:  # the length of the whole file
        return {}
    if len({column.seconds_per_unit is None for column in columns.values()}) > 1:
        headings = ", ".join(repr(header[column.position]) for column in columns.values())
        raise ValueError(f"mixes times and frame numbers in the columns {headings}")
    return columns


def _match_time_column(position: int, heading: str, role: str) -> TimeColumn | None:
    match = re.fullmatch(
        f"(?P<prefix>{_BOUND_PREFIXES})?(?:{_BOUND_WORDS[role]})(?P<unit>.*)", _normalize_heading(heading)
    )
    if not match:
        return None
    unit = "frame" if match["prefix"] == "frame" and not match["unit"] else match["unit"]
    return next((TimeColumn(position, scale) for pattern, scale in _UNITS.items() if re.fullmatch(pattern, unit)), None)


def _raise_for_unknown_bounds(header: Sequence[str], columns: dict[str, TimeColumn]) -> None:
    """Raise for a heading such as "start_sample", since ignoring it would make each row a whole file."""
    for heading, role in product(header, ("start", "end")):
        words = re.findall("[A-Z]?[a-z]+|[A-Z]+", heading)
        if role not in columns and any(re.fullmatch(_BOUND_WORDS[role], word.lower()) for word in words):
            raise ValueError(f"has the column {heading!r}; name it {role} for seconds or {role}_frame for frames")
