"""The downloads of a page: each figure as SVG, and each table as CSV and LaTeX."""

import base64
import re
from collections.abc import Mapping
from html import escape
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from actionbow.reporting.records import to_anchor

DOWNLOAD_DIRECTORIES = ("figures", "tables")

# What `Page.display_figure` writes: an image's source, or a drawing of `plots.svg`.
_SVG = re.compile(r"data:image/svg\+xml;base64,(?P<encoded>[\w+/=]+)|<svg xmlns=.*?</svg>", re.DOTALL)
_MEDIA_TYPES = {".svg": "image/svg+xml", ".csv": "text/csv", ".tex": "application/x-tex"}


class Downloads:
    """Collects a page's downloads, and adds links to them.

    Parameters
    ----------
    page_name : str, optional
        Starts the name of each file. Without it, the downloads are embedded in their links.

    Attributes
    ----------
    files : dict
        From a relative path to its content.
    """

    def __init__(self, page_name: str | None = None) -> None:
        self.page_name = page_name
        self.files: dict[str, str] = {}

    def add_links(self, html: str, record: Mapping[str, Any]) -> str:
        """Return the HTML of one output of a `Page`, followed by the links to its downloads."""
        links: list[tuple[str, str]] = []

        def extract_svg(match: re.Match[str]) -> str:
            svg = base64.b64decode(match["encoded"]).decode() if match["encoded"] else match[0]
            path = self._add_file("figures", record["figure"], ".svg", svg)
            links.append(("SVG", path))
            # An animation stays inline, where the page's script can pause it.
            return self._get_url(path) if match["encoded"] and self.page_name else match[0]

        if "figure" in record:
            html = _SVG.sub(extract_svg, html)
            if len(links) > 1:
                links = [(f"SVG {number}", path) for number, (_, path) in enumerate(links, 1)]
        elif "table" in record:
            links.append(("CSV", self._add_file("tables", record["table"], ".csv", record["csv"])))
            links.append(("LaTeX", self._add_file("tables", record["table"], ".tex", record["latex"])))
        if not links:
            return html
        anchors = [
            f'<a href="{self._get_url(path)}" download="{escape(PurePosixPath(path).name)}">{text}</a>'
            for text, path in links
        ]
        return f'{html}<p class="download">Download as {" · ".join(anchors)}</p>'

    def _add_file(self, directory: str, name: str, suffix: str, content: str) -> str:
        prefix = f"{self.page_name}-" if self.page_name else ""
        stem = f"{directory}/{prefix}{to_anchor(name)}"
        path, number = stem + suffix, 1
        while path in self.files:
            number += 1
            path = f"{stem}-{number}{suffix}"
        self.files[path] = content
        return path

    def _get_url(self, path: str) -> str:
        if self.page_name:
            return quote(path)
        media_type = _MEDIA_TYPES[PurePosixPath(path).suffix]
        return f"data:{media_type};charset=utf-8,{quote(self.files[path], errors='replace')}"
