"""An `Explorer` as ipywidgets."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import ipywidgets as widgets

from actionbow._utils.markup import wrap_without_math
from actionbow.widgets.controls import (
    Choice,
    Control,
    DependentChoice,
    Drawing,
    Explorer,
    Playhead,
    Slider,
    TextInput,
    Upload,
)
lazy from actionbow.widgets.upload import ChunkedUpload

_TICKS_PER_SECOND = 25
# The player waits after each frame, on top of the 10 ms or so that the browser takes to show it.
_INTERVAL_MS = 1000 // _TICKS_PER_SECOND - 10
_LABEL_STYLE = {"description_width": "initial"}
# ipywidgets draws a black arrow, which the dark theme hides.
_STYLE_SHEET = "<style>.actionbow-explorer .widget-dropdown > select {appearance:auto; background-image:none}</style>"
_FIT_CONTENT = {"width": "max-content", "max_width": "100%"}


class LiveExplorer(widgets.VBox):
    """An explorer's controls above its picture.

    Parameters
    ----------
    explorer : Explorer
    render_drawing : function
        From what the explorer draws, and whether that shows an uploaded file, to HTML.
    """

    def __init__(self, explorer: Explorer, render_drawing: Callable[[Drawing, bool], str]) -> None:
        self.explorer, self.render_drawing = explorer, render_drawing
        self.status = widgets.HTML(layout={"min_height": "1.8em"})
        self.picture = widgets.HTML()
        self.player = widgets.Play(interval=_INTERVAL_MS, show_repeat=False)
        self.inputs = {name: self._build_widget(control) for name, control in explorer.controls.items()}
        self._is_refreshing = False
        # For each DependentChoice, the values that its options were computed from.
        self._option_arguments: dict[str, dict[str, Any]] = {}

        row = [widgets.HTML(_STYLE_SHEET, layout={"display": "none"})]
        for name, widget in self.inputs.items():
            is_playhead = isinstance(explorer.controls[name], Playhead)
            if is_playhead:
                # A jslink would send the kernel two messages a frame, which slows JupyterLab down.
                widgets.link((self.player, "value"), (widget, "value"))
                row.append(self.player)
            widget.observe(lambda _, is_playhead=is_playhead: self.update_picture(show_busy=not is_playhead), "value")
            row.append(widget)
        super().__init__([widgets.HBox(row, layout={"flex_flow": "row wrap"}), self.status, self.picture])
        self.add_class("actionbow-explorer")
        explorer.prepare()
        self.update_picture()

    def update_picture(self, *, show_busy: bool = True) -> None:
        """Draw with the controls' current values, or show the error that this raises."""
        if self._is_refreshing:
            return  # reading the values can reset a dependent control
        self._is_refreshing = True
        if show_busy:
            self.status.value = "<progress></progress> Working…"
        try:
            values = self._read_values()
            has_upload = any(isinstance(self.explorer.controls[name], Upload) and values[name] for name in values)
            drawing = self.explorer.draw(**values)
            self.picture.value = wrap_without_math(self.render_drawing(drawing, has_upload))
            self.status.value = ""
        except Exception as error:  # Jupyter would hide it in a log
            self._show_error(str(error))
        finally:
            self._is_refreshing = False

    def _show_error(self, message: str) -> None:
        self.picture.value = ""
        style = "color:var(--jp-error-color1, #b00020);font-weight:bold"
        self.status.value = wrap_without_math(f'<span role="alert" style="{style}">{escape(message)}</span>')

    def _show_progress(self, message: str) -> None:
        self.picture.value = ""
        self.status.value = wrap_without_math(escape(message))

    def _read_values(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for name, control in self.explorer.controls.items():
            widget = self.inputs[name]
            if isinstance(control, DependentChoice):
                self._update_options(name, control, values)
            if isinstance(control, Playhead):
                self.player.max = widget.max = int(control.get_duration(**values) * _TICKS_PER_SECOND)
                values[name] = widget.value / _TICKS_PER_SECOND
            else:
                values[name] = widget.value
        return values

    def _update_options(self, name: str, control: DependentChoice, arguments: Mapping[str, Any]) -> None:
        if self._option_arguments.get(name) == arguments:
            return
        dropdown = self.inputs[name]
        # If `get_options` raises, the previous options must not stay on show.
        self._option_arguments.pop(name, None)
        dropdown.options = []
        dropdown.options = list(control.get_options(**arguments).items())
        dropdown.index = 0 if dropdown.options else None
        self._option_arguments[name] = dict(arguments)

    def _build_widget(self, control: Control) -> Any:
        match control:
            case Choice(label, options, initial):
                items = list(options.items())
                return widgets.Dropdown(
                    description=label, options=items, value=initial, style=_LABEL_STYLE, layout=_FIT_CONTENT
                )
            case DependentChoice(label):
                return widgets.Dropdown(description=label, style=_LABEL_STYLE, layout=_FIT_CONTENT)
            case Slider(label, values, initial):
                steps = [(f"{value:g}", value) for value in values]
                return widgets.SelectionSlider(
                    description=label, options=steps, value=initial, continuous_update=False, style=_LABEL_STYLE
                )
            case TextInput(label, initial, placeholder):
                return widgets.Text(
                    initial, description=label, placeholder=placeholder, continuous_update=False, style=_LABEL_STYLE
                )
            case Playhead():
                return widgets.IntSlider(description="Time", readout=False, style=_LABEL_STYLE)
            case Upload(label, suffixes):
                return ChunkedUpload(label, suffixes, self._show_progress, self._show_error)
