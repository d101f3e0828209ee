"""The explorer of notebook 06."""

from pathlib import Path

from actionbow._utils.markup import render_markdown
from actionbow.plots.poses import StickFigure
from actionbow.plots.svg import render_animation
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording
from actionbow.studies.comparisons.mistakes import Mistakes
from actionbow.widgets.controls import Choice, Drawing, Explorer


def make_mistake_explorer(mistakes: Mistakes) -> Explorer:
    """Play each wrongly labelled skeleton beside the most similar training example of the label that it got.

    Parameters
    ----------
    mistakes : Mistakes
        From `find_mistakes`, with at least one mistake. Videos are named but not played.
    """

    def draw_mistake(row_index: int) -> Drawing:
        row = mistakes.table.iloc[row_index]
        recording = mistakes.test.recordings[row["recording"]]
        nearest = mistakes.train.recordings[row["nearest"]]
        summary = t"Labelled **{row['predicted']}** with probability {row['probability']:.0%}."
        panels = [
            _render_panel(recording, f"Test: {row['truth']}"),
            _render_panel(nearest, f"Nearest training example: {row['predicted']}"),
        ]
        return [render_markdown(summary), f'<div style="display:flex;flex-wrap:wrap;gap:2em">{"".join(panels)}</div>']

    label_pairs = zip(mistakes.table["truth"], mistakes.table["predicted"], strict=True)
    options = {f"{index + 1}. {truth} → {predicted}": index for index, (truth, predicted) in enumerate(label_pairs)}
    return Explorer({"row_index": Choice("Mistake", options, 0)}, draw_mistake)


def _render_panel(recording: Recording, title: str) -> str:
    animation = render_animation(StickFigure(recording), title) if isinstance(recording, Motion) else ""
    return f"<div>{render_markdown(t'{title} ({Path(recording.name).name})')}{animation}</div>"
