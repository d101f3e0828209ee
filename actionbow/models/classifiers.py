"""The papers' classifiers by name, with the parameters of Manousaki et al., §4.1."""

from sklearn.base import clone

from actionbow.classifiers.base import DistanceClassifier
from actionbow.classifiers.nearest_neighbour import NearestNeighbour
from actionbow.classifiers.rbf_network import RBFNetwork
from actionbow.classifiers.selection import Classifier
from actionbow.classifiers.svm import OneVersusRestSVM

CLASSIFIERS = ("knn", "svm", "rbfnn")
# The SVM's gamma and the RBF network's spread for each feature. C is 8 throughout.
_PAPER_PARAMETERS = {
    "joint_angles": (2, 0.4),
    "euler_angles": (None, 0.5),
    "joint_distances": (1, 12),
    "mbh": (1, 0.21),
}


def make_classifier(classifier: str | Classifier, feature_name: str = "", metric: str = "euclidean") -> Classifier:
    """Create an unfitted classifier.

    Parameters
    ----------
    classifier : {"knn", "svm", "rbfnn", "rbfnn_exact"} or scikit-learn classifier
        A name, or an instance to clone. "rbfnn_exact" is the RBF network without its ridge penalty.
    feature_name : str
        Selects the paper's parameters for a named classifier. The default is those for joint angles.
    metric : {"euclidean", "chi2"}
        For a `DistanceClassifier`. An instance keeps its own metric unless this is "chi2".
    """
    gamma, spread = _PAPER_PARAMETERS.get(feature_name, _PAPER_PARAMETERS["joint_angles"])
    match classifier:
        case "knn":
            return NearestNeighbour(metric=metric)
        case "svm":
            return OneVersusRestSVM(gamma=gamma, metric=metric)
        case "rbfnn":
            return RBFNetwork(spread, metric=metric)
        case "rbfnn_exact":
            return RBFNetwork(spread, penalty=0, metric=metric)
        case str():
            raise ValueError(f"classifier={classifier!r} is not an estimator or one of {', '.join(CLASSIFIERS)}")
    instance = clone(classifier)
    if metric != "euclidean":
        if not isinstance(instance, DistanceClassifier):
            raise ValueError(f"metric={metric!r} applies only to a DistanceClassifier, not to {classifier!r}")
        instance.metric = metric
    return instance
