"""Small SVG drawings for animations and playheads, for which Matplotlib is too slow."""

from collections.abc import Sequence
from html import escape

import numpy as np

from actionbow._utils.arrays import FloatArray, IntArray
from actionbow.plots.poses import CENTRE_COLOUR, StickFigure
from actionbow.plots.style import COLOURS

# In pixels.
_HEIGHT, _MAX_WIDTH, _FIGURE_HEIGHT, _MARGIN = 260, 560, 200, 30
_ANIMATION_FPS = 15
# These bound an animation to about 300 kB.
_MAX_FRAMES, _MAX_LINES = 300, 20_000


def render_pose(stick: StickFigure, seconds: float, title: str) -> str:
    """Render one frame as SVG.

    Parameters
    ----------
    stick : StickFigure
    seconds : float
        The time since the first frame.
    title : str
        The text alternative.
    """
    frame_indices = np.array([stick.get_frame_index(seconds)])
    return _render_frames(stick, frame_indices, f"{title} at {stick.motion.start_time + seconds:.2f} seconds")


def render_animation(stick: StickFigure, title: str) -> str:
    """Render a whole recording as an SVG that loops. A report adds controls to pause and scrub it.

    Parameters
    ----------
    stick : StickFigure
    title : str
        The text alternative.
    """
    max_frame_count = min(_MAX_FRAMES, _MAX_LINES // len(stick.bones))
    frame_count = max(2, min(round(stick.motion.duration * _ANIMATION_FPS), max_frame_count))
    frame_indices = np.linspace(0, len(stick.motion) - 1, frame_count).astype(int)
    return _render_frames(stick, frame_indices, title)


def render_bars(values: FloatArray, names: Sequence[str], low: float, high: float, title: str) -> str:
    """Render a bar chart as SVG. Pointing at a bar shows its name.

    Parameters
    ----------
    values : array of shape (bars,)
        A NaN gets an empty bar.
    names : sequence of str
    low, high : float
        The range of the vertical axis, which is extended to include zero.
    title : str
    """
    plot_left, plot_width, plot_height = 40, 500, 220
    low, high = min(low, 0), max(high, 1e-9)
    scale = plot_height / (high - low)
    bar_width = plot_width / len(values)
    tops = scale * (high - np.fmax(values, 0))
    heights = scale * np.abs(np.nan_to_num(values))
    bars = "".join(
        f'<rect x="{plot_left + index * bar_width:.1f}" y="{tops[index]:.1f}" width="{0.85 * bar_width:.1f}" '
        f'height="{heights[index]:.1f}"><title>{escape(name)}: {values[index]:.2f}</title></rect>'
        for index, name in enumerate(names)
    )
    labels = (
        f'<text x="0" y="8">{high:.1f}</text><text x="0" y="{plot_height + 2}">{low:.1f}</text>'
        f'<text x="{plot_left + plot_width // 2}" y="{plot_height + 23}" text-anchor="middle">{escape(title)}</text>'
    )
    body = f'<g fill="{COLOURS[0]}">{bars}</g><g font-size="13" fill="currentColor">{labels}</g>'
    return _wrap_svg(body, (0, -8, plot_left + plot_width, _HEIGHT), title)


def _render_frames(stick: StickFigure, frame_indices: IntArray, title: str) -> str:
    # The y axis of an SVG points down.
    scale = np.array([_FIGURE_HEIGHT, -_FIGURE_HEIGHT])
    corners = stick.bounds * scale
    origin = corners.min(axis=0) - _MARGIN
    size = np.ptp(corners, axis=0) + 2 * _MARGIN
    lines = stick.lines[frame_indices] * scale
    paths = [
        _render_path(lines[:, np.array(stick.colours) == colour], colour, stick)
        for colour in dict.fromkeys(stick.colours)
    ]
    return _wrap_svg("".join(paths), (*origin, *size), title)


def _render_path(lines: FloatArray, colour: str, stick: StickFigure) -> str:
    """Render `lines` of shape (frames, bones, 2 ends, 2) as one path, animated if there are several frames."""
    is_visible = np.isfinite(lines).all(axis=(2, 3))
    shapes = []
    for frame_lines, frame_is_visible in zip(lines, is_visible, strict=True):
        coordinates = frame_lines[frame_is_visible].reshape(-1, 4).tolist()
        shapes.append("".join("M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*line) for line in coordinates) or "M0 0")
    animation = ""
    if len(shapes) > 1:
        # Only paths with the same bones can be interpolated.
        mode = "linear" if is_visible.all() else "discrete"
        animation = (
            f'<animate attributeName="d" dur="{stick.motion.duration:.3f}s" repeatCount="indefinite" '
            f'calcMode="{mode}" values="{";".join(shapes)}"/>'
        )
    stroke = "currentColor" if colour == CENTRE_COLOUR else colour
    style = f'stroke="{stroke}" stroke-width="{2.5 * stick.line_width:.1f}" stroke-linecap="round"'
    return f'<path {style} d="{shapes[0]}">{animation}</path>'


def _wrap_svg(body: str, view_box: Sequence[float], title: str) -> str:
    width = min(_HEIGHT * view_box[2] / view_box[3], _MAX_WIDTH)
    box = " ".join(f"{value:.0f}" for value in view_box)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(title)}" viewBox="{box}" '
        f'width="{width:.0f}" height="{_HEIGHT}">{body}</svg>'
    )
