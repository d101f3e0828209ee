import multiprocessing
import shutil
import unicodedata
from itertools import product

import numpy as np
import pandas as pd
import pytest

import actionbow as ab
from actionbow.datasets.duplicates import find_originals
from actionbow.datasets.example import write_csv

CLASSES = ("clap", "wave")


def expand_template(template):
    """Return the paths of two classes, people and sessions, each with the index of its person."""
    names = ("ann", "bob")
    return {
        template.format(label=label, name=names[person], number=person + 3, session=session): person
        for label, person, session in product(CLASSES, (0, 1), (1, 2))
    }


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{label}/s0{number}_take{session}.csv", "34"),
        ("{label}/day{session}/sub-0{number}.csv", "34"),
        ("{label}/cam{session}/P{number}.csv", "34"),
        ("{label}/s{session}_participant0{number}.csv", "34"),
        ("{label}/S00{session}C001P00{number}R001A007.csv", "34"),
        ("{label}/a01s0{number}e0{session}.csv", "34"),
        ("{label}/{label}S{number}R{session}.csv", "34"),
        ("{label}/s{number}/00{session}/skeleton.csv", "34"),
        ("{label}/{name}/s{number}_{session}.csv", "34"),
        ("{label}/s{number}_720p3{session}.csv", "34"),
        ("subject{number}/{label}/{session}.csv", "34"),
        ("{label}/{name}/take{session}.csv", ["ann", "bob"]),
        ("{label}/{name}/P10631{number}{session}.csv", ["ann", "bob"]),
        ("{label}/day{session}/{name}.csv", ["ann", "bob"]),
        ("{label}/2025-03-0{session}/{name}_{label}.csv", ["ann", "bob"]),
        ("{label}/session_{session}/{name}/pose.csv", ["ann", "bob"]),
        ("{label}/{name}_day{session}/pose.csv", ["ann", "bob"]),
    ],
)
def test_subjects_are_found_in_paths(write_files, template, expected):
    people = expand_template(template)
    root = write_files(*people)
    data = ab.load_dataset(root)
    actual = {recording.name: group for recording, group in zip(data.recordings, data.groups, strict=True)}
    assert actual == {str(root / path): expected[person] for path, person in people.items()}
    assert data.classes == list(CLASSES)
    assert f"2 subjects ({expected[0]}, {expected[1]})" in data.grouping


@pytest.mark.parametrize(
    ("template", "pattern"),
    [
        ("{label}/{name}/s{session}.csv", "^[^/]+/([^/]+)/"),
        ("{label}/s{session}/{name}.csv", r"(\w+)\.csv"),
        ("{label}/{name}_s{session}.csv", "ann|bob"),
        ("{label}/s{session}_p{number}.csv", r"(s\d)_p(?P<subject>\d)"),
        ("{label}/lab{session}/{name}/pose.csv", "(ann|bob)"),
    ],
)
def test_competing_subjects_need_a_pattern(write_files, template, pattern):
    root = write_files(*expand_template(template))
    with pytest.raises(ValueError, match=r"ambiguous.*--subject-pattern"):
        ab.load_dataset(root)
    data = ab.load_dataset(root, subject_pattern=pattern)
    people = [expand_template(template)[recording.name.removeprefix(f"{root}/")] for recording in data.recordings]
    assert len(set(zip(people, data.groups, strict=True))) == len(set(data.groups)) == 2


@pytest.mark.parametrize("template", ["{label}/P10631{number}{session}.csv", "{label}/day{session}/take{number}.csv"])
def test_counters_and_sessions_are_not_subjects(write_files, template):
    data = ab.load_dataset(write_files(*expand_template(template)))
    assert data.grouping.startswith("No subjects are named")
    assert len(set(data.groups)) == 8


@pytest.mark.parametrize(("pattern", "cause"), [(r"s(\d)", "no subject in wave/b.csv"), ("(", "not a regular")])
def test_a_bad_subject_pattern(write_files, pattern, cause):
    with pytest.raises(ValueError, match=cause):
        ab.load_dataset(write_files("wave/s1.csv", "wave/b.csv"), subject_pattern=pattern)


