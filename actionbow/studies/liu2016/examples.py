"""Worked examples of Liu et al.'s steps, small enough to check by hand. They call the model's own functions."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from actionbow.classifiers import voting
from actionbow.classifiers.sequential_vote import SequentialVoteClassifier
from actionbow.encoding.subactions import Cuts, SubactionEncoder, assign_clips, assign_sections
from actionbow.encoding.words import Words
from actionbow.features.video.detector import compute_response, make_gabor_filters


class DetectorTrace(NamedTuple):
    """The `taps` of both filters at each offset, and the `steps` from a pixel's value to R in each frame."""

    taps: pd.DataFrame
    steps: pd.DataFrame


class CutTrace(NamedTuple):
    """The `steps` from each clip's words to its sub-action, the `cuts`, and the letter of each word (`letters`)."""

    steps: pd.DataFrame
    cuts: Cuts
    letters: list[str]


class VoteTrace(NamedTuple):
    """The fitted `voter`, the `steps` from each section's label to its votes, and the final `label`."""

    voter: SequentialVoteClassifier
    steps: pd.DataFrame
    label: str


def compute_detector_trace(pixel_values: Sequence[float], tau: float = 2) -> DetectorTrace:
    """Compute the detector's response at one pixel (§3.1).

    Parameters
    ----------
    pixel_values : sequence of float
        The smoothed grey value in each frame, from −1 (black) to 1 (white). It is constant before and after.
    tau : float
        The temporal scale, in frames.

    Returns
    -------
    DetectorTrace
    """
    filters = make_gabor_filters(tau)
    radius = filters.shape[1] // 2
    padded_values = np.pad(np.asarray(pixel_values, float), radius, mode="edge")
    windows = sliding_window_view(padded_values, filters.shape[1]).T
    even, odd = filters @ windows
    taps = pd.DataFrame(filters, pd.Index(["even", "odd"], name="offset"), range(-radius, radius + 1))
    steps = pd.DataFrame({"pixel": pixel_values, "even": even, "odd": odd, "R": compute_response(filters, windows)})
    return DetectorTrace(taps, steps.rename_axis("frame"))


def compute_cut_trace(text: str, n_clips: int, n_subactions: int) -> CutTrace:
    """Cut a sequence of words into clips and sub-actions (§3.2).

    Parameters
    ----------
    text : str
        One letter for each word, at one word a second.
    n_clips, n_subactions : int
        Nc and Ns.

    Returns
    -------
    CutTrace
    """
    characters = np.array(list(text))
    letters, word_indices = np.unique(characters, return_inverse=True)
    words = Words(word_indices, np.arange(len(text), dtype=float), np.array([len(text)]), len(letters))
    cuts = SubactionEncoder(len(letters), n_clips, n_subactions).compute_cuts(words)
    clips = assign_clips(words.times, n_clips, whole_frames=True)
    steps = {
        "clip": np.unique(clips) + 1,
        "words": ["".join(characters[clips == clip]) for clip in np.unique(clips)],
        "χ² from the previous clip": np.diff(cuts.distances, prepend=0),
        "D": cuts.distances,
        "sub-action": assign_sections(cuts.distances, n_subactions) + 1,
    }
    return CutTrace(pd.DataFrame(steps), cuts, letters.tolist())


def compute_vote_trace(training_labels: Mapping[str, Sequence[str]], test_labels: str) -> VoteTrace:
    """Learn the weights and the salience from section labels, and combine those of a test recording (§4).

    Parameters
    ----------
    training_labels : mapping from str to sequence of str
        For each class, which is one letter, its training recordings. Each has one letter per section: the label
        that 1-NN gave that sub-action.
    test_labels : str
        The same for the test recording.

    Returns
    -------
    VoteTrace
    """
    classes = sorted(training_labels)
    labels = np.array([label for label in classes for _ in training_labels[label]])
    rows = [*(row for label in classes for row in training_labels[label]), test_labels]
    if any(len(row) != len(test_labels) or not set(row) <= set(classes) for row in rows):
        raise ValueError(f"each recording must be {len(test_labels)} of the letters {classes}, got {rows}")
    section_labels = np.array([[classes.index(letter) for letter in row] for row in rows])
    training_sections, test_sections = section_labels[:-1], section_labels[-1:]
    voter = SequentialVoteClassifier(len(test_labels)).fit_votes(training_sections, labels)
    (votes,) = voting.compute_votes(test_sections, voter.weights_, voter.salience_)
    sections = np.arange(len(test_labels))
    weights = voter.weights_[sections, :, test_sections[0]]
    steps = {
        "section": sections + 1,
        "label c": list(test_labels),
        **{f"ω({label}, c)": column for label, column in zip(classes, weights.T, strict=True)},
        "s(c)": voter.salience_[sections, test_sections[0]],
        **{f"vote for {label}": column for label, column in zip(classes, votes.T, strict=True)},
    }
    return VoteTrace(voter, pd.DataFrame(steps), str(voter.predict_from_sections(test_sections)[0]))
