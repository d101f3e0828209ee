"""The formats that are not tables, damaged files of every format, and real exports."""

import json
import pickle

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from keypoint_files import (
    LIMBS,
    PIXELS,
    TIMES,
    UPRIGHT_PIXELS,
    add_confidence,
    assert_limbs,
    format_ntu,
    format_rows,
    make_alphapose_results,
    make_mmpose_frames,
    make_motive_rows,
    make_table,
    make_trc_rows,
    make_vicon_rows,
    to_layout,
    to_z_up,
    write_c3d,
    write_openpose,
)

import actionbow as ab
from actionbow.io.read import is_frame_directory
from actionbow.recordings.joints import LIMB_JOINTS

KINECT = to_layout("kinect2", LIMBS)
COCO = to_layout("coco17", PIXELS)
PREFIXES = st.sampled_from(["", "\ufeff"])
ENDINGS = st.sampled_from(["\n", "\r\n"])


@given(prefix=PREFIXES, ending=ENDINGS, decimal=st.sampled_from(".,"), empty_frame=st.integers(1, 28))
@settings(max_examples=15)
def test_ntu(read_table, prefix, ending, decimal, empty_frame):
    text = format_ntu([[] if frame == empty_frame else [pose] for frame, pose in enumerate(KINECT)])
    expected = LIMBS.copy()
    expected[empty_frame] = LIMBS[[empty_frame - 1, empty_frame + 1]].mean(axis=0)
    assert_limbs(read_table(prefix + text.replace("\n", ending).replace(".", decimal), ".skeleton"), expected)


def test_ntu_with_two_people(read_table):
    text = format_ntu([[pose, pose + 1][:: 1 - 2 * (frame % 3 == 2)] for frame, pose in enumerate(KINECT)])
    assert_limbs(read_table(text, ".skeleton", person="all").split_people()["person2"], LIMBS + 1)
    with pytest.raises(ValueError, match="truncated"):
        read_table(text[:-500], ".skeleton")


@pytest.mark.parametrize("make_document", [make_alphapose_results, make_mmpose_frames])
@given(prefix=PREFIXES, ending=ENDINGS, layout=st.sampled_from(["coco17", "halpe26", "h36m"]), seed=st.integers(0, 9))
@settings(max_examples=12)
def test_alphapose_and_mmpose(read_table, make_document, prefix, ending, layout, seed):
    document = np.random.default_rng(seed).permutation(make_document(to_layout(layout, PIXELS))).tolist()
    text = prefix + json.dumps(document, indent=1).replace("\n", ending)
    assert_limbs(read_table(text, ".json", fps=30), UPRIGHT_PIXELS)


def test_mmpose_with_names(read_table):
    names = {"keypoint_id2name": dict(enumerate(LIMB_JOINTS))}
    text = json.dumps({"meta_info": names, "instance_info": make_mmpose_frames(PIXELS)})
    assert_limbs(read_table(text, ".json", fps=30), UPRIGHT_PIXELS)


def test_openpose_with_hands(tmp_path):
    hands = {"hand_left_keypoints_2d": [400, 300, 0.8] * 21, "hand_right_keypoints_2d": [0, 0, 0] * 21}
    motion = ab.read(write_openpose(tmp_path / "a", to_layout("body25", PIXELS)[:, None], **hands), fps=30)
    assert_limbs(motion, UPRIGHT_PIXELS)
    assert motion.joint("left_hand_thumb_tip")[0].tolist() == [400, -300]
    assert "right_hand_wrist" not in motion.joints


def test_a_directory_of_holistic_frames(tmp_path):
    body = to_layout("mediapipe", np.dstack([PIXELS / (1280, 720), np.full((30, 12), 0.01)]))
    for frame, pose in enumerate(add_confidence(body)):
        np.save(tmp_path / f"{frame}.npy", np.r_[pose.ravel(), np.full(468 * 3, 0.2), np.zeros(63), np.full(63, 0.5)])
    assert is_frame_directory(tmp_path)
    motion = ab.read(tmp_path, fps=30, layout="holistic", image_size=(1280, 720))
    assert_limbs(motion, np.dstack([UPRIGHT_PIXELS, np.full((30, 12), -12.8)]))
    assert len(motion.joints) == 33 + 468 + 21
    assert motion.joint("right_hand_wrist")[0].tolist() == [640, -360, -640]
    with pytest.raises(ValueError, match=r"with holistic\..*fps=.*image_size="):
        ab.read(tmp_path)