@pytest.mark.parametrize("template", ["{split}/{label}/s{number}.csv", "{label}/{split}/s{number}.csv"])
@pytest.mark.parametrize("splits", [("train", "test"), ("Training", "val"), ("train", "valid", "test_set")])
def test_split_directories(write_files, template, splits):
    cases = product(enumerate(splits, start=1), CLASSES)
    data = ab.load_dataset(write_files(*(template.format(split=s, label=label, number=n) for (n, s), label in cases)))
    train, test = data.split()
    assert sorted(train.classes) == sorted(test.classes) == list(CLASSES)
    assert (len(train), test.groups.tolist()) == (2 * len(splits) - 2, [str(len(splits))] * 2)
    assert "No subject is on both sides" in data.grouping


def test_a_split_reports_its_overlaps(write_files):
    root = write_files("train/clap/s1.csv", "train/wave/s2.csv", "test/clap/s1.csv")
    shutil.copy(root / "train/clap/s1.csv", root / "test/clap/s3.csv")
    grouping = ab.load_dataset(root).grouping
    assert "1 subject(s) are on both sides (1)" in grouping
    assert "1 recording(s) are on both sides" in grouping


def test_train_can_be_a_class(write_files):
    assert ab.load_dataset(write_files("bus/1.csv", "test/1.csv", "train/1.csv")).classes == ["bus", "test", "train"]


def test_a_directory_beside_a_split_is_an_error(write_files):
    with pytest.raises(ValueError, match="look like a split, but extra"):
        ab.load_dataset(write_files("train/clap/1.csv", "test/clap/1.csv", "extra/clap/1.csv"))


def test_spellings_of_a_class_are_merged(write_files):
    decomposed = unicodedata.normalize("NFD", "Plié")
    root = write_files("train/plié/1.csv", "train/plié/2.csv", f"test/{decomposed}/1.csv")
    assert ab.load_dataset(root).classes == ["plié"]


def test_skipped_files_are_reported(write_files, caplog):
    root = write_files("clap/1.csv", "wave/1.csv", "loose.csv", "wave/labels.csv")
    (root / "evaluation").mkdir()
    for name in ("wave/2.fbx", "wave/.DS_Store", "wave/Thumbs.db", "README.md", "evaluation/index.html"):
        (root / name).write_text("text")
    assert len(ab.load_dataset(root)) == 2
    assert caplog.messages[0].endswith(": loose.csv, wave/labels.csv; wave/2.fbx")


@pytest.mark.parametrize(("name", "cause"), [("1.fbx", "1.fbx is not in a readable"), (".DS_Store", "it is empty")])
def test_a_class_without_recordings_is_an_error(write_files, name, cause):
    root = write_files("clap/1.csv", "wave/1.csv")
    (root / "jump").mkdir()
    (root / "jump" / name).write_text("text")
    with pytest.raises(ValueError, match=rf"'jump' \({cause}"):
        ab.load_dataset(root)


def test_repeated_errors_are_summarised(write_files):
    root = write_files("clap/good.csv")
    for number in range(100):
        (root / f"clap/{number}.csv").touch()
    (root / "clap/cut.bvh").write_text("HIERARCHY\nROOT")
    with pytest.raises(ValueError, match=r"101 recording\(s\)") as caught:
        ab.load_dataset(root)
    _, empty, similar, truncated = str(caught.value).splitlines()
    assert empty.endswith("0.csv: is empty")
    assert similar.endswith("and 94 more")
    assert "cut.bvh" in truncated


def test_one_file_per_frame(tmp_path, motion):
    pose = np.zeros((len(motion), 33, 4))
    joints = [
        f"{side}_{joint}"
        for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
        for side in ("left", "right")
    ]
    pose[:, [*range(11, 17), *range(23, 29)], :3] = 0.5 + (motion.select(joints) - motion.joint("pelvis")[0]) * (
        0.3,
        -0.3,
        -0.3,
    )
    pose[:, [*range(11, 17), *range(23, 29)], 3] = 1
    for index, (label, take) in enumerate(product(CLASSES, (0, 1))):
        directory = tmp_path / label / str(take)
        directory.mkdir(parents=True)
        for frame in range(12):
            np.save(directory / f"{frame}.npy", np.pad(pose[20 * index + frame].ravel(), (0, 1662 - 132)))
    data = ab.load_dataset(tmp_path, layout="holistic", fps=30, image_size=(500, 500))
    assert data.labels.tolist() == ["clap", "clap", "wave", "wave"]
    assert data.recordings[0].joint("left_wrist")[:, 0] == pytest.approx(500 * pose[:12, 15, 0])
    assert data.grouping.startswith("No subjects are named")


