"""Text as HTML, and tables as HTML, LaTeX and CSV. Values from data stay text in each of them."""

import re
import zlib
from collections.abc import Mapping
from string.templatelib import Interpolation, Template, convert

import mistune
import pandas as pd
lazy from latex2mathml.converter import convert as latex_to_mathml

from actionbow._utils.spreadsheet import escape_formula

# From a column's name to a format string, such as "{:.2f}".
type ColumnFormats = Mapping[str, str]


_renderer = mistune.HTMLRenderer(escape=False)
_parse_markdown = mistune.create_markdown(renderer=_renderer, plugins=["math", "table"])
# Formulas become MathML, which browsers draw with no script and no network.
_renderer.register("inline_math", lambda _, latex: latex_to_mathml(latex))
_renderer.register("block_math", lambda _, latex: _wrap_scrollable(latex_to_mathml(latex, display="block")))
_renderer.register("table", lambda _, rows: _wrap_scrollable(f"<table>{rows}</table>"))


def render_markdown(text: str | Template) -> str:
    """Render Markdown as HTML.

    Parameters
    ----------
    text : str or t-string
        The values that a t-string interpolates are shown literally.
    """
    if isinstance(text, Template):
        text = "".join(part if isinstance(part, str) else _format_literally(part) for part in text)
    return str(_parse_markdown(text))


def wrap_without_math(html: str) -> str:
    """Wrap HTML so that JupyterLab does not typeset the text between two dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _wrap_scrollable(html: str) -> str:
    return f'<div class="scroll" tabindex="0">{html}</div>'


def _format_literally(part: Interpolation) -> str:
    text = format(convert(part.value, part.conversion), part.format_spec)
    return re.sub(r"[^\w ,.%()]|_", lambda match: f"&#{ord(match[0])};", text)


def render_table(table: pd.DataFrame, formats: ColumnFormats | None = None) -> str:
    """Render a table as HTML, without its index.

    Parameters
    ----------
    table : DataFrame
    formats : mapping, optional
        A format string for each column. Other columns of floats get one decimal.
    """
    cells = _format_cells(table, formats or {})
    styler = cells.style.hide()
    styler.format(escape="html").format_index(escape="html", axis="columns")
    # The identifier scopes the CSS. The default is random, which would change the page in every run.
    styler.set_uuid(f"{zlib.crc32(cells.to_csv().encode(errors='replace')):x}")
    styler.cell_ids = False
    styler.set_table_styles(
        [
            {"selector": f".col{index}", "props": f"text-align: {alignment}"}
            for index, alignment in enumerate(_get_alignments(table))
        ]
    )
    return _wrap_scrollable(styler.to_html())


def render_latex_table(table: pd.DataFrame, formats: ColumnFormats | None = None) -> str:
    """Render a table as a LaTeX tabular that needs the booktabs package. See `render_table` for the parameters."""
    styler = _format_cells(table, formats or {}).style.hide()
    styler.format(_wrap_row_start, escape="latex").format_index(_wrap_row_start, escape="latex", axis="columns")
    column_format = "".join(alignment[0] for alignment in _get_alignments(table))
    return styler.to_latex(column_format=column_format, hrules=True)


def render_csv_table(table: pd.DataFrame) -> str:
    """Render a table as CSV, without its index. Text that a spreadsheet would evaluate gets a leading apostrophe."""
    escaped = table.map(escape_formula).rename(columns=escape_formula)
    return escaped.round(6).to_csv(index=False, lineterminator="\n")


def _format_cells(table: pd.DataFrame, formats: ColumnFormats) -> pd.DataFrame:
    """Convert every cell to text, since Styler escapes no other type."""
    formats = {str(name): cell_format for name, cell_format in formats.items()}
    columns = []
    for name, column in table.items():
        default_format = "{:.1f}" if pd.api.types.is_float_dtype(column) else "{}"
        cell_format = formats.get(str(name), default_format)
        columns.append(["–" if value is None else cell_format.format(value) for value in _to_objects(column)])
    return pd.DataFrame(columns, index=[str(name) for name in table.columns], dtype=object).T


def _to_objects(column: pd.Series) -> list[object]:
    """Return the values, with None for each kind of missing value."""
    return column.astype(object).where(column.notna(), None).tolist()


def _get_alignments(table: pd.DataFrame) -> list[str]:
    return ["right" if pd.api.types.is_numeric_dtype(dtype) else "left" for dtype in table.dtypes]


def _wrap_row_start(text: str) -> str:
    """LaTeX would read a leading [ or * as an argument of the line break before it."""
    return f"{{{text}}}" if text.startswith(("[", "*")) else text
