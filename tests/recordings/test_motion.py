import numpy as np
import pytest
from builders import T_POSE, make_static_motion

import actionbow as ab
from actionbow.recordings.joints import find_standard_joints
from actionbow.recordings.layouts import LAYOUTS


@pytest.mark.parametrize(
    "names",
    [
        "left_shoulder left_elbow left_wrist left_hip left_knee left_ankle",
        "LEFT_SHOULDER LEFT_ELBOW LEFT_WRIST LEFT_HIP LEFT_KNEE LEFT_ANKLE LEFT_FOOT_INDEX",
        "ShoulderLeft ElbowLeft WristLeft HipLeft KneeLeft AnkleLeft HandLeft FootLeft",
        "LShoulder LElbow LWrist LHip LKnee LAnkle LThigh",
        "x:LeftArm x:LeftForeArm x:LeftHand x:LeftUpLeg x:LeftLeg x:LeftFoot x:LeftShoulder",
        "lhumerus lradius lwrist lfemur ltibia lfoot lclavicle lhipjoint lhand",
        "upper_arm.L forearm.L hand.L thigh.L shin.L foot.L shoulder.L",
        "Bip01_L_UpperArm Bip01_L_Forearm Bip01_L_Hand Bip01_L_Thigh Bip01_L_Calf Bip01_L_Foot",
        "lShldr lForeArm lHand lThigh lShin lFoot lCollar lButtock",
        "LeftArm LeftForeArm LeftHand LeftLeg LeftShin LeftFoot",
        "leftupperarm leftlowerarm lefthand leftupperleg leftlowerleg leftfoot",
        "L.Acromium L.Elbow L.Wrist.Lat L.ASIS L.Knee.Lat L.Ankle.Lat L.Bicep L.Wrist.Med L.Thigh.Upper L.Knee.Med",
        "LACR LLEL LFAradius LASI LLFC LLMAL LMEL LMFC LMMAL",
        "LSJC LEJC LWJC LHJC LKJC LAJC LACR LASI LLFC",
        "Ann:LUArm Ann:LFArm Ann:LHand Ann:LThigh Ann:LShin Ann:LFoot Ann:LShoulder",
        "L_SAJ L_HLE L_RSP L_IAS L_FLE L_FAL LARM_elb",
    ],
)
def test_joint_names_are_recognised(names):
    found = find_standard_joints(tuple(names.split()))
    joints = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
    assert found == {f"left_{joint}": (column,) for column, joint in enumerate(joints)}


def test_pelvis_and_neck_are_derived():
    names = [name for name in T_POSE if "_" in name]
    motion = ab.Motion([[T_POSE[name] for name in names]], names, 30)
    assert motion.joint("pelvis").tolist() == [[0, 1, 0]]
    assert motion.joint("neck").tolist() == [[0, 1.5, 0]]
    with pytest.raises(ValueError, match=r"lacks the joint.* head"):
        motion.joint("head")


def test_short_gaps_are_interpolated_and_unobserved_joints_dropped():
    positions = np.arange(5.0)[:, None, None] * np.ones((5, 2, 3))
    positions[1:3, 0, 0] = positions[:, 1] = np.nan
    motion = ab.Motion(positions, ["head", "neck"], 30)
    assert motion.joints == ["head"]
    assert motion.joint("head")[:, 0].tolist() == [0, 1, 2, 3, 4]
    assert np.isnan(positions[1, 0, 0])


@pytest.mark.parametrize(
    ("positions", "joints", "fps", "cause"),
    [
        (np.zeros((3, 2)), "ab", 30, "shape"),
        (np.zeros((0, 2, 3)), "ab", 30, "no frames"),
        (np.zeros((3, 2, 3)), "abc", 30, "3 are named"),
        (np.zeros((3, 2, 3)), "aa", 30, "more than once"),
        (np.zeros((3, 2, 3)), "ab", 0, "fps"),
        (np.full((3, 2, 3), np.inf), "ab", 30, "infinite"),
        (np.full((3, 2, 3), np.nan), "ab", 30, "missing"),
    ],
)
def test_bad_arrays_are_rejected(positions, joints, fps, cause):
    with pytest.raises(ValueError, match=cause):
        ab.Motion(positions, joints, fps)


def test_resampling_keeps_a_steady_speed():
    motion = ab.Motion(np.arange(101.0)[:, None, None] * np.ones((1, 1, 3)) / 50, ["head"], 50).resampled(30)
    np.testing.assert_allclose(motion.joint("head")[:, 0], np.arange(61) / 30)


def test_a_quarter_turn_takes_the_left_hand_backwards():
    np.testing.assert_allclose(make_static_motion().turned(90).joint("left_wrist")[0], (0, 1.5, -0.8), atol=1e-12)


def make_line(frame_count=90, **options):
    """One joint whose coordinates are the frame's index."""
    return ab.Motion(np.arange(float(frame_count))[:, None, None] * np.ones((1, 1, 3)), ["head"], 30, **options)


@pytest.mark.parametrize("first", [0, 30, 74])
def test_a_gap_over_half_a_second_stays_missing(first):
    for gap_length, missing_count in ((15, 0), (16, 16)):
        positions = make_line(first + gap_length if first == 74 else 90).positions
        positions[first : first + gap_length, 0, 1] = np.nan
        motion = ab.Motion(positions, ["head"], 30)
        assert np.isnan(motion.positions).sum() == 3 * missing_count


def test_resampling_neither_fills_nor_widens_a_gap():
    positions = make_line().positions
    positions[31:60] = np.nan
    track = ab.Motion(positions, ["head"], 30).resampled(15).joint("head")[:, 0]
    assert np.flatnonzero(np.isnan(track)).tolist() == list(range(16, 30))


def test_intervals_are_on_the_recordings_clock():
    interval = make_line(start_time=10).between(11, 12)
    assert (interval.start_time, len(interval), interval.positions[0, 0, 0]) == (11, 30, 30)
    assert interval.resampled(60).turned(10).start_time == 11
    assert interval.between(11.5, np.inf).positions[0, 0, 0] == 45
    assert make_line(start_time=0.03).between(0, 1).start_time == 0.03
    for start, end in ((0, 2), (0, 12), (12, 11), (11, 20), (np.nan, 12)):
        with pytest.raises(ValueError, match=r"outside the recording \(start_time=10.00"):
            make_line(start_time=10).between(start, end)


def test_people_are_not_mixed():
    one = make_static_motion()
    names = [f"person{number}/{joint}" for number in (1, 2) for joint in one.joints]
    pair = ab.Motion(np.concatenate([one.positions, one.positions + 5], axis=1), names, 30)
    with pytest.raises(ValueError, match="holds 2 people"):
        pair.joint("left_wrist")
    np.testing.assert_allclose(pair.split_people()["person2"].joint("left_wrist")[0], (5.8, 6.5, 5))
    assert one.split_people() == {"": one}


def test_hand_and_face_points_are_not_body_joints():
    assert find_standard_joints(("left_hand_wrist", "RightHandWrist", "face_nose", "left_hand_0")) == {}
    assert find_standard_joints(LAYOUTS["holistic"]) == find_standard_joints(LAYOUTS["mediapipe"])
