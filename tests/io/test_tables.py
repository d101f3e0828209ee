import numpy as np
import pandas as pd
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
    format_rows,
    make_motive_rows,
    make_table,
    make_trc_rows,
    make_vicon_rows,
    to_layout,
)

import actionbow as ab
from actionbow.io.cells import read_rows
from actionbow.io.read import is_recording_file, read_labelled
from actionbow.recordings.joints import LIMB_JOINTS
from actionbow.recordings.layouts import LAYOUTS

VENDORS = [make_trc_rows, make_vicon_rows, make_motive_rows]
IMAGE = {"fps": 30, "image_size": (1280, 720)}
FRACTIONS = to_layout("mediapipe", np.dstack([PIXELS / (1280, 720), np.full((30, 12), 0.01)]))
SCALED_FRACTIONS = np.dstack([UPRIGHT_PIXELS, np.full((30, 12), -12.8)])


def make_long_table(positions, headings="xyz"):
    frames, joints = np.indices(positions.shape[:2]).reshape(2, -1)
    return pd.DataFrame(positions.reshape(len(frames), -1), columns=list(headings)).assign(
        frame=frames, landmark=joints
    )


@given(
    separator=st.sampled_from([",", ";", "\t", "|"]),
    decimal=st.sampled_from(".,"),
    title=st.sampled_from(["", "\ufeff", "Throwing; take 1, 3.5.2024\n\n", "sep=;\n", "# exported\n"]),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    style=st.sampled_from(
        ["{joint}_{axis}", "{axis}_{joint}", " {joint}.{axis} ", "{joint} {axis} (m)", "{joint}[{axis}]"]
    ),
    case=st.sampled_from([str, str.upper, str.title]),
)
@settings(max_examples=40)
def test_a_table_reads_the_same_however_it_was_saved(read_table, separator, decimal, title, ending, style, case):
    table = make_table(style=style, time=TIMES).rename(columns=case)
    assert_limbs(read_table(title + table.to_csv(index=False, sep=separator, decimal=decimal, lineterminator=ending)))


@pytest.mark.parametrize("make_rows", VENDORS)
@given(
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    prefix=st.sampled_from(["", "\ufeff"]),
    is_padded=st.booleans(),
    first_frame=st.integers(1, 9_000),
    frame_count=st.integers(2, 30),
)
@settings(max_examples=20)
def test_vendor_formats_read_the_same_however_they_were_saved(
    read_table, make_rows, marks, ending, prefix, is_padded, first_frame, frame_count
):
    rows = make_rows(LIMBS[:frame_count], first_frame)
    motion = read_table(prefix + format_rows(rows, *marks, ending, is_padded))
    assert_limbs(motion, LIMBS[:frame_count])
    assert motion.start_time == pytest.approx((first_frame - 1) / 30)


@pytest.mark.parametrize("make_rows", [*VENDORS, lambda: make_table(time=TIMES).T.reset_index().T.to_numpy().tolist()])
def test_spreadsheets(tmp_path, make_rows):
    with xlsxwriter.Workbook(tmp_path / "take.xlsx") as workbook:
        workbook.add_worksheet("Notes").write_row(0, 0, ["Recorded in", 2024])
        sheet = workbook.add_worksheet()
        for index, row in enumerate(make_rows()):
            sheet.write_row(index, 0, row)
    assert_limbs(ab.read(tmp_path / "take.xlsx"))


def test_incomplete_vendor_files_name_the_cause(read_table):
    with pytest.raises(ValueError, match="declares 30 frames but holds 20"):
        read_table(format_rows(make_trc_rows()[:26], "\t"), ".trc")
    with pytest.raises(ValueError, match="no Trajectories section"):
        read_table(format_rows(make_vicon_rows()[:7]))
    settings_row, *rows = make_motive_rows()
    with pytest.raises(ValueError, match="relative to their parents"):
        read_table(format_rows([[*settings_row, "Coordinate Space", "Local"], *rows]))


def test_a_text_table_is_told_from_notes(tmp_path):
    make_table(time=TIMES).to_csv(tmp_path / "take.txt", sep=" ", index=False)
    (tmp_path / "README.txt").write_text("Recorded on 3.5.2024 with 2 cameras.\n")
    assert_limbs(ab.read(tmp_path / "take.txt"))
    assert [path.name for path in tmp_path.iterdir() if is_recording_file(path)] == ["take.txt"]


def test_axes_as_indices(read_table):
    headings = [f"{joint}[{index}]" for joint in LIMB_JOINTS for index in range(4)]
    assert_limbs(read_table(pd.DataFrame(add_confidence(LIMBS, 0).reshape(30, -1), columns=headings), fps=30))


def test_deeplabcut_headings(read_table):
    table = make_table(PIXELS)
    table.columns = pd.MultiIndex.from_product(
        [["net"], LIMB_JOINTS, ["x", "y"]], names=["scorer", "bodyparts", "coords"]
    )
    assert_limbs(read_table(table.to_csv(), fps=30), UPRIGHT_PIXELS)


