"""Writers of each file format that the benchmarks read."""

import json
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path

import c3d
import numpy as np
import pandas as pd

import actionbow as ab
from actionbow._utils.arrays import FloatArray
from actionbow.recordings.layouts import LAYOUTS
from benchmarks import inputs

type Writer = Callable[[ab.Motion, Path], None]


@cache
def write_file(writer: Writer, suffix: str, frame_count: int) -> Path:
    """Write a simulated motion of 25 joints in a writer's format."""
    path = inputs.get_temporary_path(f"{writer.__name__}_{frame_count}{suffix}")
    writer(inputs.make_long_motion(frame_count), path)
    return path


def write_bvh(motion: ab.Motion, path: Path) -> None:
    """Write a rig of 61 joints with unknown names: five chains of twelve."""
    joint = "JOINT j{}\n{{\nOFFSET 1 2 0\nCHANNELS 3 Yrotation Xrotation Zrotation\n"
    chain_end = "End Site\n{\nOFFSET 0 1 0\n}\n" + "}\n" * 12
    chains = ["".join(joint.format(12 * chain + index) for index in range(12)) + chain_end for chain in range(5)]
    header = (
        "HIERARCHY\nROOT root\n{\nOFFSET 0 0 0\n"
        "CHANNELS 6 Xposition Yposition Zposition Yrotation Xrotation Zrotation\n"
        f"{''.join(chains)}}}\nMOTION\nFrames: {len(motion)}\nFrame Time: 0.033333"
    )
    channels = np.tile(40 * motion.positions[..., 0], 8)[:, :186]
    np.savetxt(path, channels, "%.4f", header=header, comments="")


def write_csv_by_joint(motion: ab.Motion, path: Path) -> None:
    index = pd.MultiIndex.from_product([range(len(motion)), motion.joints], names=["frame", "joint"])
    pd.DataFrame(motion.positions.reshape(-1, 3).round(5), index, list("xyz")).to_csv(path)


def write_trc(motion: ab.Motion, path: Path) -> None:
    marker_names = "\t\t\t".join(motion.joints)
    axis_names = "\t".join(f"{axis}{index + 1}" for index in range(len(motion.joints)) for axis in "XYZ")
    header = (
        f"PathFileType\t4\nDataRate\tNumFrames\n30\t{len(motion)}\nFrame#\tTime\t{marker_names}\t\t\n\t\t{axis_names}"
    )
    np.savetxt(path, _to_timed_rows(motion), "%.7g", "\t", header=header, comments="")


def write_vicon(motion: ab.Motion, path: Path) -> None:
    names = "".join(f",Subject:{joint},," for joint in motion.joints)
    joint_count = len(motion.joints)
    header = f"Trajectories\n30\n,{names}\nFrame,Sub Frame{',X,Y,Z' * joint_count}\n,{',mm' * 3 * joint_count}"
    rows = np.column_stack(
        [np.arange(len(motion)), np.zeros(len(motion)), 1000 * motion.positions.reshape(len(motion), -1)]
    )
    np.savetxt(path, rows, "%.7g", ",", header=header, comments="")


def write_motive(motion: ab.Motion, path: Path) -> None:
    column_count = 3 * len(motion.joints)
    header = (
        "Format Version,1.23,Capture Frame Rate,30,Export Frame Rate,30,Length Units,Meters\n\n"
        f",Type{',Marker' * column_count}\n,Name,{','.join(np.repeat(motion.joints, 3))}\n"
        f",ID{''.join(f',1:{index // 3}' for index in range(column_count))}\n,{',Position' * column_count}\n"
        f"Frame,Time (Seconds){',X,Y,Z' * len(motion.joints)}"
    )
    np.savetxt(path, _to_timed_rows(motion), "%.7g", ",", header=header, comments="")


def write_ntu(motion: ab.Motion, path: Path) -> None:
    frame_template = "1\n1 0 1 1 1 1 0 0.0 0.0 2\n25\n" + "%.5f %.5f %.5f 250 200 1000 500 1 0 0 0 2\n" * 25
    frames = (frame_template % tuple(positions.ravel().tolist()) for positions in motion.positions)
    path.write_text(f"{len(motion)}\n{''.join(frames)}")


def write_xlsx(motion: ab.Motion, path: Path) -> None:
    columns = ["frame", "time", *(f"{joint}_{axis}" for joint in motion.joints for axis in "xyz")]
    pd.DataFrame(_to_timed_rows(motion).round(5), columns=columns).to_excel(path, index=False)


def write_c3d(motion: ab.Motion, path: Path) -> None:
    writer = c3d.Writer(point_rate=30)
    writer.add_frames([(points, np.zeros((0, 0))) for points in np.pad(motion.positions, [(0, 0), (0, 0), (0, 2)])])
    writer.set_point_labels(motion.joints)
    with path.open("wb") as file, warnings.catch_warnings(action="ignore"):
        writer.write(file)


def write_npz(motion: ab.Motion, path: Path) -> None:
    np.savez(path, positions=motion.positions, joints=motion.joints)


def write_openpose(motion: ab.Motion, path: Path) -> None:
    path.mkdir()
    for frame_index, keypoints in enumerate(_to_keypoints(motion, "body25")):
        person = {"person_id": [-1], "pose_keypoints_2d": keypoints.ravel().tolist()}
        (path / f"clip_{frame_index:012}_keypoints.json").write_text(json.dumps({"people": [person]}))


def write_alphapose(motion: ab.Motion, path: Path) -> None:
    detections = [
        {"image_id": f"{index}.jpg", "category_id": 1, "keypoints": keypoints.ravel().tolist(), "score": 3, "idx": 1}
        for index, keypoints in enumerate(_to_keypoints(motion, "coco17"))
    ]
    path.write_text(json.dumps(detections))


def _to_timed_rows(motion: ab.Motion) -> FloatArray:
    """Return a row of (frame number, seconds, coordinates) for each frame."""
    frame_numbers = np.arange(len(motion))
    return np.column_stack([frame_numbers, frame_numbers / motion.fps, motion.positions.reshape(len(motion), -1)])


def _to_keypoints(motion: ab.Motion, layout: str) -> FloatArray:
    """Project onto a layout's (x, y, confidence) in pixels. The joints that `motion` lacks are at the neck."""
    joints = [joint if joint in motion.columns else "neck" for joint in LAYOUTS[layout]]
    return (motion.select(joints) * (200, -200, 0) + (640, 360, 0.9)).round(3)
