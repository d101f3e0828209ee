"""The methods that are compared, and the data to which each applies."""

from actionbow.datasets.dataset import Dataset
from actionbow.models.base import Model
from actionbow.models.bow import BagOfWords
from actionbow.recordings.joints import BODY_JOINTS
from actionbow.recordings.video import Video
from actionbow.studies.liu2016.setups import make_setups

OURS, PLAIN, SEQUENTIAL = "ActionClassifier", "Plain (paper 1)", "Sequential (paper 2)"
# Manousaki et al.'s best setting.
PLAIN_FEATURE, PLAIN_WORD_COUNT, PLAIN_CLASSIFIER = "joint_angles", 75, "svm"


def is_video(data: Dataset) -> bool:
    """Whether the recordings are videos."""
    return isinstance(data.recordings[0], Video)


def has_standard_3d_bodies(data: Dataset) -> bool:
    """Whether each recording is one person in 3D with the joints that the papers' skeleton features need."""
    return not is_video(data) and all(
        motion.dimensions == 3 and motion.columns.keys() >= set(BODY_JOINTS) for motion in data.recordings
    )


def make_paper_models(data: Dataset) -> dict[str, Model]:
    """Create each paper's best model for this kind of recording. The result is empty if neither applies."""
    if is_video(data):
        (setup,) = make_setups([data], ["cuboid_gradient"])
        return {PLAIN: BagOfWords(setup.feature, setup.n_words, "svm", metric="chi2"), SEQUENTIAL: setup.make_model()}
    if has_standard_3d_bodies(data):
        (setup,) = make_setups([data], [PLAIN_FEATURE])
        return {PLAIN: BagOfWords(PLAIN_FEATURE, PLAIN_WORD_COUNT, PLAIN_CLASSIFIER), SEQUENTIAL: setup.make_model()}
    return {}