def test_numbered_parts(read_table):
    hand = FRACTIONS[:, [15]] + np.linspace(0, 0.02, 21)[:, None]
    parts = [make_table(FRACTIONS, range(33), "pose_{axis}{joint}"), make_table(hand, range(21), "lhand_{axis}{joint}")]
    motion = read_table(pd.concat(parts, axis=1), layout="mediapipe", **IMAGE)
    assert_limbs(motion, SCALED_FRACTIONS)
    np.testing.assert_allclose(motion.joint("left_hand_pinky_tip"), hand[:, 20] * (1280, -720, -1280))


def test_a_row_for_each_joint_in_any_order(read_table):
    table = make_long_table(FRACTIONS).assign(visibility=1).sample(frac=1, random_state=0)
    assert_limbs(read_table(table, layout="mediapipe", **IMAGE), SCALED_FRACTIONS)


def test_an_id_column_beside_several_coordinate_sets_is_the_joint(read_table):
    world = (LIMBS - LIMBS[:, [6, 9]].mean(axis=1, keepdims=True)) * (1, -1, -1)
    headings = [f"{kind}_{axis}" for kind in ("Norm", "World") for axis in "XYZ"]
    table = make_long_table(np.dstack([FRACTIONS, to_layout("mediapipe", world)]), headings)
    assert_limbs(read_table(table.rename(columns={"landmark": "ID"}), fps=30, layout="mediapipe"), world * (1, -1, -1))


@pytest.mark.parametrize("visibility", [0, "undefined", ""])
def test_an_unfilled_visibility_is_ignored(read_table, visibility):
    visibilities = {f"{joint}_visibility": visibility for joint in LAYOUTS["mediapipe"]}
    assert_limbs(read_table(make_table(FRACTIONS, LAYOUTS["mediapipe"], **visibilities), **IMAGE), SCALED_FRACTIONS)


def test_a_repeated_heading_matters_only_for_a_body_joint(read_table):
    positions = np.concatenate([LIMBS, LIMBS[:, :2]], axis=1)
    assert_limbs(read_table(make_table(positions, [*LIMB_JOINTS, "right_eye", "right_eye"]), fps=30))
    with pytest.raises(ValueError, match="several columns called 'left_knee_x'"):
        read_table(make_table(positions, [*LIMB_JOINTS, "left_knee", "nose"]), fps=30)


@pytest.mark.parametrize(
    ("before", "after"),
    [({}, {}), ({"a": range(30)}, {}), ({"a": "throw"}, {}), ({}, {"b": "throw"}), ({"a": TIMES}, {"b": 2})],
)
def test_rows_with_no_header(read_table, before, after):
    table = make_table(to_layout("coco17", PIXELS), range(17), **before).assign(**after)
    assert_limbs(read_table(table.to_csv(index=False, header=False), fps=30, layout="coco17"), UPRIGHT_PIXELS)


def test_a_row_of_units_is_no_frame_and_gives_the_unit_of_time(read_table):
    header, *rows = make_table(time=np.arange(30) / 4).to_csv(index=False).splitlines()
    assert_limbs(read_table("\n".join([header, "[ms]" + ",[m]" * 36, *rows])), fps=4_000)


def test_comments_and_repeated_headers_are_skipped_but_not_spreadsheet_errors(read_table):
    lines = make_table().to_csv(index=False).splitlines()
    lines[9] = "#N/A," + lines[9].partition(",")[2]
    text = "\n".join([*lines[:5], "# a remark", lines[0], "," * 35, *lines[5:]])
    assert_limbs(read_table(text, fps=30), atol=0.05)
    with pytest.raises(ValueError, match="holds '#DIV/0!' in 'left_shoulder_x', data row 9"):
        read_table(text.replace("#N/A", "#DIV/0!"), fps=30)


def test_malformed_rows_are_rejected(read_table):
    text = make_table(time=TIMES).to_csv(index=False)
    with pytest.raises(ValueError, match="middle of a row"):
        read_table(text[:-60])
    with pytest.raises(ValueError, match="more cells than its header"):
        read_table(text.replace(".", ","))


def test_a_labelled_table_gives_takes_subjects_and_frame_labels(read_table):
    labels = ["None"] * 10 + [""] * 5 + ["throw"] * 15
    takes = [make_table(frame=range(30), subject=subject, label=labels).drop([3]) for subject in ("bob", "bob", "ann")]
    recordings = read_table(pd.concat(takes), reader=read_labelled, fps=30)
    assert [take.subject for take in recordings] == ["bob", "bob", "ann"]
    for take in recordings:
        assert take.frame_labels.tolist() == labels
        assert_limbs(take.recording, atol=0.05)
    assert read_table(make_table(), reader=read_labelled, fps=30)[0].frame_labels is None


def test_text_rows_keep_separators_that_the_header_lacks(tmp_path):
    (tmp_path / "a.csv").write_text('file,label\n\na.csv,x;y\n"b,1.csv" ,x;y\nc.csv,x;y\n')
    assert read_rows(tmp_path / "a.csv", 3) == [["file", "label"], ["a.csv", "x;y"], ["b,1.csv", "x;y"]]
