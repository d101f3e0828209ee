"""Splitting a text table or a spreadsheet into cells, whichever separator it was saved with."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import BinaryIO

lazy import pandas as pd
lazy import python_calamine

from actionbow.io.options import MAX_BYTES, MAX_JOINTS, check_size

WHITESPACE = r"\s+"
MISSING_WORDS = ("", "-", "--", "?", "nan", "na", "n/a", "#n/a", "null", "none", "undefined")
# The parser converts these in every column. Other words, such as "none", may be the name of a class.
_NAN_WORDS = ("", "nan", "NaN", "NAN", "NA", "#N/A")
_MAX_HEAD_LINES = 100
_MAX_LINE_LENGTH = 1 << 22
_EMPTY_LINE = re.compile(r'[\s,;|"]*')
# A row may also start with a spreadsheet's #N/A or #DIV/0!.
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])")
_SUMMARY = re.compile(r"\W*(total|sum|mean|average)\W*", re.IGNORECASE)
# Quoted text and drop-frame timecodes contain separators that separate nothing.
_OPAQUE_TEXT = re.compile(r'"[^"]*"|\d\d:\d\d[:;]\d\d;\d\d(?=,\s*[-\d"]*\.|$)')


class TextTable:
    """The first lines of a table, split into cells, and a parser for the rest.

    Parameters
    ----------
    source : Path or bytes
        UTF-8 text.

    Attributes
    ----------
    lines : list of str
        The first 100 lines that are not empty.
    separator : str
    """

    def __init__(self, source: Path | bytes) -> None:
        self._source = source
        self.lines: list[str] = []
        self._line_ends: list[int] = []
        for line, end in islice(self.iterate_lines(), _MAX_HEAD_LINES):
            self.lines.append(line)
            self._line_ends.append(end)
        if not self.lines:
            raise ValueError("is empty")
        if "\0" in self.lines[0]:
            raise ValueError("is not UTF-8 text; save it as CSV UTF-8")
        self.separator = _infer_separator(self.lines)

    def open_bytes(self) -> BinaryIO:
        """Open the whole table as a binary stream."""
        return io.BytesIO(self._source) if isinstance(self._source, bytes) else self._source.open("rb")

    def iterate_lines(self) -> Iterator[tuple[str, int]]:
        """Yield each line that is not empty, and the byte offset of its end."""
        offset = 0
        with io.TextIOWrapper(self.open_bytes(), encoding="utf-8", errors="surrogateescape", newline="") as stream:
            while line := stream.readline(_MAX_LINE_LENGTH):
                encoded = line.encode(errors="surrogateescape")
                offset += len(encoded)
                text = encoded.decode("utf-8-sig", errors="replace").rstrip("\r\n")
                if not _EMPTY_LINE.fullmatch(text):
                    yield text, offset

    def split_line(self, line: str) -> list[str]:
        """Return the cells of a line, without surrounding spaces."""
        is_whitespace = self.separator == WHITESPACE
        if is_whitespace and '"' not in line:
            return line.split()
        try:
            reader = csv.reader([line], delimiter=" " if is_whitespace else self.separator, skipinitialspace=True)
            return [cell.strip() for cell in next(reader)]
        except csv.Error as error:
            raise ValueError(f"is not a table ({error})") from None

    def get_row(self, index: int) -> list[str]:
        """Return the cells of `lines[index]`, or none if there is no such line."""
        return self.split_line(self.lines[index]) if index < len(self.lines) else []

    def read_body(self, first_line: int, column_count: int, text_columns: Collection[int] = ()) -> pd.DataFrame:
        """Parse the rows from `lines[first_line]` to the end, without empty rows, comments and repeated headers.

        Parameters
        ----------
        first_line : int
        column_count : int
            The width of the header. A row with more values is an error.
        text_columns : collection of int
            Columns to read as categories.

        Returns
        -------
        DataFrame
            With column indices for names.
        """
        if first_line >= len(self.lines):
            raise ValueError("has a header but no frames")
        start = self._line_ends[first_line - 1] if first_line else 0
        self._check_size(start, first_line, column_count)
        # Spare columns receive separators at the end of a row. Of a longer row, pandas would make an index.
        max_cell_count = max(line.count(self.separator) + 1 for line in self.lines[first_line:])
        columns = range(max(column_count, max_cell_count, len(self.get_row(first_line))))
        # Skipping spaces slows the parser, and matters only before a quote or a missing value.
        is_padded = any(f"{self.separator} " in line for line in self.lines)
        with self.open_bytes() as stream, warnings.catch_warnings(action="ignore"):
            stream.seek(start)
            try:
                body = pd.read_csv(
                    stream,
                    sep=self.separator,
                    decimal=self._infer_decimal_mark(first_line),
                    names=columns,
                    dtype=dict.fromkeys(text_columns, "category") or None,
                    na_values=_NAN_WORDS,
                    keep_default_na=False,
                    skipinitialspace=is_padded,
                    encoding_errors="replace",
                )
            except pd.errors.ParserError, csv.Error:
                body = None
        if body is not None and isinstance(body.index, pd.RangeIndex):
            body = _remove_non_data_rows(body, self.get_row(first_line - 1) if first_line else [])
            if body.empty:
                raise ValueError("has a header but no frames")
            if not any(body[column].count() for column in columns[column_count:]):
                return body
        raise ValueError(
            "has rows with more cells than its header, or an unclosed quote; are commas also decimal marks?"
        )

    def check_last_row(self, column_count: int) -> None:
        """Raise a ValueError if the text ends, with no line break, in a row of fewer than `column_count` cells."""
        with self.open_bytes() as stream:
            size = stream.seek(0, io.SEEK_END)
            stream.seek(max(0, size - 4 * max(map(len, self.lines)) - 1_000))
            last_line = re.split("[\r\n]", stream.read().decode(errors="replace"))[-1]
        is_row = not _EMPTY_LINE.fullmatch(last_line) and not _COMMENT.match(last_line)
        if is_row and len(self.split_line(last_line)) < column_count:
            raise ValueError("ends in the middle of a row; is it truncated?")

    def _check_size(self, start: int, first_line: int, column_count: int) -> None:
        """Reject an oversized table before parsing it. A joint takes up to five columns, and a cell at least a byte."""
        joint_count = column_count // 5 if column_count < 5 * MAX_JOINTS else column_count // 3
        with self.open_bytes() as stream:
            size = stream.seek(0, io.SEEK_END) - start
            check_size(1, joint_count)
            if size * joint_count > 1 << 32:
                stream.seek(start)
                check_size(sum(chunk.count(b"\n") for chunk in iter(lambda: stream.read(1 << 20), b"")), joint_count)

    def _infer_decimal_mark(self, first_line: int) -> str:
        if self.separator == ",":
            return "."
        sample = "\n".join(self.lines[first_line:])
        # Beside decimal points, commas could also separate thousands.
        has_points = re.search(r"(?<![\d.:])\d+\.\d+(?![\d.])", sample)
        return "," if "," in sample and not has_points else "."


def _infer_separator(lines: list[str]) -> str:
    """Return the separator that most of the later lines contain."""
    sample = [_OPAQUE_TEXT.sub("", line[:2_000]) for line in lines[-20:]]
    # The comma comes last, because it may be a decimal mark.
    frequent = [separator for separator in "\t;|," if sum(separator in line for line in sample) > len(sample) / 2]
    # One that the first line lacks may be part of the cells' text, unless that line is only a title.
    in_all_lines = [
        separator for separator in frequent if separator in lines[0] and _has_constant_count(lines, separator)
    ]
    return (in_all_lines or frequent or [WHITESPACE])[0]


def _has_constant_count(lines: list[str], separator: str) -> bool:
    return len({_OPAQUE_TEXT.sub("", line).count(separator) for line in (*lines[:5], lines[-1])}) == 1


def _remove_non_data_rows(body: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """Remove empty rows, comments, totals and repeats of the header. Only the first column is searched for all rows."""
    first_cells = body[0]
    is_dropped = first_cells.isna().to_numpy(copy=True)
    if is_dropped.any():
        is_dropped[is_dropped] = body[is_dropped].isna().all(axis=1).to_numpy()
    if first_cells.dtype.kind not in "fiu":
        words = {cell for cell in first_cells.to_numpy() if isinstance(cell, str) and not cell[:1].isdigit()}
        remarks = [word for word in words if _COMMENT.match(word) or _SUMMARY.fullmatch(word)]
        is_dropped |= first_cells.isin(remarks).to_numpy()
        if len(header) > 2 and header[0] in words and body[2].dtype.kind not in "fiu":
            is_dropped |= ((first_cells == header[0]) & (body[2] == header[2])).to_numpy()
    return body[~is_dropped].reset_index(drop=True) if is_dropped.any() else body


def open_table(path: Path) -> TextTable:
    """Open a text table, or the sheet of an .xlsx file that holds its numbers."""
    if path.suffix.lower() != ".xlsx":
        return TextTable(path)
    sheets = _read_sheets(path)
    number_counts = {
        name: sum(isinstance(cell, int | float) for row in rows[:_MAX_HEAD_LINES] for cell in row)
        for name, rows in sheets.items()
    }
    names = [name for name, count in number_counts.items() if count > max(number_counts.values()) / 4]
    if len(names) > 1:
        raise ValueError(f"has several sheets of numbers ({', '.join(names)}); save each as a file of its own")
    return _convert_sheet(sheets[names[0]] if names else next(iter(sheets.values())))


def _read_sheets(path: Path) -> dict[str, list[list]]:
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_BYTES:
            raise ValueError(f"unpacks to {size / 2**30:.1f} GB; the limit is {MAX_BYTES / 2**30:g} GB")
        with (
            path.open("rb") as file,
            python_calamine.CalamineWorkbook.from_filelike(file) as workbook,
        ):
            sheets = {
                name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
                for name in workbook.sheet_names
            }
    except (zipfile.BadZipFile, NotImplementedError, python_calamine.CalamineError) as error:
        raise ValueError(f"is damaged, encrypted or not an .xlsx file ({error})") from None
    if not any(sheets.values()):
        raise ValueError("is empty")
    return {name: rows for name, rows in sheets.items() if rows}


def _convert_sheet(rows: list[list]) -> TextTable:
    """Convert a sheet to text, so that one parser reads both."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t").writerows(map(_format_cell, row) for row in rows)
    return TextTable(text.getvalue().encode())


