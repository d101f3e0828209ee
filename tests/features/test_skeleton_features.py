import re

import numpy as np
import pytest
from builders import make_bvh_text, make_standing_frames, make_static_motion
from scipy.spatial.transform import Rotation

import actionbow as ab
from actionbow.features.body import body_height
from actionbow.features.catalogue import SKELETON_FEATURES, make_feature
from actionbow.features.skeleton.euler_angles import EulerAngles, compute_shortest_rotations, compute_zxy_angles
from actionbow.features.skeleton.mbh import MotionBoundaryHistograms, compute_orientation_votes


def describe_first_frame(name, motion):
    feature = make_feature(name)
    return dict(zip(feature.columns, feature.describe(motion).vectors[0], strict=True))


def test_dimensions(simulated):
    shapes = [make_feature(name).describe(simulated.recordings[0]).vectors.shape[1] for name in SKELETON_FEATURES]
    assert shapes == [64, 48, 11, 240]


def test_joint_angles_in_closed_form():
    row = describe_first_frame("joint_angles", make_static_motion(left_wrist=(0.5, 1.8, 0)).turned(90))
    expected = {"left upper arm, body x": 0, "left upper arm, world z": 180, "left forearm, world y": 0}
    expected |= {"left elbow bend": 90, "right elbow bend": 0, "left thigh, body y": 180, "trunk, world x": 90}
    assert {name: np.degrees(row[name]) for name in expected} == pytest.approx(expected, abs=1e-3)


def test_distances_in_closed_form():
    height = (0.9 + 0.5) / 0.8
    row = describe_first_frame("joint_distances", make_static_motion())
    assert row["left wrist to right wrist"] == pytest.approx(1.6 / height)
    assert row["pelvis to floor"] == pytest.approx(0.9 / height)
    legs_forward = {"left_knee": (0.1, 1, 0.45), "left_ankle": (0.1, 0.55, 0.45)}
    seated = describe_first_frame("joint_distances", make_static_motion(**legs_forward))
    assert seated["left wrist to right wrist"] == pytest.approx(1.6 / height)


def test_derived_euler_angles_in_closed_form():
    row = describe_first_frame("euler_angles", make_static_motion())
    turned = {name: round(float(np.degrees(value))) for name, value in row.items() if abs(value) > 1e-4}
    assert turned == {"left shoulder, z": 90, "left wrist, z": 90, "right shoulder, z": -90, "right wrist, z": -90}


def test_rotations_match_scipy():
    rotations = Rotation.random(20, rng=0)
    np.testing.assert_allclose(compute_zxy_angles(rotations.as_matrix()), rotations.as_euler("ZXY")[:, [1, 2, 0]])
    start, end = np.array([0.0, -1, 0]), np.array([0.6, 0, 0.8])
    np.testing.assert_allclose(
        compute_shortest_rotations(start, end), Rotation.align_vectors(end, start)[0].as_matrix(), atol=1e-8
    )


def test_a_fitted_euler_feature_keeps_to_one_kind(tmp_path):
    frames = make_standing_frames()
    frames[:, 5] = 170
    (tmp_path / "a.bvh").write_text(make_bvh_text(frames))
    rigged = ab.read(tmp_path / "a.bvh")
    recorded = EulerAngles().fit([rigged])
    assert np.degrees(recorded.describe(rigged).vectors[0, :3]) == pytest.approx([0, 170, 0])
    with pytest.raises(ValueError, match="recorded rotations"):
        recorded.describe(make_static_motion())
    derived = EulerAngles().fit([rigged, make_static_motion()])
    assert np.count_nonzero(derived.describe(rigged).vectors[0].round(3)) == 5


def test_mbh_votes_in_closed_form():
    votes = compute_orientation_votes(np.array([3.0, 4.0, -1.0]))
    assert np.argwhere(votes).tolist() == [[0, 1], [1, 7], [2, 2]]
    assert votes.sum(axis=1) == pytest.approx([5, 17**0.5, 10**0.5])
    assert not MotionBoundaryHistograms().describe(make_static_motion()).vectors.any()
    assert len(MotionBoundaryHistograms(window=None).describe(make_static_motion()).times) == 1


@pytest.mark.parametrize("name", SKELETON_FEATURES)
def test_units_position_and_rate_do_not_matter(simulated, name):
    motion = simulated.get_example("throwing", 2)
    other = ab.Motion(motion.positions * 1000 + (4e4, -900, 77), motion.joints, 30).resampled(480)
    feature = make_feature(name)
    np.testing.assert_allclose(feature.describe(other).vectors, feature.describe(motion).vectors, atol=1e-4)


@pytest.mark.parametrize("name", SKELETON_FEATURES)
def test_unusable_recordings_are_rejected(name):
    pose, feature = make_static_motion(), make_feature(name)
    with pytest.raises(ValueError, match=r"take 3: lacks.*right_ankle"):
        feature.describe(ab.Motion(pose.positions[:, :-1], pose.joints[:-1], 30, name="take 3"))
    with pytest.raises(ValueError, match="needs 3D"):
        feature.describe(ab.Motion(pose.positions[..., :2], pose.joints, 30))
    with pytest.raises(ValueError, match="same position"):
        feature.describe(pose.with_positions(0 * pose.positions))


@pytest.mark.parametrize("name", SKELETON_FEATURES)
def test_a_long_gap_drops_only_its_frames(simulated, name):
    motion = simulated.get_example("waving right hand", 2).resampled(30)
    positions = motion.positions.copy()
    positions[20:45] = np.nan
    complete, actual = (make_feature(name).describe(version) for version in (motion, motion.with_positions(positions)))
    assert np.rint(30 * actual.times).tolist() == [*range(20), *range(45, len(motion))]
    np.testing.assert_allclose(actual.vectors[:10], complete.vectors[:10], atol=0.02)
    with pytest.raises(ValueError, match=re.escape(motion.name)):
        make_feature(name).describe(motion.with_positions(np.nan * positions))


def test_body_height_needs_each_bone_in_some_frame_only():
    motion = make_static_motion()
    positions = motion.positions.copy()
    positions[:5, motion.joints.index("left_knee")] = positions[5:, motion.joints.index("right_knee")] = np.nan
    assert body_height(motion.with_positions(positions)) == pytest.approx((0.9 + 0.5) / 0.8)
