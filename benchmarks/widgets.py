"""Milliseconds from a control's new value to the finished picture, in the kernel, on the real data."""

from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
import pandas as pd
from ipywidgets import IntSlider, Widget

import actionbow as ab
from actionbow.codebook.kmeans import PAPER_SIZES
from actionbow.plots.style import render_svg
from actionbow.studies.comparisons.mistakes import find_mistakes
from actionbow.studies.liu2016.setups import make_setups
from actionbow.studies.manousaki2018.sizes import run_criteria
from actionbow.studies.manousaki2018.sweep import run_sweep
from actionbow.widgets import comparisons, liu2016, manousaki2018, own_data
from actionbow.widgets.controls import Drawing, Explorer
from actionbow.widgets.live import LiveExplorer
from benchmarks.timing import IS_SMOKE_TEST, Case, Row, run_group, time_call

_FEATURES = {"joint_angles": "joint_angles", "mbh": "mbh"}
_SIZES = [5, 20] if IS_SMOKE_TEST else sorted({*PAPER_SIZES[::10], PAPER_SIZES[-1]})
_CHANGES_PER_CONTROL = 1 if IS_SMOKE_TEST else 6


def render_drawing(drawing: Drawing, has_upload: bool) -> str:
    return "".join(item if isinstance(item, str) else render_svg(item) for item in drawing)


def set_random_value(widget: Widget, generator: np.random.Generator) -> bool:
    """Give a playhead or a list of options another value. Return False for other controls."""
    if isinstance(widget, IntSlider):
        attribute, value_count = "value", widget.max + 1
    else:
        attribute, value_count = "index", len(getattr(widget, "options", ()))
    if value_count > 1:
        setattr(widget, attribute, (getattr(widget, attribute) + int(generator.integers(1, value_count))) % value_count)
    return value_count > 1


def measure_explorer(make_explorer: Callable[[], Explorer]) -> Row:
    live, generator = LiveExplorer(make_explorer(), render_drawing), np.random.default_rng(0)
    milliseconds = []
    for widget in list(live.inputs.values()) * _CHANGES_PER_CONTROL:
        has_changed, seconds = time_call(set_random_value, widget, generator)
        if not live.picture.value:
            raise RuntimeError(f"the explorer shows no picture: {live.status.value}")
        if has_changed:
            milliseconds.append(1000 * seconds)
    return {"median_ms": np.median(milliseconds), "max_ms": max(milliseconds)}


@cache
def load_skeletons(name: str = "berkeley-mhad") -> ab.Dataset:
    data = ab.load_dataset(name)
    return data.select(np.arange(0, len(data), 9)) if IS_SMOKE_TEST else data


@cache
def run_short_sweep() -> pd.DataFrame:
    return run_sweep(load_skeletons(), _FEATURES, _SIZES, 1)


def make_codebook_explorer() -> Explorer:
    return manousaki2018.make_codebook_explorer(load_skeletons(), _FEATURES, run_short_sweep(), _SIZES[1], 0)


def make_criteria_explorer() -> Explorer:
    _, choices = run_criteria(load_skeletons(), _FEATURES, ["elbow", "davies_bouldin", "smrs"], _SIZES)
    return manousaki2018.make_criteria_explorer(run_short_sweep(), choices)


def make_vote_explorer() -> Explorer:
    (setup,) = make_setups([load_skeletons()], ["joint_angles"], runs=1)
    return liu2016.make_vote_explorer(setup)


def make_detector_explorer() -> Explorer:
    return liu2016.make_detector_explorer(ab.load_dataset("ut-interaction-1").recordings[2], simulated=False)


def make_upload_explorer() -> Explorer:
    train, test = ab.load_dataset("utkinect").split()
    return own_data.make_upload_explorer(ab.train(train), test.origins[0].recording)


def iter_cases() -> Iterator[Case]:
    explorers = {
        "01: a recording": lambda: manousaki2018.make_recording_explorer(load_skeletons()),
        "02: a feature": lambda: manousaki2018.make_feature_explorer(load_skeletons(), list(_FEATURES)),
        "03: a point of the sweep": make_codebook_explorer,
        "04: a criterion": make_criteria_explorer,
        "05: cuts and votes": make_vote_explorer,
        "05: interest points": make_detector_explorer,
        "06: a mistake": lambda: comparisons.make_mistake_explorer(find_mistakes(load_skeletons("utd-mhad"), 0)),
        "07: a segment": make_upload_explorer,
    }
    for job, make_explorer in explorers.items():
        yield job, partial(measure_explorer, make_explorer)


if __name__ == "__main__":
    run_group("widgets", iter_cases())
