"""The sequential model of one fold, refitted at any Nc and Ns without a new codebook."""

import numpy as np

from actionbow.classifiers.sequential_vote import SequentialVoteClassifier
from actionbow.encoding.subactions import Cuts
from actionbow.studies.liu2016.setups import Setup


def fit_first_fold(setup: Setup, n_clips: int, n_subactions: int) -> SequentialVoteClassifier:
    """Fit the vote to the words of the first fold of the first run.

    Parameters
    ----------
    setup : Setup
    n_clips, n_subactions : int
        Nc and Ns.
    """
    model = setup.make_model(n_clips=n_clips, n_subactions=n_subactions)
    train, _ = setup.folds[0]
    vectors = model.make_encoder().encode_words(setup.words[0][0][train])
    return model.make_classifier().fit(vectors, setup.dataset.labels[train], setup.dataset.groups[train])


def compute_recording_cuts(setup: Setup, index: int, n_clips: int, n_subactions: int) -> Cuts:
    """Cut one recording, with the codebook of the first fold of the first run.

    Parameters
    ----------
    setup : Setup
    index : int
        Of the recording in the dataset.
    n_clips, n_subactions : int
        Nc and Ns.

    Returns
    -------
    Cuts
    """
    encoder = setup.make_model(n_clips=n_clips, n_subactions=n_subactions).make_encoder()
    return encoder.compute_cuts(setup.words[0][0][np.array([index])])


def choose_examples(setup: Setup) -> list[int]:
    """Choose two recordings of the class with the shortest recordings, which is unlikely to be a repetitive action.

    They are from two groups if possible. The first is in the test set of the first fold.

    Parameters
    ----------
    setup : Setup

    Returns
    -------
    list of int
        Indices into the dataset. A class with a single recording gives one.
    """
    dataset, (train, test) = setup.dataset, setup.folds[0]
    durations = np.array([recording.duration for recording in dataset.recordings])
    label = min(np.unique(dataset.labels[test]), key=lambda label: durations[dataset.labels == label].mean())
    first, *others = [int(index) for index in (*test, *train) if dataset.labels[index] == label]
    others.sort(key=lambda index: dataset.groups[index] == dataset.groups[first])
    return [first, *others[:1]]
