"""The up axis, the layouts and the validation of the body."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from keypoint_files import (
    LIMBS,
    PIXELS,
    UPRIGHT_PIXELS,
    add_confidence,
    assert_limbs,
    format_rows,
    make_table,
    make_trc_rows,
    make_vicon_rows,
    to_layout,
    to_z_up,
    write_c3d,
    write_openpose,
)

import actionbow as ab
from actionbow.recordings.joints import LIMB_JOINTS
from actionbow.recordings.layouts import LAYOUTS

LYING = np.stack([LIMBS[..., 0], LIMBS[..., 2] - LIMBS[..., 2].min() + 0.02, 3 - LIMBS[..., 1]], axis=2)
X_UP = LIMBS[..., [1, 0, 2]] * (1, -1, 1)


@pytest.fixture
def read_array(tmp_path):
    def write_and_read(values, **options):
        np.save(tmp_path / "take.npy", values)
        return ab.read(tmp_path / "take.npy", **{"fps": 30} | options)

    return write_and_read


@pytest.mark.parametrize("expected", [LIMBS, LYING, LYING * (-1, 1, -1)], ids=["standing", "lying", "lying reversed"])
def test_z_up_becomes_y_up_and_lying_stays_lying(read_table, expected):
    assert_limbs(read_table(make_table(expected), fps=30), expected)
    assert_limbs(read_table(make_table(to_z_up(expected)), fps=30), expected)


@given(top=st.floats(-0.2, 0.5), scale=st.sampled_from([1, 400]))
@settings(max_examples=20)
def test_a_head_near_zero_is_not_a_floor(read_table, top, scale):
    y_down = (LIMBS - LIMBS[0, 0]) * (1, -1, -1) * scale + np.array([2, top, 0]) * scale
    assert_limbs(read_table(make_table(y_down), fps=30), y_down * (1, -1, -1))


def test_jumping_beside_a_coordinate_plane_is_not_lying_on_it(read_table):
    jumping = np.repeat(LIMBS[:1] - (0, 0, LIMBS[0, :, 2].min() - 0.02), 30, axis=0)
    jumping[5:, :, 1] += 0.3
    assert_limbs(read_table(make_table(jumping), fps=30), jumping)
    arms = read_table(make_table(jumping[:, :7], LIMB_JOINTS[:7]), fps=30)
    np.testing.assert_allclose(arms.positions, jumping[:, :7])


def test_x_is_up_if_a_floor_shows_it(read_table):
    assert_limbs(read_table(make_table(X_UP), fps=30))
    floating = make_table(X_UP - (1.2, 0, 0))
    with pytest.raises(ValueError, match=r"which axis is up.*up= \(--up\) with x"):
        read_table(floating, fps=30)
    assert_limbs(read_table(floating, fps=30, up="x"), LIMBS - (0, 1.2, 0))


def test_a_horizontal_body_off_the_floor_needs_the_file_to_settle_the_axis(read_table, tmp_path):
    on_bench = (LYING + np.array([0, 0.6, 0])) * (-1, 1, -1)
    assert_limbs(ab.read(write_c3d(tmp_path / "a.c3d", on_bench, screen_up="+Y")), on_bench)
    assert_limbs(read_table(format_rows(make_vicon_rows(on_bench))), on_bench)
    with pytest.raises(ValueError, match="which axis is up"):
        read_table(format_rows(make_trc_rows(on_bench), "\t"), ".trc")


@pytest.mark.parametrize("layout", ["mediapipe", "kinect2"])
@pytest.mark.parametrize("convert", [np.copy, to_z_up])
def test_joint_names_do_not_force_an_axis(read_table, layout, convert):
    assert_limbs(read_table(make_table(convert(to_layout(layout, LIMBS)), LAYOUTS[layout]), fps=30))


def test_someone_lying_in_an_image_or_before_a_kinect_stays_lying(read_array):
    assert_limbs(read_array(to_layout("coco17", PIXELS[..., ::-1]), layout="coco17"), PIXELS[..., ::-1] * (1, -1))
    before_sensor = (LYING - (2, 1, 5)) * (-1, 1, -1)
    assert_limbs(read_array(to_layout("kinect2", before_sensor), layout="kinect2"), before_sensor)


@pytest.mark.parametrize("layout", sorted(LAYOUTS.keys() - {"hand", "movenet"}))
def test_layouts(read_array, layout):
    assert_limbs(read_array(to_layout(layout, LIMBS), layout=layout))


@pytest.mark.parametrize(("actual", "other"), [("h36m", "coco17"), ("coco17", "h36m"), ("kinect2", "body25")])
@pytest.mark.parametrize("limbs", [LIMBS, PIXELS], ids=["3D", "2D"])
def test_only_a_layout_that_gives_a_body_is_advised_or_accepted(read_array, actual, other, limbs):
    with pytest.raises(ValueError, match=rf"layout= \(--layout\) with {actual}") as error:
        read_array(to_layout(actual, limbs))
    assert other not in str(error.value)
    with pytest.raises(ValueError, match=f"but does with layout='{actual}'"):
        read_array(to_layout(actual, limbs), layout=other)


@pytest.mark.parametrize("layout", ["body25", "body25b"])
def test_the_model_of_openpose_follows_from_the_body(tmp_path, layout):
    assert_limbs(ab.read(write_openpose(tmp_path / "a", to_layout(layout, PIXELS)[:, None]), fps=30), UPRIGHT_PIXELS)


def test_movenet_has_y_first(read_array):
    values = add_confidence(to_layout("coco17", PIXELS / (1280, 720))[..., ::-1])[:, None, None]
    assert_limbs(read_array(values, layout="movenet", image_size=(1280, 720)), UPRIGHT_PIXELS)
    assert_limbs(read_array(values, layout="coco17", image_size=(1280, 720)), UPRIGHT_PIXELS)
    with pytest.raises(ValueError, match="layout='movenet'"):
        read_array(values, layout="coco17", image_size=(720, 720))


def test_hands_in_image_fractions(read_array):
    hands = np.random.default_rng(0).uniform(0.3, 0.5, (1, 42, 3)).repeat(5, axis=0) - (0, 0, 0.4)
    motion = read_array(hands.reshape(5, -1), layout="hand", image_size=(1280, 720))
    np.testing.assert_allclose(motion.joint("right_hand_wrist"), hands[:, 21] * (1280, -720, -1280))


def test_one_error_lists_every_missing_option(read_array):
    fractions = to_layout("coco17", PIXELS / (1280, 720))
    with pytest.raises(ValueError, match=r"layout=.*person=.*fps=.*image_size="):
        read_array(np.array([fractions, fractions + np.array([0.4, 0])]), fps=None)


def test_an_implausible_body_is_rejected_unless_validation_is_off(read_table):
    unequal = LIMBS.copy()
    unequal[:, [0, 1, 2, 6, 7, 8]] *= 2
    erratic = LIMBS * np.geomspace(0.3, 3, 30)[:, None, None]
    for positions, cause in ((unequal, "differ in length by 6"), (erratic, "bone lengths vary")):
        with pytest.raises(ValueError, match=f"{cause}.*validate=False"):
            read_table(make_table(positions), fps=30)
        assert_limbs(read_table(make_table(positions), fps=30, validate=False), positions)


def test_unknown_joint_names_can_be_mapped(read_table):
    names = [f"marker {letter}" for letter in "abcdefghijkl"]
    with pytest.raises(ValueError, match=r"marker a.*joints=\{"):
        read_table(make_table(names=names), fps=30).joint("left_wrist")
    assert_limbs(read_table(make_table(names=names), fps=30, joints=dict(zip(LIMB_JOINTS, names, strict=True))))
