"""The variants that notebook 05 compares, and the rows of the papers' models in notebook 06."""

import pandas as pd

from actionbow.datasets.dataset import Dataset
from actionbow.features.skeleton.joint_angles import JointAngles
from actionbow.recordings.video import Video
from actionbow.studies.liu2016.setups import VIDEO_FEATURES, make_setups
from actionbow.studies.liu2016.variants import PlainVariant, SequentialVariant, Variant, evaluate_variants

PLAIN, PLAIN_SVM, SEQUENTIAL = "plain, 1-NN", "plain, SVM", "sequential"

MAIN_VARIANTS: dict[str, Variant] = {
    PLAIN: PlainVariant("knn"),
    PLAIN_SVM: PlainVariant("svm"),
    SEQUENTIAL: SequentialVariant(),
}
READINGS: dict[str, Variant] = {
    "clips may end inside a frame": SequentialVariant({"whole_frames": False}),
    "Nc = 50, Ns = 32": SequentialVariant({"n_clips": 50, "n_subactions": 32}),
    "empty sub-actions repeat the last": SequentialVariant({"fill": True}),
    "weights learnt leaving out a group": SequentialVariant({"leave_group_out": True}),
    "one salience per section": SequentialVariant({"salience": "section"}),
}
ABLATIONS: dict[str, Variant] = {
    "no weights": SequentialVariant({"weighted": False}),
    "no salience": SequentialVariant({"salience": "none"}),
    "neither: one section, one vote": SequentialVariant({"weighted": False, "salience": "none"}),
    "equal-time cuts": SequentialVariant({"adaptive": False}),
}
CONTROLS: dict[str, Variant] = {
    "plain, shuffled labels": PlainVariant(shuffle_labels=True),
    "sequential, shuffled labels": SequentialVariant(shuffle_labels=True),
    "leak": SequentialVariant(leak=True),
    "leak, shuffled labels": SequentialVariant(shuffle_labels=True, leak=True),
}


def choose_features(dataset: Dataset) -> list[str]:
    """Choose the paper's two descriptors for video, joint angles for 3D bodies, and else the feature of any keypoints.

    Parameters
    ----------
    dataset : Dataset
    """
    if isinstance(dataset.recordings[0], Video):
        return list(VIDEO_FEATURES)
    has_3d_bodies = all(
        motion.dimensions == 3 and set(JointAngles.joints) <= motion.columns.keys() for motion in dataset.recordings
    )
    return [JointAngles.name if has_3d_bodies else "body_parts"]


def evaluate_paper_models(dataset: Dataset, runs: int = 10, seed: int = 0) -> pd.DataFrame:
    """Run the main comparison of notebook 05 on one dataset. Both notebooks read the same cache entries.

    Parameters
    ----------
    dataset : Dataset
        Its features are those of `choose_features`.
    runs, seed : int
        See `Setup`.

    Returns
    -------
    DataFrame
        That of `evaluate_variants`, for `MAIN_VARIANTS`.
    """
    return evaluate_variants(make_setups([dataset], choose_features(dataset), runs, seed), MAIN_VARIANTS)
