"""`actionbow.read` on each format."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import actionbow as ab
from actionbow.datasets.example import write_csv
from benchmarks import inputs, writers
from benchmarks.timing import Case, measure_function, run_group

# For the formats that take long to write.
_SHORT_FRAME_COUNTS = (100, 1_000, 10_000)
_FORMATS = {
    "CSV": (write_csv, ".csv", inputs.FRAME_COUNTS),
    "CSV, a row per joint": (writers.write_csv_by_joint, ".csv", inputs.FRAME_COUNTS),
    "TRC": (writers.write_trc, ".trc", inputs.FRAME_COUNTS),
    "Vicon CSV": (writers.write_vicon, ".csv", inputs.FRAME_COUNTS),
    "Motive CSV": (writers.write_motive, ".csv", inputs.FRAME_COUNTS),
    "Excel": (writers.write_xlsx, ".xlsx", (100, 300, 3_000)),
    "BVH, 61 joints": (writers.write_bvh, ".bvh", inputs.FRAME_COUNTS),
    "C3D": (writers.write_c3d, ".c3d", _SHORT_FRAME_COUNTS),
    "NTU skeleton": (writers.write_ntu, ".skeleton", _SHORT_FRAME_COUNTS),
    "NumPy": (writers.write_npz, ".npz", inputs.FRAME_COUNTS),
    "OpenPose": (writers.write_openpose, "", _SHORT_FRAME_COUNTS),
    "AlphaPose": (writers.write_alphapose, ".json", _SHORT_FRAME_COUNTS),
}


def decode_video(path: Path) -> None:
    for _ in ab.Video(path).frames():
        pass


def iter_cases() -> Iterator[Case]:
    for name, (writer, suffix, frame_counts) in _FORMATS.items():
        write_file = partial(writers.write_file, writer, suffix)
        yield name, partial(measure_function, partial(ab.read, fps=inputs.FPS), write_file, frame_counts, "frames")
    yield "H.264, 1280×720", partial(measure_function, decode_video, inputs.write_video, (25, 40, 400), "frames")


if __name__ == "__main__":
    run_group("readers", iter_cases())
