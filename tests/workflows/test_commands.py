import csv
import io
import shutil

import numpy as np
import pytest
from builders import run_command
from threadpoolctl import threadpool_info, threadpool_limits

import actionbow as ab
from actionbow.cli import app
from actionbow.datasets.example import write_csv, write_example

FORMULA_LABEL = "=é $1 & $2"
PUNCH = "punching/simulated_s01_take1.csv"


@pytest.fixture(scope="module")
def example_directory(tmp_path_factory):
    directory = write_example(tmp_path_factory.mktemp("commands") / "data", subjects=3)
    (directory / "clapping").rename(directory / FORMULA_LABEL)
    return directory


@pytest.fixture(scope="module")
def model_path(example_directory):
    path = example_directory.parent / "model"
    path.write_text("notes")
    result = run_command("train", example_directory, "--out", path, "--force", "--subject-pattern", r"_s(\d+)_")
    assert (result.returncode, result.stdout) == (0, f"Wrote {path}: 5 classes\n")
    return path


@pytest.fixture
def directory(example_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(example_directory, tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def call_command(model_path, directory, capsys):
    """Run a command in this process, which saves the start-up time."""

    def run_app(name, *arguments):
        app([name, str(model_path), *arguments], result_action="return_value")
        return capsys.readouterr()

    return run_app


def parse_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_predict_continues_after_a_bad_file(model_path, directory):
    motion = ab.read("new_person.csv")
    write_csv(motion.with_positions(motion.positions[..., :2]), directory / "flat.csv")
    write_csv(motion.with_positions(motion.positions[[0] * 60]), directory / "still.csv")
    files = [f"./{PUNCH}", "flat.csv", "absent.bvh", f"./{FORMULA_LABEL}/simulated_s02_take1.csv", "still.csv"]
    result = run_command("predict", model_path, *files)
    assert result.stdout.startswith("file,label,probability,nearest_label\n")
    rows = parse_rows(result.stdout)
    expected = [(files[0], "punching"), (files[3], f"'{FORMULA_LABEL}"), ("still.csv", "")]
    assert [(row["file"], row["label"]) for row in rows] == expected
    assert all(row["nearest_label"] for row in rows)
    assert result.returncode == 1
    assert "actionbow: flat.csv: is 2D" in result.stderr
    assert "actionbow: absent.bvh: does not exist" in result.stderr


def test_timeline(call_command, directory):
    for _ in range(2):  # the second run replaces its own plot
        output = call_command("predict", "new_person.csv", "--timeline", "--plot", "timeline.png")
    rows = parse_rows(output.out)
    assert [row["label"] for row in rows] == ["waving right hand", "jumping jacks", "throwing", f"'{FORMULA_LABEL}"]
    assert (np.diff([float(row[column]) for row in rows for column in ("start", "end")]) >= 0).all()
    assert "new_person.csv: 1 x waving right hand, 1 x jumping jacks" in output.err
    assert (directory / "timeline.png").read_bytes().startswith(b"\x89PNG")


def test_counts_and_frames(call_command, directory):
    clip = ab.read("jumping jacks/simulated_s01_take1.csv")
    positions = clip.positions[[0] * 90 + list(range(len(clip))) * 4]
    write_csv(ab.Motion(positions, clip.joints, 30, start_time=10), directory / "four.csv")
    assert call_command("predict", "four.csv", "--counts").out == "file,label,count\nfour.csv,jumping jacks,4\n"
    assert call_command("predict", "four.csv", "--counts", "--merge").out.endswith("jumping jacks,1\n")
    rows = parse_rows(call_command("predict", "four.csv", "--frames", "--plot", "frames.svg").out)
    assert len(rows) == len(positions)
    assert rows[30] == {"file": "four.csv", "frame": "30", "time": "11.0", "label": ""}
    assert rows[120]["label"] == "jumping jacks"


def test_explain(call_command, directory):
    lines = call_command("explain", "throwing/simulated_s01_take1.csv", "--plot", "why.svg").out.splitlines()
    assert lines[0].startswith("throwing")
    assert lines[1].endswith("right arm")
    assert "Evidence for throwing" in (directory / "why.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", ["predict", "explain"])
def test_a_plot_replaces_no_input_and_no_foreign_file(call_command, directory, model_path, command):
    (directory / "photo.png").write_bytes(b"\x89PNG photo")
    for path in (f"./punching/../{PUNCH}", str(model_path)):
        with pytest.raises(FileExistsError, match="is an input"):
            call_command(command, PUNCH, "--plot", path, "--force")
    with pytest.raises(FileExistsError, match="not written by actionbow"):
        call_command(command, PUNCH, "--plot", "photo.png")
    with pytest.raises(ValueError, match=r"cannot have the suffix \.csv"):
        call_command(command, PUNCH, "--plot", "new_person.csv", "--force")


def test_iterating_leaves_the_thread_limit_and_ignores_a_new_directory(model_path, directory, monkeypatch):
    with threadpool_limits(2, "blas"):
        expected = threadpool_info()
        for row in ab.predict(model_path, [PUNCH] * 20):
            monkeypatch.chdir(directory.parent)
            assert (row.label, threadpool_info()) == ("punching", expected)


def test_worker_processes_follow_the_working_directory(example_directory, model_path, monkeypatch):
    monkeypatch.setattr("actionbow.workflows.predict.should_use_processes", lambda paths: True)
    for label in ("punching", "throwing"):
        monkeypatch.chdir(example_directory / label)
        absent, present = ab.predict(model_path, ["absent.csv", "simulated_s01_take1.csv"])
        assert absent.error == "absent.csv: does not exist"
        assert (present.file, present.label) == ("simulated_s01_take1.csv", label)
