"""The plain bag of words (Manousaki et al., §3.2)."""

from collections.abc import Sequence

from sklearn.base import clone

from actionbow._utils.arrays import FloatArray, LabelArray, RandomStateLike
from actionbow.classifiers.selection import Classifier, FoldPredictor, fit_classifier
from actionbow.encoding.base import Encoder
from actionbow.encoding.histogram import HistogramEncoder
from actionbow.features.base import Feature
from actionbow.features.catalogue import make_feature
from actionbow.models.base import Model
from actionbow.models.classifiers import make_classifier
from actionbow.recordings.recording import Recording
lazy from actionbow.evaluation.splitter import make_inner_folds


class BagOfWords(Model):
    """Count the words of a recording, ignoring their order, and classify the histogram (Manousaki et al., §3.2).

    Parameters
    ----------
    features : str or Feature
        See `make_feature`.
    n_words : int or str
        The size of the codebook, or the name of a criterion that chooses it (see `select_codebook_size`).
    classifier : {"knn", "svm", "rbfnn"} or scikit-learn classifier
        A name selects the paper's parameters for the feature.
    random_state : int, RandomState or None
        Seeds the codebook.
    metric : {"euclidean", "chi2"}
        The distance between histograms, for a named classifier or a `DistanceClassifier`.
    search : bool
        Choose the classifier's parameters by 6-fold cross-validation on the training set, grouped by `groups`.
    encoder : Encoder, optional
        Replaces `HistogramEncoder(n_words, random_state)`.
    n_jobs : int or None
        The number of threads that describe recordings. -1 uses all cores. It does not affect the result.
    """

    def __init__(
        self,
        features: str | Feature = "joint_angles",
        n_words: int | str = 75,
        classifier: str | Classifier = "svm",
        random_state: RandomStateLike = 0,
        *,
        metric: str = "euclidean",
        search: bool = False,
        encoder: Encoder | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.features = features
        self.n_words = n_words
        self.classifier = classifier
        self.random_state = random_state
        self.metric = metric
        self.search = search
        self.encoder = encoder
        self.n_jobs = n_jobs

    def _make_feature(self, recordings: Sequence[Recording]) -> Feature:
        return make_feature(self.features)

    def _make_encoder(self) -> Encoder:
        if self.encoder is not None:
            return clone(self.encoder)
        return HistogramEncoder(self.n_words, self.random_state, max_training_rows=self.feature_.max_training_rows)

    def _make_classifier(self, feature_name: str) -> Classifier:
        return make_classifier(self.classifier, feature_name, self.metric)

    def _fit_classifier(self, vectors: FloatArray, labels: LabelArray, groups: LabelArray | None) -> Classifier:
        classifier = self._make_classifier(self.feature_.name)
        if self.search:
            folds = make_inner_folds(labels, groups)
            classifier.set_params(**FoldPredictor(vectors, labels).search_parameters(classifier, folds))
        return fit_classifier(classifier, vectors, labels, groups)


make_bow = BagOfWords
