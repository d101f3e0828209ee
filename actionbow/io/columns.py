"""Converting the columns of a parsed table to numbers, frame numbers, times and labels."""

import re
from collections.abc import Sequence

import numpy as np
lazy import pandas as pd

from actionbow._utils.arrays import FloatArray, IntArray, LabelArray
from actionbow.io.cells import MISSING_WORDS
from actionbow.io.keypoints import Keypoints
from actionbow.io.options import check_size
from actionbow.io.timecodes import parse_time_column

_TRACKING_STATES = {"tracked": "1", "inferred": "1", "true": "1", "false": "0"} | dict.fromkeys(
    ("nottracked", "not tracked", "not_tracked"), "0"
)
_NOT_TRACKED = tuple(word for word in _TRACKING_STATES if word.startswith("not"))


def _to_text(column: pd.Series) -> pd.Series:
    text = column.astype(object).where(column.notna(), "").astype(str)
    return text.str.strip().str.removeprefix("'").str.replace("−", "-")


def _parse_numbers(column: pd.Series, title: str, *, is_confidence: bool = False) -> FloatArray:
    """Convert a column that pandas left as text."""
    text = _to_text(column).str.lower()
    if text.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}").any() and text.str.contains(".", regex=False).any():
        raise ValueError(f"mixes points and commas in {title!r}; save it without thousands separators")
    if is_confidence:
        text = text.replace(_TRACKING_STATES)
    numbers = pd.to_numeric(text.str.replace(",", "."), errors="coerce")
    is_invalid = numbers.isna() & ~text.isin(MISSING_WORDS + _NOT_TRACKED)
    if is_invalid.any():
        row = column.index[is_invalid.argmax()]
        raise ValueError(f"holds {str(column[row])[:30]!r} in {title!r}, data row {row + 1}, which is not a number")
    return numbers.to_numpy(float)


def extract_numbers(
    body: pd.DataFrame, columns: Sequence[int], titles: Sequence[str], *, is_confidence: bool = False
) -> FloatArray:
    """Return columns as a new array of shape (rows, len(columns)), with NaN for empty cells.

    Parameters
    ----------
    body : DataFrame
    columns : sequence of int
    titles : sequence of str
        The heading of every column of `body`, for error messages.
    is_confidence : bool
        Whether words such as "Tracked" count as numbers.
    """
    selected = body.take(list(columns), axis=1)
    for column, dtype in zip(columns, selected.dtypes, strict=True):
        if dtype.kind not in "fiu":
            selected[column] = _parse_numbers(selected[column], titles[column], is_confidence=is_confidence)
    return selected.to_numpy(float, copy=True)


def extract_positions(body: pd.DataFrame, columns: Sequence[Sequence[int]], titles: Sequence[str]) -> FloatArray:
    """Return positions of shape (rows, joints, 3 or 2), given each joint's columns. See `extract_numbers`."""
    check_size(len(body), len(columns))
    numbers = extract_numbers(body, [column for joint in columns for column in joint], titles)
    return numbers.reshape(len(body), len(columns), -1)


def extract_codes(column: pd.Series) -> tuple[IntArray, LabelArray]:
    """Return each row's index into the distinct texts of a column, and those texts in order of appearance."""
    categorical = column.astype("category").cat
    # Missing values have the code -1, which selects the empty text at the end.
    texts = [re.sub(r"^'?(-?\d+)([.,]0+)?$", r"\1", str(value).strip()) for value in categorical.categories] + [""]
    if any("\ufffd" in text for text in texts):
        raise ValueError("is not UTF-8 text; save it as CSV UTF-8")
    codes = categorical.codes.to_numpy()
    distinct = list(dict.fromkeys(texts[code] for code in pd.unique(codes)))
    indices = {text: index for index, text in enumerate(distinct)}
    return np.array([indices.get(text, 0) for text in texts]).take(codes), np.array(distinct)


def extract_labels(column: pd.Series) -> LabelArray:
    """Return a column as strings, with "" for empty cells."""
    codes, texts = extract_codes(column)
    return texts[codes]


def extract_frames(column: pd.Series, title: str) -> FloatArray:
    """Return frame numbers, NaN for empty cells. Text such as "frame_0012.png" gives its last number."""
    if column.dtype.kind not in "fiu":
        text = _to_text(column)
        column = text.str.extract(r"(\d+(?:[.,]\d+)?)\D*$")[0].fillna(text)
    frames = column.to_numpy(float) if column.dtype.kind in "fiu" else _parse_numbers(column, title)
    if column.dtype.kind != "i" and ((np.abs(frames) >= 2**53) | (np.floor(frames) < frames)).any():
        raise ValueError(f"has rows whose {title!r} is not a whole number")
    return frames


def set_times(keypoints: Keypoints, column: pd.Series, title: str, fps: float | None) -> None:
    """Set `keypoints.times` and its heading from a column of numbers or of clock text. `fps` is the user's."""
    keypoints.time_heading = title
    if column.dtype.kind in "fiu":
        keypoints.times = column.to_numpy(float)
        return
    texts = [str(cell).strip() for cell in column.to_numpy(object)]
    is_clock_text = np.array([":" in text for text in texts])
    # Among clock text this only checks the other cells, which may be empty or a placeholder.
    numbers = _parse_numbers(column[~is_clock_text], title)
    if is_clock_text.any():
        keypoints.times = parse_time_column(texts, fps)
        keypoints.time_heading = f"{title} (s)"
    else:
        keypoints.times = numbers


def make_names_unique(names: Sequence[str]) -> list[str]:
    """Append its index to each name that repeats an earlier one."""
    unique: dict[str, None] = {}
    for index, name in enumerate(names):
        unique[f"{name}#{index}" if name in unique else name] = None
    return list(unique)


def parse_rate(text: str) -> float | None:
    """Return a positive number written with a point or a comma, or else None."""
    match = re.fullmatch(r"(\d+(?:[.,]\d*)?)\s*(?:hz)?", text.strip(), re.IGNORECASE)
    return (float(match[1].replace(",", ".")) or None) if match else None


def check_row_count(declared: str, row_count: int) -> None:
    """Raise a ValueError if a header declares more frames than the file holds. Writers often miscount by one."""
    if declared.isdecimal() and row_count < int(declared) - 1:
        raise ValueError(f"declares {declared} frames but holds {row_count}; is it truncated?")
