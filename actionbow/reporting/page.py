"""The output of a notebook. Nothing here writes a file: a report is built from the cells' outputs."""

import base64
import inspect
from collections.abc import Callable, Iterable, Sequence
from html import escape
from string.templatelib import Template
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
lazy from IPython.display import display
lazy from pygments import highlight
lazy from pygments.formatters.html import HtmlFormatter
lazy from pygments.lexers.python import PythonLexer

from actionbow._utils.markup import (
    ColumnFormats,
    render_csv_table,
    render_latex_table,
    render_markdown,
    render_table,
    wrap_without_math,
)
from actionbow._utils.progress import is_headless
from actionbow.datasets.dataset import Dataset
from actionbow.evaluation.intervals import Estimate
from actionbow.plots.style import render_svg, use_style
from actionbow.reporting.records import ClaimRecord, to_anchor
from actionbow.studies.claims import Claim
from actionbow.widgets.controls import Drawing, Explorer
lazy from actionbow.widgets.live import LiveExplorer

# A fragment of HTML, with the record that a report reads.
type Output = tuple[str, dict[str, Any]]
# One flag, or one for each row of a table or each dataset in a figure.
type SimulatedFlags = bool | Iterable[bool] | None

_REAL_REPORT_HINT = "Run `make papers`, or read the committed report in `reports/papers`, for the real data."
# Inline, since JupyterLab does not load the report's style sheet. A translucent background suits both its themes.
_BOX_STYLE = "margin:1em 0;padding:.4em 1em;border-left:5px solid {0};background:{0}1a"
_BLUE, _ORANGE = "#0072b2", "#e69f00"
_VERDICT_COLOURS = {"holds": "#009e73", "does not hold": "#d55e00", "inconclusive": "#777777"}


