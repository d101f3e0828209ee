"""The .skeleton files of NTU RGB+D.

After the frame count, each frame has a body count; each body a line that starts with its id, a joint count, and a line
for each joint that starts with x, y, z and ends with its tracking state.
"""

from pathlib import Path

import numpy as np

from actionbow.io.keypoints import Keypoints
from actionbow.io.options import ReadOptions
from actionbow.recordings.layouts import LAYOUTS

_KINECT_FPS = 30.0
_JOINTS = LAYOUTS["kinect2"]
_LINES_PER_BODY = 2 + len(_JOINTS)
_EMPTY_BODY = ["nan nan nan"] * len(_JOINTS)


def read_ntu(path: Path, options: ReadOptions) -> Keypoints:
    """Read every body of a .skeleton file. `options` is unused."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    lines = [line for line in text.replace(",", ".").splitlines() if line and not line.isspace()]
    frames, ids, joint_lines = [], [], []
    cursor = 1
    for frame in range(_parse_count(lines, 0)):
        body_count = _parse_count(lines, cursor)
        cursor += 1
        for _ in range(body_count):
            if _parse_count(lines, cursor + 1) != len(_JOINTS) or cursor + _LINES_PER_BODY > len(lines):
                raise ValueError(f"does not hold {len(_JOINTS)} joints in frame {frame + 1}; is it truncated?")
            frames.append(frame)
            ids.append(lines[cursor].split()[0])
            joint_lines += lines[cursor + 2 : cursor + _LINES_PER_BODY]
            cursor += _LINES_PER_BODY
        if not body_count:
            frames.append(frame)
            ids.append("")
            joint_lines += _EMPTY_BODY
    if not frames:
        raise ValueError("has no frames")
    try:
        positions = np.loadtxt(joint_lines, usecols=(0, 1, 2), comments=None)
    except ValueError as error:
        raise ValueError(f"has a joint that is not three numbers ({error})") from None
    return Keypoints(
        positions.reshape(len(frames), len(_JOINTS), 3),
        list(_JOINTS),
        frames=np.array(frames, float),
        person_ids=np.array(ids),
        fps=_KINECT_FPS,
        up="y",
    )


def _parse_count(lines: list[str], index: int) -> int:
    if index >= len(lines):
        raise ValueError("ends before its last frame; is it truncated?")
    if not lines[index].strip().isdecimal():
        raise ValueError(f"is not an NTU skeleton file: expected a count, got {lines[index][:30]!r}")
    return int(lines[index])
