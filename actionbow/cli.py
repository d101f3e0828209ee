"""The `actionbow` command."""

import atexit
import gc
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import App, Parameter

lazy import actionbow as ab
lazy from actionbow._utils import cache as result_cache
lazy from actionbow.datasets import catalogue
lazy from actionbow.plots.predictions import plot_explanation
lazy from actionbow.plots.style import save_figure
lazy from actionbow.reporting.notebooks import copy_notebooks
lazy from actionbow.workflows.prediction_output import check_plot_path, write_predictions

app = App(name="actionbow", help="Recognise human actions with bags of visual words.", help_format="plaintext")
app.default_parameter = Parameter(negative=())

Scheduler = Annotated[str | None, Parameter(help="The address of a dask.distributed scheduler to compute on.")]
Force = Annotated[bool, Parameter(help="Replace an output file that actionbow did not write.")]


@Parameter(name="*", group="Reading")
@dataclass(frozen=True, kw_only=True)
class ReadArguments:
    """The options of `actionbow.read`.

    Parameters
    ----------
    fps
        Frames per second. It overrides a file's own times, and is needed if the file has none.
    layout
        Names for numbered joints: mediapipe, holistic, hand, coco17, movenet, coco18, body25, body25b, halpe26, h36m,
        smpl, kinect1, kinect2.
    image_size
        WIDTH HEIGHT, for files that hold fractions of an image.
    joint
        STANDARD=NAME, such as left_wrist=LW1, for a joint whose name is not recognised. May be repeated.
    person
        The id of the person to take from a file with several, or all.
    up
        The up axis, if it is not found correctly: y, z or x, or --up=-y and so on.
    no_validate
        Skip the check that the joints form a plausible body.
    """

    fps: float | None = None
    layout: str | None = None
    image_size: tuple[int, int] | None = None
    joint: Annotated[list[str] | None, Parameter(alias="--joints")] = None
    person: str | None = None
    up: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None
    no_validate: bool = False

    def get_options(self) -> dict[str, Any]:
        """Return the options that were given, as keyword arguments."""
        options = vars(self) | {
            "joints": _parse_assignments(self.joint, "--joint") or None,
            "validate": False if self.no_validate else None,
        }
        del options["joint"], options["no_validate"]
        return {name: value for name, value in options.items() if value is not None}


@Parameter(name="*", group="Dataset")
@dataclass(frozen=True, kw_only=True)
class DatasetArguments:
    """The options of `actionbow.load_dataset`.

    Parameters
    ----------
    subject_pattern
        A regular expression that is searched in each path within the dataset. Its first group is the subject.
    labels_from
        Which labels to use if tables have a label column and also lie in subdirectories.
    """

    subject_pattern: str | None = None
    labels_from: Literal["column", "directory"] | None = None

    def get_options(self) -> dict[str, Any]:
        """Return the options that were given, as keyword arguments."""
        return {name: value for name, value in vars(self).items() if value is not None}


_DEFAULT_READ_ARGUMENTS = ReadArguments()
_DEFAULT_DATASET_ARGUMENTS = DatasetArguments()


@app.command
def report(
    *notebooks: str,
    preset: Literal["demo", "papers"] = "demo",
    out: Path | None = None,
    parameter: Annotated[list[str] | None, Parameter(name=["--parameter", "-p"])] = None,
    scheduler: Scheduler = None,
    force: Force = False,
) -> None:
    """Run notebooks and write them as HTML reports.

    Parameters
    ----------
    notebooks
        Names or numbers of the notebooks (such as 03), or paths of your own. By default all.
    preset
        demo is small, simulated and offline. papers is full size on the real data, and downloads what is missing.
    out
        The directory for the reports. By default reports/PRESET.
    parameter
        NAME=VALUE, for a parameter of a notebook. May be repeated.
    """
    ab.report(notebooks, preset, out, _parse_assignments(parameter, "-p"), scheduler, force=force)


@app.command
def notebooks(directory: Path = Path("notebooks"), /) -> None:
    """Copy the notebooks into a directory, for editing. Notebooks that are already there are kept.

    Parameters
    ----------
    directory
        The destination.
    """
    print(f"Copied {len(copy_notebooks(directory))} notebooks. Open them with: jupyter lab {directory}")


@app.command
def fetch(dataset: str, /) -> None:
    """Download a dataset, or whatever is missing or damaged of it, and print its directory.

    Parameters
    ----------
    dataset
        Its name, such as berkeley-mhad.
    """
    print(catalogue.fetch(dataset))