def test_a_directory_of_numbered_takes_is_not_one_recording(tmp_path):
    for take in range(3):
        np.save(tmp_path / f"{take}.npy", COCO.reshape(30, -1))
    assert not is_frame_directory(tmp_path)


def test_c3d_with_plug_in_gait_markers(tmp_path):
    points = 1000 * to_z_up(LIMBS)
    points[0, 2] = np.nan
    expected = 1000 * LIMBS
    expected[0, 2] = expected[1, 2]
    path = write_c3d(tmp_path / "take.c3d", points)
    assert_limbs(ab.read(path), expected, atol=0.01)
    path.write_bytes(path.read_bytes()[:-3000])
    with pytest.raises(ValueError, match=r"take\.c3d: .*truncated"):
        ab.read(path)


def test_c3d_whose_frame_count_overflows_the_header(tmp_path, monkeypatch):
    monkeypatch.setattr("actionbow.io.c3d_file._MAX_HEADER_FRAME", 8)
    path = write_c3d(tmp_path / "take.c3d", to_z_up(LIMBS[:8]))
    further_frames = np.dstack([to_z_up(LIMBS[8:]), np.zeros((22, 12))]).astype("<f4")
    path.write_bytes(path.read_bytes() + further_frames.tobytes() + bytes(384))
    assert_limbs(ab.read(path))


def test_npz_with_names_and_times(tmp_path):
    np.savez(tmp_path / "a.npz", positions=LIMBS, joints=LIMB_JOINTS, fps=30)
    np.savez(tmp_path / "b.npz", keypoints=PIXELS, scores=np.ones((30, 12)), names=LIMB_JOINTS, times=TIMES)
    assert_limbs(ab.read(tmp_path / "a.npz"))
    assert_limbs(ab.read(tmp_path / "b.npz"), UPRIGHT_PIXELS)


@pytest.mark.parametrize(
    "values",
    [
        KINECT.transpose(1, 2, 0),
        KINECT.transpose(2, 0, 1)[..., None],
        np.stack([KINECT, 0 * KINECT]).transpose(3, 1, 2, 0),
        np.stack([KINECT, KINECT + 2]).transpose(3, 1, 2, 0),
        np.stack([KINECT, KINECT + 2], axis=1),
        np.stack([KINECT, KINECT + 2]),
    ],
)
def test_axes_in_other_orders(tmp_path, values):
    np.save(tmp_path / "a.npy", values)
    assert_limbs(ab.read(tmp_path / "a.npy", fps=30, layout="kinect2", person=0))


@pytest.mark.parametrize("person_count", [2, 3])
def test_people_in_2d_are_not_taken_for_coordinates(tmp_path, person_count):
    np.save(tmp_path / "a.npy", [COCO + np.array([400 * index, 0]) for index in range(person_count)])
    assert_limbs(ab.read(tmp_path / "a.npy", fps=30, layout="coco17", person=0), UPRIGHT_PIXELS)


