"""The features by name."""

from typing import Any

from sklearn.base import clone

from actionbow.features.base import Feature
lazy from actionbow.features.keypoints.body_parts import BodyParts
lazy from actionbow.features.skeleton.euler_angles import EulerAngles
lazy from actionbow.features.skeleton.joint_angles import JointAngles
lazy from actionbow.features.skeleton.joint_distances import JointDistances
lazy from actionbow.features.skeleton.mbh import MotionBoundaryHistograms
lazy from actionbow.features.video.cuboid_gradient import CuboidGradient
lazy from actionbow.features.video.flow import FlowHistograms
lazy from actionbow.features.video.sift3d import Sift3D

# The features of Manousaki et al.
SKELETON_FEATURES = ("joint_angles", "euler_angles", "joint_distances", "mbh")
# Each module is imported on first use, so that a skeleton model does not load OpenCV.
FEATURES = {
    "joint_angles": lambda: JointAngles,
    "euler_angles": lambda: EulerAngles,
    "joint_distances": lambda: JointDistances,
    "mbh": lambda: MotionBoundaryHistograms,
    "body_parts": lambda: BodyParts,
    "cuboid_gradient": lambda: CuboidGradient,
    "sift3d": lambda: Sift3D,
    "flow_histograms": lambda: FlowHistograms,
}


def make_feature(feature: str | Feature, **parameters: Any) -> Feature:
    """Create an unfitted transformer from recordings to descriptors.

    Parameters
    ----------
    feature : str or Feature
        An instance to clone, or a name: `joint_angles`, `euler_angles`, `joint_distances` or `mbh` for 3D skeletons;
        `body_parts` for any keypoints; `cuboid_gradient`, `sift3d` or `flow_histograms` for video.
    **parameters
        Parameters of the feature's class.

    Returns
    -------
    Feature
    """
    if isinstance(feature, Feature):
        return clone(feature).set_params(**parameters)
    if not isinstance(feature, str) or feature not in FEATURES:
        raise ValueError(f"features={feature!r} is not a Feature instance or one of {', '.join(FEATURES)}")
    feature_class = FEATURES[feature]()
    return feature_class(**parameters)
