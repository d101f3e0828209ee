"""Keypoints in a text table or a spreadsheet, with a row for each frame or for each joint."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
lazy import pandas as pd

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.io.cells import MISSING_WORDS, TextTable, open_table
from actionbow.io.columns import (
    extract_codes,
    extract_frames,
    extract_labels,
    extract_numbers,
    extract_positions,
    parse_rate,
    set_times,
)
from actionbow.io.flat_rows import parse_flat_rows
from actionbow.io.headings import Headings, find_roles, parse_headings
from actionbow.io.keypoints import Keypoints
from actionbow.io.motive import is_motive, parse_motive
from actionbow.io.options import ReadOptions, check_size
from actionbow.io.trc import is_trc, parse_trc
from actionbow.io.vicon import is_vicon, parse_vicon

_RATE = re.compile(
    r"\b(?:fps|frame[ _]?rate|sampl\w+[ _]?rate|frequency)\b[\s\"]*[:=,;\t][\s\"]*(\d+(?:[.,]\d+)?)", re.IGNORECASE
)
_LENGTH_UNIT = re.compile(r"[\[(]?([cm]?m|met(er|re)s?|px|pixels?)[\])]?", re.IGNORECASE)
_NUMBER = re.compile(r"'?[-+−]?(?:[.,\d]+(?:e[-+]?\d+)?|inf)", re.IGNORECASE)
_MIN_FLAT_COLUMNS = 21
_MAX_FLAT_TEXT_COLUMNS = 3
_TEXT_ROLES = ("person", "subject", "take", "label", "id", "joint", "part")
_LABEL_FIELDS = {"subject": "subjects", "take": "takes", "label": "labels"}


def read_table(path: Path, options: ReadOptions) -> Keypoints:
    """Read a CSV, TSV, TRC, .txt or .xlsx file, with a vendor's parser if it has that vendor's header."""
    table = open_table(path)
    for is_format, parse_format in ((is_trc, parse_trc), (is_motive, parse_motive), (is_vicon, parse_vicon)):
        if is_format(table):
            return parse_format(table)
    line_index, headings = find_header(table)
    if headings is None:
        keypoints = _parse_unnamed_table(table, line_index, options)
    else:
        keypoints = _parse_named_table(table, line_index, headings, options)
    if match := _RATE.search("\n".join(table.lines[:line_index])):
        keypoints.fps = parse_rate(match[1])
    return keypoints


def find_header(table: TextTable) -> tuple[int, Headings | None]:
    """Return the line index and meaning of the header; or the index of the first row of numbers, and None."""
    rows_above: list[tuple[str, ...]] = []
    for index in range(len(table.lines)):
        row = table.get_row(index)
        if _is_numeric_row(row):
            return index + _is_column_numbering(row), None
        if headings := parse_headings(tuple(row), tuple(rows_above)):
            return index, headings
        rows_above.append(tuple(row))
    raise ValueError("has no header with coordinates, such as left_wrist_x and left_wrist_y, or x_0 and y_0")


def _is_text(cell: str) -> bool:
    return not _NUMBER.fullmatch(cell) and cell.lower() not in MISSING_WORDS


def _is_numeric_row(row: list[str]) -> bool:
    has_numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in row[: 2 * _MIN_FLAT_COLUMNS]) >= _MIN_FLAT_COLUMNS - 3
    return len(row) >= _MIN_FLAT_COLUMNS and has_numbers and sum(map(_is_text, row)) <= _MAX_FLAT_TEXT_COLUMNS


def _is_column_numbering(row: list[str]) -> bool:
    """Return whether the row is the header 0, 1, 2, ... that pandas writes."""
    numbers = [cell for cell in row if _NUMBER.fullmatch(cell)]
    return any(numbers == [str(first + index) for index in range(len(numbers))] for first in (0, 1))


def _parse_unnamed_table(table: TextTable, first_line: int, options: ReadOptions) -> Keypoints:
    """Parse rows of numbers, joint after joint. A header may name the other columns, and text is a label or a time."""
    row = table.get_row(first_line)
    header = table.get_row(first_line - 1) if first_line else []
    header = header if len(header) == len(row) else [""] * len(row)
    roles = find_roles(dict(enumerate(header)))
    last_row = table.get_row(len(table.lines) - 1)
    ignored = set()
    for column, cell in enumerate(row):
        is_text_column = _is_text(cell) and all(map(_is_text, last_row[column : column + 1]))
        if is_text_column and column not in roles.values():
            is_file_name = re.search(r"\d\.[a-z]{3,4}$", cell, re.IGNORECASE)
            role = "time" if ":" in cell else "frame" if is_file_name else "label"
            if roles.setdefault(role, column) != column:
                ignored.add(column)
    column_count = len(row)
    body = table.read_body(first_line, column_count, [roles[role] for role in _TEXT_ROLES if role in roles])
    # One empty last column is a separator at the end of each row; several are a joint that was never observed.
    if not body[column_count - 1].count() and body[column_count - 2].count():
        column_count -= 1
    table.check_last_row(column_count)
    titles = [title or f"column {column + 1}" for column, title in enumerate(header)]
    columns = [column for column in range(column_count) if column not in roles.values() and column not in ignored]
    keypoints = parse_flat_rows(extract_numbers(body, columns, titles), options)
    _set_row_fields(keypoints, body, roles, titles, options)
    return keypoints


def _parse_named_table(table: TextTable, header_index: int, headings: Headings, options: ReadOptions) -> Keypoints:
    roles, titles = headings.roles, list(headings.titles)
    joints = list(headings.joints.values())
    table.check_last_row(1 + max(max(fields.values()) for fields in joints))
    units = table.get_row(header_index + 1)
    # One such cell could be a person's initial.
    has_units = sum(bool(_LENGTH_UNIT.fullmatch(cell)) for cell in units) > 1
    if has_units and roles.get("time", len(units)) < len(units):
        titles[roles["time"]] += f" {units[roles['time']]}"
    text_columns = [roles[role] for role in _TEXT_ROLES if role in roles]
    body = table.read_body(header_index + 1 + has_units, len(titles), text_columns)

    axis_columns = [[fields[axis] for axis in "xyz" if axis in fields] for fields in joints]
    keypoints = Keypoints(extract_positions(body, axis_columns, titles), list(headings.joints))
    rated = {index: fields["confidence"] for index, fields in enumerate(joints) if "confidence" in fields}
    if rated:
        keypoints.confidences = np.full((len(joints), len(body)), np.nan).T
        keypoints.confidences[:, list(rated)] = extract_numbers(body, list(rated.values()), titles, is_confidence=True)
    if headings.is_long:
        return _group_joint_rows(keypoints, body, replace(headings, titles=titles), options)
    _set_row_fields(keypoints, body, roles, titles, options)
    return keypoints


def _set_row_fields(
    keypoints: Keypoints, body: pd.DataFrame, roles: dict[str, int], titles: list[str], options: ReadOptions
) -> None:
    """Set the frames, times, ids and labels of `keypoints` from the columns that have those roles."""
    if "frame" in roles:
        keypoints.frames = extract_frames(body[roles["frame"]], titles[roles["frame"]])
    if "time" in roles:
        set_times(keypoints, body[roles["time"]], titles[roles["time"]], options.fps)
    for role, field in (_LABEL_FIELDS | {"id": "person_ids", "person": "person_ids"}).items():
        # A column that differs in nearly every row numbers the rows, not people or takes.
        if role in roles and (role == "label" or body[roles[role]].nunique() <= max(1, 0.6 * len(body))):
            setattr(keypoints, field, extract_labels(body[roles[role]]))


def _group_joint_rows(points: Keypoints, body: pd.DataFrame, headings: Headings, options: ReadOptions) -> Keypoints:
    """Gather rows of one joint each into poses."""
    roles = dict(headings.roles)
    if "joint" not in roles and "id" in roles:
        roles["joint"] = roles.pop("id")
    clock_role = "frame" if "frame" in roles else "time"
    if "joint" not in roles or clock_role not in roles:
        raise ValueError("has a row for each joint, so it needs a column called joint and one called frame or time")
    joints, names = _extract_joints(body, roles)
    check_size(1, len(names))
    key_roles = [role for role in (clock_role, "person", "subject", "take") if role in roles]
    poses, cells = _compute_pose_indices([body[roles[role]] for role in key_roles], joints, len(names))
    pose_count = int(poses.max()) + 1
    check_size(pose_count, len(names))
    source_rows = np.full(pose_count * len(names), -1)
    source_rows[cells] = np.arange(len(cells))
    absent_cells = np.flatnonzero(source_rows < 0)

    def group_values(values: FloatArray) -> FloatArray:
        """(rows, fields) -> (poses, joints, fields)"""
        grouped = values.T.take(source_rows, axis=1)
        grouped[:, absent_cells] = np.nan
        return grouped.T.reshape(pose_count, len(names), -1)

    keypoints = replace(points, positions=group_values(points.positions[:, 0]), names=names)
    if points.confidences is not None:
        keypoints.confidences = group_values(points.confidences)[..., 0]
    pose_rows = body.take(source_rows.reshape(pose_count, -1).max(axis=1))
    _set_row_fields(keypoints, pose_rows, roles, headings.titles, options)
    # The joints of a row with an empty frame or time belong to no pose.
    is_timed = np.ones(pose_count, bool) if keypoints.clock is None else np.isfinite(keypoints.clock)
    return keypoints if is_timed.all() else keypoints.select_rows(np.flatnonzero(is_timed))


def _extract_joints(body: pd.DataFrame, roles: dict[str, int]) -> tuple[IntArray, list[str]]:
    """Return each row's joint index, and the joint names. A column such as "hand" or "type" qualifies them."""
    joints, names = extract_codes(body[roles["joint"]])
    if "part" not in roles:
        return joints, names.tolist()
    parts, part_names = extract_codes(body[roles["part"]])
    if len(part_names) == 1:
        return joints, names.tolist()
    joints, pairs = pd.factorize(parts * len(names) + joints)
    return joints, [f"{part_names[pair // len(names)]}_{names[pair % len(names)]}" for pair in pairs]


def _compute_pose_indices(keys: list[pd.Series], joints: IntArray, joint_count: int) -> tuple[IntArray, IntArray]:
    """Return each row's pose, in order of appearance, and its index into the flattened (poses, joints).

    A joint that repeats under the same keys starts another pose.
    """
    poses, _ = pd.factorize(keys[0], use_na_sentinel=False)
    for key in keys[1:]:
        codes, distinct = pd.factorize(key, use_na_sentinel=False)
        poses, _ = pd.factorize(poses * len(distinct) + codes)
    cells = poses * joint_count + joints
    if not pd.Index(cells, copy=False).is_unique:
        repeats = pd.Series(cells).groupby(cells).cumcount().to_numpy()
        poses, _ = pd.factorize(poses * (repeats.max() + 1) + repeats)
        cells = poses * joint_count + joints
    return poses, cells
