import pytest

import actionbow as ab
from actionbow.datasets.example import write_csv


def test_a_bad_file_does_not_affect_the_others_of_its_batch(tmp_path, simulated):
    train, test = simulated.select(simulated.groups % 6 == 1).split()
    model = ab.ActionClassifier().fit(train.recordings, train.labels)
    motion = test.recordings[0]
    write_csv(motion, tmp_path / "valid.csv")
    write_csv(motion.with_positions(motion.positions[..., :2]), tmp_path / "flat.csv")
    names = [str(tmp_path / name) for name in ("valid.csv", "flat.csv", "valid.csv", "absent.csv", "valid.csv")] * 30
    rows = list(ab.predict(model, names))
    assert [row.file for row in rows] == names
    assert [row.error is None for row in rows] == [True, False, True, False, True] * 30
    assert "flat.csv: is 2D" in rows[1].error
    (expected,) = ab.predict(model, names[0])
    assert [row.probability for row in rows if not row.error] == pytest.approx([expected.probability] * 90, abs=1e-4)
