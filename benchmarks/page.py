"""Rewrite the tables of docs/benchmarks.md from benchmarks/results."""

import re
from pathlib import Path

import pandas as pd

from benchmarks.timing import RESULTS_DIRECTORY, SIZE_NAMES, Row

PAGE_PATH = Path(__file__).parents[1] / "docs" / "benchmarks.md"
_TABLE_PATTERN = re.compile(r"(<!-- table: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def format_number(value: float) -> str:
    """Format a number with two significant digits, or as an integer from 10 on."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.2g}"


def format_growth_row(row: Row) -> dict[str, str]:
    return {
        "Input": row["input"],
        "Seconds": " / ".join(format_number(row[f"{size}_seconds"]) for size in SIZE_NAMES),
        "MB": " / ".join(f"{row[f'{size}_megabytes']:,.0f}" for size in SIZE_NAMES),
        "Growth": format_number(row["large_seconds"] / row["default_seconds"]),
    }


def format_peer_row(row: Row) -> dict[str, str]:
    return {
        "Seconds": format_number(row["seconds"]),
        "Peer": row["peer"],
        "Its seconds": format_number(row["peer_seconds"]),
        "Times faster": format_number(row["peer_seconds"] / row["seconds"]),
        "Result": row.get("result", ""),
    }


def format_classifier_row(row: Row) -> dict[str, str]:
    cells = {"ActionClassifier": format_number(row["ActionClassifier"])}
    for peer in ("MiniRocket", "MultiRocket"):
        if peer in row:
            cells[peer] = f"{format_number(row[peer])} ({format_number(row[peer] / row['ActionClassifier'])}×)"
    return cells


def format_widget_row(row: Row) -> dict[str, str]:
    return {"Median (ms)": f"{row['median_ms']:.0f}", "Slowest (ms)": f"{row['max_ms']:.0f}"}


_ROW_FORMATTERS = {"peers": format_peer_row, "classifiers": format_classifier_row, "widgets": format_widget_row}


def format_table(group: str) -> str:
    """Format a group's results as Markdown. A row with only `job` and `machine` is a failed measurement."""
    format_row = _ROW_FORMATTERS.get(group, format_growth_row)
    rows = []
    for _, values in pd.read_csv(RESULTS_DIRECTORY / f"{group}.csv").iterrows():
        row = values.dropna().to_dict()
        has_failed = row.keys() == {"job", "machine"}
        rows.append({"Job": f"{row['job']} (failed)"} if has_failed else {"Job": row["job"], **format_row(row)})
    table = pd.DataFrame(rows).fillna("")
    lines = [table.columns, ["---"] * table.shape[1], *table.to_numpy()]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def update_page() -> None:
    """Replace each marked table for which there are results, and the name of the machine."""
    paths = sorted(RESULTS_DIRECTORY.glob("*.csv"))
    tables = {path.stem: f"\n{format_table(path.stem)}\n" for path in paths}
    if machines := sorted({pd.read_csv(path)["machine"][0] for path in paths}):
        tables["machine"] = f"Measured on {' and on '.join(machines)}.\n"

    def replace_table(match: re.Match[str]) -> str:
        return match[1] + tables[match[2]] + match[3] if match[2] in tables else match[0]

    text = PAGE_PATH.read_text(encoding="utf-8")
    PAGE_PATH.write_text(_TABLE_PATTERN.sub(replace_table, text), encoding="utf-8")