class Page:
    """A notebook's output. Creating it displays which data the notebook runs on.

    Parameters
    ----------
    *datasets : Dataset
    outputs : list, optional
        Outside a notebook, collects each fragment of HTML with its record, in place of displaying it.

    Attributes
    ----------
    simulated : bool
        Whether any of the datasets is simulated.
    """

    def __init__(self, *datasets: Dataset, outputs: list[Output] | None = None) -> None:
        self._outputs = outputs
        self._simulated_flags = [bool(dataset.simulated) for dataset in datasets]
        self._has_published_data = any(dataset.is_published for dataset in datasets)
        self.simulated = any(self._simulated_flags)

        descriptions: dict[str, list[str]] = {}
        for dataset in datasets:
            origin = "Simulated data" if dataset.simulated else "Real data" if dataset.is_published else "Your data"
            description = f"{dataset.name} ({len(dataset)} recordings, {len(dataset.classes)} classes)"
            descriptions.setdefault(origin, []).append(description)
        banner = t""
        for origin, items in descriptions.items():
            banner += t"**{origin}:** {'; '.join(items)}. "
        if self.simulated:
            banner += Template("Simulated data shows how the methods work, and says nothing about a paper.")
        css_class, colour = ("banner simulated", _ORANGE) if self.simulated else ("banner", _BLUE)
        summary = ". ".join(f"{origin}: {'; '.join(items)}" for origin, items in descriptions.items())
        html = _render_box(render_markdown(banner), css_class, colour)
        self._display_html(html, data=summary, mark=self._get_mark(None))

    def display_text(self, text: str | Template) -> None:
        """Display Markdown.

        Parameters
        ----------
        text : str or t-string
            Use a t-string for computed values, which are then shown literally.
        """
        self._display_html(render_markdown(text))

    def display_finding(
        self,
        text: str | Template,
        key: str | None = None,
        estimate: Estimate | None = None,
        *,
        simulated: SimulatedFlags = None,
    ) -> None:
        """Display a conclusion, which the index repeats.

        Parameters
        ----------
        text : str or t-string
            One sentence with one number, as Markdown.
        key : str, optional
            A stable identifier, which a headline figure needs.
        estimate : Estimate, optional
            Makes this a headline figure: `make papers` checks that it is reproduced within its interval.
        simulated : bool, optional
            By default, as the page's datasets are.
        """
        if estimate is not None and key is None:
            raise ValueError("a finding with an estimate needs a key")
        html, mark = render_markdown(text), self._get_mark(simulated)
        interval = None if estimate is None else [float(value) for value in estimate]
        record = {"html": html, "key": key, "estimate": interval, "mark": mark}
        box = _render_box(html + (f"<small>{mark}.</small>" if mark else ""), "finding", _BLUE)
        self._display_html(box, finding=record)

    def display_figure(
        self,
        figure: Figure | str | Drawing,
        name: str,
        caption: str,
        *,
        simulated: SimulatedFlags = None,
        is_cover: bool = False,
    ) -> None:
        """Display a figure, which a report also offers as SVG.

        Parameters
        ----------
        figure : Figure, str or a sequence of them
            A string is a fragment of SVG or HTML.
        name : str
            Names the download and the anchor.
        caption : str
        simulated : bool or sequence of bool, optional
            One flag, or one for each dataset that is drawn. By default, as the page's datasets are.
        is_cover : bool
            Offer the figure as the picture of the index, which shows the first such offer.
        """
        drawing = [figure] if isinstance(figure, Figure | str) else figure
        mark = self._get_mark(simulated)
        body = _render_drawing(drawing, caption, mark)
        html = f'<figure id="figure-{to_anchor(name)}">{body}{_render_caption(caption, mark)}</figure>'
        cover_caption = _format_caption(caption, mark) if is_cover else None
        self._display_html(html, figure=name, cover_caption=cover_caption)

    def display_explorer(
        self, explorer: Explorer, name: str, caption: str, *, simulated: SimulatedFlags = None
    ) -> None:
        """Display a widget in JupyterLab, and its initial picture in a report.

        Parameters
        ----------
        explorer : Explorer
        name, caption, simulated
            As for `display_figure`.
        """
        if is_headless() or self._outputs is not None:
            caption = f"{caption} In JupyterLab this has controls."
            self.display_figure(explorer.draw_initial(), name, caption, simulated=simulated)
            return
        default_mark = self._get_mark(simulated)

        def render_drawing(drawing: Drawing, has_upload: bool) -> str:
            mark = "" if has_upload else default_mark
            return _render_drawing(drawing, caption, mark) + _render_caption(caption, mark)

        display(LiveExplorer(explorer, render_drawing))

    def display_table(
        self,
        table: pd.DataFrame,
        name: str,
        caption: str,
        formats: ColumnFormats | None = None,
        *,
        simulated: SimulatedFlags = None,
        full: pd.DataFrame | None = None,
    ) -> None:
        """Display a table, which a report also offers as CSV and LaTeX.

        Parameters
        ----------
        table : DataFrame
            Its index is shown only if it has a name.
        name : str
            Names the downloads and the anchor.
        caption : str
        formats : mapping, optional
            A format string for each column, such as "{:.2f}". Other columns of floats get one decimal.
        simulated : bool or sequence of bool, optional
            One flag, or one for each row. By default, as the page's datasets are.
        full : DataFrame, optional
            Replaces `table` in the CSV.
        """
        if any(table.index.names):
            table = table.reset_index()
        csv_table = table if full is None else full
        flags = self._get_flags(simulated)
        mark = self._get_mark(flags)
        if flags and all(flags):
            csv_table = _add_origin_column(csv_table, [True] * len(csv_table))
        elif any(flags) and simulated is not None:
            table = _add_origin_column(table, flags)
            csv_table = table if full is None else full
        body = _render_caption(caption, mark) + render_table(table, formats)
        latex = (f"% {mark}\n" if mark else "") + render_latex_table(table, formats)
        html = f'<figure id="table-{to_anchor(name)}">{body}</figure>'
        self._display_html(html, table=name, csv=render_csv_table(csv_table), latex=latex)

    def display_source(self, *functions: Callable[..., object]) -> None:
        """Display the package's source code of functions.

        Parameters
        ----------
        *functions : function
        """
        formatter = HtmlFormatter(noclasses=True, cssclass="source", cssstyles="color:#1c1c1c;overflow-x:auto")
        formatter.prestyles = "background:none;color:inherit;padding:.6em;margin:0"
        for function in functions:
            code = highlight(inspect.getsource(function), PythonLexer(), formatter)
            self._display_html(f"<figure>{_render_caption(f'From {function.__module__}:', '')}{code}</figure>")

    def display_verdict(self, claim: Claim) -> None:
        """Display a claim with its verdict. The index links to it, so call this beside the evidence.

        Parameters
        ----------
        claim : Claim
            Tested on the paper's own data. On a page without published data it is shown with no verdict.
        """
        statement = render_markdown(t"{claim.paper}: *{claim.statement.strip()}*")
        if not self._has_published_data:
            note = render_markdown(f"Only the paper's own data can give a verdict. {_REAL_REPORT_HINT}")
            self._display_html(_render_box(statement + note, "claim", _VERDICT_COLOURS["inconclusive"]))
            return
        record = ClaimRecord.from_claim(claim)
        evidence = render_markdown(
            t"**Verdict: {claim.verdict}.** {claim.test.rstrip('.')}: {record.format_effect()}. "
            t"The claim needs {record.format_condition()}. {claim.remark}"
        )
        box = _render_box(statement + evidence, "claim", _VERDICT_COLOURS[claim.verdict])
        self._display_html(f'<div id="{record.anchor}">{box}</div>', claim=vars(record))

    def _get_flags(self, simulated: SimulatedFlags) -> list[bool]:
        if simulated is None:
            return self._simulated_flags
        return [bool(flag) for flag in simulated] if isinstance(simulated, Iterable) else [bool(simulated)]

    def _get_mark(self, simulated: SimulatedFlags) -> str:
        flags = self._get_flags(simulated)
        if not any(flags):
            return ""
        return "Simulated data" if all(flags) else "Partly simulated data"

    def _display_html(self, html: str, **record: Any) -> None:
        """Display HTML. `record` goes into the output's metadata, where a report reads it."""
        if self._outputs is None:
            display({"text/html": wrap_without_math(html)}, raw=True, metadata={"actionbow": record})
        else:
            self._outputs.append((html, record))