@app.command
def evaluate(
    source: Path,
    /,
    *,
    out: Path = Path("evaluation"),
    seed: int = 0,
    force: Force = False,
    scheduler: Scheduler = None,
    dataset: DatasetArguments = _DEFAULT_DATASET_ARGUMENTS,
    reading: ReadArguments = _DEFAULT_READ_ARGUMENTS,
) -> None:
    """Cross-validate on your recordings, and write an HTML report. Annotated long recordings also test timelines.

    Parameters
    ----------
    source
        A directory with a subdirectory for each class, a manifest CSV, or a table with a label for each frame.
    out
        The directory for the report.
    seed
        Seeds the codebooks.
    """
    with ab.use_scheduler(scheduler):
        evaluation = ab.evaluate(source, out, seed=seed, force=force, **dataset.get_options(), **reading.get_options())
    print(evaluation.format_summary())
    print(f"Open {out / 'index.html'}")


@app.command
def train(
    source: Path,
    /,
    *,
    out: Path,
    seed: int = 0,
    force: Force = False,
    scheduler: Scheduler = None,
    dataset: DatasetArguments = _DEFAULT_DATASET_ARGUMENTS,
    reading: ReadArguments = _DEFAULT_READ_ARGUMENTS,
) -> None:
    """Train a model on your recordings.

    Parameters
    ----------
    source
        A directory with a subdirectory for each class, a manifest CSV, or a table with a label for each frame.
    out
        The file for the model.
    seed
        Seeds the codebooks.
    """
    with ab.use_scheduler(scheduler):
        model = ab.train(source, out, seed=seed, force=force, **dataset.get_options(), **reading.get_options())
    print(f"Wrote {out}: {len(model.classes_)} classes")


@app.command
def predict(
    model: Path,
    file: str,
    /,
    *files: str,
    timeline: bool = False,
    counts: bool = False,
    frames: bool = False,
    merge: bool = False,
    plot: Path | None = None,
    force: Force = False,
    scheduler: Scheduler = None,
    reading: ReadArguments = _DEFAULT_READ_ARGUMENTS,
) -> int:
    """Label recordings, and print CSV. The label is empty if no class matches. The exit status is 1 if a file failed.

    Parameters
    ----------
    model
        The file that `actionbow train` wrote.
    file
        A recording.
    files
        More recordings.
    timeline
        Print each repetition of each action in a long recording, with its start and end in seconds.
    counts
        Print the number of repetitions of each action.
    frames
        Print the label of each frame.
    merge
        Join consecutive segments of one label, such as the strides of a walk.
    plot
        Also draw the result into this file (.png, .svg or .pdf).
    """
    if counts and frames:
        raise ValueError("--counts and --frames print different tables; choose one")
    paths = [file, *files]
    if plot:
        check_plot_path(plot, [model, *paths], force)
    kind = "frames" if frames else "counts" if counts else "timeline" if timeline else "files"
    options = reading.get_options()
    with ab.use_scheduler(scheduler):
        predictions = ab.predict(model, paths, timeline=timeline or counts, merge=merge, frames=frames, **options)
        error_count = write_predictions(predictions, paths, kind, plot)
    return int(error_count > 0)


@app.command
def explain(
    model: Path,
    file: str,
    /,
    *,
    plot: Path | None = None,
    force: Force = False,
    reading: ReadArguments = _DEFAULT_READ_ARGUMENTS,
) -> None:
    """Print which parts of a skeleton, at which time, determined its label.

    Parameters
    ----------
    model
        The file that `actionbow train` wrote.
    file
        A recording.
    plot
        Also draw it on the stick figure, into this file (.png, .svg or .pdf).
    """
    if plot:
        check_plot_path(plot, [model, file], force)
    classifier, recording = ab.load_model(model), ab.read(file, **reading.get_options())
    explanation = ab.explain(classifier, recording)
    label, probability, _ = (values.item() for values in classifier.predict_open_set([recording]))
    title = f"No class matches. The nearest is {explanation.label}" if label is None else label
    print(f"{title} (probability {probability:.2f}), most clearly at {explanation.find_key_times()[0]:.2f} s")
    for part, evidence in explanation.by_part.items():
        print(f"{evidence:+.3f} {part}")
    if plot and isinstance(recording, ab.Motion):
        save_figure(plot_explanation(recording, explanation), plot)


@app.command
def cache(*, clear: bool = False) -> None:
    """Show the result cache.

    Parameters
    ----------
    clear
        Delete the cached results. Downloaded datasets stay.
    """
    if clear:
        result_cache.clear_cache()
    print(result_cache.describe_cache())


def _parse_assignments(assignments: list[str] | None, option: str) -> dict[str, str]:
    values = {}
    for assignment in assignments or ():
        name, separator, value = assignment.partition("=")
        if not separator:
            raise ValueError(f"{option} takes NAME=VALUE, not {assignment!r}")
        values[name] = value
    return values


def main() -> None:
    """Run the command, and report an expected error in one line."""
    atexit.register(gc.freeze)  # or Python spends a fifth of a short command collecting the libraries' objects
    try:
        app()
    except (OSError, ValueError, RuntimeError) as error:
        sys.exit(f"actionbow: {error}")
