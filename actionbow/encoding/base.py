"""The encoder protocol: a scikit-learn transformer from descriptors to one vector per recording."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from actionbow._utils.arrays import FloatArray
from actionbow.features.descriptors import DescriptorBatches, Descriptors, iter_batches


class Encoder(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):
    """Base class of the transformers from `Descriptors` to an array of shape (recordings, values).

    A subclass implements `encode_batch`, and `fit` if it learns from the training descriptors.

    Attributes
    ----------
    fits_batches : bool
        Whether `fit` also accepts an iterator of batches. If not, a model passes it all descriptors at once.
    """

    fits_batches: ClassVar[bool] = False

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(auto_wrap_output_keys=None, **options)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.requires_fit = type(self).fit is not Encoder.fit
        return tags

    def fit(self, X: DescriptorBatches, y: ArrayLike | None = None) -> Self:
        """Learn from the training descriptors. The base class learns nothing.

        Parameters
        ----------
        X : Descriptors or iterable of Descriptors
        y : ignored
        """
        return self

    def encode_batch(self, descriptors: Descriptors) -> FloatArray:
        """Compute one vector per recording, of shape (recordings, values).

        Parameters
        ----------
        descriptors : Descriptors
        """
        raise NotImplementedError(f"{type(self).__name__} must implement encode_batch(descriptors)")

    def transform(self, X: DescriptorBatches) -> FloatArray:
        """Compute one vector per recording, of shape (recordings, values).

        Parameters
        ----------
        X : Descriptors or iterable of Descriptors
        """
        check_is_fitted(self)
        encodings = [self.encode_batch(batch) for batch in iter_batches(X)]
        return encodings[0] if len(encodings) == 1 else np.concatenate(encodings)
