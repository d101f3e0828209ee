from itertools import count

import numpy as np
import pytest

import actionbow as ab
from actionbow.datasets.example import write_csv
from actionbow.datasets.synthetic.skeletons import Actor


@pytest.fixture(scope="session")
def motion():
    """120 frames at 30 Hz."""
    rng = np.random.default_rng(0)
    performance = Actor.sample_random(rng).simulate_action("jumping jacks", rng, fps=120)
    return ab.Motion(performance.positions[:120], performance.joints, 30)


@pytest.fixture
def write_files(tmp_path, motion):
    """A function that writes a distinct short recording to each relative path, and returns the root."""
    first_frames = count()

    def write_recordings(*names):
        for name in names:
            start = next(first_frames) * 3
            write_csv(motion.with_positions(motion.positions[start : start + 10]), tmp_path / name)
        return tmp_path

    return write_recordings
