"""Notebooks 01-06 on datasets other than the papers', at the smallest sizes.

The cells run in this process, which saves a kernel's start-up for each case. `make reports` covers the kernels.
"""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from builders import write_video

import actionbow as ab
from actionbow._utils.progress import HEADLESS_VARIABLE
from actionbow.datasets.example import write_csv
from actionbow.datasets.synthetic.videos import simulate_video
from actionbow.reporting import page
from actionbow.reporting.notebooks import find_notebooks
from actionbow.reporting.parameters import read_default_parameters, resolve_parameters

# As text, like the values of -p.
SMALLEST = {
    "sizes": "2,5,9",
    "n_words": "5",
    "runs": "1",
    "side_runs": "1",
    "n_seeds": "1",
    "descriptors": "cuboid_gradient",
    "example_counts": "1",
    "noise_levels": "2",
    "clip_counts": "6",
    "subaction_counts": "2",
    "sample_sizes": "50,100",
    "criterion_options": {
        "gap": {"references": 2, "reference_size": 200},
        "affinity_propagation": {"sample_size": 100},
        "smrs": {"sample_size": 50},
    },
}
LABELS = ["wave <b>", "$1 or $2", "手を振る"]
SUBJECTS = ["ann", "bob", "cy", "dee"]


def select_examples(dataset, class_count=3, group_count=4):
    """Yield (class index, group index, recording) for one recording of each class by each group."""
    for class_index, label in enumerate(dataset.classes[:class_count]):
        for group_index, group in enumerate(np.unique(dataset.groups)[:group_count]):
            yield class_index, group_index, dataset.get_example(label, group)


@pytest.fixture(scope="module")
def skeleton_directory(simulated, tmp_path_factory):
    directory = tmp_path_factory.mktemp("skeletons")
    for class_index, group_index, motion in select_examples(simulated):
        write_csv(motion, directory / f"action {class_index}" / f"s{group_index + 21}_take1.csv")
    return {"source": str(directory), "features": "mbh"}


@pytest.fixture(scope="module")
def manifest(simulated, tmp_path_factory):
    """2D files that need a reader option, with markup in the labels and names as subjects."""
    directory, rows = tmp_path_factory.mktemp("manifest"), []
    for class_index, group_index, motion in select_examples(simulated):
        name = f"{len(rows)}.csv"
        columns = [f"{joint}_{axis}" for joint in motion.joints for axis in "xy"]
        pd.DataFrame(motion.positions[..., :2].reshape(len(motion), -1), columns=columns).to_csv(
            directory / name, index=False
        )
        rows.append((name, LABELS[class_index], SUBJECTS[group_index]))
    pd.DataFrame(rows, columns=["file", "label", "subject"]).to_csv(directory / "manifest.csv", index=False)
    return {"source": str(directory / "manifest.csv"), "read_options": "fps=30"}


@pytest.fixture(scope="module")
def video_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("videos")
    for class_index, group_index, video in select_examples(simulate_video(subjects=3), class_count=2):
        path = directory / f"action {class_index}" / f"s{group_index + 1}.mp4"
        path.parent.mkdir(exist_ok=True)
        write_video(path, list(video.frames()), fps=round(video.fps))
    return {"source": str(directory), "is_video": True}


@pytest.fixture
def run_notebook(monkeypatch):
    """Run a notebook on one dataset, and check what holds for any data but the papers'."""
    outputs = []
    monkeypatch.setenv(HEADLESS_VARIABLE, "1")
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    monkeypatch.setattr(page, "display", lambda data, raw, metadata: outputs.append((data, metadata["actionbow"])))

    def run_and_check(number, source, is_video=False, **values):
        (path,) = find_notebooks([number])
        defaults = read_default_parameters(path)
        has_video_parameter = "video_datasets" in defaults
        names = ["video_datasets"] if is_video and has_video_parameter else ["dataset", "skeleton_datasets"]
        empty = dict.fromkeys(["dataset", "skeleton_datasets", "video_datasets"], "")
        parameters = resolve_parameters({path: defaults}, SMALLEST | empty | values, {})[path]
        parameters |= {name: source for name in names if name in defaults}
        namespace = {"__name__": "__main__"}
        for cell in nbformat.read(path, as_version=4).cells:
            if cell.cell_type == "code":
                exec(compile(cell.source, path.name, "exec"), namespace)
            if "parameters" in cell.metadata.get("tags", ()):
                namespace |= parameters
        check_outputs(outputs)

    return run_and_check


def check_outputs(outputs):
    records = [record for _, record in outputs]
    assert any("finding" in record for record in records)
    assert not any("claim" in record for record in records)
    assert not any("Berkeley" in record.get("csv", "") for record in records)
    for data, _ in outputs:
        html = re.sub(r'base64,[^"]+|<div class="source".*', "", data["text/html"], flags=re.DOTALL)
        assert "<b>" not in html
        assert not re.search(r"\bnan\b|imulated data[.:]", html), html


@pytest.mark.parametrize("number", ["01", "02", "03", "04", "05", "06"])
@pytest.mark.parametrize("case", ["skeleton_directory", "manifest", "video_directory"])
def test_a_users_dataset(run_notebook, request, case, number):
    run_notebook(number, **request.getfixturevalue(case))


@pytest.mark.parametrize("number", ["01", "03", "06"])
def test_another_published_dataset_gets_no_verdict(run_notebook, real_dataset, number):
    real_dataset("utkinect")
    run_notebook(number, "utkinect", features="joint_distances")


@pytest.mark.parametrize("number", ["01", "02", "03", "04", "05", "06"])
@pytest.mark.parametrize("name", ["penn-action", "sbu"])
def test_hidden_joints_and_two_people(run_notebook, real_dataset, name, number):
    dataset = real_dataset(name)
    # Four recordings of each of three classes, from different groups.
    class_indices = [np.flatnonzero(dataset.labels == label) for label in dataset.classes[:3]]
    indices = np.concatenate([indices[np.linspace(0, len(indices) - 1, 4).astype(int)] for indices in class_indices])
    recordings = [dataset.recordings[index] for index in indices]
    run_notebook(number, ab.Dataset(name, recordings, dataset.labels[indices], np.tile(range(4), 3)))
