import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import actionbow as ab

RELEASED = Path(__file__).parent / "released"


def make_oscillation(kind, frequency):
    """A recording in closed form, so that the stored models' answers depend on nothing else."""
    phase = 2 * np.pi * frequency * np.arange(45) / 30
    if kind == "video":
        y, x = np.indices((48, 64))
        blobs = np.exp(-((x - 32 - 15 * np.sin(phase)[:, None, None]) ** 2 + (y - 24) ** 2) / 60)
        return ab.Video.from_frames((40 + 20 * np.sin(x) * np.cos(y) + 150 * blobs).astype(np.uint8), 30)
    names = [f"{side}_{joint}" for side in ("left", "right") for joint in ("shoulder", "elbow", "wrist")]
    positions = np.tile([(side * 0.2, 1.5 - 0.3 * i, 0.05 * i) for side in (1, -1) for i in range(3)], (45, 1, 1))
    positions[:, 2, 2] += 0.2 * np.sin(phase)
    return ab.Motion(positions, names, 30)


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.model")), ids=lambda path: path.stem)
def test_models_of_every_format_version_still_answer_the_same(path):
    model, expected = ab.load_model(path), json.loads((RELEASED / "answers.json").read_text())[path.stem]
    recording = make_oscillation(path.stem.split("-")[0], 1.2)
    assert model.classes_.tolist() == ["fast", "slow"]
    scores = [
        ridge.compute_scores(model.transform([recording]))[0]
        for ridge in (model.classifier_, model.detector_.classifier_)
    ]
    # Optical flow differs a little between processors.
    np.testing.assert_allclose(scores, expected, atol=0.02 if isinstance(recording, ab.Video) else 1e-3)


@pytest.mark.parametrize("kind", ["skeleton", "video"])
def test_a_loaded_model_predicts_exactly_as_the_saved_one(tmp_path, kind):
    model = ab.train(
        ab.Dataset("", [make_oscillation(kind, f) for f in (0.5, 0.6, 2, 2.2)], [3, 3, 7, 7], range(4)), tmp_path / "m"
    )
    loaded, new = ab.load_model(tmp_path / "m"), make_oscillation(kind, 1.9)
    assert np.array_equal(loaded.predict_proba([new]), model.predict_proba([new]))
    assert loaded.predict([new]).tolist() == [7]
    assert ab.timeline(loaded, new) == ab.timeline(model, new)


class CodeRunner:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_other_files_are_refused_and_run_no_code(tmp_path):
    (tmp_path / "pickle").write_bytes(pickle.dumps(CodeRunner(tmp_path / "ran")))
    np.savez(tmp_path / "objects.npz", actionbow=np.array([CodeRunner(tmp_path / "ran")]))
    (tmp_path / "cut").write_bytes((RELEASED / "skeleton-1.model").read_bytes()[:-500])
    for name in ("pickle", "objects.npz", "cut"):
        with pytest.raises(ValueError, match=f"{name}: is not an actionbow model"):
            ab.load_model(tmp_path / name)
    assert not (tmp_path / "ran").exists()
    np.savez(tmp_path / "new.npz", actionbow=np.frombuffer(b'{"version": 99}', np.uint8))
    with pytest.raises(ValueError, match="newer actionbow"):
        ab.load_model(tmp_path / "new.npz")
