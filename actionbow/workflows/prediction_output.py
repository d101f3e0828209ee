"""Writing predictions as CSV and as a plot."""

import csv
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Literal

lazy from matplotlib.backend_bases import FigureCanvasBase

from actionbow._utils.files import check_overwrite
from actionbow._utils.spreadsheet import escape_formula
from actionbow.segmentation.segments import Segment, merge_segments
from actionbow.workflows.predict import Prediction
lazy from actionbow.plots.predictions import MAX_TIMELINES, plot_timelines
lazy from actionbow.plots.style import save_figure

type TableKind = Literal["files", "timeline", "frames", "counts"]

_COLUMNS = {
    "files": ("file", "label", "probability", "nearest_label"),
    "timeline": ("file", "start", "end", "label", "probability"),
    "frames": ("file", "frame", "time", "label"),
    "counts": ("file", "label", "count"),
}
_MAX_SIGNATURE_OFFSET = 4_096


def write_predictions(
    predictions: Iterable[Prediction], files: Sequence[str], kind: TableKind, plot: Path | None = None
) -> int:
    """Print a CSV table as the predictions arrive, and return the number of files that failed.

    Errors go to standard error and so, for a timeline, does each file's count of each label.

    Parameters
    ----------
    predictions : iterable of Prediction
    files : sequence of str
        The files that they are for. In a timeline, a file without an action has no prediction.
    kind : {"files", "timeline", "frames", "counts"}
        What a row is. "counts" takes the predictions of a timeline, and has a row for each file and label.
    plot : Path, optional
        Also draw the segments into this file.
    """
    columns = _COLUMNS[kind]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    error_count = 0
    plotted_segments: dict[str, list[Segment]] = {name: [] for name in files[:MAX_TIMELINES]} if plot else {}
    for name, file_rows in groupby(predictions, lambda row: row.file):
        rows = list(file_rows)
        if rows[0].error:
            print(f"actionbow: {rows[0].error}", file=sys.stderr)
            error_count += 1
            continue
        counts = Counter(row.label for row in rows)
        if kind == "counts":
            records = ({"file": name, "label": label, "count": count} for label, count in counts.items())
        else:
            records = (row._asdict() | {"time": row.start} for row in rows)
        writer.writerows([_format_cell(record[column]) for column in columns] for record in records)
        if kind == "timeline":
            sys.stdout.flush()
            print(f"{name}: {', '.join(f'{count} x {label}' for label, count in counts.items())}", file=sys.stderr)
        if name in plotted_segments:
            plotted_segments[name] = _convert_to_segments(rows, kind)
    if plot:
        save_figure(plot_timelines(plotted_segments), plot)
    return error_count


def check_plot_path(path: Path, input_paths: Sequence[str | Path], force: bool = False) -> None:
    """Raise unless a figure can be written to `path`. An input is never replaced, even with `force`.

    Parameters
    ----------
    path : Path
    input_paths : sequence of paths
    force : bool
        Allow replacing a file that Matplotlib did not write.
    """
    if path.exists() and any(Path(source).exists() and path.samefile(source) for source in input_paths):
        raise FileExistsError(f"{path}: is an input, so it cannot also be the plot; choose another path for --plot")
    if path.suffix and path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise ValueError(f"{path}: a plot cannot have the suffix {path.suffix}; use .png, .svg or .pdf")
    check_overwrite(path, _is_plot, force)


def _is_plot(path: Path) -> bool:
    """Whether the file names Matplotlib as its creator: PNG and SVG do so near the start, and PDF in its trailer."""
    with path.open("rb") as file:
        header = file.read(_MAX_SIGNATURE_OFFSET)
        return b"Matplotlib" in (header + file.read() if header.startswith(b"%PDF") else header)


def _format_cell(value: object) -> object:
    return round(value, 3) if isinstance(value, float) else escape_formula(value)


def _convert_to_segments(rows: Sequence[Prediction], kind: TableKind) -> list[Segment]:
    segments = [
        Segment(row.start or 0, row.end or 0, row.label, row.probability or 0) for row in rows if row.label is not None
    ]
    return merge_segments(segments, max_gap=0) if kind == "frames" else segments
