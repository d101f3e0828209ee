"""A small directory of simulated recordings, in the layout that a user's recordings should have."""

import copy
import tempfile
from pathlib import Path

import numpy as np

from actionbow.datasets.dataset import Dataset
from actionbow.datasets.synthetic.skeletons import Actor
from actionbow.datasets.user import load_user_dataset
from actionbow.io.read import read
from actionbow.recordings.montage import join_motions
from actionbow.recordings.motion import Motion
from actionbow.recordings.recording import Recording

ACTIONS = ("clapping", "jumping jacks", "punching", "throwing", "waving right hand")
# Bending is not among the classes, so a timeline should omit it.
_LONG_RECORDING_ACTIONS = ("waving right hand", "bending", "jumping jacks", "throwing", "clapping")
_LONG_RECORDING_NAME = "new_person.csv"


def write_csv(motion: Motion, path: Path) -> None:
    """Write a column `time`, in seconds on the recording's clock, and a column for each coordinate of each joint.

    Parameters
    ----------
    motion : Motion
    path : Path
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    headings = [f"{joint}_{axis}" for joint in motion.joints for axis in "xyz"[: motion.dimensions]]
    times = motion.start_time + np.arange(len(motion)) / motion.fps
    rows = np.column_stack([times, motion.positions.reshape(len(motion), -1)])
    np.savetxt(path, rows, "%.7g", ",", header=",".join(["time", *headings]), comments="", encoding="utf-8")


def write_example(folder: str | Path, subjects: int = 4, random_state: int = 0) -> Path:
    """Write two takes of each of `ACTIONS` by each subject, and `new_person.csv`, a long recording of another.

    Parameters
    ----------
    folder : str or path
        A new or empty directory, which is returned.
    subjects : int
    random_state : int
    """
    directory, rng = Path(folder), np.random.default_rng(random_state)
    if directory.exists() and any(directory.iterdir()):
        raise FileExistsError(f"{directory}: is not empty")
    for subject in range(1, subjects + 1):
        actor = Actor.sample_random(rng)
        for action in ACTIONS:
            for take in (1, 2):
                path = directory / action / f"simulated_s{subject:02}_take{take}.csv"
                write_csv(actor.simulate_action(action, rng), path)
    new_actor = Actor.sample_random(rng)
    motions = [new_actor.simulate_action(action, rng) for action in _LONG_RECORDING_ACTIONS]
    long_motion, _ = join_motions(motions, 2, rng)
    write_csv(long_motion, directory / _LONG_RECORDING_NAME)
    return directory


def load_example(random_state: int = 0) -> tuple[Dataset, Recording]:
    """Write the example to a temporary directory, and read back its dataset and its long recording.

    Parameters
    ----------
    random_state : int
    """
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = write_example(temporary_directory, random_state=random_state)
        long_recording = read(directory / _LONG_RECORDING_NAME, name=_LONG_RECORDING_NAME)
        (directory / _LONG_RECORDING_NAME).unlink()  # or it would be reported as skipped
        data = load_user_dataset(directory)
    for recording in data.recordings:
        recording.name = Path(recording.name).relative_to(directory).as_posix()
    return copy.replace(data, name="example", simulated=True), long_recording
