import numpy as np
import pybvh
import pytest
from builders import T_POSE, make_bvh_text, make_standing_frames
from hypothesis import given
from hypothesis import strategies as st

import actionbow as ab
from actionbow.recordings.joints import BODY_JOINTS, LIMBS

RANDOM_FRAMES = np.random.default_rng(0).uniform(-25, 25, (6, 57))
CLEAN = make_bvh_text(RANDOM_FRAMES)


@pytest.fixture(scope="module")
def read_text(tmp_path_factory):
    path = tmp_path_factory.mktemp("bvh") / "take.bvh"

    def read(text, **options):
        path.write_bytes(text.encode())
        return ab.read(path, **options)

    read.path = path
    return read


def assert_t_pose(motion):
    np.testing.assert_allclose(motion.select(list(T_POSE))[0], list(T_POSE.values()), atol=1e-9)


def test_a_bent_elbow_in_closed_form(read_text):
    frames = make_standing_frames()
    frames[:, 3 + 3 * 6] = 90  # the left forearm, about z
    motion = read_text(make_bvh_text(frames))
    np.testing.assert_allclose(motion.joint("left_wrist")[0], (0.5, 1.8, 0), atol=1e-9)
    assert motion.fps == 25
    assert motion.rotations[0, motion.joints.index("LeftForeArm")].tolist() == [0, 0, 90]


def test_positions_match_pybvh(read_text):
    actual = read_text(CLEAN)
    np.testing.assert_allclose(actual.positions, pybvh.read_bvh_file(read_text.path).joint_positions(), atol=1e-9)


@pytest.mark.parametrize(
    "rig",
    [
        {"names": ("Collar", "Shoulder", "Elbow", "Wrist", "Hip", "Knee", "Ankle")},
        {"names": ("Shoulder", "Arm", "Elbow", "Wrist", "Leg", "Knee", "Ankle")},
        {"pattern": "rig one:Bip01 {side} {name}", "sides": ("L", "R")},
        {"names": ("Clavicula", "Brazo", "Antebrazo", "Mano", "Muslo", "Pierna", "Pie"), "pattern": "{name}.{side}"},
    ],
)
def test_standard_joints_are_found_in_other_rigs(read_text, rig):
    assert_t_pose(read_text(make_bvh_text(make_standing_frames(), **rig)))


def test_z_up_is_turned_but_a_lying_person_is_not(read_text):
    assert_t_pose(read_text(make_bvh_text(make_standing_frames(root=(0, 0, 1)), z_up=True)))
    lying = make_standing_frames(root=(0, 0.1, 1))
    lying[:, 4] = 90
    motion = read_text(make_bvh_text(lying))
    np.testing.assert_allclose((motion.joint("neck") - motion.joint("pelvis"))[0], (0, 0, 0.5), atol=1e-9)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace(".", ","),
        lambda text: text.replace("\n{", " {").replace(" ", "\t"),
        lambda text: text.replace("Frames: 6", "Frames: 7").rstrip(),
        lambda text: text.replace("Frames: 6", "Frames: 5"),
        str.upper,
        str.lower,
    ],
)
def test_other_spellings_give_the_same_result(read_text, change):
    np.testing.assert_array_equal(read_text(change(CLEAN)).positions, read_text(CLEAN).positions)


def test_fps_overrides_the_rate_and_keeps_the_frames(read_text):
    motion = read_text(CLEAN.replace("Time: 0.04", "Time: 0"), fps=100)
    assert (motion.fps, len(motion)) == (100, 6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("frame,x,y\n1,2,3", "not a BVH"),
        (CLEAN[:500], "truncated"),
        (CLEAN[:-100], "frame 6 has"),
        (CLEAN.replace("Frames: 6", "Frames: 9999999999"), "declares 9999999999 frames but holds 6"),
        (CLEAN.replace("Time: 0.04", "Time: 0"), "Frame Time"),
        (CLEAN.replace("}", "", 1), "braces"),
        (CLEAN.replace("CHANNELS 3", "CHANNELS 4", 1), "CHANNELS"),
        (CLEAN.rsplit(" ", 1)[0] + " nan\n", "not a finite number"),
    ],
    ids=range(9),
)
def test_bad_files_name_the_file_and_the_cause(read_text, text, cause):
    with pytest.raises(ValueError, match=rf"take\.bvh: .*{cause}"):
        read_text(text)


@given(st.integers(0, len(CLEAN)), st.integers(0, 200), st.sampled_from(["", "{", "}", "\n", "JOINT a\n", "-", "\0"]))
def test_a_damaged_file_gives_a_motion_or_an_error_that_names_it(read_text, start, length, insert):
    try:
        motion = read_text(CLEAN[:start] + insert + CLEAN[start + length :])
    except ValueError as error:
        assert "take.bvh" in str(error)
    else:
        assert np.isfinite(motion.positions).all()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_real_exporters(real_path):
    paths = sorted(real_path("bvh-exporters").glob("*.bvh"))
    assert len(paths) == 11
    for path in paths:
        motion = ab.read(path)
        assert set(BODY_JOINTS) <= motion.columns.keys()
        assert (motion.joint("neck") - motion.joint("pelvis")).mean(axis=0).argmax() == 1, path.name
        for limb in LIMBS:
            upper, lower = np.linalg.norm(np.diff(motion.select(limb)[0], axis=0), axis=1)
            assert 0.65 < upper / lower < 1.6, (path.name, limb)
        if "bandai" not in path.name:  # pybvh refuses joints with six channels
            reference = pybvh.read_bvh_file(path).joint_positions()
            z_up = "zup" in path.name or "mixed_orders" in path.name
            expected = reference[..., [0, 2, 1]] * (1, 1, -1) if z_up else reference
            np.testing.assert_allclose(motion.positions, expected, atol=1e-6, err_msg=path.name)


def test_two_skeletons(read_text):
    hierarchy = CLEAN[len("HIERARCHY\n") : CLEAN.index("MOTION")]
    frames = np.hstack([make_standing_frames(), make_standing_frames(root=(2, 1, 0))])
    text = make_bvh_text(frames).replace("MOTION", hierarchy.replace("ROOT Hips", "ROOT Pelvis") + "MOTION")
    with pytest.raises(ValueError, match=r"several people \(2\).* Hips, Pelvis"):
        read_text(text)
    first, second = read_text(text, person="all").split_people().values()
    assert_t_pose(first)
    np.testing.assert_allclose(second.select(BODY_JOINTS), read_text(text, person="Pelvis").select(BODY_JOINTS))
