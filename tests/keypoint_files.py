"""A known movement, and writers of the formats that hold keypoints."""

import json
import warnings

import c3d
import numpy as np
import pandas as pd

from actionbow.datasets.synthetic.skeletons import Actor
from actionbow.recordings.joints import LIMB_JOINTS
from actionbow.recordings.layouts import LAYOUTS

_RNG = np.random.default_rng(0)
# One second at 30 Hz, in metres, with y up and a floor at zero.
THROW = Actor.sample_random(_RNG).simulate_action("throwing", _RNG).between(0, 1)
THROW.positions = (THROW.positions + np.array([2, 0.08, 3])).round(4)
LIMBS = THROW.select(LIMB_JOINTS)
PIXELS = (LIMBS[..., :2] * (200, -200) + (50, 600)).round(2)
UPRIGHT_PIXELS = PIXELS * (1, -1)
TIMES = np.arange(30) / 30
PLUG_IN_GAIT = [
    f"{side}{marker}" for limb in ("SHO ELB WRA", "ASI KNE ANK") for side in "LR" for marker in limb.split()
]


def to_z_up(positions):
    return positions[..., [0, 2, 1]] * (1, -1, 1)


def to_layout(layout, limbs):
    """Put the limb joints at their indices in a layout, and every other joint above the shoulders."""
    neck, pelvis = limbs[:, [0, 3]].mean(axis=1), limbs[:, [6, 9]].mean(axis=1)
    positions = np.repeat((neck + 0.35 * (neck - pelvis))[:, None], len(LAYOUTS[layout]), axis=1)
    positions[:, [LAYOUTS[layout].index(joint) for joint in LIMB_JOINTS]] = limbs
    for joint, track in (("neck", neck), ("pelvis", pelvis)):
        if joint in LAYOUTS[layout]:
            positions[:, LAYOUTS[layout].index(joint)] = track
    return positions


def add_confidence(positions, confidence=0.9):
    return np.concatenate([positions, np.full((*positions.shape[:-1], 1), confidence)], axis=-1)


def make_table(positions=LIMBS, names=LIMB_JOINTS, style="{joint}_{axis}", **columns):
    headings = [style.format(joint=joint, axis=axis) for joint in names for axis in "xyz"[: positions.shape[2]]]
    coordinates = pd.DataFrame(positions.reshape(len(positions), -1), columns=headings)
    return pd.concat([pd.DataFrame(columns, index=coordinates.index), coordinates], axis=1)


def assert_limbs(motion, expected=LIMBS, fps=30, atol=1e-4):
    np.testing.assert_allclose(motion.fps, fps, rtol=2e-3)
    np.testing.assert_allclose(motion.select(LIMB_JOINTS), expected, atol=atol)


def _list_frame_rows(positions, *leading_columns):
    values = positions.reshape(len(positions), -1).tolist()
    return [[*leading, *row] for *leading, row in zip(*leading_columns, values, strict=True)]


def _pad_names(names):
    return [cell for name in names for cell in (name, "", "")]


