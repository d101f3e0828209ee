"""The 1-NN classifier (Manousaki et al., §3.3)."""

import numpy as np

from actionbow._utils.arrays import BoolArray, FloatArray
from actionbow.classifiers.base import DistanceClassifier


class NearestNeighbour(DistanceClassifier):
    """Predict the label of the nearest training vector.

    Parameters
    ----------
    metric : {"euclidean", "chi2"}
    """

    def _fit(self, distances: FloatArray, members: BoolArray) -> None:
        self.members_ = members

    def score_distances(self, distances: FloatArray) -> FloatArray:
        class_distances = [distances[:, is_member].min(axis=1) for is_member in self.members_.T]
        return -np.column_stack(class_distances)
