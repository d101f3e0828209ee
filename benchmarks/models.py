"""The models through their Python functions: fitting, open-set prediction, timelines, streams and explanations."""

import copy
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from sklearn.base import clone

import actionbow as ab
from actionbow.models.base import Model
from actionbow.plots.style import render_svg
from actionbow.widgets.controls import Choice
from actionbow.widgets.own_data import make_upload_explorer
from benchmarks import inputs
from benchmarks.timing import Case, measure_function, run_group

_RECORDING_COUNTS = (40, 200, 2_000)


@cache
def train_model() -> ab.ActionClassifier:
    """Train on actions of about 8 seconds, as in `inputs.make_long_motion`."""
    return ab.train(inputs.make_bodies(100, frame_count=240))


def fit_and_predict(model: Model, data: ab.Dataset) -> None:
    train, test = data.split()
    clone(model).fit(train.recordings, train.labels, train.groups).predict(test.recordings)


def classify_stream(motion: ab.Motion) -> None:
    stream = ab.StreamClassifier(train_model(), joints=motion.joints, fps=motion.fps)
    for positions in motion.positions:
        stream.update(positions)
    stream.flush()


def draw_upload(path: Path) -> None:
    """Do what notebook 07's widget does after an upload: read, find the segments, and draw the first."""
    explorer = make_upload_explorer(train_model(), inputs.make_long_motion(100))
    upload_control = Choice("Upload", {}, (path.name, path.read_bytes()))
    for item in copy.replace(explorer, controls={**explorer.controls, "upload": upload_control}).draw_initial():
        if not isinstance(item, str):
            render_svg(item)


def iter_cases() -> Iterator[Case]:
    model = ab.ActionClassifier()
    sequential_model = ab.make_sequential_bow("joint_angles", 75, 20, 3)
    fits = {
        "Plain bag of words": (ab.make_bow(), inputs.make_bodies, _RECORDING_COUNTS),
        "Sequential bag of words": (sequential_model, inputs.make_bodies, _RECORDING_COUNTS),
        "ActionClassifier: a body": (model, inputs.make_bodies, _RECORDING_COUNTS),
        "A hand, 21 points": (model, partial(inputs.make_landmarks, "hand"), _RECORDING_COUNTS),
        "Two people, 50 points": (model, inputs.make_pairs, _RECORDING_COUNTS),
        "Holistic, 543 points": (model, partial(inputs.make_landmarks, "holistic"), (40, 80, 800)),
    }
    for job, (unfitted, make_dataset, counts) in fits.items():
        yield job, partial(measure_function, partial(fit_and_predict, unfitted), make_dataset, counts, "recordings")

    def predict_open_set(data: ab.Dataset) -> None:
        train_model().predict_open_set(data.recordings)

    def make_motion(minutes: int) -> ab.Motion:
        return inputs.make_long_motion(60 * inputs.FPS * minutes)

    yield (
        "Open-set prediction",
        partial(measure_function, predict_open_set, inputs.make_bodies, _RECORDING_COUNTS, "recordings"),
    )
    yield "Timeline", lambda: measure_function(partial(ab.timeline, train_model()), make_motion, (1, 6, 60), "minutes")
    yield (
        "Explanation",
        lambda: measure_function(partial(ab.explain, train_model()), make_motion, (1, 6, 60), "minutes"),
    )
    yield (
        "Stream, frame by frame",
        partial(measure_function, classify_stream, inputs.make_long_motion, (100, 900, 9_000), "frames"),
    )
    upload_arguments = draw_upload, inputs.write_long_csv, inputs.FRAME_COUNTS, "frames"
    yield "Upload to notebook 07's widget", partial(measure_function, *upload_arguments)


if __name__ == "__main__":
    run_group("models", iter_cases())