def make_trc_rows(positions=LIMBS, first_frame=1):
    frames = range(first_frame, first_frame + len(positions))
    return [
        ["PathFileType", 4, "(X/Y/Z)", "take.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [30, 30, len(positions), 12, "m"],
        ["Frame#", "Time", *_pad_names([*LIMB_JOINTS, "V_Mid_Hip", "V_Knee"])],
        ["", "", *(f"{axis}{number}" for number in range(1, 13) for axis in "XYZ")],
        [],
        *([*row, "", "", ""] for row in _list_frame_rows(positions, frames, [(frame - 1) / 30 for frame in frames])),
    ]


def make_vicon_rows(positions=LIMBS, first_frame=1):
    other_section = [
        [1000],
        ["", "", "Plate"],
        ["Frame", "Sub Frame", "Fx", "Fy"],
        ["", "", "N", "N"],
        [1, 0, 0.5, 7],
        [],
    ]
    frames = range(first_frame, first_frame + len(positions))
    return [
        *(["Devices"], *other_section, ["Trajectories"], [30]),
        ["", "", *_pad_names(f"Ann:{marker}" for marker in PLUG_IN_GAIT)],
        ["Frame", "Sub Frame", *"XYZ" * 12],
        ["", "", *["m"] * 36],
        *_list_frame_rows(to_z_up(positions), frames, [0] * len(positions)),
        *([], ["Model Outputs"], *other_section),
    ]


def make_motive_rows(positions=LIMBS, first_frame=1):
    """Bones with quaternions, exported at a quarter of the capture rate under the capture's frame numbers."""
    bones = [
        f"Ann:{side}{bone}" for limb in ("UArm FArm Hand", "Thigh Shin Foot") for side in "LR" for bone in limb.split()
    ]
    with_rotations = np.concatenate([np.full((len(positions), 12, 4), 0.5), positions], axis=2)
    frames = range(4 * (first_frame - 1), 4 * (first_frame - 1 + len(positions)), 4)
    return [
        ["Format Version", 1.23, "Take Notes", "", "Capture Frame Rate", 120.0, "Export Frame Rate", 30.0],
        [],
        ["", "Type", *["Bone"] * 84],
        ["", "Name", *(bone for bone in bones for _ in range(7))],
        ["", "ID", *(f"A{index}" for index in range(12) for _ in range(7))],
        ["", "", *(["Rotation"] * 4 + ["Position"] * 3) * 12],
        ["Frame", "Time (Seconds)", *"XYZWXYZ" * 12],
        *_list_frame_rows(with_rotations, frames, [frame / 120 for frame in frames]),
    ]


def format_rows(rows, separator=",", decimal=".", ending="\n", is_padded=False):
    """Join cells as a spreadsheet would, which pads every row to the same width."""
    width = max(map(len, rows)) if is_padded else 0
    cells = [
        [str(cell).replace(".", decimal) if isinstance(cell, float) else str(cell) for cell in row] for row in rows
    ]
    return "".join(separator.join(row + [""] * (width - len(row))) + ending for row in cells)


def format_ntu(bodies_by_frame):
    """`bodies_by_frame` has a list of (25, 3) poses for each frame."""
    lines = [len(bodies_by_frame)]
    for bodies in bodies_by_frame:
        lines.append(len(bodies))
        for index, pose in enumerate(bodies):
            lines += [f"7205759403793110{index} 0 1 1 1 1 0 0.1 0.2 2", 25]
            lines += [f"{x} {y} {z} 250 200 1000 500 1 0 0 0 2" for x, y, z in pose]
    return "".join(f"{line}\n" for line in lines)


def make_alphapose_results(poses):
    return [
        {"image_id": f"{frame}.jpg", "keypoints": add_confidence(pose).ravel().tolist(), "idx": [0.0]}
        for frame, pose in enumerate(poses)
    ]


def make_mmpose_frames(poses):
    return [
        {"frame_id": frame, "instances": [{"keypoints": pose.tolist(), "keypoint_scores": [0.9] * len(pose)}]}
        for frame, pose in enumerate(poses)
    ]


def write_openpose(directory, poses_by_frame, **other_keys):
    directory.mkdir()
    for frame, poses in enumerate(poses_by_frame):
        keypoints = [np.c_[pose, pose.any(axis=1)].ravel().tolist() for pose in poses]
        people = [{"person_id": [-1], "pose_keypoints_2d": values, **other_keys} for values in keypoints]
        (directory / f"take2_{frame:012}_keypoints.json").write_text(json.dumps({"people": people}))
    return directory


def write_c3d(path, positions, labels=PLUG_IN_GAIT, screen_up=None):
    """NaN positions are written as invalid points."""
    writer = c3d.Writer(point_rate=30)
    writer.set_point_labels(labels)
    if screen_up:
        writer.set_screen_axis("+X", screen_up)
    points = np.nan_to_num(np.dstack([positions, 0 * positions[..., :2]]), nan=-1)
    writer.add_frames([(frame, np.empty((0, 0))) for frame in points])
    with path.open("wb") as file, warnings.catch_warnings(action="ignore"):
        writer.write(file)
    return path
