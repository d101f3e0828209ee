"""The explorers of notebook 05."""

from functools import lru_cache, partial
from itertools import islice

import numpy as np

from actionbow._utils.markup import render_markdown
from actionbow._utils.progress import is_headless
from actionbow.features.base import FRAME_RATE
from actionbow.features.video.detector import detect_interest_points
from actionbow.features.video.interest_points import iter_resized_frames
from actionbow.models.sequential import make_inspection
from actionbow.plots.sequential import plot_interest_points, plot_vote
from actionbow.recordings.video import Video
from actionbow.studies.liu2016.inspection import choose_examples, compute_recording_cuts, fit_first_fold
from actionbow.studies.liu2016.setups import Setup
from actionbow.widgets.controls import Drawing, Explorer, Slider, make_recording_choice

# The detector's explorer searches this many frames, so that it answers at once.
_FRAME_COUNT = 36


def make_detector_explorer(video: Video, *, simulated: bool) -> Explorer:
    """Create an explorer of the interest points in the middle 36 frames of a video.

    Parameters
    ----------
    video : Video
    simulated : bool
        A report may be published, so it shows the frames of a simulated video only. JupyterLab shows those of any.

    Returns
    -------
    Explorer
    """
    start = video.start_time + max(0, (video.duration - _FRAME_COUNT / FRAME_RATE) / 2)
    frames = np.array(list(islice(iter_resized_frames(video.between(start, np.inf)), _FRAME_COUNT)))

    def draw_result(sigma: float, tau: float, threshold: float) -> Drawing:
        points = detect_interest_points(frames, sigma, tau, threshold)
        caption = t"σ = {sigma:g}, τ = {tau:g}, threshold {threshold:g}: **{len(points)} points**."
        figure = plot_interest_points(frames, points, show_frames=simulated or not is_headless())
        return [render_markdown(caption), figure]

    controls = {
        "sigma": Slider("σ", [0.5, 1, 1.5, 2, 3, 4], 1),
        "tau": Slider("τ", [1.5, 2, 2.5, 3, 4], 2),
        "threshold": Slider("Threshold", [2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3], 2e-4),
    }
    return Explorer(controls, draw_result)


def make_vote_explorer(setup: Setup) -> Explorer:
    """Create an explorer of the cuts and votes of the first fold's test recordings.

    Parameters
    ----------
    setup : Setup

    Returns
    -------
    Explorer
    """
    dataset = setup.dataset
    fit_voter = lru_cache(16)(partial(fit_first_fold, setup))

    def draw_result(index: int, n_clips: int, n_subactions: int) -> Drawing:
        if n_subactions > n_clips:
            raise ValueError(f"{n_clips} clips cannot make {n_subactions} sub-actions: lower Ns or raise Nc.")
        voter = fit_voter(n_clips, n_subactions)
        inspection = make_inspection(compute_recording_cuts(setup, index, n_clips, n_subactions), voter)
        truth = dataset.labels[index]
        caption = t"With Nc = {n_clips} and Ns = {n_subactions}, {truth} is labelled **{inspection.label}**."
        return [render_markdown(caption), plot_vote(inspection, voter.salience_, voter.classes_.tolist())]

    _, test = setup.folds[0]
    controls = {
        "index": make_recording_choice(dataset, test, choose_examples(setup)[0]),
        "n_clips": Slider("Nc", [5, 10, 15, 20, 30, 40, 60], 30),
        "n_subactions": Slider("Ns", range(1, 11), 5),
    }
    return Explorer(controls, draw_result)
