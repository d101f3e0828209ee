from itertools import pairwise

import numpy as np
import pytest

import actionbow as ab
from actionbow.datasets.dataset import Origin
from actionbow.recordings.montage import join_motions

KNOWN_LABELS = ["clapping", "jumping jacks", "throwing"]


@pytest.fixture(scope="session")
def timeline_model(simulated):
    return ab.train(simulated.select(np.isin(simulated.labels, KNOWN_LABELS) & (simulated.groups <= 6)))


@pytest.fixture(scope="session")
def long_recording(simulated):
    """An unseen actor's recording and its segments. It also contains bending, which is not a class."""
    labels = ["throwing", "bending", "clapping", "jumping jacks", "throwing"]
    motion, spans = join_motions([simulated.get_example(label, 9) for label in labels], 2, np.random.default_rng(0))
    return motion, [(*span, label) for span, label in zip(spans.tolist(), labels, strict=True) if label != "bending"]


@pytest.fixture(scope="session")
def two_phase_data(simulated):
    """One recording of each of four actors who sit down and stand up repeatedly, with every frame labelled."""
    recordings, labels, groups, origins = [], [], [], []
    for subject in range(1, 5):
        clips = [simulated.get_example("sit down and stand up", subject)] * 4
        motion, _ = join_motions(clips, 0, np.random.default_rng(subject), pause_probability=0)
        heights = motion.joint("pelvis")[:, 1]
        is_up = np.convolve(np.pad(heights, 3, "edge"), np.ones(7) / 7, "valid") > (heights.min() + heights.max()) / 2
        boundaries = [0, *(np.flatnonzero(np.diff(is_up)) + 1), len(motion)]
        for first, after in pairwise(boundaries):
            origins.append(Origin(motion, first / motion.fps, after / motion.fps))
            recordings.append(motion.between(*origins[-1][1:]))
            labels.append("up" if is_up[first] else "down")
            groups.append(subject)
    return ab.Dataset("two phases", recordings, labels, groups, origins=origins)


@pytest.fixture(scope="session")
def two_phase_model(two_phase_data):
    return ab.train(two_phase_data.select(two_phase_data.groups < 4))
