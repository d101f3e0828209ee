"""The explorer of notebook 07: the timeline of an uploaded recording, and the label and explanation of any segment."""

import tempfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from actionbow._utils.markup import render_markdown
from actionbow.io.options import UP_AXES
from actionbow.io.read import SUFFIXES, read
from actionbow.models.action import ActionClassifier
from actionbow.models.explanation import explain
from actionbow.plots.predictions import plot_explanation, plot_timelines
from actionbow.recordings.layouts import LAYOUTS
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording
from actionbow.segmentation.segments import Segment
from actionbow.segmentation.timeline import timeline
from actionbow.widgets.controls import Choice, Control, DependentChoice, Drawing, Explorer, TextInput, Upload

_WHOLE_RECORDING = -1


class _Analysis(NamedTuple):
    name: str
    recording: Recording
    segments: list[Segment]
    # A video is decoded on demand, so its file must last as long as this.
    directory: tempfile.TemporaryDirectory[str] | None = None


def make_upload_explorer(
    model: ActionClassifier, example: Recording, read_options: Mapping[str, Any] | None = None
) -> Explorer:
    """Make an explorer that finds the segments of an uploaded recording, and labels and explains the chosen one.

    Parameters
    ----------
    model : ActionClassifier
        From `actionbow.train`.
    example : Motion or Video
        Shown until a file is uploaded.
    read_options : mapping, optional
        The initial options of `actionbow.read` for uploads.
    """
    option_controls = _make_option_controls(read_options or {})
    other_options = {name: value for name, value in (read_options or {}).items() if name not in option_controls}

    @lru_cache(maxsize=1)
    def load_upload(upload: tuple[str, bytes] | None, **option_texts: str) -> _Analysis:
        if upload is None:
            return _Analysis(Path(example.name).name, example, timeline(model, example))
        name, directory = Path(upload[0]).name, tempfile.TemporaryDirectory()
        path = Path(directory.name, name)
        try:
            path.write_bytes(upload[1])
            recording = read(path, name=name, **other_options, **_parse_options(option_texts))
            return _Analysis(name, recording, timeline(model, recording), directory)
        except BaseException:
            directory.cleanup()
            raise

    def list_segments(**values: Any) -> dict[str, int]:
        options = {
            f"{index + 1}. {segment.label}, {segment.start:.1f} to {segment.end:.1f} s": index
            for index, segment in enumerate(load_upload(**values).segments)
        }
        return options | {"Whole recording": _WHOLE_RECORDING}

    def draw_segment(segment: int, **values: Any) -> Drawing:
        return _draw_analysis(model, load_upload(**values), segment)

    controls: dict[str, Control] = {
        "upload": Upload("Upload a recording", SUFFIXES),
        **option_controls,
        "segment": DependentChoice("Segment", list_segments),
    }
    return Explorer(controls, draw_segment)


def _draw_analysis(model: ActionClassifier, analysis: _Analysis, segment_index: int) -> Drawing:
    name, recording, segments, _ = analysis
    clip, interval = recording, "as a whole"
    if segment_index != _WHOLE_RECORDING:
        start, end, *_ = segments[segment_index]
        clip, interval = recording.between(start, end), f"from {start:.1f} to {end:.1f} s"
    label, probability, nearest_label = (values.item() for values in model.predict_open_set([clip]))
    if label is None:
        caption = t"{name}, {interval}, matches no class. The nearest is {nearest_label} ({probability:.0%})."
    else:
        caption = t"{name}, {interval}, is labelled **{label}** ({probability:.0%})."
    time_range = recording.start_time, recording.start_time + recording.duration
    drawing: list[Figure | str] = [render_markdown(caption), plot_timelines({name: segments}, time_range)]
    if isinstance(clip, Motion):
        drawing.append(plot_explanation(clip, explain(model, clip)))
    return drawing


def _make_option_controls(options: Mapping[str, Any]) -> dict[str, Control]:
    """Make a control for each common option of `read`. Each value is text, and empty text is the default."""

    def get_text(name: str) -> str:
        return "" if options.get(name) is None else str(options[name])

    automatic = {"from the file": ""}
    image_size = " ".join(map(str, options.get("image_size") or ()))
    joints = ", ".join(f"{standard}={name}" for standard, name in (options.get("joints") or {}).items())
    return {
        "fps": TextInput("Frames per second", get_text("fps"), "from the file"),
        "layout": Choice("Layout", automatic | {name: name for name in LAYOUTS}, get_text("layout")),
        "up": Choice("Up axis", automatic | {axis: axis for axis in UP_AXES}, get_text("up")),
        "person": TextInput("Person", get_text("person"), "an id, or all"),
        "image_size": TextInput("Image size", image_size, "1280 720"),
        "joints": TextInput("Joints", joints, "left_wrist=LW1, ..."),
    }


def _parse_joints(text: str) -> dict[str, str]:
    pairs = (assignment.split("=", 1) for assignment in text.split(","))
    return {standard.strip(): name.strip() for standard, name in pairs}


def _parse_options(texts: Mapping[str, str]) -> dict[str, Any]:
    parsers = {
        "fps": (float, "a number"),
        "image_size": (lambda text: tuple(map(float, text.split())), "WIDTH HEIGHT"),
        "joints": (_parse_joints, "STANDARD=NAME, ..."),
    }
    options = {}
    for name, text in texts.items():
        parse_text, expected = parsers.get(name, (str.strip, "text"))
        try:
            options[name] = parse_text(text) if text.strip() else None
        except ValueError:
            raise ValueError(f"{name} is {text!r}, expected {expected}") from None
    return options
