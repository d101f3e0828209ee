"""Whether the cuts follow the stages of an action when its speed changes (Liu et al., §3.2.2)."""

from collections.abc import Sequence
from copy import copy
from itertools import product
from math import ceil, floor

import cv2
import numpy as np
import pandas as pd

from actionbow._utils.arrays import FloatArray, IntArray, sample_items
from actionbow._utils.cache import resume_jobs
from actionbow.encoding.subactions import SubactionEncoder
from actionbow.features.base import FRAME_RATE, Feature
from actionbow.features.catalogue import make_feature
from actionbow.features.descriptors import Descriptors
from actionbow.features.video.interest_points import iter_resized_frames
from actionbow.recordings.video import Video
from actionbow.studies.liu2016.setups import Setup

ADAPTIVE, EQUAL_TIME = "adaptive", "equal-time"
# Parameters of `SubactionEncoder`. The last entry is the control.
CUT_READINGS = {
    ADAPTIVE: {},
    "adaptive, clips may end inside a frame": {"whole_frames": False},
    "adaptive, Nc = 50, Ns = 32": {"n_clips": 50, "n_subactions": 32},
    "adaptive, Nc = 20, Ns = 5": {"n_clips": 20, "n_subactions": 5},
    EQUAL_TIME: {"adaptive": False},
}
SPEEDS = (0.5, 2.0)
# Each retimed video needs its own detection.
MAX_VIDEOS = 15
# A retimed video must still be longer than the detector's filters, and it is held in memory. In seconds.
MIN_DURATION, MAX_DURATION = 1.0, 30.0


def make_retimed_video(video: Video, speed: float) -> tuple[Video, FloatArray]:
    """Change the speed of a video's first half. A frame between two original ones is their weighted mean.

    Parameters
    ----------
    video : Video
    speed : float
        2 drops every second frame, and 0.5 inserts a frame between each two.

    Returns
    -------
    retimed : Video
    source_positions : array of shape (frames,)
        The fractional index of each of its frames in the original, at 30 Hz.
    """
    frames = list(iter_resized_frames(video))
    middle = len(frames) // 2
    source_positions = np.concatenate([np.arange(0, middle, speed), np.arange(middle, len(frames))])
    retimed_frames = np.empty((len(source_positions), *frames[0].shape), np.uint8)
    for index, position in enumerate(source_positions.tolist()):
        weight = position % 1
        before, after = frames[floor(position)], frames[ceil(position)]
        retimed_frames[index] = cv2.addWeighted(before, 1 - weight, after, weight, 0)
    return Video.from_frames(retimed_frames, FRAME_RATE, f"{video.name} (retimed)"), source_positions


def compute_cut_shift(cut_times: FloatArray, retimed_cut_times: FloatArray, source_positions: FloatArray) -> float:
    """Compute the mean distance between corresponding cuts, in percent of the original duration.

    Parameters
    ----------
    cut_times, retimed_cut_times : arrays of shape (sub-actions + 1,)
        In seconds from each video's first frame. The first and the last are not cuts, and are ignored.
    source_positions : array of shape (retimed frames,)
        From `make_retimed_video`.
    """
    retimed_positions = np.interp(retimed_cut_times * FRAME_RATE, np.arange(len(source_positions)), source_positions)
    shifts = np.abs(retimed_positions - cut_times * FRAME_RATE)[1:-1]
    return 100 * float(shifts.mean() / (source_positions[-1] + 1))


def measure_cut_shifts(setups: Sequence[Setup], runs: int | None = None) -> pd.DataFrame:
    """Retime up to 15 videos of each dataset, detect their words again, and measure how far the cuts move.

    The codebooks are those of the first fold. No label is used.

    Parameters
    ----------
    setups : sequence of Setup
        Of video. Only videos of 1 to 30 seconds are used, and only if the feature accepts the retimed one.
    runs : int, optional
        Use only the first runs of each setup.

    Returns
    -------
    DataFrame
        The `shift` (see `compute_cut_shift`) for each `dataset`, `run`, `recording` (with its `group`), `speed` of
        the first half and kind of `cuts` (a key of `CUT_READINGS`).
    """
    jobs = []
    for setup in setups:
        videos, (train, _) = setup.dataset.recordings, setup.folds[0]
        eligible = [index for index, video in enumerate(videos) if MIN_DURATION <= video.duration <= MAX_DURATION]
        feature = make_feature(setup.feature)
        encoders = [
            setup.make_model(random_state=seed).make_encoder().set_params(max_training_rows=feature.max_training_rows)
            for seed in setup.random_states[:runs]
        ]
        jobs.append((videos, train, sample_items(eligible, MAX_VIDEOS), feature, encoders))
    results = resume_jobs(_measure_shifts, jobs, "Retiming videos", threads=True)
    rows = [
        (setup.dataset.name, setup.dataset.groups[index], index, *values)
        for setup, shifts in zip(setups, results, strict=True)
        for index, *values in shifts
    ]
    return pd.DataFrame(rows, columns=["dataset", "group", "recording", "speed", "run", "cuts", "shift"])


def _measure_shifts(
    videos: Sequence[Video], train: IntArray, indices: list[int], feature: Feature, encoders: list[SubactionEncoder]
) -> list[tuple[int, float, int, str, float]]:
    training_videos = [videos[index] for index in train]
    training_descriptors = list(feature.fit(training_videos).iter_batches(training_videos))
    for encoder in encoders:
        encoder.fit(training_descriptors)
    shifts = []
    for index, speed in product(indices, SPEEDS):
        retimed_video, source_positions = make_retimed_video(videos[index], speed)
        try:
            retimed_descriptors = feature.describe(retimed_video)
        except ValueError:  # too few frames or interest points are left
            continue
        descriptors = Descriptors.concatenate([feature.describe(videos[index]), retimed_descriptors])
        for run_index, encoder in enumerate(encoders):
            words, retimed_words = encoder.assign_words(descriptors)
            for name, parameters in CUT_READINGS.items():
                reading = copy(encoder).set_params(**parameters)
                cut_times = reading.compute_cuts(words).times
                retimed_cut_times = reading.compute_cuts(retimed_words).times
                shift = compute_cut_shift(cut_times, retimed_cut_times, source_positions)
                shifts.append((index, speed, run_index, name, shift))
    return shifts