def _format_cell(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return str(cell).replace("\n", " ")


def read_rows(path: Path, max_rows: int | None = None) -> list[list[str]]:
    """Read a small table as text, such as a manifest.

    Parameters
    ----------
    path : Path
        A UTF-8 text table with any common separator, or an .xlsx file, whose first sheet is read.
    max_rows : int, optional

    Returns
    -------
    list of list of str
        The cells of each row that is not empty. Errors are worded to follow the file's name.
    """
    is_spreadsheet = path.suffix.lower() == ".xlsx"
    table = _convert_sheet(next(iter(_read_sheets(path).values()))) if is_spreadsheet else TextTable(path)
    lines = [line for line, _ in islice(table.iterate_lines(), max_rows)]
    if any("\ufffd" in line for line in lines):
        raise ValueError("is not UTF-8 text; save it as CSV UTF-8")
    delimiter = " " if table.separator == WHITESPACE else table.separator
    try:
        # Padding after a closing quote is harmless, but strict parsing would reject it.
        lines = [re.sub(rf'" +(?={re.escape(delimiter)}|$)', '"', line) + "\n" for line in lines]
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        return [[cell.strip() for cell in row] for row in reader]
    except csv.Error as error:
        raise ValueError(f"is not a table; does it have an unclosed quote? ({error})") from None
