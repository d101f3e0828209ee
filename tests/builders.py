"""Recordings and files with known expected results."""

import subprocess
import sys
from fractions import Fraction

import av
import numpy as np

import actionbow as ab

# A T-pose facing +z, in metres.
T_POSE = {"pelvis": (0, 1.0, 0), "neck": (0, 1.5, 0)}
for _side, _x in (("left", 1), ("right", -1)):
    T_POSE |= {
        f"{_side}_shoulder": (0.2 * _x, 1.5, 0),
        f"{_side}_elbow": (0.5 * _x, 1.5, 0),
        f"{_side}_wrist": (0.8 * _x, 1.5, 0),
        f"{_side}_hip": (0.1 * _x, 1.0, 0),
        f"{_side}_knee": (0.1 * _x, 0.55, 0),
        f"{_side}_ankle": (0.1 * _x, 0.1, 0),
    }


def make_static_motion(frame_count=10, **joint_positions):
    pose = T_POSE | joint_positions
    return ab.Motion(np.tile(list(pose.values()), (frame_count, 1, 1)), list(pose), 30)


MIXAMO = ("Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot")


def make_bvh_text(frames, names=MIXAMO, pattern="{side}{name}", sides=("Left", "Right"), z_up=False):
    """The T-pose as a rig of 18 joints. `frames` is (n, 57): the root's position, then ZXY angles of every joint."""

    def format_joint(name, offset, *children):
        x, y, z = offset
        body = "".join(children) or "End Site\n{\nOFFSET 0 0 0\n}\n"
        offset_text = f"{x} {-z} {y}" if z_up else f"{x} {y} {z}"
        return f"JOINT {name}\n{{\nOFFSET {offset_text}\nCHANNELS 3 Zrotation Xrotation Yrotation\n{body}}}\n"

    def format_chain(side, part_names, offsets):
        text = ""
        for name, offset in reversed(list(zip(part_names, offsets, strict=True))):
            text = format_joint(pattern.format(side=side, name=name), offset, text)
        return text

    pairs = list(zip(sides, (1, -1), strict=True))
    arms = [format_chain(s, names[:4], [(x / 20, 0.4, 0), (0.15 * x, 0, 0), *[(0.3 * x, 0, 0)] * 2]) for s, x in pairs]
    legs = [format_chain(s, names[4:], [(0.1 * x, 0, 0), *[(0, -0.45, 0)] * 2]) for s, x in pairs]
    spine = format_joint(
        "Spine", (0, 0.1, 0), format_joint("Neck", (0, 0.4, 0), format_joint("Head", (0, 0.1, 0))), *arms
    )
    rows = "".join(" ".join(f"{value:.6f}" for value in row) + "\n" for row in frames)
    return (
        "HIERARCHY\nROOT Hips\n{\nOFFSET 5 5 5\n"
        f"CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n{spine}{''.join(legs)}}}\n"
        f"MOTION\nFrames: {len(frames)}\nFrame Time: 0.04\n{rows}"
    )


def make_standing_frames(count=5, root=(0, 1, 0)):
    frames = np.zeros((count, 57))
    frames[:, :3] = root
    return frames


def write_video(path, frames, codec="libx264", fps=30, rotation=0, ticks=None):
    with av.open(path, "w", format={"avi": "avi"}.get(path.suffix[1:].lower())) as container:
        stream = container.add_stream(codec, rate=fps, options={} if codec == "ffv1" else {"crf": "10"})
        stream.cctx.height, stream.cctx.width = frames[0].shape
        stream.cctx.pix_fmt = "yuv444p"
        if rotation:
            stream.set_display_rotation(rotation)
        for tick, grey in zip(ticks or range(len(frames)), frames, strict=True):
            frame = av.VideoFrame.from_ndarray(np.dstack([grey] * 3), format="rgb24")
            frame.pts, frame.time_base = tick, Fraction(1, fps)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def mirror_motion(motion):
    names = [name.replace("left", "?").replace("right", "left").replace("?", "right") for name in motion.joints]
    return ab.Motion(motion.positions * (-1, 1, 1)[: motion.dimensions], names, motion.fps, name=motion.name)


def drop_joints(motion, *substrings):
    kept = [i for i, name in enumerate(motion.joints) if not any(part in name for part in substrings)]
    return ab.Motion(motion.positions[:, kept], [motion.joints[i] for i in kept], motion.fps, name=motion.name)


def run_command(*arguments, **options):
    command_line = [sys.executable, "-m", "actionbow", *map(str, arguments)]
    return subprocess.run(command_line, capture_output=True, encoding="utf-8", check=False, **options)
