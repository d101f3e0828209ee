"""What a page records for the index and for the reproduction check. All of it is stored as JSON in `site.json`."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

lazy from actionbow.studies.claims import Claim

MANIFEST_NAME = "site.json"


def to_anchor(name: str) -> str:
    """Convert a name to text that is safe in an HTML id and in a file name."""
    return re.sub(r"[^\w-]", "_", name)


def format_number(value: float) -> str:
    """Format an effect: one decimal from 1 on, and two significant digits below.

    >>> format_number(12.34), format_number(-0.0123), format_number(0)
    ('12.3', '-0.012', '0')
    """
    return f"{value:.1f}" if abs(value) >= 0.995 else f"{round(value, 4) + 0:.2g}"


@dataclass(frozen=True)
class ClaimRecord:
    """A `Claim` with its verdict. An infinite bound of `holds_range` is None, since JSON has no infinity."""

    key: str
    paper: str
    statement: str
    test: str
    estimate: list[float]
    unit: str
    holds_range: list[float | None]
    verdict: str
    remark: str

    @classmethod
    def from_claim(cls, claim: Claim) -> Self:
        estimate = [float(value) for value in claim.effect]
        holds_range = [None if math.isinf(bound) else float(bound) for bound in claim.holds_range]
        description = (claim.key, claim.paper, claim.statement, claim.test)
        return cls(*description, estimate, claim.unit, holds_range, claim.verdict, claim.remark)

    @property
    def anchor(self) -> str:
        return to_anchor(self.key)

    def format_effect(self, interval_label: str = "95% interval: ") -> str:
        value, low, high = map(format_number, self.estimate)
        return f"{value} {self.unit}".strip() + f" ({interval_label}{low} to {high})"

    def format_condition(self) -> str:
        match self.holds_range:
            case [None, upper_bound]:
                return f"less than {upper_bound:g}"
            case [lower_bound, None]:
                return f"more than {lower_bound:g}"
        return "between {:g} and {:g}".format(*self.holds_range)


@dataclass(frozen=True)
class FindingRecord:
    """A finding. `estimate` is (value, low, high) for a headline figure, and `mark` says if its data is simulated."""

    html: str
    key: str | None = None
    estimate: list[float] | None = None
    mark: str = ""


@dataclass
class PageRecord:
    """A page's title, data, results, and the relative paths of its downloads and of its picture for the index."""

    title: str
    data: str = ""
    mark: str = ""
    findings: list[FindingRecord] = field(default_factory=list)
    claims: list[ClaimRecord] = field(default_factory=list)
    downloads: list[str] = field(default_factory=list)
    # The figure's path and caption.
    cover: list[str] = field(default_factory=list)

    @classmethod
    def from_json(cls, entry: Mapping[str, Any]) -> Self:
        """Convert an entry of `site.json`. Raises KeyError or TypeError if actionbow did not write it."""
        if "tables" in entry:
            # Version 0.1.0 stored no intervals, so its claims cannot be listed or compared.
            mark = "Simulated data" if entry["simulated"] else ""
            findings = [FindingRecord(html, mark=mark) for html in entry["findings"]]
            return cls(entry["title"], entry["data"], mark, findings, [], entry["tables"])
        findings = [FindingRecord(**finding) for finding in entry["findings"]]
        claims = [ClaimRecord(**claim) for claim in entry["claims"]]
        return cls(entry["title"], entry["data"], entry["mark"], findings, claims, entry["downloads"], entry["cover"])


def parse_manifest(content: bytes) -> dict[str, PageRecord] | None:
    """Parse a `site.json` into records by page name. Returns None if actionbow did not write it."""
    try:
        return {name: PageRecord.from_json(entry) for name, entry in json.loads(content).items()} or None
    except ValueError, KeyError, TypeError, AttributeError:
        return None


def read_manifest(directory: Path) -> dict[str, PageRecord]:
    """Read the records of the site in `directory`, by page name. Empty if it holds no site."""
    path = directory / MANIFEST_NAME
    return (parse_manifest(path.read_bytes()) or {}) if path.is_file() else {}


def format_manifest(pages: Mapping[str, PageRecord]) -> str:
    """Format records by page name as a `site.json`."""
    return json.dumps({name: asdict(page) for name, page in pages.items()}, indent=1) + "\n"
