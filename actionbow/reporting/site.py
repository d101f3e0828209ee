"""Executed notebooks as the pages of one offline site."""

import platform
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from html import escape
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
from pygments.formatters.html import HtmlFormatter
lazy from nbconvert import HTMLExporter
lazy from nbformat import NotebookNode

from actionbow._utils.markup import render_markdown
from actionbow.reporting.downloads import Downloads
from actionbow.reporting.records import MANIFEST_NAME, ClaimRecord, FindingRecord, PageRecord, format_manifest

_LIBRARIES = ("actionbow", "numpy", "scipy", "scikit-learn", "pandas", "matplotlib", "papermill")
_TEMPLATE_DIRECTORY = Path(__file__).parent / "templates"
_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(_TEMPLATE_DIRECTORY), autoescape=True)
_NAVIGATION = re.compile(r'<nav aria-label="(Reports|Previous and next)">.*?</nav>', re.DOTALL)
_NAVIGATION_TEMPLATES = {"Reports": "navigation.html", "Previous and next": "pager.html"}
# The second form is that of version 0.1.0.
_GENERATOR_TAG = re.compile(
    rb'<meta name="generator" content="actionbow">'
    rb'|<link rel="icon" href="data:,">\s*<title>(actionbow reports|[^<]* \xc2\xb7 actionbow)</title>'
)


def is_generated_page(path: Path) -> bool:
    """Return whether `path` is an HTML page that actionbow wrote."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _GENERATOR_TAG.search(file.read(4096)) is not None


def render_notebook(
    name: str, notebook: NotebookNode, parameters: Mapping[str, Any]
) -> tuple[PageRecord, dict[str, str]]:
    """Render an executed notebook.

    Parameters
    ----------
    name : str
        The page's file name, without a suffix.
    notebook : NotebookNode
    parameters : mapping
        The values that it ran with.

    Returns
    -------
    page : PageRecord
    files : dict
        The page and its downloads, by relative path.
    """
    heading = re.search(r"^# (.+)", notebook.cells[0].source if notebook.cells else "", re.MULTILINE)
    page, downloads = PageRecord(heading[1] if heading else name), Downloads(name)
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            if record := output.get("metadata", {}).get("actionbow"):
                output.data["text/html"] = downloads.add_links(output.data["text/html"], record)
                page.downloads = list(downloads.files)
                _add_record(page, record)
    body, _ = _get_exporter().from_notebook_node(notebook)
    html = _render_page(page, body, parameters, notebook.metadata.papermill.duration)
    return page, {f"{name}.html": html, **downloads.files}


def render_standalone(
    title: str, outputs: Sequence[tuple[str, dict[str, Any]]], parameters: Mapping[str, Any], seconds: float
) -> str:
    """Render what a `Page` collected as one file, with its downloads embedded.

    Parameters
    ----------
    title : str
    outputs : sequence of (str, dict)
        The `outputs` of the page.
    parameters : mapping
        The values that it ran with.
    seconds : float
        Its run time.
    """
    page, downloads = PageRecord(title, outputs[0][1]["data"]), Downloads()
    body = f"<h1>{escape(title)}</h1>" + "".join(downloads.add_links(html, record) for html, record in outputs)
    return _NAVIGATION.sub("", _render_page(page, body, parameters, seconds))


def build_site_files(pages: Mapping[str, PageRecord], html_by_name: Mapping[str, str]) -> dict[str, str]:
    """Give every page the same navigation, and add the index and the manifest.

    Parameters
    ----------
    pages : mapping
        The record of each page, by name.
    html_by_name : mapping
        The HTML of each page, by name.

    Returns
    -------
    dict
        The files, by relative path.
    """
    pages = dict(sorted(pages.items()))
    html_by_name = {"index": _render_index(pages), **html_by_name}
    files = {f"{name}.html": _replace_navigation(html, name, pages) for name, html in html_by_name.items()}
    return files | {MANIFEST_NAME: format_manifest(pages)}


def _add_record(page: PageRecord, record: Mapping[str, Any]) -> None:
    match record:
        case {"data": data, "mark": mark}:
            page.data, page.mark = data, mark
        case {"finding": finding}:
            page.findings.append(FindingRecord(**finding))
        case {"claim": claim}:
            page.claims.append(ClaimRecord(**claim))
        case {"cover_caption": str(caption)} if not page.cover:
            page.cover = [page.downloads[-1], caption]


@cache
def _get_exporter() -> HTMLExporter:
    return HTMLExporter(
        template_name="basic",
        template_file=str(_TEMPLATE_DIRECTORY / "cells.html.j2"),
        filters={"markdown": render_markdown},
        exclude_input_prompt=True,
        exclude_output_prompt=True,
    )


def _render_page(page: PageRecord, body: str, parameters: Mapping[str, Any], seconds: float) -> str:
    versions = {"Python": platform.python_version()} | {library: version(library) for library in _LIBRARIES}
    return _TEMPLATES.get_template("notebook.html").render(
        page=page,
        body=body,
        parameters=parameters,
        seconds=seconds,
        versions=versions,
        code_style=HtmlFormatter().get_style_defs(".highlight"),
    )


def _render_index(pages: Mapping[str, PageRecord]) -> str:
    claims_by_paper: dict[str, list[tuple[str, ClaimRecord]]] = {}
    for name, page in pages.items():
        for claim in page.claims:
            claims_by_paper.setdefault(claim.paper, []).append((name, claim))
    verdict_counts = Counter(claim.verdict for page in pages.values() for claim in page.claims)
    cover = next((page.cover for page in pages.values() if page.cover), None)
    return _TEMPLATES.get_template("index.html").render(
        pages=pages, claims_by_paper=claims_by_paper, verdict_counts=verdict_counts, cover=cover
    )


def _replace_navigation(html: str, name: str, pages: Mapping[str, PageRecord]) -> str:
    sequence = [None, "index", *pages, None]
    position = sequence.index(name)
    context = {"pages": pages, "current": name, "previous": sequence[position - 1], "next": sequence[position + 1]}
    return _NAVIGATION.sub(lambda match: _TEMPLATES.get_template(_NAVIGATION_TEMPLATES[match[1]]).render(context), html)