def add_label_column(path, labels):
    table = pd.read_csv(path)
    table.assign(label=np.repeat(labels, len(table) // len(labels))).to_csv(path, index=False)


def test_a_labelled_table_has_an_example_for_each_run(tmp_path, motion):
    path = tmp_path / "squats.csv"
    write_csv(ab.Motion(motion.positions, motion.joints, 30, start_time=10), path)
    add_label_column(path, ["up", "Up", "down", "", "up", "down", "up", "down"])
    data = ab.load_dataset(path)
    assert data.labels.tolist() == ["up", "down"] * 3
    assert [len(recording) for recording in data.recordings] == [30, 15, 15, 15, 15, 15]
    assert [origin.start for origin in data.origins] == pytest.approx([10, 11, 12, 12.5, 13, 13.5], abs=1e-3)
    assert data.groups.tolist() == ["block 1"] * 2 + ["block 2"] * 2 + ["block 3"] * 2


@pytest.mark.parametrize(("source", "cause"), [("take.csv", "has no label column"), (".", "not in subdirectories")])
def test_a_table_without_labels_is_no_dataset(write_files, source, cause):
    with pytest.raises(ValueError, match=cause):
        ab.load_dataset(write_files("take.csv") / source)


@pytest.mark.parametrize("names", [("s1.csv", "s2.csv"), ("s1/take.csv", "s2/take.csv")])
def test_a_directory_of_labelled_tables(write_files, names):
    root = write_files(*names)
    for name in names:
        add_label_column(root / name, ["up", "down"])
    data = ab.load_dataset(root)
    assert (data.labels.tolist(), data.groups.tolist()) == (["up", "down"] * 2, ["1", "1", "2", "2"])


def test_labels_in_columns_and_directories(write_files):
    root = write_files("ann/1.csv", "bob/1.csv")
    for number, path in enumerate(sorted(root.glob("*/*"))):
        add_label_column(path, [number])
    assert ab.load_dataset(root).classes == ["ann", "bob"]
    for path in root.glob("*/*"):
        add_label_column(path, ["up", "down"])
    with pytest.raises(ValueError, match="--labels-from"):
        ab.load_dataset(root)
    assert ab.load_dataset(root, labels_from="directory").classes == ["ann", "bob"]
    data = ab.load_dataset(root, labels_from="column")
    assert (data.classes, data.groups.tolist()) == (["up", "down"], ["ann", "ann", "bob", "bob"])


def test_a_duplicate_joins_the_group_of_its_original(write_files):
    root = write_files("clap/s1.csv", "clap/s2.csv", "wave/s1.csv")
    original = ab.read(root / "clap/s2.csv")
    write_csv(original.with_positions((1000 * original.positions).round(1)), root / "wave/z.csv")
    data = ab.load_dataset(root)
    assert data.groups.tolist() == ["1", "2", "1", "2"]
    assert "1 duplicate" in data.grouping


def test_duplicates_with_hidden_joints(motion, tmp_path):
    positions = motion.positions.copy()
    positions[:30], positions[60:, 5] = np.nan, np.nan
    motions = [motion.with_positions(values) for values in (positions, motion.positions, 100 * positions[:, ::-1])]
    assert find_originals(motions, [tmp_path] * 3).tolist() == [0, 1, 0]


def test_worker_processes_keep_relative_names_and_then_exit(write_files, monkeypatch):
    monkeypatch.setattr("actionbow.datasets.takes.should_use_processes", lambda paths: True)
    monkeypatch.chdir(write_files("data/clap/1.csv", "data/wave/1.csv"))
    assert [motion.name for motion in ab.load_dataset("data").recordings] == ["data/clap/1.csv", "data/wave/1.csv"]
    assert multiprocessing.active_children() == []
