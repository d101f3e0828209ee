"""Killed runs, shared caches, full disks, and files that are or claim to be huge."""

import io
import json
import os
import struct
import subprocess
import sys
import time
import zipfile

import numpy as np
import pandas as pd
import pytest
from builders import make_bvh_text, make_standing_frames, make_static_motion, run_command, write_video

import actionbow as ab
from actionbow.datasets.example import write_csv, write_example

resource = pytest.importorskip("resource", reason="needs POSIX resource limits")

STUDY = """
import sys
from actionbow.datasets.synthetic.skeletons import simulate_mocap
from actionbow.studies.manousaki2018.sweep import run_sweep
run_sweep(simulate_mocap(4, 1), ["joint_distances"], range(2, 10), 4, 0, ["knn"]).to_pickle(sys.argv[1])
"""


def start_study(cache, result):
    environment = os.environ | {"ACTIONBOW_CACHE": str(cache), "LOKY_MAX_CPU_COUNT": "1"}
    return subprocess.Popen([sys.executable, "-c", STUDY, result], env=environment)


def test_a_killed_study_resumes_and_two_runs_use_its_cache(tmp_path):
    cache, reference_run = tmp_path / "cache", start_study(tmp_path / "other", tmp_path / "expected")
    killed = start_study(cache, tmp_path / "never")
    while not any(cache.glob("*.pickle")) and killed.poll() is None:
        time.sleep(0.005)
    killed.kill()
    killed.wait()
    finished = {path: path.stat().st_ino for path in cache.glob("*.pickle")}
    runs = [start_study(cache, tmp_path / name) for name in "ab"]
    assert [run.wait() for run in (reference_run, *runs)] == [0, 0, 0]
    assert 0 < len(finished) < len(list(cache.glob("*.pickle")))
    # An entry that was computed again would be a new file.
    assert finished == {path: path.stat().st_ino for path in finished}
    for name in "ab":
        pd.testing.assert_frame_equal(pd.read_pickle(tmp_path / name), pd.read_pickle(tmp_path / "expected"))


@pytest.mark.parametrize(("verb", "out", "file"), [("train", "model", "model"), ("evaluate", ".", "index.html")])
def test_a_full_disk_leaves_the_earlier_file_whole(tmp_path, verb, out, file):
    directory, output_directory = write_example(tmp_path / "data", subjects=2), tmp_path / "output"
    output_directory.mkdir()
    (output_directory / file).write_text("earlier")
    result = run_command(
        verb,
        directory,
        "--force",
        "--out",
        output_directory / out,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900)),
    )
    assert result.returncode == 1
    assert f"cannot write {output_directory / file}" in result.stderr
    assert {path.name: path.read_text() for path in output_directory.iterdir()} == {file: "earlier"}


def make_array_header(*shape):
    np.lib.format.write_array_header_1_0(
        header := io.BytesIO(), {"descr": "<f8", "fortran_order": False, "shape": shape}
    )
    return header.getvalue()


def write_oversized_files(directory):
    """Write the files, and return a part of the error message that each must cause."""
    rig = make_bvh_text(make_standing_frames())
    (directory / "frames.bvh").write_text(rig.replace("Frames: 5", f"Frames: {10**12}"))
    link = "JOINT j\n{\nOFFSET 0 1 0\nCHANNELS 0\n"
    (directory / "nested.bvh").write_text(rig.replace("JOINT Spine", link * 100_000 + "JOINT Spine"))
    with (directory / "size.csv").open("wb") as file:
        file.truncate(2 << 30)
    write_csv(make_static_motion(), directory / "plain.csv")
    table = pd.read_csv(directory / "plain.csv")
    skipping = table.drop(columns="time").assign(frame=[*range(9), 10**12]).to_csv(index=False)
    (directory / "skip.csv").write_text(f"fps: 30\n{skipping}")
    wide = pd.DataFrame(np.ones((2, 9_000)), columns=[f"m{i}_{axis}" for i in range(3_000) for axis in "xyz"])
    wide.to_csv(directory / "joints.csv", index=False)
    (directory / "claim.npy").write_bytes(make_array_header(10**10, 25, 3))
    with zipfile.ZipFile(directory / "claim.npz", "w") as archive:
        archive.writestr("positions.npy", make_array_header(10**7, 25, 3))
    packed = bytearray((directory / "claim.npz").read_bytes())
    struct.pack_into("<I", packed, packed.index(b"PK\1\2") + 24, 3 << 30)
    (directory / "unpacks.npz").write_bytes(packed)
    (directory / "deep").mkdir()
    (directory / "deep" / "clip_0_keypoints.json").write_text("[" * 500_000)
    frames = np.zeros((3, 16, 16), np.uint8)
    write_video(directory / "hours.mkv", frames, ticks=[0, 1, 30 * 3600 * 100])
    clip = write_video(directory / "pixels.avi", frames, "ffv1")
    clip.write_bytes(clip.read_bytes().replace(struct.pack("<II", 16, 16), struct.pack("<II", 16_000, 16_000)))
    return {
        "frames.bvh": "declares 1000000000000 frames",
        "nested.bvh": "more than 2,000 joints",
        "size.csv": "the limit for a skeleton file is 1 GB",
        "skip.csv": "is a frame number or time wrong",
        "joints.csv": "the limit is 2,000",
        "claim.npy": "truncated",
        "claim.npz": "truncated",
        "unpacks.npz": "the limit is 1 GB",
        "deep": "not a frame of OpenPose keypoints",
        "hours.mkv": "hours; the limit is 12",
        "pixels.avi": "more than 8192 × 8192 pixels",
    }


def test_oversized_input_is_refused_under_limits_on_memory_and_time(tmp_path, simulated):
    def set_resource_limits():
        resource.setrlimit(resource.RLIMIT_DATA, (800 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    causes, subset = write_oversized_files(tmp_path), simulated.select(range(8))
    ab.save_model(ab.ActionClassifier().fit(subset.recordings, subset.labels), tmp_path / "model")
    script = (
        "import actionbow as ab, json, sys; print(json.dumps([p.error for p in ab.predict('model', sys.argv[1:])]))"
    )
    environment = os.environ | {"LOKY_MAX_CPU_COUNT": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", script, *causes]
    errors = json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment, preexec_fn=set_resource_limits))
    for (name, cause), error in zip(causes.items(), errors, strict=True):
        assert error.startswith(name)
        assert cause in error
