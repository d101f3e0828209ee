"""The video datasets of Liu et al. Both leave one group out at a time."""

import re
from pathlib import Path

from actionbow.datasets.dataset import Dataset
from actionbow.datasets.named_files import find_named_files
from actionbow.recordings.video import Video

UT_INTERACTION_ACTIONS = ("shake hands", "hug", "kick", "point", "punch", "push")


def load_ut_interaction(name: str, directory: Path) -> Dataset:
    """Load one segmented set of UT-Interaction (Ryoo and Aggarwal, SDHA 2010), grouped by sequence.

    Parameters
    ----------
    name : str
        The name of the resulting dataset.
    directory : Path
    """
    matches = find_named_files(name, directory, r"\d+_(?P<sequence>\d+)_(?P<action>[0-5])\.avi", "0_1_4.avi")
    paths = sorted(matches, key=lambda path: (int(matches[path]["sequence"]), matches[path]["action"]))
    labels = [UT_INTERACTION_ACTIONS[int(matches[path]["action"])] for path in paths]
    sequences = [int(matches[path]["sequence"]) for path in paths]
    return Dataset(name, map(Video, paths), labels, sequences, grouping="Recordings are grouped by sequence.")


def load_rochester(directory: Path) -> Dataset:
    """Load the Rochester activities of daily living from `directory`, grouped by subject."""
    pattern = r"(?P<action>[a-z]+)S(?P<subject>\d+)R\d+\.(?:avi|mp4|mov|webm)"
    matches = find_named_files("rochester", directory, pattern, "answerPhoneS1R1.avi")
    actions = [match["action"] for match in matches.values()]
    # Spellings that differ in letter case get one label.
    labels_by_action = {action.lower(): re.sub(r"(?<=[a-z])(?=[A-Z])", " ", action).lower() for action in actions}
    labels = [labels_by_action[action.lower()] for action in actions]
    subjects = [int(match["subject"]) for match in matches.values()]
    return Dataset("rochester", map(Video, matches), labels, subjects)
