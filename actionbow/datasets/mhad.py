"""Berkeley MHAD (Ofli et al., WACV 2013): 12 subjects, 11 actions, 5 repetitions."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

from actionbow._utils.progress import track_progress
from actionbow.datasets.dataset import Dataset
from actionbow.datasets.named_files import find_named_files
from actionbow.io.matlab import read_matlab_array
from actionbow.io.read import read
from actionbow.recordings.motion import Motion

ACTIONS = (
    "jumping in place",
    "jumping jacks",
    "bending",
    "punching",
    "waving two hands",
    "waving right hand",
    "clapping",
    "throwing",
    "sit down and stand up",
    "sit down",
    "stand up",
)
TEST_SUBJECTS = (7, 8, 9, 10, 11, 12)
_JOINTS = (
    "pelvis",
    *(f"{side}_{joint}" for side in ("left", "right") for joint in ("hip", "knee", "ankle", "toe")),
    "neck",
    *(f"{side}_{joint}" for side in ("left", "right") for joint in ("shoulder", "elbow", "wrist")),
)
_FPS = 30


def load_positions(directory: Path) -> Dataset:
    """Load the 659 recordings in `directory`, as 16 joint positions at about 30 Hz."""
    return _load_recordings("berkeley-mhad", directory, "K1_mocap_S01_A01_R01.mat", _read_positions)


def load_bvh(directory: Path) -> Dataset:
    """Load the original BVH files in `directory`, except the T-poses, resampled to 30 Hz to save memory."""
    return _load_recordings("berkeley-mhad-bvh", directory, "skl_s01_a01_r01.bvh", _read_bvh)


def _read_positions(path: Path) -> Motion:
    return Motion(read_matlab_array(path), _JOINTS, _FPS, name=path.name)


def _read_bvh(path: Path) -> Motion:
    return cast("Motion", read(path)).resampled(_FPS)


def _load_recordings(name: str, directory: Path, example_file: str, read_motion: Callable[[Path], Motion]) -> Dataset:
    pattern = rf"(?:k1_mocap|skl)_s(?P<subject>\d+)_a(?P<action>0[1-9]|1[01])_r\d+\{Path(example_file).suffix}"
    matches = find_named_files(name, directory, pattern, example_file)
    motions = [read_motion(path) for path in track_progress(matches, f"Reading {name}")]
    labels = [ACTIONS[int(match["action"]) - 1] for match in matches.values()]
    subjects = [int(match["subject"]) for match in matches.values()]
    return Dataset(name, motions, labels, subjects, TEST_SUBJECTS)
