"""Whether a run reproduces the committed verdicts and headline figures."""

import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from actionbow.reporting.records import MANIFEST_NAME, PageRecord, format_number, parse_manifest, read_manifest


class _Result(NamedTuple):
    estimate: list[float]
    # Empty for a headline figure.
    verdict: str


def read_baseline(directory: Path) -> dict[str, PageRecord]:
    """Read the pages of the report in `directory` as committed, or as they are on disk if git does not track them."""
    if shutil.which("git"):
        command = ["git", "-C", str(directory), "show", f"HEAD:./{MANIFEST_NAME}"]
        process = subprocess.run(command, capture_output=True, check=False)
        if process.returncode == 0:
            return parse_manifest(process.stdout) or {}
    return read_manifest(directory)


def describe_reproduction(baseline: Mapping[str, PageRecord], pages: Mapping[str, PageRecord]) -> str:
    """Describe whether each result of `baseline` is reproduced in `pages`.

    A result is reproduced if its value lies within the baseline's interval and its verdict, if it has one, is equal.
    Pages that were not run, or that were run on other data, are not compared.
    """
    lines, reproduced_count = [], 0
    for name, page in sorted(pages.items()):
        if name not in baseline or baseline[name].data != page.data:
            continue
        actual_results = _get_results(page)
        for key, expected in _get_results(baseline[name]).items():
            actual = actual_results.get(key)
            is_reproduced = actual is not None and _is_reproduced(actual, expected)
            reproduced_count += is_reproduced
            status = "reproduced" if is_reproduced else "NOT REPRODUCED"
            lines.append(f"  {status:<14}  {key}: {_format_comparison(actual, expected)}")
    if not lines:
        return "There is no committed verdict or headline figure for these notebooks and datasets to compare with."
    summary = (
        f"{reproduced_count} of {len(lines)} verdicts and headline figures were reproduced within their intervals."
    )
    return "\n".join(["Compared with the committed report:", *lines, summary])


def _get_results(page: PageRecord) -> dict[str, _Result]:
    verdicts = {f"verdict {claim.key}": _Result(claim.estimate, claim.verdict) for claim in page.claims}
    figures = {f"figure {finding.key}": _Result(finding.estimate, "") for finding in page.findings if finding.estimate}
    return verdicts | figures


def _is_reproduced(actual: _Result, expected: _Result) -> bool:
    _, low, high = expected.estimate
    tolerance = 1e-9  # an interval can have zero width
    return actual.verdict == expected.verdict and low - tolerance <= actual.estimate[0] <= high + tolerance


def _format_comparison(actual: _Result | None, expected: _Result) -> str:
    value, low, high = map(format_number, expected.estimate)
    committed = f"{expected.verdict} {value}".strip() + f", interval {low} to {high}"
    current = "missing" if actual is None else f"{actual.verdict} {format_number(actual.estimate[0])}".strip()
    return f"{current} (committed: {committed})"
