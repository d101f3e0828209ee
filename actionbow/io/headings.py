"""What the columns of a keypoint table mean."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from actionbow.recordings.joints import find_standard_joints

type Row = tuple[str, ...]
type JointFields = dict[str, dict[str, int]]

_FIELD = r"(?P<field>visibility|vis|confidence|conf|score|likelihood|probability|prob|tracking.?state|state|[xyzcvps])"
_DELIMITER = r"[\s_.:-]*"
_PATTERNS = (
    re.compile(rf"(?P<joint>.*?){_DELIMITER}{_FIELD}", re.IGNORECASE),  # left_wrist_x
    re.compile(rf"{_FIELD}{_DELIMITER}(?P<joint>.*)", re.IGNORECASE),  # x_left_wrist
    re.compile(rf"(?P<joint>.+?){_DELIMITER}{_FIELD}{_DELIMITER}(?P<number>\d+)", re.IGNORECASE),  # pose_x12
)
_UNIT = re.compile(r"\s*[(\[](?![xyz][)\]])[^)\]]*[)\]]$|[\s_](?:px|mm|cm|m|norm)$", re.IGNORECASE)
_BRACKETED_AXIS = re.compile(r"[(\[]([xyz])[)\]]$", re.IGNORECASE)
_BRACKETED_INDEX = re.compile(r"(?!(?:[xyzcvps]|vis\w*|conf\w*|score)\[)(.+)\[(\d+)\]", re.IGNORECASE)
_POSITION = re.compile(r"(^|[\s_.:-]+|(?<=[a-z])(?=P))(?i:position|pos)$")
_NOT_A_POSITION = re.compile(r"(^|[\s_.:-])(q|quat\w*|rot\w*|ori\w*|vel\w*|acc\w*|b?box\w*)$", re.IGNORECASE)
_WORLD = re.compile(r"(?i)^world[\s_.:-]*|[\s_.:-]*world$")
# A table with a row for each joint may hold several sets of coordinates. Those that need no option come first.
_COORDINATE_SETS = ("", "world", "pixel", "px", "image", "img", "screen", "norm", "normalized", "normalised")
_ID_SUFFIX = "(id|index|idx|number|num|no|name)?"
# For each role, patterns in order of preference.
_ROLES = {
    "frame": (r"frames?(num(ber)?|no|nr|id|idx|index|count)?|image(id|index)|coords",),
    "time": (
        r"(frame|relative|elapsed|unix|video)?time(stamp|code)?(in)?((m|milli|u|µ|micro|n|nano)?s(ec\w*)?|min\w*)?"
        r"|t|(milli)?seconds|secs?|ms|datetime|elapsed",
    ),
    "person": (r"(person|body|track(ing|er)?|skeleton|individual|player)(id|index|idx|number|no)?|pose(id|index|idx)",),
    "subject": (rf"(subject|participant|user|performer|actor|signer){_ID_SUFFIX}",),
    "take": (rf"(take|trial|video|clip|sequence|recording|file|sample|session){_ID_SUFFIX}",),
    "label": (
        r"(action|activity|class|gesture)?label(name)?",
        r"(class|action|activity|gesture|exercise|category|target|sign|pose)(name|class|type)?",
        r"(class|action|activity|gesture|exercise|label)(id|no|index)",
    ),
    "id": ("id",),
    "joint": (
        r"(landmark|joint|keypoint|kp|marker|bodypart|part|point)?name",
        r"(landmark|joint|keypoint|kp|lm|marker|bodypart|point)(id|index|idx|type|number|no)?",
        r"part(id|index|idx|type|number|no)?",
    ),
    "part": (r"type|hand(edness|label|type|side)?|part|landmarktype",),
}
_MAX_HEADING_LENGTH = 200
_MAX_STACKED_ROWS = 4


@dataclass(frozen=True)
class Headings:
    """The meaning of a header.

    Attributes
    ----------
    joints : dict
        For each joint's name, its column index by field: "x", "y", "z" or "confidence". A table with a row for each
        joint has the one name "".
    roles : dict
        The column index of "frame", "time", "person", "label" and so on.
    titles : list of str
        The heading of every column.
    """

    joints: JointFields
    roles: dict[str, int]
    titles: list[str]

    @property
    def is_long(self) -> bool:
        """Whether the table has a row for each joint."""
        return list(self.joints) == [""]


@lru_cache(maxsize=16)  # the files of a dataset have the same header
def parse_headings(row: Row, rows_above: tuple[Row, ...]) -> Headings | None:
    """Return the meaning of `row`, or None if it is not a header with coordinates. Do not modify the result.

    Parameters
    ----------
    row : tuple of str
    rows_above : tuple of tuple of str
        They may hold the joint names above a row of bare axes, as DeepLabCut writes them.
    """
    titles = [cell[:_MAX_HEADING_LENGTH] for cell in row]
    cells = [_BRACKETED_AXIS.sub(r"_\1", _UNIT.sub("", cell)) for cell in _convert_indices_to_axes(titles)]
    for name_row in reversed(rows_above[-_MAX_STACKED_ROWS:]):
        if joined := _join_with_names(cells, name_row, rows_above):
            cells = joined
            titles = [title or above for title, above in zip(titles, [*name_row, *titles], strict=False)]
            break
    joints, repeated = max((_group_by_joint(cells, titles, pattern) for pattern in _PATTERNS), key=lambda g: len(g[0]))
    if not joints:
        return None
    used_columns = {column for fields in joints.values() for column in fields.values()}
    roles = find_roles({column: title for column, title in enumerate(titles) if column not in used_columns})
    _remove_repeated_joints(joints, repeated, titles)
    return Headings(_select_coordinate_set(joints, roles), roles, titles)


def find_roles(titles: dict[int, str]) -> dict[str, int]:
    """Return the column of each role, such as "time", among headings that are given by column index."""
    words = {column: re.sub(r"[\W_]", "", title.lower()) for column, title in titles.items()}
    roles: dict[str, int] = {}
    for role, patterns in _ROLES.items():
        matches = (column for pattern in patterns for column, word in words.items() if re.fullmatch(pattern, word))
        column = next((column for column in matches if column not in roles.values()), None)
        if column is not None:
            roles[role] = column
    return roles


def _convert_indices_to_axes(titles: list[str]) -> list[str]:
    """Rewrite "LSHO[0]", "LSHO[1]", "LSHO[2]" as "LSHO_x", "LSHO_y", "LSHO_z", and "x[12]" as "x_12"."""
    matches = [_BRACKETED_INDEX.fullmatch(title) for title in titles]
    indices = [int(match[2]) for match in matches if match]
    if not indices or max(indices) > 4:
        return [re.sub(r"\[(\d+)\]", r"_\1", title) for title in titles]
    first_index = min(indices)
    return [
        f"{match[1]}_{'xyzww'[int(match[2]) - first_index]}" if match else title
        for title, match in zip(titles, matches, strict=True)
    ]


def _join_with_names(cells: list[str], name_row: Row, rows_above: tuple[Row, ...]) -> list[str] | None:
    """Prefix bare axes (X, or X1) with the joint names in `name_row`. Return None if that row holds no names."""
    starts = [column for column, cell in enumerate(cells) if re.fullmatch(r"[xX]\d*", cell)]
    if len(starts) < 2:
        return None
    padded = [*name_row, *[""] * len(cells)]
    filled = [cell for cell in name_row if cell and not find_roles({0: cell})]
    names = filled if len(filled) == len(starts) else [padded[column] for column in starts]
    individuals = next((row for row in rows_above if row[0].lower() == "individuals" and len(row) >= len(cells)), None)
    if individuals:
        names = [f"{individuals[column]}:{name}" for column, name in zip(starts, names, strict=True)]
    if len(set(names)) < len(names) or not all(re.search(r"[^\W\d]", name) for name in names):
        return None
    joined = list(cells)
    for name, start, end in zip(names, starts, [*starts[1:], len(cells)], strict=True):
        joined[start:end] = [f"{name}_{cell.rstrip('0123456789')}" for cell in cells[start:end]]
    return joined


def _group_by_joint(cells: list[str], titles: list[str], pattern: re.Pattern[str]) -> tuple[JointFields, set[str]]:
    """Return the joints that have an x and a y by this pattern, and those whose heading is repeated."""
    joints: JointFields = defaultdict(dict)
    spellings: dict[str, str] = {}
    repeated = set()
    for column, cell in enumerate(cells):
        match = pattern.fullmatch(cell)
        if match is None or _NOT_A_POSITION.search(match["joint"]):
            continue
        joint = _POSITION.sub("", match["joint"])
        if number := match.groupdict().get("number"):
            joint = f"{joint}_{number}"
        joint = spellings.setdefault(joint.lower(), joint)
        field = match["field"].lower()
        field = field if field in ("x", "y", "z") else "confidence"
        first_column = joints[joint].setdefault(field, column)
        # The same joint in another unit, such as "nose_x_px" after "nose_x", is no repeat.
        if field != "confidence" and first_column != column and titles[first_column].lower() == titles[column].lower():
            repeated.add(joint)
    return {joint: fields for joint, fields in joints.items() if {"x", "y"} <= fields.keys()}, repeated


def _remove_repeated_joints(joints: JointFields, repeated: set[str], titles: list[str]) -> None:
    """Drop the joints with a repeated heading, of which either may be a typing error. Raise if they matter."""
    for joint in sorted(repeated & joints.keys()):
        if find_standard_joints((joint,)) or len(repeated) > len(joints) / 4:
            raise ValueError(f"has several columns called {titles[joints[joint]['x']]!r}")
    for joint in repeated:
        joints.pop(joint, None)


def _select_coordinate_set(joints: JointFields, roles: dict[str, int]) -> JointFields:
    """Keep one set of coordinates, such as the image's or the world's, and only joints with the dimensions of most."""
    by_lower_name = {joint.lower(): fields for joint, fields in joints.items()}
    if by_lower_name.keys() <= set(_COORDINATE_SETS) or ("" in joints and "joint" in roles and len(joints) <= 3):
        return {"": next(by_lower_name[name] for name in _COORDINATE_SETS if name in by_lower_name)}
    # A plain x and y beside named joints belong to something else.
    joints = {
        joint: fields
        for joint, fields in joints.items()
        if joint and not (_WORLD.search(joint) and _WORLD.sub("", joint) in joints)
    }
    in_3d = {joint: fields for joint, fields in joints.items() if "z" in fields}
    if len(in_3d) > len(joints) / 2:
        return in_3d
    return {
        joint: {field: column for field, column in fields.items() if field != "z"} for joint, fields in joints.items()
    }
