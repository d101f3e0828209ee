import copy
import shutil

import numpy as np
import pandas as pd
import pytest

import actionbow as ab
from actionbow.datasets.example import write_csv
from actionbow.recordings.montage import join_motions
from actionbow.studies.comparisons.methods import OURS, PLAIN, SEQUENTIAL
from actionbow.workflows.evaluate import Evaluation

CLASSES = ("clapping", "throwing")


@pytest.fixture(scope="module")
def small(simulated):
    """Two takes of two classes by three subjects."""
    return simulated.select(np.isin(simulated.labels, CLASSES) & (simulated.groups <= 3))


@pytest.fixture
def directory(small, tmp_path):
    for motion, label in zip(small.recordings, small.labels, strict=True):
        write_csv(motion, tmp_path / "data" / label / f"{motion.name}.csv")
    return tmp_path / "data"


def test_scores_of_a_classifier_that_ignores_the_rare_class(simulated):
    labels = ["common"] * 97 + ["rare"] * 3
    data = ab.Dataset("data", simulated.recordings[:100], labels, range(100))
    predictions = pd.DataFrame({"method": OURS, "fold": np.arange(100) % 5, "truth": labels, "predicted": "common"})
    evaluation = Evaluation(data, predictions, {})
    assert evaluation.scores[["accuracy", "balanced_accuracy"]].to_numpy().tolist() == [[97, 50]]
    assert evaluation.majority_baseline == 97
    assert evaluation.recalls.to_numpy().tolist() == [["common", 97, 100], ["rare", 3, 0]]
    assert evaluation.confusion.to_numpy().tolist() == [[97, 0], [3, 0]]
    assert evaluation.untrained_classes == []
    summary = evaluation.format_summary()
    assert all(text in summary for text in ("balanced accuracy 50.0%", "baseline: accuracy 97.0%", "rare: 0.0% of 3"))


def test_the_report_names_the_mistake_and_the_groups(directory, tmp_path):
    min((directory / "throwing").iterdir()).rename(directory / "clapping/s01 <b>wrong.csv")
    evaluation = ab.evaluate(directory, tmp_path / "report")
    page = (tmp_path / "report/index.html").read_text(encoding="utf-8")
    mistake_count = len(evaluation.mistakes)
    expected_texts = (PLAIN, SEQUENTIAL, "s01 &lt;b&gt;wrong.csv", "3 subjects (1, 2, 3)", "3 of 3 groups")
    assert all(text in page for text in (*expected_texts, f"{mistake_count} of {mistake_count} mistakes"))
    assert all(f"{name}.csv" in page for name in ("confusion", "recalls", "groups", "predictions"))
    assert "<b>wrong" not in page
    assert evaluation.ours.groupby("subject")["fold"].nunique().tolist() == [1, 1, 1]
    ab.evaluate(directory, tmp_path / "report")  # its own report is replaced


def test_any_keypoints_with_hidden_points(small):
    def select_arms(index, motion):
        joints = [f"{side}_{joint}" for side in ("left", "right") for joint in ("shoulder", "elbow", "wrist")]
        positions = motion.select(joints)[..., :2]
        if index % 5 == 0:
            positions[:, 1] = np.nan
        return ab.Motion(positions, [f"point{number}" for number in range(6)], motion.fps)

    evaluation = ab.evaluate(
        copy.replace(small, recordings=[select_arms(*item) for item in enumerate(small.recordings)])
    )
    assert evaluation.scores["accuracy"].item() > 80
    assert list(evaluation.skipped) == [PLAIN, SEQUENTIAL]
    assert all("needs 3D" in reason for reason in evaluation.skipped.values())


def test_a_split_is_used(directory, tmp_path, monkeypatch):
    for path in list(directory.glob("*/*")):
        destination = tmp_path / "split" / ("test" if "s03" in path.name else "train") / path.parent.name
        destination.mkdir(parents=True, exist_ok=True)
        path.move_into(destination)
    tested_names = ab.evaluate(tmp_path / "split").ours["name"]
    assert sorted(tested_names) == sorted(map(str, tmp_path.glob("split/test/*/*")))
    monkeypatch.setattr(ab.ActionClassifier, "fit", lambda self, recordings, labels, groups, origins: set(groups))
    assert ab.train(tmp_path / "split") == {"1", "2"}


def test_one_table_with_a_label_for_each_frame(small, tmp_path):
    examples = small.select(range(0, len(small), 2))
    motion, intervals = join_motions(examples.recordings, 0.5, np.random.default_rng(0))
    write_csv(motion, tmp_path / "long.csv")
    table = pd.read_csv(tmp_path / "long.csv").assign(label="")
    for label, (start, end) in zip(examples.labels, intervals, strict=True):
        table.loc[table["time"].between(start, end), "label"] = label
    table.to_csv(tmp_path / "long.csv", index=False)
    evaluation = ab.evaluate(tmp_path / "long.csv", tmp_path / "report")
    assert len(evaluation.ours) == 6
    assert evaluation.scores["accuracy"][0] > 80
    assert "segment F1" in evaluation.format_summary()
    assert "contiguous blocks" in (tmp_path / "report/index.html").read_text(encoding="utf-8")


def test_too_little_training_data(directory, tmp_path):
    for path in sorted((directory / "throwing").iterdir())[1:]:
        path.unlink()
    with pytest.raises(ValueError, match="only one example of 'throwing'"):
        ab.evaluate(directory)
    shutil.rmtree(directory / "throwing")
    with pytest.raises(ValueError, match="only one class, 'clapping'"):
        ab.train(directory)
    shutil.rmtree(directory / "clapping")
    with pytest.raises(ValueError, match="holds no recordings"):
        ab.train(directory)


def test_mixed_dimensions_are_listed(small):
    first, *others = small.recordings
    with pytest.raises(ValueError, match=f"{first.name}: is a 2D skeleton"):
        ab.train(copy.replace(small, recordings=[first.with_positions(first.positions[..., :2]), *others]))


@pytest.mark.parametrize(("workflow", "out", "file"), [("train", "m.csv", "m.csv"), ("evaluate", ".", "index.html")])
def test_a_users_file_stops_the_work_before_it_starts(tmp_path, workflow, out, file):
    (tmp_path / file).write_text("mine")
    with pytest.raises(FileExistsError, match="--force"):
        getattr(ab, workflow)(tmp_path / "absent", tmp_path / out)
    assert (tmp_path / file).read_text() == "mine"


def test_force_and_an_earlier_model_allow_replacement(small, tmp_path, monkeypatch):
    monkeypatch.setattr("actionbow.workflows.train.ActionClassifier", lambda seed, timeline: ab.ActionClassifier(seed))
    path = tmp_path / "model"
    path.write_text("mine")
    ab.train(small.select(small.groups == 1), path, force=True)
    ab.train(small.select(small.groups == 1), path, seed=1)
    assert ab.load_model(path).random_state == 1


def test_an_output_of_the_wrong_kind(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(IsADirectoryError):
        ab.train("absent", tmp_path, force=True)
    with pytest.raises(NotADirectoryError):
        ab.evaluate("absent", tmp_path / "file", force=True)
