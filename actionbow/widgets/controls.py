"""The parts of an explorer. They are plain descriptions, so a report can draw one without building a widget."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

from actionbow._utils.names import get_title
from actionbow.datasets.dataset import Dataset

# Figures and fragments of HTML or SVG.
type Drawing = Sequence[Figure | str]


@dataclass(frozen=True)
class Choice:
    """A drop-down list. `options` maps each displayed text to its value."""

    label: str
    options: Mapping[str, Any]
    initial: Any


@dataclass(frozen=True)
class DependentChoice:
    """A drop-down list whose options depend on the controls before it.

    `get_options` takes their values by name, and maps each displayed text to its value. The first option is
    selected whenever those values change. With no options, the value is None.
    """

    label: str
    get_options: Callable[..., Mapping[str, Any]]


@dataclass(frozen=True)
class Slider:
    """A slider over `values`."""

    label: str
    values: Sequence[float]
    initial: float


@dataclass(frozen=True)
class TextInput:
    """A line of text, which takes effect on Enter or when it loses the focus."""

    label: str
    initial: str = ""
    placeholder: str = ""


@dataclass(frozen=True)
class Playhead:
    """A time in seconds, to play or to scrub. `get_duration` takes the values of the controls before it."""

    get_duration: Callable[..., float]
    initial: float = 0


@dataclass(frozen=True)
class Upload:
    """A file from the reader, as (name, bytes), or None before the first upload."""

    label: str
    suffixes: Sequence[str]
    initial: None = None


type Control = Choice | DependentChoice | Slider | TextInput | Playhead | Upload


@dataclass(frozen=True)
class Explorer:
    """A drawing with controls.

    Parameters
    ----------
    controls : mapping
        From a parameter of `draw` to its control.
    draw : function
        From the controls' values, by name, to figures and fragments of HTML.
    prepare : function
        Precomputes what only a live explorer needs.
    """

    controls: Mapping[str, Control]
    draw: Callable[..., Drawing]
    prepare: Callable[[], object] = lambda: None

    def draw_initial(self) -> Drawing:
        """Draw with the initial value of each control."""
        values: dict[str, Any] = {}
        for name, control in self.controls.items():
            if isinstance(control, DependentChoice):
                values[name] = next(iter(control.get_options(**values).values()), None)
            else:
                values[name] = control.initial
        return self.draw(**values)


def make_title_choice(label: str, names: Iterable[str]) -> Choice:
    """Make a drop-down list of features, classifiers or criteria, which shows their titles."""
    options = {get_title(name): name for name in names}
    return Choice(label, options, next(iter(options.values())))


def make_recording_choice(dataset: Dataset, indices: Iterable[int], initial: int) -> Choice:
    """Make a drop-down list of the recordings at `indices`. Its value is an index into `dataset`."""
    options = {}
    for index in indices:
        text = f"{dataset.labels[index]}, subject {dataset.groups[index]} ({dataset.recordings[index].name})"
        # Recordings that were made in memory can share a name.
        options[f"{text} #{index}" if text in options else text] = int(index)
    return Choice("Recording", options, int(initial))
