"""The sequential bag of words (Liu et al. 2016), for any feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sklearn.utils.validation import check_is_fitted

from actionbow._utils.arrays import FloatArray, RandomStateLike
from actionbow.classifiers import voting
from actionbow.classifiers.base import DistanceClassifier
from actionbow.classifiers.selection import Classifier
from actionbow.classifiers.sequential_vote import SequentialVoteClassifier
from actionbow.encoding.subactions import Cuts, SubactionEncoder
from actionbow.features.base import Feature
from actionbow.features.catalogue import make_feature
from actionbow.models.base import Model
from actionbow.models.classifiers import make_classifier
from actionbow.recordings.recording import Recording


@dataclass(frozen=True)
class Inspection:
    """The intermediate results of one prediction.

    Parameters
    ----------
    label : str or int
    cuts : Cuts
    section_labels : list
        The label of each sub-action, or None if it is empty.
    votes : array of shape (sections, classes)
    """

    label: Any
    cuts: Cuts
    section_labels: list[Any]
    votes: FloatArray


def make_inspection(cuts: Cuts, voter: SequentialVoteClassifier) -> Inspection:
    """Classify the sub-actions of one recording, and keep the intermediate results.

    Parameters
    ----------
    cuts : Cuts
    voter : SequentialVoteClassifier
        Fitted.
    """
    class_indices = voter.predict_sections(cuts.histograms.reshape(1, -1))
    votes = voting.compute_votes(class_indices, voter.weights_, voter.salience_)
    label = voter.predict_from_sections(class_indices)[0]
    section_labels = [None if index == voting.NO_LABEL else voter.classes_[index] for index in class_indices[0]]
    return Inspection(label, cuts, section_labels, votes[0])


class SequentialBagOfWords(Model):
    """Cut a recording into sub-actions, classify each among those of the same section, and combine their votes.

    Parameters
    ----------
    features : str or Feature
        See `make_feature`.
    n_words : int or str
        The size of the codebook, or the name of a criterion that chooses it (see `select_codebook_size`).
    n_clips, n_subactions : int
        The paper's Nc and Ns.
    random_state : int, RandomState or None
        Seeds the codebook.
    classifier : {"knn", "svm", "rbfnn"} or scikit-learn classifier
        Of each section. A named one, or a `DistanceClassifier`, uses the χ² distance.
    whole_frames, adaptive, fill : bool
        See `SubactionEncoder`.
    weighted, salience, leave_group_out
        See `SequentialVoteClassifier`.
    n_jobs : int or None
        The number of threads that describe recordings. -1 uses all cores. It does not affect the result.
    """

    encoder_: SubactionEncoder

    def __init__(
        self,
        features: str | Feature = "cuboid_gradient",
        n_words: int | str = 90,
        n_clips: int = 140,
        n_subactions: int = 90,
        random_state: RandomStateLike = 0,
        *,
        classifier: str | Classifier = "knn",
        whole_frames: bool = True,
        adaptive: bool = True,
        fill: bool = False,
        weighted: bool = True,
        salience: str = "expected",
        leave_group_out: bool = False,
        n_jobs: int | None = -1,
    ) -> None:
        self.features = features
        self.n_words = n_words
        self.n_clips = n_clips
        self.n_subactions = n_subactions
        self.random_state = random_state
        self.classifier = classifier
        self.whole_frames = whole_frames
        self.adaptive = adaptive
        self.fill = fill
        self.weighted = weighted
        self.salience = salience
        self.leave_group_out = leave_group_out
        self.n_jobs = n_jobs

    def _make_feature(self, recordings: Sequence[Recording]) -> Feature:
        return make_feature(self.features)

    def _make_encoder(self) -> SubactionEncoder:
        return self.make_encoder().set_params(max_training_rows=self.feature_.max_training_rows)

    def _make_classifier(self, feature_name: str) -> SequentialVoteClassifier:
        return self.make_classifier()

    def make_encoder(self) -> SubactionEncoder:
        """Create the model's unfitted encoder."""
        return SubactionEncoder(
            self.n_words,
            self.n_clips,
            self.n_subactions,
            self.random_state,
            whole_frames=self.whole_frames,
            adaptive=self.adaptive,
            fill=self.fill,
        )

    def make_classifier(self) -> SequentialVoteClassifier:
        """Create the model's unfitted classifier."""
        metric = "chi2" if isinstance(self.classifier, str | DistanceClassifier) else "euclidean"
        return SequentialVoteClassifier(
            self.n_subactions,
            make_classifier(self.classifier, metric=metric),
            weighted=self.weighted,
            salience=self.salience,
            leave_group_out=self.leave_group_out,
        )

    @property
    def weights_(self) -> FloatArray:
        """ω, of shape (sections, true class, predicted class)."""
        return self.classifier_.weights_

    @property
    def salience_(self) -> FloatArray:
        """The salience, of shape (sections, classes)."""
        return self.classifier_.salience_

    def inspect(self, recording: Recording) -> Inspection:
        """Return the cuts, the section labels and the votes of one recording.

        Parameters
        ----------
        recording : Motion or Video
        """
        check_is_fitted(self)
        cuts = self.encoder_.compute_cuts(self.encoder_.assign_words(self.feature_.describe(recording)))
        return make_inspection(cuts, self.classifier_)


make_sequential_bow = SequentialBagOfWords
