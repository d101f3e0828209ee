"""The style that all figures share, and their export."""

import io
import warnings
from collections.abc import Callable, Iterable
from functools import cache, wraps
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import Collection, QuadMesh
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.rcsetup import cycler

from actionbow._utils.files import write_atomically

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#777777")
DASHES = ("-", "--", "-.", ":")
MARKERS = "osD^vP*X"
# In inches.
WIDTH = 9.0

_DPI = 130
_MAX_VECTOR_ELEMENTS = 600
_CJK_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "Microsoft YaHei", "Hiragino Sans", "WenQuanYi Zen Hei")


@cache
def _get_settings() -> Any:
    installed_fonts = set(get_font_names())
    cjk_fonts = [font for font in _CJK_FONTS if font in installed_fonts]
    return {
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "axes.titley": 1.0,  # automatic positioning measures every tick
        "font.family": ["sans-serif", *cjk_fonts[:1]],
        "font.sans-serif": ["DejaVu Sans", "Verdana"],  # a browser with either gets the same text widths
        "font.size": 9.5,
        "image.cmap": "viridis",
        "legend.frameon": False,
        "svg.fonttype": "none",  # text stays editable, and the browser finds a font for any script
        "svg.hashsalt": "actionbow",  # equal figures give equal files
        "text.parse_math": False,  # a label with $ stays text
    }


def use_style[**P, T](plot: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function so that it draws in the shared style."""

    @wraps(plot)
    def plot_with_style(*args: P.args, **kwargs: P.kwargs) -> T:
        with mpl.rc_context(_get_settings()):
            return plot(*args, **kwargs)

    return plot_with_style


def create_panels(
    count: int, columns: int, height: float, width: float = WIDTH, **options: Any
) -> tuple[Figure, list[Axes]]:
    """Create a figure with a grid of axes.

    Parameters
    ----------
    count : int
        The number of axes.
    columns : int
        The maximum number of axes in a row.
    height, width : float
        Of a row, in inches.
    **options
        Passed to `Figure.subplots`, such as `sharey`.
    """
    column_count = min(columns, count)
    row_count = -(-count // column_count)
    figure = Figure(figsize=(width, row_count * height), layout="constrained")
    axes = figure.subplots(row_count, column_count, squeeze=False, **options).ravel().tolist()
    for unused_axes in axes[count:]:
        unused_axes.remove()
    return figure, axes[:count]


def set_margins(figure: Figure, **margins: float) -> Figure:
    """Replace the automatic layout, which takes as long as drawing, with fixed margins.

    Parameters
    ----------
    figure : Figure
    **margins
        Passed to `Figure.subplots_adjust`, as fractions of the figure.
    """
    figure.set_layout_engine(None)
    figure.subplots_adjust(**{"right": 0.98} | margins)
    return figure


def measure_label(label: str) -> int:
    """Return a label's width in Latin characters. A CJK character counts as two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in label)


def trim_label(label: object, max_width: int = 32) -> str:
    """Elide the middle of a label that is wider than `max_width` characters.

    >>> trim_label("lift the left arm above the head, take 2", 21)
    'lift the l…ad, take 2'
    """
    text = str(label)
    if measure_label(text) <= max_width:
        return text
    end_length = (max_width - 1) // 2
    while end_length > 1 and measure_label(text[:end_length] + text[-end_length:]) >= max_width:
        end_length -= 1
    return f"{text[:end_length]}…{text[-end_length:]}"


def trim_labels(labels: Iterable[object], max_width: int = 32) -> list[str]:
    """Shorten labels as `trim_label` does, but leave in full those that would become equal."""
    texts = [str(label) for label in labels]
    shortened = [trim_label(text, max_width) for text in texts]
    return [short if shortened.count(short) == 1 else text for text, short in zip(texts, shortened, strict=True)]


@use_style
def render_svg(figure: Figure) -> str:
    """Render a figure as SVG. Collections with many elements are rasterised, to bound the size."""
    for axes in figure.axes:
        for collection in axes.collections:
            if _count_elements(collection) > _MAX_VECTOR_ELEMENTS:
                collection.set_rasterized(True)
    buffer = io.StringIO()
    with warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from font|Matplotlib currently does not support")
        figure.savefig(buffer, format="svg", dpi=_DPI, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return buffer.getvalue()


def _count_elements(collection: Collection) -> int:
    if isinstance(collection, QuadMesh):
        return np.size(collection.get_coordinates()) // 2
    return max(len(collection.get_paths()), np.size(collection.get_offsets()) // 2)


@use_style
def save_figure(figure: Figure, path: Path) -> None:
    """Write a figure to `path`, in the format that its suffix names (PNG if it has none)."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format=path.suffix[1:].lower() or "png", dpi=_DPI)
    write_atomically({path: buffer.getvalue()})