def test_pickles_and_false_sizes_are_rejected(tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}]))
    (tmp_path / "pickle.npy").write_bytes(pickle.dumps([1]))
    with (tmp_path / "huge.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**11, 17, 3)})
    for name, cause in {"objects.npy": "pickled", "pickle.npy": "not a NumPy", "huge.npy": "truncated"}.items():
        with pytest.raises(ValueError, match=f"^upload: .*{cause}"):
            ab.read(tmp_path / name, fps=30, name="upload")


@pytest.fixture(scope="module")
def sample_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("samples")
    long_rows = [
        [time, joint, *position]
        for time, pose in zip(TIMES[:3], LIMBS, strict=False)
        for joint, position in zip(LIMB_JOINTS, pose, strict=True)
    ]
    texts = {
        "wide.csv": make_table(LIMBS[:4], time=TIMES[:4], person=1, label="throw").to_csv(index=False),
        "long.tsv": format_rows([["time", "joint", *"xyz"], *long_rows], "\t"),
        "flat.txt": format_rows(np.c_[range(3), COCO[:3].reshape(3, -1)].tolist(), " "),
        "a.trc": format_rows(make_trc_rows(LIMBS[:3]), "\t"),
        "vicon.csv": format_rows(make_vicon_rows(LIMBS[:3])),
        "motive.csv": format_rows(make_motive_rows(LIMBS[:3])),
        "a.skeleton": format_ntu(KINECT[:2, None]),
        "alphapose.json": json.dumps(make_alphapose_results(COCO[:2])),
        "mmpose.json": json.dumps(make_mmpose_frames(COCO[:2])),
    }
    for name, text in texts.items():
        (directory / name).write_text(text)
    np.savez(directory / "a.npz", positions=LIMBS[:3], joints=LIMB_JOINTS, fps=30)
    write_c3d(directory / "a.c3d", LIMBS[:3])
    write_openpose(directory / "openpose", to_layout("body25", PIXELS[:3])[:, None])
    with xlsxwriter.Workbook(directory / "a.xlsx") as workbook:
        workbook.add_worksheet().write_row(0, 0, COCO[0].ravel())
    return directory


@pytest.mark.parametrize(
    "name",
    [
        *("wide.csv", "long.tsv", "flat.txt", "a.trc", "vicon.csv", "motive.csv", "a.xlsx"),
        *("a.skeleton", "alphapose.json", "mmpose.json", "openpose", "a.npz", "a.c3d"),
    ],
)
@given(
    fraction=st.floats(0, 1),
    deleted_count=st.integers(0, 60),
    inserted=st.binary(max_size=3) | st.text('-.,;:\t\n"e9[]{}x', max_size=8).map(str.encode),
)
@settings(max_examples=30)
def test_a_damaged_file_gives_a_motion_or_an_error_that_names_it(
    sample_directory, name, fraction, deleted_count, inserted
):
    source = sample_directory / name
    path = min(source.iterdir()) if source.is_dir() else source
    content = path.read_bytes()
    offset = int(fraction * len(content))
    path.write_bytes(content[:offset] + inserted + content[offset + deleted_count :])
    try:
        assert np.isfinite(ab.read(source, fps=30, layout="coco17" if "flat" in name else None).positions).any()
    except ValueError as error:
        assert str(error).startswith(f"{source}: ")
    finally:
        path.write_bytes(content)


MEDIAPIPE = {"fps": 30, "image_size": (1280, 720)}


@pytest.mark.parametrize(
    ("name", "options", "frame_count", "fps"),
    [
        ("c3d_a.c3d", {}, 323, 120),
        ("trc_a.trc", {}, 100, 60),
        ("kinect_a.csv", {"fps": 15}, 200, 15),
        ("kinect_a.csv", {}, 174, 1 / 0.086),
        ("coco17_a.csv", {"fps": 30, "layout": "coco17"}, 187, 30),
        ("openpose_a", {"fps": 30}, 90, 30),
        ("mediapipe-named_a.csv", MEDIAPIPE, 149, 30),
        ("mediapipe-numbered_a.csv", MEDIAPIPE | {"layout": "mediapipe"}, 176, 30),
        ("mediapipe-long_a.csv", MEDIAPIPE | {"layout": "mediapipe"}, 150, 30),
    ],
)
def test_real_exports_stand_upright(real_path, name, options, frame_count, fps):
    motion = ab.read(real_path(f"pose-exports/{name}"), **options)
    assert (len(motion), motion.fps) == (frame_count, pytest.approx(fps))
    heights = np.nanmedian(motion.select(["left_shoulder", "left_hip", "left_knee", "left_ankle"])[..., 1], axis=0)
    assert (np.diff(heights) < 0).all()
    assert np.isfinite(motion.select(LIMB_JOINTS)).mean() > 0.9