def _add_origin_column(table: pd.DataFrame, simulated_flags: Sequence[bool]) -> pd.DataFrame:
    if len(simulated_flags) != len(table):
        raise ValueError(f"simulated has {len(simulated_flags)} flags, but the table has {len(table)} rows")
    marked = table.copy()
    origins = ["simulated" if flag else "real" for flag in simulated_flags]
    marked.insert(len(table.columns), "data", origins, allow_duplicates=True)
    return marked


def _render_box(html: str, css_class: str, colour: str) -> str:
    return f'<div class="{css_class}" style="{_BOX_STYLE.format(colour)}">{html}</div>'


def _format_caption(caption: str, mark: str) -> str:
    return f"{mark}. {caption}" if mark else caption


def _render_caption(caption: str, mark: str) -> str:
    return f"<figcaption>{escape(_format_caption(caption, mark))}</figcaption>"


def _render_drawing(drawing: Drawing, caption: str, mark: str) -> str:
    return "".join(item if isinstance(item, str) else _render_image(item, caption, mark) for item in drawing)


@use_style
def _render_image(figure: Figure, caption: str, mark: str) -> str:
    # The mark is drawn into the figure, so that a download keeps it.
    mark_text = figure.text(0.998, 0.002, mark, ha="right", va="bottom", fontsize=7, color="#8a4b00", in_layout=False)
    svg = render_svg(figure)
    mark_text.remove()
    source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode(errors="replace")).decode()
    return f'<img src="{source}" alt="{escape(caption)}" style="max-width:100%">'
