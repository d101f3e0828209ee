"""From one recording to its descriptors, and from descriptors to a codebook size."""

from collections.abc import Iterator
from functools import cache, partial

import actionbow as ab
from actionbow._utils.arrays import FloatArray
from actionbow._utils.names import get_title
from actionbow.features.catalogue import SKELETON_FEATURES
from actionbow.recordings.recording import Recording
from benchmarks import inputs
from benchmarks.timing import Case, measure_function, run_group

_VIDEO_FEATURES = {"cuboid_gradient": "Cuboid gradients", "sift3d": "3D SIFT", "flow_histograms": "Flow histograms"}
_VIDEO_FRAME_COUNTS = (25, 40, 400)
_ROW_COUNTS = (500, 15_000, 150_000)
# The Calinski-Harabasz and Davies-Bouldin indices score the same codebooks as the elbow.
_CRITERIA = ("elbow", "gap", "affinity_propagation", "smrs")


def describe_recording(feature_name: str, recording: Recording) -> None:
    ab.make_feature(feature_name).fit_transform([recording])


def read_video(frame_count: int) -> Recording:
    return ab.read(inputs.write_video(frame_count))


@cache
def compute_joint_angles(frame_count: int) -> FloatArray:
    return ab.make_feature("joint_angles").describe(inputs.make_long_motion(frame_count)).vectors


def iter_cases() -> Iterator[Case]:
    for name in SKELETON_FEATURES:
        arguments = partial(describe_recording, name), inputs.make_long_motion, inputs.FRAME_COUNTS, "frames"
        yield get_title(name), partial(measure_function, *arguments)
    for name, title in _VIDEO_FEATURES.items():
        arguments = partial(describe_recording, name), read_video, _VIDEO_FRAME_COUNTS, "frames of 1280×720"
        yield title, partial(measure_function, *arguments)
    for name in _CRITERIA:
        arguments = partial(ab.select_codebook_size, method=name), compute_joint_angles, _ROW_COUNTS, "frames"
        yield f"Codebook size: {get_title(name)}", partial(measure_function, *arguments)


if __name__ == "__main__":
    run_group("features", iter_cases())
